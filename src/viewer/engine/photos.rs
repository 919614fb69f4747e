//! Opens the photo that the picture is compared with, and the next one when the user goes to its camera.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use super::Engine;
use crate::analysis::Photo;
use crate::io::{self, Photos};
use crate::viewer::files::{FileAction, OpenKind};
use crate::viewer::layout::Fit;
use crate::viewer::messages::{LoadedPhoto, Message};
use crate::viewer::settings::Against;
use crate::viewer::state::{OpenPhoto, PhotoFolder};
use crate::{Camera, Result, Scene};

impl Engine {
    /// Opens a photo, at its camera if it is named after one. For a folder, opens the last chosen camera's photo.
    pub(super) fn open_photo(&mut self, path: PathBuf, keeps_camera: bool) {
        let Some((open, shown)) = self.state.scene.as_ref().zip(self.state.layout()) else { return };
        let (cameras, chosen) = (open.cameras.clone(), open.camera_index.unwrap_or(0));
        let (own, scene) = (open.navigation.camera().clone(), Arc::downgrade(open.scene()));
        let load = move || {
            let folder = folder_of(&path, &cameras, chosen).filter(|_| !keeps_camera);
            let (photo, camera) = match &folder {
                Some(folder) if path.is_dir() => (read_from(folder, &cameras)?, cameras[folder.camera].clone()),
                Some(folder) => (read(&path)?, cameras[folder.camera].clone()),
                None => {
                    // A picture that was saved from the window has the window's shape, and not the camera's own.
                    let photo = read(&path)?;
                    let camera = if photo.photo.fit(&shown.camera).is_ok() { shown.camera } else { own };
                    (photo, camera)
                }
            };
            photo.photo.fit(&camera)?;
            Ok(Box::new(LoadedPhoto { photo, camera, folder }))
        };
        self.tasks.spawn(move || Message::PhotoOpened(scene, load()));
    }

    pub(super) fn finish_opening_photo(&mut self, scene: &Weak<Scene>, loaded: Result<Box<LoadedPhoto>>) {
        let Some(loaded) = self.finish(FileAction::Open(OpenKind::Photo), loaded) else { return };
        let Some(open) = self.state.scene.as_mut().filter(|open| open.is(scene)) else { return };
        open.go_exactly_to(&loaded.camera, Fit::Aspect);
        open.camera_index = loaded.folder.as_ref().map(|folder| folder.camera).or(open.camera_index);
        (self.state.photo, self.photo_folder) = (Some(loaded.photo), loaded.folder);
        self.state.settings.compare_with(Against::Photo);
    }

    pub(super) fn follow_camera_with_photo(&mut self) {
        let (Some(folder), Some(open)) = (&mut self.photo_folder, &self.state.scene) else { return };
        let is_comparing = self.state.settings.against() == Some(Against::Photo);
        let Some(index) = open.camera_index.filter(|&index| is_comparing && index != folder.camera) else { return };
        (folder.camera, self.state.photo) = (index, None);
        let (folder, cameras) = (folder.clone(), open.cameras.clone());
        self.tasks.spawn(move || {
            let photo = read_from(&folder, &cameras).and_then(|open| open.photo.fit(&cameras[index]).map(|_| open));
            Message::NextPhotoRead(folder, photo)
        });
    }
}

fn read_from(folder: &PhotoFolder, cameras: &[Camera]) -> Result<OpenPhoto> {
    read(&Photos::find(&folder.path, cameras).of(folder.camera)?)
}

/// The photo folder and camera for `path`: a folder uses the camera `chosen`, and a photo uses its own.
fn folder_of(path: &Path, cameras: &[Camera], chosen: usize) -> Option<PhotoFolder> {
    if path.is_dir() {
        return (!cameras.is_empty()).then(|| PhotoFolder { path: path.into(), camera: chosen });
    }
    // A camera's name may begin with folders.
    let mut folders = path.ancestors().skip(1).take(3).map(|folder| Path::new(".").join(folder));
    folders.find_map(|folder| {
        let is_it = |file: &PathBuf| file.file_name() == path.file_name() && io::is_same_file(file, path);
        let camera = Photos::find(&folder, cameras).files().position(|files| files.iter().any(is_it))?;
        Some(PhotoFolder { path: folder, camera })
    })
}

fn read(file: &Path) -> Result<OpenPhoto> {
    let name = io::printable(&file.file_name().unwrap_or_default().to_string_lossy());
    Ok(OpenPhoto { file: file.into(), name, photo: Arc::new(Photo::read(file)?) })
}
