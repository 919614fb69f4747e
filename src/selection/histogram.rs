//! Counts the splats by one of their attributes, to select a range of it.

use std::ops::Range;

use super::importance::Importance;
use super::shown::Shown;
use crate::{IndexSet, Splat};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Attribute {
    #[default]
    Opacity,
    /// The largest standard deviation.
    Size,
    /// That over the second largest, which is high for a needle and not for a disc.
    Elongation,
    /// From the middle of the scene.
    Distance,
    Contribution,
}

pub(crate) struct Histogram {
    pub(crate) attribute: Attribute,
    pub(crate) counts: [u32; Self::BINS],
    /// On the attribute's scale. The first bin also holds all that is lower, and the last all that is higher.
    range: [f32; 2],
    /// By index in the scene.
    bins: Vec<u8>,
}

impl Histogram {
    pub(crate) const BINS: usize = 64;

    /// `importance` is needed for [`Attribute::Contribution`].
    pub(crate) fn new(shown: &Shown, attribute: Attribute, importance: Option<&Importance>) -> Self {
        const SAMPLES: usize = 1 << 14;
        let (splats, center) = (shown.scene.splats(), shown.scene.extent().center);
        let scaled = |splat: &Splat| match attribute {
            Attribute::Opacity => splat.opacity,
            Attribute::Size => splat.scale.max_element().ln(),
            Attribute::Elongation => {
                let glam::Vec3 { x, y, z } = splat.scale;
                (splat.scale.max_element() / x.min(y).max(x.max(y).min(z))).ln()
            }
            Attribute::Distance => (splat.position.distance(center) as f32).ln(),
            Attribute::Contribution => importance.map_or(0.0, |it| it.contributions[splat.file_index() as usize]).ln(),
        };
        let sample = shown.scene.sample(SAMPLES).map(|index| &splats[index]).filter(|splat| shown.contains(splat));
        let mut sample = Vec::from_iter(sample.map(scaled).filter(|value| value.is_finite()));
        sample.sort_unstable_by(f32::total_cmp);
        let range @ [low, high] = match (attribute, sample.last()) {
            (Attribute::Opacity, _) | (_, None) => [0.0, 1.0],
            (_, Some(&last)) => [sample[sample.len() / 200], last.max(sample[sample.len() / 200] + 0.01)],
        };
        let bin_of = |splat: &Splat| {
            (((scaled(splat) - low) / (high - low) * Self::BINS as f32) as u8).min(Self::BINS as u8 - 1)
        };
        let parts = shown.in_chunks(|_, splats| {
            let (bins, mut counts) = (Vec::from_iter(splats.iter().map(bin_of)), [0; Self::BINS]);
            bins.iter()
                .zip(splats)
                .for_each(|(&bin, splat)| counts[usize::from(bin)] += u32::from(shown.contains(splat)));
            (bins, counts)
        });
        let counts = std::array::from_fn(|bin| parts.iter().map(|(_, counts)| counts[bin]).sum());
        Self { attribute, counts, range, bins: Vec::from_iter(parts.into_iter().map(|(bins, _)| bins)).concat() }
    }

    /// The attribute's value where this bin starts.
    pub(crate) fn edge(&self, bin: usize) -> f32 {
        let scaled = self.range[0] + (self.range[1] - self.range[0]) * bin as f32 / Self::BINS as f32;
        if self.attribute == Attribute::Opacity { scaled } else { scaled.exp() }
    }
}

impl Shown<'_> {
    pub(crate) fn in_bins(&self, histogram: &Histogram, bins: Range<usize>) -> IndexSet {
        self.select(|index, _| bins.contains(&histogram.bins[index].into()))
    }
}
