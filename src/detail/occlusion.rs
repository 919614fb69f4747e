//! How much light gets through to each part of the view, roughly, from the splats of a coarse level.

use glam::{Quat, Vec2, Vec3};

use super::viewpoint::{Projected, Viewpoint};
use crate::IndexSet;
use crate::page::Page;

/// The optical depth from the eye, on a grid over the picture and the logarithm of the distance.
pub(super) struct Occlusion {
    cells: [usize; 2],
    cells_per_pixel: f32,
    /// The logarithm of the distance at which the slices start, and their number for each unit of it.
    log_near: f32,
    slices_per_log: f32,
    depths: Vec<[f32; SLICES]>,
}

const CELLS_ACROSS: f32 = 48.0;
const SLICES: usize = 64;

struct Occluder {
    cell: Vec2,
    /// Half the side of a square with the splat's area on the screen, in cells.
    radius: f32,
    optical_depth: f32,
    log_distance: f32,
}

impl Occlusion {
    pub(super) fn new(viewpoint: &Viewpoint<'_>, pages: &[Page], hidden: Option<&IndexSet>) -> Self {
        let cells_per_pixel = CELLS_ACROSS / viewpoint.size.max_element();
        let grid = (viewpoint.size * cells_per_pixel).ceil().max(Vec2::ONE);
        let splats = pages.iter().flat_map(|page| (0..page.len).map(move |at| (page, at)));
        let occluder = |(page, at): (&Page, usize)| {
            let Projected { offset, distance, pixels_per_unit, pixel } = viewpoint.project(page.sphere(at).0);
            let cell =
                pixel.filter(|_| hidden.is_none_or(|hidden| !hidden.contains(page.ordinal(at))))? * cells_per_pixel;
            let splat = page.splat(at);
            let (along, scale) = (Quat::from_array(splat.rotation).conjugate() * offset / distance, splat.scale);
            let area = std::f32::consts::TAU
                * (along * Vec3::new(scale.y * scale.z, scale.z * scale.x, scale.x * scale.y)).length();
            // What a merged splat stands in for lies all through it, and must not be hidden by it.
            let back = distance + 1.5 * scale.max_element();
            let radius = 0.5 * area.sqrt() * pixels_per_unit * cells_per_pixel;
            let is_on_grid = (cell + radius).min_element() > 0.0 && (cell - radius).cmplt(grid).all();
            let optical_depth = splat.opacity;
            (is_on_grid && back < 2.0 * distance).then(|| Occluder {
                cell,
                radius,
                optical_depth,
                log_distance: back.ln(),
            })
        };
        let occluders = Vec::from_iter(splats.filter_map(occluder));
        let mut logs = Vec::from_iter(occluders.iter().step_by(16).map(|occluder| occluder.log_distance));
        logs.sort_unstable_by(f32::total_cmp);
        let [log_near, log_far] =
            [logs.len() / 100, logs.len() * 9 / 10].map(|at| logs.get(at).copied().unwrap_or(0.0));
        let cells = [grid.x as usize, grid.y as usize];
        let slices_per_log = (SLICES - 2) as f32 / (log_far - log_near).max(1e-3);
        let depths = vec![[0.0; SLICES]; cells[0] * cells[1]];
        let mut occlusion = Self { cells, cells_per_pixel, log_near, slices_per_log, depths };
        occluders.iter().for_each(|occluder| occlusion.add(occluder));
        for slices in &mut occlusion.depths {
            (1..SLICES).for_each(|slice| slices[slice] += slices[slice - 1]);
        }
        occlusion
    }

    /// Slice 0 is before all occluders.
    fn slice_at(&self, log_distance: f32) -> usize {
        ((log_distance - self.log_near) * self.slices_per_log + 1.0) as usize
    }

    fn add(&mut self, &Occluder { cell, radius, optical_depth, log_distance }: &Occluder) {
        let slice = self.slice_at(log_distance).saturating_add(1);
        if slice >= SLICES {
            return;
        }
        let (low, high) = (cell - radius, cell + radius);
        let overlaps = |axis: usize| {
            let range = low[axis] as usize..(high[axis] as usize).saturating_add(1).min(self.cells[axis]);
            range.map(move |at| (at, high[axis].min(at as f32 + 1.0) - low[axis].max(at as f32)))
        };
        for (y, height) in overlaps(1) {
            for (x, width) in overlaps(0) {
                self.depths[y * self.cells[0] + x][slice] += optical_depth * width * height;
            }
        }
    }

    /// The fraction of the light from this far behind a pixel that reaches the eye.
    pub(super) fn transmittance(&self, pixel: Vec2, distance: f32) -> f32 {
        let [x, y] = [0, 1].map(|axis| ((pixel[axis] * self.cells_per_pixel) as usize).min(self.cells[axis] - 1));
        let depth = self.depths[y * self.cells[0] + x][self.slice_at(distance.ln()).min(SLICES - 1)];
        // Splats are not spread evenly over a cell, so light falls more slowly than exponentially.
        (1.0 + 0.5 * depth).powi(-2)
    }
}
