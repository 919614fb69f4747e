//! A scene with the user's edits: what is hidden, what is selected, and which way is up.

use std::mem::swap;
use std::ops::Deref;
use std::sync::Arc;

use glam::DVec3;

use crate::scene::Held;
use crate::{IndexSet, Options, Result, Scene};

/// The only way to change a [`Document`]. The sets hold file indices.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Edit {
    Hide(Arc<IndexSet>),
    ShowOnly(Arc<IndexSet>),
    /// Hides exactly these, so an empty set shows all.
    SetHidden(Arc<IndexSet>),
    Select(Arc<IndexSet>),
    /// `None` goes back to the scene's own.
    SetUp(Option<DVec3>),
}

/// What an edit changed. Applying it twice changes nothing, so it serves for both undo and redo.
#[derive(Debug)]
struct Step {
    toggled_hidden: IndexSet,
    /// These two are swapped with the document's.
    selected: Arc<IndexSet>,
    up: Option<DVec3>,
    is_selection: bool,
}

/// The window shares its scene with other threads. A command only borrows it.
#[derive(Debug)]
pub(crate) struct Document<S = Arc<Scene>> {
    scene: S,
    hidden: Arc<IndexSet>,
    selected: Arc<IndexSet>,
    up: Option<DVec3>,
    undo: Vec<Step>,
    redo: Vec<Step>,
    /// The hidden splats as they were last written to a file.
    saved: Arc<IndexSet>,
}

impl<S: Deref<Target = Scene>> Document<S> {
    /// A document that starts with these edits, which cannot be undone and count as saved.
    pub(crate) fn new(scene: S, edits: &[Edit]) -> Result<Self> {
        let (hidden, selected, up, undo, redo, saved) = Default::default();
        let mut document = Self { scene, hidden, selected, up, undo, redo, saved };
        edits.iter().try_for_each(|edit| document.apply(edit.clone()))?;
        Ok(Self { undo: Vec::new(), saved: Arc::clone(&document.hidden), ..document })
    }

    pub(crate) fn scene(&self) -> &S {
        &self.scene
    }

    pub(crate) fn hidden(&self) -> &Arc<IndexSet> {
        &self.hidden
    }

    pub(crate) fn selected(&self) -> &Arc<IndexSet> {
        &self.selected
    }

    /// The up direction, if the user chose another than the scene's own.
    pub(crate) fn up(&self) -> Option<DVec3> {
        self.up
    }

    /// The edits that give a new document the same picture.
    pub(crate) fn edits(&self) -> Vec<Edit> {
        vec![Edit::SetHidden(Arc::clone(&self.hidden)), Edit::SetUp(self.up)]
    }

    /// `options`, for drawing this document.
    pub(crate) fn options(&self, options: &Options) -> Options {
        Options { hidden: (!self.hidden.is_empty()).then(|| Arc::clone(&self.hidden)), ..options.clone() }
    }

    /// Fails, and changes nothing, if the edit names splats of another scene. Hiding clears the selection.
    pub(crate) fn apply(&mut self, edit: Edit) -> Result<()> {
        if let Edit::Hide(set) | Edit::ShowOnly(set) | Edit::SetHidden(set) | Edit::Select(set) = &edit {
            set.check_in(&self.scene)?;
        }
        let is_selection = matches!(edit, Edit::Select(_));
        let (toggled_hidden, selected, up) = match edit {
            Edit::Hide(set) => (set.difference(&self.hidden), Arc::default(), self.up),
            Edit::ShowOnly(set) => {
                let all: IndexSet = match self.scene.held() {
                    Held::All => self.scene.file_indices().collect(),
                    _ => (0..self.scene.file_rows()).collect(),
                };
                (all.difference(&set).symmetric_difference(&self.hidden), Arc::default(), self.up)
            }
            Edit::SetHidden(set) => (set.symmetric_difference(&self.hidden), Arc::default(), self.up),
            Edit::Select(set) => (IndexSet::default(), set, self.up),
            Edit::SetUp(up) => (IndexSet::default(), Arc::clone(&self.selected), up),
        };
        // A run of selections is one step, or a dragged slider would make hundreds.
        if let Some(last) = self.undo.pop_if(|last| is_selection && last.is_selection) {
            self.apply_step(last);
        }
        if !toggled_hidden.is_empty() || selected != self.selected || up != self.up {
            let step = self.apply_step(Step { toggled_hidden, selected, up, is_selection });
            self.undo.push(step);
            // Looking around selects splats, which should not cost the user their redo.
            self.redo.retain(|step| is_selection && !step.is_selection);
        }
        Ok(())
    }

    fn apply_step(&mut self, mut step: Step) -> Step {
        if !step.toggled_hidden.is_empty() {
            self.hidden = Arc::new(self.hidden.symmetric_difference(&step.toggled_hidden));
        }
        swap(&mut self.selected, &mut step.selected);
        swap(&mut self.up, &mut step.up);
        step
    }

    pub(crate) fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub(crate) fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub(crate) fn undo(&mut self) {
        let step = self.undo.pop().map(|step| self.apply_step(step));
        self.redo.extend(step);
    }

    pub(crate) fn redo(&mut self) {
        let step = self.redo.pop().map(|step| self.apply_step(step));
        self.undo.extend(step);
    }

    pub(crate) fn mark_saved(&mut self, hidden: Arc<IndexSet>) {
        self.saved = hidden;
    }

    /// The hidden splats, if there are any and no file has them.
    pub(crate) fn unsaved(&self) -> Option<&Arc<IndexSet>> {
        Some(&self.hidden).filter(|&hidden| !hidden.is_empty() && *hidden != self.saved)
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;
    use crate::Splat;

    fn set<const N: usize>(indices: [u32; N]) -> Arc<IndexSet> {
        Arc::new(indices.into_iter().collect())
    }

    fn edited(edits: impl IntoIterator<Item = Edit>) -> Document {
        let mut scene = Scene::new(0).unwrap();
        (0..10).for_each(|_| scene.push(Splat::new(DVec3::ZERO, Vec3::ONE, Quat::IDENTITY, 1.0, Vec3::ONE), &[]));
        let mut document = Document::new(Arc::new(scene), &[]).unwrap();
        edits.into_iter().for_each(|edit| document.apply(edit).unwrap());
        document
    }

    #[test]
    fn edits_accumulate_and_a_new_one_clears_the_redos() {
        let mut document =
            edited([Edit::Hide(set([4, 1])), Edit::Hide(set([1])), Edit::Hide(set([9])), Edit::SetHidden(set([]))]);
        for expected in [set([1, 4, 9]), set([1, 4]), set([]), set([])] {
            document.undo();
            assert_eq!(document.hidden, expected);
        }
        document.redo();
        document.apply(Edit::Hide(set([2]))).unwrap();
        assert_eq!((document.hidden(), document.can_redo()), (&set([1, 2, 4]), false));
    }

    #[test]
    fn every_kind_of_edit_is_undone_and_redone() {
        let edits =
            [Edit::Select(set([2, 3])), Edit::SetUp(Some(DVec3::X)), Edit::ShowOnly(set([0, 1, 2, 3, 4, 5, 6, 7]))];
        let contents = |document: &Document| (document.edits(), document.selected().clone());
        let mut document = edited(edits.clone());
        assert_eq!((document.hidden(), document.selected(), document.up()), (&set([8, 9]), &set([]), Some(DVec3::X)));
        for (undoes, done) in [(true, 2), (true, 1), (true, 0), (false, 1), (false, 2), (false, 3)] {
            if undoes {
                document.undo()
            } else {
                document.redo()
            }
            assert_eq!(contents(&document), contents(&edited(edits[..done].to_vec())));
        }
    }

    #[test]
    fn selections_in_a_row_are_one_step_and_keep_the_redos() {
        assert!(!edited([Edit::Select(set([1])), Edit::Select(set([2])), Edit::Select(set([]))]).can_undo());
        let mut document = edited([Edit::Hide(set([5]))]);
        document.undo();
        document.apply(Edit::Select(set([1]))).unwrap();
        document.redo();
        assert_eq!((document.hidden(), document.selected()), (&set([5]), &set([])));
    }

    #[test]
    fn an_index_beyond_the_scene_changes_nothing() {
        let mut document = edited([]);
        assert!(document.apply(Edit::Hide(set([3, 10]))).is_err() && !document.can_undo());
    }

    #[test]
    fn only_the_hidden_splats_that_were_saved_count_as_saved() {
        assert_eq!(edited([]).unsaved(), None);
        let mut document = edited([Edit::Hide(set([1]))]);
        document.mark_saved(document.hidden().clone());
        document.apply(Edit::Hide(set([2]))).unwrap();
        assert_eq!(document.unsaved(), Some(&set([1, 2])));
        document.undo();
        assert_eq!(document.unsaved(), None);
    }
}
