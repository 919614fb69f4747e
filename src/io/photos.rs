//! The pictures that are named after a dataset's cameras: its photos, and our own.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::bail;

use super::{folder_of, stays_inside, with_path};
use crate::{Camera, Result};

/// A name without its extension, if that is a picture's. `shot.009` has no such extension.
pub(crate) fn picture_stem(name: &str) -> &str {
    let is_picture = |extension: &str| image::ImageFormat::from_extension(extension).is_some();
    name.rsplit_once('.').filter(|(_, extension)| is_picture(extension)).map_or(name, |(stem, _)| stem)
}

/// The file stem of each camera's saved picture. The names are safe and distinct on every file system:
/// the images' own names if possible, otherwise prefixed with the index.
pub(crate) fn file_stems(cameras: &[Camera]) -> Vec<String> {
    let stems: Vec<String> = cameras.iter().map(|camera| safe_stem(&camera.name)).collect();
    let mut seen = HashSet::new();
    if stems.iter().map(|stem| stem.to_uppercase()).all(|stem| !is_reserved(&stem) && seen.insert(stem)) {
        return stems;
    }
    let digits = cameras.len().to_string().len().max(3);
    let numbered = |(index, stem)| format!("{index:0digits$}-{stem}").trim_end_matches('-').to_owned();
    stems.into_iter().enumerate().map(numbered).collect()
}

fn safe_stem(name: &str) -> String {
    /// In bytes. Most file systems take 255.
    const MAX_BYTES: usize = 200;
    let stem = picture_stem(name).replace(|c: char| !c.is_alphanumeric() && !"-.".contains(c), "_");
    stem[..stem.floor_char_boundary(MAX_BYTES)].trim_start_matches(['.', '-']).into()
}

/// Whether a name in upper case is empty, or one that Windows reserves for a device.
fn is_reserved(stem: &str) -> bool {
    let first = stem.split('.').next().unwrap_or_default();
    let port = first.strip_suffix(char::is_numeric);
    matches!(first, "" | "CON" | "PRN" | "AUX" | "NUL") || matches!(port, Some("COM" | "LPT"))
}

/// The pictures in one folder, by their stems in lower case.
#[derive(Default)]
pub(crate) struct Pictures(HashMap<String, Vec<PathBuf>>);

impl Pictures {
    /// Empty if the folder cannot be listed.
    pub(crate) fn in_folder(folder: &Path) -> Self {
        let mut pictures = Self::default();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().to_lowercase();
            if picture_stem(&name) != name {
                pictures.0.entry(picture_stem(&name).into()).or_default().push(entry.path());
            }
        }
        pictures.0.values_mut().for_each(|files| files.sort());
        pictures
    }

    /// The files with this stem, in any letter case.
    pub(crate) fn named(&self, stem: &str) -> &[PathBuf] {
        self.0.get(&stem.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.values().flatten()
    }
}

/// For each camera, the files in a folder that best match its name.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Photos {
    folder: PathBuf,
    by_camera: Vec<(String, Vec<PathBuf>)>,
}

impl Photos {
    /// Tries a camera's own name, then that with another extension, then the name that its picture is saved under.
    pub(crate) fn find(folder: &Path, cameras: &[Camera]) -> Self {
        let mut listings = HashMap::new();
        let mut named = |stem: &str| -> Vec<PathBuf> {
            let (within, stem) = stem.rsplit_once('/').unwrap_or(("", stem));
            let within = folder.join(within);
            let files = listings.entry(within.clone()).or_insert_with(|| Pictures::in_folder(&within)).named(stem);
            let same_case = files.iter().filter(|file| file.file_stem().is_some_and(|own| own == stem));
            Some(same_case.cloned().collect::<Vec<_>>()).filter(|it| !it.is_empty()).unwrap_or_else(|| files.into())
        };
        let files_of = |(camera, saved): (&Camera, String)| {
            let name = camera.name.replace('\\', "/");
            let is_inside = stays_inside(name.as_ref());
            if is_inside && folder.join(&name).is_file() {
                return (camera.name.clone(), vec![folder.join(name)]);
            }
            // A name from another machine may be an absolute path.
            let own = if is_inside { &name } else { name.rsplit('/').next().unwrap_or_default() };
            let found = [own, picture_stem(own), &saved].into_iter().map(&mut named).find(|files| !files.is_empty());
            (camera.name.clone(), found.unwrap_or_default())
        };
        Self { folder: folder.into(), by_camera: cameras.iter().zip(file_stems(cameras)).map(files_of).collect() }
    }

    /// The one picture of the camera at this index.
    pub(crate) fn of(&self, camera: usize) -> Result<PathBuf> {
        let (name, files) = &self.by_camera[camera];
        with_path(&self.folder, || match &files[..] {
            [file] => Ok(file.clone()),
            [] => bail!("the folder holds no image named after the camera {name:?}"),
            [a, b, ..] => {
                bail!("both {} and {} are named after the camera {name:?}; move one", a.display(), b.display())
            }
        })
    }

    /// Each camera's files.
    pub(crate) fn files(&self) -> impl Iterator<Item = &[PathBuf]> {
        self.by_camera.iter().map(|(_, files)| &files[..])
    }
}

/// Whether trainers would read photos from this folder: it is, or is within, `images`, `images_4` or `input` beside a
/// dataset's cameras.
pub(crate) fn is_dataset_photo_folder(folder: &Path) -> bool {
    folder.canonicalize().unwrap_or_default().ancestors().any(|folder| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let is_named = matches!(name.trim_end_matches(|c: char| c.is_ascii_digit()), "images" | "images_" | "input");
        is_named && super::cameras::has_camera_files(folder_of(folder))
    })
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    fn cameras(names: &[&str]) -> Vec<Camera> {
        let camera = Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::Y, 60.0, [8, 8]).unwrap();
        names.iter().map(|&name| Camera { name: name.into(), ..camera.clone() }).collect()
    }

    #[test]
    fn file_names_are_safe_and_distinct() {
        let stems = |names: &[&str]| file_stems(&cameras(names));
        assert_eq!(stems(&["0001.JPG", "frame.7", "../up/é:.png"]), ["0001", "frame.7", "_up_é_"]);
        assert_eq!(stems(&["a.jpg", "A.png"]), ["000-a", "001-A"]);
        assert_eq!(stems(&["", "..", "b"]), ["000", "001", "002-b"]);
        assert_eq!(stems(&["com1.x"]), ["000-com1.x"]);
        assert_eq!(stems(&[&"€語".repeat(99)])[0].len(), 200);
    }

    #[test]
    fn a_camera_finds_its_own_photo_and_only_in_the_folder() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("photos");
        fs::create_dir_all(folder.join("left")).unwrap();
        let files = "a.1.JPG b.webp c.png c.jpg left/D.Png e_f.png g.jpg shot.png two.png two.jpg ../out.png";
        files.split(' ').for_each(|name| fs::write(folder.join(name), "").unwrap());
        let find = |name| Photos::find(&folder, &cameras(&[name])).of(0);
        for (name, file) in [
            ("a.1", "a.1.JPG"),
            ("b.jpg", "b.webp"),
            ("c.png", "c.png"),
            ("left\\d.jpg", "left/D.Png"),
            ("e f.jpg", "e_f.png"),
            ("/elsewhere/g.jpg", "g.jpg"),
        ] {
            assert_eq!(find(name).unwrap(), folder.join(file));
        }
        for (name, cause) in [("../out.png", "no image"), ("", "no image"), ("shot.009", "no image"), ("two", "both")] {
            assert!(find(name).unwrap_err().to_string().contains(cause), "{name}");
        }
    }
}
