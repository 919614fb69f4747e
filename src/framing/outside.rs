//! Frames an object tightly from outside.

use std::ops::Range;

use glam::{DVec2, DVec3};

use super::sample::{ELEVATION, MIN_POINTS, Point, Sample, looking_down, mean, quantile};
use crate::Camera;

/// The fraction of the picture's width or height that the subject fills.
const FILL: f64 = 0.88;
/// An object ends within this many radii. A scene that extends farther has a background, which is not framed.
const OBJECT_RADII: f64 = 2.2;

/// The eye and the view direction. `level` is the default horizontal direction, before tilting down.
pub(super) fn eye_and_direction(sample: &Sample, up: DVec3, level: DVec3, lens: &Camera) -> (DVec3, DVec3) {
    let is_object = quantile(sample.points.iter().map(|point| point.position.length()), 0.97) < OBJECT_RADII
        || sample.within(4.0 * OBJECT_RADII).len() * 97 < sample.within(OBJECT_RADII).len() * 100;
    let points = sample.within(if is_object { 2.0 * OBJECT_RADII } else { 1.0 });
    let span = |axis: DVec3| [-support(&points, -axis), support(&points, axis)];
    let width = |axis: DVec3| span(axis)[1] - span(axis)[0];

    // The wide side shows the most, and an object's front has the most detail.
    let side = level.cross(up);
    let level = if width(level) > 1.6 * width(side) { side } else { level };
    let level = if is_seen_from_behind(&points, level, span(level)) { -level } else { level };
    let is_low = width(up) < 0.35 * width(level).min(width(level.cross(up)));
    let forward = looking_down(level, up, if is_low { 2.0 * ELEVATION } else { ELEVATION });

    // Each pair of opposite frustum planes is moved in until both touch the subject.
    let right = forward.cross(up).normalize();
    let slopes = FILL * lens.half_fov().min(DVec2::ONE).map(f64::tan);
    let [(x, ahead_for_x), (y, ahead_for_y)] =
        [(right, slopes.x), (right.cross(forward), slopes.y)].map(|(axis, slope)| {
            let [a, b] = [axis, -axis].map(|axis| support(&points, axis - slope * forward));
            (0.5 * (a - b) * axis, -0.5 * (a + b) / slope)
        });
    // The end of a long, thin subject must not touch the lens.
    let ahead = ahead_for_x.min(ahead_for_y).min(-support(&points, -forward) - 0.25);
    (x + y + ahead * forward, forward)
}

/// Whether the far third of the subject has clearly more and smaller splats than the near third.
fn is_seen_from_behind(points: &[Point], forward: DVec3, [near, far]: [f64; 2]) -> bool {
    const MIN_LOG_RATIO: f64 = 0.7;
    let detail = |fractions: Range<f64>| {
        let third =
            points.iter().filter(|point| fractions.contains(&((point.position.dot(forward) - near) / (far - near))));
        (third.clone().count() as f64).ln() - mean(third.map(Point::log_size))
    };
    points.len() >= MIN_POINTS && detail(0.67..1.0) - detail(0.0..0.33) > MIN_LOG_RATIO
}

/// The maximum of direction·point over the subject. It includes thin attached parts, but not outliers.
fn support(points: &[Point], direction: DVec3) -> f64 {
    const INLIER_FRACTION: f64 = 0.98;
    const MAX_GAP: f64 = 0.04;
    // One blurred splat does not make the subject larger.
    let max_radius = quantile(points.iter().map(|point| point.radius), 0.9);
    let end = |point: &Point| direction.dot(point.position) + direction.length() * point.radius.min(max_radius);
    let mut ends: Vec<f64> = points.iter().map(end).collect();
    ends.sort_by(f64::total_cmp);
    let Some(last) = ends.len().checked_sub(1) else { return 1.0 };
    let (mut at, step) = ((last as f64 * INLIER_FRACTION).ceil() as usize, 1 + last / 8000);
    // A sparse scene has wide gaps everywhere.
    let max_gap = MAX_GAP.max(100.0 / ends.len() as f64);
    while at < last && ends[last.min(at + step)] - ends[at] < max_gap {
        at = last.min(at + step);
    }
    ends[at]
}
