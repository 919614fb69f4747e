//! The blending orders.

use std::fmt;
use std::str::FromStr;

use crate::error::require;
use crate::{Error, Result};

/// The sequence in which a pixel's hits are blended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// By the depth of each splat's centre: one order for all pixels.
    #[default]
    Global,
    /// Global order, corrected by a per-pixel priority queue of this size, from 1 to [`Order::MAX_QUEUE`].
    Queue(u32),
    /// By depth along the pixel's own ray, however many hits there are.
    Exact,
}

impl Order {
    /// The size of a queue when none is named.
    pub const DEFAULT_QUEUE: u32 = 16;
    /// The largest queue.
    pub const MAX_QUEUE: u32 = 64;

    /// Puts in this order a pixel's hits, which are given in global order.
    pub(crate) fn arrange<T: Copy>(self, hits: &[T], depth: impl Fn(&T) -> f64) -> Vec<T> {
        let mut arranged = hits.to_vec();
        match self {
            Self::Global => {}
            Self::Exact => arranged.sort_by(|a, b| depth(a).total_cmp(&depth(b))),
            Self::Queue(size) => {
                arranged.clear();
                let mut queue: Vec<T> = Vec::new();
                for hit in hits {
                    queue.insert(queue.partition_point(|waiting| depth(waiting) <= depth(hit)), *hit);
                    if queue.len() >= size as usize {
                        arranged.push(queue.remove(0));
                    }
                }
                arranged.append(&mut queue);
            }
        }
        arranged
    }

    pub(super) fn validate(self) -> Result<Self> {
        if let Self::Queue(size) = self {
            require!(
                (1..=Self::MAX_QUEUE).contains(&size),
                "the queue size must be from 1 to {}, not {size}",
                Self::MAX_QUEUE
            );
        }
        Ok(self)
    }
}

crate::names::serde_as_text!(Order);

impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Global => f.pad("global"),
            Self::Queue(size) => f.pad(&format!("queue:{size}")),
            Self::Exact => f.pad("exact"),
        }
    }
}

impl FromStr for Order {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let usual = text.trim().to_ascii_lowercase();
        match usual.as_str() {
            "global" => Ok(Self::Global),
            "queue" => Ok(Self::Queue(Self::DEFAULT_QUEUE)),
            "exact" => Ok(Self::Exact),
            _ => match usual.strip_prefix("queue:").map(|size| size.trim().parse()) {
                Some(Ok(size)) => Self::Queue(size).validate(),
                _ => Err(Error::Invalid(format!(
                    "{text:?} is not an order; use global, exact, queue or queue:K with K from 1 to {}",
                    Self::MAX_QUEUE
                ))),
            },
        }
    }
}
