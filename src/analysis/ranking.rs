//! Orders the splats of a region by what they cost and by what they give.

use rayon::prelude::*;

use crate::SplatCost;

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
    /// Added to each contribution, so that the splats that give nothing still rank by their cost.
    const LEAST_CONTRIBUTION: f64 = 1.0 / 255.0;

    /// Equals keep their order.
    pub(crate) fn sorted(self, mut splats: Vec<SplatCost>) -> Vec<SplatCost> {
        let key = |splat: &SplatCost| match self {
            Self::Cost => splat.cost as f64,
            Self::Contribution => splat.contribution,
            Self::Waste => splat.cost as f64 / (splat.contribution + Self::LEAST_CONTRIBUTION),
        };
        splats.par_sort_by(|a, b| key(b).total_cmp(&key(a)));
        splats
    }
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
