//! The load report, and the choices that belong to the scene: its up axis and its level of detail.

use egui::{ComboBox, Label, RichText, Ui};
use glam::DVec3;

use super::{theme, widgets};
use crate::viewer::commands::{Command, Output, Purpose};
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

pub(super) fn show(ui: &mut Ui, state: &mut State) {
    let Some(open) = &mut state.scene else { return };
    ui.label("Up");
    // Cameras give a direction that is only near an axis.
    let near = AXES.iter().map(|&(axis, _)| axis).find(|axis| axis.dot(open.navigation.up()) > 0.999);
    let mut up = near.unwrap_or_default();
    widgets::choice(ui, "Up", &mut up, &AXES);
    if up != near.unwrap_or_default() {
        open.set_up(up);
    }
    ui.horizontal(|ui| {
        if ui.button("Turn over").on_hover_text("U").clicked() {
            open.turn_over();
        }
        if ui.button("First view").on_hover_text("Home").clicked() {
            open.go_home();
        }
    });
    let can_save = open.chosen_up().is_some() && open.hiding_output() == Output::Remainder;
    let saves = can_save && ui.button("Save this way up…").clicked();
    if open.source.levels > 1 {
        state.commands.extend(level(ui, &open.source).map(|level| Command::Reload(Some(level))));
    }
    report(ui, &open.source);
    if saves {
        state.prompt_for(Purpose::Save(Output::Remainder));
    }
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
