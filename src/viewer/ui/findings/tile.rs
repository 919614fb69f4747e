//! A tile's list, and how much of it was used.

use egui::{ProgressBar, Ui};

use super::{Findings, NARROW};
use crate::viewer::studies::TileFinding;
use crate::viewer::ui::table::{self, Table};
use crate::viewer::ui::{format, theme, widgets};

const LIST: Table<3> = Table { columns: [("place", 60.0), ("index", 150.0), ("", 266.0)], width: NARROW };

impl Findings {
    pub(super) fn tile(&mut self, ui: &mut Ui, found: &TileFinding, floor: f32) {
        let (length, used) = (found.splats.len(), found.used);
        widgets::figure(ui, "Length of its list", format::count(length as u64));
        if length == 0 {
            return;
        }
        let share = used as f64 / length as f64;
        widgets::figure(
            ui,
            "Used before it was opaque",
            format!("{} ({})", format::count(used as u64), format::percent(share)),
        );
        ui.scope(|ui| {
            ui.visuals_mut().extreme_bg_color = theme::WARNING;
            ui.add(ProgressBar::new(share as f32).desired_height(5.0).fill(theme::ACCENT))
                .accessible_name("Share used");
        });
        LIST.header(ui);
        table::scrolled(ui, length, (floor - ui.cursor().top()).min(170.0), |ui, places| {
            for place in places {
                let index = found.splats[place];
                let (fate, color) =
                    if place < used { ("used", theme::TEXT) } else { ("never reached", theme::WARNING) };
                let cells = [place.to_string(), index.to_string(), fate.into()];
                let row = LIST.row(ui, "Entry", cells, color, !self.toggled.contains(&index));
                self.watch(&row, index, true);
            }
        });
    }
}
