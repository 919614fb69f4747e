//! The list of controls.

use egui::{Grid, RichText, ScrollArea, Ui};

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

/// An input and its effect, or a heading and nothing.
type Row = (String, Option<&'static str>);

/// Returns whether the list stays open.
pub(super) fn show(ui: &Ui, takes_drops: bool) -> bool {
    dialogs::modal(ui, "Controls", |ui| {
        let rows = rows(ui, takes_drops);
        ui.set_width(WIDTH.min(ui.content_rect().width() - 50.0));
        ScrollArea::both().max_height(ui.content_rect().height() - 130.0).show(ui, |ui| {
            ui.horizontal_top(|ui| {
                let mut rest = &rows[..];
                for columns_left in (1..=3).rev() {
                    let even = rest.len().div_ceil(columns_left);
                    // A heading stays with its first row.
                    let column;
                    (column, rest) = rest.split_at(even - usize::from(rest[even - 1].1.is_none()));
                    let grid = Grid::new(("controls", columns_left)).spacing([12.0, 1.0]).min_row_height(0.0);
                    grid.show(ui, |ui| column.iter().for_each(|row| show_row(ui, row)));
                    ui.add_space(theme::GAP);
                }
            });
        });
        !ui.button("Close").accessible_name("Close the controls").clicked()
    })
}

fn rows(ui: &Ui, takes_drops: bool) -> Vec<Row> {
    let mut rows = vec![("Mouse and flying".into(), None)];
    let gestures = GESTURES.into_iter().filter(|&(input, _)| takes_drops || input != DROP);
    rows.extend(gestures.map(|(input, effect)| (in_local_keys(ui, input), Some(effect))));
    for (menu, actions) in actions::by_menu() {
        rows.push((format!("{menu} menu"), None));
        rows.extend(actions.filter_map(|action| Some((action.keys(ui)?, Some(action.name)))));
    }
    rows
}

fn show_row(ui: &mut Ui, (text, effect): &Row) {
    if let Some(effect) = effect {
        ui.colored_label(theme::ACCENT, text);
        ui.label(*effect);
    } else {
        ui.label(RichText::new(text).color(theme::BRIGHT).underline());
    }
    ui.end_row();
}
