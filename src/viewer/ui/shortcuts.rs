//! Keys that do one thing when pressed, and dropped files.

use egui::text_selection::LabelSelectionState;
use egui::{Event, FocusDirection, Key, Ui};

use super::{Interface, steering};
use crate::viewer::commands::{Command, Input, Output, Purpose};
use crate::viewer::settings::OrderKind;
use crate::viewer::state::State;

pub(super) fn handle(ui: &Ui, interface: &mut Interface, state: &mut State) {
    let (events, dropped) =
        ui.input(|input| (input.events.clone(), input.raw.dropped_files.first().map(|file| file.path().to_owned())));
    state.commands.extend(dropped.map(|path| Command::Open(Input::of(&path), path)));
    if state.prompt.is_some() || state.question.is_some() {
        return;
    }
    let typing = ui.text_edit_focused();
    for event in events {
        // Ctrl+C arrives as this, and belongs to whatever text is selected.
        let has_selection = || ui.with_plugin(|labels: &mut LabelSelectionState| labels.has_selection()) == Some(true);
        if event == Event::Copy && !typing && !has_selection() {
            state.commands.push(Command::CopyCommandLine);
        }
        let Event::Key { key, physical_key, pressed: true, repeat, modifiers } = event else { continue };
        if key == Key::Tab && !typing {
            // Otherwise egui would also move the focus into a field, which would swallow the next keys.
            ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        }
        match key {
            _ if repeat => {}
            Key::O if modifiers.command => state.commands.push(Command::Browse(Purpose::Open(Input::Scene))),
            Key::S if modifiers.command => state.prompt_for(Purpose::Save(Output::Picture)),
            Key::F1 => interface.help_open = !interface.help_open,
            Key::F11 => state.commands.push(Command::ToggleFullscreen),
            Key::F12 => state.commands.push(Command::Screenshot),
            Key::Z | Key::Y if modifiers.command && !typing => match &mut state.scene {
                Some(open) if key == Key::Y || modifiers.shift => open.hiding.redo(),
                Some(open) => open.hiding.undo(),
                None => {}
            },
            // What has the keyboard or lies on top gets Escape first.
            Key::Escape if typing || interface.help_open || ui.any_popup_open() => {}
            Key::Escape if interface.picking.wants_region => interface.picking.wants_region = false,
            Key::Escape => state.studies.focus = None,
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
        (Key::G, _) => state.settings.tile_grid ^= true,
        (Key::F, _) => state.toggle_freeze(),
        (Key::Home, Some(open)) => open.go_home(),
        (Key::U, Some(open)) => open.turn_over(),
        (Key::OpenBracket, Some(open)) => open.step_camera(false),
        (Key::CloseBracket, Some(open)) => open.step_camera(true),
        _ => {}
    }
}
