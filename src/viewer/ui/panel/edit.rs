//! The Edit tab: the tools, and the controls of the one that is in use.

use egui::{Label, RichText, Ui};

use super::histogram;
use crate::document::Edit;
use crate::selection::{Combine, Shown};
use crate::viewer::commands::Command;
use crate::viewer::open_scene::OpenScene;
use crate::viewer::state::State;
use crate::viewer::tools::Tool;
use crate::viewer::ui::action::{Action, in_local_keys};
use crate::viewer::ui::output::Output;
use crate::viewer::ui::widgets::{self, NumberSlider};
use crate::viewer::ui::{actions, format, publishing, theme};

pub(super) fn show(ui: &mut Ui, open: &OpenScene, state: &State, out: &mut Output) {
    widgets::heading(
        ui,
        "Select and remove",
        "Selected splats are tinted orange. Nothing changes in the file until you save",
    );
    match Shown::check(open.scene()) {
        Ok(()) => selecting(ui, open, state, out),
        Err(error) => _ = ui.add(Label::new(RichText::new(error.to_string()).color(theme::WARNING)).wrap()),
    }
    ui.separator();
    widgets::heading(ui, "Level and measure", "The saved scene is transformed, and its cameras with it");
    Action::grid(ui, &[actions::MEASURE_LENGTH, actions::LEVEL, actions::ORIGIN], state, out);
    placing(ui, open, state, out);
    if !open.scene().is_mesh() {
        ui.separator();
        widgets::heading(
            ui,
            "Publish",
            "The format that the size under the picture is estimated for, and that saving offers",
        );
        publishing::format_menu(ui, &mut out.settings.publishing.format);
        Action::grid(ui, &[actions::SAVE_SCENE, actions::COPY_CONVERT], state, out);
    }
}

fn instruction(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(in_local_keys(ui, text)).small().color(theme::ACCENT)).wrap());
}

fn selecting(ui: &mut Ui, open: &OpenScene, state: &State, out: &mut Output) {
    Action::grid(ui, &[actions::RECTANGLE, actions::LASSO, actions::BRUSH], state, out);
    Action::grid(ui, &[actions::BOX, actions::SPHERE, actions::HISTOGRAM], state, out);
    Action::grid(ui, &[actions::FLOATERS, actions::PRUNE], state, out);
    if let Some(tool) = state.tools.tool.filter(|tool| tool.points() == 0) {
        controls(ui, tool, open, state, out);
        let choices = [
            (Combine::Replace, "replace", "What the tool selects replaces the selection"),
            (Combine::Add, "add", "It is added to the selection"),
            (Combine::Subtract, "subtract", "It is taken out of the selection"),
        ];
        widgets::choice(ui, "Selection", &mut out.tools.combine, &choices);
    }
    let selected = open.document.selected().len();
    if selected > 0 {
        widgets::row(
            ui,
            RichText::new(format!("{} selected", format::count(selected as u64))).color(theme::WARNING),
            |ui| {
                [actions::SELECT_NONE, actions::INVERT]
                    .into_iter()
                    .for_each(|action| _ = action.button(ui, state, out));
            },
        );
        Action::grid(ui, &[actions::HIDE_SELECTED, actions::SHOW_ONLY_SELECTED], state, out);
        if state.tinted().is_none() {
            widgets::hint(ui, "A heatmap, a comparison or the inspector hides the tint.");
        }
    }
    if !open.document.hidden().is_empty() {
        widgets::row(ui, format!("{} hidden", format::count(open.document.hidden().len() as u64)), |ui| {
            [actions::SHOW_ALL, actions::UNDO].into_iter().for_each(|action| _ = action.button(ui, state, out));
        });
    }
}

fn controls(ui: &mut Ui, tool: Tool, open: &OpenScene, state: &State, out: &mut Output) {
    let results = &state.results.editing;
    match tool {
        Tool::Rectangle | Tool::Lasso | Tool::Brush => {
            instruction(ui, "Drag over the picture. Shift adds, Ctrl subtracts, and Alt orbits.");
            let choices = [
                (true, "what is visible", "Only the splats that show in the picture"),
                (false, "all the way through", "The splats behind those too"),
            ];
            widgets::choice(ui, "Depth", &mut out.tools.only_visible, &choices);
            if tool == Tool::Brush {
                NumberSlider::new("Brush radius", "On the screen", &mut out.tools.brush_radius, 2.0..=150.0)
                    .suffix(" px")
                    .show(ui);
            }
        }
        Tool::Box | Tool::Sphere => instruction(ui, "Drag the handles in the picture. The one in the middle moves it."),
        Tool::Histogram => histogram::show(ui, state, out),
        Tool::Floaters => match results.floaters.fresh() {
            None if results.floaters.progress.is_none() => {}
            None => instruction(ui, "Looking for floaters…"),
            Some(floaters) if floaters.is_empty() => instruction(ui, "No floaters were found."),
            Some(_) => instruction(ui, "Look them over before you hide them. The brush can subtract any that belong."),
        },
        Tool::Measure | Tool::Level | Tool::Origin => {}
        Tool::Prune => {
            let judges = if open.cameras.is_empty() { "views from all around" } else { "the dataset's cameras" };
            let meaning = format!("The share of the splats to keep: those that add most to {judges}");
            NumberSlider::new("Keep", &meaning, &mut out.tools.kept_percent, 1.0..=100.0).suffix("%").show(ui);
            match results.importance.fresh() {
                None if results.importance.progress.is_none() => {}
                None => instruction(ui, &format!("Weighing each splat over {judges}…")),
                Some(_) => instruction(ui, "The rest are selected, though few may show. Hide them to prune."),
            }
            widgets::progress(ui, "Pruning", results.importance.progress);
        }
    }
}

fn placing(ui: &mut Ui, open: &OpenScene, state: &State, out: &mut Output) {
    let (transform, points) = (open.document.transform(), &state.tools.points);
    match (state.tools.tool, &points[..]) {
        (Some(Tool::Measure), &[a, b]) if a != b => {
            instruction(ui, "If you know the true length, type it here to set the scale.");
            widgets::row(ui, "Length", |ui| {
                let meaning = "The distance between the points in the saved scene. A change scales all of it";
                let length = widgets::field(ui, ("Length", meaning), transform.scale * a.distance(b), 1e-9..=1e9, "");
                out.commands.extend(
                    length.map(|it| Command::Edit(Edit::SetTransform(transform.with_scale(it / a.distance(b))))),
                );
            });
        }
        (Some(Tool::Measure), _) => instruction(ui, "Click two points on the scene."),
        (Some(Tool::Level), _) => {
            instruction(ui, &format!("Click three points on the ground, far apart: {} so far.", points.len()))
        }
        (Some(Tool::Origin), _) => instruction(ui, "Click the point on the scene that is to be 0, 0, 0."),
        _ => {}
    }
    if !transform.is_identity() {
        let triple = |vector: glam::DVec3| vector.to_array().map(format::number).join("   ");
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            widgets::figure(ui, "Scale", "Positions and sizes are multiplied by this", format::number(transform.scale));
            widgets::figure(
                ui,
                "Rotation",
                "Then they turn by these degrees about x, y and z",
                triple(transform.rotate),
            );
            widgets::figure(ui, "Move", "Then this is added", triple(transform.translate));
        });
        actions::RESET_TRANSFORM.button(ui, state, out);
    }
    Action::grid(ui, &[actions::TOP, actions::FRONT, actions::SIDE, actions::GROUND_GRID], state, out);
}
