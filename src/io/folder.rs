//! Finds the scene in a folder, and names a scene.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::paths::extension;
use super::{folder_of, json, text};

/// The files that mark a folder as one SOG, in order of precedence.
const INDEX_NAMES: [&str; 2] = ["lod-meta.json", "meta.json"];
const SCENE_EXTENSIONS: &[&str] = &["ply", "sog", "spz", "splat", "ksplat", "glb", "gltf", "off"];
/// Where a run of the original trainer, or of gsplat, keeps its checkpoints.
const CHECKPOINT_FOLDERS: [&str; 2] = ["point_cloud", "ply"];
/// What precedes the iteration in a checkpoint's name: the original trainer's, gsplat's, Brush's and others'.
const CHECKPOINT_PREFIXES: [&str; 4] = ["iteration_", "point_cloud_", "export_", "splat_"];
/// The original trainer's name for every checkpoint.
const CHECKPOINT_FILE: &str = "point_cloud.ply";

/// `path` itself, or the scene in that folder.
pub(super) fn scene_file(path: &Path) -> Result<PathBuf> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_dir() {
        ensure!(metadata.is_file(), "this is a pipe or a device; save the scene to a file first");
        return Ok(path.into());
    }
    let entries = entries(path)?;
    let named = |name: &str| entries.iter().find(|entry| lower_name(entry) == name);
    let index = INDEX_NAMES.into_iter().filter_map(named).find(|index| index.is_file());
    let below = CHECKPOINT_FOLDERS.into_iter().filter_map(named).filter_map(|folder| self::entries(folder).ok());
    let newest = || below.flatten().chain(entries.clone()).filter_map(checkpoint).max().map(|(_, file)| file);
    if let Some(file) = index.filter(|index| is_sog_index(index)).cloned().or_else(newest) {
        return Ok(file);
    }
    match &scenes_among(&entries)[..] {
        [scene] => Ok(scene.into()),
        // Its reader gives a more specific error.
        [] => index
            .cloned()
            .context("the folder holds no scene file, meta.json, lod-meta.json or training run; name the scene's file"),
        scenes => bail!("the folder holds {} scenes; name one, such as {}", scenes.len(), scenes[0].display()),
    }
}

/// Many programs write a `meta.json`. A SOG's is recognised by its keys, even when it is damaged.
fn is_sog_index(index: &Path) -> bool {
    lower_name(index) == INDEX_NAMES[0] || json::read(index).is_ok_and(|bytes| has_sog_keys(&bytes))
}

pub(super) fn has_sog_keys(meta: &[u8]) -> bool {
    ["\"means\"", "\"files\""].iter().all(|key| text::decode(meta).contains(key))
}

/// The scene's folder, then those above it as far as the root of its training run.
pub(super) fn search_folders(scene_file: &Path) -> Vec<PathBuf> {
    let is_inside_a_run = |folder: &&Path| match lower_name(folder).as_str() {
        "point_cloud" => true,
        "ply" => iteration(scene_file).is_some(),
        name => name.starts_with("iteration_"),
    };
    let folder = folder_of(scene_file);
    let absolute = folder.canonicalize().unwrap_or_default();
    let above = absolute.ancestors().take_while(is_inside_a_run).filter_map(Path::parent);
    std::iter::once(folder).chain(above).map(Path::to_owned).collect()
}

/// The name of the file, or of its folder or training run when the file's name is generic.
pub(super) fn scene_name(file: &Path) -> String {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if super::is_url(file) {
        let text = file.to_string_lossy();
        let mut parts = text.split(['?', '#']).next().unwrap_or_default().rsplit('/');
        return parts.find(|part| !part.is_empty() && !INDEX_NAMES.contains(part)).unwrap_or_default().into();
    }
    let Ok(folder) = folder_of(file).canonicalize() else { return name(file) };
    let run = folder.parent().filter(|above| lower_name(above) == CHECKPOINT_FOLDERS[0]).and_then(Path::parent);
    match (lower_name(file).as_str(), run, iteration(&folder)) {
        (_, Some(run), Some(iteration)) => format!("{}, iteration {iteration}", name(run)),
        (index, ..) if INDEX_NAMES.contains(&index) => name(&folder),
        _ => name(file),
    }
}

/// A folder's sorted entries, without hidden ones. macOS leaves a hidden `._name` beside each file that it copies.
pub(super) fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    entries.retain(|entry| !lower_name(entry).starts_with('.'));
    entries.sort();
    Ok(entries)
}

/// The iteration and the scene file of a checkpoint, which is a file or a folder.
fn checkpoint(path: PathBuf) -> Option<(u64, PathBuf)> {
    let iteration = iteration(&path)?;
    let has_name = |entry: &PathBuf| lower_name(entry) == CHECKPOINT_FILE;
    let entries = if path.is_dir() { entries(&path).ok()? } else { vec![path] };
    let scenes = scenes_among(&entries);
    let file =
        scenes.iter().copied().find(|file| has_name(file)).or(scenes.first().copied().filter(|_| scenes.len() == 1))?;
    Some((iteration, file.clone()))
}

/// The scene files, or else the archives, which may hold one.
fn scenes_among(entries: &[PathBuf]) -> Vec<&PathBuf> {
    let with = |extensions: &[&str]| -> Vec<_> {
        entries.iter().filter(|entry| extensions.contains(&extension(entry).as_str()) && entry.is_file()).collect()
    };
    Some(with(SCENE_EXTENSIONS)).filter(|scenes| !scenes.is_empty()).unwrap_or_else(|| with(&["zip", "gz"]))
}

fn iteration(path: &Path) -> Option<u64> {
    let name = lower_name(path);
    let stem = name.split('.').next()?;
    CHECKPOINT_PREFIXES.iter().find_map(|prefix| stem.strip_prefix(prefix)?.parse().ok())
}

fn lower_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// A folder's entries. Empty if it cannot be listed.
pub(super) struct Listing(Vec<PathBuf>);

impl Listing {
    pub(super) fn of(folder: &Path) -> Self {
        let mut paths: Vec<_> =
            fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        // Lower case comes first.
        paths.sort_by(|a, b| b.cmp(a));
        Self(paths)
    }

    /// The file of this name, in any letter case.
    pub(super) fn file(&self, name: &str) -> Option<PathBuf> {
        let has_name = |path: &&PathBuf| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name));
        self.0.iter().filter(has_name).find(|path| path.is_file()).cloned()
    }
}
