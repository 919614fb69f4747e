//! The pictures that one draw is made of. Normals, and the views that compare orders, take more than one.

use super::pipeline::Target;
use crate::options::Resolved;
use crate::{Order, View};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It is only drawn.
    Plain,
    /// It goes to the texture that others are measured against.
    Standard,
    /// It is drawn, and measured against the standard.
    Measured,
    /// Its colours are the view's values.
    Values,
}

/// The options and the role of each picture. The last is the one that stays in the frame.
pub(super) fn layers(options: &Resolved) -> Vec<(Resolved, Role)> {
    let layer = |order, role| (Resolved { order, ..options.clone() }, role);
    match options.view {
        View::OrderError => vec![layer(Order::Exact, Role::Standard), layer(options.order, Role::Measured)],
        View::QueueNeeded => std::iter::once(layer(Order::Exact, Role::Standard))
            .chain(View::TRIED_QUEUES.map(|size| layer(Order::Queue(size), Role::Measured)))
            .chain([layer(options.order, Role::Plain)])
            .collect(),
        // Normals are blended as the colours 0.5 + n/2. Over grey, that gives 0.5 + Σw·n/2.
        View::Normal => vec![
            (Resolved { background: [0.5; 3], linear: false, ..options.clone() }, Role::Values),
            (Resolved { view: View::Color, ..options.clone() }, Role::Plain),
        ],
        _ => vec![layer(options.order, Role::Plain)],
    }
}

impl Role {
    /// The part of a frame's target that a picture in this role draws into.
    pub(super) fn target(self, whole: &Target) -> Target {
        let mut target = whole.clone();
        if self == Self::Values {
            std::mem::swap(&mut target.color, &mut target.values);
        }
        if self != Self::Measured
            && let Some(exact) = target.exact.take()
            && self == Self::Standard
        {
            target.color = exact;
        }
        target
    }
}
