//! What a draw reports back once the GPU has finished it.

use super::bands::Band;
use super::buffers::{Counts, ENTRIES, VISIBLE};
use super::timer::Timer;
use super::uniforms::Counters;
use crate::gpu::Readback;
use crate::{Gpu, Result};

/// How a draw ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// The frame holds the whole picture.
    Complete(FrameStats),
    /// A buffer was too small, and the frame kept the pixels that it had. Room has been made: draw again.
    Overflowed,
}

/// Figures about a finished frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// Splats that reach the picture. One that reaches several bands counts in each.
    pub visible_splats: u64,
    /// The total length of the tile lists.
    pub tile_entries: u64,
    /// The number of pieces in which the picture was drawn.
    pub bands: usize,
    /// Each stage's name and GPU time in milliseconds. Empty without stage timing or timestamps.
    pub stages: Vec<(&'static str, f64)>,
}

impl FrameStats {
    /// The GPU time of all stages in milliseconds, if they were timed.
    pub fn gpu_ms(&self) -> Option<f64> {
        self.stages.iter().map(|stage| stage.1).reduce(|sum, time| sum + time)
    }
}

/// One band on its way through the GPU.
#[derive(Debug)]
pub(super) struct Submission {
    pub(super) band: Band,
    pub(super) capacity: Counts,
    /// False for the pictures that only serve to measure the shown one.
    pub(super) is_shown: bool,
    pub(super) timed_stages: Vec<&'static str>,
    /// The counters, then the timestamps.
    pub(super) readback: Readback,
}

impl Submission {
    pub(super) const TIMES_OFFSET: u64 = size_of::<Counters>() as u64;
    pub(super) const READBACK_BYTES: u64 = Self::TIMES_OFFSET + Timer::BYTES;

    /// Waits for the band, adds its figures to `stats`, and returns the room that it needed.
    pub(super) fn collect(&mut self, gpu: &Gpu, stats: &mut FrameStats) -> Result<Counts> {
        let words: Vec<u64> = self.readback.take(gpu)?;
        let (counters, ticks) = words.split_at(Self::TIMES_OFFSET as usize / size_of::<u64>());
        let needed = bytemuck::cast_slice::<_, Counters>(counters)[0].needed();
        if self.is_shown {
            stats.visible_splats += u64::from(needed[VISIBLE]);
            stats.tile_entries += u64::from(needed[ENTRIES]);
            stats.bands += 1;
        }
        for (&name, time) in self.timed_stages.iter().zip(Timer::durations(gpu, ticks)) {
            match stats.stages.iter_mut().find(|stage| stage.0 == name) {
                Some(stage) => stage.1 += time,
                None => stats.stages.push((name, time)),
            }
        }
        Ok(needed)
    }
}
