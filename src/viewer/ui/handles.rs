//! A box or a sphere in the picture, with handles to drag.

use std::f64::consts::TAU;

use egui::{Color32, CursorIcon, Id, Rect, Sense, Shape, Stroke, Ui, Vec2};
use glam::{DVec2, DVec3};

use super::picture_area::PictureArea;
use super::theme;
use super::widgets::Explained;
use crate::selection::Volume;

const LINE: Stroke = Stroke { width: 1.2, color: theme::BRIGHT };

pub(super) fn show(ui: &Ui, area: &PictureArea, volume: &mut Volume) {
    let (center, [right, down, _]) = (volume.center(), DVec3::AXES.map(|axis| area.camera.world_from_camera * axis));
    match volume {
        Volume::Box { axes, min, max } => {
            for (axis, corner) in (0..3).flat_map(|axis| (0..4).map(move |corner| (axis, corner))) {
                let mut ends = [*min; 2];
                ends[1][axis] = max[axis];
                for other in [1, 2].into_iter().filter(|bit| corner & bit != 0).map(|step| (axis + step) % 3) {
                    ends.iter_mut().for_each(|end| end[other] = max[other]);
                }
                area.polyline(ui, &ends.map(|end| *axes * end), LINE);
            }
            let names = [["left", "right"], ["top", "bottom"], ["front", "back"]];
            for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
                let (along, half) = (axes.col(axis), 0.5 * (max[axis] - min[axis]));
                let at = center + along * if side == 0 { -half } else { half };
                let [step] = handle(ui, area, names[axis][side], theme::AXES[axis], at, [along]);
                match side {
                    0 => min[axis] = (min[axis] + step).min(max[axis]),
                    _ => max[axis] = (max[axis] + step).max(min[axis]),
                }
            }
        }
        Volume::Sphere { radius, .. } => {
            for [a, b] in [[DVec3::X, DVec3::Y], [DVec3::Y, DVec3::Z], [DVec3::Z, DVec3::X], [right, down]] {
                let around = (0..=64).map(|step| DVec2::from_angle(TAU * f64::from(step) / 64.0) * *radius);
                let stroke = if a == right { LINE } else { Stroke::new(1.0, theme::BRIGHT.gamma_multiply(0.4)) };
                area.line(ui, around.map(|at| center + a * at.x + b * at.y), stroke);
            }
            let [step] = handle(ui, area, "radius", theme::ACCENT, center + right * *radius, [right]);
            *radius = (*radius + step).max(0.0);
        }
    }
    let steps @ [x, y] = handle(ui, area, "middle", theme::BRIGHT, center, [right, down]);
    if steps != [0.0; 2] {
        *volume = volume.moved(right * x + down * y);
    }
}

/// Returns how far it was dragged along each of these unit vectors, which are at right angles.
fn handle<const N: usize>(
    ui: &Ui,
    area: &PictureArea,
    name: &str,
    color: Color32,
    at: DVec3,
    axes: [DVec3; N],
) -> [f64; N] {
    /// A handle cannot be dragged along an axis that is seen shorter than this share of its length.
    const MIN_FORESHORTENING: f32 = 0.1;
    const STEP_POINTS: f64 = 8.0;
    let Some(position) = area.project(at) else { return [0.0; N] };
    let pixels_per_point = area.camera.size().y / f64::from(area.panes[0].height());
    let step = STEP_POINTS * pixels_per_point / area.camera.pixels_per_unit(at.distance(area.camera.position));
    let on_screen = axes.map(|axis| area.project(at + step * axis).map_or(Vec2::ZERO, |end| end - position));
    if on_screen.iter().any(|it| it.length() < MIN_FORESHORTENING * STEP_POINTS as f32) {
        return [0.0; N];
    }
    let label = format!("Handle: {name}");
    let handle = ui.interact(Rect::from_center_size(position, Vec2::splat(18.0)), Id::unique(&label), Sense::DRAG);
    let handle = handle.named(label).on_hover_cursor(CursorIcon::Grab);
    let radius = if handle.hovered() || handle.dragged() { 7.5 } else { 6.0 };
    let dot = Shape::circle_filled(position, radius, color);
    area.paint(ui, &Shape::Vec(vec![Shape::circle_filled(position, radius + 1.5, Color32::BLACK), dot]));
    on_screen.map(|along| step * f64::from(handle.drag_delta().dot(along) / along.length_sq()))
}
