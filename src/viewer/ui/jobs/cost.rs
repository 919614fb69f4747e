//! Why is it slow here? The tile lists, the ranking of a region, and what hiding splats saves.

use egui::{Align2, Button, Stroke, Ui, vec2};
use egui_plot::{Bar, BarChart};

use crate::viewer::state::State;
use crate::viewer::studies::{Answer, Saving, Subject, TileCounts};
use crate::viewer::ui::{format, help, plots, theme, widgets};

pub(super) fn show(ui: &mut Ui, state: &mut State, wants_region: &mut bool) {
    state.studies.shows_cost = true;
    ui.scope(|ui| {
        // Until the camera rests, they are of an earlier view.
        ui.multiply_opacity(if state.studies.tiles.fresh().is_some() { 1.0 } else { 0.4 });
        histogram(ui, state.studies.tiles.value.as_ref());
    });
    ui.horizontal(|ui| {
        if ui.button("Jump to the worst tile").clicked() {
            state.study(Subject::WorstTile);
        }
        ui.checkbox(&mut state.settings.tile_grid, "Tile grid").on_hover_text("While it is on, a click chooses a tile");
    });
    ui.horizontal(|ui| {
        let button = ui.add(Button::new("Rank a region").selected(*wants_region));
        *wants_region ^= button.on_hover_text(help::in_local_keys(ui, "Or drag with Ctrl held")).clicked();
        if ui.button("Rank the whole view").clicked()
            && let Some(camera) = state.studied_camera()
        {
            state.study(Subject::Region([0, 0, camera.width, camera.height]));
        }
    });
    let mut is_frozen = state.scene.as_ref().is_some_and(|open| open.frozen().is_some());
    if ui.checkbox(&mut is_frozen, "Freeze the camera and step outside").changed() {
        state.toggle_freeze();
    }
    hiding(ui, state);
}

fn histogram(ui: &mut Ui, tiles: Option<&TileCounts>) {
    const BINS: u32 = 40;
    let (counts, width) = tiles.map(|tiles| tiles.histogram(BINS)).unwrap_or_default();
    let notes = [
        (Align2::LEFT_TOP, "tiles, on a log scale".into()),
        (Align2::LEFT_BOTTOM, "0".into()),
        (Align2::CENTER_BOTTOM, "length of list".into()),
        (Align2::RIGHT_BOTTOM, format::count((BINS * width).into())),
    ];
    // On a plain scale the few long lists, which are the ones that matter, would not show.
    let heights: Vec<f64> = counts.iter().map(|&count| f64::from(count).ln_1p()).collect();
    plots::show(ui, "Tile list lengths", vec2(ui.available_width(), 84.0), &notes, |plot| {
        plot.set_plot_bounds_x(-0.5..=f64::from(BINS) - 0.5);
        plot.set_plot_bounds_y(0.0..=heights.iter().copied().fold(1.0, f64::max));
        let bar = |(&height, bin): (&f64, u32)| Bar::new(bin.into(), height).width(0.8).fill(theme::ACCENT);
        plot.bar_chart(BarChart::new(
            "tiles",
            heights.iter().zip(0..).map(bar).map(|bar| bar.stroke(Stroke::NONE)).collect(),
        ));
    });
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        for (name, length) in
            [("Median list", tiles.map(TileCounts::median)), ("Longest list", tiles.map(TileCounts::longest))]
        {
            widgets::figure(ui, name, length.map_or("…".into(), |length| format::count(length.into())));
        }
    });
}

fn hiding(ui: &mut Ui, state: &mut State) {
    let Some(open) = state.scene.as_mut().filter(|open| open.hiding.can_undo() || open.hiding.can_redo()) else {
        return;
    };
    let (hiding, cameras) = (&mut open.hiding, open.cameras.len());
    let count = hiding.count();
    widgets::figure(ui, "Hidden", format::count(count as u64));
    ui.horizontal(|ui| {
        if ui.add_enabled(hiding.can_undo(), Button::new("Undo")).clicked() {
            hiding.undo();
        }
        if ui.add_enabled(hiding.can_redo(), Button::new("Redo")).clicked() {
            hiding.redo();
        }
        if ui.add_enabled(count > 0, Button::new("Show all")).clicked() {
            hiding.show_all();
        }
    });
    if count == 0 {
        return;
    }
    let studies = &mut state.studies;
    saving(ui, "In this view", "PSNR from before", &studies.saving);
    if studies.wants_dataset_saving {
        saving(ui, &format!("Over {cameras} cameras"), "worst camera's PSNR", &studies.dataset_saving);
    }
    if cameras > 0 {
        ui.checkbox(&mut studies.wants_dataset_saving, "Measure over all cameras");
    }
    if ui.button("Save what is left…").clicked() {
        state.prompt_to_save_hiding();
    }
}

fn saving(ui: &mut Ui, place: &str, change: &str, answer: &Answer<Saving>) {
    let time = answer.fresh().map_or("…".into(), |&Saving { milliseconds: [all, left], noise, .. }| {
        let (change, verdict) = ((all - left).abs(), if left < all { "saved" } else { "lost" });
        let clear = format!("{} {verdict} ({:.0}%)", format::milliseconds(change), 100.0 * change / all);
        if change > noise { clear } else { "no clear time saved".into() }
    });
    let psnr = answer.fresh().map_or("…".into(), |saving| format::psnr(saving.worst));
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        widgets::figure(ui, place, time);
        widgets::figure(ui, &format!("   {change}"), psnr);
        widgets::progress(ui, place, answer.progress.filter(|&share| share > 0.0));
        if answer.progress.is_some() {
            ui.request_repaint_after(widgets::PROGRESS_INTERVAL);
        }
    });
}
