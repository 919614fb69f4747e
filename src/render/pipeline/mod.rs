//! The stages of a frame, in order, bound to their buffers. Each has a shader in `shaders/stage/`, or is one of
//! the parallel primitives.

pub(super) mod bands;
pub(super) mod buffers;
pub(super) mod commands;
pub(super) mod kernels;
pub(super) mod layers;
pub(super) mod macro_tiles;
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
use self::macro_tiles::{BIN_PARTS, BIN_WINDOW, MACRO_TILE, max_chunks, merges};
use self::target::Target;
use self::usage::{ENTRIES, LONGEST_LIST, MACRO_ENTRIES};
use self::variant::Variant;
use super::store::GpuScene;
use super::store::slab::Slab;
use crate::gpu::{Binding, Job, Kernel};
use crate::parallel::{WORKGROUP, Word};
use crate::{Gpu, Result};

/// The size of a `RayBounds` in `shaders/common/rays.wgsl`.
const RAY_BOUNDS_BYTES: u64 = 64;
const PROJECT: &str = "project";
const BIN: &str = "bin";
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
    /// They come with the workgroups that they have for the pages.
    pub(crate) next_commands: Mutex<Option<(Commands, Vec<[u32; 2]>)>>,
}

impl BoundStages {
    pub(crate) fn matches(&self, scene: &GpuScene, variant: Variant, target: &Target) -> bool {
        self.first_slab == scene.slabs.list[0].data && self.variant == variant && self.target == *target
    }

    /// The stages of this part, for a slice of this many tiles, and with these workgroups for the pages of each slab.
    pub(crate) fn part(&self, gpu: &Gpu, part: Part, tiles: UVec2, pages: &[[u32; 2]]) -> Vec<Stage> {
        let index_of = |name| self.stages.iter().take_while(|stage| stage.0 != name).count();
        let mut stages = match part {
            Part::All => self.stages.clone(),
            Part::Count => self.stages[index_of(PROJECT)..=index_of(BIN)].to_vec(),
            Part::FromLists => self.stages[index_of(SCHEDULE)..].to_vec(),
        };
        for (name, job) in &mut stages {
            match *name {
                PROJECT => job.set_each_workgroups(pages.iter().copied()),
                SCHEDULE => job.set_workgroups([tiles.x, 1]),
                RASTERIZE => job.set_workgroups(self.variant.rasterizers(gpu, tiles)),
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
        let tiles = Bands::largest(target.size);
        let (macro_tiles, chunks) = (macro_tiles::count(tiles), max_chunks(tiles, buffers.capacity[MACRO_ENTRIES]));
        let offsets = chunks * MACRO_TILE.element_product();
        let surveyed = if kernels.survey.is_some() { tiles.element_product() } else { 1 };
        let tables = [
            ("schedule", 16, tiles.element_product()),
            ("tile_offsets", 4, offsets),
            ("list_lengths", 4, macro_tiles),
            ("list_cursors", 4, macro_tiles),
            ("chunk_ranges", 8, macro_tiles),
            ("chunks", 16, chunks),
            ("tile_ray_bounds", RAY_BOUNDS_BYTES, surveyed),
        ]
        .map(|(name, bytes, len)| (name, gpu.storage(name, bytes * u64::from(len))));
        let [(_, schedule), (_, tile_offsets), ..] = &tables;

        let (ordinals, stride) = buffers.ordinals(variant);
        let stride = gpu.uniform("ordinal stride", &stride);
        let mut bindings = buffers.bindings().to_vec();
        bindings.extend(Kernel::bind([("ordinals", ordinals), ("ordinal_stride", &stride)]));
        bindings.extend(tables.iter().map(|(name, table)| (*name, table.as_entire_binding())));
        bindings.extend(Kernel::bind([("mask", &target.mask), ("marks", &target.marks), ("pages", &target.pages)]));
        bindings.extend([("color", TextureView(&target.color)), ("values", TextureView(&target.values))]);
        let job = |kernel: &Kernel, own: &[Binding<'_>], workgroups: [u32; 2]| {
            kernel.job(&[own, &bindings].concat(), workgroups)
        };
        let common = &kernels.common;
        let project = |slab: &Slab| {
            let own = Kernel::bind([("slab", &slab.uniforms), ("scene", &slab.data)]);
            job(&kernels.project, &own, [1, 1])
        };
        let parts = buffers.capacity[MACRO_ENTRIES].div_ceil(WORKGROUP).min(BIN_PARTS);
        let per_part = |kernel| job(kernel, &[], [parts, macro_tiles.div_ceil(BIN_WINDOW)]);
        let bin = [per_part(&common.count_bins), job(&common.place_lists, &[], [1, 1]), per_part(&common.fill_bins)];
        let per_chunk = |kernel| job(kernel, &[], [chunks, 1]);
        let merge = |later: u32| {
            let [source, merged] = [later + 1, later].map(|parity| &buffers.lists[parity as usize % 2]);
            let later = gpu.uniform("later merges", &later);
            let own = Kernel::bind([("source", source), ("merged", merged), ("later_merges", &later)]);
            job(&common.merge, &own, [chunks, 1])
        };
        let merges = (0..merges(buffers.capacity[LONGEST_LIST])).rev().map(merge);
        let entries = Word::new(&buffers.counters, ENTRIES as u32);
        let mut stages = vec![
            (PROJECT, scene.slabs.list.iter().map(project).collect()),
            (BIN, bin.into_iter().collect()),
            ("sort", per_chunk(&common.sort)),
            ("merge", merges.collect()),
            ("count", per_chunk(&kernels.count_tiles)),
            ("scan", kernels.primitives.scan(tile_offsets, offsets, entries)?),
            ("fill", per_chunk(&common.fill_tiles)),
            (SCHEDULE, job(&common.schedule, &[], [tiles.x, 1])),
        ];
        // A report is sized by what these stages count, so the kernel that writes it is bound later.
        if variant.draws_picture() {
            stages.push((RASTERIZE, job(&kernels.rasterize, &[], variant.rasterizers(gpu, tiles))));
        }
        if let Some(survey) = &kernels.survey {
            stages.insert(0, ("survey", job(survey, &[], tiles.into())));
        }
        if let Some(exact) = &target.exact {
            stages.push((ORDER_ERROR, job(&common.order_error, &[("exact", TextureView(exact))], tiles.into())));
        }
        let end_pass = kernels.end_pass.iter().map(|kernel| job(kernel, &[], [1, 1])).collect();
        let (schedule, table_bytes) = (schedule.clone(), tables.iter().map(|table| table.1.size()).sum());
        let (first_slab, target, buffers) = (scene.slabs.list[0].data.clone(), target.clone(), Arc::clone(buffers));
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
