//! A tile's list, and how much of it was used.

use egui::{ProgressBar, Ui};

use super::rows::{INDEX, Rows};
use crate::analysis::TileInspection;
use crate::viewer::ui::table::{self, Column, Table};
use crate::viewer::ui::{format, theme, widgets};

const COLUMNS: [Column; 3] = [
    ("position", "Its place in the tile's list, nearest first", 56.0),
    INDEX,
    (
        "state",
        "Used splats come up to the last that any pixel tested. Those behind it are listed, but never reached",
        90.0,
    ),
];

pub(super) fn show(ui: &mut Ui, tile: &TileInspection, rows: &mut Rows<'_>) {
    let (length, used) = (tile.splats.len(), tile.used);
    widgets::figure(ui, "Length of its list", "How many splats may touch this tile", format::count(length as u64));
    if length == 0 {
        return;
    }
    let ratio = used as f64 / length as f64;
    let text = format!("{} ({})", format::count(used as u64), format::percent(ratio));
    let meaning = "How far into its list the tile read: up to the last splat that any of its pixels tested. \
                   The rest was sorted, but not needed";
    widgets::figure(ui, "Used", meaning, text);
    ui.scope(|ui| {
        ui.visuals_mut().extreme_bg_color = theme::WARNING;
        ui.add(ProgressBar::new(ratio as f32).desired_height(5.0).fill(theme::ACCENT)).accessible_name("List used");
    });
    let meaning = "The mean over the tile's pixels, and so its cost. A pixel skips splats that cannot reach its part of \
                   the tile, and stops once it is opaque";
    widgets::figure(ui, "Splats tested at a pixel", meaning, format::number(tile.mean_tested));
    let ending = if used == length {
        "It read its whole list: at least one pixel was not yet opaque at the end."
    } else {
        "No pixel needed the rest. A tile stops reading once all of its pixels are opaque."
    };
    widgets::hint(ui, ending);
    let list = Table::new(&COLUMNS, ui.available_width());
    list.header(ui);
    table::scrolled(ui, length, rows.bottom - ui.cursor().top(), |ui, positions| {
        for position in positions {
            let index = tile.splats[position];
            let (status, color) =
                if position < used { ("used", theme::TEXT) } else { ("never reached", theme::WARNING) };
            let cells = [format::count(position as u64), index.to_string(), status.into()];
            rows.interact(&list.row(ui, "Entry", &cells, color, rows.selected.contains(index)), (index, true));
        }
    });
}
