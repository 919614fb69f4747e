//! How much each splat matters to the pictures, and which to leave out first.

use super::shown::Shown;
use crate::{IndexSet, Splat};

pub(crate) struct Importance {
    /// By file index: the splat's summed weight, in pixels of a mean picture.
    pub(super) contributions: Vec<f32>,
    /// By index in the scene: how many shown splats matter more.
    ranks: Vec<u32>,
    pub(crate) shown: usize,
}

impl Importance {
    pub(crate) fn new(shown: &Shown, contributions: Vec<f32>) -> Self {
        // Of the splats that no picture showed, the large and opaque ones are the likeliest to show in another.
        let bulk = |splat: &Splat| splat.opacity * splat.scale.max_element() * splat.scale.element_sum();
        let key = |(index, splat): (usize, &Splat)| {
            (!contributions[splat.file_index() as usize].to_bits(), !bulk(splat).to_bits(), index as u32)
        };
        let mut keys = Vec::from_iter(shown.iter().map(key));
        keys.sort_unstable();
        let mut ranks = vec![0; shown.scene.len()];
        keys.iter().zip(0..).for_each(|(key, rank)| ranks[key.2 as usize] = rank);
        Self { contributions, ranks, shown: keys.len() }
    }
}

impl Shown<'_> {
    /// All but the `kept` that matter most.
    pub(crate) fn least_important(&self, importance: &Importance, kept: usize) -> IndexSet {
        self.select(|index, _| importance.ranks[index] as usize >= kept)
    }
}
