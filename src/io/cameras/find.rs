//! Where datasets and training runs keep their cameras.

use std::path::{Path, PathBuf};

use super::colmap;
use crate::io::folder::Listing;

/// In the order of preference. A trainer's own `cameras.json` is always in the scene's frame.
const JSON_NAMES: &[&str] = &["cameras.json", "transforms.json", "transforms_train.json", "transforms_test.json"];
const COLMAP_FOLDERS: &[&str] = &["", "sparse/0", "sparse", "colmap/sparse/0", "0"];

/// The scene's own camera file: its full name plus `.cameras.json`.
pub(crate) fn own_file(scene_file: &Path) -> PathBuf {
    scene_file.with_added_extension("cameras.json")
}

/// The camera files of a folder, best first.
pub(super) fn camera_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let names = Listing::of(folder);
    let lists = JSON_NAMES.iter().filter_map(move |name| names.file(name));
    lists.chain(COLMAP_FOLDERS.iter().filter_map(|model| colmap::images_file(&Listing::of(&folder.join(model)))))
}
