//! The bar under the picture: a heatmap's legend, a comparison's figures, the cost of the edits, or else how to move.

use egui::{Margin, Panel, RichText, ScrollArea, TextWrapMode, Ui};

use super::action::in_local_keys;
use super::legend::Legend;
use super::output::Output;
use super::widgets::Explained;
use super::{actions, format, publishing, theme, widgets};
use crate::selection::Shown;
use crate::viewer::layout::INFO_BAR_HEIGHT;
use crate::viewer::settings::Against;
use crate::viewer::state::State;
use crate::{Difference, Order, View};

pub(super) fn show(ui: &mut Ui, state: &State, out: &mut Output) {
    let bar = Panel::bottom("info bar").exact_size(INFO_BAR_HEIGHT).resizable(false);
    bar.frame(theme::bar(Margin::symmetric(theme::GAP as i8, 4))).show(ui, |ui| {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        let look = state.stats.sides.first().map(|_| state.look(state.heatmap().map_or(View::Color, |it| it.view)));
        let legend = look.and_then(|look| Legend::of(look, state.side_names().is_some()));
        ScrollArea::horizontal().show(ui, |ui| {
            ui.horizontal_top(|ui| {
                ui.spacing_mut().item_spacing.x = 14.0;
                legend.into_iter().for_each(|legend| heatmap(ui, legend, state));
                match state.stats.difference {
                    Some(difference) => comparison(ui, difference, state, out),
                    None if legend.is_some() && state.shows_editing() => {
                        widgets::hint(ui, "The size and the PSNR of the edits\nshow here in the view “color”.")
                    }
                    None if legend.is_some() => {}
                    None => match &state.scene {
                        Some(open) if state.shows_editing() && Shown::check(open.scene()).is_ok() => {
                            publishing::running_line(ui, open, state, out)
                        }
                        Some(_) => gestures(ui),
                        None => {}
                    },
                }
            });
        });
    });
}

fn gestures(ui: &mut Ui) {
    ui.vertical(|ui| {
        ui.spacing_mut().item_spacing.y = 4.0;
        ui.add_space(3.0);
        widgets::hint(ui, "Drag to orbit   ·   Right drag to look around   ·   Wheel to move in   ·   W A S D to fly");
        widgets::hint(
            ui,
            &in_local_keys(
                ui,
                "Click a pixel to inspect it   ·   Ctrl + drag to rank a region's splats   ·   F1 for all controls",
            ),
        );
    });
}

/// Says so, if the figures of the picture on the screen are not those of the whole scene.
fn note_on_detail(state: &State) -> Option<RichText> {
    let preview = state.scene.as_ref().filter(|open| open.is_preview).map(|_| "measured on a preview".into());
    let note = preview.or(state.stats.reduced_to.map(|share| format!("measured at {}", format::detail(share))));
    note.map(|note| RichText::new(note).small().color(theme::WARNING))
}

fn heatmap(ui: &mut Ui, legend: Legend, state: &State) {
    let view = if let Legend::Heatmap(heatmap) = legend { heatmap.view } else { return legend.show(ui, None) };
    let probed = state.stats.value_at_cursor.filter(|&(of, _)| of == view && state.pointer.position.is_some());
    let values = probed.as_ref().map(|(_, values)| &values[..view.channels()]);
    legend.show(ui, values.and_then(|values| values.iter().copied().reduce(f64::max)));
    let text = values.map(|values| Vec::from_iter(values.iter().map(|&value| format::value(view, value))).join(", "));
    let width = if view.channels() == 1 { 64.0 } else { 160.0 };
    let meaning = "The value of the pixel under the pointer";
    widgets::text_readout(ui, "At the cursor", meaning, width, text.unwrap_or("–".into()));
    if state.stats.difference.is_none() && view != View::Level {
        note_on_detail(state).map(|note| ui.label(note));
    }
}

fn comparison(ui: &mut Ui, difference: Difference, state: &State, out: &mut Output) {
    let other = match state.stats.against {
        Against::Order if state.stats.sides.iter().any(|side| side.order == Order::Exact) => "exact",
        Against::Order => "the other order",
        Against::Sort => "the earlier sort",
        Against::Scene => "the second scene",
        Against::Photo => "the photo",
    };
    let meaning =
        "Peak signal-to-noise ratio of the colours. Higher is closer, and above 40 dB few can see a difference";
    widgets::text_readout(ui, &format!("PSNR from {other}"), meaning, 60.0, format::psnr(difference));
    let ssim = state.results.ssim.fresh().map_or("…".into(), |&ssim| format::number(ssim));
    widgets::text_readout(ui, "SSIM", "Structural similarity, which is 1 for equal pictures", 44.0, ssim);
    let meaning = "The share of all pixels, the background included, with a channel more than 1 of 255 off";
    widgets::text_readout(ui, "Pixels that differ", meaning, 60.0, format::percent(difference.differing_pixels));
    let largest = RichText::new(format!("{} of 255", difference.max_error)).color(theme::ACCENT);
    let link =
        widgets::readout(ui, "Largest error", "The largest difference in any channel", 60.0, |ui| ui.link(largest));
    if link.explained("Inspect that pixel").clicked() {
        actions::WORST_PIXEL.perform(state, out);
    }
    note_on_detail(state).map(|note| ui.label(note));
}
