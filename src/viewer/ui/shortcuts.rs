//! Keys that do one thing when pressed, and dropped files.

use egui::text_selection::LabelSelectionState;
use egui::{Event, FocusDirection, Key, Ui};

use super::camera_input;
use super::output::Output;
use crate::viewer::commands::{CameraCommand, Command};
use crate::viewer::files::{FileAction, OpenKind, SaveKind};
use crate::viewer::settings::OrderKind;
use crate::viewer::state::State;

pub(super) fn handle(ui: &Ui, state: &State, out: &mut Output, help_open: &mut bool, wants_region: &mut bool) {
    let (events, dropped) =
        ui.input(|input| (input.events.clone(), input.raw.dropped_files.first().map(|file| file.path().to_owned())));
    out.commands.extend(dropped.map(|path| Command::Open(OpenKind::of(&path), path)));
    if state.dialogs.is_modal() {
        return;
    }
    let typing = ui.text_edit_focused();
    for event in events {
        // Ctrl+C arrives as this, and belongs to whatever text is selected.
        let has_selection = || ui.with_plugin(|labels: &mut LabelSelectionState| labels.has_selection()) == Some(true);
        if event == Event::Copy && !typing && !has_selection() {
            out.send(Command::CopyCommandLine);
        }
        let Event::Key { key, physical_key, pressed: true, repeat, modifiers } = event else { continue };
        if key == Key::Tab && !typing {
            // Otherwise egui would also move the focus into a field, which would swallow the next keys.
            ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        }
        match key {
            _ if repeat => {}
            Key::O if modifiers.command => out.send(Command::Browse(FileAction::Open(OpenKind::Scene))),
            Key::S if modifiers.command => out.send(Command::AskForPath(FileAction::Save(SaveKind::Picture))),
            Key::F1 => *help_open = !*help_open,
            Key::F11 => out.send(Command::ToggleFullscreen),
            Key::F12 => out.send(Command::Screenshot),
            Key::Z if modifiers.command && !typing && !modifiers.shift => out.send(Command::Undo),
            Key::Z | Key::Y if modifiers.command && !typing => out.send(Command::Redo),
            // What has the keyboard or lies on top gets Escape first.
            Key::Escape if typing || *help_open || ui.any_popup_open() => {}
            Key::Escape if *wants_region => *wants_region = false,
            Key::Escape => out.send(Command::Inspect(None)),
            _ if typing || modifiers.command || physical_key.is_some_and(camera_input::flies) => {}
            // Alt+Tab belongs to the desktop.
            Key::Tab if !modifiers.alt => out.panel.hidden = !out.panel.hidden,
            // Some layouts have digits and brackets only behind a modifier, so their usual positions count too.
            _ => match physical_key {
                Some(physical @ (Key::Num1 | Key::Num2 | Key::Num3)) => press(physical, state, out),
                Some(physical @ (Key::OpenBracket | Key::CloseBracket)) => press(physical, state, out),
                _ => press(key, state, out),
            },
        }
    }
}

fn press(key: Key, state: &State, out: &mut Output) {
    match key {
        Key::Num1 => out.settings.order = OrderKind::Global,
        Key::Num2 => out.settings.order = OrderKind::Queue,
        Key::Num3 => out.settings.order = OrderKind::Exact,
        Key::C => out.settings.toggle_comparison(),
        Key::V => out.settings.next_view(),
        Key::G => out.settings.tile_grid ^= true,
        Key::F => out.camera(CameraCommand::ToggleFreeze),
        Key::Home => out.camera(CameraCommand::Home),
        Key::U => out.flip(state),
        Key::OpenBracket | Key::CloseBracket => out.camera(CameraCommand::Step { forwards: key == Key::CloseBracket }),
        _ => {}
    }
}
