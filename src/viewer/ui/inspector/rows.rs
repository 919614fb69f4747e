//! What the pointer does with the rows of an inspector's list.

use std::sync::Arc;

use crate::IndexSet;
use crate::viewer::ui::table::Column;

pub(super) const INDEX: Column = ("index", "The splat's position in its file, from 0", 56.0);

/// A splat's file index, and whether it is of the first scene.
type Row = (u32, bool);

pub(super) struct Rows<'a> {
    pub selected: &'a Arc<IndexSet>,
    pub new_selection: Option<IndexSet>,
    /// The row that was under the pointer in the last pass, and the one that is in this.
    pub highlighted: Option<Row>,
    pub hovered: Option<Row>,
    /// How far down a list may reach.
    pub bottom: f32,
}

impl<'a> Rows<'a> {
    pub(super) fn new(selected: &'a Arc<IndexSet>, highlighted: Option<Row>) -> Self {
        Self { selected, new_selection: None, highlighted, hovered: None, bottom: 0.0 }
    }

    pub(super) fn select_if(&mut self, condition: bool, indices: impl IntoIterator<Item = u32>) {
        if condition {
            self.new_selection = Some(indices.into_iter().collect());
        }
    }

    /// A click adds the row's splat to the selection, or takes it out.
    pub(super) fn interact(&mut self, response: &egui::Response, row @ (index, is_first_scene): Row) {
        if response.hovered() {
            self.hovered = Some(row);
        }
        if response.clicked() && is_first_scene {
            self.new_selection = Some(self.selected.symmetric_difference(&[index].into_iter().collect()));
        }
    }
}
