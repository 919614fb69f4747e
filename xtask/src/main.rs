//! `cargo xtask package [TARGET]` builds a release archive, and prints its path.

mod contents;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use zip::write::{SimpleFileOptions, ZipWriter};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let target = match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["package"] => None,
        ["package", target] => Some(*target),
        _ => bail!("usage: cargo xtask package [TARGET]"),
    };
    std::env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))?;
    println!("{}", package(target)?.display());
    Ok(())
}

fn package(cross_target: Option<&str>) -> Result<PathBuf> {
    let host = output_of(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let target = cross_target.unwrap_or(host.trim());
    let (program, version) = build(cross_target, target.ends_with("windows-msvc"))?;
    let name = format!("splatscope-{version}-{target}");
    let archive = program.with_file_name(format!("{name}.zip"));

    let mut zip = ZipWriter::new(File::create(&archive)?);
    for file in contents::for_target(target, fs::read(&program)?, &version)? {
        let options = SimpleFileOptions::default().unix_permissions(if file.is_program { 0o755 } else { 0o644 });
        zip.start_file(format!("{name}/{}", file.path), options)?;
        zip.write_all(&file.bytes)?;
    }
    zip.finish()?;
    Ok(archive)
}

/// Returns the program and its version.
fn build(cross_target: Option<&str>, with_dxc: bool) -> Result<(PathBuf, String)> {
    let mut cargo = Command::new(std::env::var_os("CARGO").context("run this as `cargo xtask`")?);
    cargo.args(["build", "--release", "--locked", "--bin=splatscope", "--message-format=json-render-diagnostics"]);
    cargo
        .args(cross_target.map(|target| format!("--target={target}")))
        .args(with_dxc.then_some("--features=static-dxc"));
    let messages = output_of(&mut cargo)?;
    let built = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()).find_map(|message| {
        let version = message["package_id"].as_str()?.rsplit(['@', '#']).next()?;
        Some((message["executable"].as_str()?.into(), version.into()))
    });
    built.context("cargo built no program")
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("{command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}
