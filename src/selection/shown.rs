//! Goes through the splats that are not hidden, on all cores.

use std::num::NonZero;

use crate::error::require;
use crate::scene::Held;
use crate::{IndexSet, Result, Scene, Splat};

/// Fewer splats are not worth a thread.
const MIN_CHUNK_LEN: usize = 1 << 15;

/// The splats that a selection chooses among.
pub(crate) struct Shown<'a> {
    pub(super) scene: &'a Scene,
    hidden_words: Vec<u32>,
}

/// How new splats join a selection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Combine {
    #[default]
    Replace,
    Add,
    Subtract,
}

impl Combine {
    pub(crate) fn apply(self, old: &IndexSet, new: IndexSet) -> IndexSet {
        match self {
            Self::Replace => new,
            Self::Add => new.with(old),
            Self::Subtract => old.difference(&new),
        }
    }
}

impl<'a> Shown<'a> {
    pub(crate) fn check(scene: &Scene) -> Result<()> {
        require!(!scene.is_mesh(), "Only splats can be edited, and this is a mesh.");
        require!(
            scene.held() == Held::All,
            "This scene is streamed from disk, and editing needs all of it in memory. Open it with a larger --host-memory."
        );
        Ok(())
    }

    pub(crate) fn new(scene: &'a Scene, hidden: &IndexSet) -> Result<Self> {
        Self::check(scene).map(|()| Self { scene, hidden_words: hidden.words() })
    }

    pub(crate) fn file_rows(&self) -> usize {
        self.scene.file_rows() as usize
    }

    pub(super) fn contains(&self, splat: &Splat) -> bool {
        !has_bit(&self.hidden_words, splat.file_index())
    }

    /// Each with its index in the scene.
    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, &'a Splat)> + Clone {
        self.scene.splats().iter().enumerate().filter(|(_, splat)| self.contains(splat))
    }

    /// Calls `work` with runs of all the scene's splats, and the index of the first of each.
    ///
    /// It has threads of its own. Rayon's may all be busy for seconds with the levels of detail, which each edit renews.
    pub(super) fn in_chunks<T: Send>(&self, work: impl Fn(usize, &[Splat]) -> T + Sync) -> Vec<T> {
        let (splats, threads) = (self.scene.splats(), std::thread::available_parallelism().map_or(1, NonZero::get));
        let (len, work) = (splats.len().div_ceil(threads).max(MIN_CHUNK_LEN), &work);
        std::thread::scope(|scope| {
            let start = |(number, chunk)| scope.spawn(move || work(number * len, chunk));
            let threads = Vec::from_iter(splats.chunks(len).enumerate().map(start));
            threads.into_iter().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
        })
    }

    /// Those that pass `test`, which gets each with its index in the scene.
    pub(crate) fn select(&self, test: impl Fn(usize, &Splat) -> bool + Sync) -> IndexSet {
        let parts = self.in_chunks(|first_index, splats| {
            let first = splats[0].file_index() / 8 * 8;
            let mut bits = vec![0; (splats[splats.len() - 1].file_index() - first) as usize / 8 + 1];
            for (index, splat) in (first_index..).zip(splats) {
                let bit = (splat.file_index() - first) as usize;
                bits[bit / 8] |= u8::from(self.contains(splat) && test(index, splat)) << (bit % 8);
            }
            IndexSet::from_bits(first, &bits)
        });
        parts.iter().fold(IndexSet::default(), IndexSet::with)
    }

    /// Those that are not in `selected`.
    pub(crate) fn inverse_of(&self, selected: &IndexSet) -> IndexSet {
        self.select(|_, _| true).difference(selected)
    }
}

pub(crate) fn has_bit(words: &[u32], index: u32) -> bool {
    words.get(index as usize / 32).is_some_and(|word| word >> (index % 32) & 1 == 1)
}
