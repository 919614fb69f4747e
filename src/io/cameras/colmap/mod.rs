//! COLMAP's models: a file of `cameras`, which holds the lenses, and one of `images`, which holds the poses.

mod binary;
mod image;
mod lenses;
mod text;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::image::{Image, MAX_ROWS};
use self::lenses::Intrinsics;
use super::poses::{PosedCameras, parse_each};
use crate::io::folder::Listing;
use crate::io::{folder_of, with_path};

/// Binary comes first, because it is much faster to read.
const EXTENSIONS: [&str; 2] = ["bin", "txt"];

/// The file of images, if the folder holds a model.
pub(super) fn images_file(folder: &Listing) -> Option<PathBuf> {
    EXTENSIONS
        .iter()
        .find_map(|kind| folder.file(&format!("cameras.{kind}")).and(folder.file(&format!("images.{kind}"))))
}

/// A model's files have no signature, and COLMAP itself identifies them only by their names.
pub(super) fn is_model_file(file: &Path) -> bool {
    let is_one_of = |part: Option<&std::ffi::OsStr>, names: &[&str]| {
        part.is_some_and(|part| names.iter().any(|name| part.eq_ignore_ascii_case(name)))
    };
    is_one_of(file.file_stem(), &["cameras", "images", "points3D"]) && is_one_of(file.extension(), &EXTENSIONS)
}

/// The cameras of the model that this file is part of, sorted by name as trainers sort them.
pub(super) fn read(part: &Path) -> Result<PosedCameras> {
    let (folder, kind) = (Listing::of(folder_of(part)), part.extension().unwrap_or_default().to_ascii_lowercase());
    let file = |stem: &str| {
        let name = format!("{stem}.{}", kind.display());
        folder.file(&name).with_context(|| format!("a COLMAP model also needs its {name}, in the same folder"))
    };
    let (lenses_file, images_file, is_binary) = (file("cameras")?, file("images")?, kind == "bin");
    let lenses = with_path(&lenses_file, || {
        let mut by_id = HashMap::new();
        for lens in if is_binary { binary::cameras(&lenses_file) } else { text::cameras(&lenses_file) }? {
            let id = lens.id;
            ensure!(by_id.insert(id, lens).is_none(), "camera {id} is listed twice");
        }
        Ok(by_id)
    })?;
    let mut images = with_path(&images_file, || {
        let images = if is_binary { binary::images(&images_file) } else { text::images(&images_file) }?;
        ensure!(!images.is_empty(), "the model has no images");
        Ok(images)
    })?;
    images.sort_by(|a, b| a.name.cmp(&b.name));
    let camera = |image: Image| {
        let (id, name) = (image.camera_id, format!("image {:.200}", image.name));
        let lens = lenses.get(&id).with_context(|| format!("{name} has camera {id}, which the model lacks"))?;
        let unposed = with_path(&lenses_file, || Intrinsics::camera(lens).with_context(|| format!("camera {id}")))?;
        image.posed_camera(unposed).context(name)
    };
    Ok(with_path(&images_file, || parse_each(images, camera))?)
}
