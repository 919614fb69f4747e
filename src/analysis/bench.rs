//! Times a scene over its cameras.

use std::time::Instant;

use crate::error::require;
use crate::{Camera, Frame, FrameStats, Gpu, GpuScene, Options, Outcome, Renderer, Result};

/// Every time is in milliseconds: the median for each camera, averaged over the cameras.
pub(crate) struct Benchmark {
    /// The wall clock from the call to draw until the GPU has finished.
    pub(crate) frame_ms: f64,
    /// The median `frame_ms` of each camera.
    pub(crate) camera_ms: Vec<f64>,
    /// `None` on an adapter without timestamps.
    pub(crate) gpu_ms: Option<f64>,
    /// Empty on an adapter without timestamps.
    pub(crate) stages: Vec<(&'static str, f64)>,
    pub(crate) visible_splats: f64,
    pub(crate) tile_entries: f64,
    /// The buffers and textures that a frame needs, beside the scene.
    pub(crate) frame_bytes: u64,
}

impl Benchmark {
    /// Draws `rounds` frames from each camera, and calls `tick` with the frames done and their total.
    pub(crate) fn run(
        gpu: &Gpu,
        scene: &GpuScene,
        cameras: &[Camera],
        options: &Options,
        rounds: u32,
        mut tick: impl FnMut(u64, u64),
    ) -> Result<Self> {
        require!(rounds > 0 && !cameras.is_empty(), "a benchmark needs at least one camera and one frame");
        let (mut renderer, mut frame) = (Renderer::new(gpu), Frame::new(gpu));
        let has_timestamps = gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let (mut done, total) = (0, (1 + u64::from(rounds) * (1 + u64::from(has_timestamps))) * cameras.len() as u64);
        let mut sample = |rounds: u32, stage_timing: bool| -> Result<Samples> {
            renderer.set_stage_timing(stage_timing);
            let mut samples = vec![Vec::new(); cameras.len()];
            // The cameras take turns, so that no frame gains from the one before it.
            for _ in 0..rounds {
                for (camera, samples) in cameras.iter().zip(&mut samples) {
                    samples.push(time_frame(&mut renderer, &mut frame, scene, camera, options)?);
                    done += 1;
                    tick(done, total);
                }
            }
            Ok(Samples(samples))
        };
        // The first round compiles the shaders and grows the buffers.
        sample(1, false)?;
        let plain = sample(rounds, false)?;
        // Timestamps cost time, so they get rounds of their own.
        let timed = has_timestamps.then(|| sample(rounds, true)).transpose()?;
        let stages = timed.as_ref().map(Samples::stages).unwrap_or_default();
        Ok(Self {
            frame_ms: plain.average(|sample| sample.wall_ms),
            camera_ms: plain.medians(|sample| sample.wall_ms),
            gpu_ms: timed
                .filter(|_| !stages.is_empty())
                .map(|timed| timed.average(|sample| sample.stats.gpu_ms().unwrap_or(0.0))),
            stages,
            visible_splats: plain.average(|sample| sample.stats.visible_splats as f64),
            tile_entries: plain.average(|sample| sample.stats.tile_entries as f64),
            frame_bytes: renderer.gpu_bytes() + frame.gpu_bytes(),
        })
    }
}

/// Times one complete picture. A redraw after an overflow counts towards it.
fn time_frame(
    renderer: &mut Renderer,
    frame: &mut Frame,
    scene: &GpuScene,
    camera: &Camera,
    options: &Options,
) -> Result<Sample> {
    let start = Instant::now();
    loop {
        renderer.draw(frame, scene, camera, options)?;
        if let Some(Outcome::Complete(stats)) = renderer.wait(frame)? {
            return Ok(Sample { wall_ms: start.elapsed().as_secs_f64() * 1e3, stats });
        }
    }
}

#[derive(Clone)]
struct Sample {
    wall_ms: f64,
    stats: FrameStats,
}

/// The frames of each camera.
struct Samples(Vec<Vec<Sample>>);

impl Samples {
    fn medians(&self, measure: impl Fn(&Sample) -> f64) -> Vec<f64> {
        let median = |samples: &Vec<Sample>| {
            let mut values: Vec<f64> = samples.iter().map(&measure).collect();
            values.sort_by(f64::total_cmp);
            values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
        };
        self.0.iter().map(median).collect()
    }

    fn average(&self, measure: impl Fn(&Sample) -> f64) -> f64 {
        self.medians(measure).iter().sum::<f64>() / self.0.len() as f64
    }

    /// Each stage's time, in the order of the frame. A stage that ran several times is summed.
    fn stages(&self) -> Vec<(&'static str, f64)> {
        let mut stages: Vec<(&'static str, f64)> = Vec::new();
        for &(name, _) in self.0.iter().flatten().flat_map(|sample| &sample.stats.stages) {
            if stages.iter().all(|stage| stage.0 != name) {
                let time = |sample: &Sample| {
                    sample.stats.stages.iter().filter(|stage| stage.0 == name).map(|stage| stage.1).sum()
                };
                stages.push((name, self.average(time)));
            }
        }
        stages
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(wall_ms: f64) -> Sample {
        let stages = vec![("sort", wall_ms), ("blend", 1.0), ("blend", 2.0)];
        Sample { wall_ms, stats: FrameStats { visible_splats: 0, tile_entries: 0, bands: 2, stages } }
    }

    #[test]
    fn a_time_is_the_mean_of_the_cameras_medians() {
        let samples = Samples(vec![[90.0, 1.0, 2.0].map(sample).into(), [7.0, 3.0, 5.0, 80.0].map(sample).into()]);
        assert_eq!(samples.medians(|sample| sample.wall_ms), [2.0, 6.0]);
        assert_eq!(samples.stages(), [("sort", 4.0), ("blend", 3.0)]);
    }
}
