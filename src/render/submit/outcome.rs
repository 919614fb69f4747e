//! What a draw reports back once the GPU has finished it.

/// How a draw ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    /// The frame holds the whole picture.
    Complete(FrameStats),
    /// The picture overflowed a buffer, and the frame kept some or all of its old pixels. Draw again, and it grows.
    Overflowed,
    /// A later draw into the frame began before all of this one's pieces had been submitted.
    Superseded,
}

/// Figures about a finished frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// The splats that the picture was drawn from: all of the scene's, or those that a budget chose.
    pub drawn_splats: u64,
    /// Splats that reach the picture. In a picture of several passes, each counts once for every pass that it reaches.
    pub visible_splats: u64,
    /// The total length of the tile lists.
    pub tile_entries: u64,
    /// The number of pieces in which the picture was drawn.
    pub bands: usize,
    /// Each stage's name and GPU time in milliseconds. Empty without stage timing, or if the GPU gave no timestamps.
    /// The stages may differ between releases.
    pub stages: Vec<(&'static str, f64)>,
}

impl FrameStats {
    /// The GPU time of all stages in milliseconds, if they were timed.
    pub fn gpu_ms(&self) -> Option<f64> {
        self.stages.iter().map(|stage| stage.1).reduce(|sum, time| sum + time)
    }

    pub(crate) fn add_pass(&mut self, pass: &Self) {
        self.visible_splats += pass.visible_splats;
        self.tile_entries += pass.tile_entries;
        self.bands += pass.bands;
        pass.stages.iter().for_each(|&stage| self.add_time(stage));
    }

    pub(crate) fn add_time(&mut self, (name, time): (&'static str, f64)) {
        match self.stages.iter_mut().find(|stage| stage.0 == name) {
            Some(stage) => stage.1 += time,
            None => self.stages.push((name, time)),
        }
    }
}
