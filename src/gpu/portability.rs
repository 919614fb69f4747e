//! Checks shaders against what other systems need, since the tests run on only one.

use wgpu::naga::back::{hlsl, msl};
use wgpu::naga::valid::{Capabilities, ModuleInfo};
use wgpu::naga::{AddressSpace, ImageClass, Module, TypeInner};

use super::Shader;

/// Panics unless the shader translates to Metal and HLSL, and keeps within WebGPU's default limits.
/// Only the subgroup tier may need anything optional.
pub(crate) fn assert_portable(shader: &Shader) {
    let has_subgroups = shader.uses_subgroups();
    let optional =
        if has_subgroups { Capabilities::SUBGROUP | Capabilities::SUBGROUP_BARRIER } else { Capabilities::empty() };
    // Half floats are only packed into words, which WebGPU always allows.
    let (module, info) = shader.compile(Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32 | optional);

    metal_source(&module, &info);

    let shader_model = hlsl::ShaderModel::V6_0;
    let (direct3d, mut text) = (hlsl::Options { shader_model, ..hlsl::Options::default() }, String::new());
    let translated = hlsl::Writer::new(&mut text, &direct3d, &Default::default()).write(&module, &info, None).unwrap();
    assert!(translated.entry_point_names.iter().all(Result::is_ok), "{} in HLSL", shader.name());

    assert_eq!(exceeded_limits(&module, &info), [""; 0], "{}", shader.name());
}

pub(super) fn metal_source(module: &Module, info: &ModuleInfo) -> String {
    let options = msl::Options { lang_version: (2, 2), fake_missing_bindings: true, ..msl::Options::default() };
    let (text, translated) = msl::write_string(module, info, &options, &msl::PipelineOptions::default()).unwrap();
    assert!(translated.entry_point_names.iter().all(Result::is_ok), "{:?}", translated.entry_point_names);
    text
}

fn exceeded_limits(module: &Module, info: &ModuleInfo) -> Vec<&'static str> {
    let (limits, mut exceeded) = (wgpu::Limits::default(), Vec::new());
    for (index, entry) in module.entry_points.iter().enumerate() {
        let uses = info.get_entry_point(index);
        let used = || module.global_variables.iter().filter(|&(handle, _)| !uses[handle].is_empty());
        let in_space = |predicate: fn(AddressSpace) -> bool| used().filter(move |(_, it)| predicate(it.space));
        let count = |predicate| in_space(predicate).count() as u32;
        let shared = in_space(|space| space == AddressSpace::WorkGroup);
        let shared = shared.map(|(_, it)| module.types[it.ty].inner.size(module.to_ctx()).next_multiple_of(16)).sum();
        let storage = count(|space| matches!(space, AddressSpace::Storage { .. }));
        let is_written =
            |ty| matches!(module.types[ty].inner, TypeInner::Image { class: ImageClass::Storage { .. }, .. });
        let written = used().filter(|(_, it)| is_written(it.ty)).count() as u32;
        let sampled = count(|space| space == AddressSpace::Handle) - written;
        let needs = [
            ("threads", entry.workgroup_size.iter().product(), limits.max_compute_invocations_per_workgroup),
            ("workgroup memory", shared, limits.max_compute_workgroup_storage_size),
            ("storage buffers", storage, limits.max_storage_buffers_per_shader_stage),
            ("uniforms", count(|space| space == AddressSpace::Uniform), limits.max_uniform_buffers_per_shader_stage),
            ("storage textures", written, limits.max_storage_textures_per_shader_stage),
            ("sampled textures", sampled, limits.max_sampled_textures_per_shader_stage),
        ];
        exceeded.extend(needs.into_iter().filter(|(_, need, limit)| need > limit).map(|(name, ..)| name));
    }
    exceeded
}

#[test]
fn a_shader_beyond_the_default_limits_is_caught() {
    let bin = |window: u32| {
        let shader = Shader::new("stage/bin").with("parallel/scan_workgroup").running("fill");
        let others = ["BIN_PARTS", "MACRO_COLUMNS", "MACRO_ROWS", "CHUNK"];
        let shader = others.into_iter().fold(shader, |shader, name| shader.constant(name, 1));
        let (module, info) = shader.constant("BIN_WINDOW", window).compile(Capabilities::all());
        exceeded_limits(&module, &info)
    };
    assert_eq!([bin(2048), bin(4096)], [vec![], vec!["workgroup memory"]]);
}
