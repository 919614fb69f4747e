//! Reads scenes and cameras, and writes pictures.
//!
//! A scene format is one reader that returns a `Decoded`, and one signature in `detect`.

mod cameras;
mod demo;
mod detect;
mod json;
mod mask;
mod mesh;
mod off;
mod ply;
mod progress;
mod save;
mod sog;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Context, ensure};
use glam::DVec3;

pub use self::cameras::read_cameras;
pub use self::mask::read_mask;
pub use self::progress::Progress;
pub(crate) use self::save::{check_writable, save_npy, save_png, save_png_with_alpha};
use crate::{Camera, Error, Result, Scene};

/// The path that stands for the built-in scene.
pub(crate) const DEMO: &str = "demo";
/// Trainers keep the frame of their COLMAP model, in which +Y mostly points down.
const USUAL_UP: DVec3 = DVec3::NEG_Y;
/// Modelling programs keep +Y up.
const MESH_UP: DVec3 = DVec3::Y;

/// A scene with all that was found beside it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// A short name for titles: that of the file, or of the folder when the file's says nothing.
    pub name: String,
    /// The splats or triangles.
    pub scene: Scene,
    /// The dataset's cameras, if there are any.
    pub cameras: Vec<Camera>,
    /// The unit vector that points up: from the cameras, else by the format's habit.
    pub up: DVec3,
    /// The name of the file's format.
    pub format: String,
    /// Whatever was amiss without stopping the load.
    pub warnings: Vec<String>,
}

impl Loaded {
    /// The first dataset camera, unchanged; without one, a view of the whole subject at this size.
    pub fn first_view(&self, size: [u32; 2]) -> Result<Camera> {
        match self.cameras.first() {
            Some(camera) => Ok(camera.clone()),
            None => Camera::framing(self.scene.extent(), self.up, Camera::DEFAULT_FOV, size),
        }
    }

    /// Replaces the cameras, and with them the up direction.
    pub(crate) fn set_cameras(&mut self, cameras: Vec<Camera>) {
        self.up = cameras::common_up(&cameras).unwrap_or(self.up);
        self.cameras = cameras;
    }

    fn new(name: String, Decoded { scene, format }: Decoded) -> Self {
        let mut warnings = Vec::new();
        let (dropped, offered) = (scene.dropped(), scene.dropped() + scene.len());
        if dropped > 0 && scene.is_mesh() {
            warnings.push(format!("{dropped} of {offered} triangles were dropped for a NaN or an infinite value"));
        } else if dropped > 0 {
            warnings.push(format!(
                "{dropped} of {offered} splats were dropped for a NaN, an infinite value or a zero rotation"
            ));
        } else if offered == 0 {
            warnings.push("the scene holds no splats or triangles".into());
        }
        let up = if scene.is_mesh() { MESH_UP } else { USUAL_UP };
        Self { name, scene, cameras: Vec::new(), up, format: format.into(), warnings }
    }
}

/// Loads a scene file, a folder that holds one scene, or the built-in scene `demo`.
///
/// The format is told by content. A `cameras.json` beside the scene is loaded with it.
pub fn load(path: &Path, progress: &Progress) -> Result<Loaded> {
    progress.report(0.0)?;
    let loaded = if path.as_os_str() == DEMO { load_demo()? } else { load_file(path, progress)? };
    progress.report(1.0)?;
    Ok(loaded)
}

fn load_demo() -> Result<Loaded> {
    let mut loaded = Loaded::new(DEMO.into(), Decoded { scene: demo::scene()?, format: "built-in" });
    loaded.set_cameras(blaming(Path::new(DEMO), || cameras::parse(demo::CAMERAS))?);
    Ok(loaded)
}

fn load_file(path: &Path, progress: &Progress) -> Result<Loaded> {
    let file = blaming(path, || detect::scene_file(path))?;
    let decoded = blaming(&file, || detect::reader(&file)?(&file, progress))?;
    let mut loaded = Loaded::new(scene_name(&file), decoded);
    let beside = file.with_file_name("cameras.json");
    if beside.is_file() {
        match read_cameras(&beside) {
            Ok(cameras) => loaded.set_cameras(cameras),
            Err(error) => loaded.warnings.push(format!("the cameras were left out: {error}")),
        }
    }
    Ok(loaded)
}

fn scene_name(file: &Path) -> String {
    let is_index = file.file_name().is_some_and(|name| sog::INDEX_NAMES.iter().any(|index| name == *index));
    let folder = folder_of(file).canonicalize().ok().filter(|_| is_index);
    let name = folder.as_deref().and_then(Path::file_name).or(file.file_name());
    printable(&name.unwrap_or_default().to_string_lossy())
}

/// What a scene reader returns.
struct Decoded {
    scene: Scene,
    format: &'static str,
}

/// Makes room for `count` more splats, once the file has shown that it holds them.
fn reserve(scene: &mut Scene, count: u64) -> anyhow::Result<()> {
    let total = count.saturating_add((scene.splats().len() + scene.dropped()) as u64);
    ensure!(total <= u32::MAX.into(), "{total} splats are more than the limit of {}", u32::MAX);
    scene.reserve(count as usize).ok().with_context(|| format!("there is not enough memory for {total} splats"))
}

/// A colour channel from its degree-0 coefficient.
fn color_from_dc(dc: f32) -> f32 {
    0.5 + 0.282_094_8 * dc
}

/// How many coefficients above degree 0 each channel has.
fn sh_coefficients(degree: u32) -> usize {
    (degree as usize + 1).pow(2) - 1
}

/// Runs `work`, and lays its failure on `path` unless it already names a file or was cancelled.
fn blaming<T>(path: &Path, work: impl FnOnce() -> anyhow::Result<T>) -> Result<T> {
    work().map_err(|error| {
        let cause = printable(&format!("{error:#}"));
        match error.downcast() {
            Ok(error @ (Error::File { .. } | Error::Cancelled)) => error,
            _ => Error::File { path: path.into(), cause },
        }
    })
}

/// Text from a file, without the control characters that a terminal would obey.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
