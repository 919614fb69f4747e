//! The command line.

mod args;
mod bench;
mod compare;
mod convert;
mod doctor;
mod film;
mod fly;
mod info;
mod inspect;
mod invocation;
mod output;
mod protection;
mod render;
mod signals;
mod terminal;
#[cfg(all(test, unix))]
mod tests;
mod viewpoint;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};

use self::args::{Arguments, Command};
use self::invocation::Invocation;
use self::terminal::FailedTest;
use crate::View;

const FAILED_TEST_STATUS: u8 = 1;
const ERROR_STATUS: u8 = 2;

/// Runs the `splatscope` program.
pub fn run_command_line() -> ExitCode {
    let result = Arguments::try_parse().map_or_else(|error| terminal::explain_usage(&error), run);
    // A load or a download that was cancelled may not have ended yet.
    crate::io::TempFiles::lock().discard();
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) if failure.is::<FailedTest>() => {
            terminal::print_to_stderr(&format!("failed: {failure}"));
            ExitCode::from(FAILED_TEST_STATUS)
        }
        Err(error) => {
            terminal::print_to_stderr(&format!("error: {error:#}"));
            #[cfg(feature = "viewer")]
            crate::viewer::show_error_if_no_terminal(&format!("{error:#}"));
            if let Some(usage) = error.downcast_ref::<terminal::UsageError>() {
                terminal::print_to_stderr(&usage.advice);
            }
            ExitCode::from(ERROR_STATUS)
        }
    }
}

fn run(Arguments { command, scene, picture }: Arguments) -> Result<()> {
    signals::handle().context("Ctrl+C cannot be handled")?;
    let (report, json) = match command {
        None => return open_viewer(Invocation::with_default_scene(scene, picture)?),
        Some(Command::Completions { shell }) => {
            // Not straight to standard output, where a failed write would panic.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), env!("CARGO_PKG_NAME"), &mut script);
            return terminal::print(&script);
        }
        Some(Command::Render { common, output, format, beside }) => {
            (render::run(&Invocation::new(common.scene, common.picture)?, &output, format, &beside)?, common.json)
        }
        Some(Command::Compare { common, against, min_psnr, output }) => {
            let has_own_range = common.picture.range.is_some();
            let mut invocation = Invocation::new(common.scene, common.picture)?;
            // A view file's range belongs to its heatmap, if it has one.
            invocation.range = invocation.range.filter(|_| has_own_range || invocation.options.view == View::Color);
            return compare::run(invocation, &against, output.as_deref())?.print(min_psnr, common.json);
        }
        Some(Command::Inspect { common, target, against, popping, ranking }) => {
            let invocation = Invocation::new(common.scene, common.picture)?.at_full_detail();
            (inspect::run(&invocation, &target, against, popping, &ranking)?, common.json)
        }
        Some(Command::Convert { common, conversion }) => {
            return convert::run(&Invocation::new(common.scene, common.picture)?, &conversion, common.json);
        }
        Some(Command::Bench { scene, json, timing, picture }) => {
            let invocation = Invocation::new(scene.unwrap_or_default(), picture)?;
            let invocation = if timing.inspect || timing.savings || timing.editing {
                invocation.at_full_detail()
            } else {
                invocation
            };
            (bench::run(invocation, &timing)?, json)
        }
        Some(Command::Doctor { json, gpu }) => return doctor::run(&gpu.into(), json),
        Some(Command::Info { common }) => (info::run(&Invocation::new(common.scene, common.picture)?)?, common.json),
    };
    report.print(json)
}

#[cfg(feature = "viewer")]
fn open_viewer(
    Invocation { scene, loading, viewpoint, options, hidden, range, supersample, comparison, gpu, limits, .. }: Invocation,
) -> Result<()> {
    use crate::viewer::{self, FirstView, Launch, SettingsFile};
    let (window_size, places_camera) = (viewpoint.chosen_size(), viewpoint.places_camera());
    let keeps_size = viewpoint.saved.is_some();
    let first_view = Box::new(move |loaded: &mut crate::io::Loaded| {
        viewpoint.apply(loaded);
        let path = viewpoint.camera_path(loaded)?;
        let frame = path.as_ref().map_or(Ok(0), |path| viewpoint.frame_index(path))?;
        Ok(FirstView { camera: viewpoint.camera(loaded)?, path, frame, sort_from: viewpoint.sort_pose(loaded)? })
    });
    let settings_file = SettingsFile::of_user();
    viewer::run(Launch {
        scene,
        loading,
        options,
        hidden,
        range,
        supersample,
        comparison,
        keeps_size,
        gpu,
        limits,
        window_size,
        first_view,
        places_camera,
        settings_file,
    })
}

#[cfg(not(feature = "viewer"))]
fn open_viewer(_: Invocation) -> Result<()> {
    anyhow::bail!("this build has no viewer; build with the `viewer` feature, or use `splatscope render`")
}
