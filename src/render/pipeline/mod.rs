//! The stages of a frame, in order, bound to their buffers. Each has a shader in `shaders/stage/`, or is one of
//! the parallel primitives.

pub(super) mod bands;
pub(super) mod buffers;
pub(super) mod commands;
pub(super) mod frustum;
pub(super) mod kernels;
pub(super) mod layers;
pub(super) mod target;
pub(super) mod uniforms;
pub(super) mod usage;
pub(super) mod variant;

use std::sync::{Arc, Mutex};

use glam::UVec2;
use wgpu::BindingResource::TextureView;

use self::bands::Bands;
use self::buffers::Buffers;
use self::commands::Commands;
use self::kernels::Kernels;
use self::target::Target;
use self::usage::{ENTRIES, SPANS, VISIBLE};
use self::variant::{COLUMN_PARTS, ROW_PARTS, Variant};
use super::store::GpuScene;
use super::store::slab::Slab;
use crate::gpu::{Binding, Job, Kernel};
use crate::parallel::{Length, Pairs, WORKGROUP, Word};
use crate::{Gpu, Result};

/// Workgroups enough to fill a large GPU, for a stage whose length only the GPU knows. Their threads loop.
pub(crate) const LOOPING_WORKGROUPS: u32 = 4096;
/// The size of a `RayBounds` in `shaders/common/rays.wgsl`.
const RAY_BOUNDS_BYTES: u64 = 64;
const CULL: &str = "cull";
const COMPACT: &str = "compact";
const SCHEDULE: &str = "schedule";
const RASTERIZE: &str = "rasterize";
const ORDER_ERROR: &str = "order error";

/// A named step of the frame.
pub(crate) type Stage = (&'static str, Job);

/// Which of the stages to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    All,
    /// Those that count the visible splats.
    Count,
    /// Those that rasterize a slice, given its band's tile lists.
    FromLists,
}

/// A variant's kernels with their bind groups. Making those takes longer than a frame on a fast GPU, so they are kept.
#[derive(Debug)]
pub(crate) struct BoundStages {
    /// It identifies the store, whose slabs never change.
    first_slab: wgpu::Buffer,
    pub(crate) variant: Variant,
    pub(crate) target: Target,
    stages: Vec<Stage>,
    /// Goes at the end of each compute pass. It is empty unless the system may drop work.
    pub(crate) end_pass: Job,
    pub(crate) buffers: Arc<Buffers>,
    pub(crate) schedule: wgpu::Buffer,
    pub(crate) table_bytes: u64,
    /// Those of the next frame. They do not depend on the camera, so they are recorded while the GPU draws this one.
    pub(crate) next_commands: Mutex<Option<Commands>>,
}

impl BoundStages {
    pub(crate) fn matches(&self, scene: &GpuScene, variant: Variant, target: &Target) -> bool {
        self.first_slab == scene.slabs[0].data && self.variant == variant && self.target == *target
    }

    /// The stages of this part, for a slice of this many tiles.
    pub(crate) fn part(&self, part: Part, tiles: UVec2) -> Vec<Stage> {
        let index_of = |name| self.stages.iter().take_while(|stage| stage.0 != name).count();
        let mut stages = match part {
            Part::All => self.stages.clone(),
            Part::Count => self.stages[index_of(CULL)..=index_of(COMPACT)].to_vec(),
            Part::FromLists => self.stages[index_of(SCHEDULE)..].to_vec(),
        };
        for (name, job) in &mut stages {
            match *name {
                SCHEDULE => job.set_workgroups([tiles.x, 1]),
                RASTERIZE => job.set_workgroups(self.variant.rasterizers(tiles)),
                ORDER_ERROR => job.set_workgroups(tiles.into()),
                _ => {}
            }
        }
        stages
    }

    pub(crate) fn new(
        gpu: &Gpu,
        kernels: &Kernels,
        buffers: &Arc<Buffers>,
        scene: &GpuScene,
        variant: Variant,
        target: &Target,
    ) -> Result<Self> {
        let primitives = &kernels.primitives;
        let tiles = Bands::largest(target.size);
        let (column_cells, tile_cells) = (tiles.x * COLUMN_PARTS, tiles.element_product() * ROW_PARTS);
        let column_offsets = gpu.storage("column offsets", 4 * u64::from(column_cells));
        let tile_offsets = gpu.storage("tile offsets", 4 * u64::from(tile_cells));
        let schedule = gpu.storage("schedule", 16 * u64::from(tiles.element_product()));
        let surveyed = if kernels.survey.is_some() { tiles.element_product() } else { 1 };
        let tile_ray_bounds = gpu.storage("tile ray bounds", RAY_BOUNDS_BYTES * u64::from(surveyed));

        let mut common = buffers.bindings().to_vec();
        common.extend(Kernel::bind([
            ("column_offsets", &column_offsets),
            ("tile_offsets", &tile_offsets),
            ("schedule", &schedule),
            ("tile_ray_bounds", &tile_ray_bounds),
            ("mask", &target.mask),
            ("hidden", &target.hidden),
            ("pages", &target.pages),
        ]));
        common.extend([("color", TextureView(&target.color)), ("values", TextureView(&target.values))]);
        let job = |kernel: &Kernel, own: &[Binding<'_>], workgroups: [u32; 2]| {
            kernel.job(&[own, &common].concat(), workgroups)
        };
        let per_page = |kernel: &Kernel| -> Job {
            let dispatch = |slab: &Slab| {
                let own = Kernel::bind([("slab", &slab.uniforms), ("scene", &slab.data)]);
                job(kernel, &own, [slab.slots.clamp(1, gpu.max_workgroups()), 1])
            };
            scene.slabs.iter().map(dispatch).collect()
        };
        let columns = |kernel| job(kernel, &Kernel::bind([("offsets", &column_offsets)]), [COLUMN_PARTS, 1]);
        let rows = |kernel| job(kernel, &Kernel::bind([("offsets", &tile_offsets)]), [ROW_PARTS, tiles.x]);
        let counter = |index: usize| Word::new(&buffers.counters, index as u32);

        let sorted = Pairs::new(&buffers.keys, &buffers.ids);
        // Neither is in use until the sort is done.
        let spare = Pairs::new(&buffers.spans, &buffers.entries);
        let bin_columns = [
            columns(&kernels.bin_columns.count),
            primitives.scan(&column_offsets, column_cells, counter(SPANS))?,
            columns(kernels.bin_columns.fill(tiles.x)),
        ];
        let searchers = buffers.capacity[SPANS].div_ceil(WORKGROUP).min(LOOPING_WORKGROUPS);
        let find_rows = kernels.find_rows.iter().map(|kernel| job(kernel, &[], [searchers, 1]));
        let mut stages = vec![
            (CULL, per_page(&kernels.cull)),
            (COMPACT, primitives.compact_bits(&buffers.flags, scene.ordinals, &buffers.ranks, counter(VISIBLE))?),
            ("project", per_page(&kernels.project)),
            ("sort", primitives.sort(sorted, spare, Length::OnGpu(counter(VISIBLE)))?),
            ("columns", bin_columns.into_iter().chain(find_rows).collect()),
            ("count", rows(&kernels.bin_rows.count)),
            ("scan", primitives.scan(&tile_offsets, tile_cells, counter(ENTRIES))?),
            ("fill", rows(kernels.bin_rows.fill(tiles.y))),
            (SCHEDULE, job(&kernels.schedule, &[], [tiles.x, 1])),
        ];
        // A report is sized by what these stages count, so the kernel that writes it is bound later.
        if variant.draws_picture() {
            stages.push((RASTERIZE, job(&kernels.rasterize, &[], variant.rasterizers(tiles))));
        }
        if let Some(survey) = &kernels.survey {
            stages.insert(0, ("survey", job(survey, &[], tiles.into())));
        }
        if let Some(exact) = &target.exact {
            stages.push((ORDER_ERROR, job(&kernels.order_error, &[("exact", TextureView(exact))], tiles.into())));
        }
        let end_pass = kernels.end_pass.iter().map(|kernel| job(kernel, &[], [1, 1])).collect();
        let table_bytes = column_offsets.size() + tile_offsets.size() + schedule.size() + tile_ray_bounds.size();
        let (first_slab, target, buffers) = (scene.slabs[0].data.clone(), target.clone(), Arc::clone(buffers));
        Ok(Self {
            first_slab,
            variant,
            target,
            stages,
            end_pass,
            buffers,
            schedule,
            table_bytes,
            next_commands: Mutex::default(),
        })
    }
}
