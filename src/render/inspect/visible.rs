//! Finds the splats that show in a region.

use crate::render::pipeline::variant::Output;
use crate::render::{GpuScene, Renderer};
use crate::{Camera, Options, Order, Result};

impl Renderer {
    /// A bit for each file index: whether, in the global order, that splat adds at least 1/255 to a pixel of `region`.
    pub(crate) fn visible_bits(
        &mut self,
        scene: &GpuScene,
        camera: &Camera,
        options: &Options,
        region: [u32; 4],
    ) -> Result<Vec<u32>> {
        let options = scene.resolve(camera, options)?.with_order(Order::Global);
        let mut words = vec![0; scene.file_rows.div_ceil(32) as usize];
        let of_bands: Vec<u32> = self.probe(scene, camera, &options, Output::Visible, region)?;
        for band in of_bands.chunks(words.len().max(1)) {
            words.iter_mut().zip(band).for_each(|(word, of_band)| *word |= of_band);
        }
        Ok(words)
    }
}
