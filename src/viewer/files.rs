//! The kinds of file that the window opens and saves.

use std::path::Path;

use super::measurements::TableKind;
use crate::analysis::Photo;
use crate::io::{self, Video};
use crate::view_file::ViewFile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OpenKind {
    /// Or a view file, with the scene that it names.
    Scene,
    SecondScene,
    Photo,
    /// For the scene that is open.
    View,
    Cameras,
    Path,
}

impl OpenKind {
    /// The kind that a dropped file's name suggests.
    pub(super) fn of(path: &Path) -> Self {
        match path {
            _ if has_extension(path, &Photo::EXTENSIONS) => Self::Photo,
            _ if io::is_named_like_path(path) => Self::Path,
            _ => Self::Scene,
        }
    }
}

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SaveKind {
    Picture,
    Values,
    View,
    /// The splats that are not hidden.
    Scene,
    /// The file indices of the hidden splats.
    Indices,
    Path,
    Video,
    Table(TableKind),
}

impl SaveKind {
    /// The suffix of the suggested file name.
    pub(super) fn ending(self) -> String {
        match self {
            Self::Picture => ".png".into(),
            Self::Values => ".npy".into(),
            Self::View => ViewFile::ENDING.into(),
            Self::Scene => "-edited.ply".into(),
            Self::Indices => "-hidden.txt".into(),
            Self::Path => io::PATH_ENDING.into(),
            Self::Video => ".mp4".into(),
            Self::Table(table) => format!("-{}.csv", table.name().replace(' ', "-")),
        }
    }
}

/// What to do with a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FileAction {
    Open(OpenKind),
    Save(SaveKind),
}

impl FileAction {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Open(OpenKind::Scene) => "Open a scene or a view file",
            Self::Open(OpenKind::SecondScene) => "Compare with a second scene",
            Self::Open(OpenKind::Photo) => "Compare with a photo",
            Self::Open(OpenKind::View) => "Apply a view file to this scene",
            Self::Open(OpenKind::Cameras) => "Load cameras",
            Self::Open(OpenKind::Path) => "Open a camera path",
            Self::Save(SaveKind::Path) => "Save the camera path",
            Self::Save(SaveKind::Video) => "Export a video",
            Self::Save(SaveKind::Picture) => "Save a screenshot",
            Self::Save(SaveKind::Values) => "Save the raw values",
            Self::Save(SaveKind::View) => "Save a view file",
            Self::Save(SaveKind::Scene) => "Save the scene",
            Self::Save(SaveKind::Indices) => "Save the hidden indices",
            Self::Save(SaveKind::Table(_)) => "Save as CSV",
        }
    }

    /// A name for the kind of file, and its extensions.
    pub(super) fn filter(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Open(OpenKind::Scene | OpenKind::SecondScene) => {
                ("Scenes", &["ply", "spz", "sog", "splat", "ksplat", "glb", "gltf", "json", "off", "zip", "gz"])
            }
            Self::Open(OpenKind::Photo) => ("Pictures", &Photo::EXTENSIONS),
            Self::Open(OpenKind::View) | Self::Save(SaveKind::View) => ("Views", &["json"]),
            Self::Open(OpenKind::Path) => ("Camera paths", &["json", "ssproj"]),
            Self::Save(SaveKind::Path) => ("Camera paths", &["json"]),
            Self::Save(SaveKind::Video) => ("Videos", &Video::EXTENSIONS),
            Self::Save(SaveKind::Picture) => ("PNG pictures", &["png"]),
            Self::Save(SaveKind::Values) => ("NumPy arrays", &["npy"]),
            Self::Save(SaveKind::Scene) => ("Scenes", &["ply", "spz", "sog", "glb", "splat", "json"]),
            Self::Save(SaveKind::Indices) => ("Lists", &["txt"]),
            Self::Save(SaveKind::Table(_)) => ("Tables", &["csv"]),
            Self::Open(OpenKind::Cameras) => ("Cameras", &["json", "bin", "txt"]),
        }
    }
}
