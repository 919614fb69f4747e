//! Orders the splats of a region by cost and by contribution.

use glam::UVec2;
use rayon::prelude::*;

use super::shot::Shot;
use crate::{IndexSet, Renderer, Result, Scene, SplatCost};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Ranking {
    // Tested at the most pixels first.
    #[default]
    Cost,
    // The largest summed weight first.
    Contribution,
    // The most cost for the least contribution first.
    Waste,
}

impl Ranking {
    /// Added to each contribution, so that the splats that contribute nothing still rank by their cost.
    const MIN_CONTRIBUTION: f64 = 1.0 / 255.0;

    /// The sort is stable.
    fn sorted(self, mut splats: Vec<SplatCost>) -> Vec<SplatCost> {
        let key = |splat: &SplatCost| match self {
            Self::Cost => splat.cost as f64,
            Self::Contribution => splat.contribution,
            Self::Waste => splat.cost as f64 / (splat.contribution + Self::MIN_CONTRIBUTION),
        };
        splats.par_sort_by(|a, b| key(b).total_cmp(&key(a)));
        splats
    }
}

pub(crate) struct RegionInspection {
    /// Left, top, width and height.
    pub region: [u32; 4],
    /// In each [`Ranking`]. They are all sorted ahead, since there may be millions.
    ranked: [Vec<SplatCost>; 3],
    pub total_cost: u64,
    pub total_contribution: f64,
}

impl RegionInspection {
    /// Given the `scene`, it also lists the occluded splats whose centres lie in the region, at no cost.
    pub(crate) fn of(renderer: &mut Renderer, shot: &Shot, scene: Option<&Scene>, region: [u32; 4]) -> Result<Self> {
        let mut by_cost = renderer.rank_region(&shot.scene, &shot.camera, &shot.options, region)?;
        if let Some(scene) = scene {
            let occluded = centered_in(region, scene, shot).difference(&by_cost.iter().map(|it| it.index).collect());
            by_cost.extend(occluded.iter().map(|index| SplatCost { index, cost: 0, contribution: 0.0 }));
        }
        Ok(Self {
            region,
            total_cost: by_cost.iter().map(|splat| splat.cost).sum(),
            total_contribution: by_cost.iter().fold(0.0, |sum, splat| sum + splat.contribution),
            ranked: [Ranking::Cost, Ranking::Contribution, Ranking::Waste].map(|by| by.sorted(by_cost.clone())),
        })
    }

    pub(crate) fn ranked(&self, ranking: Ranking) -> &[SplatCost] {
        &self.ranked[ranking as usize]
    }
}

/// The splats that are not hidden, and whose centres lie in a region of the picture.
fn centered_in([x, y, width, height]: [u32; 4], scene: &Scene, shot: &Shot) -> IndexSet {
    let (project, low, size) =
        (shot.camera.projector(), UVec2::new(x, y).as_dvec2(), UVec2::new(width, height).as_dvec2());
    let is_inside = |index| {
        project(scene.bounding_sphere(index).0).is_some_and(|at| at.cmpge(low).all() && at.cmplt(low + size).all())
    };
    let inside =
        scene.file_indices().enumerate().filter(|&(index, _)| is_inside(index)).map(|(_, file_index)| file_index);
    inside.filter(|&index| shot.options.hidden.as_ref().is_none_or(|hidden| !hidden.contains(index))).collect()
}

#[test]
fn each_ranking_puts_another_splat_first() {
    let splats = [(0, 90, 30.0), (1, 80, 60.0), (2, 5, 0.0), (3, 9, 0.0)];
    let splats = splats.map(|(index, cost, contribution)| SplatCost { index, cost, contribution });
    let order = |ranking: Ranking| Vec::from_iter(ranking.sorted(splats.into()).iter().map(|splat| splat.index));
    assert_eq!(
        [Ranking::Cost, Ranking::Contribution, Ranking::Waste].map(order),
        [[0, 1, 3, 2], [1, 0, 2, 3], [3, 2, 0, 1]]
    );
}
