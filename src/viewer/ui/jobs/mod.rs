//! The parts of the panel that each answer one question.

mod cost;
mod likeness;
mod queue;

use egui::Ui;

use super::widgets;
use crate::viewer::state::State;

/// `wants_region` is whether the next drag in the scene chooses a region.
pub(super) fn show(ui: &mut Ui, state: &mut State, wants_region: &mut bool) {
    widgets::section(ui, "Is the queue enough?", false, |ui| queue::show(ui, state));
    widgets::section(ui, "Why is it slow here?", false, |ui| cost::show(ui, state, wants_region));
    widgets::section(ui, "Does it still look right?", false, |ui| likeness::show(ui, state));
}
