//! Colours for the values of a view.

use crate::View;

/// A perceptual colour map over the values from zero to `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Heatmap {
    /// The value that takes the brightest colour, as do all above it.
    pub max: f32,
}

impl Heatmap {
    /// The share of the non-zero values that a fitted range holds. The rest would darken everything else.
    pub(crate) const FITTED_SHARE: f32 = 0.99;

    /// A heatmap up to `max`.
    pub fn new(max: f32) -> Self {
        Self { max }
    }

    /// A heatmap whose range is a round number that holds nearly all of `values`.
    pub fn fitted(view: View, values: &[f32]) -> Self {
        let mut values: Vec<f32> = values.iter().copied().filter(|&value| value > 0.0).collect();
        let Some(last) = values.len().checked_sub(1) else { return Self::holding(view, 0.0) };
        let rank = (last as f64 * f64::from(Self::FITTED_SHARE)) as usize;
        Self::holding(view, *values.select_nth_unstable_by(rank, f32::total_cmp).1)
    }

    /// The heatmap with the least round range that holds `value`.
    pub(crate) fn holding(view: View, value: f32) -> Self {
        let value = f64::from(value.max(if view.is_count() { 4.0 } else { 1.0 / 255.0 }));
        let decade = 10f64.powf(value.log10().floor());
        let step = [1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0].into_iter().find(|step| step * decade >= value);
        Self::new((step.unwrap_or(10.0) * decade) as f32)
    }

    /// The colours, from zero to `max`.
    pub(crate) fn palette() -> [[u8; 3]; 256] {
        std::array::from_fn(|step| colorous::INFERNO.eval_rational(step, 256).as_array())
    }

    /// The colours of `values`, as R, G, B bytes.
    pub fn to_rgb8(self, values: &[f32]) -> Vec<u8> {
        let palette = Self::palette();
        values.iter().flat_map(|value| palette[(255.0 * (value / self.max).clamp(0.0, 1.0) + 0.5) as usize]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fitted_range_is_round_and_ignores_outliers_and_empty_pixels() {
        let values: Vec<f32> = (0..280).map(|value| value as f32).chain([0.0; 50_000]).chain([1e6]).collect();
        assert_eq!(Heatmap::fitted(View::Overdraw, &values).max, 300.0);
        assert_eq!(Heatmap::fitted(View::Overdraw, &[0.0]).max, 4.0);
        assert_eq!(Heatmap::fitted(View::OrderError, &[0.05]).max, 0.06);
    }

    #[test]
    fn values_beyond_the_range_take_its_last_colour() {
        let palette = Heatmap::palette();
        assert_eq!(Heatmap::new(10.0).to_rgb8(&[0.0, 2.0, 99.0]), [palette[0], palette[51], palette[255]].concat());
    }
}
