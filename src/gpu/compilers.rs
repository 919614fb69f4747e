//! Runs shaders through other systems' compilers, which `./dev test-shaders` installs. Each function lists the errors.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;
use wgpu::naga::back::{hlsl, pipeline_constants};
use wgpu::naga::valid::Capabilities;
use wgpu::naga::{BinaryOperator, Expression, ShaderStage, UnaryOperator};

use super::Shader;
use super::portability::metal_source;

fn tools() -> PathBuf {
    std::env::var_os("SHADER_TOOLS").expect("this test is run by ./dev test-shaders").into()
}

/// Tint holds WGSL to the specification, uniformity included, where naga is lenient.
pub(crate) fn tint_errors(shaders: &[Shader]) -> Vec<String> {
    let command = || {
        let mut node = Command::new("node");
        node.arg(tools().join("tint.js"));
        node
    };
    compile_errors(shaders, command, |shader, file| {
        // naga has subgroup operations without this directive, and refuses it.
        let directive = if shader.uses_subgroups() { "enable subgroups;" } else { "" };
        fs::write(file, format!("{directive}{}", shader.source())).unwrap();
        vec![file.display().to_string()]
    })
}

pub(crate) fn dxc_errors(shaders: &[Shader]) -> Vec<String> {
    let command = || {
        let mut wine = Command::new("wine");
        wine.arg(tools().join("dxc.exe"));
        wine
    };
    compile_errors(shaders, command, |shader, file| {
        let (module, info) = shader.compile(Capabilities::all());
        // As wgpu translates a module without run-time checks, for the oldest shader model that DXC has.
        let options = hlsl::Options {
            shader_model: hlsl::ShaderModel::V6_0,
            zero_initialize_workgroup_memory: false,
            restrict_indexing: false,
            force_loop_bounding: false,
            ..Default::default()
        };
        let lines = module.entry_points.iter().map(|entry| {
            let (chosen, mut text) = (Some((entry.stage, entry.name.as_str())), String::new());
            let (module, info) =
                pipeline_constants::process_overrides(&module, &info, chosen, &Default::default()).unwrap();
            let pipeline = hlsl::PipelineOptions { entry_point: Some((entry.stage, entry.name.clone())) };
            let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
            let profile = match entry.stage {
                ShaderStage::Vertex => "vs_6_0",
                ShaderStage::Fragment => "ps_6_0",
                _ => "cs_6_0",
            };
            let file = file.with_extension(&entry.name);
            fs::write(&file, text).unwrap();
            format!("{} {} {profile}", file.display(), written.entry_point_names[0].as_ref().unwrap())
        });
        lines.collect()
    })
}

/// Runs a compiler on each core. `write` saves a shader, and gives the lines that ask for it to be compiled.
fn compile_errors(
    shaders: &[Shader],
    compiler: impl Fn() -> Command + Sync,
    write: impl Fn(&Shader, &Path) -> Vec<String> + Sync,
) -> Vec<String> {
    let cores = rayon::current_num_threads();
    let run_on_core = |core| {
        let (folder, mut requests) = (tempfile::tempdir().unwrap(), Vec::new());
        for (number, shader) in shaders.iter().enumerate().skip(core).step_by(cores) {
            requests.extend(write(shader, &folder.path().join(number.to_string())).into_iter().map(|it| (shader, it)));
        }
        let list = folder.path().join("list");
        fs::write(&list, String::from_iter(requests.iter().map(|(_, line)| format!("{line}\n")))).unwrap();
        let output = compiler().stdin(File::open(list).unwrap()).output().unwrap();
        let answers = String::from_utf8_lossy(&output.stdout);
        assert_eq!(answers.lines().count(), requests.len(), "{}", String::from_utf8_lossy(&output.stderr));
        let failed = requests.iter().zip(answers.lines()).filter(|(_, answer)| answer.trim() != "ok");
        failed.map(|((shader, _), answer)| describe(shader, answer)).collect::<Vec<_>>()
    };
    (0..cores).into_par_iter().flat_map(run_on_core).collect()
}

/// Tabs separate an answer's messages. Each begins with its line in the WGSL, or with 0.
fn describe(shader: &Shader, answer: &str) -> String {
    let messages = answer.split('\t').filter_map(|message| message.split_once(' '));
    let located = messages.map(|(line, text)| format!("\n  {}: {text}", shader.location_of(line.parse().unwrap())));
    format!("{}{}", shader.name(), String::from_iter(located))
}

/// There is no Metal compiler here, so this looks for what it is known to refuse or to change.
pub(crate) fn metal_errors(shader: &Shader) -> Vec<String> {
    let (module, info) = shader.compile(Capabilities::all());
    let (text, mut errors) = (metal_source(&module, &info), Vec::new());

    // A packed vector has 12 bytes, and the vector that it would be cast to has 16.
    let declarations = text.lines().filter_map(|line| line.trim().strip_prefix("metal::packed_")?.split_once(' '));
    let packed: Vec<_> = declarations.map(|(_, field)| format!(".{}", field.trim_end_matches(';'))).collect();
    for cast in text.split("as_type<metal::").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0)) {
        let Some((kind, operand)) = cast.split_once(">(") else { continue };
        if kind.ends_with('3') && !operand.contains('(') && packed.iter().any(|field| operand.ends_with(field)) {
            errors.push(format!("{} casts the packed vector {operand}", shader.name()));
        }
    }

    let source = &shader.source()[..];
    // Fast math turns !(a < b) into a >= b, so it cannot be meant to catch a NaN.
    for (handle, function) in module.functions.iter() {
        let compares_floats = |mut operand| {
            if let Expression::Relational { argument, .. } = function.expressions[operand] {
                operand = argument;
            }
            use BinaryOperator::{Greater, GreaterEqual, Less, LessEqual};
            let Expression::Binary { op: Less | LessEqual | Greater | GreaterEqual, left, .. } =
                function.expressions[operand]
            else {
                return false;
            };
            info[handle][left].ty.inner_with(&module.types).scalar_kind() == Some(wgpu::naga::ScalarKind::Float)
        };
        // naga writes `a || b` with a negation too, which has no text of its own.
        let is_in_source = |at| source[function.expressions.get_span(at)].starts_with('!');
        for (at, expression) in function.expressions.iter() {
            if matches!(*expression, Expression::Unary { op: UnaryOperator::LogicalNot, expr } if compares_floats(expr))
                && is_in_source(at)
            {
                errors.push(format!("{} negates a comparison of floats", function.name.as_deref().unwrap_or("?")));
            }
        }
    }
    errors
}
