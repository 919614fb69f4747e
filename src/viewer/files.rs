//! The kinds of file that the window opens and saves, and the prompt for a path.

use std::path::{Path, PathBuf};

use crate::analysis::Photo;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OpenKind {
    Scene,
    SecondScene,
    Photo,
    View,
}

impl OpenKind {
    /// The kind that a file name suggests.
    pub(super) fn of(path: &Path) -> Self {
        if path.to_string_lossy().to_lowercase().ends_with(SaveKind::View.ending()) {
            Self::View
        } else if has_extension(path, FileAction::Open(Self::Photo).filter().1) {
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
pub(super) enum SaveKind {
    Picture,
    Values,
    View,
    /// The splats that are not hidden.
    Scene,
    /// The file indices of the hidden splats.
    Indices,
}

impl SaveKind {
    /// The suffix of the suggested file name.
    fn ending(self) -> &'static str {
        match self {
            Self::Picture => ".png",
            Self::Values => ".npy",
            Self::View => ".view.json",
            Self::Scene => "-pruned.ply",
            Self::Indices => "-hidden.txt",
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
            Self::Open(OpenKind::Scene) => "Open a scene",
            Self::Open(OpenKind::SecondScene) => "Compare with a second scene",
            Self::Open(OpenKind::Photo) => "Compare with a photo",
            Self::Open(OpenKind::View) => "Open a view",
            Self::Save(SaveKind::Picture | SaveKind::Values | SaveKind::View) => "Save this view",
            Self::Save(SaveKind::Scene | SaveKind::Indices) => "Save the edited scene",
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
            Self::Save(SaveKind::Picture) => ("PNG pictures", &["png"]),
            Self::Save(SaveKind::Values) => ("NumPy arrays", &["npy"]),
            Self::Save(SaveKind::Scene) => ("Scenes", &["ply", "spz"]),
            Self::Save(SaveKind::Indices) => ("Lists", &["txt"]),
        }
    }
}

/// A path that the user is being asked for.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Prompt {
    pub action: FileAction,
    pub path: String,
}

impl Prompt {
    /// For saving, the suggested name is based on the scene's.
    pub(super) fn new(action: FileAction, scene_name: &str) -> Self {
        let stem = scene_name.split('.').find(|part| !part.is_empty()).unwrap_or("scene");
        let path = if let FileAction::Save(kind) = action { format!("{stem}{}", kind.ending()) } else { String::new() };
        Self { action, path }
    }

    /// Changes the kind of file to save, and the name's suffix to match.
    pub(super) fn change_kind(&mut self, kind: SaveKind) {
        if let FileAction::Save(old) = std::mem::replace(&mut self.action, FileAction::Save(kind))
            && let Some(stem) = self.path.strip_suffix(old.ending())
        {
            self.path = format!("{stem}{}", kind.ending());
        }
    }
}

#[test]
fn a_pasted_path_loses_its_quotes_and_nothing_else() {
    let typed = [r#" "C:\My scans\a.ply" "#, "'a b.ply'", "it's.ply", "\"", "\"\""].map(typed_path);
    let meant = [Some(r"C:\My scans\a.ply"), Some("a b.ply"), Some("it's.ply"), Some("\""), None];
    assert_eq!(typed, meant.map(|path| path.map(PathBuf::from)));
}
