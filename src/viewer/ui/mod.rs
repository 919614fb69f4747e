//! The user interface. It reads a [`State`] and emits commands, and knows of no window or GPU.

mod camera_input;
mod caption;
mod comparison;
mod dialogs;
mod format;
mod help;
mod inspector;
mod legend;
mod lens;
mod notices;
mod output;
mod overlay;
mod panel;
mod picking;
mod picture_area;
mod plots;
mod recent;
mod scene;
mod sections;
mod shortcuts;
mod stats;
mod table;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;

use egui::{Align2, Id, Sense, Ui, vec2};
use glam::Vec2;

use self::camera_input::CameraInput;
pub(super) use self::caption::Caption;
use self::inspector::Inspector;
use self::notices::NoticeCards;
use self::output::Output;
use self::panel::Panel;
use self::picking::Picking;
use self::picture_area::PictureArea;
pub(super) use self::theme::install as install_theme;
use super::commands::Command;
use super::layout::Viewport;
use super::state::State;

/// What the interface remembers for itself: input in progress, which nothing else depends on.
#[derive(Default)]
pub(super) struct Interface {
    panel: Panel,
    camera_input: CameraInput,
    picking: Picking,
    inspector: Inspector,
    notices: NoticeCards,
    help_open: bool,
}

impl Interface {
    pub(super) fn show(&mut self, ui: &mut Ui, state: &State) -> Vec<Command> {
        let mut output = Output::new(state);
        let out = &mut output;
        shortcuts::handle(ui, state, out, &mut self.help_open, &mut self.picking.wants_region);
        stats::status_line(ui, state, out, &mut self.help_open);
        let panel = self.panel.show(ui, state, out, &mut self.picking.wants_region);
        let (window, pixels_per_point) = (ui.content_rect(), ui.pixels_per_point());
        let viewport = Viewport {
            size: (Vec2::from_array(window.size().into()) * pixels_per_point).round().max(Vec2::ONE).as_uvec2(),
            panel_edge: if out.panel.hidden { 0 } else { ((panel.right() + theme::GAP) * pixels_per_point) as u32 },
            pixels_per_point,
            ..state.viewport
        };
        out.commands.extend((viewport != state.viewport).then_some(Command::SetViewport(viewport)));

        let scene = ui.interact(window, Id::unique("scene"), Sense::CLICK | Sense::DRAG).accessible_name("Scene");
        let area = PictureArea::of(state);
        let is_selecting = area.as_ref().is_some_and(|area| self.picking.show(ui, &scene, area, state, out));
        self.camera_input.show(ui, &scene, is_selecting, state, out);

        let above_status = vec2(-theme::GAP, -theme::GAP - theme::STATUS_HEIGHT);
        let readouts = widgets::floating(ui, "readouts", Align2::RIGHT_BOTTOM, above_status, |ui| {
            comparison::readout(ui, state, out);
            legend::show(ui, state);
        });
        let mut free = window.with_min_x(panel.right());
        if let Some(area) = &area {
            free = self.inspector.show(ui, area, state, out, free, readouts);
            overlay::show(ui, area, state, &self.inspector.outlined(state));
            comparison::overlay(ui, area, state, out);
        }
        self.notices.show(ui, state, out, free, self.picking.wants_region);
        dialogs::show(ui, state, out);
        if self.help_open {
            self.help_open = help::show(ui, state.viewport.takes_drops);
        }

        let commands = output.into_commands(state);
        if !commands.is_empty() {
            // The next pass shows their effect.
            ui.request_repaint();
        }
        commands
    }
}
