//! The Path tab: the keyframes of a fly-through, and its timing.

use egui::{Align, Button, Label, Layout, RichText, Ui};

use crate::camera_path::{CameraPath, Keyframes};
use crate::viewer::open_scene::OpenScene;
use crate::viewer::state::State;
use crate::viewer::timeline::{PathCommand, PathSetting};
use crate::viewer::ui::action::Action;
use crate::viewer::ui::output::Output;
use crate::viewer::ui::widgets::Explained;
use crate::viewer::ui::{actions, format, path_settings, table, widgets};

pub(super) fn show(ui: &mut Ui, open: &OpenScene, state: &State, out: &mut Output) {
    let Some(path) = open.document.path() else {
        let text = "Go to a view and press K, then to the next, and so on. The camera flies through them.";
        ui.add(Label::new(RichText::new(text).weak()).wrap());
        actions::ADD_KEYFRAME.button(ui, state, out);
        widgets::hint(ui, "Or start from a whole path:");
        Action::buttons(ui, &[actions::ORBIT, actions::TOUR], state, out);
        actions::OPEN_PATH.button(ui, state, out);
        return;
    };
    let (keyframes, selected) = (path.keyframes(), open.timeline.selected);
    widgets::heading(ui, "Keyframes", "The views that the camera passes through. Click one to select it and go there");
    list(ui, path, &keyframes, selected, out);
    let meaning = "When the camera passes the selected keyframe. You can also drag it on the timeline";
    let seconds = keyframes.list.get(selected).map_or(0.0, |keyframe| keyframe.time * path.seconds());
    widgets::row(ui, format!("Keyframe {}", selected + 1), |ui| {
        let time = widgets::field(ui, ("Keyframe time", meaning), seconds, 0.0..=path.seconds(), " s");
        time.into_iter().for_each(|time| out.path(PathCommand::Retime(time / path.seconds())));
        [actions::LATER, actions::EARLIER].into_iter().for_each(|action| _ = action.button(ui, state, out));
    });
    Action::buttons(ui, &[actions::REPLACE_KEYFRAME, actions::DELETE_KEYFRAME], state, out);
    ui.separator();
    path_settings::format(ui, path, state, out);
    ui.horizontal(|ui| {
        let Keyframes { mut loops, mut even_speed, .. } = *keyframes;
        if ui.checkbox(&mut loops, "Loop").explained("Go on from the last keyframe to the first").changed() {
            out.path(PathCommand::Set(PathSetting::Loops(loops)));
        }
        let meaning = "Time the keyframes by their distances. Giving one a time of its own turns this off";
        if ui.checkbox(&mut even_speed, "Even speed").explained(meaning).changed() {
            out.path(PathCommand::Set(PathSetting::EvenSpeed(even_speed)));
        }
    });
    ui.separator();
    Action::buttons(ui, &[actions::SAVE_PATH, actions::CLOSE_PATH], state, out);
    widgets::progress(ui, "Video", state.video.as_ref().map(|video| video.0.fraction()));
}

fn list(ui: &mut Ui, path: &CameraPath, keyframes: &Keyframes, selected: usize, out: &mut Output) {
    table::scrolled(ui, keyframes.list.len(), 6.5 * table::ROW_HEIGHT, |ui, indices| {
        ui.spacing_mut().button_padding.y = 0.0;
        ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
            for index in indices {
                let time = format!("{} s", format::number(keyframes.list[index].time * path.seconds()));
                let row = Button::selectable(index == selected, (index + 1).to_string());
                let row = ui.add(row.right_text(RichText::new(&time).small().weak()));
                if row.accessible_name(format!("Keyframe {} at {time}", index + 1)).explained("Go there").clicked() {
                    out.path(PathCommand::Select(index));
                }
            }
        });
    });
}
