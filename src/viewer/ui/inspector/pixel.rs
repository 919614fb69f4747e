//! A pixel in two pictures: magnified, plotted, and hit by hit.

use egui::{Align2, Color32, Id, Label, Mesh, Rect, RichText, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};
use egui_plot::Points;
use glam::UVec2;

use super::rows::{INDEX, Rows};
use crate::Hit;
use crate::analysis::{Column, PixelInspection};
use crate::viewer::settings::Against;
use crate::viewer::state::State;
use crate::viewer::ui::table::{self, Table};
use crate::viewer::ui::widgets::Explained;
use crate::viewer::ui::{format, plots, theme};

/// The later ones show as the inspector is widened.
const COLUMNS: [table::Column; 5] = [
    (INDEX.0, INDEX.1, 66.0),
    ("depth", "How far along the pixel's ray the hit lies", 38.0),
    (
        "weight",
        "Its share of the pixel's colour. A dash marks a hit that came after the pixel was opaque. A wider inspector has more columns",
        54.0,
    ),
    ("alpha", "How opaque the splat is at this pixel", 54.0),
    ("T", "Transmittance: how much the hits before it let through", 54.0),
];
/// Beside the magnifier.
const SUMMARY_WIDTH: f32 = 104.0;

/// Returns the pixel that was clicked in a magnifier.
pub(super) fn show(ui: &mut Ui, pixel: &PixelInspection, state: &State, rows: &mut Rows<'_>) -> Option<[u32; 2]> {
    let names = &state.side_names().filter(|_| state.against() != Some(Against::Order));
    let mut clicked = None;
    let name = |side: usize| match (names, pixel.columns[side].order) {
        (Some(names), _) if pixel.columns[0].order == pixel.columns[1].order || !pixel.columns[1].is_first_scene => {
            names[side].clone()
        }
        (_, order) => order.map_or("photo".into(), |order| order.to_string()),
    };
    let depths = || pixel.columns.iter().flat_map(blended).map(|hit| f64::from(hit.depth));
    let depths = depths().reduce(f64::min).zip(depths().reduce(f64::max));
    let max_weight = pixel.columns.iter().flat_map(blended).map(|hit| hit.weight).fold(0.0, f32::max);
    ui.columns(2, |columns| {
        for (side, (ui, column)) in columns.iter_mut().zip(&pixel.columns).enumerate() {
            ui.horizontal_top(|ui| {
                clicked = magnifier(ui, pixel, side).or(clicked);
                ui.vertical(|ui| summary(ui, &name(side), column, side == 0));
            });
        }
    });
    ui.columns(2, |columns| {
        for (side, (ui, column)) in columns.iter_mut().zip(&pixel.columns).enumerate() {
            if let Some(depths) = depths.filter(|_| column.order.is_some()) {
                weights(ui, side, column, depths, max_weight, rows.highlighted);
            }
        }
    });
    let named = largest_change(ui, pixel, rows).or(largest_swap(ui, pixel, rows));
    let sought = named.and_then(|index| position_of(index, &pixel.columns[side_to_seek(ui, pixel, index)]));
    let count = pixel.columns.iter().map(|column| column.hits.len()).max().unwrap_or(0);
    if count > 0 {
        let hits = Table::new(&COLUMNS, 0.5 * (ui.available_width() - ui.spacing().item_spacing.x));
        ui.horizontal(|ui| pixel.columns.iter().filter(|it| it.order.is_some()).for_each(|_| hits.header(ui)));
        table::scrolled_to(ui, count, rows.bottom - ui.cursor().top(), sought, |ui, positions| {
            for position in positions {
                ui.horizontal(|ui| {
                    (0..2).for_each(|side| hit(ui, &hits, &name(side), &pixel.columns[side], position, rows))
                });
            }
        });
    }
    clicked
}

/// Clicks on the same splat go to its row on the left and to that on the right in turn.
fn side_to_seek(ui: &Ui, pixel: &PixelInspection, index: u32) -> usize {
    let (id, click) = (Id::unique("sought on the left"), Some((pixel.pixel, index)));
    ui.data_mut(|data| {
        let on_the_left = data.get_temp_mut_or(id, None);
        let is_repeated = *on_the_left == click;
        *on_the_left = click.filter(|_| !is_repeated);
        usize::from(is_repeated)
    })
}

/// Names the hit that the order matters most for, since hundreds may be swapped. Returns its splat if clicked.
fn largest_change(ui: &mut Ui, pixel: &PixelInspection, rows: &mut Rows<'_>) -> Option<u32> {
    let ([first, second], weight) = (&pixel.columns, |hit: &Hit| if hit.blended { hit.weight } else { 0.0 });
    let pairs = first
        .hits
        .iter()
        .zip(&first.positions_in_other)
        .map(|(hit, &at)| (hit.index, weight(hit), weight(&second.hits[at])));
    let largest = pairs.filter(|it| it.1 != it.2).max_by(|a, b| (a.1 - a.2).abs().total_cmp(&(b.1 - b.2).abs()));
    let (index, own, other) = largest?;
    let text = format!(
        "Splat {index} changes most: weight {} on the left, {} on the right",
        format::number(own),
        format::number(other)
    );
    splat_link(ui, &text, &text, pixel, index, rows)
}

/// Returns the splat that was clicked.
fn largest_swap(ui: &mut Ui, pixel: &PixelInspection, rows: &mut Rows<'_>) -> Option<u32> {
    let (pair, mut clicked) = (pixel.largest_swap?, None);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (before, index) in ["The swap that shows most:", "with"].into_iter().zip(pair) {
            ui.label(RichText::new(before).small()).explained(
                "The first comes before the second on the left, and after it on the right, where the pixel may be \
                 opaque before either. Of all such pairs, this one's swap changes the colour most. Many small swaps \
                 together may change it more",
            );
            let (text, name) = (format!("splat {index}"), format!("Swapped splat {index}"));
            clicked = splat_link(ui, &text, &name, pixel, index, rows).or(clicked);
        }
    });
    clicked
}

/// Returns `index` if it was clicked.
fn splat_link(
    ui: &mut Ui,
    text: &str,
    name: &str,
    pixel: &PixelInspection,
    index: u32,
    rows: &mut Rows<'_>,
) -> Option<u32> {
    let [left, right] =
        pixel.columns.each_ref().map(|column| format::count(position_of(index, column).unwrap_or(0) as u64));
    let link = ui.link(RichText::new(text).small().color(theme::WARNING)).accessible_name(name);
    let link = link.explained(format!(
        "It is hit {left} on the left, and hit {right} on the right. \
         Click to select it and to go to its row, and again for its row on the other side"
    ));
    rows.interact(&link, (index, true));
    rows.select_if(link.clicked(), [index]);
    link.clicked().then_some(index)
}

fn hit(ui: &mut Ui, table: &Table, name: &str, column: &Column, position: usize, rows: &mut Rows<'_>) {
    let Some(hit) = column.hits.get(position) else { return table.blank(ui) };
    let other_position = column.positions_in_other.get(position).filter(|&&other| other != position);
    let cells = [
        hit.index.to_string(),
        format::number(hit.depth),
        if hit.blended { format::number(hit.weight) } else { "–".into() },
        format::number(hit.alpha),
        format::number(hit.transmittance),
    ];
    let is_highlighted = rows.highlighted == Some((hit.index, column.is_first_scene));
    let color = match (is_highlighted, hit.blended) {
        (true, _) => theme::ACCENT,
        (_, true) => theme::TEXT,
        (_, false) => theme::WEAK.gamma_multiply(0.7),
    };
    let swap = other_position.map_or(String::new(), |other| format!(", swapped: it is hit {other} on the other side"));
    let is_selected = column.is_first_scene && rows.selected.contains(hit.index);
    let row = table.row(ui, &format!("{name} hit {position}{swap}"), &cells, color, is_selected);
    let row = row
        .explained(format!("Hit {position}{swap}. Alpha {}, transmittance {}. Click to select it", cells[3], cells[4]));
    let at = |x: f32, size: Vec2| Rect::from_center_size(row.rect.left_center() + vec2(x, 0.0), size);
    ui.painter().rect_filled(at(11.0, Vec2::splat(9.0)), 2, to_color(hit.color));
    if other_position.is_some() {
        ui.painter().rect_filled(at(2.0, vec2(3.0, 13.0)), 1, theme::WARNING);
    }
    rows.interact(&row, (hit.index, column.is_first_scene));
}

fn position_of(index: u32, column: &Column) -> Option<usize> {
    column.hits.iter().position(|hit| hit.index == index)
}

fn blended(column: &Column) -> impl Iterator<Item = &Hit> {
    column.hits.iter().filter(|hit| hit.blended)
}

fn to_color(color: [f32; 3]) -> Color32 {
    let [red, green, blue] = color.map(|channel| (255.0 * channel).round() as u8);
    Color32::from_rgb(red, green, blue)
}

fn summary(ui: &mut Ui, name: &str, column: &Column, is_first: bool) {
    ui.spacing_mut().item_spacing.y = 3.0;
    ui.add(Label::new(RichText::new(name).color(theme::BRIGHT)).truncate());
    let [red, green, blue, _] = to_color(column.color).to_array();
    ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
    ui.label(format!("RGB {red} {green} {blue}")).explained("The pixel's colour, from 0 to 255");
    if column.order.is_some() {
        ui.weak(format!("{} hits", format::count(column.hits.len() as u64)))
            .explained("The splats that this pixel's ray meets");
        ui.weak(format!("{} blended", format::count(blended(column).count() as u64)))
            .explained("The hits that came before the pixel was opaque");
    }
    if is_first && !column.positions_in_other.is_empty() {
        let swapped =
            column.positions_in_other.iter().enumerate().filter(|&(position, &other)| position != other).count();
        let color = if swapped > 0 { theme::WARNING } else { theme::WEAK };
        let label = ui.colored_label(color, format!("{} swapped", format::count(swapped as u64)));
        label.explained("Hits that have another position in the other order. Their rows have an amber mark");
    }
}

/// Returns the pixel that was clicked.
fn magnifier(ui: &mut Ui, pixel: &PixelInspection, side: usize) -> Option<[u32; 2]> {
    let (size, cell) = (
        pixel.patch_size,
        (ui.available_width() - SUMMARY_WIDTH).clamp(45.0, 105.0) / pixel.patch_size.max_element() as f32,
    );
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
    let response = response
        .accessible_name(["First magnifier", "Second magnifier"][side])
        .explained("The pixels around it. Click one to inspect that");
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
        (Align2::LEFT_TOP, format!("weight, up to {}", format::number(max_weight))),
        (Align2::LEFT_BOTTOM, format::number(near)),
        (Align2::CENTER_BOTTOM, "depth".into()),
        (Align2::RIGHT_BOTTOM, format::number(far)),
    ];
    let name = ["First weights against depth", "Second weights against depth"][side];
    plots::show(
        ui,
        (name, "Each blended hit at its depth, as high as its weight"),
        vec2(ui.available_width(), 84.0),
        &notes,
        |plot| {
            let margin = (0.03 * (far - near)).max(1e-6 * far.abs());
            plot.set_plot_bounds_x(near - margin..=far + margin);
            plot.set_plot_bounds_y(0.0..=1.1 * f64::from(max_weight));
            for (is_highlighted, color, radius) in [(false, theme::ACCENT, 1.5), (true, theme::BRIGHT, 3.0)] {
                let hits = blended(column)
                    .filter(|hit| is_highlighted == (highlighted == Some((hit.index, column.is_first_scene))));
                let points: Vec<_> = hits.map(|hit| [hit.depth, hit.weight].map(f64::from)).collect();
                plot.points(Points::new("hits", points).stems(0.0).color(color).radius(radius));
            }
        },
    );
}
