//! The window: the only user of winit, egui and rfd.
//!
//! Data flows one way. `ui` reads the `state` and emits `commands`. `tasks` and `graphics` report with `messages`.
//! `engine` applies both, and is the only writer of the state. `graphics` draws and measures what the state describes.
//! `window` runs the event loop, `app` joins it to the rest, and `screen` presents the picture.

mod app;
mod background;
mod commands;
mod desktop;
mod engine;
mod files;
mod graphics;
mod launch;
mod layout;
mod levels;
mod load_task;
mod measurements;
mod messages;
mod navigation;
mod notices;
mod open_scene;
mod painter;
mod placement;
mod preferences;
mod prompt;
mod recovery;
mod screen;
mod settings;
mod source;
mod state;
mod tables;
mod tasks;
#[cfg(test)]
mod tests;
mod timeline;
mod tools;
mod ui;
mod watch;
mod widget_log;
mod window;

use anyhow::{Context, ensure};

pub(crate) use self::desktop::show_error_if_no_terminal;
pub(crate) use self::launch::{FirstView, Launch};
pub(crate) use self::preferences::SettingsFile;
use crate::io;

/// Opens the window, and returns when it is closed.
pub(crate) fn run(launch: Launch) -> anyhow::Result<()> {
    const LARGEST_SIDE: u32 = 16_384;
    launch.options.validate()?;
    if let Some([width, height]) = launch.window_size {
        ensure!(
            [width, height].iter().all(|side| (1..=LARGEST_SIDE).contains(side)),
            "each side of the window must be from 1 to {LARGEST_SIDE} pixels, not {width}x{height}"
        );
    }
    if launch.scene.as_os_str() != io::DEMO && !io::is_url(&launch.scene) {
        std::fs::metadata(&launch.scene).with_context(|| launch.scene.display().to_string())?;
    }
    // A file that was named wrongly is an error on the command line, before any window opens.
    launch.loading.cameras.as_deref().map(io::read_cameras).transpose()?;
    desktop::leave_root_folder();
    window::run(launch)
}
