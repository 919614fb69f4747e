//! A uniform sample of a scene, and its statistics.

use glam::DVec3;

use crate::scene::Held;
use crate::{Extent, Scene};

const SAMPLES: usize = 1 << 15;
/// Fainter splats are mostly haze.
const MIN_OPACITY: f32 = 0.1;
/// With fewer points, any pattern could be noise.
pub(super) const MIN_POINTS: usize = 100;
/// Anything beyond this many radii is sky, not a wall.
pub(super) const SURROUNDINGS: f64 = 8.0;
/// The view looks down by this many degrees, which shows both the top of things and their front.
pub(super) const ELEVATION: f64 = 20.0;

/// A splat or a triangle, relative to the scene's extent.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub(super) position: DVec3,
    /// The radius within which it is clearly visible.
    pub(super) radius: f64,
    /// Its opacity-weighted area when seen face on, times the number of splats that each sample represents.
    pub(super) area: f64,
    pub(super) color: DVec3,
}

/// A uniform sample of a scene's visible primitives.
pub(super) struct Sample {
    pub(super) extent: Extent,
    pub(super) points: Vec<Point>,
}

impl Sample {
    pub(super) fn of(scene: &Scene) -> Self {
        let (extent, indices) = (scene.extent(), scene.sample(SAMPLES));
        let len = if let Held::Sample { .. } = scene.held() { scene.total_len() } else { scene.len() };
        let weight = len as f64 / indices.clone().count() as f64;
        let point = |index: usize| {
            let (center, radius) = scene.bounding_sphere(index);
            let (position, radius) = ((center - extent.center) / extent.radius, radius / extent.radius);
            let Some(splat) = scene.splats().get(index) else {
                // A large triangle is better bounded by its corners.
                let corner = |at: DVec3| (at - extent.center) / extent.radius;
                let corners = scene.triangles()[index].positions.map(corner);
                return corners.map(|position| Point { position, radius: 0.0, area: 0.0, color: DVec3::ZERO }).into();
            };
            let [x, y, z] = (splat.scale.as_dvec3() / extent.radius).to_array();
            let area = weight * f64::from(splat.opacity) * std::f64::consts::TAU * (x * y).max(y * z).max(z * x);
            vec![Point { position, radius, area, color: splat.color.as_dvec3() }]
        };
        let is_visible = |&index: &usize| scene.splats().get(index).is_none_or(|splat| splat.opacity >= MIN_OPACITY);
        let is_all_haze = !indices.clone().any(|index| is_visible(&index));
        Self { extent, points: indices.filter(|index| is_all_haze || is_visible(index)).flat_map(point).collect() }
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

/// The value below which this fraction of the values lie, or zero if there are none.
pub(super) fn quantile(values: impl Iterator<Item = f64>, fraction: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f64 * fraction).round() as usize, f64::total_cmp).1
}

/// The mean log size of the last third of the points, minus that of the first third.
///
/// Training puts small splats on the side of a surface that the cameras saw, and large ones behind them.
pub(super) fn size_growth(points: &[Point]) -> f64 {
    let third = (points.len() / 3).max(1);
    let mean = |points: &[Point]| points.iter().map(Point::log_size).sum::<f64>() / third as f64;
    mean(&points[points.len() - third..]) - mean(&points[..third])
}

pub(super) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}
