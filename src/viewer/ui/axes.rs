//! The saved scene's axes: a gizmo in the picture's corner, and a grid on the ground.

use egui::{Align2, Color32, FontId, Id, Rect, Sense, Stroke, Ui, Vec2, vec2};
use glam::DVec2;

use super::output::Output;
use super::picture_area::PictureArea;
use super::widgets::Explained;
use super::{actions, format, theme};
use crate::viewer::commands::CameraCommand;
use crate::viewer::open_scene::OpenScene;
use crate::viewer::state::State;

/// In points.
const ARM: f32 = 30.0;
const KNOB: f32 = 8.0;
/// The grid has this many lines to each side of the pivot.
const GRID_LINES: i32 = 12;

pub(super) fn show(ui: &Ui, area: &PictureArea, state: &State, out: &mut Output) {
    let Some(open) = &state.scene else { return };
    let spacing = state.settings.ground_grid.then(|| grid(ui, area, open));
    if !(state.shows_editing() || spacing.is_some() || area.camera.is_orthographic()) {
        return;
    }
    let center = area.rect().right_top() + vec2(-1.0, 1.0) * (ARM + KNOB + 16.0);
    gizmo(ui, area, open, center, out);

    let lens = if area.camera.is_orthographic() { "orthographic" } else { "perspective" };
    let text = spacing.map_or(lens.into(), |spacing| format!("{lens}\ngrid of {}", format::number(spacing)));
    let text = ui.painter().layout_no_wrap(text, FontId::proportional(11.5), theme::TEXT);
    let rect = Align2::CENTER_TOP.anchor_size(center + vec2(0.0, ARM + KNOB + 10.0), text.size());
    ui.painter().rect_filled(rect.expand(3.0), 4, theme::CARD);
    ui.painter().galley(rect.min, text, theme::TEXT);
    let label = ui.interact(rect, Id::unique("projection"), Sense::CLICK).named(format!("Projection: {lens}"));
    if label.explained("Turn perspective on or off").clicked() {
        actions::ORTHOGRAPHIC.perform(state, out);
    }
}

/// A click on the end of an axis looks from there.
fn gizmo(ui: &Ui, area: &PictureArea, open: &OpenScene, center: egui::Pos2, out: &mut Output) {
    let (axes, camera_from_world) =
        (open.document.transform().rotation().transpose(), area.camera.world_from_camera.transpose());
    ui.painter().circle_filled(center, ARM + KNOB + 3.0, Color32::from_black_alpha(110));
    let mut ends = Vec::from_iter((0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]));
    let seen = |&(axis, sign): &(usize, f64)| camera_from_world * axes.col(axis) * sign;
    ends.sort_by(|a, b| seen(b).z.total_cmp(&seen(a).z));
    for end @ (axis, sign) in ends {
        let (at, letter) = (center + ARM * vec2(seen(&end).x as f32, seen(&end).y as f32), &"XYZ"[axis..=axis]);
        let name = format!("{}{letter}", if sign > 0.0 { "+" } else { "−" });
        let knob = ui.interact(Rect::from_center_size(at, Vec2::splat(2.0 * KNOB)), Id::unique(&name), Sense::CLICK);
        let color = if knob.hovered() { theme::BRIGHT } else { theme::AXES[axis] };
        if sign > 0.0 {
            ui.painter().line_segment([center, at], Stroke::new(2.0, theme::AXES[axis]));
            ui.painter().circle_filled(at, KNOB, color);
            ui.painter().text(at, Align2::CENTER_CENTER, letter, FontId::proportional(11.0), Color32::BLACK);
        } else {
            ui.painter().circle(at, 0.75 * KNOB, theme::WELL, Stroke::new(1.5, color));
        }
        if knob.named(format!("Axis {name}")).explained(format!("Look from {name}")).clicked() {
            // The far end is behind this one, so a second click goes there.
            let is_faced = seen(&end).z < -0.9999;
            out.camera(CameraCommand::LookAlong(axes.col(axis) * if is_faced { sign } else { -sign }));
        }
    }
}

/// Returns the distance between its lines, in the saved scene's units.
fn grid(ui: &Ui, area: &PictureArea, open: &OpenScene) -> f64 {
    let (transform, axes) = (open.document.transform(), open.axes());
    // From high above the ground, a perspective view meets it far beyond a near pivot.
    let (height, span) =
        ((area.camera.position - transform.origin()).dot(axes.y_axis).abs(), open.navigation.span_at_pivot());
    let reach = if area.camera.is_orthographic() { span } else { span.max(2.0 * height) };
    let wanted = 0.08 * reach * transform.scale;
    let decade = 10f64.powf(wanted.log10().floor());
    let spacing =
        [1.0, 2.0, 5.0].map(|step| step * decade).into_iter().find(|&it| it >= wanted).unwrap_or(10.0 * decade);
    let (step, origin) = (spacing / transform.scale, transform.origin());
    let pivot = axes.transpose() * (open.navigation.pivot() + (reach - span) * area.camera.forward() - origin) / step;
    let middle = DVec2::new(pivot.x, pivot.z).round();
    for (along, offset) in (0..2).flat_map(|along| (-GRID_LINES..=GRID_LINES).map(move |offset| (along, offset))) {
        let across = middle + f64::from(offset) * DVec2::AXES[1 - along];
        let ends = [-1.0, 1.0].map(|side| step * (across + side * f64::from(GRID_LINES) * DVec2::AXES[along]));
        let is_axis = across[1 - along] == 0.0;
        let color = if is_axis { theme::AXES[2 * along] } else { Color32::from_white_alpha(120) };
        area.polyline(ui, &ends.map(|at| origin + axes.x_axis * at.x + axes.z_axis * at.y), Stroke::new(1.0, color));
    }
    spacing
}
