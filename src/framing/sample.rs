//! An even sample of a scene, and statistics of it.

use glam::DVec3;

use crate::{Extent, Scene};

const SAMPLES: usize = 1 << 15;
/// Fainter splats are mostly haze.
const LEAST_OPACITY: f32 = 0.1;
/// With fewer, any pattern is chance.
pub(super) const LEAST_POINTS: usize = 100;
/// What lies beyond so many radii is sky, and no wall.
pub(super) const SURROUNDINGS: f64 = 8.0;
/// The view looks down by this many degrees, which shows both the top of things and their front.
pub(super) const ELEVATION: f64 = 20.0;

/// A splat or a triangle, relative to the scene's extent.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub(super) position: DVec3,
    /// That within which it is plainly visible.
    pub(super) radius: f64,
    /// What it hides when it is seen from its broad side, with the share of those that it stands for.
    pub(super) area: f64,
    pub(super) color: DVec3,
}

/// An even sample of what shows of a scene.
pub(super) struct Sample {
    pub(super) extent: Extent,
    pub(super) points: Vec<Point>,
}

impl Sample {
    pub(super) fn of(scene: &Scene) -> Self {
        let (extent, places) = (scene.extent(), scene.sample(SAMPLES));
        let share = scene.len() as f64 / places.clone().count() as f64;
        let point = |place: usize| {
            let (center, radius) = scene.sphere(place);
            let (position, radius) = ((center - extent.center) / extent.radius, radius / extent.radius);
            let Some(splat) = scene.splats().get(place) else {
                // A large triangle is better bounded by its corners.
                let corner = |at: DVec3| (at - extent.center) / extent.radius;
                let corners = scene.triangles()[place].positions.map(corner);
                return corners.map(|position| Point { position, radius: 0.0, area: 0.0, color: DVec3::ZERO }).into();
            };
            let [x, y, z] = (splat.scale.as_dvec3() / extent.radius).to_array();
            let area = share * f64::from(splat.opacity) * std::f64::consts::TAU * (x * y).max(y * z).max(z * x);
            vec![Point { position, radius, area, color: splat.color.as_dvec3() }]
        };
        let shows = |&place: &usize| scene.splats().get(place).is_none_or(|splat| splat.opacity >= LEAST_OPACITY);
        let is_all_haze = !places.clone().any(|place| shows(&place));
        Self { extent, points: places.filter(|place| is_all_haze || shows(place)).flat_map(point).collect() }
    }

    pub(super) fn within(&self, radius: f64) -> Vec<Point> {
        self.points.iter().filter(|point| point.position.length() <= radius).copied().collect()
    }
}

impl Point {
    pub(super) fn log_size(&self) -> f64 {
        self.radius.max(1e-12).ln()
    }
}

pub(super) fn looking_down(level: DVec3, up: DVec3, degrees: f64) -> DVec3 {
    let (sin, cos) = degrees.to_radians().sin_cos();
    level * cos - up * sin
}

/// The value below which this share of the values lie, or zero if there are none.
pub(super) fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f64 * share).round() as usize, f64::total_cmp).1
}

/// How much larger the last third of some points is than the first, as a mean logarithm.
///
/// Training puts fine splats on the side of a surface that the cameras saw, and coarse ones behind them.
pub(super) fn growth(points: &[Point]) -> f64 {
    let third = (points.len() / 3).max(1);
    let mean = |points: &[Point]| points.iter().map(Point::log_size).sum::<f64>() / third as f64;
    mean(&points[points.len() - third..]) - mean(&points[..third])
}

pub(super) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}
