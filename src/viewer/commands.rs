//! What the user interface asks of the rest, and what it is asked back.

use std::path::{Path, PathBuf};

use glam::Vec2;

use super::settings::Against;
use crate::analysis::Photo;
use crate::{Camera, Heatmap};

/// A request that needs the GPU, the window, a file or another thread.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Command {
    Open(Input, PathBuf),
    Save(Output, PathBuf),
    /// Show the system's file dialog.
    Browse(Purpose),
    /// Load the scene again, at this level of detail if it has levels, and keep the camera.
    Reload(Option<u32>),
    CancelLoad,
    ClearRecent,
    /// Let go of the second scene or the photo.
    Forget(Against),
    /// Set the pivot on the surface seen here, from 0 to 1 across and down the picture.
    PickPivot(Vec2),
    FitHeatmap,
    SetHeatmap(Heatmap),
    /// Save the picture under a new name in the working folder.
    Screenshot,
    CopyCommandLine,
    ToggleFullscreen,
    Close,
    /// One that the user has been asked about.
    Confirmed(Box<Command>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Input {
    Scene,
    SecondScene,
    Photo,
    View,
}

impl Input {
    /// What a file is taken for when the user has not said.
    pub(super) fn of(path: &Path) -> Self {
        if path.to_string_lossy().to_lowercase().ends_with(Output::View.ending()) {
            Self::View
        } else if has_extension(path, Purpose::Open(Self::Photo).filter().1) {
            Self::Photo
        } else {
            Self::Scene
        }
    }
}

/// A path as it was typed or pasted. Explorer's "Copy as path" and a terminal both put quotes around it.
pub(super) fn typed_path(text: &str) -> Option<PathBuf> {
    let text = text.trim();
    let unquoted = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
    Some(unquoted.unwrap_or(text)).filter(|path| !path.is_empty()).map(PathBuf::from)
}

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Output {
    Picture,
    Values,
    View,
    /// The splats that are not hidden.
    Remainder,
    /// The file indices of those that are.
    Indices,
}

impl Output {
    /// How the name that is offered for it ends.
    fn ending(self) -> &'static str {
        match self {
            Self::Picture => ".png",
            Self::Values => ".npy",
            Self::View => ".view.json",
            Self::Remainder => "-pruned.ply",
            Self::Indices => "-hidden.txt",
        }
    }
}

/// What a path is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    Open(Input),
    Save(Output),
}

impl Purpose {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Open(Input::Scene) => "Open a scene",
            Self::Open(Input::SecondScene) => "Compare with a second scene",
            Self::Open(Input::Photo) => "Compare with a photo",
            Self::Open(Input::View) => "Open a view",
            Self::Save(Output::Picture | Output::Values | Output::View) => "Save this view",
            Self::Save(Output::Remainder | Output::Indices) => "Save what is left",
        }
    }

    /// A name for the kind of file, and its extensions.
    pub(super) fn filter(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Open(Input::Scene | Input::SecondScene) => {
                ("Scenes", &["ply", "spz", "sog", "splat", "ksplat", "glb", "gltf", "json", "off", "zip", "gz"])
            }
            Self::Open(Input::Photo) => ("Pictures", &Photo::EXTENSIONS),
            Self::Open(Input::View) | Self::Save(Output::View) => ("Views", &["json"]),
            Self::Save(Output::Picture) => ("PNG pictures", &["png"]),
            Self::Save(Output::Values) => ("NumPy arrays", &["npy"]),
            Self::Save(Output::Remainder) => ("Scenes", &["ply", "spz"]),
            Self::Save(Output::Indices) => ("Lists", &["txt"]),
        }
    }

    pub(super) fn command(self, path: PathBuf) -> Command {
        match self {
            Self::Open(input) => Command::Open(input, path),
            Self::Save(output) => Command::Save(output, path),
        }
    }
}

/// A path that the user is being asked for.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Prompt {
    pub purpose: Purpose,
    pub path: String,
}

impl Prompt {
    /// For an output, it starts with a name made of the scene's.
    pub(super) fn new(purpose: Purpose, scene_name: &str) -> Self {
        let stem = scene_name.split('.').find(|part| !part.is_empty()).unwrap_or("scene");
        let path =
            if let Purpose::Save(output) = purpose { format!("{stem}{}", output.ending()) } else { String::new() };
        Self { purpose, path }
    }

    /// Saves something else, under a name that ends to suit.
    pub(super) fn change_output(&mut self, output: Output) {
        if let Purpose::Save(old) = std::mem::replace(&mut self.purpose, Purpose::Save(output))
            && let Some(stem) = self.path.strip_suffix(old.ending())
        {
            self.path = format!("{stem}{}", output.ending());
        }
    }
}

/// A command that would lose something, and waits for a yes.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Question {
    pub text: String,
    pub loss: Loss,
    pub command: Command,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Loss {
    File,
    Hiding,
}

/// How pictures are saved.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Export {
    /// `None` takes that of the picture on the screen.
    pub size: Option<[u32; 2]>,
    pub legend: bool,
}

impl Export {
    /// The camera to save with, given that of the picture on the screen.
    pub(super) fn camera(self, shown: Camera) -> Camera {
        self.size.map_or(shown.clone(), |size| shown.with_size(size))
    }
}

#[test]
fn a_pasted_path_loses_its_quotes_and_nothing_else() {
    let typed = [r#" "C:\My scans\a.ply" "#, "'a b.ply'", "it's.ply", "\"", "\"\""].map(typed_path);
    let meant = [Some(r"C:\My scans\a.ply"), Some("a b.ply"), Some("it's.ply"), Some("\""), None];
    assert_eq!(typed, meant.map(|path| path.map(PathBuf::from)));
}
