//! Composes WGSL modules from the files in `shaders/`.

use std::fmt::Write;

macro_rules! embed {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../shaders/", $name, ".wgsl"))),)*]
    };
}

const FILES: &[(&str, &str)] = embed![
    "baseline/copy",
    "baseline/log_step_scan",
    "common/bin",
    "common/file_index",
    "common/frame",
    "common/load_records",
    "common/pixel",
    "common/ray_sight",
    "common/rays",
    "common/records",
    "common/rgb8",
    "common/scene",
    "common/shown_value",
    "common/spherical_harmonics",
    "common/survey",
    "lens/distortion",
    "lens/equirect",
    "lens/fisheye",
    "lens/pinhole",
    "order/exact",
    "order/feed_as_listed",
    "order/feed_nearest_first",
    "order/global",
    "order/hit_queue",
    "order/list_reader",
    "order/pool",
    "order/queue",
    "output/costs",
    "output/picture",
    "parallel/compact",
    "parallel/prefix",
    "parallel/scan",
    "parallel/sort",
    "parallel/tier_subgroup",
    "parallel/tier_workgroup",
    "parallel/vote",
    "primitive/cone",
    "primitive/ellipsoid",
    "primitive/flat_gaussian",
    "primitive/flat_gaussian_projection",
    "primitive/gaussian",
    "primitive/ray_gaussian",
    "primitive/ray_gaussian_projection",
    "primitive/screen_gaussian",
    "primitive/screen_gaussian_projection",
    "primitive/triangle",
    "primitive/triangle_projection",
    "stage/bin_columns",
    "stage/bin_rows",
    "stage/blit",
    "stage/cull",
    "stage/inspect",
    "stage/measure",
    "stage/order_error",
    "stage/project",
    "stage/rasterize",
    "stage/resolve",
    "stage/schedule",
    "stage/survey",
];

/// The source of one module. WGSL declarations may come in any order, so files are simply joined.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shader {
    files: Vec<&'static str>,
    source: String,
}

impl Shader {
    /// The file `shaders/{name}.wgsl`, with all that it names in `// uses` lines.
    pub(crate) fn new(name: &'static str) -> Self {
        Self { files: Vec::new(), source: String::new() }.with(name)
    }

    /// Adds a file that fulfils one of the module's contracts, such as a tier or an order.
    pub(crate) fn with(mut self, name: &'static str) -> Self {
        if self.has(name) {
            return self;
        }
        let (_, text) = FILES.iter().find(|file| file.0 == name).unwrap_or_else(|| panic!("no shader {name}"));
        self.files.push(name);
        self.source.push_str(text);
        text.lines().filter_map(|line| line.strip_prefix("// uses ")).fold(self, Self::with)
    }

    /// Declares `const {name}`. Unlike overrides, constants can size any array.
    pub(crate) fn constant(mut self, name: &str, value: impl Constant) -> Self {
        writeln!(self.source, "const {name} = {};", value.literal()).expect("a string takes any write");
        self
    }

    #[cfg(test)]
    pub(super) fn uses_subgroups(&self) -> bool {
        self.has("parallel/tier_subgroup")
    }

    #[cfg(test)]
    pub(super) fn place_of(&self, line: usize) -> String {
        line.to_string()
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.files.contains(&name)
    }

    pub(crate) fn name(&self) -> &'static str {
        self.files[0]
    }

    /// The module, parsed and validated for a device with these capabilities.
    ///
    /// Panics on a fault in the shader, which no input can cause.
    pub(crate) fn compile(
        &self,
        capabilities: wgpu::naga::valid::Capabilities,
    ) -> (wgpu::naga::Module, wgpu::naga::valid::ModuleInfo) {
        use wgpu::naga::{front, valid};

        let source = &self.source;
        let module = front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
        let info = valid::Validator::new(valid::ValidationFlags::all(), capabilities)
            .subgroup_stages(valid::ShaderStages::COMPUTE)
            .subgroup_operations(valid::SubgroupOperationSet::all())
            .validate(&module)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
        (module, info)
    }

    pub(super) fn source(&self) -> &str {
        &self.source
    }
}

/// A value that can be written as a WGSL literal.
pub(crate) trait Constant {
    fn literal(&self) -> String;
}

impl Constant for u32 {
    fn literal(&self) -> String {
        format!("{self}u")
    }
}

impl Constant for bool {
    fn literal(&self) -> String {
        self.to_string()
    }
}
