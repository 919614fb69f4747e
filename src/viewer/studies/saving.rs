//! What hiding splats saves in time, and what it does to the picture.

use std::time::{Duration, Instant};

use crate::analysis::{median, timed};
use crate::io::Progress;
use crate::viewer::shot::Shot;
use crate::{Difference, Frame, Gpu, Renderer, Result};

/// The fewest and the most draws that a time is the median of, and how long to go on making them.
const FEWEST_ROUNDS: usize = 3;
const MOST_ROUNDS: usize = 15;
const PATIENCE: Duration = Duration::from_millis(400);

pub(in crate::viewer) struct Saving {
    /// The time of a frame with all splats and without the hidden ones, averaged over the cameras.
    pub milliseconds: [f64; 2],
    /// How far those times stray from draw to draw, together. A smaller change means nothing.
    pub noise: f64,
    /// Between those two pictures, under the camera where they differ most.
    pub worst: Difference,
}

impl Saving {
    /// There must be at least one shot.
    pub(in crate::viewer) fn of(
        gpu: &Gpu,
        renderer: &mut Renderer,
        shots: &[Shot],
        progress: &Progress,
    ) -> Result<Self> {
        let (mut milliseconds, mut noise, mut worst) = ([0.0; 2], 0.0, Difference::from_sums(1, 0, 0, 0));
        let mut frames = [Frame::new(gpu), Frame::new(gpu)];
        renderer.set_stage_timing(true);
        for (done, shot) in shots.iter().enumerate() {
            let pair = [shot.with(|options| options.hidden = None), shot.clone()];
            let times =
                time_in_turn(renderer, &pair, &mut frames, || progress.advance(done as f32 / shots.len() as f32))?;
            for (sum, times) in milliseconds.iter_mut().zip(times) {
                let middle = median(times.clone());
                *sum += middle;
                noise += times.iter().map(|time| (time - middle).abs()).sum::<f64>() / times.len() as f64;
            }
            let difference = Difference::between(&frames[0].read()?, &frames[1].read()?)?;
            if difference.psnr.is_some_and(|psnr| worst.psnr.is_none_or(|lowest| psnr < lowest)) {
                worst = difference;
            }
        }
        let count = shots.len() as f64;
        Ok(Self { milliseconds: milliseconds.map(|sum| sum / count), noise: noise / count, worst })
    }
}

/// The times of each shot. They take turns, so that a change in the GPU's clock falls on both.
fn time_in_turn(
    renderer: &mut Renderer,
    shots: &[Shot; 2],
    frames: &mut [Frame; 2],
    go_on: impl Fn() -> Result<()>,
) -> Result<[Vec<f64>; 2]> {
    let mut time = |side: usize| {
        go_on()?;
        let Shot { scene, camera, options } = &shots[side];
        let (stats, wall_ms) = timed(|| renderer.draw_complete(&mut frames[side], scene, camera, options))?;
        Ok::<_, crate::Error>(stats.gpu_ms().unwrap_or(wall_ms))
    };
    // The first draw compiles the shaders and sizes the buffers.
    time(0)?;
    let (mut times, start) = ([Vec::new(), Vec::new()], Instant::now());
    while times[0].len() < FEWEST_ROUNDS || (times[0].len() < MOST_ROUNDS && start.elapsed() < PATIENCE) {
        for (side, times) in times.iter_mut().enumerate() {
            times.push(time(side)?);
        }
    }
    Ok(times)
}
