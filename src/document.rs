//! A scene with the user's edits: what is hidden, what is selected, which way is up, how it is transformed, and a
//! camera path.

use std::mem::{Discriminant, discriminant, swap};
use std::ops::Deref;
use std::sync::Arc;

use glam::DVec3;

use crate::camera_path::CameraPath;
use crate::scene::{Held, Similarity};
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
    /// How the scene is to be transformed when it is saved. Until then it stays in its file's coordinates.
    SetTransform(Similarity),
    /// The same, and up becomes what the transform takes to [`Similarity::LEVEL_UP`].
    Level(Similarity),
    SetPath(Option<Arc<CameraPath>>),
}

/// All but the hidden splats. A step keeps a whole copy, which shares its large parts.
#[derive(Clone, Debug, Default, PartialEq)]
struct Values {
    selected: Arc<IndexSet>,
    up: Option<DVec3>,
    transform: Similarity,
    path: Option<Arc<CameraPath>>,
}

/// The parts of a document that are the user's work. In [`Document::unsaved`], those that no file has.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Work {
    pub hidden: Option<Arc<IndexSet>>,
    pub transform: Option<Similarity>,
    pub path: Option<Arc<CameraPath>>,
}

impl Work {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether it has something that only a saved scene keeps.
    pub(crate) fn is_of_scene(&self) -> bool {
        self.hidden.is_some() || self.transform.is_some()
    }

    /// The edits that bring it back.
    pub(crate) fn edits(self) -> impl Iterator<Item = Edit> {
        let Self { hidden, transform, path } = self;
        [hidden.map(Edit::Hide), transform.map(Edit::SetTransform), path.map(Some).map(Edit::SetPath)]
            .into_iter()
            .flatten()
    }
}

/// What an edit changed. Applying it twice changes nothing, so it serves for both undo and redo.
#[derive(Debug)]
struct Step {
    toggled_hidden: IndexSet,
    /// They are swapped with the document's.
    values: Values,
    kind: Discriminant<Edit>,
    is_selection: bool,
    /// Whether it is one of a run of selections, as [`Document::apply`] makes them.
    is_of_run: bool,
}

/// The window shares its scene with other threads. A command only borrows it.
#[derive(Debug)]
pub(crate) struct Document<S = Arc<Scene>> {
    scene: S,
    hidden: Arc<IndexSet>,
    values: Values,
    undo: Vec<Step>,
    redo: Vec<Step>,
    /// Each part as it was last written to a file.
    saved: Work,
}

impl<S: Deref<Target = Scene>> Document<S> {
    /// A document that starts with these edits, which cannot be undone and count as saved.
    pub(crate) fn new(scene: S, edits: &[Edit]) -> Result<Self> {
        let (hidden, values, undo, redo, saved) = Default::default();
        let mut document = Self { scene, hidden, values, undo, redo, saved };
        edits.iter().try_for_each(|edit| document.apply(edit.clone()))?;
        Ok(Self { undo: Vec::new(), saved: document.unsaved(), ..document })
    }

    pub(crate) fn scene(&self) -> &S {
        &self.scene
    }

    pub(crate) fn hidden(&self) -> &Arc<IndexSet> {
        &self.hidden
    }

    pub(crate) fn selected(&self) -> &Arc<IndexSet> {
        &self.values.selected
    }

    /// The up direction, if the user chose another than the scene's own.
    pub(crate) fn up(&self) -> Option<DVec3> {
        self.values.up
    }

    pub(crate) fn transform(&self) -> Similarity {
        self.values.transform
    }

    pub(crate) fn path(&self) -> Option<&Arc<CameraPath>> {
        self.values.path.as_ref()
    }

    /// Whether any splat is hidden or moved.
    pub(crate) fn is_edited(&self) -> bool {
        !self.hidden.is_empty() || !self.transform().is_identity()
    }

    /// The edits that give a new document the same saved scene.
    pub(crate) fn edits(&self) -> Vec<Edit> {
        vec![Edit::SetHidden(Arc::clone(&self.hidden)), Edit::SetUp(self.up()), Edit::SetTransform(self.transform())]
    }

    /// `options`, for drawing this document.
    pub(crate) fn options(&self, options: &Options) -> Options {
        Options { hidden: (!self.hidden.is_empty()).then(|| Arc::clone(&self.hidden)), ..options.clone() }
    }

    /// Fails, and changes nothing, if the edit names splats of another scene. Hiding clears the selection.
    pub(crate) fn apply(&mut self, edit: Edit) -> Result<()> {
        // A run of selections is one step, or a dragged slider would make hundreds.
        let is_of_run = matches!(edit, Edit::Select(_));
        self.add_step(edit, is_of_run && self.undo.last().is_some_and(|last| last.is_of_run), is_of_run)
    }

    /// If it `continues` a step of its own kind, as a drag does, it takes that step's place.
    pub(crate) fn apply_or_continue(&mut self, edit: Edit, continues: bool) -> Result<()> {
        self.add_step(edit, continues, false)
    }

    fn add_step(&mut self, edit: Edit, continues: bool, is_of_run: bool) -> Result<()> {
        if let Edit::Hide(set) | Edit::ShowOnly(set) | Edit::SetHidden(set) | Edit::Select(set) = &edit {
            set.check_in(&self.scene)?;
        } else if let Edit::SetTransform(transform) | Edit::Level(transform) = &edit {
            transform.validate()?;
        }
        let (kind, is_selection) = (discriminant(&edit), matches!(edit, Edit::Select(_)));
        let (mut values, mut toggled_hidden) = (self.values.clone(), IndexSet::default());
        match edit {
            Edit::Hide(set) => (toggled_hidden, values.selected) = (set.difference(&self.hidden), Arc::default()),
            Edit::ShowOnly(set) => {
                toggled_hidden = self.all_indices().difference(&set).symmetric_difference(&self.hidden);
                values.selected = Arc::default();
            }
            Edit::SetHidden(set) => {
                (toggled_hidden, values.selected) = (set.symmetric_difference(&self.hidden), Arc::default())
            }
            Edit::Select(set) => values.selected = set,
            Edit::SetUp(up) => values.up = up,
            Edit::SetTransform(transform) => values.transform = transform,
            Edit::Level(transform) => {
                (values.transform, values.up) =
                    (transform, Some(transform.rotation().transpose() * Similarity::LEVEL_UP))
            }
            Edit::SetPath(path) => values.path = path,
        }
        if let Some(last) = self.undo.pop_if(|last| continues && last.kind == kind && last.toggled_hidden.is_empty()) {
            self.apply_step(last);
        }
        if !toggled_hidden.is_empty() || values != self.values {
            let step = self.apply_step(Step { toggled_hidden, values, kind, is_selection, is_of_run });
            self.undo.push(step);
            // Looking around selects splats, which should not cost the user their redo.
            self.redo.retain(|step| is_selection && !step.is_selection);
        }
        Ok(())
    }

    fn all_indices(&self) -> IndexSet {
        match self.scene.held() {
            Held::All => self.scene.file_indices().collect(),
            _ => (0..self.scene.file_rows()).collect(),
        }
    }

    fn apply_step(&mut self, mut step: Step) -> Step {
        if !step.toggled_hidden.is_empty() {
            self.hidden = Arc::new(self.hidden.symmetric_difference(&step.toggled_hidden));
        }
        swap(&mut self.values, &mut step.values);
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

    /// Notes that a file now has these parts.
    pub(crate) fn mark_saved(&mut self, Work { hidden, transform, path }: Work) {
        let old = std::mem::take(&mut self.saved);
        self.saved =
            Work { hidden: hidden.or(old.hidden), transform: transform.or(old.transform), path: path.or(old.path) };
    }

    pub(crate) fn unsaved(&self) -> Work {
        Work {
            hidden: Some(&self.hidden).filter(|&it| !it.is_empty() && Some(it) != self.saved.hidden.as_ref()).cloned(),
            transform: Some(self.transform()).filter(|&it| !it.is_identity() && Some(it) != self.saved.transform),
            path: self.path().filter(|&it| Some(it) != self.saved.path.as_ref()).cloned(),
        }
    }

    /// The same for another version of the scene, with nothing hidden: indices mean nothing in another file.
    pub(crate) fn moved_to(&self, scene: S) -> Self {
        let (hidden, undo, redo) = Default::default();
        let values = Values { selected: Arc::default(), ..self.values.clone() };
        Self { scene, hidden, values, undo, redo, saved: Work { hidden: None, ..self.saved.clone() } }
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
    fn clearing_a_selection_that_was_a_step_of_its_own_can_be_undone() {
        let mut document = edited([]);
        document.apply_or_continue(Edit::Select(set([1])), false).unwrap();
        document.apply(Edit::Select(set([]))).unwrap();
        document.undo();
        assert_eq!(document.selected(), &set([1]));
    }

    #[test]
    fn an_index_beyond_the_scene_changes_nothing() {
        let mut document = edited([]);
        assert!(document.apply(Edit::Hide(set([3, 10]))).is_err() && !document.can_undo());
    }

    #[test]
    fn only_the_hidden_splats_that_were_saved_count_as_saved() {
        assert_eq!(edited([]).unsaved().hidden, None);
        let mut document = edited([Edit::Hide(set([1]))]);
        document.mark_saved(document.unsaved());
        document.apply(Edit::Hide(set([2]))).unwrap();
        assert_eq!(document.unsaved().hidden, Some(set([1, 2])));
        document.undo();
        assert_eq!(document.unsaved().hidden, None);
    }
}
