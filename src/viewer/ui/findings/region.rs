//! The splats of a region, ranked.

use std::collections::BTreeSet;

use egui::Ui;

use super::{Findings, NARROW};
use crate::SplatCost;
use crate::viewer::studies::{Ranking, RegionFinding};
use crate::viewer::ui::table::{self, Table};
use crate::viewer::ui::widgets::{self, Dial};
use crate::viewer::ui::{format, theme};

const RANKS: Table<4> =
    Table { columns: [("rank", 44.0), ("index", 108.0), ("cost", 184.0), ("contribution", 268.0)], width: NARROW };

/// What the chosen splats come to.
pub(super) struct Sums {
    /// The finding, its ranking, how many of the first, and the rows that were clicked.
    choice: (u64, Ranking, usize, BTreeSet<u32>),
    cost: u64,
    contribution: f64,
}

impl Findings {
    pub(super) fn region(&mut self, ui: &mut Ui, found: &RegionFinding, floor: f32) {
        let rankings = [(Ranking::Cost, "cost"), (Ranking::Contribution, "contribution"), (Ranking::Waste, "waste")];
        let before = (self.ranking, self.top);
        widgets::choice(ui, "Rank by", &mut self.ranking, &rankings);
        widgets::hint(
            ui,
            match self.ranking {
                Ranking::Cost => "The pixels at which a splat was tested. Occluded ones come last.",
                Ranking::Contribution => "The sum of a splat's weights, in pixels.",
                Ranking::Waste => "The most cost for the least contribution.",
            },
        );
        let ranked = found.ranked(self.ranking);
        if ranked.is_empty() {
            ui.label("Nothing is drawn there.");
            return;
        }
        let (mut top, suffix) = (self.top.min(ranked.len()), format!(" of {}", format::count(ranked.len() as u64)));
        if Dial::new("Choose the first", &mut top, 0..=ranked.len()).logarithmic().suffix(&suffix).show(ui).changed() {
            self.top = top;
        }
        if before != (self.ranking, self.top) {
            self.toggled.clear();
        }

        let is_chosen = |toggled: &BTreeSet<u32>, rank: usize| (rank < top) != toggled.contains(&ranked[rank].index);
        // There may be millions, so they are not summed in every frame.
        let choice = (self.serial, self.ranking, top, self.toggled.clone());
        self.sums.take_if(|sums| sums.choice != choice);
        let &mut Sums { cost, contribution, .. } = self.sums.get_or_insert_with(|| {
            let chosen = (0..ranked.len()).filter(|&rank| is_chosen(&self.toggled, rank)).map(|rank| &ranked[rank]);
            let (cost, contribution) = chosen.fold((0, 0.0), |sums, it| (sums.0 + it.cost, sums.1 + it.contribution));
            Sums { choice, cost, contribution }
        });
        widgets::figure(ui, "Their share of the cost", format::percent(cost as f64 / found.total_cost.max(1) as f64));
        let total_contribution = found.total_contribution.max(f64::MIN_POSITIVE);
        widgets::figure(ui, "Their share of the picture", format::percent(contribution / total_contribution));

        RANKS.header(ui);
        table::scrolled(ui, ranked.len(), (floor - ui.cursor().top()).min(255.0), |ui, ranks| {
            for rank in ranks {
                let SplatCost { index, cost, contribution } = ranked[rank];
                let cells =
                    [(rank + 1).to_string(), index.to_string(), format::count(cost), format!("{contribution:.3}")];
                let row = RANKS.row(ui, "Rank", cells, theme::TEXT, is_chosen(&self.toggled, rank));
                self.watch(&row, index, true);
            }
        });
    }
}
