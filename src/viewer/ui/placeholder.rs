//! What stands in the middle while there is no picture: the reason, or ways to open a scene.

use egui::{Align2, Label, Rect, RichText, Sides, Ui};

use super::action::Action;
use super::output::Output;
use super::widgets::Explained;
use super::{actions, recent, theme, widgets};
use crate::viewer::commands::Command;
use crate::viewer::state::{FIRST, Loading, State};

const WIDTH: f32 = 280.0;

pub(super) fn is_shown(state: &State) -> bool {
    state.scene.is_none() || state.stats.awaits_first_picture
}

pub(super) fn show(ui: &Ui, state: &State, out: &mut Output, free: Rect) {
    if !is_shown(state) {
        return;
    }
    widgets::floating(ui, "placeholder", Align2::CENTER_CENTER, free.center() - ui.content_rect().center(), |ui| {
        theme::card().show(ui, |ui| {
            ui.set_width(WIDTH);
            match (&state.loading[FIRST], &state.scene) {
                (Some(loading), _) => progress(ui, loading, out),
                (None, Some(_)) => _ = ui.label("Preparing the first picture…"),
                (None, None) => return welcome(ui, state, out),
            }
            if state.stats.compiling {
                ui.weak("Compiling shaders…");
            }
        });
    });
}

fn welcome(ui: &mut Ui, state: &State, out: &mut Output) {
    ui.label(RichText::new("No scene is open").heading().color(theme::BRIGHT));
    Action::buttons(ui, &[actions::OPEN, actions::OPEN_DEMO], state, out);
    if state.viewport.takes_drops {
        widgets::hint(ui, "Or drop a file on the window.");
    }
    if !state.preferences.recent.is_empty() {
        ui.separator();
        recent::show(ui, state, out);
    }
}

pub(super) fn progress(ui: &mut Ui, loading: &Loading, out: &mut Output) {
    let name = crate::io::printable(&loading.path.file_name().unwrap_or(loading.path.as_os_str()).to_string_lossy());
    let name = |ui: &mut Ui| ui.add(Label::new(format!("Opening {name}")).truncate());
    let (_, cancel) = Sides::new().shrink_left().show(ui, name, |ui| ui.button("Cancel"));
    widgets::progress(ui, "Loading", Some(loading.progress.fraction()));
    out.commands
        .extend(cancel.explained("Stop, and keep the scene that was open").clicked().then_some(Command::CancelLoad));
}
