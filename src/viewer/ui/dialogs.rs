//! The frame of a modal dialog, and the confirmation before something is lost.

use egui::{Id, Label, Modal, RichText, Sides, Ui};

use super::output::Output;
use super::{actions, theme};
use crate::viewer::commands::Command;
use crate::viewer::files::OpenKind;
use crate::viewer::state::{Confirmation, State};

const WIDTH: f32 = 360.0;

/// `contents` and this both return whether the dialog stays open.
pub(super) fn modal(ui: &Ui, title: &str, contents: impl FnOnce(&mut Ui) -> bool) -> bool {
    let modal = Modal::new(Id::unique(title)).frame(theme::card().inner_margin(20)).show(ui, |ui| {
        ui.set_max_height((ui.content_rect().height() - 80.0).max(0.0));
        ui.label(RichText::new(title).heading().color(theme::BRIGHT));
        ui.add_space(6.0);
        contents(ui)
    });
    let is_open = modal.inner && !modal.should_close();
    if !is_open {
        // An idle window would go on showing it.
        ui.request_repaint();
    }
    is_open
}

pub(super) fn confirm(ui: &Ui, Confirmation { text, command }: &Confirmation, state: &State, out: &mut Output) {
    let replaces_file = matches!(command, Command::Save(..));
    let (title, verb) =
        if replaces_file { ("Replace the file?", "Replace") } else { ("Discard unsaved edits?", "Discard") };
    let (mut confirms, unsaved) = (false, state.unsaved());
    let is_open = modal(ui, title, |ui| {
        ui.set_width(WIDTH);
        ui.add(Label::new(text).wrap());
        ui.add_space(8.0);
        let buttons = |ui: &mut Ui| {
            confirms = ui.button(verb).clicked();
            let saves = !replaces_file && !unsaved.is_empty() && ui.button("Save first…").clicked();
            if saves {
                let is_of_path = matches!(command, Command::Path(_) | Command::Open(OpenKind::Path, _));
                let save = if is_of_path || !unsaved.is_of_scene() { actions::SAVE_PATH } else { actions::SAVE_SCENE };
                save.perform(state, out);
            }
            !(ui.button("Cancel").clicked() || confirms || saves)
        };
        Sides::new().show(ui, |_| {}, buttons).1
    });
    out.commands.extend((!is_open).then_some(Command::Confirm(confirms)));
}
