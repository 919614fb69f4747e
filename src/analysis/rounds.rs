//! Times frames, camera by camera.

use super::timing::{median, timed, warm_up};
use crate::error::require;
use crate::{Camera, FrameStats, Result};

/// Each round cycles through the cameras, so that no frame benefits from the one before it.
pub(super) struct Rounds<'a> {
    cameras: &'a [Camera],
    count: u32,
    done: u64,
    total: u64,
    tick: &'a mut dyn FnMut(u64, u64),
}

impl<'a> Rounds<'a> {
    /// `count` rounds for each of `runs` calls of [`Self::time`]. `tick` gets the frames done and their total.
    pub(super) fn new(cameras: &'a [Camera], count: u32, runs: u64, tick: &'a mut dyn FnMut(u64, u64)) -> Result<Self> {
        require!(count > 0 && !cameras.is_empty(), "a benchmark needs at least one camera and one frame");
        Ok(Self { cameras, count, done: 0, total: runs * u64::from(count) * cameras.len() as u64, tick })
    }

    /// Times `draw`, which waits for the GPU to finish.
    pub(super) fn time<T>(&mut self, mut draw: impl FnMut(&Camera) -> Result<T>) -> Result<Samples<T>> {
        // The first round compiles the shaders, during which the GPU idles, and grows the buffers.
        self.cameras.iter().try_for_each(|camera| draw(camera).map(drop))?;
        let mut cycle = self.cameras.iter().cycle();
        warm_up(|| cycle.next().map_or(Ok(()), |camera| draw(camera).map(drop)))?;

        let mut samples: Vec<_> = self.cameras.iter().map(|_| Vec::new()).collect();
        for _ in 0..self.count {
            for (camera, samples) in self.cameras.iter().zip(&mut samples) {
                let (stats, wall_ms) = timed(|| draw(camera))?;
                samples.push(Sample { wall_ms, stats });
                self.done += 1;
                (self.tick)(self.done, self.total);
            }
        }
        Ok(Samples(samples))
    }
}

pub(super) struct Sample<T> {
    pub(super) wall_ms: f64,
    pub(super) stats: T,
}

/// The frames of each camera.
pub(super) struct Samples<T>(Vec<Vec<Sample<T>>>);

impl<T> Samples<T> {
    pub(super) fn medians(&self, measure: impl Fn(&Sample<T>) -> f64) -> Vec<f64> {
        self.0.iter().map(|samples| median(samples.iter().map(&measure).collect())).collect()
    }

    pub(super) fn average(&self, measure: impl Fn(&Sample<T>) -> f64) -> f64 {
        self.medians(measure).iter().sum::<f64>() / self.0.len() as f64
    }

    pub(super) fn wall_ms(&self) -> f64 {
        self.average(|sample| sample.wall_ms)
    }
}

impl Samples<FrameStats> {
    /// The frames for which the GPU gave timestamps, if each camera has some.
    pub(super) fn with_timestamps(mut self) -> Option<Self> {
        self.0.iter_mut().for_each(|samples| samples.retain(|sample| sample.stats.gpu_ms().is_some()));
        self.0.iter().all(|samples| !samples.is_empty()).then_some(self)
    }

    /// Each stage's time, in the order of the frame. Not every lens has every stage.
    pub(super) fn stages(&self) -> Vec<(&'static str, f64)> {
        let mut stages: Vec<(&'static str, f64)> = Vec::new();
        for &(name, _) in self.0.iter().flatten().flat_map(|sample| &sample.stats.stages) {
            if stages.iter().all(|stage| stage.0 != name) {
                let time = |sample: &Sample<FrameStats>| {
                    sample.stats.stages.iter().find(|stage| stage.0 == name).map_or(0.0, |stage| stage.1)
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

    fn sample(wall_ms: f64) -> Sample<FrameStats> {
        let stages = vec![("sort", wall_ms), ("blend", 3.0)];
        Sample { wall_ms, stats: FrameStats { bands: 2, stages, ..FrameStats::default() } }
    }

    #[test]
    fn a_time_is_the_mean_of_the_cameras_medians() {
        let samples = Samples(vec![[90.0, 1.0, 2.0].map(sample).into(), [7.0, 3.0, 5.0, 80.0].map(sample).into()]);
        assert_eq!(samples.medians(|sample| sample.wall_ms), [2.0, 6.0]);
        assert_eq!(samples.stages(), [("sort", 4.0), ("blend", 3.0)]);
    }

    #[test]
    fn frames_without_timestamps_do_not_count_as_zero() {
        let unstamped = || Sample { wall_ms: 1.0, stats: FrameStats::default() };
        let samples = Samples(vec![vec![unstamped(), sample(8.0), unstamped()]]);
        assert_eq!(samples.with_timestamps().unwrap().stages(), [("sort", 8.0), ("blend", 3.0)]);
        assert!(Samples(vec![vec![sample(8.0)], vec![unstamped()]]).with_timestamps().is_none());
    }
}
