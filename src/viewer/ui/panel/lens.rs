//! The controls of the lens.

use egui::{DragValue, RichText, Ui};

use crate::viewer::commands::CameraCommand;
use crate::viewer::ui::output::Output;
use crate::viewer::ui::widgets::{self, Explained, NumberSlider};
use crate::{Camera, Distortion, Lens};

pub(super) fn show(ui: &mut Ui, camera: &Camera, out: &mut Output) {
    let lenses = [
        (Lens::Pinhole, "pinhole", "Ordinary perspective"),
        (Lens::Fisheye, "fisheye", "A round picture of up to 360°"),
        (Lens::Equirect, "equirect", "The whole sphere, as a panorama. It has no field of view or distortion"),
        (Lens::Orthographic, "ortho", "Orthographic: without perspective, for plans and for judging what is level"),
    ];
    if let Some(lens) = widgets::change_of(ui, "Lens", camera.lens, &lenses) {
        out.camera(CameraCommand::SetLens(lens));
    }
    if camera.is_orthographic() {
        let meaning = "The height of the picture, in the units of the scene's file";
        let span = widgets::row(ui, "Span", |ui| widgets::field(ui, ("Span", meaning), camera.span(), 1e-9..=1e9, ""));
        return span.into_iter().for_each(|span| out.camera(CameraCommand::SetSpan(span)));
    }
    ui.add_enabled_ui(camera.lens.has_fov(), |ui| {
        field_of_view(ui, camera, out);
        distortion(ui, camera, out);
    });
}

fn field_of_view(ui: &mut Ui, camera: &Camera, out: &mut Output) {
    let mut fov = camera.fov();
    let (usual, widest) = if camera.lens == Lens::Fisheye { (360.0, 360.0) } else { (140.0, 179.0) };
    if NumberSlider::new("Field of view", "The angle from the top of the picture to its bottom", &mut fov, 10.0..=usual)
        .typed_range(1.0..=widest)
        .suffix("°")
        .show(ui)
        .changed()
    {
        out.camera(CameraCommand::SetFov(fov));
    }
}

fn distortion(ui: &mut Ui, camera: &Camera, out: &mut Output) {
    const MAX_TERM: f64 = 1e3;
    let mut distortion = camera.distortion;
    widgets::explained_row(
        ui,
        "Distortion",
        "How the lens bends straight lines, in the terms of OpenCV and COLMAP",
        |ui| {
            if ui
                .add_enabled(!distortion.is_none(), egui::Button::new("Clear"))
                .explained("Set every term to 0")
                .clicked()
            {
                distortion = Distortion::default();
            }
        },
    );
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
                let now = *term;
                let field =
                    DragValue::new(term).range(-MAX_TERM..=MAX_TERM).clamp_existing_to_range(false).speed(0.001);
                let field = widgets::number_field(field.max_decimals(5).prefix(format!("{name}  ")), now, MAX_TERM);
                ui.add_sized([88.0, 20.0], field)
                    .accessible_name(name)
                    .explained(format!("The coefficient {name} of the lens's distortion"));
            }
        });
    }
    if distortion != camera.distortion {
        out.camera(CameraCommand::SetDistortion(distortion));
    }
}
