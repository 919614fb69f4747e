//! The shaders that a set of options calls for.

use glam::UVec2;

use super::bands::TILE;
use super::buffers::Needs;
use crate::gpu::Shader;
use crate::options::{Primitive, Resolved};
use crate::parallel::Tier;
use crate::render::store::packing::with_page_layout;
use crate::{Camera, Lens, Order, View};

/// The pixels that 32 threads draw together.
const SUB_TILE: UVec2 = UVec2::new(8, 4);
/// Workgroups that share the splats when they are binned into columns, and one column's spans when into rows.
pub(crate) const COLUMN_PARTS: u32 = 1024;
pub(crate) const ROW_PARTS: u32 = 16;
/// Weights are added up as integers, in steps of one over this.
pub(crate) const WEIGHT_STEPS: u32 = 1 << 28;

/// In the global order a thread blends this many pixels, which share the cost of reading a splat.
const GLOBAL_STACK: u32 = 2;
/// A queue runs in the smallest of these that holds it, so a few shaders serve every size.
const QUEUE_CAPACITIES: [u32; 8] = [4, 8, 12, 16, 24, 32, 48, 64];
/// The capacity of the exact order's queue. More would cost depth bits in its keys, and less would cost passes.
const EXACT_CAPACITY: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Sorting {
    Global,
    Queue { capacity: u32 },
    Exact,
}

/// What the last stage gathers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Output {
    Color,
    /// For the views that count.
    Counts,
    /// For the views of depth, colour and indices.
    Moments,
    /// Each splat's tests and weights, in place of a picture.
    Costs,
    /// Each listed splat at one pixel, in place of a picture.
    Samples,
}

/// A primitive under a lens, which is all that the stages before the rasterizer depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Geometry {
    primitive: Primitive,
    lens: Lens,
    distorted: bool,
}

/// What of the options is compiled into the shaders. Everything else is a uniform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub(crate) geometry: Geometry,
    sorting: Sorting,
    output: Output,
}

impl Geometry {
    /// Whether binning needs the survey stage, which bounds each tile's rays.
    pub(crate) fn needs_survey(self) -> bool {
        self.lens != Lens::Pinhole || self.distorted
    }

    pub(crate) fn survey_shader(self, tier: Tier) -> Shader {
        self.with_primitive(tier.voting_shader("stage/survey"))
    }

    pub(crate) fn find_rows_shader(self) -> Shader {
        self.with_primitive(Shader::new("stage/find_rows"))
    }

    pub(crate) fn cull_shader(self) -> Shader {
        self.with_projection(Shader::new("stage/cull"))
    }

    pub(crate) fn bin_columns_shader(self, tier: Tier) -> Shader {
        self.with_primitive(bin_shader(tier, "stage/bin_columns"))
    }

    fn with_primitive(self, shader: Shader) -> Shader {
        let primitive = match self.primitive {
            Primitive::ScreenGaussian => return shader.with("primitive/screen_gaussian"),
            Primitive::RayGaussian => "primitive/ray_gaussian",
            Primitive::FlatGaussian => "primitive/flat_gaussian",
            Primitive::Triangle => "primitive/triangle",
        };
        let lens = match self.lens {
            Lens::Pinhole => "lens/pinhole",
            Lens::Fisheye => "lens/fisheye",
            Lens::Equirect => "lens/equirect",
        };
        shader.with(primitive).with(lens).constant("DISTORTED", self.distorted)
    }

    fn with_projection(self, shader: Shader) -> Shader {
        with_page_layout(self.with_primitive(shader)).with(match self.primitive {
            Primitive::ScreenGaussian => "primitive/screen_gaussian_projection",
            Primitive::RayGaussian => "primitive/ray_gaussian_projection",
            Primitive::FlatGaussian => "primitive/flat_gaussian_projection",
            Primitive::Triangle => "primitive/triangle_projection",
        })
    }
}

impl Variant {
    pub(crate) fn new(camera: &Camera, options: &Resolved) -> Self {
        let distorted = camera.lens != Lens::Equirect && !camera.distortion.is_none();
        let sorting = match options.order {
            Order::Global | Order::Queue(..=1) => Sorting::Global,
            Order::Queue(size) => {
                let capacity = QUEUE_CAPACITIES.into_iter().find(|&capacity| capacity >= size);
                Sorting::Queue { capacity: capacity.unwrap_or(Order::MAX_QUEUE) }
            }
            Order::Exact => Sorting::Exact,
        };
        let output = match options.view {
            View::Color | View::OrderError | View::QueueNeeded | View::Normal => Output::Color,
            View::Tiles | View::Overdraw | View::Tested | View::Alpha => Output::Counts,
            _ => Output::Moments,
        };
        Self { geometry: Geometry { primitive: options.primitive, lens: camera.lens, distorted }, sorting, output }
    }

    /// The same, but for a report in place of a picture.
    pub(crate) fn probing(self, output: Output) -> Self {
        Self { output, ..self }
    }

    pub(crate) fn draws_picture(self) -> bool {
        !matches!(self.output, Output::Costs | Output::Samples)
    }

    /// About how many times the global order's work a tile entry takes, when all of its pixels are hits.
    pub(crate) fn entry_cost(self) -> u32 {
        let per_order = match self.sorting {
            Sorting::Global => 1,
            Sorting::Queue { capacity } => 2 + capacity / 2,
            Sorting::Exact => 16,
        };
        per_order * if self.geometry.primitive == Primitive::Triangle { 2 } else { 1 }
    }

    /// The workgroups that rasterize a block of tiles of this size.
    pub(crate) fn rasterizers(self, tiles: UVec2) -> [u32; 2] {
        (tiles * TILE / (SUB_TILE * UVec2::new(1, self.stack()))).into()
    }

    /// How many sub-tiles a workgroup of the rasterizer draws.
    fn stack(self) -> u32 {
        if self.sorting == Sorting::Global { GLOBAL_STACK } else { 1 }
    }

    /// What the buffers must hold for a scene with this many ordinals.
    pub(crate) fn needs(self, ordinals: u32) -> Needs {
        Needs { ordinals, second_halves: self.whole_record(), file_indices: self.names_splats() }
    }

    fn names_splats(self) -> bool {
        !matches!(self.output, Output::Color | Output::Counts)
    }

    /// Whether both halves of a splat's record are used.
    fn whole_record(self) -> bool {
        self.geometry.primitive != Primitive::ScreenGaussian
            || self.sorting != Sorting::Global
            || matches!(self.output, Output::Moments | Output::Samples)
    }

    pub(crate) fn project_shader(self) -> Shader {
        (self.geometry.with_projection(Shader::new("stage/project")))
            .constant("WHOLE_RECORD", self.whole_record())
            .constant("BY_NEAREST", self.sorting == Sorting::Exact)
    }

    /// The rasterizer, or the kernel that replaces it.
    pub(crate) fn rasterize_shader(self, tier: Tier) -> Shader {
        if self.output == Output::Samples {
            return self.geometry.with_primitive(Shader::new("stage/inspect"));
        }
        let mut shader = (self.geometry.with_primitive(tier.voting_shader("stage/rasterize")))
            .constant("STACK", self.stack())
            // Holding the next splat takes registers, which the queues cannot spare.
            .constant("READ_AHEAD", self.sorting == Sorting::Global);
        shader = match self.output {
            Output::Costs => shader.with("output/costs").constant("WEIGHT_STEPS", WEIGHT_STEPS),
            _ => (shader.with("output/picture"))
                .constant("COUNTING", self.output == Output::Counts)
                .constant("MOMENTS", self.output == Output::Moments),
        };
        if self.geometry.primitive != Primitive::ScreenGaussian {
            shader = shader.with("common/ray_bounds");
        }
        match self.sorting {
            Sorting::Global => shader.with("order/global"),
            Sorting::Queue { capacity } => shader.with("order/queue").constant("QUEUE_CAPACITY", capacity),
            Sorting::Exact => shader.with("order/exact").constant("QUEUE_CAPACITY", EXACT_CAPACITY),
        }
    }
}

/// One of the two binning stages.
pub(crate) fn bin_shader(tier: Tier, name: &'static str) -> Shader {
    tier.shader(name).constant("COLUMN_PARTS", COLUMN_PARTS).constant("ROW_PARTS", ROW_PARTS)
}
