//! Keys that do one thing when pressed, and dropped files.

use egui::text_selection::LabelSelectionState;
use egui::{Event, FocusDirection, Key, KeyboardShortcut, Modifiers, Popup, Ui};

use super::action::Action;
use super::output::Output;
use super::{actions, camera_input};
use crate::viewer::commands::Command;
use crate::viewer::files::OpenKind;
use crate::viewer::state::State;

pub(super) fn handle(ui: &Ui, state: &State, out: &mut Output) {
    let (events, dropped) =
        ui.input(|input| (input.events.clone(), input.raw.dropped_files.first().map(|file| file.path().to_owned())));
    if state.dialogs.is_modal() {
        return;
    }
    out.commands.extend(dropped.map(|path| Command::Open(OpenKind::of(&path), path)));
    let typing = ui.text_edit_focused();
    for event in events {
        // Ctrl+C arrives as this, and belongs to whatever text is selected.
        let has_selection = || ui.with_plugin(|labels: &mut LabelSelectionState| labels.has_selection()) == Some(true);
        if event == Event::Copy && !typing && !has_selection() {
            actions::COPY_COMMAND.perform(state, out);
        }
        let Event::Key { key, physical_key, pressed: true, repeat, modifiers } = event else { continue };
        if key == Key::Tab && !typing {
            // Otherwise egui would also move the focus into a field, which would swallow the next keys.
            ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        }
        // Some layouts have digits and brackets only behind a modifier, so their usual positions count too.
        let by_position = [Key::Num1, Key::Num2, Key::Num3, Key::OpenBracket, Key::CloseBracket];
        let key = physical_key.filter(|physical| by_position.contains(physical) && !modifiers.command).unwrap_or(key);
        let works_in_a_field = matches!(key, Key::F1 | Key::F11 | Key::F12)
            || (modifiers.command && matches!(key, Key::O | Key::S | Key::Q));
        match key {
            _ if (repeat && !matches!(key, Key::ArrowLeft | Key::ArrowRight))
                || (typing && !works_in_a_field)
                || (out.modes.shows_help && key != Key::F1) => {}
            _ if !modifiers.command && physical_key.is_some_and(camera_input::flies) => {}
            // An open menu gets Escape first, and Alt+Tab belongs to the desktop.
            Key::Escape if Popup::is_any_open(ui) => {}
            Key::Tab if modifiers.alt => {}
            Key::Escape if out.modes.wants_region => out.modes.wants_region = false,
            Key::Escape if out.tools.tool.is_some() => out.tools.tool = None,
            Key::Delete => actions::HIDE_SELECTED.perform(state, out),
            Key::Y if modifiers.command => actions::REDO.perform(state, out),
            _ => action_for(key, modifiers).into_iter().for_each(|action| action.perform(state, out)),
        }
    }
}

/// Shift and Alt may be held for flying, so they count only where a shortcut has them.
fn action_for(key: Key, held: Modifiers) -> Option<Action> {
    let fits = |&(_, KeyboardShortcut { modifiers, logical_key }): &(Action, KeyboardShortcut)| {
        logical_key == key
            && modifiers.command == held.command
            && modifiers.shift <= held.shift
            && modifiers.alt <= held.alt
    };
    let fitting = actions::all().filter_map(|action| Some((action, action.shortcut?))).filter(fits);
    fitting.max_by_key(|(_, shortcut)| (shortcut.modifiers.shift, shortcut.modifiers.alt)).map(|(action, _)| action)
}
