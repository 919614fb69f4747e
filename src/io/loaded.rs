//! A scene with all that was found beside it.

use std::path::{Path, PathBuf};

use glam::DVec3;

use super::{DEMO, Decoded, Facts, Up, blaming, cameras, demo, folder, printable};
use crate::{Camera, Result, Scene};

/// A scene with all that was found beside it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// A short name for titles: that of the file, or of the folder when the file's says nothing.
    pub name: String,
    /// The scene file that was read, also when a folder was named. The demo has none.
    pub file: Option<PathBuf>,
    /// The splats or triangles.
    pub scene: Scene,
    /// The dataset's cameras, if there are any.
    pub cameras: Vec<Camera>,
    /// The unit vector that points up: from the cameras, else from the file's hints, else by the format's habit.
    pub up: DVec3,
    /// The name of the file's format, with its version.
    pub format: String,
    /// The number of levels of detail, which is 1 unless the scene is streamed.
    pub levels: u32,
    /// The level that was loaded, where 0 is the finest.
    pub level: u32,
    /// Whatever was amiss without stopping the load.
    pub warnings: Vec<String>,
    /// Where the cameras were found, unless they were set.
    pub(super) cameras_file: Option<PathBuf>,
    /// What `up` was until the user had a say.
    pub(super) found_up: Up,
    pub(super) facts: Facts,
}

impl Loaded {
    pub(super) fn new(file: Option<PathBuf>, decoded: Decoded) -> Self {
        let warnings = warnings_about(&decoded);
        let Decoded { scene, facts, .. } = decoded;
        Self {
            name: file.as_deref().map_or(DEMO.into(), |file| printable(&folder::scene_name(file))),
            file,
            scene,
            cameras: Vec::new(),
            up: facts.up.direction,
            format: facts.format.clone(),
            levels: facts.levels,
            level: facts.level,
            warnings,
            cameras_file: None,
            found_up: facts.up.clone(),
            facts,
        }
    }

    /// The first dataset camera, unchanged; without one, a view of the whole subject at this size.
    pub fn first_view(&self, size: [u32; 2]) -> Result<Camera> {
        match self.cameras.first() {
            Some(camera) => Ok(camera.clone()),
            None => Camera::framing(self.scene.extent(), self.up, Camera::DEFAULT_FOV, size),
        }
    }

    /// Replaces the cameras, and with them the up direction.
    pub(crate) fn set_cameras(&mut self, cameras: Vec<Camera>) {
        let from_cameras = cameras::common_up(&cameras).map(|up| Up::new(up, "the cameras"));
        self.found_up = from_cameras.unwrap_or_else(|| self.facts.up.clone());
        (self.up, self.cameras, self.cameras_file) = (self.found_up.direction, cameras, None);
    }

    pub(super) fn find_cameras(&mut self) -> Result<()> {
        let Some(file) = &self.file else {
            self.set_cameras(blaming(Path::new(DEMO), || cameras::parse(demo::CAMERAS))?);
            return Ok(());
        };
        cameras::find_for(file).give_to(self);
        Ok(())
    }
}

/// The reader's warnings, and those that any format can call for.
fn warnings_about(Decoded { scene, facts, overfull, .. }: &Decoded) -> Vec<String> {
    let mut warnings: Vec<_> = facts.warnings.iter().map(|warning| printable(warning)).collect();
    let (dropped, offered) = (scene.dropped(), scene.offered());
    if dropped > 0 {
        let things = if scene.is_mesh() { "triangles" } else { "splats" };
        warnings.push(format!("{dropped} of {offered} {things} were dropped: {}", scene.dropped_by_cause()));
    } else if offered == 0 {
        warnings.push("the scene holds no splats or triangles".into());
    }
    if facts.flat {
        warnings.push("these are flat 2D Gaussians; drawing them as thin 3D ones is approximate".into());
    }
    if *overfull > 0 {
        warnings.push(format!("{overfull} of {offered} splats have an opacity above 1, and are drawn with 1"));
    }
    if let Some([red, green, blue]) = facts.background.filter(|&color| color != [0.0; 3]) {
        warnings.push(format!("the scene was trained against a colour; --background {red},{green},{blue} gives it"));
    }
    warnings
}
