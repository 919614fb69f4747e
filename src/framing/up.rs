//! Estimates the up direction from the scene's ground and sky.

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use super::ground::Columns;
use super::inside;
use super::sample::{MIN_POINTS, Point, SURROUNDINGS, Sample};
use crate::Scene;

/// The subject and what is near it, in radii.
const NEAR: f64 = 1.6;
const MIN_SCORE: f64 = 0.2;

/// The estimated up direction, and what it was found from. `convention` is the format's usual up.
pub(crate) fn find_up(scene: &Scene, convention: DVec3) -> Option<(DVec3, &'static str)> {
    let sample = Sample::of(scene);
    let points = sample.within(NEAR);
    if points.len() < MIN_POINTS || scene.is_mesh() {
        return None;
    }
    let sky = sky(&sample);
    let candidates: Vec<_> =
        candidates(&points, convention).into_par_iter().map(|up| (up, Columns::along(up, &points))).collect();
    let by_floor = || by_floor(&candidates, convention).filter(|_| inside::faces_inwards(&sample.within(SURROUNDINGS)));
    (by_ground(&candidates, convention, sky).map(|up| (up, "the scene's ground")))
        .or_else(|| by_floor().map(|up| (up, "the scene's floor")))
        .or_else(|| {
            (sky.dot(convention).abs() > 0.3)
                .then(|| (convention * sky.dot(convention).signum() + 0.0, "the scene's sky"))
        })
}

fn by_ground(candidates: &[(DVec3, Columns)], convention: DVec3, sky: DVec3) -> Option<DVec3> {
    const MIN_RELIEF: f64 = 0.15;
    let score = |(up, columns): &(DVec3, Columns)| {
        let ground = columns.ground();
        // A wall with little on it looks like ground. Files are often Z-up, but seldom use any other axis.
        let is_unlikely = up.dot(convention).abs() < 0.5 && up.z < 0.9 && ground.relief < MIN_RELIEF;
        (*up, if is_unlikely { 0.0 } else { ground.score * (1.0 + sky.dot(*up)) })
    };
    clear_winner(candidates.iter().map(score).collect(), convention, MIN_SCORE)
}

fn by_floor(candidates: &[(DVec3, Columns)], convention: DVec3) -> Option<DVec3> {
    const MIN_LOWER_FRACTION: f64 = 0.65;
    let score = |(up, columns): &(DVec3, Columns)| {
        // Furniture stands on the floor, and little hangs from a wall or a ceiling.
        let (level, lower) = columns.floor();
        (*up, if lower > MIN_LOWER_FRACTION { level * 2.0 * lower } else { 0.0 })
    };
    clear_winner(candidates.iter().map(score).collect(), convention, 0.6)
}

/// The direction with the best score, if no other comes close. The conventional up needs no lead.
fn clear_winner(score: Vec<(DVec3, f64)>, convention: DVec3, min_score: f64) -> Option<DVec3> {
    const LEAD: f64 = 1.3;
    // A slightly tilted plane also scores along the nearest axis, which is preferred unless it is clearly worse.
    let biased = |&(up, score): &(DVec3, f64)| score * if up.abs().max_element() == 1.0 { 1.1 } else { 1.0 };
    let (up, best) = score.iter().copied().max_by(|a, b| biased(a).total_cmp(&biased(b)))?;
    let is_rival = |&(other, score): &(DVec3, f64)| other.dot(up) < 0.8 && LEAD * score > best;
    (best >= min_score && (up.dot(convention) > 0.8 || !score.iter().any(is_rival))).then_some(up)
}

/// The six axes, and the normals of the largest planes that are near `convention` or an axis. A scene in the frame
/// of its first photo is tilted as that camera was.
fn candidates(points: &[Point], convention: DVec3) -> Vec<DVec3> {
    let axes = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis + 0.0]);
    let is_likely = |up: &DVec3| up.dot(convention).abs() > 0.55 || up.abs().max_element() > 0.985;
    let is_new = |up: &DVec3| up.abs().max_element() < 0.9994;
    axes.chain(largest_planes(points).into_iter().filter(is_likely).filter(is_new).flat_map(|up| [up, -up])).collect()
}

/// Normals, by RANSAC. Each occupied cell of a grid counts once, so that a plane is judged by its area.
fn largest_planes(points: &[Point]) -> Vec<DVec3> {
    const CELLS_PER_RADIUS: f64 = 16.0;
    const THICKNESS: f64 = 0.025;
    const PLANES: usize = 3;
    const ITERATIONS: usize = 200;
    let cell = |position: &DVec3| (position * CELLS_PER_RADIUS).floor().as_ivec3().to_array();
    let mut rest: Vec<_> = points.iter().map(|point| point.position).collect();
    rest.sort_by_key(cell);
    rest.dedup_by_key(|position| cell(position));
    let (mut random, mut normals) = (fastrand::Rng::with_seed(1), Vec::new());
    while normals.len() < PLANES && rest.len() >= MIN_POINTS {
        let is_on = |(point, normal): (DVec3, DVec3), other: &DVec3| (other - point).dot(normal).abs() < THICKNESS;
        let planes = (0..ITERATIONS).filter_map(|_| {
            let [a, b, c] = [(); 3].map(|()| rest[random.usize(..rest.len())]);
            Some((a, (b - a).cross(c - a).try_normalize()?))
        });
        let Some(plane) = planes.max_by_key(|&plane| rest.iter().filter(|it| is_on(plane, it)).count()) else {
            break;
        };
        let inliers: Vec<_> = rest.extract_if(.., |position| is_on(plane, position)).collect();
        normals.push(refined(plane.1, &inliers));
    }
    normals
}

/// The direction in which the points spread least, by inverse iteration from an estimate.
fn refined(normal: DVec3, points: &[DVec3]) -> DVec3 {
    let center = points.iter().sum::<DVec3>() / points.len() as f64;
    let offsets = points.iter().map(|point| point - center);
    let covariance =
        offsets.map(|v| DMat3::from_cols(v * v.x, v * v.y, v * v.z)).sum::<DMat3>() + DMat3::IDENTITY * 1e-9;
    (covariance.inverse() * (covariance.inverse() * normal)).normalize_or(normal)
}

/// The mean direction of far splats that are bright and not warm, by their solid angle. A half dome gives a length of a
/// half, and a whole shell or a very small patch gives zero.
fn sky(sample: &Sample) -> DVec3 {
    const FAR: f64 = 2.5;
    const MIN_STERADIANS: f64 = 1.0;
    let is_sky =
        |point: &&Point| point.position.length() > FAR && point.color.z > 0.5 && point.color.z > point.color.x - 0.02;
    let seen = sample
        .points
        .iter()
        .filter(is_sky)
        .map(|it| (it.position.normalize(), (it.area / it.position.length_squared()).min(0.2)));
    let (sum, steradians) =
        seen.fold((DVec3::ZERO, 0.0), |sums, (towards, size)| (sums.0 + towards * size, sums.1 + size));
    if steradians < MIN_STERADIANS { DVec3::ZERO } else { sum / steradians }
}
