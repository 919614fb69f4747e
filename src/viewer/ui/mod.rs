//! The user interface. It reads and edits a [`State`], and knows of no window or GPU.

mod comparison;
mod figures;
mod format;
mod help;
mod legend;
mod lens;
mod messages;
mod panel;
mod shortcuts;
mod steering;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;

use egui::{Align2, Ui, vec2};

use self::panel::Panel;
use self::steering::Steering;
pub(super) use self::theme::install as install_theme;
use super::state::State;

/// What the interface remembers for itself.
#[derive(Default)]
pub(super) struct Interface {
    panel: Panel,
    steering: Steering,
    help_open: bool,
}

impl Interface {
    pub(super) fn show(&mut self, ui: &mut Ui, state: &mut State) {
        shortcuts::handle(ui, self, state);
        figures::status_line(ui, state, &mut self.help_open);
        self.steering.show(ui, state);
        comparison::overlay(ui, state);
        let panel = self.panel.show(ui, state);
        messages::show(ui, state, panel.right());
        let above_status = vec2(-theme::GAP, -theme::GAP - theme::STATUS_HEIGHT);
        widgets::floating(ui, "readouts", Align2::RIGHT_BOTTOM, above_status, |ui| {
            comparison::readout(ui, state);
            legend::show(ui, state);
        });
        if self.help_open {
            self.help_open = help::show(ui);
        }
    }

    /// Puts the caret in the path field.
    pub(super) fn ask_for_path(&mut self) {
        self.panel.ask_for_path();
    }

    /// Marks the pivot for a moment.
    pub(super) fn flash_pivot(&mut self) {
        self.steering.flash_pivot();
    }
}
