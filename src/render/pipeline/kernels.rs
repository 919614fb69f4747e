//! The compiled stages. They are compiled on first use, or ahead of it in the background.

use std::collections::HashMap;
use std::thread::JoinHandle;

use super::bands::MAX_BAND_SIDE;
use super::variant::{ROW_PARTS, Variant, bin_shader};
use crate::Gpu;
use crate::gpu::{Kernel, Shader};
use crate::parallel::{Primitives, Tier};

/// The two kernels of a binning stage.
#[derive(Debug)]
pub(crate) struct BinKernels {
    pub(crate) count: Kernel,
    /// For up to half of the maximum number of bins, which takes less workgroup memory, and for all.
    fill: [Kernel; 2],
}

impl BinKernels {
    fn new(gpu: &Gpu, shader: &Shader) -> Self {
        let kernel = |step, bins: u32| Kernel::new(gpu, &shader.clone().constant("BINS", bins).running(step), "main");
        Self {
            count: kernel("count", MAX_BAND_SIDE),
            fill: [2, 1].map(|divisor| kernel("fill", MAX_BAND_SIDE / divisor)),
        }
    }

    pub(crate) fn fill(&self, bins: u32) -> &Kernel {
        &self.fill[usize::from(bins > MAX_BAND_SIDE / 2)]
    }
}

/// All that a frame of one variant needs.
#[derive(Debug)]
pub(crate) struct Kernels {
    pub(crate) primitives: Primitives,
    /// This and `find_rows` serve lenses that bend footprints.
    pub(crate) survey: Option<Kernel>,
    pub(crate) find_rows: Option<Kernel>,
    pub(crate) cull: Kernel,
    pub(crate) project: Kernel,
    pub(crate) bin_columns: BinKernels,
    pub(crate) bin_rows: BinKernels,
    pub(crate) schedule: Kernel,
    pub(crate) rasterize: Kernel,
    pub(crate) order_error: Kernel,
    /// Only where the system may drop work.
    pub(crate) end_pass: Option<Kernel>,
}

impl Kernels {
    fn new(gpu: &Gpu, variant: Variant) -> Self {
        let (tier, voting_tier, geometry) = (Tier::best(gpu), Tier::best_for_votes(gpu), variant.geometry);
        let (primitives, kernel) = (Primitives::supported(gpu, tier), |shader| Kernel::new(gpu, &shader, "main"));
        primitives.compile_for_frames();
        Self {
            primitives,
            survey: geometry.needs_survey().then(|| kernel(geometry.survey_shader(voting_tier))),
            find_rows: geometry.needs_survey().then(|| kernel(geometry.find_rows_shader())),
            cull: kernel(geometry.cull_shader()),
            project: kernel(variant.project_shader()),
            bin_columns: BinKernels::new(gpu, &geometry.bin_columns_shader(tier)),
            bin_rows: BinKernels::new(gpu, &bin_shader(tier, "stage/bin_rows")),
            schedule: kernel(Shader::new("stage/schedule").constant("ROW_PARTS", ROW_PARTS)),
            rasterize: kernel(variant.rasterize_shader(voting_tier)),
            order_error: kernel(Shader::new("stage/order_error")),
            end_pass: gpu.may_drop_work().then(|| kernel(Shader::new("stage/end_pass"))),
        }
    }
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
