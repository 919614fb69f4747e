//! The heatmap's legend, and the controls of its range and opacity.

use egui::{Align2, Color32, DragValue, Mesh, Rect, Sense, Stroke, TextStyle, Ui, vec2};

use super::output::Output;
use super::widgets::{self, NumberSlider};
use super::{format, theme};
use crate::view_file::is_valid_range;
use crate::viewer::commands::Command;
use crate::viewer::settings::CompareMode;
use crate::viewer::state::State;
use crate::{Heatmap, View};

pub(super) const WIDTH: f32 = 220.0;

pub(super) fn controls(ui: &mut Ui, state: &State, out: &mut Output) {
    if Heatmap::new(state.settings.options.view, 0.0..=1.0).has_range() {
        widgets::row(ui, "Range", |ui| range(ui, state, out));
    }
    let mut percent = 100.0 * state.settings.heatmap_opacity;
    if NumberSlider::new("Heatmap opacity", &mut percent, 0.0..=100.0).suffix("%").show(ui).changed() {
        out.settings.heatmap_opacity = percent / 100.0;
    }
}

fn range(ui: &mut Ui, state: &State, out: &mut Output) {
    if ui.button("Fit").on_hover_text("Fit the range to what is in view").clicked() {
        out.send(Command::FitHeatmap);
    }
    let Some(shown @ Heatmap { view, min, max }) = state.heatmap() else { return };
    let field = |ui: &mut Ui, name, value: &mut f32| {
        let field = DragValue::new(value).speed(0.01 * (max - min)).update_while_editing(false);
        ui.add(field.custom_formatter(|value, _| format::number(value))).accessible_name(name);
    };
    let mut edited = shown;
    field(ui, "Range value", &mut edited.max);
    if view.is_depth() || min > 0.0 {
        ui.weak("to");
        field(ui, "Range start", &mut edited.min);
    } else {
        ui.weak("0 to");
    }
    if edited != shown {
        edited.min = edited.min.max(0.0);
        edited.max = if view.is_count() { edited.max.round() } else { edited.max };
        if is_valid_range(&(edited.min..=edited.max)) {
            out.settings.range = Some(edited);
        }
    }
}

/// The heatmap on the screen. The difference of two pictures' colours is shown instead of one.
pub(super) fn heatmap_shown(state: &State) -> Option<Heatmap> {
    let is_difference = state.side_names().is_some() && state.settings.comparison.mode == CompareMode::Difference;
    state.heatmap().filter(|_| !is_difference)
}

/// Says so, if the figures of the picture on the screen are not those of the whole scene.
pub(super) fn note_on_detail(state: &State) -> Option<String> {
    let preview = state.scene.as_ref().filter(|open| open.is_preview).map(|_| "measured on a preview".into());
    preview.or(state.stats.reduced_to.map(|share| format!("measured at {}", format::detail(share))))
}

pub(super) fn show(ui: &mut Ui, state: &State) {
    let Some(heatmap @ Heatmap { view, .. }) = heatmap_shown(state) else { return };
    let probed = state.stats.value_at_cursor.filter(|&(of, _)| of == view && state.pointer.position.is_some());
    let values = probed.as_ref().map(|(_, values)| &values[..view.channels()]);
    theme::card().show(ui, |ui| {
        key(ui, heatmap, values.and_then(|values| values.iter().copied().reduce(f64::max)));
        if let Some(note) = note_on_detail(state).filter(|_| view != View::Level) {
            ui.colored_label(theme::WARNING, note);
        }
        let text = |channel: usize| values.map_or("–".into(), |values| format::value(view, values[channel]));
        if view.channels() == 1 {
            widgets::figure(ui, "Under the cursor", text(0));
        } else {
            let names = if view == View::Normal { ["X", "Y", "Z"] } else { ["Red", "Green", "Blue"] };
            for (channel, name) in names.into_iter().enumerate() {
                widgets::figure(ui, &format!("{name} under the cursor"), text(channel));
            }
        }
    });
}

/// What the colours mean, with a mark at `value`.
pub(super) fn key(ui: &mut Ui, heatmap @ Heatmap { view, .. }: Heatmap, value: Option<f64>) {
    ui.set_width(WIDTH);
    ui.label(match view {
        View::LastSplat => format!("{view}: a colour for each index"),
        View::Normal => format!("{view}: x, y and z as red, green and blue"),
        View::Depth | View::MedianDepth | View::Distortion | View::DepthMoment => format!("{view}, in {}", view.unit()),
        _ if view.channels() > 1 => format!("{}, largest channel", view.unit()),
        _ => view.unit().into(),
    });
    if heatmap.has_range() {
        scale(ui, heatmap, value);
    }
}

/// The colours from end to end, with a mark at `value`.
fn scale(ui: &mut Ui, heatmap: Heatmap, value: Option<f64>) {
    let Heatmap { view, min, max } = heatmap;
    let (rect, _) = ui.allocate_exact_size(vec2(WIDTH, 28.0), Sense::hover());
    let bar = rect.with_max_y(rect.top() + 10.0);
    ui.painter().add(gradient(bar, heatmap));
    let beyond = if view == View::Alpha && max >= 1.0 { "" } else { "+" };
    for (fraction, align, beyond) in
        [(0.0, Align2::LEFT_TOP, ""), (0.5, Align2::CENTER_TOP, ""), (1.0, Align2::RIGHT_TOP, beyond)]
    {
        let text = format::value(view, egui::lerp(min..=max, fraction).into()) + beyond;
        ui.painter().text(
            bar.lerp_inside([fraction, 1.4]),
            align,
            text,
            TextStyle::Small.resolve(ui.style()),
            theme::WEAK,
        );
    }
    if let Some(value) = value.filter(|&value| !view.is_depth() || value > 0.0) {
        let x = egui::remap_clamp(value as f32, min..=max, bar.x_range());
        ui.painter().vline(x, bar.y_range().expand(3.0), Stroke::new(2.0, theme::BRIGHT));
    }
}

fn gradient(bar: Rect, heatmap: Heatmap) -> Mesh {
    let (mut mesh, palette) = (Mesh::default(), heatmap.palette());
    for step in 0..256 {
        let [left, right] = [step, step + 1].map(|step| egui::lerp(bar.x_range(), step as f32 / 256.0));
        let [red, green, blue] =
            palette[heatmap.step(egui::lerp(heatmap.min..=heatmap.max, (step as f32 + 0.5) / 256.0).into())];
        mesh.add_colored_rect(Rect::from_x_y_ranges(left..=right, bar.y_range()), Color32::from_rgb(red, green, blue));
    }
    mesh
}
