//! What background tasks and the GPU report. `engine/update.rs` applies each to the state.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use glam::DVec3;

use super::files::{FileAction, OpenKind, SaveKind};
use super::measurements::{Results, Stats};
use super::notices::Topic;
use super::open_scene::OpenScene;
use super::prompt::Entry;
use super::state::{OpenPhoto, PhotoFolder};
use super::watch::Watch;
use crate::analysis::Alignment;
use crate::camera_path::CameraPath;
use crate::document::Work;
use crate::io::Progress;
use crate::scene::Similarity;
use crate::selection::Combine;
use crate::view_file::ViewFile;
use crate::{Camera, Error, GpuScene, IndexSet, Levels, Result, Scene, SortPose};

/// A `Weak<Scene>` names the scene that a task worked on, which may have been replaced since.
pub(super) enum Message {
    /// The load that had this progress has ended.
    Loaded(Arc<Progress>, Result<Box<LoadedScene>>),
    /// It has something to show meanwhile.
    Previewed(Arc<Progress>, Box<LoadedScene>),
    /// The build that had this progress has ended.
    LevelsBuilt(Arc<Progress>, Result<Arc<Levels>>),
    /// The file of the first or the second scene was written.
    FileChanged(usize),
    Aligned([Weak<Scene>; 2], Alignment),
    PivotPicked(Weak<Scene>, Option<DVec3>),
    /// The surface in the middle of the view, after the camera has flown or turned.
    CenterPicked(Weak<Scene>, Option<DVec3>),
    /// For a tool.
    PointPicked(Weak<Scene>, Option<DVec3>),
    AreaSelected(Weak<Scene>, Combine, Result<IndexSet>),
    /// With their file, and any warning.
    CamerasRead(Weak<Scene>, PathBuf, Result<(Vec<Camera>, Option<String>)>),
    PathRead(Weak<Scene>, Result<(Arc<CameraPath>, Option<String>)>),
    PhotoOpened(Weak<Scene>, Result<Box<LoadedPhoto>>),
    /// The photo of the dataset camera that the user went to.
    NextPhotoRead(PhotoFolder, Result<OpenPhoto>),
    /// It was opened as this kind of file.
    ViewRead(OpenKind, PathBuf, Result<Box<ViewFile>>),
    Written(SaveKind, Result<Written>),
    /// A table's text, for the clipboard.
    TableFormatted(String),
    FolderRead(PathBuf, Vec<Entry>),
    /// The system's file dialog has closed.
    FileChosen(FileAction, Option<PathBuf>),
    SettingsWarning(String),
    /// What an earlier window did to this scene and did not save.
    Recovered(Weak<Scene>, Work),
    RecoveryFailed(anyhow::Error),

    Stats(Box<Stats>),
    Results(Box<Results>),
    InspectionFailed,
    GpuFailed(Topic, Error),
    /// A picture has been drawn whole.
    PictureDrawn,
}

pub(super) struct LoadedScene {
    pub scene: OpenScene,
    /// `None` if it is to be streamed, or the GPU was lost meanwhile.
    pub on_gpu: Option<GpuScene>,
    pub watch: Option<Watch>,
    /// What the command line asks to sort from.
    pub sort_from: Option<SortPose>,
}

pub(super) struct LoadedPhoto {
    pub photo: OpenPhoto,
    pub camera: Camera,
    pub folder: Option<PhotoFolder>,
}

#[derive(Default)]
pub(super) struct Written {
    pub path: PathBuf,
    /// Where a scene's cameras went, if they needed a file of their own.
    pub cameras_file: Option<PathBuf>,
    pub warnings: Vec<String>,
    /// What the file records.
    pub work: Work,
    /// From the open scene's coordinates to those of a saved one.
    pub transform: Similarity,
}
