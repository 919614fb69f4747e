//! The splats behind one pixel of a scene that is not held, for picking a point on it.

use glam::UVec2;

use super::levels::Levels;
use super::select::Selection;
use crate::page::Visibility;
use crate::{Camera, Options, Result, Scene};

/// Enough to place a surface within a few pixels.
const BUDGET: u64 = 1 << 20;

impl Levels {
    /// A scene that looks about the same at this pixel. It waits for no download.
    pub(crate) fn scene_at(&self, camera: &Camera, options: &Options, pixel: [u32; 2]) -> Result<Scene> {
        let (options, origin, pixel) =
            (&options.resolve(camera, self.properties)?, self.extent.center, UVec2::from(pixel));
        let selection = Selection::new(self, camera, options, BUDGET);
        let cut = selection.run(&mut |nodes| self.missing_chunk(nodes[0]).is_none())?;
        let mut scene = Scene::new(self.packing.sh_degree)?;
        scene.flat = self.properties.flat;
        for page in self.pages_in_view(&cut.in_view, &Visibility::new(camera, options, origin, [pixel, pixel + 1]))? {
            Self::unpack(&self.read(page.first_page)?, origin, &mut scene);
        }
        Ok(scene)
    }
}
