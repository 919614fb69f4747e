//! The user interface. It reads a [`State`] and emits commands, and knows of no window or GPU.

mod action;
mod actions;
mod axes;
mod camera_input;
mod caption;
mod comparison;
mod dialogs;
mod export;
mod file_dialog;
mod format;
mod handles;
mod help;
mod info_bar;
mod inspector;
mod legend;
mod menu_bar;
mod notices;
mod output;
mod overlay;
mod panel;
mod path_settings;
mod picking;
mod picture_area;
mod placeholder;
mod plots;
mod publishing;
mod recent;
mod shortcuts;
mod status_line;
mod table;
#[cfg(test)]
mod tests;
mod theme;
mod timeline;
mod tool_input;
mod widgets;

use egui::{Event, Id, Sense, Ui};
use glam::{UVec2, Vec2};

pub(super) use self::action::NUMBER_PAD;
use self::camera_input::CameraInput;
pub(super) use self::caption::Caption;
use self::inspector::Inspector;
use self::notices::NoticeCards;
use self::output::{Modes, Output};
use self::picking::Picking;
use self::picture_area::PictureArea;
pub(super) use self::theme::install as install_theme;
use self::timeline::TimelineBar;
use self::tool_input::ToolInput;
use self::widgets::Explained;
use super::commands::Command;
use super::layout::Viewport;
use super::state::State;

/// What the interface remembers for itself: input in progress, which nothing else depends on.
#[derive(Default)]
pub(super) struct Interface {
    modes: Modes,
    camera_input: CameraInput,
    picking: Picking,
    tool_input: ToolInput,
    inspector: Inspector,
    notices: NoticeCards,
    timeline: TimelineBar,
}

impl Interface {
    pub(super) fn show(&mut self, ui: &mut Ui, state: &State) -> Vec<Command> {
        let mut output = Output::new(state, self.modes);
        let out = &mut output;
        shortcuts::handle(ui, state, out);
        menu_bar::show(ui, state, out);
        status_line::show(ui, state, out);
        panel::show(ui, state, out);
        self.timeline.show(ui, state, out);
        info_bar::show(ui, state, out);
        let space = ui.available_rect_before_wrap();
        self.inspector.show(ui, state, out);
        let (free, pixels_per_point) = (ui.available_rect_before_wrap(), ui.pixels_per_point());
        let pixels = |points: egui::Vec2| (Vec2::from_array(points.into()) * pixels_per_point).round().as_uvec2();
        let viewport = Viewport {
            origin: pixels(space.min.to_vec2()),
            size: pixels(space.size()).max(UVec2::ONE),
            inspector_width: pixels(space.size() - free.size()).x,
            pixels_per_point,
            ..state.viewport
        };
        out.commands.extend((viewport != state.viewport).then_some(Command::SetViewport(viewport)));

        ui.set_clip_rect(free);
        // The inspector's edge is dragged from either side.
        let edge = if viewport.inspector_width > 0 { ui.style().interaction.resize_grab_radius_side } else { 0.0 };
        let scene = ui
            .interact(free.with_max_x(free.right() - edge), Id::unique("scene"), Sense::CLICK | Sense::DRAG)
            .named("Picture area");
        let area = PictureArea::of(state);
        let is_selecting = area.as_ref().is_some_and(|area| {
            axes::show(ui, area, state, out);
            self.picking.show(ui, &scene, area, state, out) | self.tool_input.show(ui, &scene, area, state, out)
        });
        let is_orbiting = self.camera_input.show(ui, &scene, is_selecting, state, out);
        if let Some(area) = &area {
            let is_tinted =
                state.tinted().is_some() && state.scene.as_ref().is_some_and(|open| !open.scene().is_mesh());
            let outlines = if is_tinted { Vec::new() } else { self.inspector.outlined(state) };
            overlay::show(ui, area, state, out, &outlines, is_orbiting);
            comparison::overlay(ui, area, state, out);
        }
        placeholder::show(ui, state, out, free);
        self.notices.show(ui, state, out, free);
        match (&state.dialogs.confirmation, &state.dialogs.prompt) {
            (Some(confirmation), _) => dialogs::confirm(ui, confirmation, state, out),
            (None, Some(prompt)) => file_dialog::show(ui, prompt, state, out),
            (None, None) => out.modes.shows_help = out.modes.shows_help && help::show(ui, state.viewport.takes_drops),
        }

        let has_new_mode = std::mem::replace(&mut self.modes, output.modes) != output.modes;
        let commands = output.into_commands(state);
        if has_new_mode || !commands.is_empty() {
            // The next pass shows their effect.
            ui.request_repaint();
        }
        commands
    }
}

/// The events of each pass, of which there is at least one. A slider does not notice a press that ends in the same pass,
/// as a click does while frames are slow.
pub(super) fn split_after_presses(events: Vec<Event>) -> Vec<Vec<Event>> {
    let is_press = |event: &Event| matches!(event, Event::PointerButton { pressed: true, .. });
    let passes = Vec::from_iter(events.split_inclusive(is_press).map(<[Event]>::to_vec));
    if passes.is_empty() { vec![events] } else { passes }
}
