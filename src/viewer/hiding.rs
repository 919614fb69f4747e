//! Which splats the user has hidden, with undo and redo.

use std::sync::Arc;

use crate::{IndexSet, Scene};

#[derive(Default)]
pub(super) struct Hiding {
    /// Each holds all that was hidden after it.
    steps: Vec<Arc<IndexSet>>,
    /// How many of the steps are in force.
    done: usize,
    /// The step that was last written to a file.
    saved: Option<Arc<IndexSet>>,
}

impl Hiding {
    /// The file indices that are not drawn.
    pub(super) fn hidden(&self) -> Option<&Arc<IndexSet>> {
        self.steps[..self.done].last().filter(|hidden| !hidden.is_empty())
    }

    pub(super) fn count(&self) -> usize {
        self.hidden().map_or(0, |hidden| hidden.len())
    }

    pub(super) fn hide(&mut self, indices: impl Iterator<Item = u32>) {
        self.set(Arc::new(self.hidden().into_iter().flat_map(|hidden| hidden.iter()).chain(indices).collect()));
    }

    pub(super) fn show_only(&mut self, indices: impl Iterator<Item = u32>, scene: &Scene) {
        let shown: IndexSet = indices.collect();
        self.set(Arc::new(scene.file_indices().filter(|&index| !shown.contains(index)).collect()));
    }

    pub(super) fn show_all(&mut self) {
        self.set(Arc::default());
    }

    /// Makes a step that hides just these, unless it would change nothing.
    pub(super) fn set(&mut self, hidden: Arc<IndexSet>) {
        if self.hidden().map_or(!hidden.is_empty(), |before| *before != hidden) {
            self.steps.truncate(self.done);
            self.steps.push(hidden);
            self.done += 1;
        }
    }

    pub(super) fn can_undo(&self) -> bool {
        self.done > 0
    }

    pub(super) fn can_redo(&self) -> bool {
        self.done < self.steps.len()
    }

    pub(super) fn undo(&mut self) {
        self.done -= usize::from(self.can_undo());
    }

    pub(super) fn redo(&mut self) {
        self.done += usize::from(self.can_redo());
    }

    pub(super) fn mark_saved(&mut self, hidden: Arc<IndexSet>) {
        self.saved = Some(hidden);
    }

    pub(super) fn unsaved(&self) -> Option<&Arc<IndexSet>> {
        self.hidden().filter(|&hidden| Some(hidden) != self.saved.as_ref())
    }

    pub(super) fn is_unsaved(&self) -> bool {
        self.unsaved().is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(hiding: &Hiding) -> Vec<u32> {
        hiding.hidden().into_iter().flat_map(|hidden| hidden.iter()).collect()
    }

    #[test]
    fn steps_add_up_and_a_new_one_ends_the_redos() {
        let mut hiding = Hiding::default();
        hiding.hide([4, 1].into_iter());
        hiding.hide([1].into_iter());
        hiding.hide([9].into_iter());
        hiding.show_all();
        for expected in [&[1, 4, 9][..], &[1, 4], &[], &[]] {
            hiding.undo();
            assert_eq!(listed(&hiding), expected);
        }
        hiding.redo();
        hiding.hide([2].into_iter());
        assert_eq!((listed(&hiding), hiding.can_redo()), (vec![1, 2, 4], false));
    }

    #[test]
    fn only_the_step_that_was_saved_counts_as_saved() {
        let mut hiding = Hiding::default();
        assert!(!hiding.is_unsaved());
        hiding.hide([1].into_iter());
        hiding.mark_saved(hiding.hidden().unwrap().clone());
        hiding.hide([2].into_iter());
        assert!(hiding.is_unsaved());
        hiding.undo();
        assert!(!hiding.is_unsaved());
    }
}
