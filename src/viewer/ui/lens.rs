//! The controls of the lens, and of how primitives are drawn through it.

use egui::{DragValue, RichText, Ui};

use super::widgets::{self, Dial};
use crate::viewer::navigation::Navigation;
use crate::viewer::settings::suited;
use crate::viewer::state::State;
use crate::{Distortion, Footprint, Lens, SortKey};

pub(super) fn controls(ui: &mut Ui, state: &mut State) {
    let (Some(open), options) = (&mut state.scene, &mut state.settings.options) else { return };
    let navigation = &mut open.navigation;
    if let Some(lens) = pick(ui, "Lens", navigation.camera().lens, Lens::ALL, Lens::name) {
        navigation.set_lens(lens);
    }
    if navigation.camera().lens != Lens::Equirect {
        field_of_view(ui, navigation);
        distortion(ui, navigation);
    }

    let camera = navigation.camera();
    if open.splats.is_mesh() {
        let dial = Dial::new("Hardness", &mut options.hardness, 0.0..=1.0).decimals(2).show(ui);
        dial.on_hover_text("At 1 a triangle's edge is sharp; at 0 it fades from the centroid");
    } else if !open.splats.flat {
        ui.label("Footprint");
        let footprint = suited(options, camera).footprint_for(camera);
        ui.add_enabled_ui(camera.is_plain_pinhole(), |ui| {
            options.footprint = pick(ui, "Footprint", footprint, Footprint::ALL, Footprint::name).or(options.footprint);
        });
        if !camera.is_plain_pinhole() {
            widgets::hint(ui, "screen needs a pinhole without distortion.");
        }
    }
    ui.label("Sort key");
    let sort_key = options.sort_key_for(camera, open.splats.traits());
    options.sort_key = pick(ui, "Sort key", sort_key, SortKey::ALL, SortKey::name).or(options.sort_key);
}

/// Returns the choice only if the user changes it, so that one left open goes on following the lens.
fn pick<T: Copy + PartialEq>(ui: &mut Ui, group: &str, now: T, all: &[T], name: fn(T) -> &'static str) -> Option<T> {
    let mut chosen = now;
    widgets::choice(ui, group, &mut chosen, &all.iter().map(|&value| (value, name(value))).collect::<Vec<_>>());
    (chosen != now).then_some(chosen)
}

fn field_of_view(ui: &mut Ui, navigation: &mut Navigation) {
    let mut fov = navigation.camera().fov();
    let (usual, widest) = if navigation.camera().lens == Lens::Fisheye { (360.0, 360.0) } else { (140.0, 179.0) };
    if Dial::new("Field of view", &mut fov, 10.0..=usual).typed_range(1.0..=widest).suffix("°").show(ui).changed() {
        navigation.set_fov(fov);
    }
}

fn distortion(ui: &mut Ui, navigation: &mut Navigation) {
    let mut distortion = navigation.camera().distortion;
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
    navigation.set_distortion(distortion);
}
