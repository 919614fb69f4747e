//! The controls of the lens, and of how primitives are drawn through it.

use egui::{DragValue, RichText, Ui};

use super::output::Output;
use super::widgets::{self, NumberSlider};
use crate::viewer::commands::CameraCommand;
use crate::viewer::state::State;
use crate::{Camera, Distortion, Footprint, Lens, SortKey};

pub(super) fn controls(ui: &mut Ui, state: &State, out: &mut Output) {
    let Some(open) = &state.scene else { return };
    let camera = open.navigation.camera();
    if let Some(lens) = pick(ui, "Lens", camera.lens, Lens::ALL, Lens::name) {
        out.camera(CameraCommand::SetLens(lens));
    }
    if camera.lens != Lens::Equirect {
        field_of_view(ui, camera, out);
        distortion(ui, camera, out);
    }

    let options = &mut out.settings.options;
    if open.scene().is_mesh() {
        let slider = NumberSlider::new("Hardness", &mut options.hardness, 0.0..=1.0).decimals(2).show(ui);
        slider.on_hover_text("At 1 a triangle's edge is sharp; at 0 it fades from the centroid");
    } else if !open.scene().flat {
        ui.label("Footprint");
        let footprint = options.adapted_to(camera).footprint_for(camera);
        ui.add_enabled_ui(camera.is_plain_pinhole(), |ui| {
            options.footprint = pick(ui, "Footprint", footprint, Footprint::ALL, Footprint::name).or(options.footprint);
        });
        if !camera.is_plain_pinhole() {
            widgets::hint(ui, "screen needs a pinhole without distortion.");
        }
    }
    ui.label("Sort key");
    let sort_key = options.sort_key_for(camera, open.scene().properties());
    options.sort_key = pick(ui, "Sort key", sort_key, SortKey::ALL, SortKey::name).or(options.sort_key);
}

/// Returns the choice only if the user changes it, so that an unset option keeps following the lens.
fn pick<T: Copy + PartialEq>(ui: &mut Ui, group: &str, now: T, all: &[T], name: fn(T) -> &'static str) -> Option<T> {
    let mut chosen = now;
    widgets::choice(ui, group, &mut chosen, &all.iter().map(|&value| (value, name(value))).collect::<Vec<_>>());
    (chosen != now).then_some(chosen)
}

fn field_of_view(ui: &mut Ui, camera: &Camera, out: &mut Output) {
    let mut fov = camera.fov();
    let (usual, widest) = if camera.lens == Lens::Fisheye { (360.0, 360.0) } else { (140.0, 179.0) };
    if NumberSlider::new("Field of view", &mut fov, 10.0..=usual)
        .typed_range(1.0..=widest)
        .suffix("°")
        .show(ui)
        .changed()
    {
        out.camera(CameraCommand::SetFov(fov));
    }
}

fn distortion(ui: &mut Ui, camera: &Camera, out: &mut Output) {
    let mut distortion = camera.distortion;
    widgets::row(ui, "Distortion", |ui| {
        if ui.add_enabled(!distortion.is_none(), egui::Button::new("Clear")).clicked() {
            distortion = Distortion::default();
        }
    });
    let Distortion { radial, tangential, thin_prism, model } = &mut distortion;
    model.text().inspect(|model| widgets::hint(ui, &format!("The dataset's model: {model}")));
    let (low_radial, high_radial) = radial.split_at_mut(2);
    for (kind, names, terms) in [
        ("radial", ["k1", "k2"], low_radial),
        ("", ["k3", "k4"], high_radial),
        ("tangential", ["p1", "p2"], tangential),
        ("thin prism", ["s1", "s2"], thin_prism),
    ] {
        widgets::row(ui, RichText::new(kind).weak(), |ui| {
            for (name, term) in names.into_iter().zip(terms).rev() {
                let field = DragValue::new(term).range(-1e3..=1e3).clamp_existing_to_range(false).speed(0.001);
                let field = field.max_decimals(5).prefix(format!("{name}  ")).update_while_editing(false);
                ui.add_sized([80.0, 20.0], field).accessible_name(name);
            }
        });
    }
    if distortion != camera.distortion {
        out.camera(CameraCommand::SetDistortion(distortion));
    }
}
