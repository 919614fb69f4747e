//! Making, playing, measuring and exporting a camera path.

use egui::{Key, Modifiers};

use super::conditions::{NONE, ask_to_open, ask_to_save, has_cameras, is_loaded, scene_has};
use crate::viewer::commands::Command;
use crate::viewer::files::{OpenKind, SaveKind};
use crate::viewer::state::State;
use crate::viewer::timeline::PathCommand;
use crate::viewer::ui::action::Action;

fn has_path(state: &State) -> bool {
    is_loaded(state) && state.path().is_some()
}

fn selected(state: &State) -> usize {
    state.scene.as_ref().map_or(0, |open| open.timeline.selected)
}

pub(in crate::viewer::ui) const ADD_KEYFRAME: Action =
    Action::new("Add a keyframe", "Put this view on the camera path, after the selected keyframe", |_, out| {
        out.path(PathCommand::AddKeyframe)
    })
    .key(NONE, Key::K)
    .when(is_loaded);
pub(in crate::viewer::ui) const REPLACE_KEYFRAME: Action =
    Action::new("Use this view", "Give the selected keyframe the view that you have now", |_, out| {
        out.path(PathCommand::ReplaceWithView)
    })
    .key(Modifiers::SHIFT, Key::K)
    .when(has_path);
pub(in crate::viewer::ui) const EARLIER: Action =
    Action::new("Earlier", "Swap the selected keyframe with the one before", |state, out| {
        out.path(PathCommand::SwapWith(selected(state) - 1))
    })
    .when(|state| has_path(state) && selected(state) > 0);
pub(in crate::viewer::ui) const LATER: Action =
    Action::new("Later", "Swap the selected keyframe with the next", |state, out| {
        out.path(PathCommand::SwapWith(selected(state) + 1))
    })
    .when(|state| state.path().is_some_and(|path| selected(state) + 1 < path.keyframes().list.len()));
pub(in crate::viewer::ui) const DELETE_KEYFRAME: Action =
    Action::new("Delete the keyframe", "Take the selected keyframe off the path", |_, out| {
        out.path(PathCommand::Delete)
    })
    .key(Modifiers::ALT, Key::K)
    .when(has_path);
pub(in crate::viewer::ui) const PLAY: Action =
    Action::new("Play", "Fly along the path, or stop", |_, out| out.path(PathCommand::TogglePlaying))
        .key(NONE, Key::Space)
        .when(has_path)
        .on_if(|state, _| scene_has(state, |open| open.timeline.playing_at.is_some()));
pub(in crate::viewer::ui) const PREVIOUS_FRAME: Action =
    Action::new("Previous frame", "Go one frame back on the path", |_, out| {
        out.path(PathCommand::Step { forwards: false })
    })
    .key(NONE, Key::ArrowLeft)
    .when(has_path);
pub(in crate::viewer::ui) const NEXT_FRAME: Action =
    Action::new("Next frame", "Go one frame on along the path", |_, out| {
        out.path(PathCommand::Step { forwards: true })
    })
    .key(NONE, Key::ArrowRight)
    .when(has_path);
pub(in crate::viewer::ui) const ORBIT: Action =
    Action::new("Orbit", "Make a path that circles the pivot once, from this view", |_, out| {
        out.path(PathCommand::Orbit)
    })
    .when(is_loaded);
pub(in crate::viewer::ui) const TOUR: Action =
    Action::new("Tour the cameras", "Make a path through the dataset's cameras", |_, out| out.path(PathCommand::Tour))
        .when(|state| is_loaded(state) && has_cameras(state));
pub(in crate::viewer::ui) const OPEN_PATH: Action =
    Action::new("Open a path…", "Read one of ours, nerfstudio's or SuperSplat's", |_, out| {
        ask_to_open(out, OpenKind::Path)
    })
    .when(is_loaded);
pub(in crate::viewer::ui) const SAVE_PATH: Action =
    Action::new("Save the path…", "Write its keyframes to a small JSON file", |_, out| {
        ask_to_save(out, SaveKind::Path)
    })
    .when(has_path);
pub(in crate::viewer::ui) const CLOSE_PATH: Action =
    Action::new("Close the path", "Remove the path and its timeline", |_, out| out.path(PathCommand::Close))
        .when(has_path);
pub(in crate::viewer::ui) const EXPORT_VIDEO: Action =
    Action::new("Export video…", "Film what the window shows along the path, as MP4, WebM or GIF", |_, out| {
        ask_to_save(out, SaveKind::Video)
    })
    .when(|state| has_path(state) && state.video.is_none());
pub(in crate::viewer::ui) const MEASURE_POPPING: Action = Action::new(
    "Measure popping",
    "Plot how much each frame changes only because its order does, for this order and the one that it is compared with",
    |_, out| out.send(Command::MeasurePopping(true)),
)
.when(|state| has_path(state) && state.path().is_some_and(|path| path.len() > 1));
