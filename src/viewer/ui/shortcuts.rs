//! Keys that do one thing when pressed, and dropped files.

use egui::{Event, FocusDirection, Key, Ui};

use super::{Interface, steering};
use crate::viewer::settings::OrderKind;
use crate::viewer::state::{Command, State};

pub(super) fn handle(ui: &Ui, interface: &mut Interface, state: &mut State) {
    let (events, dropped) =
        ui.input(|input| (input.events.clone(), input.raw.dropped_files.first().map(|file| file.path().to_owned())));
    state.commands.extend(dropped.map(Command::Open));
    let typing = ui.text_edit_focused();
    for event in events {
        let Event::Key { key, physical_key, pressed: true, repeat, modifiers } = event else { continue };
        if key == Key::Tab && !typing {
            // Otherwise egui would also move the focus into a field, which would swallow the next keys.
            ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        }
        match key {
            _ if repeat => {}
            Key::O if modifiers.command => state.commands.push(Command::Browse),
            Key::F1 => interface.help_open = !interface.help_open,
            Key::F11 => state.commands.push(Command::ToggleFullscreen),
            Key::F12 => state.commands.push(Command::Screenshot),
            _ if typing || modifiers.command || physical_key.is_some_and(steering::flies) => {}
            // Alt+Tab belongs to the desktop.
            Key::Tab if !modifiers.alt => interface.panel.hidden = !interface.panel.hidden,
            // Some layouts have digits and brackets only behind a modifier, so their usual places count too.
            _ => match physical_key {
                Some(place @ (Key::Num1 | Key::Num2 | Key::Num3)) => press(place, state),
                Some(place @ (Key::OpenBracket | Key::CloseBracket)) => press(place, state),
                _ => press(key, state),
            },
        }
    }
}

fn press(key: Key, state: &mut State) {
    match (key, &mut state.scene) {
        (Key::Num1, _) => state.settings.order = OrderKind::Global,
        (Key::Num2, _) => state.settings.order = OrderKind::Queue,
        (Key::Num3, _) => state.settings.order = OrderKind::Exact,
        (Key::C, _) => state.settings.toggle_comparison(),
        (Key::V, _) => state.settings.next_view(),
        (Key::Home, Some(open)) => open.go_home(),
        (Key::U, Some(open)) => open.navigation.turn_over(),
        (Key::OpenBracket, Some(open)) => open.step_camera(false),
        (Key::CloseBracket, Some(open)) => open.step_camera(true),
        _ => {}
    }
}
