//! The list of controls.

use egui::{Grid, Id, Modal, RichText, ScrollArea, Ui};

use super::theme;

const CONTROLS: [(&str, &str); 18] = [
    ("Left drag", "Orbit"),
    ("Right drag", "Look around"),
    ("Middle drag, Shift + left drag", "Pan"),
    ("Wheel", "Move in and out"),
    ("W A S D", "Fly"),
    ("Q, E", "Sink, rise"),
    ("Shift, Alt", "Fly faster, slower"),
    ("Double click", "Set the pivot on the surface"),
    ("Home", "Go back to the first view"),
    ("U", "Turn the scene over"),
    ("[ and ]", "Previous, next dataset camera"),
    ("1, 2, 3", "Global, queue, exact order"),
    ("C", "Compare two orders"),
    ("V", "Next view"),
    ("Ctrl+O, or drop a file", "Open a scene"),
    ("F12", "Save the picture"),
    ("F11", "Full screen"),
    ("Tab", "Hide or show the panel"),
];

/// Returns whether the list stays open.
pub(super) fn show(ui: &Ui) -> bool {
    let modal = Modal::new(Id::unique("help")).frame(theme::card().inner_margin(20)).show(ui, |ui| {
        ui.set_max_height((ui.content_rect().height() - 80.0).max(0.0));
        ui.label(RichText::new("Controls").heading().color(theme::BRIGHT));
        ui.add_space(6.0);
        ScrollArea::vertical().show(ui, |ui| {
            Grid::new("controls").spacing([28.0, 1.0]).show(ui, |ui| {
                for (input, action) in CONTROLS {
                    ui.colored_label(theme::ACCENT, input);
                    ui.label(action);
                    ui.end_row();
                }
            });
        });
    });
    !modal.should_close()
}
