//! The splats of a region, by what they cost and by what they give.

use glam::UVec2;

use crate::analysis::Ranking;
use crate::viewer::shot::Shot;
use crate::{IndexSet, Renderer, Result, Scene, SplatCost};

pub(in crate::viewer) struct RegionFinding {
    pub region: [u32; 4],
    /// In each [`Ranking`]. They are all sorted ahead, since there may be millions.
    ranked: [Vec<SplatCost>; 3],
    pub total_cost: u64,
    pub total_contribution: f64,
}

impl RegionFinding {
    pub(super) fn of(renderer: &mut Renderer, shot: &Shot, scene: &Scene, region: [u32; 4]) -> Result<Self> {
        let mut by_cost = renderer.rank_region(&shot.scene, &shot.camera, &shot.options, region)?;
        let tested: IndexSet = by_cost.iter().map(|splat| splat.index).collect();
        // A box around an object means its far side too, which the rasterizer never reaches.
        let centered = centered_in(region, scene, shot);
        let occluded = centered.iter().filter(|&index| !tested.contains(index));
        by_cost.extend(occluded.map(|index| SplatCost { index, cost: 0, contribution: 0.0 }));
        Ok(Self {
            region,
            total_cost: by_cost.iter().map(|splat| splat.cost).sum(),
            total_contribution: by_cost.iter().map(|splat| splat.contribution).sum(),
            ranked: [Ranking::Cost, Ranking::Contribution, Ranking::Waste]
                .map(|ranking| ranking.sorted(by_cost.clone())),
        })
    }

    pub(in crate::viewer) fn ranked(&self, ranking: Ranking) -> &[SplatCost] {
        &self.ranked[ranking as usize]
    }
}

/// The splats that are not hidden, and whose centres lie in a region of the picture.
fn centered_in([x, y, width, height]: [u32; 4], scene: &Scene, shot: &Shot) -> IndexSet {
    let (project, [low, size]) =
        (shot.camera.projector(), [[x, y], [width, height]].map(|it| UVec2::from(it).as_dvec2()));
    let is_inside =
        |place| project(scene.sphere(place).0).is_some_and(|at| at.cmpge(low).all() && at.cmplt(low + size).all());
    let inside = scene.file_indices().enumerate().filter(|&(place, _)| is_inside(place)).map(|(_, index)| index);
    inside.filter(|&index| shot.options.hidden.as_ref().is_none_or(|hidden| !hidden.contains(index))).collect()
}
