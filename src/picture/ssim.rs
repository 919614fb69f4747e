//! The structural similarity of Wang, Bovik, Sheikh and Simoncelli.

use rayon::prelude::*;

use super::Picture;
use crate::Result;

const RADIUS: usize = 5;
const SIGMA: f64 = 1.5;
const C1: f64 = (0.01 * 255.0) * (0.01 * 255.0);
const C2: f64 = (0.03 * 255.0) * (0.03 * 255.0);

/// Weighted sums of a, b, a² + b² and ab.
type Moments = [f64; 4];

impl Picture {
    /// The SSIM of two pictures of one size, once both are rounded to 8 bits. It is 1 when they are equal.
    ///
    /// This is the metric of the Gaussian splatting papers: an 11×11 Gaussian window of σ = 1.5, black beyond the
    /// edges, and the mean over every pixel and channel.
    pub fn ssim(&self, other: &Self) -> Result<f64> {
        self.require_size_of(other)?;
        let (a, b) = (self.to_rgb8(), other.to_rgb8());
        let (row_length, height) = (3 * self.width as usize, self.height as usize);
        let gaussian: [f64; 2 * RADIUS + 1] =
            std::array::from_fn(|tap| (-0.5 * ((tap as f64 - RADIUS as f64) / SIGMA).powi(2)).exp());
        let weights = gaussian.map(|weight| weight / gaussian.iter().sum::<f64>());

        let row_sum = |y: usize| -> f64 {
            let mut columns = vec![Moments::default(); row_length + 2 * 3 * RADIUS];
            for row in y.saturating_sub(RADIUS)..height.min(y + RADIUS + 1) {
                let values = a[row * row_length..][..row_length].iter().zip(&b[row * row_length..]);
                for (column, (&a, &b)) in columns[3 * RADIUS..].iter_mut().zip(values) {
                    let (a, b) = (f64::from(a), f64::from(b));
                    *column = add(*column, weights[row + RADIUS - y], [a, b, a * a + b * b, a * b]);
                }
            }
            let window = |start: usize| {
                let taps = weights.iter().zip(columns[start..].iter().step_by(3));
                taps.fold(Moments::default(), |sum, (&weight, &column)| add(sum, weight, column))
            };
            (0..row_length).map(window).map(similarity).sum()
        };
        // Summed in order, so that the result does not depend on the threads.
        let rows: Vec<f64> = (0..height).into_par_iter().map(row_sum).collect();
        Ok(rows.iter().sum::<f64>() / a.len() as f64)
    }
}

fn add(sum: Moments, weight: f64, moments: Moments) -> Moments {
    std::array::from_fn(|index| sum[index] + weight * moments[index])
}

fn similarity([a, b, squares, product]: Moments) -> f64 {
    let (mean_squares, mean_product) = (a * a + b * b, a * b);
    let (variances, covariance) = (squares - mean_squares, product - mean_product);
    (2.0 * mean_product + C1) * (2.0 * covariance + C2) / ((mean_squares + C1) * (variances + C2))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picture(size @ [width, height]: [u32; 2], value: impl Fn(u32, u32, u32) -> u32) -> Picture {
        let at = |index| value(index / 3 % width, index / 3 / width, index % 3) as u8;
        Picture::from_rgb8(size, &(0..3 * width * height).map(at).collect::<Vec<_>>())
    }

    /// The values are scikit-image's, with Gaussian weights and population covariance, on pictures padded by 5 black pixels.
    #[test]
    fn ssim_matches_the_papers_method() {
        let pattern = |x, y, channel| 3 * x + 5 * y + 40 * channel;
        let noisy = |x: u32, y: u32, channel| pattern(x, y, channel) + (x * x * 7 + y * 13 + x * y) % 23;
        let inverse = |x, y, channel| 255 - pattern(x, y, channel) % 256;
        for (size, expected) in
            [([37, 23], [0.833009409976, 0.027836190444]), ([4, 3], [0.848676189607, 0.303994432597])]
        {
            let (original, others) = (picture(size, pattern), [picture(size, noisy), picture(size, inverse)]);
            for (other, expected) in others.iter().zip(expected) {
                assert!((original.ssim(other).unwrap() - expected).abs() < 1e-9, "{size:?}");
            }
            assert_eq!(original.ssim(&original).unwrap(), 1.0);
        }
        assert!(picture([2, 1], pattern).ssim(&picture([1, 2], pattern)).is_err());
    }
}
