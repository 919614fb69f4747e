//! The Scene tab: its up axis, its level, saving it, and the load report.

use egui::{ComboBox, Label, RichText, Ui};
use glam::DVec3;

use crate::document::Edit;
use crate::viewer::commands::Command;
use crate::viewer::open_scene::OpenScene;
use crate::viewer::source::Source;
use crate::viewer::state::State;
use crate::viewer::ui::action::Action;
use crate::viewer::ui::output::Output;
use crate::viewer::ui::widgets::Explained;
use crate::viewer::ui::{actions, theme, widgets};

const AXES: [(DVec3, &str); 6] = [
    (DVec3::X, "+X"),
    (DVec3::NEG_X, "−X"),
    (DVec3::Y, "+Y"),
    (DVec3::NEG_Y, "−Y"),
    (DVec3::Z, "+Z"),
    (DVec3::NEG_Z, "−Z"),
];

pub(super) fn show(ui: &mut Ui, open: &OpenScene, state: &State, out: &mut Output) {
    ui.label("Up").explained("Which of the scene's axes points up. It is remembered for this file");
    // Cameras give a direction that is only near an axis.
    let near = AXES.iter().map(|&(axis, _)| axis).find(|axis| axis.dot(open.navigation.up()) > 0.999);
    let axes = AXES.map(|(axis, name)| (axis, name, "Take this axis to point up"));
    out.commands.extend(
        widgets::change_of(ui, "Up", near.unwrap_or_default(), &axes).map(|up| Command::Edit(Edit::SetUp(Some(up)))),
    );
    Action::buttons(ui, &[actions::TURN_OVER, actions::SAVE_SCENE], state, out);
    ui.checkbox(&mut out.preferences.reload, "Reload a scene when its file changes")
        .explained("For watching a trainer or a compressor at work. The camera stays where it is");
    if open.source.levels > 1 {
        out.commands.extend(level(ui, &open.source).map(|level| Command::Reload(Some(level))));
    }
    ui.separator();
    widgets::heading(ui, "Load report", "What the file holds, as splatscope info prints it");
    report(ui, &open.source);
}

/// Returns the level if another was chosen.
fn level(ui: &mut Ui, source: &Source) -> Option<u32> {
    let name = |level| if level == 0 { "level 0 (finest)".into() } else { format!("level {level}") };
    let mut chosen = source.level;
    let meaning = "Which of this streamed scene's own levels counts as full detail";
    widgets::explained_row(ui, "Level", meaning, |ui| {
        let list = ComboBox::from_id_salt("levels").selected_text(name(chosen)).show_ui(ui, |ui| {
            (0..source.levels).for_each(|level| _ = ui.selectable_value(&mut chosen, level, name(level)));
        });
        list.response.accessible_name("Level of detail").explained(meaning);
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
