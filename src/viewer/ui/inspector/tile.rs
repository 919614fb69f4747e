//! A tile's list, and how much of it was used.

use egui::{ProgressBar, Ui};

use super::rows::{INDEX, Rows};
use crate::analysis::TileInspection;
use crate::viewer::ui::table::{self, Column, Table};
use crate::viewer::ui::{format, theme, widgets};

const COLUMNS: [Column; 3] = [
    ("position", "Its place in the tile's list, nearest first", 56.0),
    INDEX,
    ("state", "Splats behind the point where the tile became opaque are listed, but never reached", 90.0),
];

pub(super) fn show(ui: &mut Ui, tile: &TileInspection, rows: &mut Rows<'_>) {
    let (length, used) = (tile.splats.len(), tile.used);
    widgets::figure(ui, "Length of its list", "How many splats may touch this tile", format::count(length as u64));
    if length == 0 {
        return;
    }
    let ratio = used as f64 / length as f64;
    let text = format!("{} ({})", format::count(used as u64), format::percent(ratio));
    widgets::figure(ui, "Used before it was opaque", "The rest of the list was sorted, but not needed", text);
    ui.scope(|ui| {
        ui.visuals_mut().extreme_bg_color = theme::WARNING;
        ui.add(ProgressBar::new(ratio as f32).desired_height(5.0).fill(theme::ACCENT)).accessible_name("List used");
    });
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
