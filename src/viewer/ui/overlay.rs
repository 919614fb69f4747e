//! What is drawn over the picture: the tile grid, cameras and their path, the inspected part, and the outlines of splats.

use std::f64::consts::TAU;

use egui::{Color32, Id, Rect, Response, Sense, Shape, Stroke, StrokeKind, Ui, Vec2};
use glam::{DVec2, DVec3, Quat};

use super::output::Output;
use super::picture_area::{PictureArea, SEGMENTS, along, with_halo};
use super::theme;
use super::widgets::Explained;
use crate::camera_path::CameraPath;
use crate::scene::Held;
use crate::viewer::commands::CameraCommand;
use crate::viewer::measurements::Inspected;
use crate::viewer::navigation::PIVOT_FLASH_SECONDS;
use crate::viewer::open_scene::OpenScene;
use crate::viewer::state::State;
use crate::viewer::timeline::PathCommand;
use crate::{Camera, Lens, Scene, Splat, TileMask};

/// In points. A splat or a pixel that looks smaller than this gets a mark of this size.
const SMALLEST_MARK: f32 = 7.0;
/// In radii of the scene.
const CAMERA_DEPTH: f64 = 0.08;

/// A splat or a face to draw a line around.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Outline {
    pub index: u32,
    pub is_first_scene: bool,
    pub stroke: Stroke,
}

pub(super) fn show(
    ui: &Ui,
    area: &PictureArea,
    state: &State,
    out: &mut Output,
    outlines: &[Outline],
    is_orbiting: bool,
) {
    let Some(open) = &state.scene else { return };
    // A black scene would not show where its picture ends.
    ui.painter().rect_stroke(area.rect(), 0, ui.visuals().window_stroke, StrokeKind::Outside);
    if state.settings.tile_grid && open.frozen().is_none() {
        tile_grid(ui, area);
    }
    if state.settings.show_cameras {
        dataset_cameras(ui, area, open, out);
    }
    if let Some(path) = open.document.path().filter(|_| !open.is_on_path()) {
        camera_path(ui, area, open, path, out);
    }
    for &Outline { index, is_first_scene, stroke } in outlines {
        if let Some(open) = if is_first_scene { &state.scene } else { &state.second_scene } {
            outline(ui, area, open.scene(), index, state.settings.options.alpha_threshold, stroke);
        }
    }
    let strength = if is_orbiting { 1.0 } else { (2.0 * open.navigation.pivot_flash / PIVOT_FLASH_SECONDS).min(1.0) };
    if let Some(at) = area.project(open.navigation.pivot()).filter(|_| strength > 0.0) {
        let stroke = Stroke::new(2.0, theme::BRIGHT.gamma_multiply(strength as f32));
        area.paint(ui, &with_halo(stroke, |stroke| Shape::circle_stroke(at, 8.0, stroke)));
        ui.interact(Rect::from_center_size(at, Vec2::splat(16.0)), Id::unique("pivot"), Sense::hover()).named("Pivot");
    }
    let frozen = open.frozen().zip(open.frozen_depth());
    if let Some((camera, depth)) = frozen {
        frustum(ui, area, camera, [DVec2::ZERO, camera.size()], 0.4 * depth, SEGMENTS, Stroke::new(1.5, theme::BRIGHT));
    }
    let Some((Inspected { camera, .. }, corners)) =
        state.requests.inspected.as_ref().and_then(|it| Some((it, it.corners()?)))
    else {
        return;
    };
    if camera.position == area.camera.position {
        mark_rect(ui, area, camera, corners);
    } else if let Some((_, depth)) = frozen {
        // The frustum ends at the last of its splats.
        let splats = outlines.iter().filter_map(|outline| splat_of(open.scene(), outline.index));
        let depths = splats.map(|splat| match camera.lens {
            Lens::Pinhole | Lens::Orthographic => (splat.position - camera.position).dot(camera.forward()),
            _ => splat.position.distance(camera.position),
        });
        frustum(
            ui,
            area,
            camera,
            corners,
            depths.reduce(f64::max).unwrap_or(depth),
            SEGMENTS,
            Stroke::new(1.0, theme::BRIGHT),
        );
    }
}

fn tile_grid(ui: &Ui, area: &PictureArea) {
    let (camera, pane, stroke) = (&area.camera, area.panes[0], Stroke::new(1.0, Color32::from_white_alpha(36)));
    let edges =
        |side| (0..side).step_by(TileMask::TILE as usize).map(|at| area.position_of(DVec2::splat(f64::from(at))));
    let columns = edges(camera.width).map(|at| Shape::vline(at.x, pane.y_range(), stroke));
    let rows = edges(camera.height).map(|at| Shape::hline(pane.x_range(), at.y, stroke));
    area.paint(ui, &Shape::Vec(columns.chain(rows).collect()));
}

/// A click on one looks through it.
fn dataset_cameras(ui: &Ui, area: &PictureArea, open: &OpenScene, out: &mut Output) {
    for (index, camera) in open.cameras.iter().enumerate() {
        let Some(icon) =
            camera_icon(ui, area, open, camera, &format!("Frustum {index}"), open.camera_index == Some(index))
        else {
            continue;
        };
        if icon.explained(format!("Look through camera {index}: {}", camera.name)).clicked() {
            out.camera(CameraCommand::Choose(index));
        }
    }
}

fn camera_path(ui: &Ui, area: &PictureArea, open: &OpenScene, path: &CameraPath, out: &mut Output) {
    const POINTS: u32 = 512;
    const MAX_ICONS: usize = 200;
    let points = (0..=POINTS).map(|point| path.pose(f64::from(point) / f64::from(POINTS)).position);
    area.line(ui, points, Stroke::new(1.5, theme::BRIGHT));
    let keyframes = path.keyframes();
    for (index, keyframe) in keyframes.list.iter().enumerate().step_by(keyframes.list.len().div_ceil(MAX_ICONS)) {
        let (camera, name) = (path.camera(keyframe.pose), format!("Keyframe frustum {}", index + 1));
        let icon = camera_icon(ui, area, open, &camera, &name, open.timeline.selected == index);
        if icon.is_some_and(|icon| icon.explained(format!("Go to keyframe {}", index + 1)).clicked()) {
            out.path(PathCommand::Select(index));
        }
    }
}

/// A small frustum that can be clicked, if it is in view.
fn camera_icon(
    ui: &Ui,
    area: &PictureArea,
    open: &OpenScene,
    camera: &Camera,
    name: &str,
    is_chosen: bool,
) -> Option<Response> {
    let depth = CAMERA_DEPTH * open.navigation.scene_radius();
    let (plain, corners) =
        (camera.with_lens_at(Lens::Pinhole, open.navigation.scene_radius()), [DVec2::ZERO, camera.size()]);
    let points = around(corners).into_iter().filter_map(|corner| plain.point_at(corner, depth));
    let bounds = Rect::from_points(&Vec::from_iter(points.chain([camera.position]).filter_map(|it| area.project(it))));
    let bounds = bounds.expand(3.0).intersect(area.panes[0]);
    // From inside or just beside one, its lines would only cross the picture.
    if !bounds.is_positive() || camera.position.distance(area.camera.position) <= 2.0 * depth {
        return None;
    }
    let icon = ui.interact(bounds, Id::unique(name), Sense::CLICK).named(name);
    let color = if is_chosen { theme::WARNING } else { theme::ACCENT };
    frustum(
        ui,
        area,
        &plain,
        corners,
        depth,
        1,
        if icon.hovered() { Stroke::new(2.0, theme::BRIGHT) } else { Stroke::new(1.2, color) },
    );
    Some(icon)
}

fn around([min, max]: [DVec2; 2]) -> [DVec2; 5] {
    [min, max.with_y(min.y), max, min.with_y(max.y), min]
}

/// The rays through a rectangle of a camera's picture, as far as `depth`.
fn frustum(
    ui: &Ui,
    area: &PictureArea,
    camera: &Camera,
    corners: [DVec2; 2],
    depth: f64,
    segments: u32,
    stroke: Stroke,
) {
    let border = around(corners);
    area.line(ui, along(&border, segments, DVec2::lerp).filter_map(|pixel| camera.point_at(pixel, depth)), stroke);
    for (start, end) in
        border[..4].iter().filter_map(|&corner| camera.point_at(corner, 0.0).zip(camera.point_at(corner, depth)))
    {
        area.line(ui, along(&[start, end], segments, DVec3::lerp), stroke);
    }
}

/// Marks a rectangle of the picture that `camera` took from where the user stands. A small one gets ticks.
fn mark_rect(ui: &Ui, area: &PictureArea, camera: &Camera, corners: [DVec2; 2]) {
    let (stroke, border) = (Stroke::new(1.5, theme::BRIGHT), around(corners));
    let border = || along(&border, SEGMENTS, DVec2::lerp).filter_map(|pixel| camera.point_at(pixel, 1.0));
    let bounds = Rect::from_points(&Vec::from_iter(border().filter_map(|point| area.project(point))));
    if !bounds.is_finite() || bounds.size().max_elem() > 5.0 * SMALLEST_MARK {
        return area.line(ui, border(), stroke);
    }
    let rect = Rect::from_center_size(bounds.center(), bounds.size().max(Vec2::splat(SMALLEST_MARK)));
    area.paint(ui, &with_halo(stroke, |stroke| Shape::rect_stroke(rect, 0, stroke, StrokeKind::Outside)));
    for direction in [Vec2::LEFT, Vec2::RIGHT, Vec2::UP, Vec2::DOWN] {
        let tick = [5.0, 16.0].map(|out| rect.center() + direction * (0.5 * rect.size() + Vec2::splat(out)));
        area.paint(ui, &with_halo(stroke, |stroke| Shape::line_segment(tick, stroke)));
    }
}

fn splat_of(scene: &Scene, index: u32) -> Option<&Splat> {
    let splats = if scene.held() == Held::All { scene.splats() } else { &[] };
    splats.binary_search_by_key(&index, Splat::file_index).ok().map(|at| &splats[at])
}

fn outline(ui: &Ui, area: &PictureArea, scene: &Scene, index: u32, alpha_threshold: f32, stroke: Stroke) {
    let triangles = scene.triangles();
    let of_face = &triangles[triangles.partition_point(|triangle| triangle.file_index < index)..];
    for triangle in of_face.iter().take_while(|triangle| triangle.file_index == index) {
        let [a, b, c] = triangle.positions;
        area.polyline(ui, &[a, b, c, a], stroke);
    }
    let Some(splat) = splat_of(scene, index) else { return };
    let silhouette = || silhouette(splat, splat.position - area.camera.sight_line(splat.position), alpha_threshold);
    let is_small = |center: &egui::Pos2| {
        silhouette().all(|point| area.project(point).is_some_and(|at| at.distance(*center) < 0.5 * SMALLEST_MARK))
    };
    match area.project(splat.position).filter(is_small) {
        Some(center) => {
            area.paint(ui, &with_halo(stroke, |stroke| Shape::circle_stroke(center, 0.5 * SMALLEST_MARK, stroke)))
        }
        None => area.line(ui, silhouette(), stroke),
    }
}

/// The ring at which a splat, seen from `eye`, fades to the threshold. It is never within one standard deviation.
fn silhouette(splat: &Splat, eye: DVec3, alpha_threshold: f32) -> impl Iterator<Item = DVec3> {
    const POINTS: u32 = 40;
    let (rotation, center) = (Quat::from_array(splat.rotation).as_dquat(), splat.position);
    let scale = splat.scale.max(glam::Vec3::splat(Splat::MIN_SCALE)).as_dvec3();
    let reach = f64::from(2.0 * (splat.opacity / alpha_threshold).ln()).max(1.0).sqrt();
    // Where the splat is a ball, its outline is the great circle that faces the eye.
    let (across, down) = (rotation.inverse() * (eye - center) / scale).normalize_or(DVec3::Z).any_orthonormal_pair();
    (0..=POINTS).map(move |step| {
        let (sin, cos) = (TAU * f64::from(step) / f64::from(POINTS)).sin_cos();
        center + rotation * (scale * reach * (cos * across + sin * down))
    })
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::{Options, reference};

    #[test]
    fn a_silhouette_is_where_the_splat_ends_in_the_picture() {
        let rotation = Quat::from_scaled_axis(Vec3::new(0.3, 0.9, 0.5));
        let splat = Splat::new(DVec3::new(0.1, 0.0, 30.0), Vec3::new(0.5, 0.2, 0.1), rotation, 0.8, Vec3::ONE);
        let mut scene = Scene::new(0).unwrap();
        scene.push(splat, &[]);
        let camera = Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::NEG_Y, 6.0, [200, 200]).unwrap();
        let alpha = reference::render(&scene, &camera, &Options { alpha_threshold: 0.05, ..Options::default() });
        let (alpha, center) = (alpha.unwrap().alpha, camera.project(splat.position).unwrap());
        for point in silhouette(&splat, camera.position, 0.05) {
            let is_drawn = |fraction| {
                let pixel = center.lerp(camera.project(point).unwrap(), fraction).as_uvec2();
                alpha[(200 * pixel.y + pixel.x) as usize] > 0.0
            };
            assert!(is_drawn(0.95) && !is_drawn(1.05), "{point}");
        }
    }
}
