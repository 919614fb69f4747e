//! The splats of a region, ranked.

use std::sync::Arc;

use by_address::ByAddress;
use egui::{TextStyle, Ui};

use super::rows::{INDEX, Rows};
use crate::analysis::{Inspection, Ranking, RegionInspection};
use crate::viewer::measurements::Inspected;
use crate::viewer::ui::table::{self, Column, Table};
use crate::viewer::ui::widgets::{self, NumberSlider};
use crate::viewer::ui::{format, theme};
use crate::{IndexSet, SplatCost};

const COST: &str = "At how many of the region's pixels the splat was tested. That is where a frame's time goes";
const CONTRIBUTION: &str = "How much of the region the splat makes: the sum of its weights there, in pixels. What it adds outside is not counted";
const WASTE: &str =
    "Cost ÷ (contribution + 1/255), inside the region. The rest of the picture, and other views, may need these splats";
const COLUMNS: [Column; 4] =
    [("rank", "Its place in this ranking", 56.0), INDEX, ("cost", COST, 64.0), ("contribution", CONTRIBUTION, 74.0)];
/// How many splats a new ranking selects.
const FIRST_SELECTED: usize = 10;

type Measurement = ByAddress<Arc<(Inspected, Inspection)>>;
type Selection = ByAddress<Arc<IndexSet>>;

#[derive(Default)]
pub(super) struct RegionList {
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
        ranking: &mut Ranking,
        rows: &mut Rows<'_>,
    ) {
        let rankings = [
            (Ranking::Cost, "cost", COST),
            (Ranking::Contribution, "contribution", CONTRIBUTION),
            (Ranking::Waste, "waste", WASTE),
        ];
        let before = *ranking;
        ui.label("Rank by");
        widgets::choice(ui, "Rank by", ranking, &rankings);
        ui.scope(|ui| {
            // The longest hint's, so that what is below stays in place.
            ui.set_min_height(2.0 * ui.text_style_height(&TextStyle::Small).ceil());
            widgets::hint(ui, &format!("{}.", rankings[*ranking as usize].2));
        });
        let ranked = region.ranked(*ranking);
        let first = |count| ranked.iter().take(count).map(|splat| splat.index);
        rows.select_if(is_new, first(FIRST_SELECTED));
        if ranked.is_empty() {
            ui.label("Nothing is drawn there.");
            return;
        }
        let (mut count, suffix) = (rows.selected.len(), format!(" of {}", format::count(ranked.len() as u64)));
        let slider = NumberSlider::new(
            "Select the first",
            "Selects this many splats from the top of the list",
            &mut count,
            0..=ranked.len(),
        )
        .logarithmic()
        .suffix(&suffix)
        .show(ui);
        rows.select_if(slider.changed() || *ranking != before, first(count));

        let selected = ByAddress(Arc::clone(rows.selected));
        self.sums.take_if(|(summed, selection, _)| summed != result || *selection != selected);
        let &mut (.., (cost, contribution)) = self.sums.get_or_insert_with(|| {
            let splats = ranked.iter().filter(|splat| selected.contains(splat.index));
            let sums = splats.fold((0, 0.0), |sums, splat| (sums.0 + splat.cost, sums.1 + splat.contribution));
            (result.clone(), selected, sums)
        });
        widgets::figure(
            ui,
            "Their share of the region's cost",
            "What the selected splats take of the region's tests",
            format::percent(cost as f64 / region.total_cost.max(1) as f64),
        );
        let total_contribution = region.total_contribution.max(f64::MIN_POSITIVE);
        widgets::figure(
            ui,
            "Their share of the region's colour",
            "What the selected splats make of the region's colours",
            format::percent(contribution / total_contribution),
        );

        let ranks = Table::new(&COLUMNS, ui.available_width());
        ranks.header(ui);
        let top = (*ranking != before).then_some(0);
        table::scrolled_to(ui, ranked.len(), rows.bottom - ui.cursor().top(), top, |ui, shown| {
            for rank in shown {
                let SplatCost { index, cost, contribution } = ranked[rank];
                let cells = [
                    format::count(rank as u64 + 1),
                    index.to_string(),
                    format::count(cost),
                    format::number(contribution),
                ];
                rows.interact(
                    &ranks.row(ui, "Rank", &cells, theme::TEXT, rows.selected.contains(index)),
                    (index, true),
                );
            }
        });
    }
}
