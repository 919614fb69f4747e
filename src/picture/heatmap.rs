//! Colours for the values of a view.

use std::ops::RangeInclusive;

use crate::View;

/// The colours of a view's values from `min` to `max`. A view of three channels shows its largest.
///
/// Depth runs from yellow to purple, and is black where there is none. File indices take colours that tell
/// neighbours apart, whatever the range, and a normal n is the colour 0.5 + n/2. All else runs from black to pale yellow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Heatmap {
    /// What the values are.
    pub view: View,
    /// The value that takes the first colour, as do all below it.
    pub min: f32,
    /// The value that takes the last colour, as do all above it.
    pub max: f32,
}

impl Heatmap {
    /// A positive value's bin is the upper bits of the float just below it, so each bin is under 1% wide.
    pub(crate) const BIN_SHIFT: u32 = 16;
    pub(crate) const BINS: usize = 1 << (31 - Self::BIN_SHIFT);
    /// The fraction of positive values that a fitted range ignores at an end, so that outliers do not stretch it.
    const OUTLIERS: f64 = 0.01;

    /// A heatmap over this range.
    pub fn new(view: View, range: RangeInclusive<f32>) -> Self {
        Self { view, min: *range.start(), max: *range.end() }
    }

    /// A heatmap between round numbers that hold nearly all of `values`. Only that of depth starts above zero.
    pub fn fitted(view: View, values: &[f64]) -> Self {
        let mut histogram = vec![0; Self::BINS];
        Self::count(view, values, &mut histogram);
        Self::of_histogram(view, &histogram)
    }

    /// Adds a picture's values to a histogram of [`BINS`](Self::BINS).
    pub(crate) fn count(view: View, values: &[f64], histogram: &mut [u32]) {
        for value in max_channels(view, values).map(|value| value as f32).filter(|&value| value > 0.0) {
            let bin = &mut histogram[((value.to_bits() - 1) >> Self::BIN_SHIFT) as usize];
            *bin = bin.saturating_add(1);
        }
    }

    /// What [`fitted`](Self::fitted) gives for values that were counted into [`BINS`](Self::BINS).
    pub(crate) fn of_histogram(view: View, histogram: &[u32]) -> Self {
        let count: u64 = histogram.iter().copied().map(u64::from).sum();
        let bin_at = |fraction: f64| {
            let (rank, mut below) = ((count.saturating_sub(1) as f64 * fraction) as u64, 0);
            histogram.iter().position(|&in_bin| {
                below += u64::from(in_bin);
                below > rank
            })
        };
        let bin_start = |bin: usize| f64::from(f32::from_bits((bin as u32) << Self::BIN_SHIFT)).min(1e38);
        let high = bin_at(1.0 - Self::OUTLIERS).map(|bin| bin_start(bin + 1));
        let (min, max) = match (view, high) {
            (View::Depth | View::MedianDepth, Some(high)) => {
                round_outwards(bin_at(Self::OUTLIERS).map_or(0.0, bin_start), high)
            }
            (View::Alpha | View::LastSplat | View::Normal, _) => (0.0, 1.0),
            (View::QueueNeeded, _) => (0.0, 128.0),
            (View::OrderError, _) => (0.0, round_up(high.unwrap_or(0.0).max(1.0 / 255.0))),
            _ if view.is_count() => (0.0, round_up(high.unwrap_or(0.0).max(4.0))),
            _ => (0.0, round_up(high.unwrap_or(1.0).max(1e-30))),
        };
        Self::new(view, min as f32..=max as f32)
    }

    /// Whether `min` and `max` mean anything.
    pub(crate) fn has_range(self) -> bool {
        !matches!(self.view, View::LastSplat | View::Normal)
    }

    /// The colours that [`step`](Self::step) chooses from.
    pub(crate) fn palette(self) -> [[u8; 3]; 256] {
        std::array::from_fn(|step| match (self.view, step) {
            (View::Depth | View::MedianDepth | View::LastSplat, 0) => [0; 3],
            (View::Depth | View::MedianDepth, _) => colorous::VIRIDIS.eval_rational(255 - step, 255).as_array(),
            (View::LastSplat, _) => {
                let hue = colorous::SINEBOW.eval_rational(step, 256).as_array();
                hue.map(|channel| (f32::from(channel) * [1.0, 0.75, 0.5][step % 3]) as u8)
            }
            // Its values are powers of two, which would crowd the dark end.
            (View::QueueNeeded, _) if self.max > self.min.max(1.0) => {
                let (value, first) = (self.min + (self.max - self.min) * step as f32 / 255.0, self.min.max(1.0));
                colorous::INFERNO.eval_continuous((value / first).max(1.0).log(self.max / first).into()).as_array()
            }
            _ => colorous::INFERNO.eval_rational(step, 256).as_array(),
        })
    }

    /// A value's index in the palette. Where there is a range, the mapping is monotonic.
    pub(crate) fn step(self, value: f64) -> usize {
        let fraction = ((value as f32 - self.min) / (self.max - self.min)).clamp(0.0, 1.0);
        match self.view {
            View::LastSplat if value < 0.0 => 0,
            // The golden ratio sets consecutive indices far apart.
            View::LastSplat => 1 + ((value as u32).wrapping_mul(0x9e37_79b9) >> 24) as usize % 255,
            view if view.is_depth() && value <= 0.0 => 0,
            view if view.is_depth() => 1 + (254.0 * fraction + 0.5) as usize,
            _ => (255.0 * fraction + 0.5) as usize,
        }
    }

    /// The colours of a picture's `values`, as R, G, B bytes.
    pub fn to_rgb8(self, values: &[f64]) -> Vec<u8> {
        if self.view == View::Normal {
            return values.iter().map(|&value| super::to_byte((0.5 + 0.5 * value) as f32)).collect();
        }
        let palette = self.palette();
        max_channels(self.view, values).flat_map(|value| palette[self.step(value)]).collect()
    }
}

/// Each pixel's largest channel.
fn max_channels(view: View, values: &[f64]) -> impl Iterator<Item = f64> {
    values.chunks_exact(view.channels()).map(|pixel| pixel.iter().copied().fold(pixel[0], f64::max))
}

fn decade_below(value: f64) -> f64 {
    10f64.powf(value.log10().floor())
}

fn round_up(value: f64) -> f64 {
    let decade = decade_below(value);
    [1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0].into_iter().find(|step| step * decade >= value).unwrap_or(10.0) * decade
}

/// Widens a range by at most a half, to ends with few digits.
fn round_outwards(low: f64, high: f64) -> (f64, f64) {
    let low = low.min(0.999 * high);
    let unit = decade_below((high - low) / 4.0);
    ((low / unit).floor() * unit, (high / unit).ceil() * unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fitted(view: View, values: &[f64]) -> [f32; 2] {
        let Heatmap { min, max, .. } = Heatmap::fitted(view, values);
        [min, max]
    }

    #[test]
    fn the_fitted_range_is_round_and_ignores_outliers_and_empty_pixels() {
        let values: Vec<f64> = (0..280).map(f64::from).chain([0.0; 50_000]).chain([1e6]).collect();
        assert_eq!(fitted(View::Overdraw, &values), [0.0, 300.0]);
        assert_eq!(fitted(View::Overdraw, &[0.0]), [0.0, 4.0]);
        assert_eq!(fitted(View::Overdraw, &[6.0]), [0.0, 6.0]);
        assert_eq!(fitted(View::OrderError, &[0.05]), [0.0, 0.06]);
        assert_eq!(fitted(View::Distortion, &[2.5e-9]), [0.0, 3e-9]);
        assert_eq!(fitted(View::ColorMoment, &[0.1, 0.7, 0.2]), [0.0, 0.8]);
        assert_eq!(fitted(View::Alpha, &[0.1]), [0.0, 1.0]);
    }

    #[test]
    fn depth_is_fitted_at_both_ends() {
        let values: Vec<f64> = (1030..1570).map(f64::from).chain([0.0, 0.1, 1e9]).collect();
        assert_eq!(fitted(View::Depth, &values), [1000.0, 1600.0]);
        for values in [[0.0], [5.0], [f64::INFINITY], [f64::NAN]] {
            let [min, max] = fitted(View::Depth, &values);
            assert!(min < max && max.is_finite(), "{values:?}");
        }
    }

    #[test]
    fn values_beyond_the_range_take_the_colour_of_its_end() {
        for (view, values, steps) in [
            (View::Tiles, &[0.0, 12.0, 99.0][..], [0, 51, 255]),
            (View::Depth, &[0.0, 1.0, 99.0], [0, 1, 255]),
            (View::ColorMoment, &[0.0, 0.0, 0.0, 11.0, 12.0, 0.0, 0.0, 0.0, 99.0], [0, 51, 255]),
        ] {
            let heatmap = Heatmap::new(view, 10.0..=20.0);
            assert_eq!(heatmap.to_rgb8(values), steps.map(|step| heatmap.palette()[step]).concat());
        }
    }

    #[test]
    fn each_queue_size_has_a_clearly_different_colour() {
        let colors =
            Heatmap::new(View::QueueNeeded, 0.0..=128.0).to_rgb8(&[1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0]);
        let distance = |at: usize| (0..3).map(|c| u32::from(colors[at + c].abs_diff(colors[at + c + 3]))).sum::<u32>();
        assert!((0..7).all(|size| distance(3 * size) > 60), "{colors:?}");
    }

    #[test]
    fn neighbouring_indices_differ_in_colour_however_large() {
        let color = |index: f64| Heatmap::fitted(View::LastSplat, &[]).to_rgb8(&[index]);
        assert_eq!(color(-1.0), [0; 3]);
        for index in [-1.0, 0.0, 1.0, 16_777_216.0, 4e9] {
            assert_ne!(color(index), color(index + 1.0));
        }
    }
}
