//! Orders the splats of a region by cost and by contribution.

use glam::{DVec3, UVec2};
use rayon::prelude::*;

use super::shot::Shot;
use crate::page::Visibility;
use crate::scene::Held;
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
            let occluded = centered_in(region, scene, shot)?.difference(&by_cost.iter().map(|it| it.index).collect());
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
fn centered_in([x, y, width, height]: [u32; 4], scene: &Scene, shot: &Shot) -> Result<IndexSet> {
    let (project, corners) = (shot.camera.projector(), [UVec2::new(x, y), UVec2::new(x + width, y + height)]);
    let is_wanted = |&(center, file_index): &(DVec3, u32)| {
        project(center).is_some_and(|at| at.cmpge(corners[0].as_dvec2()).all() && at.cmplt(corners[1].as_dvec2()).all())
            && shot.options.hidden.as_ref().is_none_or(|hidden| !hidden.contains(file_index))
    };
    let Some(levels) = shot.scene.pool().filter(|_| scene.held() != Held::All).map(|pool| &pool.levels) else {
        let centers = (0..scene.len()).map(|index| scene.bounding_sphere(index).0);
        return Ok(centers.zip(scene.file_indices()).filter(is_wanted).map(|(_, file_index)| file_index).collect());
    };
    let (options, origin, mut inside) =
        (shot.scene.resolve(&shot.camera, &shot.options)?, levels.extent.center, Vec::new());
    levels.visit_finest(&Visibility::new(&shot.camera, &options, origin, corners), |page| {
        let splats = (0..page.len).map(|at| (origin + page.sphere(at).0.as_dvec3(), page.ordinal(at)));
        inside.extend(splats.filter(is_wanted).map(|(_, file_index)| file_index));
    })?;
    Ok(inside.into_iter().collect())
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
