//! All that the user can ask for. The interface emits commands, and `engine/update.rs` applies them.

use std::path::PathBuf;

use glam::{DVec3, Vec2};

use super::files::{FileAction, OpenKind, SaveKind};
use super::layout::Viewport;
use super::measurements::{Cameras, Inspected, TableKind};
use super::navigation::Gesture;
use super::preferences::Change;
use super::prompt::Prompt;
use super::settings::{Against, Settings};
use super::timeline::PathCommand;
use super::tools::ToolCommand;
use crate::document::Edit;
use crate::{Camera, Distortion, Lens};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Command {
    SetSettings(Box<Settings>),
    ResetSettings,
    ChangePreferences(Change),
    SetViewport(Viewport),
    SetPointer(Pointer),

    Camera(CameraCommand),
    /// Set the pivot on the surface seen here, from 0 to 1 across and down the picture.
    PickPivot(Vec2),

    Path(PathCommand),

    Tool(ToolCommand),
    Edit(Edit),
    Undo,
    Redo,

    /// `None` closes the inspector. In `Sweep`, it ends the sweep.
    Inspect(Option<Box<Inspected>>),
    Sweep(Option<Cameras>),
    MeasurePopping(bool),
    MeasureDatasetSavings(bool),
    FitHeatmap,

    Open(OpenKind, PathBuf),
    Save(SaveKind, PathBuf),
    /// Load the scene again, at this level of detail if it has levels, and keep the camera.
    Reload(Option<u32>),
    CancelLoad,
    CancelLevels,
    CancelVideo,
    /// Close the second scene or the photo.
    CloseReference(Against),
    /// Save the picture under a new name in the working folder.
    Screenshot,
    CopyCommandLine(Subject),
    CopyTable(TableKind),

    AskForPath(FileAction),
    SetPrompt(Option<Prompt>),
    /// Open or save the file that the prompt names.
    SubmitPrompt,
    /// Show the system's file dialog for the prompt.
    Browse,
    /// Go ahead with the command that waits for confirmation, or drop it.
    Confirm(bool),
    /// Say why something cannot be done.
    Explain(&'static str),
    DismissNotice(u64),

    ToggleFullscreen,
    Close,
}

/// What a command line is to give again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Subject {
    /// The picture or, of a comparison, the figures.
    Picture,
    /// The two pictures of a comparison.
    Comparison,
    Inspection,
    Sweep,
    /// The saved scene.
    Conversion,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum CameraCommand {
    /// `thrust` is right, up and forward, in units of the flying speed.
    Move {
        seconds: f64,
        gesture: Gesture,
        thrust: DVec3,
    },
    Home,
    /// Fill the view with the selection, or else with the scene's subject.
    Frame,
    GoTo(Box<Camera>),
    /// Go to the dataset camera with this index.
    Choose(usize),
    Step {
        forwards: bool,
    },
    ToggleFreeze,
    SetLens(Lens),
    SetFov(f64),
    SetSpan(f64),
    ToggleOrthographic,
    /// Face the pivot in this direction, through an orthographic lens.
    LookAlong(DVec3),
    SetDistortion(Distortion),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Pointer {
    /// From 0 to 1 across and down the picture, while it is over it.
    pub position: Option<Vec2>,
    /// Whether a button is held. Measurements wait for its release.
    pub is_down: bool,
}

/// What the engine asks of the window, which it cannot reach itself.
#[derive(Debug, PartialEq)]
pub(super) enum Effect {
    Browse(Prompt),
    Copy(String),
    ToggleFullscreen,
}
