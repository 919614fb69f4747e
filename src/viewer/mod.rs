//! The window: the only user of winit, egui and rfd.
//!
//! `window` runs the event loop and decides when to draw. `app` joins the window to the other parts: `ui` edits the
//! `state` and leaves `commands`, `engine` carries those out, `graphics` draws what the state describes and answers
//! its `studies`, and `screen` presents the picture. Only `graphics` and `screen` keep anything on the GPU.

mod app;
mod commands;
mod desktop;
mod engine;
mod graphics;
mod hiding;
mod layout;
mod navigation;
mod open_scene;
mod pace;
mod painter;
mod placement;
mod preferences;
mod recovery;
mod screen;
mod settings;
mod shot;
mod source;
mod state;
mod studies;
#[cfg(test)]
mod tests;
mod ui;
mod window;

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};

pub(crate) use self::desktop::show_error_if_no_terminal;
pub(crate) use self::preferences::SettingsFile;
use crate::io::{self, LoadOptions, Loaded};
use crate::{Camera, GpuOptions, Options, Result};

/// Chooses the first view of a scene, whose up it may replace. It runs on the loading thread.
pub(crate) type FirstView = Box<dyn FnOnce(&mut Loaded) -> Result<Camera> + Send>;

/// Tells the window's thread that there is something to take in.
type Wake = Arc<dyn Fn() + Send + Sync>;

/// What the command line asks of the window.
pub(crate) struct Launch {
    pub scene: PathBuf,
    pub loading: LoadOptions,
    pub options: Options,
    /// The range of the heatmap of `options`, or without one of a difference.
    pub range: Option<RangeInclusive<f32>>,
    pub gpu: GpuOptions,
    /// In pixels.
    pub window_size: Option<[u32; 2]>,
    /// For the first scene only.
    pub first_view: FirstView,
    /// Whether it says where the camera is or which way is up, so that a saved up must not.
    pub places_camera: bool,
    pub settings_file: Option<SettingsFile>,
}

impl Launch {
    fn preferences(&self) -> preferences::Preferences {
        self.settings_file.as_ref().map(SettingsFile::peek).unwrap_or_default()
    }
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
    launch.loading.cameras.as_deref().map(io::read_cameras).transpose()?;
    desktop::leave_root_folder();
    window::run(launch)
}
