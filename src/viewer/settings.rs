//! What the user has chosen to see.

use std::sync::Arc;

use crate::{Camera, Options, Order, View};

/// An order without its queue size, which is remembered while no queue is in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OrderKind {
    Global,
    Queue,
    Exact,
}

impl OrderKind {
    pub(super) const NAMED: [(Self, &str); 3] =
        [(Self::Global, "global"), (Self::Queue, "queue"), (Self::Exact, "exact")];

    fn with_queue_size(self, size: u32) -> Order {
        match self {
            Self::Global => Order::Global,
            Self::Queue => Order::Queue(size),
            Self::Exact => Order::Exact,
        }
    }
}

/// How two orders share the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CompareMode {
    Wipe,
    Flicker,
    Difference,
}

/// The second order, and how it is set against the first.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Comparison {
    pub enabled: bool,
    pub against: OrderKind,
    /// Used only when both orders are queues. A single queue has [`Settings::queue_size`].
    pub second_queue_size: u32,
    pub mode: CompareMode,
    /// The divider's place, from 0 at the left edge to 1 at the right.
    pub wipe: f32,
    /// The factor by which differences are amplified.
    pub gain: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Settings {
    /// All but the order, which [`Settings::sides`] fills in.
    pub options: Options,
    pub order: OrderKind,
    pub queue_size: u32,
    pub comparison: Comparison,
    /// How much of the picture the heatmap covers, from 0 to 1.
    pub heatmap_opacity: f32,
    /// The picture's size over the window's.
    pub render_scale: f32,
}

impl Settings {
    /// Unless `options` show a heatmap, `range` is the difference that takes the brightest colour.
    pub(super) fn new(options: Options, range: Option<f32>) -> Self {
        let (order, queue_size) = match options.order {
            Order::Global => (OrderKind::Global, Order::DEFAULT_QUEUE),
            Order::Queue(size) => (OrderKind::Queue, size),
            Order::Exact => (OrderKind::Exact, Order::DEFAULT_QUEUE),
        };
        let comparison = Comparison {
            enabled: false,
            against: OrderKind::Exact,
            second_queue_size: Order::MAX_QUEUE,
            mode: CompareMode::Wipe,
            wipe: 0.5,
            gain: range.filter(|_| options.view == View::Color).map_or(8.0, f32::recip),
        };
        Self { options, order, queue_size, comparison, heatmap_opacity: 1.0, render_scale: 1.0 }
    }

    /// The options of each picture to draw: one, or two in a comparison.
    pub(super) fn sides(&self) -> Vec<Options> {
        let Comparison { enabled, against, second_queue_size, .. } = self.comparison;
        let second_size = if self.compares_two_queues() { second_queue_size } else { self.queue_size };
        std::iter::once(self.order.with_queue_size(self.queue_size))
            .chain(enabled.then(|| against.with_queue_size(second_size)))
            .map(|order| Options { order, ..self.options.clone() })
            .collect()
    }

    pub(super) fn compares_two_queues(&self) -> bool {
        self.comparison.enabled && self.order == OrderKind::Queue && self.comparison.against == OrderKind::Queue
    }

    /// Sets the queue size, and brings a queue into the picture if there is none.
    pub(super) fn set_queue_size(&mut self, size: u32) {
        self.queue_size = size;
        if self.comparison.enabled && self.order == OrderKind::Exact {
            self.comparison.against = OrderKind::Queue;
        } else if !(self.comparison.enabled && self.comparison.against == OrderKind::Queue) {
            self.order = OrderKind::Queue;
        }
    }

    /// Starts or ends the comparison. It never starts with the same order on both sides.
    pub(super) fn toggle_comparison(&mut self) {
        self.comparison.enabled = !self.comparison.enabled;
        if matches!(&self.sides()[..], [first, second] if first == second) {
            self.comparison.against = if self.order == OrderKind::Exact { OrderKind::Queue } else { OrderKind::Exact };
        }
    }

    pub(super) fn next_view(&mut self) {
        let following = View::ALL.iter().skip_while(|&&view| view != self.options.view).nth(1);
        self.options.view = following.copied().unwrap_or_default();
    }
}

/// The nearest to `options` that can be drawn with this camera, whose lens and size the user changes at will.
pub(super) fn suited(options: &Options, camera: &Camera) -> Options {
    Options {
        footprint: options.footprint.filter(|_| camera.is_plain_pinhole()),
        mask: options.mask.as_ref().map(|mask| Arc::new(mask.stretched([camera.width, camera.height]))),
        ..options.clone()
    }
}
