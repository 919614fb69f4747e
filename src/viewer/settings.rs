//! What the user has chosen to see.

use std::ops::RangeInclusive;

use crate::analysis::Ranking;
use crate::io::{Encoding, OutputFormat};
use crate::view_file::{CompareMode, SavedComparison};
use crate::{Camera, Heatmap, Options, Order, SortPose, View};

/// An order without its queue size, which is remembered while no queue is in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OrderKind {
    Global,
    Queue,
    Exact,
}

impl OrderKind {
    fn of(order: Order) -> (Self, Option<u32>) {
        match order {
            Order::Global => (Self::Global, None),
            Order::Queue(size) => (Self::Queue, Some(size)),
            Order::Exact => (Self::Exact, None),
        }
    }

    fn with_queue_size(self, size: u32) -> Order {
        match self {
            Self::Global => Order::Global,
            Self::Queue => Order::Queue(size),
            Self::Exact => Order::Exact,
        }
    }
}

/// What the picture is compared with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Against {
    #[default]
    Order,
    Scene,
    Photo,
    /// The same picture, as sorted from the frame before.
    Sort,
}

/// The second picture, and how it is compared with the first.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Comparison {
    pub enabled: bool,
    pub against: Against,
    pub second_order: OrderKind,
    /// Used only when both orders are queues. A single queue has [`Settings::queue_size`].
    pub second_queue_size: u32,
    /// Where that frame before was taken.
    pub sort_from: Option<SortPose>,
    pub mode: CompareMode,
    /// The divider's position, from 0 at the left edge to 1 at the right.
    pub wipe: f32,
    pub flicker_shows_second: bool,
    /// The factor by which differences are amplified.
    pub gain: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Settings {
    /// All but the order, which [`Settings::sides`] fills in, and the hidden splats, which are the document's.
    pub options: Options,
    pub order: OrderKind,
    pub queue_size: u32,
    pub comparison: Comparison,
    /// The range that the user gave one view, instead of a fitted one.
    pub range: Option<Heatmap>,
    /// How much of the picture the heatmap covers, from 0 to 1.
    pub heatmap_opacity: f32,
    /// The picture's size over the window's.
    pub render_scale: f32,
    pub tile_grid: bool,
    /// Whether the dataset's cameras are drawn in the scene.
    pub show_cameras: bool,
    /// What the inspector ranks a region's splats by.
    pub ranking: Ranking,
    pub ground_grid: bool,
    pub export: Export,
    pub publishing: Publishing,
}

impl Default for Settings {
    fn default() -> Self {
        let comparison = Comparison {
            enabled: false,
            against: Against::Order,
            second_order: OrderKind::Exact,
            second_queue_size: Order::MAX_QUEUE,
            sort_from: None,
            mode: CompareMode::Wipe,
            wipe: SavedComparison::DEFAULT_WIPE,
            flicker_shows_second: false,
            gain: SavedComparison::DEFAULT_GAIN,
        };
        Self {
            options: Options::default(),
            order: OrderKind::Global,
            queue_size: Order::DEFAULT_QUEUE,
            comparison,
            range: None,
            heatmap_opacity: 1.0,
            render_scale: 1.0,
            tile_grid: false,
            show_cameras: false,
            ranking: Ranking::default(),
            ground_grid: false,
            publishing: Publishing { format: OutputFormat::default(), encoding: Encoding::default(), measures: true },
            export: Export { size: None, legend: true, samples: 1 },
        }
    }
}

impl Settings {
    /// Shows what `render` draws with `options`. `range` is the heatmap's, or else the difference's.
    pub(super) fn apply_view(&mut self, options: Options, range: Option<RangeInclusive<f32>>) {
        self.set_order(options.order);
        self.range = None;
        match (options.view, range) {
            (_, None) => {}
            (View::Color, Some(range)) => self.comparison.gain = range.end().recip(),
            (view, Some(range)) => self.range = Some(Heatmap::new(view, range)),
        }
        (self.options, self.heatmap_opacity, self.comparison.enabled) = (options, 1.0, false);
        self.export.size = None;
    }

    pub(super) fn first_order(&self) -> Order {
        self.order.with_queue_size(self.queue_size)
    }

    pub(super) fn set_order(&mut self, order: Order) {
        let (kind, size) = OrderKind::of(order);
        (self.order, self.queue_size) = (kind, size.unwrap_or(self.queue_size));
    }

    /// Starts a comparison with this order.
    pub(super) fn set_second_order(&mut self, order: Order) {
        let ((kind, size), comparison) = (OrderKind::of(order), &mut self.comparison);
        (comparison.enabled, comparison.against, comparison.second_order) = (true, Against::Order, kind);
        let own = if self.order == OrderKind::Queue { &mut comparison.second_queue_size } else { &mut self.queue_size };
        *own = size.unwrap_or(*own);
    }

    /// What the picture is compared with, if it is.
    pub(super) fn against(&self) -> Option<Against> {
        self.comparison.enabled.then_some(self.comparison.against)
    }

    pub(super) fn compare_with(&mut self, against: Against) {
        (self.comparison.enabled, self.comparison.against) = (false, against);
        self.toggle_comparison();
    }

    /// The options of each order to draw: one, or two in a comparison of orders.
    pub(super) fn sides(&self) -> Vec<Options> {
        let Comparison { second_order, second_queue_size, .. } = self.comparison;
        let second_size = if self.compares_two_queues() { second_queue_size } else { self.queue_size };
        std::iter::once(self.first_order())
            .chain(self.second_order().map(|_| second_order.with_queue_size(second_size)))
            .map(|order| Options { order, ..self.options.clone() })
            .collect()
    }

    fn second_order(&self) -> Option<OrderKind> {
        (self.against() == Some(Against::Order)).then_some(self.comparison.second_order)
    }

    pub(super) fn compares_two_queues(&self) -> bool {
        self.order == OrderKind::Queue && self.second_order() == Some(OrderKind::Queue)
    }

    pub(super) fn uses_queue(&self) -> bool {
        self.order == OrderKind::Queue || self.second_order() == Some(OrderKind::Queue)
    }

    /// Starts or ends the comparison. It never starts with the same order on both sides.
    pub(super) fn toggle_comparison(&mut self) {
        self.comparison.enabled = !self.comparison.enabled;
        if self.comparison.against == Against::Sort {
            self.comparison.against = Against::Order;
        }
        if matches!(&self.sides()[..], [first, second] if first == second) {
            let other = if self.order == OrderKind::Exact { OrderKind::Queue } else { OrderKind::Exact };
            self.comparison.second_order = other;
        }
    }

    /// Starts a comparison with the same picture as sorted from here.
    pub(super) fn compare_with_sort(&mut self, pose: SortPose) {
        (self.comparison.enabled, self.comparison.against, self.comparison.sort_from) =
            (true, Against::Sort, Some(pose));
        self.options.sort_from = None;
    }

    pub(super) fn end_sort_comparison(&mut self) {
        if self.against() == Some(Against::Sort) {
            self.toggle_comparison();
        }
    }

    /// The two orders that are compared, or that would be.
    pub(super) fn compared_orders(&self) -> [Order; 2] {
        let mut compared = self.clone();
        compared.compare_with(Against::Order);
        [0, 1].map(|side| compared.sides()[side].order)
    }

    pub(super) fn next_view(&mut self) {
        let following = View::ALL.iter().skip_while(|&&view| view != self.options.view).nth(1);
        self.options.view = following.copied().unwrap_or_default();
    }
}

/// How pictures are saved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Export {
    /// `None` takes that of the picture on the screen.
    pub size: Option<[u32; 2]>,
    pub legend: bool,
    /// Pictures are drawn this many times as wide and high, and averaged.
    pub samples: u32,
}

impl Export {
    /// The camera to save with, given that of the picture on the screen.
    pub(super) fn camera(self, shown: Camera) -> Camera {
        self.size.map_or(shown.clone(), |size| shown.with_size(size))
    }
}

/// How the scene is saved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Publishing {
    pub format: OutputFormat,
    pub encoding: Encoding,
    /// Whether the dialog first writes a trial copy, to give its size and its PSNR.
    pub measures: bool,
}

impl Publishing {
    /// Without the choices that this format does not have.
    pub(super) fn encoding_for(self, format: OutputFormat) -> Encoding {
        let plain = Encoding { sh_degree: self.encoding.sh_degree, ..Encoding::default() };
        if format == OutputFormat::Spz { self.encoding } else { plain }
    }
}
