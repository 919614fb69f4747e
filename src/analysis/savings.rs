//! What hiding splats saves in time, and what it does to the picture.

use std::time::{Duration, Instant};

use super::shot::Shot;
use super::timing::{deviation, median, timed};
use crate::io::Progress;
use crate::{Difference, Frame, Renderer, Result};

/// The fewest and the most draws that a time is the median of, and how long to go on making them.
const MIN_ROUNDS: usize = 3;
const MAX_ROUNDS: usize = 15;
const TIME_LIMIT: Duration = Duration::from_millis(400);

pub(crate) struct Savings {
    /// The time of a frame with all splats and without the hidden ones, averaged over the cameras.
    pub milliseconds: [f64; 2],
    /// The sum of the mean deviations of those times. A smaller change means nothing.
    pub noise: f64,
    /// The total length of the tile lists, likewise with and without them, over all of the cameras.
    pub tile_entries: [u64; 2],
    /// Between those two pictures, under the camera where they differ most.
    pub worst: Difference,
    /// The index of that shot.
    pub worst_shot: usize,
}

impl Savings {
    /// There must be at least one shot.
    pub(crate) fn of(renderer: &mut Renderer, shots: &[Shot], progress: &Progress) -> Result<Self> {
        let (mut milliseconds, mut noise, mut worst) = ([0.0; 2], 0.0, Difference::from_sums(1, 0, 0, 0));
        let (mut worst_shot, mut tile_entries) = (0, [0; 2]);
        let mut frames = [(); 2].map(|()| Frame::new(renderer.gpu()));
        renderer.set_stage_timing(true);
        for (done, shot) in shots.iter().enumerate() {
            let pair = [shot.with(|options| options.hidden = None), shot.clone()];
            let (times, entries) =
                time_alternately(renderer, &pair, &mut frames, || progress.advance(done as f32 / shots.len() as f32))?;
            tile_entries = [0, 1].map(|side| tile_entries[side] + entries[side]);
            for (sum, times) in milliseconds.iter_mut().zip(times) {
                noise += deviation(&times);
                *sum += median(times);
            }
            let difference = Difference::between(&frames[0].read()?, &frames[1].read()?)?;
            if difference.psnr.is_some_and(|psnr| worst.psnr.is_none_or(|lowest| psnr < lowest)) {
                (worst, worst_shot) = (difference, done);
            }
        }
        let count = shots.len() as f64;
        Ok(Self {
            milliseconds: milliseconds.map(|sum| sum / count),
            noise: noise / count,
            tile_entries,
            worst,
            worst_shot,
        })
    }
}

/// The times of each shot, and its tile entries. They alternate, so that a change in the GPU's clock affects both.
fn time_alternately(
    renderer: &mut Renderer,
    shots: &[Shot; 2],
    frames: &mut [Frame; 2],
    check_cancelled: impl Fn() -> Result<()>,
) -> Result<([Vec<f64>; 2], [u64; 2])> {
    let mut entries = [0; 2];
    let mut time = |side: usize| {
        check_cancelled()?;
        let Shot { scene, camera, options } = &shots[side];
        let (stats, wall_ms) = timed(|| renderer.draw_complete(&mut frames[side], scene, camera, options))?;
        entries[side] = stats.tile_entries;
        Ok::<_, crate::Error>(stats.gpu_ms().unwrap_or(wall_ms))
    };
    // The first draw compiles the shaders and sizes the buffers.
    time(0)?;
    let (mut times, start) = ([Vec::new(), Vec::new()], Instant::now());
    while times[0].len() < MIN_ROUNDS || (times[0].len() < MAX_ROUNDS && start.elapsed() < TIME_LIMIT) {
        for (side, times) in times.iter_mut().enumerate() {
            times.push(time(side)?);
        }
    }
    Ok((times, entries))
}
