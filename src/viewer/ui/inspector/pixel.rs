//! A pixel in two pictures: magnified, plotted, and hit by hit.

use egui::{Align2, Color32, Label, Mesh, Rect, RichText, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};
use egui_plot::Points;
use glam::UVec2;

use super::rows::Rows;
use crate::Hit;
use crate::analysis::{Column, PixelInspection};
use crate::viewer::settings::Against;
use crate::viewer::state::State;
use crate::viewer::ui::table::{self, Table};
use crate::viewer::ui::{format, plots, theme};

const HITS: Table<5> = Table {
    columns: [("index", 52.0), ("depth", 106.0), ("alpha", 142.0), ("T", 178.0), ("weight", 221.0)],
    width: 227.0,
};
pub(super) const WIDTH: f32 = 2.0 * HITS.width + 6.0;
const MAGNIFIER_SIDE: f32 = 105.0;

/// Returns the pixel that was clicked in a magnifier.
pub(super) fn show(ui: &mut Ui, pixel: &PixelInspection, state: &State, rows: &mut Rows<'_>) -> Option<[u32; 2]> {
    let names = &state.side_names().filter(|_| state.against() != Some(Against::Order));
    let mut clicked = None;
    let name = |side: usize| match (names, pixel.columns[side].order) {
        (Some(names), _) if !pixel.columns[1].is_first_scene => names[side].clone(),
        (_, order) => order.map_or("photo".into(), |order| order.to_string()),
    };
    let depths = || pixel.columns.iter().flat_map(blended).map(|hit| f64::from(hit.depth));
    let depths = depths().reduce(f64::min).zip(depths().reduce(f64::max));
    let max_weight = pixel.columns.iter().flat_map(blended).map(|hit| hit.weight).fold(0.0, f32::max);
    ui.columns(2, |columns| {
        for (side, (ui, column)) in columns.iter_mut().zip(&pixel.columns).enumerate() {
            ui.horizontal_top(|ui| {
                clicked = magnifier(ui, pixel, side).or(clicked);
                ui.vertical(|ui| summary(ui, &name(side), column));
            });
            if let Some(depths) = depths.filter(|_| column.order.is_some()) {
                weights(ui, side, column, depths, max_weight, rows.highlighted);
            }
        }
    });
    let count = pixel.columns.iter().map(|column| column.hits.len()).max().unwrap_or(0);
    if count > 0 {
        ui.horizontal(|ui| pixel.columns.iter().filter(|it| it.order.is_some()).for_each(|_| HITS.header(ui)));
        table::scrolled(ui, count, rows.bottom - ui.cursor().top(), |ui, positions| {
            for position in positions {
                ui.horizontal(|ui| (0..2).for_each(|side| hit(ui, &name(side), &pixel.columns[side], position, rows)));
            }
        });
    }
    clicked
}

fn hit(ui: &mut Ui, name: &str, column: &Column, position: usize, rows: &mut Rows<'_>) {
    let Some(hit) = column.hits.get(position) else { return HITS.blank(ui) };
    let other_position = column.positions_in_other.get(position).filter(|&&other| other != position);
    let cells = [
        hit.index.to_string(),
        format::digits(hit.depth.into()),
        format!("{:.3}", hit.alpha),
        format!("{:.3}", hit.transmittance),
        if hit.blended { format!("{:.4}", hit.weight) } else { "–".into() },
    ];
    let is_highlighted = rows.highlighted == Some((hit.index, column.is_first_scene));
    let color = match (is_highlighted, hit.blended) {
        (true, _) => theme::ACCENT,
        (_, true) => theme::TEXT,
        (_, false) => theme::WEAK.gamma_multiply(0.7),
    };
    let swap = other_position.map_or(String::new(), |other| format!(", swapped with position {other}"));
    let is_selected = column.is_first_scene && rows.selected.contains(hit.index);
    let row = HITS.row(ui, &format!("{name} hit {position}{swap}"), cells, color, is_selected);
    let at = |x: f32, size: Vec2| Rect::from_center_size(row.rect.left_center() + vec2(x, 0.0), size);
    ui.painter().rect_filled(at(61.0, Vec2::splat(10.0)), 2, to_color(hit.color));
    if other_position.is_some() {
        ui.painter().rect_filled(at(2.0, vec2(3.0, 13.0)), 1, theme::WARNING);
    }
    rows.interact(&row, (hit.index, column.is_first_scene));
}

fn blended(column: &Column) -> impl Iterator<Item = &Hit> {
    column.hits.iter().filter(|hit| hit.blended)
}

fn to_color(color: [f32; 3]) -> Color32 {
    let [red, green, blue] = color.map(|channel| (255.0 * channel).round() as u8);
    Color32::from_rgb(red, green, blue)
}

fn summary(ui: &mut Ui, name: &str, column: &Column) {
    ui.spacing_mut().item_spacing.y = 3.0;
    ui.add(Label::new(RichText::new(name).color(theme::BRIGHT)).truncate());
    let [red, green, blue, _] = to_color(column.color).to_array();
    ui.label(format!("RGB {red} {green} {blue}"));
    if column.order.is_some() {
        ui.weak(format!("{} hits", format::count(column.hits.len() as u64)));
        ui.weak(format!("{} blended", format::count(blended(column).count() as u64)));
    }
    if !column.positions_in_other.is_empty() {
        let swapped =
            column.positions_in_other.iter().enumerate().filter(|&(position, &other)| position != other).count();
        let color = if swapped > 0 { theme::WARNING } else { theme::WEAK };
        let label = ui.colored_label(color, format!("{} swapped", format::count(swapped as u64)));
        label.on_hover_text("Hits that have another position in the other order. Their rows are marked.");
    }
}

/// Returns the pixel that was clicked.
fn magnifier(ui: &mut Ui, pixel: &PixelInspection, side: usize) -> Option<[u32; 2]> {
    let (size, cell) = (pixel.patch_size, MAGNIFIER_SIDE / pixel.patch_size.max_element() as f32);
    let response = ui.allocate_response(cell * vec2(size.x as f32, size.y as f32), Sense::click());
    let square =
        |at: UVec2| Rect::from_min_size(response.rect.min + cell * vec2(at.x as f32, at.y as f32), Vec2::splat(cell));
    let mut mesh = Mesh::default();
    for (&color, at) in pixel.columns[side].patch.iter().zip(0..) {
        mesh.add_colored_rect(square(UVec2::new(at % size.x, at / size.x)), to_color(color));
    }
    ui.painter().add(mesh);
    for (width, color) in [(2.0, Color32::BLACK), (1.0, theme::BRIGHT)] {
        let own = square(UVec2::from(pixel.pixel) - pixel.patch_origin);
        ui.painter().rect_stroke(own, 0, Stroke::new(width, color), StrokeKind::Outside);
    }
    let response = response.accessible_name(["First magnifier", "Second magnifier"][side]);
    let within = (response.interact_pointer_pos().filter(|_| response.clicked())? - response.rect.min) / cell;
    Some((pixel.patch_origin + UVec2::new(within.x as u32, within.y as u32).min(size - 1)).into())
}

/// A stem for each blended hit, at its depth and as high as its weight. Both columns have the same scales.
fn weights(
    ui: &mut Ui,
    side: usize,
    column: &Column,
    (near, far): (f64, f64),
    max_weight: f32,
    highlighted: Option<(u32, bool)>,
) {
    let notes = [
        (Align2::LEFT_TOP, format!("weight, up to {}", format::number(max_weight.into()))),
        (Align2::LEFT_BOTTOM, format::number(near)),
        (Align2::CENTER_BOTTOM, "depth".into()),
        (Align2::RIGHT_BOTTOM, format::number(far)),
    ];
    let name = ["First weights against depth", "Second weights against depth"][side];
    plots::show(ui, name, vec2(HITS.width, 84.0), &notes, |plot| {
        let margin = (0.03 * (far - near)).max(1e-6 * far.abs());
        plot.set_plot_bounds_x(near - margin..=far + margin);
        plot.set_plot_bounds_y(0.0..=1.1 * f64::from(max_weight));
        for (is_highlighted, color, radius) in [(false, theme::ACCENT, 1.5), (true, theme::BRIGHT, 3.0)] {
            let hits = blended(column)
                .filter(|hit| is_highlighted == (highlighted == Some((hit.index, column.is_first_scene))));
            let points: Vec<_> = hits.map(|hit| [hit.depth, hit.weight].map(f64::from)).collect();
            plot.points(Points::new("hits", points).stems(0.0).color(color).radius(radius));
        }
    });
}
