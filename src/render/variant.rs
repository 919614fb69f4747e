//! The shaders that a set of options calls for.

use glam::UVec2;

use super::gpu_scene::SCALE_OCTAVES;
use crate::gpu::Shader;
use crate::parallel::Tier;
use crate::{Order, View};

/// The pixels that 32 threads draw together.
pub(super) const SUB_TILE: UVec2 = UVec2::new(8, 4);
/// Workgroups that share the splats when they are binned into columns, and one column's spans when into rows.
pub(super) const COLUMN_PARTS: u32 = 1024;
pub(super) const ROW_PARTS: u32 = 16;

/// In the global order a thread blends this many pixels, which share the cost of reading a splat.
const GLOBAL_STACK: u32 = 2;
/// A queue runs in the smallest of these that holds it, so a few shaders serve every size.
const QUEUE_PLACES: [u32; 8] = [4, 8, 12, 16, 24, 32, 48, 64];
/// The most that the exact order's queue grows to. More would cost depth bits in its keys, and fewer would cost passes.
const EXACT_PLACES: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sorting {
    Global,
    Queue { places: u32 },
    Exact,
}

/// What of the options is compiled into the shaders. Everything else is a uniform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub(super) sorting: Sorting,
    /// Whether the rasterizer writes the values of a view.
    pub(super) counting: bool,
}

impl Variant {
    pub(super) fn new(order: Order, view: View) -> Self {
        let sorting = match order {
            Order::Global | Order::Queue(..=1) => Sorting::Global,
            Order::Queue(size) => {
                let places = QUEUE_PLACES.into_iter().find(|&places| places >= size);
                Sorting::Queue { places: places.unwrap_or(Order::MAX_QUEUE) }
            }
            Order::Exact => Sorting::Exact,
        };
        Self { sorting, counting: view.is_count() }
    }

    /// How many sub-tiles a workgroup of the rasterizer draws.
    pub(super) fn stack(self) -> u32 {
        if self.sorting == Sorting::Global { GLOBAL_STACK } else { 1 }
    }

    pub(super) fn project_shader(self) -> Shader {
        scene_shader("stage/project")
            .constant("WITH_DEPTH", self.sorting != Sorting::Global)
            .constant("BY_NEAREST", self.sorting == Sorting::Exact)
    }

    pub(super) fn rasterize_shader(self, tier: Tier) -> Shader {
        let shader = (tier.shader("stage/rasterize"))
            .constant("STACK", self.stack())
            .constant("WITH_DEPTH", self.sorting != Sorting::Global)
            .constant("COUNTING", self.counting);
        let (order, places) = match self.sorting {
            Sorting::Global => return shader.with("order/global"),
            Sorting::Queue { places } => ("order/queue", places),
            Sorting::Exact => ("order/exact", EXACT_PLACES),
        };
        shader.with(order).constant("QUEUE_PLACES", places)
    }
}

/// A stage that reads the scene.
pub(super) fn scene_shader(name: &'static str) -> Shader {
    Shader::new(name).constant("SCALE_OCTAVES", SCALE_OCTAVES)
}

/// One of the two binning stages.
pub(super) fn bin_shader(tier: Tier, name: &'static str, bins: u32) -> Shader {
    tier.shader(name).constant("BINS", bins).constant("COLUMN_PARTS", COLUMN_PARTS).constant("ROW_PARTS", ROW_PARTS)
}
