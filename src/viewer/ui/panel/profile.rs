//! The Profile tab: what hiding saves, the tile lists, the ranking of splats, and the frame's figures.

use egui::{Align2, Stroke, Ui, vec2};
use egui_plot::{Bar, BarChart};

use super::figures;
use crate::analysis::{Savings, TileCounts};
use crate::viewer::commands::Command;
use crate::viewer::measurements::{Measured, TableKind};
use crate::viewer::open_scene::OpenScene;
use crate::viewer::state::State;
use crate::viewer::ui::action::Action;
use crate::viewer::ui::output::Output;
use crate::viewer::ui::widgets::Explained;
use crate::viewer::ui::{actions, export, format, plots, theme, widgets};

pub(super) fn show(ui: &mut Ui, open: &OpenScene, state: &State, out: &mut Output) {
    if !open.document.hidden().is_empty() {
        hidden(ui, open, state, out);
        ui.separator();
    }
    widgets::heading(
        ui,
        "Costly splats",
        "Rank the splats by the time that they take, and hide those that give little for it",
    );
    Action::buttons(ui, &[actions::RANK_REGION, actions::RANK_VIEW], state, out);
    widgets::hint(ui, "Under Render, the view “tested” maps the cost.");
    ui.separator();
    widgets::heading(ui, "Tile lists", "Each 16×16 tile of the picture has a list of the splats that may touch it");
    ui.scope(|ui| {
        // Until the camera rests, they are of an earlier view.
        ui.multiply_opacity(if state.results.tiles.fresh().is_some() { 1.0 } else { 0.4 });
        histogram(ui, state.results.tiles.latest());
    });
    export::buttons(ui, TableKind::ListLengths, None, state, out);
    ui.horizontal(|ui| {
        actions::WORST_TILE.button(ui, state, out);
        actions::TILE_GRID.checkbox(ui, state, out);
    });
    actions::FREEZE.checkbox(ui, state, out);
    widgets::section(ui, "Figures", "The counts, memory and times of the picture on the screen", out, |ui, out| {
        figures::show(ui, open, state, out)
    });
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
    plots::show(
        ui,
        ("Tile list lengths", "How many tiles have a list of each length. The few at the right hold up the frame"),
        vec2(ui.available_width(), 84.0),
        &notes,
        |plot| {
            plot.set_plot_bounds_x(-0.5..=f64::from(BINS) - 0.5);
            plot.set_plot_bounds_y(0.0..=heights.iter().copied().fold(1.0, f64::max));
            let bar = |(&height, bin): (&f64, u32)| Bar::new(bin.into(), height).width(0.8).fill(theme::ACCENT);
            plot.bar_chart(BarChart::new(
                "tiles",
                heights.iter().zip(0..).map(bar).map(|bar| bar.stroke(Stroke::NONE)).collect(),
            ));
        },
    );
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        for (name, meaning, length) in [
            ("Median list", "Of the tiles that are not empty", tiles.map(TileCounts::median)),
            ("Longest list", "That of the worst tile", tiles.map(TileCounts::longest)),
        ] {
            widgets::figure(ui, name, meaning, length.map_or("…".into(), |length| format::count(length.into())));
        }
    });
}

fn hidden(ui: &mut Ui, open: &OpenScene, state: &State, out: &mut Output) {
    let (count, cameras) = (format::count(open.document.hidden().len() as u64), open.cameras.len() as u64);
    widgets::heading(
        ui,
        &format!("Hidden splats: {count}"),
        "They are left out of the picture, and of the scene if you save it",
    );
    savings(ui, "In this view", "PSNR from before", &state.results.savings);
    let mut over_dataset = state.requests.dataset_savings;
    if over_dataset {
        let title = format!("Over {} cameras", format::count(cameras));
        savings(ui, &title, "worst camera's PSNR", &state.results.dataset_savings);
    }
    if !over_dataset {
        ui.label(egui::RichText::new("Other views may lose more.").small().color(theme::WARNING));
    }
    let checkbox = ui.add_enabled(cameras > 0, egui::Checkbox::new(&mut over_dataset, "Measure over all cameras"));
    if checkbox.explained("A splat that is wasted here may be needed from another of the dataset's cameras").changed() {
        out.send(Command::MeasureDatasetSavings(over_dataset));
    }
    Action::buttons(ui, &[actions::UNDO, actions::SHOW_ALL, actions::SAVE_SCENE], state, out);
    widgets::hint(ui, "Undo and redo to see the change.");
}

fn savings(ui: &mut Ui, title: &str, change: &str, result: &Measured<Savings>) {
    let time = result.fresh().map_or("measuring…".into(), |&Savings { milliseconds: [all, left], noise, .. }| {
        let (change, verdict) = ((all - left).abs(), if left < all { "saved" } else { "lost" });
        let clear = format!("{} {verdict} ({})", format::milliseconds(change), format::percent(change / all));
        if change > noise { clear } else { "no clear time saved".into() }
    });
    let psnr = result.fresh().map_or("…".into(), |savings| format::psnr(savings.worst));
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        let times = result.fresh().map(|it| it.milliseconds.map(format::milliseconds));
        widgets::figure(ui, title, "The GPU time of a frame, against that with nothing hidden", time);
        let times = times.map_or("…".into(), |[all, left]| format!("{left}, from {all}"));
        widgets::figure(ui, "   GPU time", "The GPU time without the hidden splats, and with them", times);
        widgets::figure(
            ui,
            &format!("   {change}"),
            "How close the picture stays to that with nothing hidden. Above 40 dB few can see a difference",
            psnr,
        );
        widgets::progress(ui, title, result.progress.filter(|&fraction| fraction > 0.0));
        if result.progress.is_some() {
            ui.request_repaint_after(widgets::PROGRESS_INTERVAL);
        }
    });
}
