//! Moving the camera, choosing what is shown, and measuring it.

use egui::Key;

use super::conditions::{NONE, has_cameras, is_loaded, scene_has};
use crate::analysis::Target;
use crate::viewer::commands::{CameraCommand, Command};
use crate::viewer::measurements::Cameras;
use crate::viewer::preferences::Tab;
use crate::viewer::settings::OrderKind;
use crate::viewer::ui::action::Action;
use crate::viewer::ui::output::Output;

fn sweep(out: &mut Output, cameras: Option<Cameras>) {
    out.send(Command::Sweep(cameras));
    out.panel.show(Tab::Compare);
}

pub(in crate::viewer::ui) const FRAME: Action =
    Action::new("Frame", "Fill the view with the selected splats, or else with the scene's subject", |_, out| {
        out.camera(CameraCommand::Frame)
    })
    .key(NONE, Key::Period);
pub(in crate::viewer::ui) const FIRST_VIEW: Action =
    Action::new("First view", "Go back to where the scene opened", |_, out| out.camera(CameraCommand::Home))
        .key(NONE, Key::Home);
pub(in crate::viewer::ui) const PREVIOUS_CAMERA: Action =
    Action::new("Previous camera", "Look through the dataset's camera before this one", |_, out| {
        out.camera(CameraCommand::Step { forwards: false })
    })
    .key(NONE, Key::OpenBracket)
    .when(has_cameras);
pub(in crate::viewer::ui) const NEXT_CAMERA: Action =
    Action::new("Next camera", "Look through the dataset's next camera", |_, out| {
        out.camera(CameraCommand::Step { forwards: true })
    })
    .key(NONE, Key::CloseBracket)
    .when(has_cameras);
pub(in crate::viewer::ui) const SHOW_CAMERAS: Action = Action::new(
    "Show the cameras",
    "Draw each dataset camera's frustum in the scene. Click one to look through it",
    |_, out| out.settings.show_cameras ^= true,
)
.when(has_cameras)
.on_if(|_, out| out.settings.show_cameras);
pub(in crate::viewer::ui) const FREEZE: Action = Action::new(
    "Freeze the camera and step outside",
    "Leave the measured camera where it is, and look at its rays and splats from the side. The inspector, the tile lists, \
     the sweep and the savings stay with that camera. The heatmaps and the frame's figures are of what you see",
    |_, out| out.camera(CameraCommand::ToggleFreeze),
)
.key(NONE, Key::F)
.on_if(|state, _| scene_has(state, |open| open.frozen().is_some()));
pub(in crate::viewer::ui) const GLOBAL: Action = Action::new(
    "Global order",
    "Sorts whole splats once, by their centres. It is the fastest, and what most viewers do",
    |_, out| out.settings.order = OrderKind::Global,
)
.key(NONE, Key::Num1)
.on_if(|_, out| out.settings.order == OrderKind::Global);
pub(in crate::viewer::ui) const QUEUE: Action = Action::new(
    "Queue order",
    "Each pixel holds back a few hits and sorts them by depth, which mends many of the global order's mistakes",
    |_, out| out.settings.order = OrderKind::Queue,
)
.key(NONE, Key::Num2)
.on_if(|_, out| out.settings.order == OrderKind::Queue);
pub(in crate::viewer::ui) const EXACT: Action = Action::new(
    "Exact order",
    "Each pixel sorts all of its hits by depth. The others are measured against it",
    |_, out| out.settings.order = OrderKind::Exact,
)
.key(NONE, Key::Num3)
.on_if(|_, out| out.settings.order == OrderKind::Exact);
pub(in crate::viewer::ui) const COMPARE: Action =
    Action::new("Compare two pictures", "Show a second picture with this one, and their difference", |_, out| {
        out.settings.toggle_comparison()
    })
    .key(NONE, Key::C)
    .on_if(|_, out| out.settings.comparison.enabled);
pub(in crate::viewer::ui) const NEXT_VIEW: Action =
    Action::new("Next view", "Go from the colours through each heatmap", |_, out| out.settings.next_view())
        .key(NONE, Key::V);
pub(in crate::viewer::ui) const TILE_GRID: Action =
    Action::new("Tile grid", "Draw the 16×16 tiles. While it is on, a click inspects a tile", |_, out| {
        out.settings.tile_grid ^= true
    })
    .key(NONE, Key::G)
    .on_if(|_, out| out.settings.tile_grid);
pub(in crate::viewer::ui) const WORST_PIXEL: Action = Action::new(
    "Inspect the worst pixel",
    "Find where the compared pictures differ most, or else where this order is farthest from exact",
    |state, out| out.inspect(state, Target::WorstPixel),
)
.when(is_loaded);
pub(in crate::viewer::ui) const WORST_TILE: Action = Action::new(
    "Inspect the worst tile",
    "Find the tile whose pixels test the most splats, which costs most to blend",
    |state, out| out.inspect(state, Target::WorstTile),
)
.when(is_loaded);
pub(in crate::viewer::ui) const RANK_REGION: Action = Action::new(
    "Rank a region",
    "Then drag over the picture, to list the splats there by cost. Ctrl + drag does the same",
    |_, out| out.modes.wants_region ^= true,
)
.when(is_loaded)
.on_if(|_, out| out.modes.wants_region);
pub(in crate::viewer::ui) const RANK_VIEW: Action = Action::new(
    "Rank the whole view",
    "List every splat in view by its cost, to select and hide some",
    |state, out| {
        state.inspected_camera().iter().for_each(|it| out.inspect(state, Target::Region([0, 0, it.width, it.height])))
    },
)
.when(is_loaded);
pub(in crate::viewer::ui) const SWEEP_VIEW: Action =
    Action::new("Sweep this view", "Measure each queue size's error and time, from this camera", |state, out| {
        sweep(out, state.inspected_camera().map(Box::new).map(Cameras::One))
    })
    .when(is_loaded);
pub(in crate::viewer::ui) const SWEEP_DATASET: Action = Action::new(
    "Sweep all cameras",
    "Measure each queue size's error and time, over the dataset's cameras",
    |_, out| sweep(out, Some(Cameras::Dataset)),
)
.when(|state| is_loaded(state) && has_cameras(state));
pub(in crate::viewer::ui) const PANEL: Action =
    Action::new("Side panel", "Hide or show the panel", |_, out| out.panel.hidden ^= true)
        .key(NONE, Key::Tab)
        .always()
        .on_if(|_, out| !out.panel.hidden);
pub(in crate::viewer::ui) const FULL_SCREEN: Action =
    Action::new("Full screen", "Fill the screen, or leave it", |_, out| out.send(Command::ToggleFullscreen))
        .key(NONE, Key::F11)
        .always();
pub(in crate::viewer::ui) const CONTROLS: Action =
    Action::new("Controls", "List what the mouse and the keys do", |_, out| out.modes.shows_help ^= true)
        .key(NONE, Key::F1)
        .always();

pub(in crate::viewer::ui) const FREEZE_SORT: Action = Action::new(
    "Freeze the sort",
    "Keep the global order of this view while you move on, as a viewer does whose sort lags",
    |state, out| {
        out.settings.end_sort_comparison();
        let own = state.inspected_camera().map(|camera| (&camera).into());
        out.settings.options.sort_from = own.filter(|_| state.settings.options.sort_from.is_none());
    },
)
.key(NONE, Key::L)
.on_if(|_, out| out.settings.options.sort_from.is_some());
