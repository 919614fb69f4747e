//! The pictures that one draw is made of. Normals, and the views that compare orders, take more than one.

use super::target::Target;
use crate::options::Resolved;
use crate::{Order, View};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// It is only drawn.
    Plain,
    /// It goes to the texture that others are compared with.
    Reference,
    /// It is drawn, and compared with the reference.
    Compared,
    /// Its colours are the view's values.
    Values,
}

/// The options and the role of each picture. The last is the one that stays in the frame.
pub(crate) fn layers(options: &Resolved) -> Vec<(Resolved, Role)> {
    let layer = |order, role| (options.with_order(order), role);
    match options.view {
        View::OrderError => vec![layer(Order::Exact, Role::Reference), layer(options.order, Role::Compared)],
        View::QueueNeeded => std::iter::once(layer(Order::Exact, Role::Reference))
            .chain(View::TRIED_QUEUES.map(|size| layer(Order::Queue(size), Role::Compared)))
            .chain([layer(options.order, Role::Plain)])
            .collect(),
        // Normals are blended as the colours 0.5 + n/2. Over grey, that gives 0.5 + Σw·n/2.
        View::Normal => vec![
            (Resolved { background: [0.5; 3], linear: false, ..options.clone() }, Role::Values),
            (options.with_view(View::Color), Role::Plain),
        ],
        _ => vec![layer(options.order, Role::Plain)],
    }
}

impl Role {
    /// The part of a frame's target that a picture in this role draws into.
    pub(crate) fn target(self, whole: &Target) -> Target {
        let mut target = whole.clone();
        if self == Self::Values {
            std::mem::swap(&mut target.color, &mut target.values);
        }
        if self != Self::Compared
            && let Some(exact) = target.exact.take()
            && self == Self::Reference
        {
            target.color = exact;
        }
        target
    }
}
