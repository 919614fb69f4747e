//! Opens the photo that the picture is compared with, and the next one when the user goes to its camera.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Engine;
use crate::analysis::Photo;
use crate::io::{self, Photos};
use crate::viewer::layout::Framing;
use crate::viewer::settings::Against;
use crate::viewer::state::{OpenPhoto, Severity};
use crate::{Camera, Result};

/// A folder of photos that are named after the dataset's cameras.
#[derive(Clone, PartialEq)]
pub(super) struct Album {
    folder: PathBuf,
    /// The camera whose photo was last looked for.
    camera: usize,
}

impl Engine {
    /// Opens a photo, at its camera if it is named after one. In a folder, it is that of the camera last chosen.
    pub(super) fn open_photo(&mut self, path: PathBuf) {
        let Some((open, shown)) = self.state.scene.as_ref().zip(self.state.layout()) else { return };
        let (cameras, chosen) = (open.cameras.clone(), open.camera_index.unwrap_or(0));
        let (own, scene) = (open.navigation.camera().clone(), Arc::downgrade(&open.splats));
        let read = move || {
            let album = album_of(&path, &cameras, chosen);
            let (photo, camera) = match &album {
                Some(album) if path.is_dir() => (album.read(&cameras)?, cameras[album.camera].clone()),
                Some(album) => (read(&path)?, cameras[album.camera].clone()),
                None => {
                    // A picture that was saved from the window has the window's shape, and not the camera's own.
                    let photo = read(&path)?;
                    let camera = if photo.photo.fit(&shown.camera).is_ok() { shown.camera } else { own };
                    (photo, camera)
                }
            };
            photo.photo.fit(&camera)?;
            Ok((photo, camera, album))
        };
        self.errands.spawn(read, move |engine, read| {
            let Some((photo, camera, album)) = engine.state.report(read) else { return };
            let Some(open) = engine.state.scene.as_mut().filter(|open| scene.as_ptr() == Arc::as_ptr(&open.splats))
            else {
                return;
            };
            open.take_view(&camera, Framing::Shape);
            open.camera_index = album.as_ref().map(|album| album.camera).or(open.camera_index);
            (engine.state.photo, engine.album) = (Some(photo), album);
            engine.state.settings.compare_with(Against::Photo);
        });
    }

    pub(super) fn follow_camera_with_photo(&mut self) {
        let (Some(album), Some(open)) = (&mut self.album, &self.state.scene) else { return };
        let is_comparing = self.state.settings.against() == Some(Against::Photo);
        let Some(index) = open.camera_index.filter(|&index| is_comparing && index != album.camera) else { return };
        (album.camera, self.state.photo) = (index, None);
        let (album, cameras) = (album.clone(), open.cameras.clone());
        let read = move || (album.read(&cameras).and_then(|open| open.photo.fit(&cameras[index]).map(|_| open)), album);
        self.errands.spawn(read, |engine, (photo, album)| match photo {
            _ if engine.album != Some(album) => {}
            Ok(photo) => engine.state.photo = Some(photo),
            Err(error) => engine.state.say(Severity::Note, error),
        });
    }
}

impl Album {
    fn read(&self, cameras: &[Camera]) -> Result<OpenPhoto> {
        read(&Photos::find(&self.folder, cameras).of(self.camera)?)
    }
}

/// The album that `path` is, open at the camera `chosen`, or that it is a photo in.
fn album_of(path: &Path, cameras: &[Camera], chosen: usize) -> Option<Album> {
    if path.is_dir() {
        return (!cameras.is_empty()).then(|| Album { folder: path.into(), camera: chosen });
    }
    // A camera's name may begin with folders.
    let mut folders = path.ancestors().skip(1).take(3).map(|folder| Path::new(".").join(folder));
    folders.find_map(|folder| {
        let is_it = |file: &PathBuf| file.file_name() == path.file_name() && io::is_same_file(file, path);
        let camera = Photos::find(&folder, cameras).files().position(|files| files.iter().any(is_it))?;
        Some(Album { folder, camera })
    })
}

fn read(file: &Path) -> Result<OpenPhoto> {
    let name = io::printable(&file.file_name().unwrap_or_default().to_string_lossy());
    Ok(OpenPhoto { name, photo: Arc::new(Photo::read(file)?) })
}
