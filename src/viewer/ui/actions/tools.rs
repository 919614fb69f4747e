//! Selecting splats, levelling the scene, and the views that help with both.

use std::sync::Arc;

use egui::{Key, Modifiers};

use super::conditions::{CTRL, NONE, has_selection, is_loaded, scene_has};
use crate::document::Edit;
use crate::viewer::commands::{CameraCommand, Command, Subject};
use crate::viewer::preferences::Tab;
use crate::viewer::state::State;
use crate::viewer::tools::{Tool, ToolCommand};
use crate::viewer::ui::action::{Action, NUMBER_PAD};
use crate::viewer::ui::output::Output;

/// An action that takes up a tool, or puts it away.
macro_rules! tool {
    ($tool:ident, $name:literal, $meaning:literal) => {
        Action::new($name, $meaning, |_, out| toggle(out, Tool::$tool))
            .when(is_loaded)
            .on_if(|_, out| out.tools.tool == Some(Tool::$tool))
    };
}

fn toggle(out: &mut Output, tool: Tool) {
    out.tools.tool = Some(tool).filter(|_| out.tools.tool != Some(tool));
    out.panel.show(Tab::Edit);
}

/// Along a column of the front view's axes.
fn look(state: &State, out: &mut Output, axis: usize, sign: f64) {
    state.scene.iter().for_each(|open| out.camera(CameraCommand::LookAlong(sign * open.axes().col(axis))));
}

pub(in crate::viewer::ui) const RECTANGLE: Action =
    tool!(Rectangle, "Rectangle", "Drag over the picture to select the splats in a rectangle").key(NONE, Key::R);
pub(in crate::viewer::ui) const LASSO: Action =
    tool!(Lasso, "Lasso", "Draw around the splats to select").key(Modifiers::SHIFT, Key::R);
pub(in crate::viewer::ui) const BRUSH: Action =
    tool!(Brush, "Brush", "Paint over the splats to select").key(NONE, Key::B);
pub(in crate::viewer::ui) const BOX: Action = tool!(Box, "Box", "Select the splats inside a box that has handles");
pub(in crate::viewer::ui) const SPHERE: Action =
    tool!(Sphere, "Sphere", "Select the splats inside a sphere that has handles");
pub(in crate::viewer::ui) const HISTOGRAM: Action =
    tool!(Histogram, "Histogram", "Select a range of opacity, size, elongation, distance or contribution");
pub(in crate::viewer::ui) const FLOATERS: Action =
    tool!(Floaters, "Find floaters", "Select the splats that hang in empty space, for you to review");
pub(in crate::viewer::ui) const PRUNE: Action = tool!(
    Prune,
    "Prune",
    "Select the splats that add least to the picture over all of the cameras, or all around a scene that has none. It goes by contribution, not by cost"
);
pub(in crate::viewer::ui) const MEASURE_LENGTH: Action =
    tool!(Measure, "Measure a length", "Click two points for their distance, and set the scene's scale from it")
        .key(NONE, Key::M);
pub(in crate::viewer::ui) const LEVEL: Action =
    tool!(Level, "Level", "Click three points on the ground to make it level");
pub(in crate::viewer::ui) const ORIGIN: Action =
    tool!(Origin, "Set the origin", "Click the point that is to be 0, 0, 0");

pub(in crate::viewer::ui) const SELECT_ALL: Action =
    Action::new("Select all", "Select every splat that is not hidden", |_, out| out.tool(ToolCommand::SelectAll))
        .key(CTRL, Key::A)
        .when(is_loaded);
pub(in crate::viewer::ui) const INVERT: Action =
    Action::new("Invert", "Select the splats that are not selected, in place of those that are", |_, out| {
        out.tool(ToolCommand::Invert)
    })
    .key(CTRL, Key::I)
    .when(is_loaded);
pub(in crate::viewer::ui) const SELECT_NONE: Action =
    Action::new("Deselect", "Clear the selection", |_, out| out.send(Command::Edit(Edit::Select(Arc::default()))))
        .when(has_selection);
pub(in crate::viewer::ui) const RESET_TRANSFORM: Action =
    Action::new("Reset the transform", "Save the scene at its own scale, rotation and origin", |_, out| {
        out.send(Command::Edit(Edit::SetTransform(Default::default())))
    })
    .when(|state| scene_has(state, |open| !open.document.transform().is_identity()));
pub(in crate::viewer::ui) const COPY_CONVERT: Action = Action::new(
    "Copy save command",
    "Copy the splatscope convert line that writes the same file as saving the scene",
    |_, out| out.send(Command::CopyCommandLine(Subject::Conversion)),
)
.when(|state| is_loaded(state) && scene_has(state, |open| !open.scene().is_mesh()));

pub(in crate::viewer::ui) const FRONT: Action =
    Action::new("Front", "Look from the front, without perspective", |state, out| look(state, out, 2, 1.0))
        .key(NONE, NUMBER_PAD[0].0);
pub(in crate::viewer::ui) const SIDE: Action =
    Action::new("Side", "Look from the right, without perspective", |state, out| look(state, out, 0, -1.0))
        .key(NONE, NUMBER_PAD[1].0);
pub(in crate::viewer::ui) const TOP: Action =
    Action::new("Top", "Look from above, without perspective", |state, out| look(state, out, 1, 1.0))
        .key(NONE, NUMBER_PAD[3].0);
pub(in crate::viewer::ui) const ORTHOGRAPHIC: Action = Action::new(
    "Orthographic",
    "Draw without perspective. The wheel then zooms, and W and S move the plane that cuts the scene off",
    |_, out| out.camera(CameraCommand::ToggleOrthographic),
)
.key(NONE, NUMBER_PAD[2].0)
.on_if(|state, _| scene_has(state, |open| open.navigation.camera().is_orthographic()));
pub(in crate::viewer::ui) const GROUND_GRID: Action =
    Action::new("Ground grid", "Draw a level grid through the origin", |_, out| out.settings.ground_grid ^= true)
        .key(Modifiers::SHIFT, Key::G)
        .on_if(|_, out| out.settings.ground_grid);
