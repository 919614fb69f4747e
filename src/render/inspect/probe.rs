//! Runs the frame's stages over part of a picture, and reads back a report in place of the pixels.

use std::sync::Arc;

use crate::error::require;
use crate::gpu::{Job, Kernel, Readback};
use crate::options::Resolved;
use crate::page::Frustum;
use crate::parallel::WORKGROUP;
use crate::render::pipeline::BoundStages;
use crate::render::pipeline::bands::{Bands, Split, TileRange};
use crate::render::pipeline::uniforms::{Counters, FrameUniforms, Passes};
use crate::render::pipeline::usage::{ENTRIES, RECORDS, Usage};
use crate::render::pipeline::variant::LOOPING_WORKGROUPS;
use crate::render::pipeline::variant::{Output, Variant};
use crate::render::submit::budget::Headroom;
use crate::render::submit::draw::{Layer, Piece};
use crate::render::{Frame, GpuScene, Renderer};
use crate::{Camera, Result, View};

impl Renderer {
    /// The records of each band that covers `[x, y, width, height]`: the cost of each visible splat, a bit for each
    /// file index, or a sample for each entry of the tile lists.
    pub(crate) fn probe<Record: bytemuck::Pod>(
        &mut self,
        scene: &GpuScene,
        camera: &Camera,
        options: &Resolved,
        output: Output,
        region: [u32; 4],
    ) -> Result<Vec<Record>> {
        self.check_owner("scene", &scene.gpu)?;
        let region_buffer = self.gpu.uniform("region", &corners_within(camera, region)?);
        // A report has colours, where the view might have put normals, and is of the splats in the file.
        let mut options = options.with_view(View::Color);
        options.given.budget = None;
        let mut records = Vec::new();
        scene.in_passes(camera, &options, TileRange::covering(region), &mut |scene, tiles| {
            records.append(&mut self.probe_tiles(scene, camera, &options, output, &region_buffer, tiles)?);
            Ok(())
        })?;
        Ok(records)
    }

    fn probe_tiles<Record: bytemuck::Pod>(
        &mut self,
        scene: &GpuScene,
        camera: &Camera,
        options: &Resolved,
        output: Output,
        region: &wgpu::Buffer,
        tiles: TileRange,
    ) -> Result<Vec<Record>> {
        let variant = Variant::new(camera, options).probing(output);
        let target = Frame::target_without_picture(scene, [camera.width, camera.height], options)?;
        let mut uniforms = FrameUniforms::new(scene, camera, options, &target);
        uniforms.needs_file_indices = 1;
        let (mut bands, mut records) = (Bands::new(tiles), Vec::new());
        while let Some(&slice) = bands.slices.last() {
            self.grow_buffers(variant.needs(options.has_global_keys()))?;
            let stages = self.bind_stages(scene, variant, &target)?;
            let layer = Layer {
                stages: Arc::clone(&stages),
                uniforms,
                frustum: Frustum::new(camera, options),
                page_workgroups: scene.workgroups.clone(),
                is_shown: false,
            };
            let submission = self.submitter.submit(Piece { layer: layer.into(), slice, only_counts: false });
            let (allowed, passes) = (submission.allowed, submission.passes);
            let (mut usage, _) = self.submitter.collect(submission)?;
            let mut report = Vec::new();
            if usage.fits(allowed) {
                let entries = usage.counts[ENTRIES];
                let (len, workgroups) = match output {
                    Output::Costs => (usage.counts[RECORDS], variant.rasterizers(&self.gpu, slice.tiles.size)),
                    Output::Visible => (scene.file_rows.div_ceil(32), variant.rasterizers(&self.gpu, slice.tiles.size)),
                    _ => (entries, [entries.div_ceil(WORKGROUP).min(LOOPING_WORKGROUPS), 1]),
                };
                (report, usage) = self.report(&stages, region, len, workgroups, passes)?;
            }
            if usage.fits(allowed) {
                bands.slices.pop();
                records.append(&mut report);
            } else {
                // A report has a record for each splat of the band, so the band is cut and not the slice.
                let (Split::Band(pieces) | Split::Slice(pieces)) =
                    self.submitter.budget.grow_or_split(slice, variant.cost(), usage, Headroom::Blocking)?;
                bands.split(slice, Split::Band(pieces));
            }
        }
        Ok(records)
    }

    /// Runs the kernel that stands in for the rasterizer. Returns its `len` records, and the usage with its passes.
    fn report<Record: bytemuck::Pod>(
        &mut self,
        stages: &BoundStages,
        region: &wgpu::Buffer,
        len: u32,
        workgroups: [u32; 2],
        [submission, earlier_passes]: Passes,
    ) -> Result<(Vec<Record>, Usage)> {
        if len == 0 {
            return Ok(Default::default());
        }
        let (gpu, buffers, bytes) = (&self.gpu, &stages.buffers, u64::from(len) * size_of::<Record>() as u64);
        let report = gpu.allocate("a report on these splats", || gpu.storage("report", bytes))?;
        let own = Kernel::bind([("report", &report), ("region", region), ("schedule", &stages.schedule)]);
        let kernel = &self.compiler.get(stages.variant).rasterize;
        let job = kernel.job(&[&own[..], &buffers.bindings()].concat(), workgroups);
        let job = Job::from_iter([job, stages.end_pass.clone()]);
        let records = Readback::fetch(gpu, bytes, |encoder, readback| {
            job.record(&mut encoder.begin_compute_pass(&Default::default()));
            encoder.copy_buffer_to_buffer(&report, 0, readback, 0, bytes);
        })?;
        let counters: Vec<Counters> = Readback::fetch(gpu, size_of::<Counters>() as u64, |encoder, readback| {
            encoder.copy_buffer_to_buffer(&buffers.counters, 0, readback, 0, size_of::<Counters>() as u64);
        })?;
        Ok((records, counters[0].usage(gpu, [submission, earlier_passes + 1])?))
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
