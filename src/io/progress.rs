//! Progress and cancellation of long tasks.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use crate::{Error, Result};

/// Shared between a load and the thread that watches it.
#[derive(Debug, Default)]
pub struct Progress {
    fraction_bits: AtomicU32,
    cancelled: AtomicBool,
}

impl Progress {
    /// The fraction of the work that is done, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.fraction_bits.load(Relaxed))
    }

    /// Makes the work return [`Error::Cancelled`] soon.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Records the fraction that is done, and fails if the work was cancelled.
    pub(crate) fn advance(&self, fraction: f32) -> Result<()> {
        // Floats that are not negative are ordered like their bits, so threads cannot move it back.
        self.fraction_bits.fetch_max(fraction.to_bits(), Relaxed);
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}
