//! Many pictures of one scene.

use super::frame::check_picture_size;
use super::{GpuScene, Renderer};
use crate::{Camera, Error, Options, Picture, Result};

impl Renderer {
    /// Draws a picture for each camera with its own options, so each has its own lens, size, background and mask.
    ///
    /// All are checked before any is drawn. A picture is drawn when the iterator is asked for it, so a caller can
    /// save each in turn, show progress, or stop.
    pub fn render_all(
        &mut self,
        scene: &GpuScene,
        shots: impl IntoIterator<Item = (Camera, Options)>,
    ) -> Result<impl ExactSizeIterator<Item = Result<Picture>>> {
        let shots: Vec<_> = shots.into_iter().collect();
        for (index, (camera, options)) in shots.iter().enumerate() {
            let with_index = |cause| if shots.len() > 1 { format!("camera {index}: {cause}") } else { cause };
            let checked = scene.resolve(camera, options).and(check_picture_size([camera.width, camera.height]));
            checked.map_err(|error| match error {
                Error::Invalid(cause) => Error::Invalid(with_index(cause)),
                Error::TooLarge(cause) => Error::TooLarge(with_index(cause)),
                other => other,
            })?;
        }
        Ok(shots.into_iter().map(move |(camera, options)| self.render(scene, &camera, &options)))
    }
}
