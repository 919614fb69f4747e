//! Frames rooms, and other scenes that surround the cameras that captured them.

use std::collections::HashMap;
use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use super::sample::{ELEVATION, MIN_POINTS, Point, Sample, looking_down, mean, quantile, size_growth};

const AZIMUTHS: u32 = 12;
/// The half angle of the cone that has to be free behind the eye, in radians.
const CONE_HALF_ANGLE: f64 = 0.25;
/// Splats that cover this fraction of the cone are an obstacle.
const OBSTACLE_COVERAGE: f64 = 0.2;

/// Whether walls surround the scene's centre, with their smallest splats facing it.
pub(super) fn is_interior(points: &[Point], up: DVec3) -> bool {
    let (across, along) = up.any_orthonormal_pair();
    let mut counts = [0; AZIMUTHS as usize];
    for Point { position, .. } in points {
        if position.length() > 0.5 && (0.1..0.75).contains(&position.normalize().dot(up)) {
            let turns = (position.dot(across).atan2(position.dot(along)) / TAU).rem_euclid(1.0);
            counts[(turns * f64::from(AZIMUTHS)) as usize % AZIMUTHS as usize] += 1;
        }
    }
    let walled = counts.iter().filter(|&&count| 1000 * count > points.len()).count();
    4 * walled >= 3 * counts.len() && faces_inwards(points)
}

/// A hollow object has the same shape as a room, but its splats get larger towards its centre.
pub(super) fn faces_inwards(points: &[Point]) -> bool {
    const MIN_GROWTH: f64 = 0.08;
    let steps = if points.len() < 10_000 { 2.0 } else { 4.0 };
    let mut by_direction: HashMap<_, Vec<Point>> = HashMap::new();
    for point in points {
        let on_cube = point.position / point.position.abs().max_element();
        by_direction.entry((on_cube * steps).floor().as_ivec3()).or_default().push(*point);
    }
    let mut rays: Vec<_> = by_direction.into_iter().filter(|(_, points)| points.len() >= 8).collect();
    rays.sort_by_key(|(direction, _)| direction.to_array());
    let growths = rays.into_iter().map(|(_, mut points)| {
        points.sort_by(|a, b| a.position.length().total_cmp(&b.position.length()));
        size_growth(&points)
    });
    points.len() >= MIN_POINTS && mean(growths) > MIN_GROWTH
}

/// The eye and the view direction: towards the centre, from as far back as obstacles allow.
pub(super) fn eye_and_direction(sample: &Sample, up: DVec3, level: DVec3) -> (DVec3, DVec3) {
    let target = focus_point(sample);
    let preferred_distance = 2.0 * quantile(sample.points.iter().map(|point| point.position.distance(target)), 0.5);
    let views = (0..AZIMUTHS).map(|step| {
        let rotation = DQuat::from_axis_angle(up, TAU * f64::from(step) / f64::from(AZIMUTHS));
        let forward = looking_down(rotation * level, up, ELEVATION);
        let [start, end] = widest_gap(sample, target, -forward);
        let distance = (start + 0.8 * (end - start)).min(preferred_distance.max(2.5 * start));
        // The default azimuth is kept unless another has much more free space.
        let score = (distance - start) * if step == 0 { 1.5 } else { 1.0 };
        (score, target - distance * forward, forward)
    });
    let (_, eye, forward) = views.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    (eye, forward)
}

/// The median of the smallest splats if they cluster near the centre, otherwise the origin.
fn focus_point(sample: &Sample) -> DVec3 {
    let fine = quantile(sample.points.iter().map(|point| point.radius), 0.1);
    let finest: Vec<_> = sample.points.iter().filter(|point| point.radius <= fine).map(|it| it.position).collect();
    let center = DVec3::from([0, 1, 2].map(|axis| quantile(finest.iter().map(|position| position[axis]), 0.5)));
    let spread = quantile(finest.iter().map(|position| position.distance(center)), 0.5);
    if spread + center.length() < 0.5 { center } else { DVec3::ZERO }
}

/// The longest free stretch between obstacles, going from `from` in a direction.
fn widest_gap(sample: &Sample, from: DVec3, direction: DVec3) -> [f64; 2] {
    let in_cone = sample.points.iter().filter_map(|point| {
        let (towards, distance) = (point.position - from).normalize_and_length();
        let fraction = point.area / (distance * distance * CONE_HALF_ANGLE * CONE_HALF_ANGLE * TAU / 2.0);
        // One outlier in the sample must not count as a wall.
        (towards.dot(direction) > CONE_HALF_ANGLE.cos()).then_some((distance, fraction.min(OBSTACLE_COVERAGE / 3.0)))
    });
    let mut in_cone: Vec<_> = in_cone.collect();
    in_cone.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut edges, mut covered) = (vec![0.0], 0.0);
    for (distance, fraction) in in_cone {
        covered += fraction;
        if covered >= OBSTACLE_COVERAGE {
            edges.push(distance);
            covered = 0.0;
        }
    }
    // Gaps end within two radii. Without obstacles, the gap is one radius.
    let gaps = edges.windows(2).map(|pair| [pair[0], pair[1].min(pair[0].max(2.0))]);
    gaps.max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0]))).unwrap_or([0.0, 1.0])
}
