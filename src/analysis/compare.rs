//! How far apart two pictures are, and how far over many cameras.

use crate::{Difference, Picture, Result};

/// Every figure of a comparison. SSIM is kept out of [`Difference`], which the window measures in each frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Score {
    pub(crate) difference: Difference,
    pub(crate) ssim: f64,
    /// The fraction of the pixels that a scene covers.
    pub(crate) coverage: f64,
}

impl Score {
    pub(crate) fn between(a: &Picture, b: &Picture) -> Result<Self> {
        Self::of(a, b, a.alpha.iter().zip(&b.alpha).map(|(a, b)| a.max(*b)))
    }

    /// A photo fills its picture whatever it shows, so only the scene counts as covering it.
    pub(crate) fn against_photo(picture: &Picture, photo: &Picture) -> Result<Self> {
        Self::of(picture, photo, picture.alpha.iter().copied())
    }

    fn of(a: &Picture, b: &Picture, alphas: impl Iterator<Item = f32>) -> Result<Self> {
        let coverage = alphas.filter(|&alpha| alpha >= 0.5 / 255.0).count() as f64 / a.alpha.len() as f64;
        Ok(Self { difference: Difference::between(a, b)?, ssim: a.ssim(b)?, coverage })
    }

    /// The PSNR of the mean squared error, the largest error, and the means of the rest. There must be a score.
    pub(crate) fn pooled(scores: &[Self]) -> Self {
        let mean = |figure: fn(&Self) -> f64| scores.iter().map(figure).sum::<f64>() / scores.len() as f64;
        let difference = Difference::pooled(scores.iter().map(|score| &score.difference));
        let (ssim, coverage) = (mean(|score| score.ssim), mean(|score| score.coverage));
        if let [only] = scores { *only } else { Self { difference, ssim, coverage } }
    }

    /// The index and the PSNR of the worst score. `None` if all the pictures were equal.
    pub(crate) fn worst(scores: &[Self]) -> Option<(usize, f64)> {
        Difference::worst(scores.iter().map(|score| &score.difference))
    }
}

/// The pixel with the largest difference in any 8-bit channel. Of several, the one with the largest sum of them.
pub(crate) fn worst_pixel(first: &Picture, second: &Picture) -> [u32; 2] {
    let (a, b) = (first.to_rgb8(), second.to_rgb8());
    let errors = a.chunks_exact(3).zip(b.chunks_exact(3)).map(|(a, b)| {
        let errors = [0, 1, 2].map(|channel| u32::from(a[channel].abs_diff(b[channel])));
        (errors.into_iter().max(), errors.into_iter().sum::<u32>())
    });
    let index = errors.zip(0..).max().map_or(0, |(_, index)| index);
    [index % first.width, index / first.width]
}

/// Each channel's difference between the 8-bit pictures, times `gain`, as R, G, B bytes.
pub(crate) fn amplified_difference(a: &Picture, b: &Picture, gain: f32) -> Vec<u8> {
    a.to_rgb8().into_iter().zip(b.to_rgb8()).map(|(a, b)| (f32::from(a.abs_diff(b)) * gain).round() as u8).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pooled_scores_are_those_of_the_pictures_side_by_side() {
        let row = |bytes: &[u8]| Picture::from_rgb8([bytes.len() as u32 / 3, 1], bytes);
        let pixels = [[0, 0, 0], [0, 9, 0], [1, 1, 0]];
        let scores = pixels.map(|pixel| Score::between(&row(&[0; 3]), &row(&pixel)).unwrap());
        let whole = Difference::between(&row(&[0; 9]), &row(pixels.as_flattened())).unwrap();
        let pooled = Score::pooled(&scores).difference;
        assert!((pooled.psnr.unwrap() - whole.psnr.unwrap()).abs() < 1e-9);
        assert_eq!((pooled.max_error, pooled.differing_pixels), (9, whole.differing_pixels));
        assert_eq!((Score::worst(&scores).unwrap().0, Score::worst(&scores[..1])), (1, None));
    }
}
