//! Everything that a menu entry, a button or a key can do, each with its name, its explanation and its shortcut.

use std::sync::Arc;

use egui::{Key, Modifiers};

use super::action::Action;
use super::output::Output;
use crate::analysis::Target;
use crate::document::Edit;
use crate::io;
use crate::viewer::commands::{CameraCommand, Command, Subject};
use crate::viewer::files::{FileAction, OpenKind, SaveKind};
use crate::viewer::measurements::Cameras;
use crate::viewer::open_scene::OpenScene;
use crate::viewer::preferences::Tab;
use crate::viewer::settings::OrderKind;
use crate::viewer::state::State;

const NONE: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);

fn scene_has(state: &State, test: impl FnOnce(&OpenScene) -> bool) -> bool {
    state.scene.as_ref().is_some_and(test)
}

/// Nothing is measured on a preview, or saved from it.
fn is_loaded(state: &State) -> bool {
    scene_has(state, |open| !open.is_preview)
}

fn has_cameras(state: &State) -> bool {
    scene_has(state, |open| !open.cameras.is_empty())
}

fn has_hidden(state: &State) -> bool {
    scene_has(state, |open| !open.document.hidden().is_empty())
}

fn has_selection(state: &State) -> bool {
    scene_has(state, |open| !open.document.selected().is_empty())
}

fn ask_to_open(out: &mut Output, kind: OpenKind) {
    out.send(Command::AskForPath(FileAction::Open(kind)));
}

fn ask_to_save(out: &mut Output, kind: SaveKind) {
    out.send(Command::AskForPath(FileAction::Save(kind)));
}

/// The Profile tab then shows what that saves.
fn hide(state: &State, out: &mut Output, edit: fn(Arc<crate::IndexSet>) -> Edit) {
    out.commands.extend(state.scene.as_ref().map(|open| Command::Edit(edit(Arc::clone(open.document.selected())))));
    out.panel.show(Tab::Profile);
}

fn sweep(out: &mut Output, cameras: Option<Cameras>) {
    out.send(Command::Sweep(cameras));
    out.panel.show(Tab::Compare);
}

pub(super) const OPEN: Action =
    Action::new("Open…", "Open a scene, or a view file with its scene", |_, out| ask_to_open(out, OpenKind::Scene))
        .key(CTRL, Key::O)
        .always();
pub(super) const OPEN_DEMO: Action = Action::new("Open the demo", "Open the built-in scene", |_, out| {
    out.send(Command::Open(OpenKind::Scene, io::DEMO.into()))
})
.always();
pub(super) const APPLY_VIEW: Action =
    Action::new("Apply a view file…", "Use a saved camera and options on the scene that is open", |_, out| {
        ask_to_open(out, OpenKind::View)
    })
    .when(is_loaded);
pub(super) const LOAD_CAMERAS: Action =
    Action::new("Load cameras…", "Read a cameras.json, a transforms.json or a COLMAP model", |_, out| {
        ask_to_open(out, OpenKind::Cameras)
    })
    .when(is_loaded);
pub(super) const SECOND_SCENE: Action = Action::new(
    "Compare with a scene…",
    "Draw another file under the same camera, such as a compressed copy",
    |_, out| {
        ask_to_open(out, OpenKind::SecondScene);
        out.panel.show(Tab::Compare);
    },
)
.when(is_loaded);
pub(super) const PHOTO: Action = Action::new(
    "Compare with a photo…",
    "Set the picture against a photo, or a folder of the dataset's photos",
    |_, out| {
        ask_to_open(out, OpenKind::Photo);
        out.panel.show(Tab::Compare);
    },
)
.when(is_loaded);
pub(super) const SAVE_SCENE: Action = Action::new(
    "Save the scene…",
    "Write a PLY or an SPZ without the hidden splats, and with this side up",
    |state, out| state.scene.iter().for_each(|open| ask_to_save(out, open.save_kind())),
)
.key(CTRL, Key::S)
.when(is_loaded);
pub(super) const SAVE_INDICES: Action =
    Action::new("Save the hidden indices…", "Write the list of hidden splats, for --without", |_, out| {
        ask_to_save(out, SaveKind::Indices)
    })
    .when(has_hidden);
pub(super) const SAVE_VIEW: Action = Action::new(
    "Save a view file…",
    "Keep this camera, the options and any comparison, to open them again",
    |_, out| ask_to_save(out, SaveKind::View),
)
.when(is_loaded);
pub(super) const SAVE_SCREENSHOT: Action =
    Action::new("Save a screenshot…", "Write the picture as a PNG of any size", |_, out| {
        ask_to_save(out, SaveKind::Picture)
    })
    .key(CTRL_SHIFT, Key::S)
    .when(is_loaded);
pub(super) const QUICK_SCREENSHOT: Action =
    Action::new("Quick screenshot", "Write a numbered PNG to the working folder at once", |_, out| {
        out.send(Command::Screenshot)
    })
    .key(NONE, Key::F12);
pub(super) const SAVE_VALUES: Action =
    Action::new("Save the raw values…", "Write the view's number at each pixel, as an array for NumPy", |_, out| {
        ask_to_save(out, SaveKind::Values)
    })
    .when(is_loaded);
pub(super) const QUIT: Action =
    Action::new("Quit", "Close the window", |_, out| out.send(Command::Close)).key(CTRL, Key::Q).always();

pub(super) const UNDO: Action =
    Action::new("Undo", "Take back a hiding, a selection or a change of up", |_, out| out.send(Command::Undo))
        .key(CTRL, Key::Z)
        .when(|state| scene_has(state, |open| open.document.can_undo()));
pub(super) const REDO: Action = Action::new("Redo", "Do again what was undone", |_, out| out.send(Command::Redo))
    .key(CTRL_SHIFT, Key::Z)
    .when(|state| scene_has(state, |open| open.document.can_redo()));
pub(super) const HIDE_SELECTED: Action =
    Action::new("Hide selected", "Leave out the splats that are selected in the inspector", |state, out| {
        hide(state, out, Edit::Hide)
    })
    .key(NONE, Key::H)
    .when(has_selection);
pub(super) const SHOW_ONLY_SELECTED: Action =
    Action::new("Show only selected", "Hide all but the splats that are selected in the inspector", |state, out| {
        hide(state, out, Edit::ShowOnly)
    })
    .key(Modifiers::SHIFT, Key::H)
    .when(has_selection);
pub(super) const SHOW_ALL: Action = Action::new("Show all", "Bring back every hidden splat", |_, out| {
    out.send(Command::Edit(Edit::SetHidden(Arc::default())))
})
.key(Modifiers::ALT, Key::H)
.when(has_hidden);
pub(super) const CLOSE_INSPECTOR: Action =
    Action::new("Close inspector", "Close the inspector, and clear the selection", |_, out| {
        out.send(Command::Inspect(None))
    })
    .key(NONE, Key::Escape)
    .when(|state| state.requests.inspected.is_some() || has_selection(state));
pub(super) const TURN_OVER: Action =
    Action::new("Turn the scene over", "For a scene that opened upside down", |state, out| {
        out.commands.extend(state.scene.as_ref().map(|open| Command::Edit(Edit::SetUp(Some(-open.navigation.up())))))
    })
    .key(NONE, Key::U);
pub(super) const COPY_COMMAND: Action = Action::new(
    "Copy command",
    "Copy the command line that gives what is shown: inspect if the inspector is open, else compare or render",
    |state, out| {
        let subject = if state.requests.inspected.is_some() { Subject::Inspection } else { Subject::Picture };
        out.send(Command::CopyCommandLine(subject));
    },
)
.key(CTRL, Key::C)
.when(is_loaded);
pub(super) const RESET: Action =
    Action::new("Reset the settings", "Put every setting of the picture back as it was at the start", |_, out| {
        out.send(Command::ResetSettings)
    });

pub(super) const FRAME: Action =
    Action::new("Frame", "Fill the view with the selected splats, or else with the scene's subject", |_, out| {
        out.camera(CameraCommand::Frame)
    })
    .key(NONE, Key::Period);
pub(super) const FIRST_VIEW: Action =
    Action::new("First view", "Go back to where the scene opened", |_, out| out.camera(CameraCommand::Home))
        .key(NONE, Key::Home);
pub(super) const PREVIOUS_CAMERA: Action =
    Action::new("Previous camera", "Look through the dataset's camera before this one", |_, out| {
        out.camera(CameraCommand::Step { forwards: false })
    })
    .key(NONE, Key::OpenBracket)
    .when(has_cameras);
pub(super) const NEXT_CAMERA: Action =
    Action::new("Next camera", "Look through the dataset's next camera", |_, out| {
        out.camera(CameraCommand::Step { forwards: true })
    })
    .key(NONE, Key::CloseBracket)
    .when(has_cameras);
pub(super) const SHOW_CAMERAS: Action = Action::new(
    "Show the cameras",
    "Draw each dataset camera's frustum in the scene. Click one to look through it",
    |_, out| out.settings.show_cameras ^= true,
)
.when(has_cameras)
.on_if(|_, out| out.settings.show_cameras);
pub(super) const FREEZE: Action = Action::new(
    "Freeze the camera and step outside",
    "Leave the measured camera where it is, and look at its rays and splats from the side",
    |_, out| out.camera(CameraCommand::ToggleFreeze),
)
.key(NONE, Key::F)
.on_if(|state, _| scene_has(state, |open| open.frozen().is_some()));
pub(super) const GLOBAL: Action = Action::new(
    "Global order",
    "Sorts whole splats once, by their centres. It is the fastest, and what most viewers do",
    |_, out| out.settings.order = OrderKind::Global,
)
.key(NONE, Key::Num1)
.on_if(|_, out| out.settings.order == OrderKind::Global);
pub(super) const QUEUE: Action = Action::new(
    "Queue order",
    "Each pixel holds back a few hits and sorts them by depth, which mends most of the global order's mistakes",
    |_, out| out.settings.order = OrderKind::Queue,
)
.key(NONE, Key::Num2)
.on_if(|_, out| out.settings.order == OrderKind::Queue);
pub(super) const EXACT: Action = Action::new(
    "Exact order",
    "Each pixel sorts all of its hits by depth. The others are measured against it",
    |_, out| out.settings.order = OrderKind::Exact,
)
.key(NONE, Key::Num3)
.on_if(|_, out| out.settings.order == OrderKind::Exact);
pub(super) const COMPARE: Action =
    Action::new("Compare two pictures", "Show a second picture with this one, and their difference", |_, out| {
        out.settings.toggle_comparison()
    })
    .key(NONE, Key::C)
    .on_if(|_, out| out.settings.comparison.enabled);
pub(super) const NEXT_VIEW: Action =
    Action::new("Next view", "Go from the colours through each heatmap", |_, out| out.settings.next_view())
        .key(NONE, Key::V);
pub(super) const TILE_GRID: Action =
    Action::new("Tile grid", "Draw the 16×16 tiles. While it is on, a click inspects a tile", |_, out| {
        out.settings.tile_grid ^= true
    })
    .key(NONE, Key::G)
    .on_if(|_, out| out.settings.tile_grid);
pub(super) const WORST_PIXEL: Action = Action::new(
    "Inspect the worst pixel",
    "Find where the compared pictures differ most, or else where this order is farthest from exact",
    |state, out| out.inspect(state, Target::WorstPixel),
)
.when(is_loaded);
pub(super) const WORST_TILE: Action =
    Action::new("Inspect the worst tile", "Find the tile with the longest list of splats", |state, out| {
        out.inspect(state, Target::WorstTile)
    })
    .when(is_loaded);
pub(super) const RANK_REGION: Action = Action::new(
    "Rank a region",
    "Then drag over the picture, to list the splats there by cost. Ctrl + drag does the same",
    |_, out| out.modes.wants_region ^= true,
)
.when(is_loaded)
.on_if(|_, out| out.modes.wants_region);
pub(super) const RANK_VIEW: Action = Action::new(
    "Rank the whole view",
    "List every splat in view by its cost, to select and hide some",
    |state, out| {
        state.inspected_camera().iter().for_each(|it| out.inspect(state, Target::Region([0, 0, it.width, it.height])))
    },
)
.when(is_loaded);
pub(super) const SWEEP_VIEW: Action =
    Action::new("Sweep this view", "Measure each queue size's error and time, from this camera", |state, out| {
        sweep(out, state.inspected_camera().map(Box::new).map(Cameras::One))
    })
    .when(is_loaded);
pub(super) const SWEEP_DATASET: Action = Action::new(
    "Sweep all cameras",
    "Measure each queue size's error and time, over the dataset's cameras",
    |_, out| sweep(out, Some(Cameras::Dataset)),
)
.when(|state| is_loaded(state) && has_cameras(state));
pub(super) const PANEL: Action = Action::new("Side panel", "Hide or show the panel", |_, out| out.panel.hidden ^= true)
    .key(NONE, Key::Tab)
    .always()
    .on_if(|_, out| !out.panel.hidden);
pub(super) const FULL_SCREEN: Action =
    Action::new("Full screen", "Fill the screen, or leave it", |_, out| out.send(Command::ToggleFullscreen))
        .key(NONE, Key::F11)
        .always();
pub(super) const CONTROLS: Action =
    Action::new("Controls", "List what the mouse and the keys do", |_, out| out.modes.shows_help ^= true)
        .key(NONE, Key::F1)
        .always();

/// Groups of actions, with a line between them.
type Groups = &'static [&'static [Action]];

pub(super) const OPENING: Groups = &[&[OPEN, OPEN_DEMO]];
pub(super) const FILE: Groups = &[
    &[LOAD_CAMERAS, APPLY_VIEW, SECOND_SCENE, PHOTO],
    &[SAVE_SCENE, SAVE_INDICES],
    &[SAVE_SCREENSHOT, QUICK_SCREENSHOT, SAVE_VIEW, SAVE_VALUES],
];
pub(super) const QUITTING: Groups = &[&[QUIT]];
pub(super) const EDIT: Groups = &[
    &[UNDO, REDO],
    &[HIDE_SELECTED, SHOW_ONLY_SELECTED, SHOW_ALL, CLOSE_INSPECTOR],
    &[TURN_OVER, RESET],
    &[COPY_COMMAND],
];
pub(super) const VIEW: Groups = &[
    &[FRAME, FIRST_VIEW, PREVIOUS_CAMERA, NEXT_CAMERA, FREEZE],
    &[GLOBAL, QUEUE, EXACT, COMPARE, NEXT_VIEW],
    &[TILE_GRID, SHOW_CAMERAS, PANEL, FULL_SCREEN],
];
pub(super) const MEASURE: Groups =
    &[&[WORST_PIXEL, WORST_TILE], &[RANK_REGION, RANK_VIEW], &[SWEEP_VIEW, SWEEP_DATASET]];
pub(super) const HELP: Groups = &[&[CONTROLS]];

/// In the order of the menus.
pub(super) fn all() -> impl Iterator<Item = Action> {
    [OPENING, FILE, QUITTING, EDIT, VIEW, MEASURE, HELP].into_iter().flatten().flat_map(|group| group.iter().copied())
}
