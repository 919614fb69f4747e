//! How to draw the points of a plain point cloud, which have no size.

use glam::{DVec3, Vec3};

/// The points among which neighbours are sought, and the number for which they are.
const KEPT: usize = 1 << 17;
const PROBES: usize = 128;

/// An even sample of a cloud's points.
pub(super) struct Survey {
    step: usize,
    points: Vec<DVec3>,
    brightest: f32,
}

impl Survey {
    pub(super) fn new(count: usize) -> Self {
        Self { step: count.div_ceil(KEPT).max(1), points: Vec::new(), brightest: 0.0 }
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
        let nearest = |probe: &DVec3| {
            let squares = self.points.iter().map(|point| point.distance_squared(*probe));
            squares.filter(|&square| square > 0.0).reduce(f64::min)
        };
        let probes = self.points.iter().step_by(self.points.len().div_ceil(PROBES).max(1));
        let mut squares: Vec<f64> = probes.filter_map(nearest).collect();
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
