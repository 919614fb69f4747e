//! The heatmap's legend, and the controls of its range and opacity.

use egui::{Align2, Color32, DragValue, Mesh, Rect, Sense, Stroke, TextStyle, Ui, vec2};

use super::widgets::{self, Dial};
use super::{format, theme};
use crate::Heatmap;
use crate::viewer::settings::CompareMode;
use crate::viewer::state::{Command, State};

pub(super) const WIDTH: f32 = 220.0;

pub(super) fn controls(ui: &mut Ui, state: &mut State) {
    widgets::row(ui, "Range", |ui| {
        if ui.button("Fit").on_hover_text("Fit the range to what is in view").clicked() {
            state.commands.push(Command::FitHeatmap);
        }
        let Some((view, Heatmap { mut max })) = state.figures.heatmap else { return };
        let (least, decimals) = if view.is_count() { (1.0, 0) } else { (1e-4, 4) };
        let speed = 0.01 * max;
        let field = DragValue::new(&mut max).range(least..=1e9).speed(speed).max_decimals(decimals);
        if ui.add(field.update_while_editing(false)).accessible_name("Range value").changed() {
            state.commands.push(Command::SetHeatmap(Heatmap::new(max)));
        }
        ui.weak("0 to");
    });
    let mut percent = 100.0 * state.settings.heatmap_opacity;
    if Dial::new("Heatmap opacity", &mut percent, 0.0..=100.0).suffix("%").show(ui).changed() {
        state.settings.heatmap_opacity = percent / 100.0;
    }
}

pub(super) fn show(ui: &mut Ui, state: &State) {
    let Some((view, heatmap)) = state.figures.heatmap else { return };
    if state.figures.sides.len() == 2 && state.settings.comparison.mode == CompareMode::Difference {
        // The difference of the colours is shown in the heatmap's place.
        return;
    }
    let value = state.figures.value_at_cursor.filter(|_| state.cursor.is_some());
    theme::card().show(ui, |ui| {
        ui.set_width(WIDTH);
        ui.label(view.unit());
        let (place, _) = ui.allocate_exact_size(vec2(WIDTH, 28.0), Sense::hover());
        let bar = place.with_max_y(place.top() + 10.0);
        ui.painter().add(gradient(bar));
        for (share, align, beyond) in
            [(0.0, Align2::LEFT_TOP, ""), (0.5, Align2::CENTER_TOP, ""), (1.0, Align2::RIGHT_TOP, "+")]
        {
            let (at, text) = (bar.lerp_inside([share, 1.4]), format::value(view, share * heatmap.max) + beyond);
            ui.painter().text(at, align, text, TextStyle::Small.resolve(ui.style()), theme::WEAK);
        }
        if let Some(value) = value {
            let x = egui::remap_clamp(value, 0.0..=heatmap.max, bar.x_range());
            ui.painter().vline(x, bar.y_range().expand(3.0), Stroke::new(2.0, theme::BRIGHT));
        }
        widgets::figure(ui, "Under the cursor", value.map_or("–".into(), |value| format::value(view, value)));
    });
}

fn gradient(bar: Rect) -> Mesh {
    let mut mesh = Mesh::default();
    for (step, [red, green, blue]) in Heatmap::palette().into_iter().enumerate() {
        let [left, right] = [step, step + 1].map(|step| egui::lerp(bar.x_range(), step as f32 / 256.0));
        mesh.add_colored_rect(Rect::from_x_y_ranges(left..=right, bar.y_range()), Color32::from_rgb(red, green, blue));
    }
    mesh
}
