//! What the command line asks of the window.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use super::preferences::{Preferences, SettingsFile};
use crate::camera_path::CameraPath;
use crate::detail::Limits;
use crate::io::{LoadOptions, Loaded};
use crate::view_file::SavedComparison;
use crate::{Camera, GpuOptions, IndexSet, Options, Result, SortPose};

/// Chooses the first view of a scene, whose up it may replace. It runs on the loading thread.
pub(crate) type ChooseView = Box<dyn Fn(&mut Loaded) -> Result<FirstView> + Send>;

pub(crate) struct FirstView {
    pub camera: Camera,
    pub path: Option<CameraPath>,
    /// The path's frame that `camera` is.
    pub frame: usize,
    pub sort_from: Option<SortPose>,
}

impl From<Camera> for FirstView {
    fn from(camera: Camera) -> Self {
        Self { camera, path: None, frame: 0, sort_from: None }
    }
}

pub(crate) struct Launch {
    pub scene: PathBuf,
    pub loading: LoadOptions,
    pub options: Options,
    pub hidden: Option<Arc<IndexSet>>,
    /// The range of the heatmap, or of the difference if `options` has no heatmap.
    pub range: Option<RangeInclusive<f32>>,
    /// For the pictures and videos that are saved.
    pub supersample: u32,
    pub comparison: Option<SavedComparison>,
    pub gpu: GpuOptions,
    pub limits: Limits,
    /// In pixels.
    pub window_size: Option<[u32; 2]>,
    /// Whether that size is a view file's. It is then the picture's, and the window is made larger.
    pub keeps_size: bool,
    /// For the first scene only.
    pub first_view: ChooseView,
    /// Whether the command line sets the camera or the up direction, which overrides a saved up.
    pub places_camera: bool,
    pub settings_file: Option<SettingsFile>,
}

impl Launch {
    pub(super) fn preferences(&self) -> Preferences {
        self.settings_file.as_ref().map(SettingsFile::peek).unwrap_or_default()
    }
}
