//! Everything besides the scene and the camera that decides a picture.

use std::fmt;
use std::str::FromStr;

use crate::error::require;
use crate::{Error, Result, Scene};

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

    fn validate(self) -> Result<Self> {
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
        match text {
            "global" => Ok(Self::Global),
            "queue" => Ok(Self::Queue(Self::DEFAULT_QUEUE)),
            "exact" => Ok(Self::Exact),
            _ => match text.strip_prefix("queue:").map(str::parse) {
                Some(Ok(size)) => Self::Queue(size).validate(),
                _ => Err(Error::Invalid(format!(
                    "{text:?} is not an order; use global, exact, queue or queue:K with K from 1 to {}",
                    Self::MAX_QUEUE
                ))),
            },
        }
    }
}

/// What is measured at each pixel, beside its colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum View {
    /// The colour alone.
    #[default]
    Color,
    /// Splats listed in the pixel's 16×16 tile, occluded ones too.
    Tiles,
    /// Hits blended.
    Overdraw,
    /// Splats that the rasterizer evaluated, hits or not.
    Tested,
    /// The largest channel difference from the exact order.
    OrderError,
}

impl View {
    /// Every view.
    pub const ALL: &[Self] = &[Self::Color, Self::Tiles, Self::Overdraw, Self::Tested, Self::OrderError];

    /// The view's name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Color => "color",
            Self::Tiles => "tiles",
            Self::Overdraw => "overdraw",
            Self::Tested => "tested",
            Self::OrderError => "order-error",
        }
    }

    /// The unit of the view's values, for a legend.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Color => "colour (0–1)",
            Self::Tiles => "splats per tile",
            Self::Overdraw => "hits blended per pixel",
            Self::Tested => "splats tested per pixel",
            Self::OrderError => "colour difference from exact (0–1)",
        }
    }

    /// Whether the view's values are whole numbers.
    pub fn is_count(self) -> bool {
        matches!(self, Self::Tiles | Self::Overdraw | Self::Tested)
    }
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for View {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|view| view.name() == text).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|view| view.name()).collect();
            Error::Invalid(format!("{text:?} is not a view; use one of {}", names.join(", ")))
        })
    }
}

/// How to draw a picture. Start from [`Options::default`] and set fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The blending order.
    pub order: Order,
    /// What to measure beside the colour.
    pub view: View,
    /// The least alpha that counts as a hit, from [`Options::MIN_ALPHA_THRESHOLD`] to 1.
    pub alpha_threshold: f32,
    /// The greatest alpha of one hit: above 0, at most 1.
    pub alpha_cap: f32,
    /// The variance added to each footprint, in px². `None` takes the scene's.
    pub filter: Option<f32>,
    /// Splats whose centres are nearer than this are dropped.
    pub near: f32,
    /// Whether opacity makes up for the filter's widening. `None` takes the scene's flag.
    pub antialiased: Option<bool>,
    /// The highest degree of spherical harmonics to use. `None` uses all that the scene has.
    pub sh_degree: Option<u32>,
    /// The colour behind the scene, each channel from 0 to 1.
    pub background: [f32; 3],
}

impl Default for Options {
    fn default() -> Self {
        Self {
            order: Order::Global,
            view: View::Color,
            alpha_threshold: 1.0 / 255.0,
            alpha_cap: 0.99,
            filter: None,
            near: 0.01,
            antialiased: None,
            sh_degree: None,
            background: [0.0; 3],
        }
    }
}

impl Options {
    /// The lowest alpha threshold. At zero every splat would cover every pixel.
    pub const MIN_ALPHA_THRESHOLD: f32 = 1e-6;
    const MAX_FILTER: f32 = 1e6;

    /// Checks that every option is in range.
    pub fn validate(&self) -> Result<()> {
        let Self { alpha_threshold, alpha_cap, near, background, .. } = *self;
        self.order.validate()?;
        require!(
            (Self::MIN_ALPHA_THRESHOLD..=1.0).contains(&alpha_threshold),
            "the alpha threshold must be from {} to 1, not {alpha_threshold}",
            Self::MIN_ALPHA_THRESHOLD
        );
        require!(alpha_cap > 0.0 && alpha_cap <= 1.0, "the alpha cap must be above 0 and at most 1, not {alpha_cap}");
        require!(near.is_normal() && near > 0.0, "the near distance must be a finite number above 0, not {near}");
        require!(
            background.iter().all(|channel| (0.0..=1.0).contains(channel)),
            "each channel of the background must be from 0 to 1, not {background:?}"
        );
        if let Some(filter) = self.filter {
            require!(
                (0.0..=Self::MAX_FILTER).contains(&filter),
                "the filter must be from 0 to {} px², not {filter}",
                Self::MAX_FILTER
            );
        }
        if let Some(degree) = self.sh_degree {
            require!(
                degree <= Scene::MAX_SH_DEGREE,
                "the SH degree must be from 0 to {}, not {degree}",
                Scene::MAX_SH_DEGREE
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_parse_back() {
        for order in [Order::Global, Order::Queue(1), Order::Queue(64), Order::Exact] {
            assert_eq!(order.to_string().parse::<Order>().unwrap(), order);
        }
        assert_eq!("queue".parse::<Order>().unwrap(), Order::Queue(16));
        for &view in View::ALL {
            assert_eq!(view.name().parse::<View>().unwrap(), view);
        }
    }

    #[test]
    fn bad_orders_are_refused() {
        for text in ["queue:0", "queue:65", "queue:", "queue:-1", "sorted", ""] {
            assert!(text.parse::<Order>().unwrap_err().to_string().contains("1 to 64"), "{text}");
        }
    }

    #[test]
    fn options_out_of_range_are_named() {
        let good = Options::default;
        good().validate().unwrap();
        for (options, name) in [
            (Options { order: Order::Queue(0), ..good() }, "queue size"),
            (Options { alpha_threshold: 0.0, ..good() }, "alpha threshold"),
            (Options { alpha_cap: f32::NAN, ..good() }, "alpha cap"),
            (Options { near: f32::INFINITY, ..good() }, "near distance"),
            (Options { filter: Some(-1.0), ..good() }, "filter"),
            (Options { sh_degree: Some(5), ..good() }, "SH degree"),
            (Options { background: [0.0, 255.0, 0.0], ..good() }, "background"),
        ] {
            assert!(options.validate().unwrap_err().to_string().contains(name), "{name}");
        }
    }
}
