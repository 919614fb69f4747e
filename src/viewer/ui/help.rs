//! The list of controls.

use egui::{Grid, ScrollArea, Ui};

use super::action::in_local_keys;
use super::{actions, dialogs, theme};

/// Three columns, which fit a window of 1000×600.
const WIDTH: f32 = 830.0;
const DROP: &str = "Drop a file";
const GESTURES: [(&str, &str); 11] = [
    ("Left drag", "Orbit"),
    ("Right drag", "Look around"),
    ("Middle or Shift + drag", "Pan"),
    ("Wheel", "Move in and out"),
    ("W A S D", "Fly"),
    ("Q, E", "Sink, rise"),
    ("Shift, Alt", "Fly faster, slower"),
    ("Click", "Inspect a pixel or a tile"),
    ("Ctrl + drag", "Rank a region's splats"),
    ("Double click", "Orbit around that surface"),
    (DROP, "Open it"),
];

/// Returns whether the list stays open.
pub(super) fn show(ui: &Ui, takes_drops: bool) -> bool {
    dialogs::modal(ui, "Controls", |ui| {
        let gestures = GESTURES.into_iter().filter(|&(input, _)| takes_drops || input != DROP);
        let gestures = gestures.map(|(input, effect)| (in_local_keys(ui, input), effect));
        let rows = Vec::from_iter(gestures.chain(actions::all().filter_map(|it| Some((it.keys(ui)?, it.name)))));
        ui.set_width(WIDTH.min(ui.content_rect().width() - 50.0));
        ScrollArea::both().max_height(ui.content_rect().height() - 150.0).show(ui, |ui| {
            ui.horizontal_top(|ui| {
                for (index, column) in rows.chunks(rows.len().div_ceil(3)).enumerate() {
                    Grid::new(("controls", index)).spacing([12.0, 1.0]).show(ui, |ui| {
                        for (input, effect) in column {
                            ui.colored_label(theme::ACCENT, input);
                            ui.label(*effect);
                            ui.end_row();
                        }
                    });
                    ui.add_space(theme::GAP);
                }
            });
        });
        !ui.button("Close").accessible_name("Close the controls").clicked()
    })
}
