//! The shaders that a set of options calls for.

use glam::UVec2;

use super::gpu_scene::SCALE_OCTAVES;
use crate::gpu::Shader;
use crate::options::{Primitive, Resolved};
use crate::parallel::Tier;
use crate::{Camera, Lens, Order, View};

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
enum Sorting {
    Global,
    Queue { places: u32 },
    Exact,
}

/// What the rasterizer gathers for the values of a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Measuring {
    Nothing,
    Counts,
    Moments,
}

/// A primitive under a lens, which is all that the stages before the rasterizer depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Geometry {
    primitive: Primitive,
    lens: Lens,
    distorted: bool,
}

/// What of the options is compiled into the shaders. Everything else is a uniform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub(super) geometry: Geometry,
    sorting: Sorting,
    measuring: Measuring,
}

impl Geometry {
    /// Whether binning needs each tile's rays surveyed first.
    pub(super) fn needs_survey(self) -> bool {
        self.lens != Lens::Pinhole || self.distorted
    }

    pub(super) fn survey_shader(self, tier: Tier) -> Shader {
        self.with_primitive(tier.shader("stage/survey"))
    }

    pub(super) fn cull_shader(self) -> Shader {
        self.with_projection(Shader::new("stage/cull"))
    }

    pub(super) fn bin_columns_shader(self, tier: Tier) -> Shader {
        self.with_primitive(bin_shader(tier, "stage/bin_columns"))
    }

    fn with_primitive(self, shader: Shader) -> Shader {
        let primitive = match self.primitive {
            Primitive::ScreenGaussian => return shader.with("primitive/screen_gaussian"),
            Primitive::RayGaussian => "primitive/ray_gaussian",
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
        self.with_primitive(shader).constant("SCALE_OCTAVES", SCALE_OCTAVES).with(match self.primitive {
            Primitive::ScreenGaussian => "primitive/screen_gaussian_projection",
            Primitive::RayGaussian => "primitive/ray_gaussian_projection",
            Primitive::Triangle => "primitive/triangle_projection",
        })
    }
}

impl Variant {
    pub(super) fn new(camera: &Camera, options: &Resolved) -> Self {
        let distorted = camera.lens != Lens::Equirect && !camera.distortion.is_none();
        let sorting = match options.order {
            Order::Global | Order::Queue(..=1) => Sorting::Global,
            Order::Queue(size) => {
                let places = QUEUE_PLACES.into_iter().find(|&places| places >= size);
                Sorting::Queue { places: places.unwrap_or(Order::MAX_QUEUE) }
            }
            Order::Exact => Sorting::Exact,
        };
        let measuring = match options.view {
            View::Color | View::OrderError => Measuring::Nothing,
            View::Tiles | View::Overdraw | View::Tested | View::Alpha => Measuring::Counts,
            _ => Measuring::Moments,
        };
        Self { geometry: Geometry { primitive: options.primitive, lens: camera.lens, distorted }, sorting, measuring }
    }

    /// The same in exact order, which the order error is measured from.
    pub(super) fn in_exact_order(self) -> Self {
        Self { sorting: Sorting::Exact, ..self }
    }

    /// How many sub-tiles a workgroup of the rasterizer draws.
    pub(super) fn stack(self) -> u32 {
        if self.sorting == Sorting::Global { GLOBAL_STACK } else { 1 }
    }

    /// Whether both halves of a splat's record are used.
    fn whole_record(self) -> bool {
        self.geometry.primitive != Primitive::ScreenGaussian
            || self.sorting != Sorting::Global
            || self.measuring == Measuring::Moments
    }

    pub(super) fn project_shader(self) -> Shader {
        (self.geometry.with_projection(Shader::new("stage/project")))
            .constant("WHOLE_RECORD", self.whole_record())
            .constant("BY_NEAREST", self.sorting == Sorting::Exact)
    }

    pub(super) fn rasterize_shader(self, tier: Tier) -> Shader {
        let mut shader = (self.geometry.with_primitive(tier.shader("stage/rasterize")))
            .constant("STACK", self.stack())
            .constant("WHOLE_RECORD", self.whole_record())
            .constant("COUNTING", self.measuring == Measuring::Counts)
            .constant("MOMENTS", self.measuring == Measuring::Moments);
        if self.geometry.primitive != Primitive::ScreenGaussian {
            shader = shader.with("common/survey");
        }
        match self.sorting {
            Sorting::Global => shader.with("order/global"),
            Sorting::Queue { places } => shader.with("order/queue").constant("QUEUE_PLACES", places),
            Sorting::Exact => shader.with("order/exact").constant("QUEUE_PLACES", EXACT_PLACES),
        }
    }
}

/// One of the two binning stages.
pub(super) fn bin_shader(tier: Tier, name: &'static str) -> Shader {
    tier.shader(name).constant("COLUMN_PARTS", COLUMN_PARTS).constant("ROW_PARTS", ROW_PARTS)
}
