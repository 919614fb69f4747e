//! The list of controls.

use egui::{Grid, ScrollArea, Ui};

use super::{dialogs, theme};

const DROP: &str = "Drop a file";
const CONTROLS: [(&str, &str); 27] = [
    ("Left drag", "Orbit"),
    ("Right drag", "Look around"),
    ("Middle drag, Shift + left drag", "Pan"),
    ("Wheel", "Move in and out"),
    ("W A S D", "Fly"),
    ("Q, E", "Sink, rise"),
    ("Shift, Alt", "Fly faster, slower"),
    ("Click", "Inspect a pixel, or a tile while the grid is on"),
    ("Ctrl + left drag", "Rank the splats of a region"),
    ("Escape", "Close the inspector, and clear the selection"),
    ("Double click", "Set the pivot on the surface"),
    ("Home", "Go back to the first view"),
    ("U", "Turn the scene over"),
    ("[ and ]", "Previous, next dataset camera"),
    ("1, 2, 3", "Global, queue, exact order"),
    ("C", "Compare two pictures"),
    ("V", "Next view"),
    ("G", "Tile grid"),
    ("F", "Freeze the camera and step outside, or step back"),
    ("Ctrl+Z, Ctrl+Shift+Z", "Undo, redo an edit"),
    ("Ctrl+O", "Open a scene"),
    (DROP, "Open a scene, a photo or a view file"),
    ("Ctrl+S", "Save a picture, raw values or a view file"),
    ("Ctrl+C", "Copy the view as a command"),
    ("F12", "Save the picture at once"),
    ("F11", "Full screen"),
    ("Tab", "Hide or show the panel"),
];

/// Gives the modifiers in `text` the names that they have on this system's keyboards.
pub(super) fn in_local_keys(ui: &Ui, text: &str) -> String {
    if ui.os().is_mac() { text.replace("Ctrl", "Cmd").replace("Alt", "Option") } else { text.into() }
}

/// Returns whether the list stays open.
pub(super) fn show(ui: &Ui, takes_drops: bool) -> bool {
    dialogs::modal(ui, "Controls", |ui| {
        ScrollArea::vertical().show(ui, |ui| {
            Grid::new("controls").spacing([28.0, 1.0]).show(ui, |ui| {
                for (input, action) in CONTROLS.into_iter().filter(|&(input, _)| takes_drops || input != DROP) {
                    ui.colored_label(theme::ACCENT, in_local_keys(ui, input));
                    ui.label(action);
                    ui.end_row();
                }
            });
        });
        true
    })
}
