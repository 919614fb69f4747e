//! Keeps pictures from being written over a command's inputs, or among a dataset's photos.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::invocation::Invocation;
use crate::Camera;
use crate::io::{self, Loaded, Photos, Pictures, folder_of, is_own_picture, is_same_file};

pub(super) struct Protected<'a> {
    /// Every file that the command reads.
    inputs: Vec<PathBuf>,
    dataset: &'a [Camera],
    /// The scene's file and the cameras'. Their folders hold more than photos.
    dataset_files: Vec<&'a Path>,
}

impl<'a> Protected<'a> {
    pub(super) fn new(
        invocation: &Invocation,
        loaded: &'a Loaded,
        more_inputs: impl IntoIterator<Item = PathBuf>,
    ) -> Self {
        let inputs = invocation.option_files.iter().cloned().chain(loaded.files()).chain(more_inputs).collect();
        let dataset_files = loaded.file.as_deref().into_iter().chain(loaded.cameras_file()).collect();
        Self { inputs, dataset: &loaded.cameras, dataset_files }
    }

    /// `files` all lie in one folder. If they are `named_for_cameras`, the user has not seen their names.
    pub(super) fn check(&self, files: &[PathBuf], named_for_cameras: bool) -> Result<()> {
        let Some(folder) = files.first().map(|file| folder_of(file)) else { return Ok(()) };
        let pictures = Pictures::in_folder(folder);
        let photos = self.photos_in(folder);
        let inputs: HashSet<_> = self.inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        for file in files {
            // A picture of the same stem would be found in place of the other, or beside it.
            let stem = file.file_stem().unwrap_or_default().to_string_lossy();
            let same_stem = if Self::is_picture(file) { pictures.named(&stem) } else { &[] };
            for other in same_stem.iter().chain([file]).filter(|other| other.exists()) {
                let what = if other.canonicalize().is_ok_and(|other| inputs.contains(&other)) {
                    "an input of this command"
                } else if photos.contains(other) {
                    "a photo of the dataset"
                } else if named_for_cameras && !is_own_picture(other) {
                    "a file that splatscope did not write"
                } else {
                    continue;
                };
                let action = if is_same_file(file, other) { "overwrite" } else { "be taken for" };
                bail!("{}: the output would {action} {what}; choose another output", other.display());
            }
        }
        let has_more = self.dataset_files.iter().any(|file| is_same_file(folder_of(file), folder));
        let has_foreign = || !photos.is_empty() || pictures.all().any(|file| !is_own_picture(file));
        let is_photo_folder = (photos.len() > 1 && !has_more) || (io::is_dataset_photo_folder(folder) && has_foreign());
        ensure!(!is_photo_folder, "{}: this folder holds a dataset's photos; choose another", folder.display());
        Ok(())
    }

    fn is_picture(file: &Path) -> bool {
        let name = file.to_string_lossy();
        io::picture_stem(&name) != name
    }

    /// The photos in this folder, if half of the cameras have one there.
    fn photos_in(&self, folder: &Path) -> HashSet<PathBuf> {
        let found = Photos::find(folder, self.dataset);
        let foreign: Vec<_> = found.files().filter_map(|files| files.iter().find(|it| !is_own_picture(it))).collect();
        if 2 * foreign.len() >= self.dataset.len() { foreign.into_iter().cloned().collect() } else { HashSet::new() }
    }
}
