//! The shaders that a set of options calls for.

use glam::UVec2;

use super::bands::TILE;
use super::macro_tiles::with_macro_tiles;
use super::usage::{Cost, Needs};
use crate::gpu::Shader;
use crate::options::{Primitive, Resolved};
use crate::page::LAYOUT;
use crate::parallel::Tier;
use crate::render::store::slab::PAGES_PER_ROW;
use crate::{Camera, Gpu, Lens, Order, View};

/// The pixels that 32 threads draw together.
const SUB_TILE: UVec2 = UVec2::new(8, 4);
/// Weights are added up as integers, in steps of one over this.
pub(crate) const WEIGHT_STEPS: u32 = 1 << 28;

/// Workgroups enough to fill a large GPU, for a stage whose length only the GPU knows. Their threads loop.
pub(crate) const LOOPING_WORKGROUPS: u32 = 4096;

/// In the global order a thread blends this many pixels, which share the cost of reading a splat.
const GLOBAL_STACK: u32 = 2;
/// WGSL zeroes a queue's private memory for each workgroup, which would take a sixth of the exact order's time if each
/// drew only one block.
const BLOCKS_PER_WORKGROUP: u32 = 16;
/// A queue runs in the smallest of these that holds it, so a few shaders serve every size.
const QUEUE_CAPACITIES: [u32; 8] = [4, 8, 12, 16, 24, 32, 48, 64];
/// The capacity of the exact order's queue. More would cost depth bits in its keys, and less would cost passes.
const EXACT_CAPACITY: u32 = 96;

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
    /// Which splats show, in place of a picture.
    Visible,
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
    /// Whether the lens is other than a plain pinhole or an orthographic one. Binning then needs the survey stage.
    pub(crate) fn bends_rays(self) -> bool {
        !self.lens.is_planar() || self.distorted
    }

    pub(crate) fn survey_shader(self, tier: Tier) -> Shader {
        self.with_primitive(tier.voting_shader("stage/survey"))
    }

    fn with_primitive(self, shader: Shader) -> Shader {
        let shader = shader.constant("ORTHOGRAPHIC", self.lens == Lens::Orthographic);
        let primitive = match self.primitive {
            Primitive::ScreenGaussian => return shader.with("primitive/screen_gaussian"),
            Primitive::RayGaussian => "primitive/ray_gaussian",
            Primitive::FlatGaussian => "primitive/flat_gaussian",
            Primitive::Triangle => "primitive/triangle",
        };
        let lens = match self.lens {
            Lens::Pinhole | Lens::Orthographic => "lens/pinhole",
            Lens::Fisheye => "lens/fisheye",
            Lens::Equirect => "lens/equirect",
        };
        shader.with(primitive).with(lens).constant("DISTORTED", self.distorted)
    }

    /// Completes an order that sorts per pixel.
    fn with_batch(self, order: Shader, queue_capacity: u32) -> Shader {
        let shader = order.constant("QUEUE_CAPACITY", queue_capacity);
        match self.primitive {
            Primitive::ScreenGaussian => shader.with("order/batch_by_mask"),
            Primitive::FlatGaussian if !self.bends_rays() => {
                shader.with("order/batch_by_mask").with("primitive/flat_gaussian_mask")
            }
            _ => shader.with("order/batch_by_test"),
        }
    }

    fn with_projection(self, shader: Shader) -> Shader {
        let with_layout = |shader: Shader, (name, value): (&str, usize)| shader.constant(name, value as u32);
        LAYOUT.into_iter().fold(self.with_primitive(shader), with_layout).with(match self.primitive {
            Primitive::ScreenGaussian => "primitive/screen_gaussian_projection",
            Primitive::RayGaussian => "primitive/ray_gaussian_projection",
            Primitive::FlatGaussian => "primitive/flat_gaussian_projection",
            Primitive::Triangle => "primitive/triangle_projection",
        })
    }
}

impl Variant {
    /// Each two of its three choices.
    #[cfg(test)]
    pub(crate) fn pairs(self) -> [impl Eq + std::hash::Hash; 3] {
        let (geometry, sorting, output) = (Some(self.geometry), Some(self.sorting), Some(self.output));
        [(geometry, sorting, None), (geometry, None, output), (None, sorting, output)]
    }

    pub(crate) fn new(camera: &Camera, options: &Resolved) -> Self {
        let distorted = camera.is_distorted();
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
        !matches!(self.output, Output::Costs | Output::Visible | Output::Samples)
    }

    pub(crate) fn cost(self) -> Cost {
        let per_order = match self.sorting {
            Sorting::Global => 1,
            Sorting::Queue { capacity } => 2 + capacity / 2,
            Sorting::Exact => 16,
        };
        let per_entry = per_order * if self.geometry.primitive == Primitive::Triangle { 2 } else { 1 };
        Cost { per_entry, has_short_records: self.has_short_records() }
    }

    /// The most blocks of pixels that a workgroup of the rasterizer draws, one after another.
    pub(crate) fn blocks_per_workgroup(self, gpu: &Gpu) -> u32 {
        if self.sorting == Sorting::Global || gpu.may_cut_loops() { 1 } else { BLOCKS_PER_WORKGROUP }
    }

    /// The workgroups that rasterize a slice of this many tiles.
    pub(crate) fn rasterizers(self, gpu: &Gpu, tiles: UVec2) -> [u32; 2] {
        let blocks = tiles * TILE / (SUB_TILE * UVec2::new(1, self.stack()));
        let enough = blocks.y.div_ceil(self.blocks_per_workgroup(gpu)).max(LOOPING_WORKGROUPS.div_ceil(blocks.x));
        [blocks.x, enough.min(blocks.y)]
    }

    /// How many sub-tiles a workgroup of the rasterizer draws.
    fn stack(self) -> u32 {
        if self.sorting == Sorting::Global { GLOBAL_STACK } else { 1 }
    }

    pub(crate) fn needs(self, has_global_keys: bool) -> Needs {
        let short_records = self.has_short_records();
        let stores_global_keys = self.sorting != Sorting::Global && (has_global_keys || !short_records);
        let stored_keys = [!short_records, stores_global_keys, self.names_splats()];
        Needs {
            short_records,
            second_parts: self.whole_record() && !short_records,
            keys: stored_keys.iter().rposition(|&is_stored| is_stored).map_or(0, |last| last as u64 + 1),
        }
    }

    /// See `shaders/common/record_layout.wgsl`.
    pub(crate) fn has_short_records(self) -> bool {
        self.geometry.primitive == Primitive::ScreenGaussian && self.whole_record()
    }

    fn names_splats(self) -> bool {
        !matches!(self.output, Output::Color | Output::Counts)
    }

    /// Whether both parts of a splat's record are used.
    fn whole_record(self) -> bool {
        self.geometry.primitive != Primitive::ScreenGaussian
            || self.sorting != Sorting::Global
            || matches!(self.output, Output::Moments | Output::Samples)
    }

    pub(crate) fn project_shader(self, tier: Tier) -> Shader {
        (self.geometry.with_projection(with_macro_tiles(tier.shader("stage/project"))))
            .constant("PAGES_PER_ROW", PAGES_PER_ROW)
            .constant("SHORT_RECORDS", self.has_short_records())
            .constant("WHOLE_RECORD", self.whole_record())
            .constant("SORTS_PIXELS", self.sorting != Sorting::Global)
            .constant("BY_NEAREST", self.sorting == Sorting::Exact)
    }

    pub(crate) fn count_tiles_shader(self) -> Shader {
        self.with_records(with_macro_tiles(Tier::Workgroup.shader("stage/count_tiles")))
    }

    fn with_records(self, shader: Shader) -> Shader {
        self.geometry.with_primitive(shader).constant("SHORT_RECORDS", self.has_short_records())
    }

    /// The rasterizer, or the kernel that replaces it.
    pub(crate) fn rasterize_shader(self, tier: Tier) -> Shader {
        if self.output == Output::Samples {
            return self.with_records(Shader::new("stage/inspect"));
        }
        // Reading far ahead takes registers and workgroup memory, which only the lighter variants can spare.
        let (records, read_rows) = match (self.sorting, self.geometry.primitive, self.geometry.bends_rays()) {
            (Sorting::Global, Primitive::ScreenGaussian, _) => ("common/writable_records", 4),
            (Sorting::Global, Primitive::RayGaussian, true) => ("common/writable_records", 2),
            (Sorting::Exact, ..) => ("common/read_only_records", 1),
            _ => ("common/read_only_records", 2),
        };
        let mut shader = (self.with_records(tier.voting_shader("stage/rasterize")))
            .with(records)
            .constant("READ_ROWS", read_rows)
            .constant("STACK", self.stack());
        shader = match self.output {
            Output::Costs => shader.with("output/costs").constant("WEIGHT_STEPS", WEIGHT_STEPS),
            Output::Visible => shader.with("output/visible"),
            _ => (shader.with("output/picture"))
                .constant("COUNTING", self.output == Output::Counts)
                .constant("MOMENTS", self.output == Output::Moments),
        };
        if self.geometry.primitive != Primitive::ScreenGaussian {
            shader = shader.with("common/ray_bounds");
        }
        match self.sorting {
            Sorting::Global => shader.with("order/global"),
            Sorting::Queue { capacity } => self.geometry.with_batch(shader.with("order/queue"), capacity),
            Sorting::Exact => self.geometry.with_batch(shader.with("order/exact"), EXACT_CAPACITY),
        }
    }
}
