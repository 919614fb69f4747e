//! The Cameras tab: ways to move, the dataset's cameras, and the lens.

use egui::{Align, Button, Layout, Ui};

use super::lens;
use crate::viewer::commands::CameraCommand;
use crate::viewer::measurements::TableKind;
use crate::viewer::open_scene::OpenScene;
use crate::viewer::state::State;
use crate::viewer::ui::action::Action;
use crate::viewer::ui::output::Output;
use crate::viewer::ui::widgets::Explained;
use crate::viewer::ui::{actions, export, table, widgets};

pub(super) fn show(ui: &mut Ui, open: &OpenScene, state: &State, out: &mut Output) {
    Action::buttons(ui, &[actions::FRAME, actions::FIRST_VIEW, actions::LOAD_CAMERAS], state, out);
    widgets::heading(ui, "Dataset cameras", "The cameras of the photos that the scene was trained on");
    if open.cameras.is_empty() {
        widgets::hint(ui, "None were found beside the scene.");
    } else {
        list(ui, open, out);
        Action::buttons(ui, &[actions::PREVIOUS_CAMERA, actions::NEXT_CAMERA], state, out);
        actions::SHOW_CAMERAS.checkbox(ui, state, out);
        export::buttons(ui, TableKind::Cameras, None, state, out);
    }
    widgets::section(ui, "Lens", "The lens of the camera that you fly", out, |ui, out| {
        lens::show(ui, open.navigation.camera(), out)
    });
}

fn list(ui: &mut Ui, open: &OpenScene, out: &mut Output) {
    table::scrolled(ui, open.cameras.len(), 8.5 * table::ROW_HEIGHT, |ui, indices| {
        ui.spacing_mut().button_padding.y = 0.0;
        ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
            for index in indices {
                let camera = &open.cameras[index];
                let size = egui::RichText::new(format!("{}×{}", camera.width, camera.height)).small().weak();
                let row = Button::selectable(open.camera_index == Some(index), format!("{index}   {}", camera.name));
                let row = ui.add(row.right_text(size).truncate());
                if row
                    .accessible_name(format!("Camera {index}: {}", camera.name))
                    .explained("Look through it")
                    .clicked()
                {
                    out.camera(CameraCommand::Choose(index));
                }
            }
        });
    });
}
