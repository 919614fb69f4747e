//! What several kinds of action share: their modifier keys, what they need, and how they ask for a file.

use egui::Modifiers;

use crate::viewer::commands::Command;
use crate::viewer::files::{FileAction, OpenKind, SaveKind};
use crate::viewer::open_scene::OpenScene;
use crate::viewer::state::State;
use crate::viewer::ui::output::Output;

pub(super) const NONE: Modifiers = Modifiers::NONE;
pub(super) const CTRL: Modifiers = Modifiers::COMMAND;
pub(super) const CTRL_SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);

pub(super) fn scene_has(state: &State, test: impl FnOnce(&OpenScene) -> bool) -> bool {
    state.scene.as_ref().is_some_and(test)
}

/// Nothing is measured on a preview, or saved from it.
pub(super) fn is_loaded(state: &State) -> bool {
    scene_has(state, |open| !open.is_preview)
}

pub(super) fn has_cameras(state: &State) -> bool {
    scene_has(state, |open| !open.cameras.is_empty())
}

pub(super) fn has_hidden(state: &State) -> bool {
    scene_has(state, |open| !open.document.hidden().is_empty())
}

pub(super) fn has_selection(state: &State) -> bool {
    scene_has(state, |open| !open.document.selected().is_empty())
}

pub(super) fn ask_to_open(out: &mut Output, kind: OpenKind) {
    out.send(Command::AskForPath(FileAction::Open(kind)));
}

pub(super) fn ask_to_save(out: &mut Output, kind: SaveKind) {
    out.send(Command::AskForPath(FileAction::Save(kind)));
}
