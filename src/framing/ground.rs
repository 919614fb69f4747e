//! How well a direction serves as up, judged by the columns of splats along it.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};

use super::sample::{Point, growth, mean, quantile};

/// A surface is level to within this share of the scene's width.
const TOLERANCE: f64 = 0.03;

/// The scene's splats in a grid of columns.
pub(super) struct Columns {
    columns: Vec<Column>,
    width: f64,
}

struct Column {
    /// From the top down, without the strays at either end.
    points: Vec<Point>,
    heights: Vec<f64>,
    is_central: bool,
}

/// A level surface with nothing over it, on which the rest of the scene stands.
pub(super) struct Ground {
    /// From 0 to about 1.
    pub(super) evidence: f64,
    /// How high things rise from it, as a share of its width.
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
        let [low, high] = [0.01, 0.99].map(|share| {
            DVec2::from(axes.map(|axis| quantile(points.iter().map(|point| point.position.dot(axis)), share)))
        });
        let width = (high - low).element_product().sqrt();
        let side = width / (points.len() as f64 / 6.0).sqrt().clamp(4.0, 24.0);
        let mut cells: BTreeMap<_, Vec<Point>> = BTreeMap::new();
        for point in points {
            let place = DVec2::from(axes.map(|axis| point.position.dot(axis)));
            cells.entry((place / side).floor().as_ivec2().to_array()).or_default().push(*point);
        }
        let column = |(cell, mut points): ([i32; 2], Vec<Point>)| {
            points.sort_by(|a, b| b.position.dot(up).total_cmp(&a.position.dot(up)));
            let offset = (glam::IVec2::from(cell).as_dvec2() + 0.5) * side - low.midpoint(high);
            let is_central = (offset / (high - low)).length() < 0.3;
            Column { heights: points.iter().map(|point| point.position.dot(up)).collect(), points, is_central }
        };
        Self { columns: cells.into_iter().filter(|(_, points)| points.len() >= 3).map(column).collect(), width }
    }

    /// The height that most of these are near, and the share of all columns that they are.
    fn commonest(&self, heights: &[f64]) -> (f64, f64) {
        let near = |&level: &f64| heights.iter().filter(|&&it| (it - level).abs() < TOLERANCE * self.width).count();
        let level = heights.iter().copied().max_by_key(near).unwrap_or(0.0);
        (level, near(&level) as f64 / self.columns.len().max(1) as f64)
    }

    pub(super) fn ground(&self) -> Ground {
        let tolerance = TOLERANCE * self.width;
        let thin = self.columns.iter().filter(|column| column.top() - column.bottom() < 2.0 * tolerance);
        let middle = |column: &Column| column.top().midpoint(column.bottom());
        let (level, bare) = self.commonest(&thin.clone().map(middle).collect::<Vec<_>>());

        let count = |is: &dyn Fn(&Column) -> bool| self.columns.iter().filter(|column| is(column)).count() as f64;
        let above = count(&|column| column.top() > level + 2.0 * tolerance);
        let below = count(&|column| column.bottom() < level - 2.0 * tolerance);
        // A table's top is such a surface too, but it was seen from the side that has nothing.
        let on_level = thin.filter(|column| (middle(column) - level).abs() < tolerance);
        let seen_from_above = mean(on_level.map(|column| growth(&column.points)));
        let is_plausible = above > below && seen_from_above > -0.2;
        let evidence =
            if is_plausible { bare * above / (above + below) * (1.0 + seen_from_above.min(0.6)) } else { 0.0 };
        let highest = quantile(self.columns.iter().map(Column::top), 0.98);
        Ground { evidence, relief: (highest - level) / self.width }
    }

    /// For a room, which has no bare ground: the share of the columns that end on one floor, and the share of what lies
    /// between floor and ceiling that is in the lower half.
    pub(super) fn floor(&self) -> (f64, f64) {
        let (floor, share) = self.commonest(&self.columns.iter().map(Column::bottom).collect::<Vec<_>>());
        let central = self.columns.iter().filter(|column| column.is_central);
        let ceiling = quantile(central.clone().map(Column::top), 0.5);
        let heights = central.flat_map(|column| &column.heights).map(|height| (height - floor) / (ceiling - floor));
        // The added counts keep lamps and strays in an empty room from deciding.
        let added = 10 + heights.clone().count() / 30;
        let between: Vec<_> = heights.filter(|height| (0.12..0.88).contains(height)).collect();
        let lower = between.iter().filter(|&&height| height < 0.5).count();
        (share, (lower + added) as f64 / (between.len() + 2 * added) as f64)
    }
}
