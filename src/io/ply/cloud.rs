//! How to draw the points of a plain point cloud, which have no size.

use glam::{DVec3, Vec3};

/// The number of points to search for neighbours, and the number of query points.
const MAX_POINTS: usize = 1 << 17;
const QUERIES: usize = 128;

/// A uniform sample of a cloud's points.
pub(super) struct CloudSample {
    step: usize,
    points: Vec<DVec3>,
    brightest: f32,
}

impl CloudSample {
    pub(super) fn new(count: usize) -> Self {
        Self { step: count.div_ceil(MAX_POINTS).max(1), points: Vec::new(), brightest: 0.0 }
    }

    pub(super) fn add(&mut self, index: usize, position: DVec3, color: Vec3) {
        if index.is_multiple_of(self.step) && position.as_vec3().is_finite() {
            self.points.push(position);
            self.brightest = self.brightest.max(color.max_element());
        }
    }

    /// The standard deviation at which typical neighbours just touch.
    pub(super) fn point_size(&self) -> f32 {
        const WITHOUT_NEIGHBOURS: f32 = 0.01;
        let nearest = |query: &DVec3| {
            let squares = self.points.iter().map(|point| point.distance_squared(*query));
            squares.filter(|&square| square > 0.0).reduce(f64::min)
        };
        let queries = self.points.iter().step_by(self.points.len().div_ceil(QUERIES).max(1));
        let mut squares: Vec<f64> = queries.filter_map(nearest).collect();
        squares.sort_by(f64::total_cmp);
        // Scanned points lie on surfaces, where the square of their spacing falls with their number.
        let size = |square: &f64| 0.5 * (square / self.step as f64).sqrt() as f32;
        squares.get(squares.len() / 2).map_or(WITHOUT_NEIGHBOURS, size)
    }

    /// The factor that brings colours to 0–1. Scripts often save bytes as floats.
    pub(super) fn color_scale(&self) -> f32 {
        if self.brightest > 2.0 { 1.0 / 255.0 } else { 1.0 }
    }
}
