//! The user interface. It reads and edits a [`State`], and knows of no window or GPU.

mod caption;
mod comparison;
mod dialogs;
mod figures;
mod findings;
mod folds;
mod format;
mod help;
mod jobs;
mod legend;
mod lens;
mod marks;
mod messages;
mod panel;
mod picking;
mod plots;
mod recent;
mod scene;
mod shortcuts;
mod stage;
mod steering;
mod table;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;

use egui::{Align2, Id, Sense, Ui, vec2};
use glam::Vec2;

pub(super) use self::caption::Caption;
use self::findings::Findings;
use self::panel::Panel;
use self::picking::Picking;
use self::stage::Stage;
use self::steering::Steering;
pub(super) use self::theme::install as install_theme;
use super::layout::Room;
use super::state::State;

/// What the interface remembers for itself.
#[derive(Default)]
pub(super) struct Interface {
    panel: Panel,
    steering: Steering,
    picking: Picking,
    findings: Findings,
    help_open: bool,
}

impl Interface {
    pub(super) fn show(&mut self, ui: &mut Ui, state: &mut State) {
        if let Some(text) = state.copied.take() {
            ui.copy_text(text);
        }
        shortcuts::handle(ui, self, state);
        figures::status_line(ui, state, &mut self.help_open);
        let panel = self.panel.show(ui, state, &mut self.picking.wants_region);
        let (window, pixels_per_point) = (ui.content_rect(), ui.pixels_per_point());
        state.room = Room {
            size: (Vec2::from_array(window.size().into()) * pixels_per_point).round().max(Vec2::ONE).as_uvec2(),
            panel_edge: if self.panel.hidden { 0 } else { ((panel.right() + theme::GAP) * pixels_per_point) as u32 },
            pixels_per_point,
            ..state.room
        };

        let scene = ui.interact(window, Id::unique("scene"), Sense::CLICK | Sense::DRAG).accessible_name("Scene");
        let stage = Stage::of(state);
        let is_selecting = stage.as_ref().is_some_and(|stage| self.picking.show(ui, &scene, stage, state));
        self.steering.show(ui, &scene, is_selecting, state);

        let above_status = vec2(-theme::GAP, -theme::GAP - theme::STATUS_HEIGHT);
        let readouts = widgets::floating(ui, "readouts", Align2::RIGHT_BOTTOM, above_status, |ui| {
            comparison::readout(ui, state);
            legend::show(ui, state);
        });
        let mut free = window.with_min_x(panel.right());
        if let Some(stage) = Stage::of(state) {
            free = self.findings.show(ui, &stage, state, free, readouts);
            marks::show(ui, &stage, state, &self.findings.outlined(state));
            self.steering.mark_pivot(ui, &stage, state);
            comparison::overlay(ui, &stage, state);
        }
        messages::show(ui, state, free, self.picking.wants_region);
        dialogs::show(ui, state);
        if self.help_open {
            self.help_open = help::show(ui, state.takes_drops);
        }
    }
}
