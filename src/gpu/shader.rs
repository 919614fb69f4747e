//! Composes WGSL modules from the files in `shaders/`.

use wgpu::naga::{self, valid};

use crate::View;

macro_rules! embed {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../shaders/", $name, ".wgsl"))),)*]
    };
}

const FILES: &[(&str, &str)] = embed![
    "baseline/copy",
    "baseline/log_step_scan",
    "common/coverage",
    "common/frame",
    "common/load_keys",
    "common/load_records",
    "common/macro_tile",
    "common/marks",
    "common/page",
    "common/pixel",
    "common/ray_bounds",
    "common/ray_sample_point",
    "common/rays",
    "common/read_only_records",
    "common/record_layout",
    "common/records",
    "common/rgb8",
    "common/shown_value",
    "common/sort_lists",
    "common/spherical_harmonics",
    "common/tile_counts",
    "common/writable_records",
    "lens/distortion",
    "lens/equirect",
    "lens/fisheye",
    "lens/pinhole",
    "order/batch_by_mask",
    "order/batch_by_test",
    "order/exact",
    "order/feed_nearest_first",
    "order/global",
    "order/k_buffer",
    "order/list_reader",
    "order/pool",
    "order/queue",
    "order/tied_run",
    "output/costs",
    "output/picture",
    "output/visible",
    "parallel/append",
    "parallel/compact",
    "parallel/merge_sort",
    "parallel/prefix",
    "parallel/scan",
    "parallel/scan_subgroup",
    "parallel/scan_workgroup",
    "parallel/sort",
    "parallel/test_scan",
    "parallel/test_vote",
    "parallel/threads",
    "parallel/vote_subgroup",
    "parallel/vote_workgroup",
    "primitive/cone",
    "primitive/ellipse",
    "primitive/ellipsoid",
    "primitive/flat_gaussian",
    "primitive/flat_gaussian_mask",
    "primitive/flat_gaussian_outline",
    "primitive/flat_gaussian_projection",
    "primitive/gaussian",
    "primitive/ray_gaussian",
    "primitive/ray_gaussian_projection",
    "primitive/screen_gaussian",
    "primitive/screen_gaussian_projection",
    "primitive/triangle",
    "primitive/triangle_projection",
    "stage/bin",
    "stage/blit",
    "stage/count_tiles",
    "stage/end_pass",
    "stage/fill_tiles",
    "stage/inspect",
    "stage/measure",
    "stage/merge",
    "stage/order_error",
    "stage/place_lists",
    "stage/project",
    "stage/rasterize",
    "stage/resolve",
    "stage/schedule",
    "stage/sort",
    "stage/survey",
];

/// Each file that uses subgroup operations, and its fallback that gives the same results without.
const SUBGROUP_FILES: [[&str; 2]; 2] =
    [["parallel/scan_subgroup", "parallel/scan_workgroup"], ["parallel/vote_subgroup", "parallel/vote_workgroup"]];

/// The source of one module. WGSL declarations may come in any order, so files are simply joined.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shader {
    files: Vec<&'static str>,
    /// The declarations that follow the files.
    generated: String,
}

impl Shader {
    /// The file `shaders/{name}.wgsl`, with all that it names in `// uses` lines.
    pub(crate) fn new(name: &'static str) -> Self {
        Self { files: Vec::new(), generated: String::new() }.with(name)
    }

    /// Adds a file that fulfils one of the module's contracts, such as a tier or an order.
    pub(crate) fn with(mut self, name: &'static str) -> Self {
        if self.files.contains(&name) {
            return self;
        }
        self.files.push(name);
        if name == "common/frame" {
            let name_of = |view: View| view.name().to_uppercase().replace('-', "_");
            self = View::ALL.iter().fold(self, |shader, &view| shader.constant(&name_of(view), view as u32));
        }
        text_of(name).lines().filter_map(|line| line.strip_prefix("// uses ")).fold(self, Self::with)
    }

    /// Declares `const {name}`. Unlike overrides, constants can size any array.
    pub(crate) fn constant(mut self, name: &str, value: impl Constant) -> Self {
        self.generated += &format!("const {name} = {};\n", value.literal());
        self
    }

    /// Has a tier's entry point call `function`, in a file that offers several.
    pub(crate) fn running(mut self, function: &str) -> Self {
        self.generated += &format!("fn run(group: vec3u) {{ {function}(group); }}\n");
        self
    }

    pub(super) fn uses_subgroups(&self) -> bool {
        SUBGROUP_FILES.iter().any(|[file, _]| self.files.contains(file))
    }

    pub(super) fn without_subgroups(&self) -> Self {
        let fallback = |name: &'static str| {
            SUBGROUP_FILES.iter().find(|[file, _]| *file == name).map_or(name, |[_, fallback]| fallback)
        };
        Self { files: self.files.iter().copied().map(fallback).collect(), generated: self.generated.clone() }
    }

    #[cfg(test)]
    pub(crate) fn files_outside(shaders: &[Self]) -> Vec<&'static str> {
        FILES.iter().map(|file| file.0).filter(|name| !shaders.iter().any(|it| it.files.contains(name))).collect()
    }

    pub(crate) fn name(&self) -> &'static str {
        self.files[0]
    }

    /// The module, parsed and validated for a device with these capabilities.
    ///
    /// Panics on an error in the shader, which no input can cause.
    pub(crate) fn compile(&self, capabilities: valid::Capabilities) -> (naga::Module, valid::ModuleInfo) {
        let source = &self.source();
        let fail = |location: Option<naga::SourceLocation>, message: String| -> ! {
            panic!("{}: {message}", self.location_of(location.map_or(0, |it| it.line_number as usize)))
        };
        let module = naga::front::wgsl::parse_str(source)
            .unwrap_or_else(|error| fail(error.location(source), error.emit_to_string(source)));
        let info = valid::Validator::new(valid::ValidationFlags::all(), capabilities)
            .subgroup_stages(valid::ShaderStages::COMPUTE)
            .subgroup_operations(valid::SubgroupOperationSet::all())
            .validate(&module)
            .unwrap_or_else(|error| fail(error.location(source), error.emit_to_string(source)));
        (module, info)
    }

    pub(super) fn source(&self) -> String {
        self.files.iter().map(|name| text_of(name)).chain([self.generated.as_str()]).collect()
    }

    /// The file and line behind a line of the joined source. Both count from 1.
    pub(super) fn location_of(&self, mut line: usize) -> String {
        for name in &self.files {
            let len = text_of(name).lines().count();
            if line <= len {
                return format!("shaders/{name}.wgsl:{line}");
            }
            line -= len;
        }
        format!("the generated end of {}", self.name())
    }
}

fn text_of(name: &str) -> &'static str {
    FILES.iter().find(|file| file.0 == name).unwrap_or_else(|| panic!("no shader {name}")).1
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_is_located_in_its_own_file() {
        let without_its_constant = Shader::new("parallel/scan_workgroup").with("parallel/compact").running("sweep");
        let panic = std::panic::catch_unwind(|| without_its_constant.compile(valid::Capabilities::all())).unwrap_err();
        let line = 1 + text_of("parallel/compact").lines().position(|line| line.contains("if WITH_KEYS")).unwrap();
        assert!(
            panic.downcast_ref::<String>().unwrap().starts_with(&format!("shaders/parallel/compact.wgsl:{line}: "))
        );
    }
}
