//! Does it still look right? A second scene or a photo to compare with, and the dataset's cameras to look through.

use egui::{Align, Button, Label, Layout, Sides, Ui};

use crate::viewer::commands::{CameraCommand, Command};
use crate::viewer::files::{FileAction, OpenKind};
use crate::viewer::open_scene::OpenScene;
use crate::viewer::settings::Against;
use crate::viewer::state::State;
use crate::viewer::ui::output::Output;
use crate::viewer::ui::{table, widgets};

pub(super) fn show(ui: &mut Ui, state: &State, out: &mut Output) {
    ui.horizontal(|ui| {
        if ui.button("Second scene…").on_hover_text("Compare with another file under the same camera").clicked() {
            out.send(Command::AskForPath(FileAction::Open(OpenKind::SecondScene)));
        }
        if ui.button("Photo…").on_hover_text("Compare with a photo or a trainer's render").clicked() {
            out.send(Command::AskForPath(FileAction::Open(OpenKind::Photo)));
        }
    });
    let (scene, photo) = (state.second_scene.as_ref().map(|it| &it.name), state.photo.as_ref().map(|it| &it.name));
    for (against, kind, name) in [(Against::Scene, "second scene", scene), (Against::Photo, "photo", photo)] {
        let Some(name) = name else { continue };
        let name = |ui: &mut Ui| ui.add(Label::new(format!("{kind}: {name}")).truncate());
        let (_, close) = Sides::new().shrink_left().show(ui, name, |ui| ui.button("Close"));
        if close.accessible_name(format!("Close the {kind}")).clicked() {
            out.send(Command::CloseReference(against));
        }
    }
    ui.checkbox(&mut out.preferences.reload, "Reload a scene when its file changes");
    match &state.scene {
        Some(open) if !open.cameras.is_empty() => {
            ui.checkbox(&mut out.settings.show_cameras, "Draw the cameras in the scene");
            cameras(ui, open, out);
        }
        _ => widgets::hint(ui, "No dataset cameras were found beside the scene."),
    }
}

fn cameras(ui: &mut Ui, open: &OpenScene, out: &mut Output) {
    table::scrolled(ui, open.cameras.len(), 8.5 * table::ROW_HEIGHT, |ui, indices| {
        ui.spacing_mut().button_padding.y = 0.0;
        ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
            for index in indices {
                let camera = &open.cameras[index];
                let size = egui::RichText::new(format!("{}×{}", camera.width, camera.height)).small().weak();
                let row = Button::selectable(open.camera_index == Some(index), format!("{index}   {}", camera.name));
                let row = ui.add(row.right_text(size).truncate());
                if row.accessible_name(format!("Camera {index}: {}", camera.name)).clicked() {
                    out.camera(CameraCommand::Choose(index));
                }
            }
        });
    });
}
