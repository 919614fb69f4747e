//! All that the window does with whole frames: it resolves them into its picture, and measures them.

pub(super) mod blit;
pub(super) mod measure;
pub(super) mod resolve;
pub(super) mod transfer;

use glam::{UVec2, Vec2};

use self::measure::{Measure, MeasureRequest, MeasureResults};
use self::resolve::{Mix, Resolve, ResolveSettings};
use super::Frame;
use crate::{Gpu, Result, View};

/// Each step reruns only when its own inputs change.
pub(crate) struct Display {
    gpu: Gpu,
    pub resolve: Resolve,
    measure: Measure,
    /// How the present frames were resolved, if they have been.
    resolved: Option<ResolveSettings>,
    /// What has been requested for the present frames.
    requested: MeasureRequest,
}

impl Display {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let (resolve, measure) = (Resolve::new(gpu), Measure::new(gpu));
        Self { gpu: gpu.clone(), resolve, measure, resolved: None, requested: MeasureRequest::default() }
    }

    /// Notes that the frames hold new pictures.
    pub(crate) fn frames_changed(&mut self) {
        (self.resolved, self.requested) = (None, MeasureRequest::default());
    }

    /// Lets a range be fitted to the present frames once more.
    pub(crate) fn invalidate_fit(&mut self) {
        self.requested.fit = None;
    }

    pub(crate) fn is_measuring(&self) -> bool {
        self.measure.is_busy()
    }

    /// The results, if they had arrived when the device was last polled.
    pub(crate) fn take_results(&mut self) -> Result<Option<MeasureResults>> {
        self.measure.take()
    }

    /// Submits the work that updates the picture and the measurements for one frame of `view`, or two compared ones.
    ///
    /// `cursor` is from 0 to 1 across and down. `fit` asks for the range of a heatmap.
    pub(crate) fn update(
        &mut self,
        frames: &[&Frame],
        view: View,
        look: ResolveSettings,
        cursor: Option<Vec2>,
        fit: bool,
    ) -> Result<()> {
        let (is_comparison, has_values) = (frames.len() == 2, view != View::Color);
        let look = if is_comparison { look } else { ResolveSettings { mix: Mix::Split(1.0), ..look } };
        let mut encoder = None;
        // A new view waits one more frame for its range, so as not to flash in wrong colours.
        if self.resolved != Some(look) && (!has_values || look.heatmap.is_some()) {
            self.resolve.record(encoder.insert(self.gpu.encoder()), [frames[0], frames[frames.len() - 1]], look)?;
            self.resolved = Some(look);
        }

        let probe = cursor.filter(|_| has_values).map(|cursor| {
            let (is_second, cursor) = match look.mix {
                Mix::Split(fraction) => (is_comparison && cursor.x >= fraction, cursor),
                Mix::Difference(_) => (false, cursor),
                Mix::Beside => (cursor.x >= 0.5, cursor.with_x((2.0 * cursor.x).fract())),
            };
            let side = usize::from(is_second);
            (view, side, (cursor * UVec2::from(frames[0].size()).as_vec2()).as_uvec2().into())
        });
        let needed = MeasureRequest { difference: is_comparison, fit: (has_values && fit).then_some(view), probe };
        let new = MeasureRequest {
            difference: needed.difference && !self.requested.difference,
            fit: needed.fit.filter(|_| needed.fit != self.requested.fit),
            probe: needed.probe.filter(|_| needed.probe != self.requested.probe),
        };
        // If earlier results are pending, this is called again when they arrive.
        if new != MeasureRequest::default() && !self.measure.is_busy() {
            self.measure.record(encoder.get_or_insert_with(|| self.gpu.encoder()), frames, new);
            self.requested = needed;
        }
        if let Some(encoder) = encoder {
            self.gpu.queue().submit([encoder.finish()]);
        }
        Ok(())
    }
}
