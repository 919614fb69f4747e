//! The splats of a region, ranked.

use std::sync::Arc;

use by_address::ByAddress;
use egui::Ui;

use super::rows::{Rows, WIDTH};
use crate::analysis::{Inspection, Ranking, RegionInspection};
use crate::viewer::measurements::Inspected;
use crate::viewer::ui::table::{self, Table};
use crate::viewer::ui::widgets::{self, NumberSlider};
use crate::viewer::ui::{format, theme};
use crate::{IndexSet, SplatCost};

const RANKS: Table<4> =
    Table { columns: [("rank", 44.0), ("index", 108.0), ("cost", 184.0), ("contribution", 268.0)], width: WIDTH };
/// How many splats a new ranking selects.
const FIRST_SELECTED: usize = 10;

type Measurement = ByAddress<Arc<(Inspected, Inspection)>>;
type Selection = ByAddress<Arc<IndexSet>>;

#[derive(Default)]
pub(super) struct RegionList {
    ranking: Ranking,
    /// The cost and the contribution of a selection in a result. There may be millions, so they are summed once.
    sums: Option<(Measurement, Selection, (u64, f64))>,
}

impl RegionList {
    /// `region` is that of `result`.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        region: &RegionInspection,
        result: &Measurement,
        is_new: bool,
        rows: &mut Rows<'_>,
    ) {
        let rankings = [(Ranking::Cost, "cost"), (Ranking::Contribution, "contribution"), (Ranking::Waste, "waste")];
        let before = self.ranking;
        widgets::choice(ui, "Rank by", &mut self.ranking, &rankings);
        let explanation = match self.ranking {
            Ranking::Cost => "The pixels at which a splat was tested. Occluded ones come last.",
            Ranking::Contribution => "The sum of a splat's weights, in pixels.",
            Ranking::Waste => "The most cost for the least contribution.",
        };
        widgets::hint(ui, explanation);
        let ranked = region.ranked(self.ranking);
        let first = |count| ranked.iter().take(count).map(|splat| splat.index);
        rows.select_if(is_new, first(FIRST_SELECTED));
        if ranked.is_empty() {
            ui.label("Nothing is drawn there.");
            return;
        }
        let (mut count, suffix) = (rows.selected.len(), format!(" of {}", format::count(ranked.len() as u64)));
        let slider =
            NumberSlider::new("Select the first", &mut count, 0..=ranked.len()).logarithmic().suffix(&suffix).show(ui);
        rows.select_if(slider.changed() || self.ranking != before, first(count));

        let selected = ByAddress(Arc::clone(rows.selected));
        self.sums.take_if(|(summed, selection, _)| summed != result || *selection != selected);
        let &mut (.., (cost, contribution)) = self.sums.get_or_insert_with(|| {
            let splats = ranked.iter().filter(|splat| selected.contains(splat.index));
            let sums = splats.fold((0, 0.0), |sums, splat| (sums.0 + splat.cost, sums.1 + splat.contribution));
            (result.clone(), selected, sums)
        });
        widgets::figure(ui, "Their share of the cost", format::percent(cost as f64 / region.total_cost.max(1) as f64));
        let total_contribution = region.total_contribution.max(f64::MIN_POSITIVE);
        widgets::figure(ui, "Their share of the picture", format::percent(contribution / total_contribution));

        RANKS.header(ui);
        table::scrolled(ui, ranked.len(), (rows.bottom - ui.cursor().top()).min(255.0), |ui, ranks| {
            for rank in ranks {
                let SplatCost { index, cost, contribution } = ranked[rank];
                let cells =
                    [(rank + 1).to_string(), index.to_string(), format::count(cost), format!("{contribution:.3}")];
                rows.interact(&RANKS.row(ui, "Rank", cells, theme::TEXT, rows.selected.contains(index)), (index, true));
            }
        });
    }
}
