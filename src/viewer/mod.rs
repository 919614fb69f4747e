//! The window: the only user of winit, egui and rfd.
//!
//! `window` runs the event loop and decides when to draw. `app` joins the other parts: `ui` edits the `state`,
//! `canvas` draws what that asks for, `screen` presents it, and `tasks` keeps slow work on other threads.

mod app;
mod canvas;
mod navigation;
mod screen;
mod settings;
mod sides;
mod state;
mod tasks;
#[cfg(test)]
mod tests;
mod ui;
mod window;

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, ensure};

use crate::io::{self, Loaded};
use crate::{Camera, GpuOptions, Options, Result};

/// Chooses the first view of a scene, whose cameras it may replace. It runs on the loading thread.
pub(crate) type FirstView = Box<dyn FnOnce(&mut Loaded) -> Result<Camera> + Send>;

/// What the command line asks of the window.
pub(crate) struct Launch {
    pub scene: PathBuf,
    pub options: Options,
    /// The range of the heatmap of `options`, or without one of a difference.
    pub range: Option<RangeInclusive<f32>>,
    pub gpu: GpuOptions,
    /// In pixels.
    pub window_size: Option<[u32; 2]>,
    /// For the first scene only.
    pub first_view: FirstView,
}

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
    if launch.scene.as_os_str() != io::DEMO {
        std::fs::metadata(&launch.scene).with_context(|| launch.scene.display().to_string())?;
    }
    window::run(launch)
}
