//! Why is it slow here? The tile lists, the ranking of a region, and what hiding splats saves.

use egui::{Align2, Button, Stroke, Ui, vec2};
use egui_plot::{Bar, BarChart};

use crate::analysis::{Savings, Target, TileCounts};
use crate::document::Edit;
use crate::viewer::commands::{CameraCommand, Command};
use crate::viewer::measurements::Measured;
use crate::viewer::state::State;
use crate::viewer::ui::output::Output;
use crate::viewer::ui::{format, help, plots, theme, widgets};

pub(super) fn show(ui: &mut Ui, state: &State, out: &mut Output, wants_region: &mut bool) {
    ui.scope(|ui| {
        // Until the camera rests, they are of an earlier view.
        ui.multiply_opacity(if state.results.tiles.fresh().is_some() { 1.0 } else { 0.4 });
        histogram(ui, state.results.tiles.latest());
    });
    ui.horizontal(|ui| {
        if ui.button("Jump to the worst tile").clicked() {
            out.inspect(state, Target::WorstTile);
        }
        ui.checkbox(&mut out.settings.tile_grid, "Tile grid").on_hover_text("While it is on, a click chooses a tile");
    });
    ui.horizontal(|ui| {
        let button = ui.add(Button::new("Rank a region").selected(*wants_region));
        *wants_region ^= button.on_hover_text(help::in_local_keys(ui, "Or drag with Ctrl held")).clicked();
        if ui.button("Rank the whole view").clicked()
            && let Some(camera) = state.inspected_camera()
        {
            out.inspect(state, Target::Region([0, 0, camera.width, camera.height]));
        }
    });
    let mut is_frozen = state.scene.as_ref().is_some_and(|open| open.frozen().is_some());
    if ui.checkbox(&mut is_frozen, "Freeze the camera and step outside").changed() {
        out.camera(CameraCommand::ToggleFreeze);
    }
    edits(ui, state, out);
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

fn edits(ui: &mut Ui, state: &State, out: &mut Output) {
    let Some(open) = state.scene.as_ref().filter(|open| open.document.can_undo() || open.document.can_redo()) else {
        return;
    };
    let (document, cameras) = (&open.document, open.cameras.len());
    let count = document.hidden().len();
    widgets::figure(ui, "Hidden", format::count(count as u64));
    ui.horizontal(|ui| {
        for (name, is_enabled, command) in [
            ("Undo", document.can_undo(), Command::Undo),
            ("Redo", document.can_redo(), Command::Redo),
            ("Show all", count > 0, Command::Edit(Edit::SetHidden(Default::default()))),
        ] {
            out.commands.extend(ui.add_enabled(is_enabled, Button::new(name)).clicked().then_some(command));
        }
    });
    if count == 0 {
        return;
    }
    savings(ui, "In this view", "PSNR from before", &state.results.savings);
    let mut over_dataset = state.requests.dataset_savings;
    if over_dataset {
        savings(ui, &format!("Over {cameras} cameras"), "worst camera's PSNR", &state.results.dataset_savings);
    }
    if cameras > 0 && ui.checkbox(&mut over_dataset, "Measure over all cameras").changed() {
        out.send(Command::MeasureDatasetSavings(over_dataset));
    }
    if ui.button("Save what is left…").clicked() {
        out.ask_to_save_edits(state);
    }
}

fn savings(ui: &mut Ui, title: &str, change: &str, result: &Measured<Savings>) {
    let time = result.fresh().map_or("…".into(), |&Savings { milliseconds: [all, left], noise, .. }| {
        let (change, verdict) = ((all - left).abs(), if left < all { "saved" } else { "lost" });
        let clear = format!("{} {verdict} ({:.0}%)", format::milliseconds(change), 100.0 * change / all);
        if change > noise { clear } else { "no clear time saved".into() }
    });
    let psnr = result.fresh().map_or("…".into(), |savings| format::psnr(savings.worst));
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        widgets::figure(ui, title, time);
        widgets::figure(ui, &format!("   {change}"), psnr);
        widgets::progress(ui, title, result.progress.filter(|&fraction| fraction > 0.0));
        if result.progress.is_some() {
            ui.request_repaint_after(widgets::PROGRESS_INTERVAL);
        }
    });
}
