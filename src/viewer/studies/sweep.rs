//! Each order's time and its distance from the exact one.

use crate::analysis::{Score, sweep};
use crate::io::Progress;
use crate::viewer::shot::Shot;
use crate::{Difference, Gpu, Options, Order, Result};

/// From the global order, through the queues, to the exact one.
pub(in crate::viewer) struct Sweep(pub Vec<SweepRow>);

pub(in crate::viewer) struct SweepRow {
    pub order: Order,
    /// Over all of the cameras.
    pub difference: Difference,
    /// On the GPU's clock if it has one.
    pub milliseconds: f64,
}

impl Sweep {
    /// There must be at least one shot, and they differ only in their cameras and in what those call for.
    pub(in crate::viewer) fn of(gpu: &Gpu, shots: &[Shot], progress: &Progress) -> Result<Self> {
        let (first, cameras) = (&shots[0], Vec::from_iter(shots.iter().map(|shot| shot.camera.clone())));
        let mut options = first.options.clone();
        if shots.iter().any(|shot| shot.options != options) {
            options = Options { footprint: None, mask: None, ..options };
        }
        let rows = sweep(gpu, &first.scene, &cameras, &options, progress)?.into_iter().map(|point| SweepRow {
            order: point.order,
            difference: Score::pooled(&point.scores).difference,
            milliseconds: point.gpu_ms.unwrap_or(point.frame_ms),
        });
        Ok(Self(rows.collect()))
    }

    /// The first order with every pixel within 1 of 255 of the exact one.
    pub(in crate::viewer) fn enough(&self) -> Order {
        self.0.iter().find(|row| row.difference.max_error <= 1).map_or(Order::Exact, |row| row.order)
    }
}

impl SweepRow {
    /// The root of the mean squared error, of 255. Unlike PSNR, it has a place on a plot for the exact order.
    pub(in crate::viewer) fn rms_error(&self) -> f64 {
        self.difference.psnr.map_or(0.0, |psnr| 255.0 / 10f64.powf(psnr / 20.0))
    }
}
