//! Rooms, and other scenes that surround the place that they were captured from.

use std::collections::HashMap;
use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use super::sample::{ELEVATION, LEAST_POINTS, Point, Sample, growth, looking_down, mean, quantile};

const BEARINGS: u32 = 12;
/// The half angle of the cone that has to be free behind the eye, in radians.
const CONE: f64 = 0.25;
/// Splats that hide this share of the cone are an obstacle.
const OBSTACLE: f64 = 0.2;

/// Whether the scene rises on all sides of its middle, and shows its fine side to the middle.
pub(super) fn is_seen_from_within(points: &[Point], up: DVec3) -> bool {
    let (across, along) = up.any_orthonormal_pair();
    let mut counts = [0; BEARINGS as usize];
    for Point { position, .. } in points {
        if position.length() > 0.5 && (0.1..0.75).contains(&position.normalize().dot(up)) {
            let turns = (position.dot(across).atan2(position.dot(along)) / TAU).rem_euclid(1.0);
            counts[(turns * f64::from(BEARINGS)) as usize % BEARINGS as usize] += 1;
        }
    }
    let walled = counts.iter().filter(|&&count| 1000 * count > points.len()).count();
    4 * walled >= 3 * counts.len() && faces_inwards(points)
}

/// A hollow object has the same shape as a room, but its splats get coarser towards its middle.
pub(super) fn faces_inwards(points: &[Point]) -> bool {
    const LEAST_GROWTH: f64 = 0.08;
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
        growth(&points)
    });
    points.len() >= LEAST_POINTS && mean(growths) > LEAST_GROWTH
}

/// The eye and the direction of view: towards the middle, from as far back as there is room.
pub(super) fn place(sample: &Sample, up: DVec3, level: DVec3) -> (DVec3, DVec3) {
    let target = middle(sample);
    let wanted = 2.0 * quantile(sample.points.iter().map(|point| point.position.distance(target)), 0.5);
    let views = (0..BEARINGS).map(|step| {
        let turn = DQuat::from_axis_angle(up, TAU * f64::from(step) / f64::from(BEARINGS));
        let forward = looking_down(turn * level, up, ELEVATION);
        let [start, end] = widest_gap(sample, target, -forward);
        let distance = (start + 0.8 * (end - start)).min(wanted.max(2.5 * start));
        // The usual bearing is kept unless another has much more room.
        let worth = (distance - start) * if step == 0 { 1.5 } else { 1.0 };
        (worth, target - distance * forward, forward)
    });
    let (_, eye, forward) = views.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    (eye, forward)
}

/// What the finest splats gather around, if they gather near the middle at all.
fn middle(sample: &Sample) -> DVec3 {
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
        let share = point.area / (distance * distance * CONE * CONE * TAU / 2.0);
        // One stray of the sample must not count as a wall.
        (towards.dot(direction) > CONE.cos()).then_some((distance, share.min(OBSTACLE / 3.0)))
    });
    let mut in_cone: Vec<_> = in_cone.collect();
    in_cone.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut edges, mut hidden) = (vec![0.0], 0.0);
    for (distance, share) in in_cone {
        hidden += share;
        if hidden >= OBSTACLE {
            edges.push(distance);
            hidden = 0.0;
        }
    }
    // Where nothing is in the way, the scene's own radius is.
    let gaps = edges.windows(2).map(|pair| [pair[0], pair[1].min(pair[0].max(2.0))]);
    gaps.max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0]))).unwrap_or([0.0, 1.0])
}
