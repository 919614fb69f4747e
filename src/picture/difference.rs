//! How far apart two pictures are.

use super::Picture;
use crate::Result;

/// The distance between two pictures, once both are rounded to 8 bits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The peak signal-to-noise ratio in dB, or `None` when the pictures are equal.
    pub psnr: Option<f64>,
    /// The largest difference in any channel, from 0 to 255.
    pub max_error: u8,
    /// The fraction of pixels, from 0 to 1, in which a channel differs by more than 1.
    pub differing_pixels: f64,
}

impl Difference {
    /// Compares the colours of two pictures of one size.
    pub fn between(a: &Picture, b: &Picture) -> Result<Self> {
        a.require_size_of(b)?;
        let (mut squared_error, mut max_error, mut differing) = (0, 0, 0);
        for (a, b) in a.to_rgb8().chunks_exact(3).zip(b.to_rgb8().chunks_exact(3)) {
            let errors = [0, 1, 2].map(|channel| a[channel].abs_diff(b[channel]));
            let largest = errors.into_iter().fold(0, u8::max);
            squared_error += errors.into_iter().map(|error| u64::from(error).pow(2)).sum::<u64>();
            max_error = max_error.max(largest);
            differing += u64::from(largest > 1);
        }
        Ok(Self::from_sums(a.color.len() as u64, squared_error, max_error, differing))
    }

    /// The root of the mean squared error, from 0 to 255. Unlike the PSNR, it is finite for equal pictures.
    pub(crate) fn rms_error(self) -> f64 {
        self.psnr.map_or(0.0, |psnr| 255.0 / 10f64.powf(psnr / 20.0))
    }

    /// The PSNR of the mean squared error, the largest error, and the mean fraction that differs.
    pub(crate) fn pooled<'a>(all: impl ExactSizeIterator<Item = &'a Self> + Clone) -> Self {
        let mean = |figure: fn(&Self) -> f64| all.clone().map(figure).sum::<f64>() / all.len() as f64;
        let squared_error = mean(|it| (it.rms_error() / 255.0).powi(2));
        Self {
            psnr: (squared_error > 0.0).then(|| -10.0 * squared_error.log10()),
            max_error: all.clone().map(|it| it.max_error).fold(0, u8::max),
            differing_pixels: mean(|it| it.differing_pixels),
        }
    }

    /// The index and the PSNR of the largest. `None` if all the pictures were equal.
    pub(crate) fn worst<'a>(all: impl Iterator<Item = &'a Self>) -> Option<(usize, f64)> {
        all.enumerate().filter_map(|(index, it)| Some((index, it.psnr?))).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The metrics for `pixels` pixels, from the squared error summed over all of their channels.
    pub(crate) fn from_sums(pixels: u64, squared_error: u64, max_error: u8, differing: u64) -> Self {
        let mean_squared_error = squared_error as f64 / (3 * pixels) as f64;
        Self {
            psnr: (squared_error > 0).then(|| 10.0 * (255.0 * 255.0 / mean_squared_error).log10()),
            max_error,
            differing_pixels: differing as f64 / pixels as f64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::View;

    fn row(color: &[[f32; 3]]) -> Picture {
        let alpha = vec![1.0; color.len()];
        Picture {
            drawn_splats: 0,
            width: color.len() as u32,
            height: 1,
            color: color.to_vec(),
            alpha,
            view: View::Color,
            values: vec![],
        }
    }

    #[test]
    fn metrics_match_known_values() {
        let (black, other) = (row(&[[0.0; 3]; 2]), row(&[[0.2, 0.0, -1.0], [0.0, 1.0 / 255.0, 0.0]]));
        let difference = Difference::between(&black, &other).unwrap();
        // 10·log10(255² / ((51² + 1²) / 6))
        assert!((difference.psnr.unwrap() - 21.7593).abs() < 1e-3);
        assert_eq!((difference.max_error, difference.differing_pixels), (51, 0.5));
        assert_eq!(Difference::between(&other, &other).unwrap().psnr, None);
        assert!(Difference::between(&black, &row(&[[0.0; 3]])).is_err());
    }
}
