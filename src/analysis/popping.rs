//! Popping: how much a frame changes only because its order is not that of the frame before.

use super::shot::Shot;
use crate::error::require;
use crate::render::Measure;
use crate::{Camera, Difference, Frame, Order, Renderer, Result};

/// The popping of one order along a path.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Popping {
    pub order: Order,
    /// For each frame but the first.
    pub frames: Vec<Difference>,
}

impl Popping {
    pub(crate) fn require_frames(count: usize) -> Result<()> {
        require!(count > 1, "popping is the change from one frame to the next, so it needs at least two");
        Ok(())
    }

    /// Draws `shot` under each camera. `step` is called after each, and may fail to stop the work.
    pub(crate) fn measure(
        renderer: &mut Renderer,
        shot: &Shot,
        mut cameras: impl ExactSizeIterator<Item = Camera>,
        mut step: impl FnMut() -> Result<()>,
    ) -> Result<Self> {
        Self::require_frames(cameras.len())?;
        let (shot, gpu) = (shot.in_color().with(|options| options.sort_from = None), renderer.gpu());
        let (mut measure, mut pictures, mut frames) =
            (Measure::new(gpu), [(); 2].map(|()| Frame::new(gpu)), Vec::new());
        let mut before = cameras.next();
        for camera in cameras {
            let own = shot.under(&camera);
            let stale = own.with(|options| options.sort_from = before.as_ref().map(Into::into));
            for (picture, Shot { scene, camera, options }) in pictures.iter_mut().zip([own, stale]) {
                renderer.draw_complete(picture, &scene, &camera, &options)?;
            }
            frames.push(measure.difference(pictures.each_ref())?);
            before = Some(camera);
            step()?;
        }
        Ok(Self { order: shot.options.order, frames })
    }

    /// Frame 0 has none before it.
    pub(crate) fn of_frame(&self, frame: usize) -> Option<Difference> {
        self.frames.get(frame.checked_sub(1)?).copied()
    }

    /// The frame that pops most, unless none does.
    pub(crate) fn worst(&self) -> Option<(usize, Difference)> {
        let (index, _) = Difference::worst(self.frames.iter())?;
        Some((index + 1, self.frames[index]))
    }

    pub(crate) fn pooled(&self) -> Difference {
        Difference::pooled(self.frames.iter())
    }
}
