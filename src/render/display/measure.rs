//! Reduces frames to figures on the GPU, and brings those back without waiting.

use std::mem::offset_of;

use wgpu::BindingResource::TextureView;

use crate::gpu::{Gpu, Job, Kernel, Readback, Shader};
use crate::render::frame::{Frame, decode};
use crate::{Difference, Heatmap, Result, View};

/// The side of the square of pixels that one workgroup reduces.
const BLOCK_SIDE: u32 = 64;
const HISTOGRAM_BYTES: u64 = (Heatmap::BINS * size_of::<u32>()) as u64;

/// What to find out about one frame, or two of one size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MeasureRequest {
    /// The difference between the first frame's colours and the last's.
    pub difference: bool,
    /// The range of the values of all the frames, which are of this view.
    pub fit: Option<View>,
    /// The value of this view, in the frame with this index, at this pixel.
    pub probe: Option<(View, usize, [u32; 2])>,
}

/// `None` for what was not requested.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MeasureResults {
    pub difference: Option<Difference>,
    pub fit: Option<Fit>,
    pub probed: Option<(View, [f64; 3])>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fit {
    /// What [`Heatmap::fitted`] gives.
    pub heatmap: Heatmap,
    /// Whether every value was zero, so that there was nothing to fit to.
    pub is_empty: bool,
}

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct MeasureUniforms {
    probed_pixel: [u32; 2],
    channels: u32,
    padding: u32,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Totals {
    squared_error_low: u32,
    squared_error_high: u32,
    max_error: u32,
    differing: u32,
    probed: [f32; 4],
}

pub(crate) struct Measure {
    gpu: Gpu,
    difference: Kernel,
    histogram: Kernel,
    probe: Kernel,
    params: wgpu::Buffer,
    totals: wgpu::Buffer,
    readback: Readback,
    /// Separate from the totals, since they are large and seldom needed.
    bins: wgpu::Buffer,
    bins_readback: Readback,
    /// The request in flight, and the number of pixels that it covers.
    pending: Option<(MeasureRequest, u64)>,
}

impl Measure {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let shader =
            Shader::new("stage/measure").constant("BLOCK_SIDE", BLOCK_SIDE).constant("BIN_SHIFT", Heatmap::BIN_SHIFT);
        Self {
            gpu: gpu.clone(),
            difference: Kernel::new(gpu, &shader, "difference"),
            histogram: Kernel::new(gpu, &shader, "histogram"),
            probe: Kernel::new(gpu, &shader, "probe"),
            params: gpu.uniform("params", &MeasureUniforms::default()),
            totals: gpu.storage("totals", size_of::<Totals>() as u64),
            readback: Readback::new(gpu, size_of::<Totals>() as u64),
            bins: gpu.storage("bins", HISTOGRAM_BYTES),
            bins_readback: Readback::new(gpu, HISTOGRAM_BYTES),
            pending: None,
        }
    }

    /// Whether results are pending. Nothing more may be recorded until [`Measure::take`] has returned them.
    pub(crate) fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    /// Records the work for `request`. The encoder must then be submitted.
    pub(crate) fn record(&mut self, encoder: &mut wgpu::CommandEncoder, frames: &[&Frame], request: MeasureRequest) {
        let size = frames[0].size();
        let blocks = size.map(|side| side.div_ceil(BLOCK_SIDE));
        let job = |kernel: &Kernel, first, second, workgroups| {
            let bindings = [
                ("params", self.params.as_entire_binding()),
                ("bins", self.bins.as_entire_binding()),
                ("first", TextureView(first)),
                ("second", TextureView(second)),
                ("totals", self.totals.as_entire_binding()),
            ];
            kernel.job(&bindings, workgroups)
        };
        let mut jobs = Vec::new();
        if request.difference {
            jobs.push(job(&self.difference, frames[0].color(), frames[frames.len() - 1].color(), blocks));
        }
        if let Some(view) = request.fit {
            self.gpu.queue().write_buffer(
                &self.params,
                offset_of!(MeasureUniforms, channels) as u64,
                bytemuck::bytes_of(&(view.channels() as u32)),
            );
            encoder.clear_buffer(&self.bins, 0, None);
            jobs.extend(frames.iter().map(|frame| job(&self.histogram, frame.values(), frame.values(), blocks)));
        }
        if let Some((_, index, pixel)) = request.probe {
            self.gpu.queue().write_buffer(&self.params, 0, bytemuck::bytes_of(&pixel));
            jobs.push(job(&self.probe, frames[index].values(), frames[index].values(), [1, 1]));
        }

        encoder.clear_buffer(&self.totals, 0, None);
        Job::from_iter(jobs).record(&mut encoder.begin_compute_pass(&Default::default()));
        encoder.copy_buffer_to_buffer(&self.totals, 0, self.readback.buffer(), 0, size_of::<Totals>() as u64);
        self.readback.request(encoder);
        if request.fit.is_some() {
            encoder.copy_buffer_to_buffer(&self.bins, 0, self.bins_readback.buffer(), 0, HISTOGRAM_BYTES);
            self.bins_readback.request(encoder);
        }
        self.pending = Some((request, u64::from(size[0]) * u64::from(size[1])));
    }

    /// Measures two frames of one size, and waits for that.
    pub(crate) fn difference(&mut self, frames: [&Frame; 2]) -> Result<Difference> {
        let mut encoder = self.gpu.encoder();
        self.record(&mut encoder, &frames, MeasureRequest { difference: true, ..MeasureRequest::default() });
        self.gpu.queue().submit([encoder.finish()]);
        loop {
            self.gpu.finish()?;
            // Another thread's poll may still be delivering it.
            if let Some(difference) = self.take()?.and_then(|results| results.difference) {
                return Ok(difference);
            }
        }
    }

    /// The results, if they had arrived when the device was last polled.
    pub(crate) fn take(&mut self) -> Result<Option<MeasureResults>> {
        let has_arrived = |(request, _): &mut (MeasureRequest, u64)| {
            self.readback.has_arrived() && (request.fit.is_none() || self.bins_readback.has_arrived())
        };
        let Some((request, pixels)) = self.pending.take_if(has_arrived) else { return Ok(None) };
        let totals: Totals = self.readback.take(&self.gpu)?[0];
        let squared_error = u64::from(totals.squared_error_high) << 32 | u64::from(totals.squared_error_low);
        let difference = Difference::from_sums(pixels, squared_error, totals.max_error as u8, totals.differing.into());
        let fit = |view| {
            let bins: Vec<u32> = self.bins_readback.take(&self.gpu)?;
            Ok(Fit { heatmap: Heatmap::of_histogram(view, &bins), is_empty: bins.iter().all(|&count| count == 0) })
        };
        Ok(Some(MeasureResults {
            difference: request.difference.then_some(difference),
            fit: request.fit.map(fit).transpose()?,
            probed: request.probe.map(|(view, ..)| (view, decode(view, totals.probed))),
        }))
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::{Camera, GpuOptions, GpuScene, Options, Renderer, Scene};

    #[test]
    fn an_index_is_put_together_from_two_floats() {
        let index = |red, green| decode(View::LastSplat, [red, green, 0.0, 0.0])[0];
        assert_eq!([index(0.0, 0.0), index(0.0, 1.0), index(2.0, 256.0)], [-1.0, 65535.0, 16_777_217.0]);
    }

    #[test]
    fn squared_errors_are_summed_beyond_32_bits() {
        let gpu = Gpu::new(&GpuOptions { portable: true, ..GpuOptions::default() }).unwrap();
        let (mut renderer, scene) = (Renderer::new(&gpu), GpuScene::upload(&gpu, &Scene::new(0).unwrap()).unwrap());
        let camera = Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::Y, 50.0, [1000, 645]).unwrap();
        let [black, white] = [0.0, 1.0].map(|level| {
            let (mut frame, options) =
                (Frame::new(&gpu), Options { background: Some([level; 3]), ..Options::default() });
            renderer.draw_complete(&mut frame, &scene, &camera, &options).unwrap();
            frame
        });
        let Difference { psnr, max_error, differing_pixels, .. } =
            Measure::new(&gpu).difference([&black, &white]).unwrap();
        assert_eq!((psnr, max_error, differing_pixels), (Some(0.0), 255, 1.0));
    }
}
