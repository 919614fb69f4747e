//! Work that would stall the window. Each piece runs on a thread of its own, and reports to the event loop.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;

use glam::{DVec3, UVec2, Vec2};
use winit::event_loop::EventLoopProxy;
use winit::window::Window;

use super::FirstView;
use super::state::OpenScene;
use crate::io::{self, Progress};
use crate::render::Download;
use crate::{Camera, Error, Gpu, GpuScene, Options, Result, Scene, reference};

pub(super) enum Finished {
    /// The progress tells which load this was.
    Load(Arc<Progress>, Result<Box<Opened>>),
    Dialog(Option<PathBuf>),
    Pick(Arc<Scene>, Option<DVec3>),
    Save(Result<PathBuf>),
}

pub(super) struct Opened {
    pub scene: OpenScene,
    pub on_gpu: GpuScene,
    pub warnings: Vec<String>,
}

pub(super) struct Tasks {
    gpu: Gpu,
    proxy: EventLoopProxy<Finished>,
    dialog: Option<JoinHandle<()>>,
    saves: Vec<JoinHandle<()>>,
}

impl Tasks {
    pub(super) fn new(gpu: Gpu, proxy: EventLoopProxy<Finished>) -> Self {
        Self { gpu, proxy, dialog: None, saves: Vec::new() }
    }

    fn spawn(&self, work: impl FnOnce() -> Finished + Send + 'static) -> JoinHandle<()> {
        let proxy = self.proxy.clone();
        // Sending fails only once the window has closed.
        std::thread::spawn(move || drop(proxy.send_event(work())))
    }

    pub(super) fn load(&self, path: PathBuf, first_view: FirstView) -> Arc<Progress> {
        let progress = Arc::new(Progress::default());
        let (gpu, shared) = (self.gpu.clone(), Arc::clone(&progress));
        self.spawn(move || {
            let opened = open(&gpu, &path, &shared, first_view);
            Finished::Load(shared, opened)
        });
        progress
    }

    /// Shows the system's file dialog, unless it is already up.
    pub(super) fn browse(&mut self, parent: &Window) {
        if self.dialog.as_ref().is_none_or(JoinHandle::is_finished) {
            let choice = rfd::AsyncFileDialog::new().set_title("Open a scene").set_parent(parent).pick_file();
            self.dialog = Some(self.spawn(|| Finished::Dialog(pollster::block_on(choice).map(PathBuf::from))));
        }
    }

    /// Finds the surface seen at `place`, from 0 to 1 across and down the picture.
    pub(super) fn pick(&self, scene: Arc<Scene>, camera: Camera, options: Options, place: Vec2) {
        self.spawn(move || {
            let point = surface_point(&scene, &camera, &options, place);
            Finished::Pick(scene, point)
        });
    }

    /// Saves a picture in the working folder.
    pub(super) fn save(&mut self, download: Download) {
        self.saves.retain(|save| !save.is_finished());
        self.saves.push(self.spawn(|| {
            let size = download.size;
            Finished::Save(download.into_rgb8().and_then(|rgb8| save_under_new_name(Path::new("."), size, &rgb8)))
        }));
    }
}

impl Drop for Tasks {
    /// Closing the window must not lose a picture that is still being written.
    fn drop(&mut self) {
        self.saves.drain(..).for_each(|save| drop(save.join()));
    }
}

fn open(gpu: &Gpu, path: &Path, progress: &Progress, first_view: FirstView) -> Result<Box<Opened>> {
    let mut loaded = io::load(path, progress)?;
    let first_view = first_view(&mut loaded)?;
    let on_gpu = GpuScene::upload(gpu, &loaded.scene)?;
    let scene = OpenScene::new(loaded.name, loaded.scene, loaded.cameras, loaded.up, first_view);
    Ok(Box::new(Opened { scene, on_gpu, warnings: loaded.warnings }))
}

fn surface_point(scene: &Scene, camera: &Camera, options: &Options, place: Vec2) -> Option<DVec3> {
    let size = UVec2::new(camera.width, camera.height);
    let pixel = (place * size.as_vec2()).as_uvec2().min(size - 1);
    reference::surface_point(scene, camera, options, pixel.into())
}

fn save_under_new_name(folder: &Path, size: [u32; 2], rgb8: &[u8]) -> Result<PathBuf> {
    let mut number = 0;
    let path = loop {
        number += 1;
        let path = folder.join(format!("splatscope-{number:03}.png"));
        let path = std::path::absolute(&path).unwrap_or(path);
        // Creating the file claims the name, even against another window.
        match File::create_new(&path) {
            Ok(_) => break path,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(Error::File { path, cause: error.to_string() }),
        }
    };
    io::save_png(&path, size, rgb8).inspect_err(|_| drop(std::fs::remove_file(&path)))?;
    Ok(path)
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;
    use crate::Splat;

    #[test]
    fn a_pick_finds_the_splat_under_the_pointer() {
        let (mut scene, center) = (Scene::new(0).unwrap(), DVec3::new(1.0, 2.0, 3.0));
        scene.push(Splat::new(center, Vec3::splat(0.1), Quat::IDENTITY, 1.0, Vec3::ONE), &[]);
        // The splat is 4 ahead and 2 to the right, where the picture is 8 wide.
        let eye = DVec3::new(-3.0, 2.0, 5.0);
        let camera = Camera::look_at(eye, eye + DVec3::X, DVec3::NEG_Y, 90.0, [400, 400]).unwrap();
        let pick = |x, y| surface_point(&scene, &camera, &Options::default(), Vec2::new(x, y));
        assert!(pick(0.75, 0.5).unwrap().distance(center) < 0.02);
        assert_eq!(pick(1.0, 1.0), None);
    }

    #[test]
    fn a_screenshot_never_replaces_a_file() {
        let folder = tempfile::tempdir().unwrap();
        let taken = folder.path().join("splatscope-001.png");
        std::fs::write(&taken, "precious").unwrap();
        let saved = save_under_new_name(folder.path(), [1, 1], &[1, 2, 3]).unwrap();
        assert_eq!(saved, folder.path().join("splatscope-002.png"));
        assert_eq!(image::open(saved).unwrap().into_rgb8().into_raw(), [1, 2, 3]);
        assert_eq!(std::fs::read_to_string(taken).unwrap(), "precious");
        let error = save_under_new_name(&folder.path().join("missing"), [1, 1], &[0; 3]).unwrap_err();
        assert!(error.to_string().contains("missing"));
    }
}
