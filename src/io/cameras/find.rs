//! Where datasets and training runs keep their cameras.

use std::fs;
use std::path::{Path, PathBuf};

use super::colmap;

/// In the order of preference. A trainer's own `cameras.json` is sure to be in the scene's frame.
const JSON_NAMES: &[&str] = &["cameras.json", "transforms.json", "transforms_train.json", "transforms_test.json"];
const COLMAP_FOLDERS: &[&str] = &["", "sparse/0", "sparse", "colmap/sparse/0", "0"];

/// The file that holds the cameras of this scene alone: its whole name, and `.cameras.json`.
pub(in crate::io) fn own_file(scene_file: &Path) -> PathBuf {
    scene_file.with_added_extension("cameras.json")
}

/// The camera files of a folder, best first.
pub(super) fn camera_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let names = Listing::of(folder);
    let lists = JSON_NAMES.iter().filter_map(move |name| names.file(name));
    lists.chain(COLMAP_FOLDERS.iter().filter_map(|model| colmap::images_file(&Listing::of(&folder.join(model)))))
}

/// What a folder holds. One that cannot be listed holds nothing.
pub(in crate::io) struct Listing(Vec<PathBuf>);

impl Listing {
    pub(in crate::io) fn of(folder: &Path) -> Self {
        let mut paths: Vec<_> =
            fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        // Lower case comes first.
        paths.sort_by(|a, b| b.cmp(a));
        Self(paths)
    }

    /// The file of this name, in any letter case.
    pub(in crate::io) fn file(&self, name: &str) -> Option<PathBuf> {
        let is_it = |path: &&PathBuf| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name));
        self.0.iter().filter(is_it).find(|path| path.is_file()).cloned()
    }
}
