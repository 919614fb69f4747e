//! Adaptive resolution, for a slow GPU: how far to lower the resolution, and when to abandon a frame.

use std::time::Duration;

/// 30 frames a second.
const TARGET_MS: f64 = 1000.0 / 30.0;
/// A finer step must be predicted to be this far within the target, or the picture would alternate between two.
const MARGIN: f64 = 0.8;

/// The fraction of the picture's width that is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Resolution {
    eighths_dropped: u32,
}

impl Resolution {
    pub(super) const FULL: Self = Self { eighths_dropped: 0 };
    /// Finest first. Below a quarter, a frame's time goes to its splats and not to its pixels.
    pub(super) const STEPS: [Self; 5] = [Self::FULL, Self::of(6), Self::of(4), Self::of(3), Self::of(2)];

    const fn of(eighths: u32) -> Self {
        Self { eighths_dropped: 8 - eighths }
    }

    pub(super) fn fraction(self) -> f64 {
        1.0 - f64::from(self.eighths_dropped) / 8.0
    }

    /// The finest step that should meet the target, given that a frame at this one took `milliseconds`.
    pub(super) fn next(self, milliseconds: f64) -> Self {
        let meets_target = |step: &Self| {
            let growth = (step.fraction() / self.fraction()).powi(2);
            milliseconds * growth <= TARGET_MS * if growth > 1.0 { MARGIN } else { 1.0 }
        };
        Self::STEPS.into_iter().find(meets_target).unwrap_or(Self::STEPS[Self::STEPS.len() - 1])
    }
}

/// Whether to finish a slow, outdated picture, of which `fraction` was drawn in `elapsed`. The longer the
/// screen has `waited` for a picture the more it is worth, or a camera that keeps moving would never get one.
pub(super) fn is_worth_finishing(fraction: f32, elapsed: Duration, waited: Duration) -> bool {
    let allowance = waited.clamp(Duration::from_secs(2), Duration::from_secs(10));
    elapsed.mul_f32(1.0 - fraction) <= allowance.mul_f32(fraction)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The width fractions of the first frames, on a GPU whose time is part fixed and part for pixels.
    fn flight(fixed_ms: f64, pixels_ms: f64) -> Vec<f64> {
        let next = |step: &Resolution| Some(step.next(fixed_ms + pixels_ms * step.fraction().powi(2)));
        std::iter::successors(Some(Resolution::FULL), next).take(5).map(Resolution::fraction).collect()
    }

    #[test]
    fn the_resolution_falls_as_far_as_needed_and_then_holds_still() {
        assert_eq!(flight(5.0, 28.0), [1.0; 5]);
        assert_eq!(flight(0.0, 100.0), [1.0, 0.5, 0.5, 0.5, 0.5]);
        assert_eq!(flight(20.0, 70.0), [1.0, 0.5, 0.375, 0.375, 0.375]);
        assert_eq!(flight(300.0, 900.0), [1.0, 0.25, 0.25, 0.25, 0.25]);
    }

    #[test]
    fn a_slow_picture_is_finished_once_the_screen_has_waited_as_long_but_an_endless_one_never() {
        let after = |waited, done| is_worth_finishing(done, Duration::from_secs(1), Duration::from_secs(waited));
        assert_eq!([after(0, 0.5), after(0, 0.2), after(5, 0.2), after(900, 0.01)], [true, false, true, false]);
    }

    #[test]
    fn it_rises_again_in_a_lighter_view() {
        assert_eq!([1.0, 5.0, 20.0].map(|time| Resolution::STEPS[4].next(time).fraction()), [1.0, 0.5, 0.25]);
    }
}
