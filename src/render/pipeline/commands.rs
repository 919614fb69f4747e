//! A frame's commands, recorded and ready to submit.

use crate::gpu::Readback;

/// What the GPU's clock measures. Each timestamp costs a few microseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Timing {
    #[default]
    Off,
    /// All stages together, as one that is named [`Timing::WHOLE`].
    Whole,
    Stages,
}

impl Timing {
    pub(crate) const WHOLE: &str = "frame";
}

#[derive(Debug)]
pub(crate) struct Commands {
    pub(crate) buffer: wgpu::CommandBuffer,
    pub(crate) timing: Timing,
    pub(crate) passes: u32,
    /// The names of the stages that are timed.
    pub(crate) timed: Vec<&'static str>,
    /// The counters, then the timestamps.
    pub(crate) readback: Readback,
}
