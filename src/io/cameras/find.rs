//! Where datasets and training runs keep their cameras.

use std::fs;
use std::path::{Path, PathBuf};

use super::colmap;

/// In the order of preference. A trainer's own `cameras.json` is sure to be in the scene's frame.
const JSON_NAMES: &[&str] = &["cameras.json", "transforms.json", "transforms_train.json", "transforms_test.json"];
const COLMAP_FOLDERS: &[&str] = &["", "sparse/0", "sparse", "colmap/sparse/0", "0"];

/// A scene's folder, then those above it as far as the root of its training run.
pub(super) fn homes(folder: &Path) -> Vec<PathBuf> {
    let is_inside_a_run = |folder: &&Path| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        name == "point_cloud" || name.starts_with("iteration_")
    };
    let whole = folder.canonicalize().unwrap_or_default();
    let above = whole.ancestors().take_while(is_inside_a_run).filter_map(Path::parent);
    std::iter::once(folder).chain(above).map(Path::to_owned).collect()
}

/// The camera files of a folder, best first.
pub(super) fn camera_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let names = Listing::of(folder);
    let lists = JSON_NAMES.iter().filter_map(move |name| names.file(name));
    lists.chain(COLMAP_FOLDERS.iter().filter_map(|model| colmap::images_file(&Listing::of(&folder.join(model)))))
}

/// What a folder holds. One that cannot be listed holds nothing.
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
        let is_it = |path: &&PathBuf| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name));
        self.0.iter().filter(is_it).find(|path| path.is_file()).cloned()
    }
}
