//! The look that all plots share.

use egui::{Align2, Frame, Rect, Sense, TextStyle, Ui, Vec2};
use egui_plot::{Plot, PlotUi};

use super::theme;
use super::widgets::Explained;

/// A plot that holds still, with no axes. Its `notes` are written in its corners, outside the data's area.
pub(super) fn show<'a>(
    ui: &mut Ui,
    (name, meaning): (&str, &str),
    size: Vec2,
    notes: &[(Align2, String)],
    contents: impl FnOnce(&mut PlotUi<'a>) + 'a,
) {
    const NOTE_HEIGHT: i8 = 17;
    let margin = |edge| if notes.iter().any(|(corner, _)| corner.y() == edge) { NOTE_HEIGHT } else { 4 };
    let margin = egui::Margin { left: 6, right: 6, top: margin(egui::Align::Min), bottom: margin(egui::Align::Max) };
    let inner = size - margin.sum();
    let frame = Frame::NONE.fill(theme::WELL).corner_radius(5).inner_margin(margin).show(ui, |ui| {
        let plot = Plot::new(name).width(inner.x).height(inner.y).min_size(Vec2::ZERO).sense(Sense::hover());
        let plot = plot.allow_scroll(false).allow_zoom(false).show_axes(false).show_grid(false).show_background(false);
        plot.show_x(false).show_y(false).show(ui, contents).response.accessible_name(name).explained(meaning);
    });
    let corners: Rect = frame.response.rect.shrink2(Vec2::new(6.0, 2.0));
    for (corner, text) in notes {
        ui.painter().text(
            corner.pos_in_rect(&corners),
            *corner,
            text,
            TextStyle::Small.resolve(ui.style()),
            theme::WEAK,
        );
    }
}
