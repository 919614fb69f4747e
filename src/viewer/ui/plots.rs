//! The look that all plots share.

use egui::{Align2, Frame, Margin, Pos2, Rect, Sense, TextStyle, Ui, Vec2};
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
    let margin = margin(notes);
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

/// Around the data's area.
pub(super) fn margin(notes: &[(Align2, String)]) -> Margin {
    const NOTE_HEIGHT: i8 = 17;
    let margin = |edge| if notes.iter().any(|(corner, _)| corner.y() == edge) { NOTE_HEIGHT } else { 4 };
    Margin { left: 6, right: 6, top: margin(egui::Align::Min), bottom: margin(egui::Align::Max) }
}

/// For each point and the size of its label, a place beside it within `area` that covers no point and no earlier label,
/// and is nearer to it than to any other point. A label that has none is left out.
pub(super) fn place_labels(labels: &[(Pos2, Vec2)], area: Rect) -> Vec<Option<Rect>> {
    const POINT_RADIUS: f32 = 4.0;
    const SIDES: [[f32; 2]; 8] =
        [[0.0, 1.0], [1.0, 0.0], [-1.0, 0.0], [0.0, -1.0], [1.0, 1.0], [-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0]];
    let dot = |&(point, _): &(Pos2, Vec2)| Rect::from_center_size(point, Vec2::splat(2.0 * POINT_RADIUS));
    let mut taken = Vec::from_iter(labels.iter().map(dot));
    let place = |&(point, size): &(Pos2, Vec2)| {
        let reach = 0.5 * size + Vec2::splat(POINT_RADIUS + 0.5);
        let is_own = |rect: &Rect| {
            labels
                .iter()
                .all(|&(other, _)| other == point || rect.distance_to_pos(other) > rect.distance_to_pos(point) + 2.0)
        };
        let is_free = |rect: &Rect| {
            area.contains_rect(*rect) && is_own(rect) && !taken.iter().any(|other| other.intersects(*rect))
        };
        let found =
            SIDES.into_iter().map(|side| Rect::from_center_size(point + reach * Vec2::from(side), size)).find(is_free);
        taken.extend(found.map(|rect| rect.expand2(Vec2::X * 6.0)));
        found
    };
    labels.iter().map(place).collect()
}

#[test]
fn labels_of_crowded_points_cover_nothing() {
    let (area, size) = (Rect::from_min_size(Pos2::ZERO, Vec2::splat(100.0)), Vec2::splat(12.0));
    let points = [[50.0, 50.0], [50.0, 58.0], [57.0, 52.0], [50.0, 42.0], [96.0, 96.0], [43.0, 50.0]].map(Pos2::from);
    let places = place_labels(&points.map(|point| (point, size)), area);
    let placed = Vec::from_iter(places.iter().flatten());
    assert_eq!((placed.len(), places[0]), (5, None), "the point in the middle has no place of its own");
    assert_eq!(place_labels(&[(area.center(), 4.0 * size)], area), [None]);
    for (index, rect) in placed.iter().enumerate() {
        assert!(area.contains_rect(**rect) && !points.iter().any(|&point| rect.expand(3.0).contains(point)));
        assert!(!placed[..index].iter().any(|other| other.intersects(**rect)));
    }
}
