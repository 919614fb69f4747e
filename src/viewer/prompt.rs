//! The path that a dialog asks for, and the files that it offers.

use std::path::{Component, Path, PathBuf};

use super::files::{FileAction, OpenKind, SaveKind, has_extension};
use crate::error::require;
use crate::io::{Conversion, OutputFormat};
use crate::{Error, Result, io};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Prompt {
    pub action: FileAction,
    pub folder: String,
    /// Within the folder, unless it is a whole path or a URL.
    pub name: String,
    /// What a scene is saved as, if the name has no extension.
    pub default_format: OutputFormat,
    /// Why the last attempt failed.
    pub error: Option<String>,
}

impl Prompt {
    /// `scene` is the open one's path as the user gave it, and its name.
    pub(super) fn new(action: FileAction, scene: Option<(&Path, &str)>) -> Self {
        let (path, scene_name) = scene.unzip();
        let path = path.filter(|path| path.exists()).and_then(plain_absolute);
        // A second scene in a scene's own folder would keep that folder from opening.
        let looks_inside = |path: &Path| match action {
            FileAction::Open(OpenKind::Cameras) => path.is_dir(),
            FileAction::Open(OpenKind::Photo) => path.join("images").is_dir(),
            _ => false,
        };
        let folder = path.and_then(|path| Some(if looks_inside(&path) { &path } else { path.parent()? }.into()));
        let folder = folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let stem = scene_name.and_then(|name| name.split('.').find(|part| !part.is_empty())).unwrap_or("scene");
        let name = if let FileAction::Save(kind) = action { format!("{stem}{}", kind.ending()) } else { String::new() };
        Self {
            action,
            folder: folder.display().to_string(),
            name,
            default_format: OutputFormat::default(),
            error: None,
        }
    }

    pub(super) fn folder(&self) -> PathBuf {
        typed_path(&self.folder).unwrap_or(".".into())
    }

    pub(super) fn set_path(&mut self, path: &Path) {
        self.folder = io::folder_of(path).display().to_string();
        self.name = path.file_name().unwrap_or_default().display().to_string();
    }

    /// The format of a scene that the name asks for.
    pub(super) fn format(&self) -> Option<OutputFormat> {
        OutputFormat::of(&typed_path(&self.name)?).ok()
    }

    pub(super) fn set_format(&mut self, format: OutputFormat) {
        let name = typed_path(&self.name).unwrap_or_default().display().to_string();
        let name = name.trim_end_matches(std::path::is_separator);
        let stem_len = name.len().saturating_sub(self.format().map_or(0, |old| old.ending().len()));
        let stem = name.get(..stem_len).unwrap_or(name).trim_end_matches(std::path::is_separator);
        self.default_format = format;
        self.name = format.file_name(if stem.is_empty() { "scene" } else { stem });
    }

    /// Whether the folder itself can be the answer.
    pub(super) fn takes_folder(&self) -> bool {
        matches!(self.action, FileAction::Open(kind) if !matches!(kind, OpenKind::View | OpenKind::Path))
    }

    pub(super) fn named_path(&self) -> PathBuf {
        let Some(mut name) = typed_path(&self.name) else { return self.folder() };
        let is_folder = self.folder().join(&name).is_dir() && self.default_format != OutputFormat::StreamedSog;
        if self.action == FileAction::Save(SaveKind::Scene) && name.extension().is_none() && !is_folder {
            name = self.default_format.file_name(&name.to_string_lossy()).into();
        }
        self.folder().join(name)
    }

    /// The folder of the named file. For a streamed SOG, which is a folder, the one above.
    pub(super) fn containing_folder(&self) -> PathBuf {
        let path = self.named_path();
        let folder = io::folder_of(&path);
        if self.format() == Some(OutputFormat::StreamedSog) { io::folder_of(folder) } else { folder }.into()
    }

    /// Fails if it is already plain that the path will not do.
    pub(super) fn path(&self) -> Result<PathBuf> {
        let name = typed_path(&self.name);
        require!(name.is_some() || self.takes_folder(), "Type a name, or click a file in the list.");
        let mut path = self.named_path();
        match (self.action, name) {
            (FileAction::Save(kind), _) => {
                if path.extension().is_none() && !path.is_dir() {
                    path.set_extension(kind.ending().split_once('.').map_or("", |(_, extension)| extension));
                }
                check_name(kind, &path)?;
            }
            (_, _) if path.exists() => {}
            (FileAction::Open(OpenKind::Scene | OpenKind::SecondScene), Some(name))
                if io::is_url(&name) || name.as_os_str() == io::DEMO =>
            {
                path = name;
            }
            (FileAction::Open(_), _) => {
                return Err(Error::File { path, cause: "there is no such file or folder".into() });
            }
        }
        Ok(path)
    }
}

/// Fails now if saving would fail after the slow work, or leave a file with a misleading name.
pub(super) fn check_name(kind: SaveKind, path: &Path) -> Result<()> {
    if kind == SaveKind::Scene {
        return Conversion::check_target(path).map(drop);
    }
    let (_, extensions) = FileAction::Save(kind).filter();
    if !has_extension(path, extensions) {
        let cause = format!("the name must end in .{}", extensions.join(" or ."));
        return Err(Error::File { path: path.into(), cause });
    }
    io::check_writable(path)
}

/// Without any `..`. On Windows a canonical path would have a prefix that people do not know.
pub(super) fn plain_absolute(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    if path.components().any(|part| part == Component::ParentDir) { path.canonicalize().ok() } else { Some(path) }
}

/// A path as it was typed or pasted. Explorer's "Copy as path" and a terminal both put quotes around it.
fn typed_path(text: &str) -> Option<PathBuf> {
    let text = text.trim();
    let unquoted = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
    let path = Some(unquoted.unwrap_or(text)).filter(|path| !path.is_empty()).map(Path::new)?;
    Some(path.strip_prefix("~").ok().zip(std::env::home_dir()).map_or(path.into(), |(rest, home)| home.join(rest)))
}

/// What a folder holds that suits a prompt.
pub(super) struct Listing {
    pub folder: PathBuf,
    /// `None` while they are read.
    pub entries: Option<Vec<Entry>>,
}

pub(super) struct Entry {
    pub is_file: bool,
    pub name: String,
}

/// Folders come first. One that cannot be read has no entries.
pub(super) fn entries_of(folder: &Path, action: FileAction) -> Vec<Entry> {
    let entry = |entry: std::fs::DirEntry| {
        let (path, name) = (entry.path(), entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?);
        let is_file = !path.is_dir();
        let has_cameras = ["cameras.json", "transforms.json"].iter().any(|ending| name.ends_with(ending));
        let suits =
            has_extension(&path, action.filter().1) && (!has_cameras || action == FileAction::Open(OpenKind::Cameras));
        (!is_file || suits).then_some(Entry { is_file, name })
    };
    let mut entries = Vec::from_iter(std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(entry));
    entries.sort_by_cached_key(|entry| (entry.is_file, entry.name.to_lowercase()));
    entries
}

#[test]
fn a_pasted_path_loses_its_quotes_and_nothing_else() {
    let typed = [r#" "C:\My scans\a.ply" "#, "'a b.ply'", "it's.ply", "~a", "\"", "\"\""].map(typed_path);
    let meant = [Some(r"C:\My scans\a.ply"), Some("a b.ply"), Some("it's.ply"), Some("~a"), Some("\""), None];
    assert_eq!(typed, meant.map(|path| path.map(PathBuf::from)));
    assert_eq!(typed_path("~/a.ply"), std::env::home_dir().map(|home| home.join("a.ply")));
}
