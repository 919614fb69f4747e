//! Times a scene over its cameras.

use super::rounds::{Rounds, Samples};
use super::timing::has_timestamps;
use super::window::WindowTimes;
use crate::{Camera, Frame, Gpu, GpuScene, Options, Order, Renderer, Result, View};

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
    pub(crate) drawn_splats: f64,
    pub(crate) visible_splats: f64,
    pub(crate) bands: f64,
    pub(crate) tile_entries: f64,
    /// The buffers and textures that a frame needs, beside the scene.
    pub(crate) frame_bytes: u64,
    /// For a heatmap or a comparison.
    pub(crate) window: Option<WindowTimes>,
}

impl Benchmark {
    /// Draws `count` frames from each camera, and calls `tick` with the frames done and their total.
    pub(crate) fn run(
        gpu: &Gpu,
        scene: &GpuScene,
        cameras: &[Camera],
        options: &Options,
        against: Option<Order>,
        count: u32,
        mut tick: impl FnMut(u64, u64),
    ) -> Result<Self> {
        let with_window = against.is_some() || options.view != View::Color;
        let runs = 1 + u64::from(has_timestamps(gpu)) + 2 * u64::from(with_window);
        let mut rounds = Rounds::new(cameras, count, runs, &mut tick)?;

        let (mut renderer, mut frame) = (Renderer::new(gpu), Frame::new(gpu));
        let mut sample = |stage_timing: bool| {
            renderer.set_stage_timing(stage_timing);
            rounds.time(|camera| renderer.draw_complete(&mut frame, scene, camera, options))
        };
        let plain = sample(false)?;
        // Timestamps cost time, so they get rounds of their own.
        let stamped = has_timestamps(gpu).then(|| sample(true)).transpose()?.and_then(Samples::with_timestamps);
        let stages = stamped.as_ref().map(Samples::stages).unwrap_or_default();
        let frame_bytes = renderer.gpu_bytes() + frame.gpu_bytes();

        let orders = std::iter::once(options.order).chain(against);
        let sides: Vec<Options> = orders.map(|order| Options { order, ..options.clone() }).collect();
        let window = with_window.then(|| WindowTimes::run(gpu, &mut renderer, scene, &sides, &mut rounds));
        Ok(Self {
            frame_ms: plain.wall_ms(),
            camera_ms: plain.medians(|sample| sample.wall_ms),
            gpu_ms: stamped.map(|stamped| stamped.average(|sample| sample.stats.gpu_ms().unwrap_or(0.0))),
            stages,
            drawn_splats: plain.average(|sample| sample.stats.drawn_splats as f64),
            visible_splats: plain.average(|sample| sample.stats.visible_splats as f64),
            bands: plain.average(|sample| sample.stats.bands as f64),
            tile_entries: plain.average(|sample| sample.stats.tile_entries as f64),
            frame_bytes,
            window: window.transpose()?,
        })
    }
}
