//! The command line.

mod args;
mod bench;
mod compare;
mod info;
mod job;
mod output;
mod render;
mod terminal;
mod viewpoint;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use self::args::{Arguments, Command};
use self::job::Job;

/// Status 1 is kept for a comparison that fails its test.
const ERROR_STATUS: u8 = 2;

/// Runs the `splatscope` program.
pub fn run_command_line() -> ExitCode {
    let result = match Arguments::try_parse() {
        Ok(arguments) => run(arguments),
        Err(error) => terminal::explain_usage(&error),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::tell(&format!("error: {error:#}"));
            ExitCode::from(ERROR_STATUS)
        }
    }
}

fn run(Arguments { command, scene, picture }: Arguments) -> Result<()> {
    let (report, json) = match command {
        None => return open_viewer(Job::new(scene, picture)?),
        Some(Command::Render { common, output, format }) => {
            (render::run(&Job::new(common.scene, common.picture)?, &output, format)?, common.json)
        }
        Some(Command::Compare { common, against, output }) => {
            (compare::run(&Job::new(common.scene, common.picture)?, against, output.as_deref())?, common.json)
        }
        Some(Command::Bench { scene, json, timing, picture }) => {
            (bench::run(&Job::new(scene.unwrap_or_default(), picture)?, &timing)?, json)
        }
        Some(Command::Info { common }) => (info::run(&Job::new(common.scene, common.picture)?)?, common.json),
    };
    report.print(json)
}

#[cfg(feature = "viewer")]
fn open_viewer(Job { scene, viewpoint, options, range, gpu }: Job) -> Result<()> {
    let cameras = viewpoint.read_cameras()?;
    let window_size = viewpoint.chosen_size();
    let first_view = Box::new(move |loaded: &mut crate::io::Loaded| {
        viewpoint.apply(cameras, loaded);
        viewpoint.camera(loaded)
    });
    crate::viewer::run(crate::viewer::Launch { scene, options, range, gpu, window_size, first_view })
}

#[cfg(not(feature = "viewer"))]
fn open_viewer(_: Job) -> Result<()> {
    anyhow::bail!("this build has no viewer; build with the `viewer` feature, or use `splatscope render`")
}
