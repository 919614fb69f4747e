//! The sections of the panel that measure and compare.

mod cost;
mod queue;
mod references;

use egui::Ui;

use super::output::Output;
use super::widgets;
use crate::viewer::preferences::PanelLayout;
use crate::viewer::state::State;

/// `wants_region` is whether the next drag in the scene chooses a region.
pub(super) fn show(ui: &mut Ui, state: &State, out: &mut Output, wants_region: &mut bool) {
    widgets::section(ui, "Is the queue enough?", out, |ui, out| queue::show(ui, state, out));
    widgets::section(ui, PanelLayout::COST, out, |ui, out| cost::show(ui, state, out, wants_region));
    widgets::section(ui, "Does it still look right?", out, |ui, out| references::show(ui, state, out));
}
