//! Ranks the splats of a region by what they cost.

use std::cmp::Reverse;

use rayon::prelude::*;

use crate::render::pipeline::variant::{Output, WEIGHT_STEPS};
use crate::render::{GpuScene, Renderer};
use crate::{Camera, Options, Result};

/// What one splat, or one face of a mesh, costs a region and adds to it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SplatCost {
    /// Its file index.
    pub index: u32,
    /// The pixels at which it was tested. The costs add up to [`View::Tested`](crate::View::Tested).
    pub cost: u64,
    /// The sum of its weights: how many pixels' worth of the picture it makes.
    pub contribution: f64,
}

/// As `shaders/output/costs.wgsl` writes it.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Sums {
    file_index: u32,
    tests: [u32; 2],
    weights: [u32; 2],
}

impl Renderer {
    /// In no order. A splat has an entry for each band, and a polygon one for each of its triangles.
    pub(crate) fn costs_in(
        &mut self,
        scene: &GpuScene,
        camera: &Camera,
        options: &Options,
        region: [u32; 4],
    ) -> Result<impl Iterator<Item = SplatCost> + use<>> {
        let sums: Vec<Sums> = self.probe(scene, camera, &scene.resolve(camera, options)?, Output::Costs, region)?;
        let whole = |[low, high]: [u32; 2]| u64::from(high) << 32 | u64::from(low);
        let cost = move |sums: Sums| SplatCost {
            index: sums.file_index,
            cost: whole(sums.tests),
            contribution: whole(sums.weights) as f64 / f64::from(WEIGHT_STEPS),
        };
        Ok(sums.into_iter().map(cost).filter(|splat| splat.cost > 0))
    }

    /// Every splat that is tested in the pixels `[x, y, width, height]`, the costliest first. Blocks until done.
    pub fn rank_region(
        &mut self,
        scene: &GpuScene,
        camera: &Camera,
        options: &Options,
        region: [u32; 4],
    ) -> Result<Vec<SplatCost>> {
        let mut costs = Vec::from_iter(self.costs_in(scene, camera, options, region)?);
        costs.par_sort_unstable_by_key(|splat| splat.index);
        costs.dedup_by(|next, kept| {
            let is_same = next.index == kept.index;
            if is_same {
                kept.cost += next.cost;
                kept.contribution += next.contribution;
            }
            is_same
        });
        costs.par_sort_unstable_by_key(|splat| (Reverse(splat.cost), splat.index));
        Ok(costs)
    }
}
