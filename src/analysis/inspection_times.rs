//! Times the inspection of a pixel and the ranking of a region.

use super::rounds::{Rounds, Samples};
use crate::{Camera, Gpu, GpuScene, Options, Renderer, Result};

/// One inspection of one camera's picture.
#[derive(Clone, Copy)]
pub(crate) struct Timed {
    /// The median on the wall clock, from the call until the result is in host memory.
    pub(crate) ms: f64,
    /// The hits or the splats in the result.
    pub(crate) len: usize,
}

/// Each list has an entry for each camera.
pub(crate) struct InspectionTimes {
    /// The middle pixel.
    pub(crate) pixel: Vec<Timed>,
    /// The middle of the picture, half as wide and half as high.
    pub(crate) quarter: Vec<Timed>,
    pub(crate) whole: Vec<Timed>,
}

impl InspectionTimes {
    /// Runs each inspection `count` times for each camera, and calls `tick` with the calls done and their total.
    pub(crate) fn run(
        gpu: &Gpu,
        scene: &GpuScene,
        cameras: &[Camera],
        options: &Options,
        count: u32,
        mut tick: impl FnMut(u64, u64),
    ) -> Result<Self> {
        let (mut rounds, mut renderer) = (Rounds::new(cameras, count, 3, &mut tick)?, Renderer::new(gpu));
        let pixel = rounds.time(|camera| {
            let middle = [camera.width / 2, camera.height / 2];
            Ok(renderer.inspect_pixel(scene, camera, options, middle)?.hits.len())
        })?;
        let mut rank = |region: fn(&Camera) -> [u32; 4]| {
            rounds.time(|camera| Ok(renderer.rank_region(scene, camera, options, region(camera))?.len())).map(medians)
        };
        Ok(Self {
            pixel: medians(pixel),
            quarter: rank(|&Camera { width, height, .. }| {
                [width / 4, height / 4, width.div_ceil(2), height.div_ceil(2)]
            })?,
            whole: rank(|camera| [0, 0, camera.width, camera.height])?,
        })
    }
}

fn medians(samples: Samples<usize>) -> Vec<Timed> {
    let lens = samples.medians(|sample| sample.stats as f64);
    samples
        .medians(|sample| sample.wall_ms)
        .into_iter()
        .zip(lens)
        .map(|(ms, len)| Timed { ms, len: len as usize })
        .collect()
}
