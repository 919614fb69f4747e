//! Runs the frame's stages over part of a picture, and reads back a report in place of the pixels.

use super::bands::Bands;
use super::buffers::{ENTRIES, VISIBLE};
use super::pipeline::{LOOPING_WORKGROUPS, Pipeline};
use super::renderer::exceeds;
use super::uniforms::FrameUniforms;
use super::variant::{Measuring, Variant};
use super::{Frame, FrameStats, GpuScene, Renderer};
use crate::error::require;
use crate::gpu::{Kernel, Readback};
use crate::options::Resolved;
use crate::parallel::WORKGROUP;
use crate::{Camera, Result};

impl Renderer {
    /// The records of each band that covers `[x, y, width, height]`: the cost of each visible splat, or a sample for
    /// each entry of the tile lists.
    pub(super) fn probe<Record: bytemuck::Pod>(
        &mut self,
        scene: &GpuScene,
        camera: &Camera,
        options: &Resolved,
        measuring: Measuring,
        region: [u32; 4],
    ) -> Result<Vec<Record>> {
        let corners @ [left, top, right, bottom] = corners_within(camera, region)?;
        let (gpu, variant) = (self.gpu.clone(), Variant::new(camera, options).probing(measuring));
        let target = Frame::blind_target(&gpu, [camera.width, camera.height], options)?;
        let (mut bands, mut records) = (Bands::covering([left, top], [right, bottom]), Vec::new());
        while let Some(&band) = bands.list.last() {
            self.grow_buffers(scene)?;
            let pipeline = Pipeline::new(&gpu, self.kernels.get(variant), &self.buffers, scene, variant, &target)?;
            let uniforms = FrameUniforms::new(scene, camera, options, band, self.buffers.capacity);
            let needed = self.submit(&pipeline, &uniforms, band, false).collect(&gpu, &mut FrameStats::default())?;
            if exceeds(needed, self.buffers.capacity) {
                self.make_room(&mut bands, band, needed)?;
                continue;
            }
            bands.list.pop();

            let (len, workgroups) = match measuring {
                Measuring::Costs => (needed[VISIBLE], variant.rasterizers(Bands::largest(target.size))),
                _ => (needed[ENTRIES], [needed[ENTRIES].div_ceil(WORKGROUP).min(LOOPING_WORKGROUPS), 1]),
            };
            if len == 0 {
                continue;
            }
            let bytes = u64::from(len) * size_of::<Record>() as u64;
            let (report, region) = (gpu.storage("report", bytes), gpu.uniform("region", &corners));
            let own = Kernel::bind([
                ("report", &report),
                ("region", &region),
                ("schedule", &pipeline.schedule),
                ("file_indices", &scene.file_indices),
            ]);
            let job =
                self.kernels.get(variant).rasterize.job(&[&own[..], &self.buffers.bindings()].concat(), workgroups);
            gpu.check()?;
            records.append(&mut Readback::fetch(&gpu, bytes, |encoder, readback| {
                job.record(&mut encoder.begin_compute_pass(&Default::default()));
                encoder.copy_buffer_to_buffer(&report, 0, readback, 0, bytes);
            })?);
        }
        Ok(records)
    }
}

/// The first pixel of a region, and one past its last.
fn corners_within(camera: &Camera, [x, y, width, height]: [u32; 4]) -> Result<[u32; 4]> {
    require!(width > 0 && height > 0, "a region must be at least 1x1 pixels, not {width}x{height}");
    let (right, bottom) = (x.saturating_add(width), y.saturating_add(height));
    require!(
        right <= camera.width && bottom <= camera.height,
        "{} outside the picture, which is {}x{}; pixels count from 0,0 at the top left",
        match (width, height) {
            (1, 1) => format!("pixel {x},{y} is"),
            _ => format!("the region of {width}x{height} at {x},{y} reaches"),
        },
        camera.width,
        camera.height
    );
    Ok([x, y, right, bottom])
}
