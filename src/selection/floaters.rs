//! Finds the splats that hang in empty space: those that touch no large connected part of the scene.
//!
//! Space is contracted into a grid, so that cells grow with the distance from the subject, as a capture's splats do.

use std::collections::HashMap;

use glam::{DVec3, IVec3};

use super::shown::Shown;
use crate::{Extent, IndexSet, Splat};

/// Fainter splats are haze, which joins nothing.
const SOLID_OPACITY: f32 = 0.1;
/// A part with this share of the solid splats belongs to the scene, however far it is from the rest.
const MIN_SHARE: f64 = 0.005;
const MAX_CELLS_PER_RADIUS: f64 = 64.0;
/// A splat joins the cells along its axes, out to this many standard deviations and in at most this many steps.
const REACH: f64 = 1.5;
const MAX_STEPS: f64 = 16.0;

struct Grid {
    extent: Extent,
    cells_per_radius: f64,
    side: usize,
    /// For a cell with a solid splat, one more than the index of another cell of its part. The root names itself.
    parents: Vec<u32>,
}

impl Grid {
    fn new(extent: Extent, splats: usize) -> Self {
        // Cells must be wider than the gaps in a sparse surface.
        let cells_per_radius = (0.15 * (splats as f64).sqrt()).clamp(2.0, MAX_CELLS_PER_RADIUS).floor();
        // With a border, so that every cell in use has all of its neighbours.
        let side = 4 * cells_per_radius as usize + 3;
        Self { extent, cells_per_radius, side, parents: vec![0; side.pow(3)] }
    }

    /// In cells.
    fn place_of(&self, point: DVec3) -> DVec3 {
        let offset = (point - self.extent.center) / self.extent.radius;
        let distance = offset.length().max(1.0);
        (offset * ((2.0 - 1.0 / distance) / distance) + 2.0) * self.cells_per_radius + 1.0
    }

    fn cell_at(&self, place: DVec3) -> usize {
        let [x, y, z] = place.to_array().map(|at| (at as usize).clamp(1, self.side - 2));
        (z * self.side + y) * self.side + x
    }

    /// The cell and the 26 around it.
    fn around(&self, cell: usize) -> impl Iterator<Item = usize> + use<> {
        let strides = IVec3::new(1, self.side as i32, (self.side * self.side) as i32);
        (0..27)
            .map(move |at| cell.wrapping_add_signed((IVec3::new(at % 3, at / 3 % 3, at / 9) - 1).dot(strides) as isize))
    }

    fn fill(&mut self, splat: &Splat) {
        let center = self.place_of(splat.position);
        self.fill_cell(center);
        if REACH * f64::from(splat.scale.max_element()) * self.cells_per_radius < 0.5 * self.extent.radius {
            return;
        }
        let axes = splat.axes();
        for arm in (0..3).flat_map(|axis| [-REACH, REACH].map(|it| it * f64::from(splat.scale[axis]) * axes.col(axis)))
        {
            let end = self.place_of(splat.position + arm);
            let steps = center.distance(end).ceil().min(MAX_STEPS);
            (1..=steps as u32).for_each(|step| self.fill_cell(center.lerp(end, f64::from(step) / steps)));
        }
    }

    fn fill_cell(&mut self, place: DVec3) {
        let cell = self.cell_at(place);
        self.parents[cell] = cell as u32 + 1;
    }

    fn root_of(&mut self, mut cell: usize) -> usize {
        while self.parents[cell] as usize != cell + 1 {
            self.parents[cell] = self.parents[self.parents[cell] as usize - 1];
            cell = self.parents[cell] as usize - 1;
        }
        cell
    }

    /// Joins the cells that touch, and returns all that are filled.
    fn join_neighbours(&mut self) -> Vec<usize> {
        let filled = Vec::from_iter((0..self.parents.len()).filter(|&cell| self.parents[cell] != 0));
        for &cell in &filled {
            for earlier in self.around(cell).take(13) {
                if self.parents[earlier] != 0 {
                    let (a, b) = (self.root_of(cell), self.root_of(earlier));
                    self.parents[a.max(b)] = a.min(b) as u32 + 1;
                }
            }
        }
        filled
    }
}

impl Shown<'_> {
    pub(crate) fn floaters(&self) -> IndexSet {
        let solid = self.iter().map(|(_, splat)| splat).filter(|splat| splat.opacity >= SOLID_OPACITY);
        let (count, mut sizes) = (solid.clone().count(), HashMap::<usize, usize>::new());
        let mut grid = Grid::new(self.scene.extent(), count);
        solid.clone().for_each(|splat| grid.fill(splat));
        let filled = grid.join_neighbours();
        solid.for_each(|splat| {
            *sizes.entry(grid.root_of(grid.cell_at(grid.place_of(splat.position)))).or_default() += 1
        });

        let Some(&largest) = sizes.values().max() else { return IndexSet::default() };
        let (min_size, mut is_attached) =
            (largest.min((MIN_SHARE * count as f64) as usize), vec![false; grid.parents.len()]);
        for cell in filled {
            if sizes.get(&grid.root_of(cell)).is_some_and(|&size| size >= min_size) {
                grid.around(cell).for_each(|near| is_attached[near] = true);
            }
        }
        self.select(|_, splat| !is_attached[grid.cell_at(grid.place_of(splat.position))])
    }
}
