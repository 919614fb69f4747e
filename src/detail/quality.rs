//! How far to lower the budget and the resolution while the camera moves, so as to hold a frame rate.

use crate::Camera;

/// A finer step must be predicted to be this far within its time, or the picture would alternate between two.
const MARGIN: f64 = 0.8;

/// The fraction of the picture's width that is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Resolution {
    eighths_dropped: u32,
}

impl Resolution {
    pub(crate) const FULL: Self = Self::of(8);

    const fn of(eighths: u32) -> Self {
        Self { eighths_dropped: 8 - eighths }
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        STEPS.iter().map(|step| step.resolution)
    }

    pub(crate) fn fraction(self) -> f64 {
        1.0 - f64::from(self.eighths_dropped) / 8.0
    }

    pub(crate) fn apply(self, camera: &Camera) -> Camera {
        match self {
            Self::FULL => camera.clone(),
            _ => camera.with_width((f64::from(camera.width) * self.fraction()).ceil() as u32),
        }
    }
}

struct Step {
    resolution: Resolution,
    splats_per_pixel: f64,
    /// The GPU time above which the next step is taken. What is hardly seen is given up for 60 frames a second, sharpness
    /// for 30, and more than that only for about 12.
    max_ms: f64,
}

const fn step(eighths: u32, splats_per_pixel: f64, max_ms: f64) -> Step {
    Step { resolution: Resolution::of(eighths), splats_per_pixel, max_ms }
}

/// Finest first.
const STEPS: [Step; 10] = [
    step(8, f64::INFINITY, 12.0),
    step(8, 2.0, 12.0),
    step(8, 1.0, 12.0),
    step(8, 0.5, 33.0),
    step(6, 0.5, 33.0),
    step(4, 0.5, 33.0),
    step(3, 0.5, 33.0),
    step(2, 0.5, 70.0),
    step(2, 0.25, 70.0),
    step(2, 0.125, f64::INFINITY),
];

/// What a frame took.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FrameCost {
    pub quality: Quality,
    pub milliseconds: f64,
    pub pixels: u64,
    pub drawn_splats: u64,
}

/// A budget and a resolution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Quality(usize);

impl Quality {
    pub(crate) const FULL: Self = Self(0);
    /// More splats than this hardly change a picture in motion.
    pub(crate) const FINEST_BUDGET: Self = Self(1);

    pub(crate) fn resolution(self) -> Resolution {
        STEPS[self.0].resolution
    }

    /// For a picture that has this many pixels at this resolution. It is `u64::MAX` for full detail.
    pub(crate) fn budget(self, pixels: u64) -> u64 {
        const MIN_BUDGET: u64 = 2048;
        ((STEPS[self.0].splats_per_pixel * pixels as f64) as u64).max(MIN_BUDGET)
    }

    /// The finest step that should keep to its time. Given the scene's `len`, the budget can change too.
    pub(crate) fn after(frame: FrameCost, len: Option<u64>) -> Self {
        // A splat takes about as long as a pixel.
        let work = |pixels: f64, splats: u64| pixels + len.map_or(0.0, |len| splats.min(len) as f64);
        let done = work(frame.pixels as f64, frame.drawn_splats);
        let keeps_to_time = |&quality: &Self| {
            let pixels =
                frame.pixels as f64 * (quality.resolution().fraction() / frame.quality.resolution().fraction()).powi(2);
            let predicted = frame.milliseconds * work(pixels, quality.budget(pixels as u64)) / done;
            let predicted = if quality == frame.quality { predicted.min(frame.milliseconds) } else { predicted };
            predicted <= STEPS[quality.0].max_ms * if quality < frame.quality { MARGIN } else { 1.0 }
        };
        (0..STEPS.len()).map(Self).find(keeps_to_time).unwrap_or(Self(STEPS.len() - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PIXELS: f64 = 1e6;

    /// The width fraction and the splats of the first frames, on a GPU that takes a fixed time, one for all of the
    /// pixels, and one for each million splats.
    fn flight([fixed_ms, pixels_ms, splats_ms]: [f64; 3], len: Option<u64>, first: Quality) -> Vec<(f64, u64)> {
        let frame = |quality: Quality| {
            let share = quality.resolution().fraction().powi(2);
            let pixels = (PIXELS * share) as u64;
            let drawn_splats = len.map_or(0, |len| quality.budget(pixels).min(len));
            let milliseconds = fixed_ms + pixels_ms * share + splats_ms * drawn_splats as f64 / 1e6;
            FrameCost { quality, milliseconds, pixels, drawn_splats }
        };
        let frames = std::iter::successors(Some(frame(first)), |&last| Some(frame(Quality::after(last, len))));
        frames.take(5).map(|frame| (frame.quality.resolution().fraction(), frame.drawn_splats)).collect()
    }

    #[test]
    fn without_levels_the_resolution_falls_as_far_as_needed_and_then_holds_still() {
        let widths =
            |fixed, pixels| Vec::from_iter(flight([fixed, pixels, 0.0], None, Quality::FULL).iter().map(|it| it.0));
        assert_eq!(widths(5.0, 28.0), [1.0; 5]);
        assert_eq!(widths(0.0, 100.0), [1.0, 0.5, 0.5, 0.5, 0.5]);
        assert_eq!(widths(20.0, 70.0), [1.0, 0.5, 0.375, 0.375, 0.375]);
        assert_eq!(widths(300.0, 900.0), [1.0, 0.25, 0.25, 0.25, 0.25]);
    }

    #[test]
    fn the_budget_falls_before_the_resolution_and_both_hold_still() {
        for (costs, settled) in [
            ([0.2, 0.2, 0.2], (1.0, 30_000_000)),
            ([1.0, 2.0, 2.0], (1.0, 2_000_000)),
            ([2.0, 15.0, 15.0], (1.0, 500_000)),
            ([2.0, 60.0, 60.0], (0.5, 125_000)),
            ([10.0, 400.0, 1000.0], (0.25, 15_625)),
        ] {
            assert_eq!(flight(costs, Some(30_000_000), Quality::FULL)[2..], [settled; 3], "{costs:?}");
        }
    }

    #[test]
    fn it_rises_again_in_a_lighter_view() {
        let widths = [16.0, 80.0, 320.0].map(|pixels_ms| flight([0.0, pixels_ms, 0.0], None, Quality(9))[1].0);
        assert_eq!(widths, [1.0, 0.5, 0.25]);
    }
}
