//! Changing the scene.

use std::sync::Arc;

use egui::{Key, Modifiers};

use super::conditions::{CTRL, CTRL_SHIFT, NONE, has_hidden, has_selection, is_loaded, scene_has};
use crate::document::Edit;
use crate::view_file::CompareMode;
use crate::viewer::commands::{Command, Subject};
use crate::viewer::preferences::Tab;
use crate::viewer::settings::Against;
use crate::viewer::state::State;
use crate::viewer::ui::action::Action;
use crate::viewer::ui::output::Output;

const NO_SELECTION: &str = "Nothing is selected. The Edit tab has the tools for that.";

/// The Profile tab then shows what that saves, unless the Edit tab does.
fn hide(state: &State, out: &mut Output, edit: fn(Arc<crate::IndexSet>) -> Edit) {
    out.commands.extend(state.scene.as_ref().map(|open| Command::Edit(edit(Arc::clone(open.document.selected())))));
    if !state.shows_editing() {
        out.panel.show(Tab::Profile);
    }
}

pub(in crate::viewer::ui) const UNDO: Action =
    Action::new("Undo", "Take back the last change to the scene, the selection or the path", |_, out| {
        out.send(Command::Undo)
    })
    .key(CTRL, Key::Z)
    .when(|state| scene_has(state, |open| open.document.can_undo()));
pub(in crate::viewer::ui) const REDO: Action =
    Action::new("Redo", "Do again what was undone", |_, out| out.send(Command::Redo))
        .key(CTRL_SHIFT, Key::Z)
        .when(|state| scene_has(state, |open| open.document.can_redo()));
pub(in crate::viewer::ui) const HIDE_SELECTED: Action =
    Action::new("Hide selected", "Leave out the selected splats. Delete does the same", |state, out| {
        hide(state, out, Edit::Hide)
    })
    .key(NONE, Key::H)
    .when(has_selection)
    .or_say(NO_SELECTION);
pub(in crate::viewer::ui) const SHOW_ONLY_SELECTED: Action =
    Action::new("Show only selected", "Hide all but the selected splats", |state, out| {
        hide(state, out, Edit::ShowOnly)
    })
    .key(Modifiers::SHIFT, Key::H)
    .when(has_selection)
    .or_say(NO_SELECTION);
pub(in crate::viewer::ui) const SHOW_ALL: Action =
    Action::new("Show all", "Bring back every hidden splat", |_, out| {
        out.send(Command::Edit(Edit::SetHidden(Arc::default())))
    })
    .key(Modifiers::ALT, Key::H)
    .when(has_hidden);
pub(in crate::viewer::ui) const CLOSE_INSPECTOR: Action =
    Action::new("Close inspector", "Close the inspector, and clear the selection", |_, out| {
        out.send(Command::Inspect(None))
    })
    .key(NONE, Key::Escape)
    .when(|state| state.requests.inspected.is_some() || has_selection(state));
pub(in crate::viewer::ui) const TURN_OVER: Action =
    Action::new("Turn the scene over", "For a scene that opened upside down", |state, out| {
        out.commands.extend(state.scene.as_ref().map(|open| Command::Edit(Edit::SetUp(Some(-open.navigation.up())))))
    })
    .key(NONE, Key::U);
pub(in crate::viewer::ui) const COPY_COMMAND: Action = Action::new(
    "Copy command",
    "Copy the command line that gives what is shown: inspect if the inspector is open, else compare or render",
    |state, out| {
        let subject = if state.requests.inspected.is_some() { Subject::Inspection } else { Subject::Picture };
        out.send(Command::CopyCommandLine(subject));
    },
)
.key(CTRL, Key::C)
.when(is_loaded);
pub(in crate::viewer::ui) const RESET: Action =
    Action::new("Reset the settings", "Put every setting of the picture back as it was at the start", |_, out| {
        out.send(Command::ResetSettings)
    });
pub(in crate::viewer::ui) const COPY_RENDER: Action = Action::new(
    "Copy render command",
    "Copy the command line that draws this comparison as a PNG, without its labels. It cannot draw a flicker, a photo or \
     an earlier sort",
    |_, out| out.send(Command::CopyCommandLine(Subject::Comparison)),
)
.when(|state| {
    matches!(state.against(), Some(Against::Order | Against::Scene)) && state.settings.comparison.mode != CompareMode::Flicker
});
