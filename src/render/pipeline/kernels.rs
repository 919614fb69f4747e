//! The compiled stages. They are compiled on first use, or ahead of it in the background.

use std::collections::HashMap;
use std::panic::resume_unwind;
use std::thread::{JoinHandle, ScopedJoinHandle};

use super::macro_tiles::{BIN_PARTS, BIN_WINDOW, with_macro_tiles};
use super::variant::Variant;
use crate::Gpu;
use crate::gpu::{Kernel, Shader};
use crate::parallel::{Primitives, Tier};

/// The stages that are the same for every variant: their shaders, or the kernels compiled from those.
#[derive(Debug)]
pub(crate) struct Common<T> {
    pub(crate) count_bins: T,
    pub(crate) place_lists: T,
    pub(crate) fill_bins: T,
    pub(crate) sort: T,
    pub(crate) merge: T,
    pub(crate) fill_tiles: T,
    pub(crate) schedule: T,
    pub(crate) order_error: T,
}

impl<T> Common<T> {
    pub(crate) fn new(tier: Tier, mut make: impl FnMut(Shader) -> T) -> Self {
        // These scan nothing, so they take no more from a tier than the number of their thread.
        let [bin, sort, merge] =
            ["stage/bin", "stage/sort", "stage/merge"].map(|name| with_macro_tiles(Tier::Workgroup.shader(name)));
        let bin = bin.constant("BIN_PARTS", BIN_PARTS).constant("BIN_WINDOW", BIN_WINDOW);
        Self {
            count_bins: make(bin.clone().running("count")),
            place_lists: make(with_macro_tiles(tier.shader("stage/place_lists"))),
            fill_bins: make(bin.running("fill")),
            sort: make(sort),
            merge: make(merge),
            fill_tiles: make(with_macro_tiles(tier.shader("stage/fill_tiles"))),
            schedule: make(with_macro_tiles(Shader::new("stage/schedule"))),
            order_error: make(Shader::new("stage/order_error")),
        }
    }
}

/// All that a frame of one variant needs.
#[derive(Debug)]
pub(crate) struct Kernels {
    pub(crate) primitives: Primitives,
    pub(crate) common: Common<Kernel>,
    /// Only under a lens that bends rays.
    pub(crate) survey: Option<Kernel>,
    pub(crate) project: Kernel,
    pub(crate) count_tiles: Kernel,
    pub(crate) rasterize: Kernel,
    /// Only where the system may drop work.
    pub(crate) end_pass: Option<Kernel>,
}

impl Kernels {
    fn new(gpu: &Gpu, variant: Variant) -> Self {
        let (tier, voting_tier, geometry) = (Tier::best(gpu), Tier::best_for_votes(gpu), variant.geometry);
        let (primitives, kernel) = (Primitives::supported(gpu, tier), |shader| Kernel::new(gpu, &shader, "main"));
        // Side by side, since the first picture waits for all of them.
        std::thread::scope(|scope| {
            let shaders =
                [variant.project_shader(tier), variant.count_tiles_shader(), variant.rasterize_shader(voting_tier)];
            let own = shaders.map(|shader| scope.spawn(move || kernel(shader)));
            let scan = scope.spawn(move || {
                primitives.compile_for_frames();
                primitives
            });
            let common = Common::new(tier, kernel);
            let survey = geometry.bends_rays().then(|| kernel(geometry.survey_shader(voting_tier)));
            let end_pass = gpu.may_drop_work().then(|| kernel(Shader::new("stage/end_pass")));
            let [project, count_tiles, rasterize] = own.map(joined);
            Self { primitives: joined(scan), common, survey, project, count_tiles, rasterize, end_pass }
        })
    }
}

fn joined<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}

/// Gathers each variant's kernels from the device's cache, which it can fill in the background.
#[derive(Debug)]
pub(crate) struct Compiler {
    gpu: Gpu,
    ready: HashMap<Variant, Kernels>,
    threads: HashMap<Variant, JoinHandle<()>>,
}

impl Compiler {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), ready: HashMap::new(), threads: HashMap::new() }
    }

    /// Blocks until the kernels are compiled.
    pub(crate) fn get(&mut self, variant: Variant) -> &Kernels {
        self.ready.entry(variant).or_insert_with(|| Kernels::new(&self.gpu, variant))
    }

    /// Whether `get` would return at once. If not, compiling starts in the background.
    pub(crate) fn is_ready(&mut self, variant: Variant) -> bool {
        let start = || {
            let gpu = self.gpu.clone();
            std::thread::spawn(move || drop(Kernels::new(&gpu, variant)))
        };
        self.ready.contains_key(&variant) || self.threads.entry(variant).or_insert_with(start).is_finished()
    }
}

impl Drop for Compiler {
    /// A driver may crash if the process exits while it is compiling.
    fn drop(&mut self) {
        for (_, thread) in self.threads.drain() {
            _ = thread.join();
        }
    }
}
