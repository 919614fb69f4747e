//! The buttons that take a table or its command out of the window.

use egui::{Button, RichText, Ui};

use super::output::Output;
use super::widgets::Explained;
use crate::viewer::commands::{Command, Subject};
use crate::viewer::files::{FileAction, SaveKind};
use crate::viewer::measurements::TableKind;
use crate::viewer::state::State;
use crate::viewer::tables::Table;

/// In a row. `subject` is that of the command which gives the same figures, if one does.
pub(super) fn buttons(ui: &mut Ui, kind: TableKind, subject: Option<Subject>, state: &State, out: &mut Output) {
    let (name, is_measured) = (kind.name(), Table::of(state, kind).is_some());
    let save = Command::AskForPath(FileAction::Save(SaveKind::Table(kind)));
    let tables = [
        ("Copy CSV", format!("Copy the {name} as CSV"), Command::CopyTable(kind)),
        ("Save CSV…", format!("Save the {name} as CSV"), save),
    ];
    let command = subject
        .map(|it| ("Copy command", format!("Copy the command that gives the {name}"), Command::CopyCommandLine(it)));
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        ui.spacing_mut().item_spacing.x = 4.0;
        for (text, meaning, command) in tables.into_iter().chain(command) {
            let button = ui.add_enabled(is_measured, Button::new(RichText::new(text).small()));
            let button = button.accessible_name(&meaning);
            let prints = if matches!(command, Command::CopyCommandLine(_)) { ". It prints these figures" } else { "" };
            out.commands.extend(button.explained(meaning + prints).clicked().then_some(command));
        }
    });
}
