//! Scores a candidate up direction by the columns of splats along it.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};

use super::sample::{Point, mean, quantile, size_growth};

/// A surface is level to within this fraction of the scene's width.
const TOLERANCE: f64 = 0.03;

/// The scene's splats in a grid of columns.
pub(super) struct Columns {
    columns: Vec<Column>,
    width: f64,
}

struct Column {
    /// From the top down, without the outliers at either end.
    points: Vec<Point>,
    heights: Vec<f64>,
    is_central: bool,
}

/// A level surface with nothing over it, on which the rest of the scene stands.
pub(super) struct Ground {
    /// From 0 to about 1.
    pub(super) score: f64,
    /// The height of the objects on it, as a fraction of its width.
    pub(super) relief: f64,
}

impl Column {
    fn top(&self) -> f64 {
        self.heights[self.heights.len() / 10]
    }

    fn bottom(&self) -> f64 {
        self.heights[self.heights.len() - 1 - self.heights.len() / 10]
    }
}

impl Columns {
    pub(super) fn along(up: DVec3, points: &[Point]) -> Self {
        let axes: [DVec3; 2] = up.any_orthonormal_pair().into();
        let [low, high] = [0.01, 0.99].map(|fraction| {
            DVec2::from(axes.map(|axis| quantile(points.iter().map(|point| point.position.dot(axis)), fraction)))
        });
        let width = (high - low).element_product().sqrt();
        let side = width / (points.len() as f64 / 6.0).sqrt().clamp(4.0, 24.0);
        let mut cells: BTreeMap<_, Vec<Point>> = BTreeMap::new();
        for point in points {
            let planar = DVec2::from(axes.map(|axis| point.position.dot(axis)));
            cells.entry((planar / side).floor().as_ivec2().to_array()).or_default().push(*point);
        }
        let column = |(cell, mut points): ([i32; 2], Vec<Point>)| {
            points.sort_by(|a, b| b.position.dot(up).total_cmp(&a.position.dot(up)));
            let offset = (glam::IVec2::from(cell).as_dvec2() + 0.5) * side - low.midpoint(high);
            let is_central = (offset / (high - low)).length() < 0.3;
            Column { heights: points.iter().map(|point| point.position.dot(up)).collect(), points, is_central }
        };
        Self { columns: cells.into_iter().filter(|(_, points)| points.len() >= 3).map(column).collect(), width }
    }

    /// The mode of these heights, and the fraction of all columns that are near it.
    fn modal_height(&self, heights: &[f64]) -> (f64, f64) {
        let near = |&level: &f64| heights.iter().filter(|&&it| (it - level).abs() < TOLERANCE * self.width).count();
        let level = heights.iter().copied().max_by_key(near).unwrap_or(0.0);
        (level, near(&level) as f64 / self.columns.len().max(1) as f64)
    }

    pub(super) fn ground(&self) -> Ground {
        let tolerance = TOLERANCE * self.width;
        let thin = self.columns.iter().filter(|column| column.top() - column.bottom() < 2.0 * tolerance);
        let middle = |column: &Column| column.top().midpoint(column.bottom());
        let (level, bare_fraction) = self.modal_height(&thin.clone().map(middle).collect::<Vec<_>>());

        let count = |is: &dyn Fn(&Column) -> bool| self.columns.iter().filter(|column| is(column)).count() as f64;
        let above = count(&|column| column.top() > level + 2.0 * tolerance);
        let below = count(&|column| column.bottom() < level - 2.0 * tolerance);
        // A table top is also such a surface when upside down, but its empty side is the one that was captured.
        let on_level = thin.filter(|column| (middle(column) - level).abs() < tolerance);
        let downward_growth = mean(on_level.map(|column| size_growth(&column.points)));
        let is_plausible = above > below && downward_growth > -0.2;
        let score =
            if is_plausible { bare_fraction * above / (above + below) * (1.0 + downward_growth.min(0.6)) } else { 0.0 };
        let highest = quantile(self.columns.iter().map(Column::top), 0.98);
        Ground { score, relief: (highest - level) / self.width }
    }

    /// For a room, which has no bare ground: the fraction of columns that end on one floor, and the fraction of the
    /// splats between floor and ceiling that are in the lower half.
    pub(super) fn floor(&self) -> (f64, f64) {
        let (floor, fraction) = self.modal_height(&self.columns.iter().map(Column::bottom).collect::<Vec<_>>());
        let central = self.columns.iter().filter(|column| column.is_central);
        let ceiling = quantile(central.clone().map(Column::top), 0.5);
        let heights = central.flat_map(|column| &column.heights).map(|height| (height - floor) / (ceiling - floor));
        // Pseudocounts keep lamps and outliers in an empty room from deciding the result.
        let pseudocount = 10 + heights.clone().count() / 30;
        let between: Vec<_> = heights.filter(|height| (0.12..0.88).contains(height)).collect();
        let lower = between.iter().filter(|&&height| height < 0.5).count();
        (fraction, (lower + pseudocount) as f64 / (between.len() + 2 * pseudocount) as f64)
    }
}
