//! A tile's list, and how much of it was used.

use egui::{ProgressBar, Ui};

use super::rows::{Rows, WIDTH};
use crate::analysis::TileInspection;
use crate::viewer::ui::table::{self, Table};
use crate::viewer::ui::{format, theme, widgets};

const LIST: Table<3> = Table { columns: [("position", 60.0), ("index", 150.0), ("", 266.0)], width: WIDTH };

pub(super) fn show(ui: &mut Ui, tile: &TileInspection, rows: &mut Rows<'_>) {
    let (length, used) = (tile.splats.len(), tile.used);
    widgets::figure(ui, "Length of its list", format::count(length as u64));
    if length == 0 {
        return;
    }
    let ratio = used as f64 / length as f64;
    let text = format!("{} ({})", format::count(used as u64), format::percent(ratio));
    widgets::figure(ui, "Used before it was opaque", text);
    ui.scope(|ui| {
        ui.visuals_mut().extreme_bg_color = theme::WARNING;
        ui.add(ProgressBar::new(ratio as f32).desired_height(5.0).fill(theme::ACCENT)).accessible_name("List used");
    });
    LIST.header(ui);
    table::scrolled(ui, length, (rows.bottom - ui.cursor().top()).min(170.0), |ui, positions| {
        for position in positions {
            let index = tile.splats[position];
            let (status, color) =
                if position < used { ("used", theme::TEXT) } else { ("never reached", theme::WARNING) };
            let cells = [position.to_string(), index.to_string(), status.into()];
            rows.interact(&LIST.row(ui, "Entry", cells, color, rows.selected.contains(index)), (index, true));
        }
    });
}
