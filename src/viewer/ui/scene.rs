//! The load report, and the choices that belong to the scene: its up axis and its level of detail.

use egui::{ComboBox, Label, RichText, Ui};
use glam::DVec3;

use super::output::Output;
use super::{theme, widgets};
use crate::document::Edit;
use crate::viewer::commands::{CameraCommand, Command};
use crate::viewer::files::SaveKind;
use crate::viewer::source::Source;
use crate::viewer::state::State;

const AXES: [(DVec3, &str); 6] = [
    (DVec3::X, "+X"),
    (DVec3::NEG_X, "−X"),
    (DVec3::Y, "+Y"),
    (DVec3::NEG_Y, "−Y"),
    (DVec3::Z, "+Z"),
    (DVec3::NEG_Z, "−Z"),
];

pub(super) fn show(ui: &mut Ui, state: &State, out: &mut Output) {
    let Some(open) = &state.scene else { return };
    ui.label("Up");
    // Cameras give a direction that is only near an axis.
    let near = AXES.iter().map(|&(axis, _)| axis).find(|axis| axis.dot(open.navigation.up()) > 0.999);
    let mut up = near.unwrap_or_default();
    widgets::choice(ui, "Up", &mut up, &AXES);
    if up != near.unwrap_or_default() {
        out.send(Command::Edit(Edit::SetUp(Some(up))));
    }
    ui.horizontal(|ui| {
        if ui.button("Turn over").on_hover_text("U").clicked() {
            out.flip(state);
        }
        if ui.button("First view").on_hover_text("Home").clicked() {
            out.camera(CameraCommand::Home);
        }
    });
    let can_save = open.document.up().is_some() && open.save_kind() == SaveKind::Scene;
    if can_save && ui.button("Save this way up…").clicked() {
        out.ask_to_save_edits(state);
    }
    if open.source.levels > 1 {
        out.commands.extend(level(ui, &open.source).map(|level| Command::Reload(Some(level))));
    }
    report(ui, &open.source);
}

/// Returns the level if another was chosen.
fn level(ui: &mut Ui, source: &Source) -> Option<u32> {
    let name = |level| if level == 0 { "level 0 (finest)".into() } else { format!("level {level}") };
    let mut chosen = source.level;
    widgets::row(ui, "Detail", |ui| {
        let list = ComboBox::from_id_salt("levels").selected_text(name(chosen)).show_ui(ui, |ui| {
            (0..source.levels).for_each(|level| _ = ui.selectable_value(&mut chosen, level, name(level)));
        });
        list.response.accessible_name("Level of detail");
    });
    (chosen != source.level).then_some(chosen)
}

fn report(ui: &mut Ui, source: &Source) {
    const NAME_WIDTH: f32 = 66.0;
    ui.spacing_mut().item_spacing.y = 3.0;
    for (name, value) in &source.report {
        ui.horizontal_top(|ui| {
            let width = ui.weak(*name).rect.width();
            ui.add_space((NAME_WIDTH - width).max(0.0));
            ui.add(Label::new(value).wrap().selectable(true));
        });
    }
    for warning in &source.warnings {
        ui.add(Label::new(RichText::new(warning).color(theme::WARNING)).wrap().selectable(true));
    }
}
