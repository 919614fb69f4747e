//! The compiled stages. They are compiled on first use, or ahead of it in the background.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;

use super::bands::MAX_BAND_SIDE;
use super::variant::{Geometry, ROW_PARTS, Variant, bin_shader};
use crate::Gpu;
use crate::gpu::{Kernel, Shader};
use crate::parallel::{Primitives, Tier};

/// The two kernels of a binning stage.
#[derive(Debug)]
pub(super) struct BinKernels {
    pub(super) count: Kernel,
    /// For up to half of the most bins, which takes less workgroup memory, and for all.
    fill: [Kernel; 2],
}

impl BinKernels {
    fn new(gpu: &Gpu, shader: &Shader) -> Self {
        let kernel = |step, bins: u32| Kernel::new(gpu, &shader.clone().constant("BINS", bins).running(step), "main");
        Self { count: kernel("count", MAX_BAND_SIDE), fill: [2, 1].map(|share| kernel("fill", MAX_BAND_SIDE / share)) }
    }

    pub(super) fn fill(&self, bins: u32) -> &Kernel {
        &self.fill[usize::from(bins > MAX_BAND_SIDE / 2)]
    }
}

/// The kernels that every variant uses.
#[derive(Debug)]
pub(super) struct CommonKernels {
    pub(super) primitives: Primitives,
    pub(super) bin_rows: BinKernels,
    pub(super) schedule: Kernel,
    pub(super) order_error: Kernel,
    /// Only where the system may drop work.
    pub(super) end_pass: Option<Kernel>,
}

/// The kernels that every order and view of one primitive and lens uses.
#[derive(Debug)]
pub(super) struct GeometryKernels {
    /// This and `find_rows` serve lenses that bend footprints.
    pub(super) survey: Option<Kernel>,
    pub(super) find_rows: Option<Kernel>,
    pub(super) cull: Kernel,
    pub(super) bin_columns: BinKernels,
}

/// Kernels that several variants share, which whichever needs them first compiles.
type Shared<T> = Arc<OnceLock<Arc<T>>>;

/// All that a frame of one variant needs.
#[derive(Debug)]
pub(super) struct Kernels {
    pub(super) common: Arc<CommonKernels>,
    pub(super) geometry: Arc<GeometryKernels>,
    pub(super) project: Kernel,
    pub(super) rasterize: Kernel,
}

/// The kernels of one variant, which whichever thread asks first compiles.
#[derive(Debug)]
struct LazyKernels {
    gpu: Gpu,
    variant: Variant,
    common: Shared<CommonKernels>,
    geometry: Shared<GeometryKernels>,
    compiled: OnceLock<Kernels>,
}

impl LazyKernels {
    fn force(&self) -> &Kernels {
        let Self { gpu, variant, .. } = self;
        self.compiled.get_or_init(|| Kernels {
            common: Arc::clone(self.common.get_or_init(|| Arc::new(CommonKernels::new(gpu)))),
            geometry: Arc::clone(self.geometry.get_or_init(|| Arc::new(GeometryKernels::new(gpu, variant.geometry)))),
            project: Kernel::new(gpu, &variant.project_shader(), "main"),
            rasterize: Kernel::new(gpu, &variant.rasterize_shader(Tier::best_for_votes(gpu)), "main"),
        })
    }
}

impl CommonKernels {
    fn new(gpu: &Gpu) -> Self {
        let tier = Tier::best(gpu);
        let primitives = Primitives::supported(gpu, tier);
        primitives.compile_for_frames();
        let bin_rows = BinKernels::new(gpu, &bin_shader(tier, "stage/bin_rows"));
        let schedule = Kernel::new(gpu, &Shader::new("stage/schedule").constant("ROW_PARTS", ROW_PARTS), "main");
        let order_error = Kernel::new(gpu, &Shader::new("stage/order_error"), "main");
        let end_pass = gpu.may_drop_work().then(|| Kernel::new(gpu, &Shader::new("stage/end_pass"), "main"));
        Self { primitives, bin_rows, schedule, order_error, end_pass }
    }
}

impl GeometryKernels {
    fn new(gpu: &Gpu, geometry: Geometry) -> Self {
        let (is_bent, bin_columns) = (geometry.needs_survey(), geometry.bin_columns_shader(Tier::best(gpu)));
        Self {
            survey: is_bent.then(|| Kernel::new(gpu, &geometry.survey_shader(Tier::best_for_votes(gpu)), "main")),
            find_rows: is_bent.then(|| Kernel::new(gpu, &geometry.find_rows_shader(), "main")),
            cull: Kernel::new(gpu, &geometry.cull_shader(), "main"),
            bin_columns: BinKernels::new(gpu, &bin_columns),
        }
    }
}

#[derive(Debug)]
pub(super) struct KernelCache {
    gpu: Gpu,
    common: Shared<CommonKernels>,
    geometries: HashMap<Geometry, Shared<GeometryKernels>>,
    variants: HashMap<Variant, Arc<LazyKernels>>,
    compilers: HashMap<Variant, JoinHandle<()>>,
}

impl KernelCache {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            common: Arc::default(),
            geometries: HashMap::new(),
            variants: HashMap::new(),
            compilers: HashMap::new(),
        }
    }

    /// Blocks until the kernels are compiled.
    pub(super) fn get(&mut self, variant: Variant) -> &Kernels {
        self.lazy(variant).force()
    }

    /// Whether `get` would return at once. If not, compiling starts in the background.
    pub(super) fn is_ready(&mut self, variant: Variant) -> bool {
        let lazy = Arc::clone(self.lazy(variant));
        if lazy.compiled.get().is_some() {
            return true;
        }
        self.compilers.entry(variant).or_insert_with(|| std::thread::spawn(move || _ = lazy.force()));
        false
    }

    fn lazy(&mut self, variant: Variant) -> &Arc<LazyKernels> {
        self.variants.entry(variant).or_insert_with(|| {
            let (gpu, common) = (self.gpu.clone(), Arc::clone(&self.common));
            let geometry = Arc::clone(self.geometries.entry(variant.geometry).or_default());
            Arc::new(LazyKernels { gpu, variant, common, geometry, compiled: OnceLock::new() })
        })
    }
}

impl Drop for KernelCache {
    /// A driver may crash if the process exits while it is compiling.
    fn drop(&mut self) {
        for (_, compiler) in self.compilers.drain() {
            _ = compiler.join();
        }
    }
}
