//! The Profile tab: what hiding saves, the tile lists, the ranking of splats, and the frame's figures.

use egui::{Align2, RichText, Sides, Stroke, Ui, vec2};
use egui_plot::{Bar, BarChart};

use super::{figures, measured_view};
use crate::analysis::{Savings, TileCounts};
use crate::viewer::commands::{CameraCommand, Command};
use crate::viewer::measurements::{Measured, TableKind};
use crate::viewer::open_scene::OpenScene;
use crate::viewer::state::State;
use crate::viewer::ui::action::Action;
use crate::viewer::ui::output::Output;
use crate::viewer::ui::widgets::Explained;
use crate::viewer::ui::{actions, export, format, plots, theme, widgets};

/// The name of the time, what it is of, and the name of the PSNR.
const THIS_VIEW: [&str; 3] = ["GPU time", "A frame of that view in colour", "PSNR from before"];
const ALL_CAMERAS: [&str; 3] =
    ["mean GPU time", "The mean over the dataset's cameras, each at its photo's full size", "lowest PSNR"];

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
    widgets::hint(
        ui,
        "Under Render, the view “tested” maps the cost. A ranking is of this view alone; Prune, under Edit, weighs all cameras.",
    );
    ui.separator();
    let title = if open.frozen().is_some() { "Tile lists of the frozen camera" } else { "Tile lists" };
    widgets::heading(ui, title, "Each 16×16 tile of the picture has a list of the splats that may touch it");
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
        if open.frozen().is_some() {
            ui.label(RichText::new("These are of the view from outside.").small().color(theme::WARNING));
        }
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
            (
                "Longest list",
                "It need not be the worst tile's, since a tile stops reading its list once it is opaque",
                tiles.map(TileCounts::longest),
            ),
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
    savings(ui, measured_view(state), THIS_VIEW, &state.results.savings);
    let mut over_dataset = state.requests.dataset_savings;
    if over_dataset {
        let title = format!("Over {} cameras", format::count(cameras));
        savings(ui, &title, ALL_CAMERAS, &state.results.dataset_savings);
        worst_camera(ui, open, &state.results.dataset_savings, out);
    } else {
        ui.label(RichText::new("Other views may lose more.").small().color(theme::WARNING));
    }
    let checkbox = ui.add_enabled(cameras > 0, egui::Checkbox::new(&mut over_dataset, "Measure over all cameras"));
    if checkbox.explained("A splat that is wasted here may be needed from another of the dataset's cameras").changed() {
        out.send(Command::MeasureDatasetSavings(over_dataset));
    }
    Action::buttons(ui, &[actions::UNDO, actions::SHOW_ALL, actions::SAVE_SCENE], state, out);
    widgets::hint(ui, "Undo and redo to see the change. The CSV under Figures has these numbers.");
}

fn worst_camera(ui: &mut Ui, open: &OpenScene, result: &Measured<Savings>, out: &mut Output) {
    let Some(index) = result.fresh().filter(|it| it.worst.psnr.is_some()).map(|it| it.worst_shot) else { return };
    let Some(camera) = open.cameras.get(index) else { return };
    let link = |ui: &mut Ui| ui.link(RichText::new(format!("go to camera {index}")).color(theme::ACCENT));
    let (_, link) = Sides::new().height(15.0).show(ui, |ui| ui.weak("   where it is lowest"), link);
    if link.explained(format!("Look through {}, whose picture has changed most", camera.name)).clicked() {
        out.camera(CameraCommand::Choose(index));
    }
}

fn savings(ui: &mut Ui, title: &str, [time_name, timed, psnr_name]: [&str; 3], result: &Measured<Savings>) {
    let verdict =
        result.fresh().map_or("measuring…".into(), |&Savings { milliseconds: [all, left], noise, .. }| {
            let (change, verdict) = ((all - left).abs(), if left < all { "saved" } else { "lost" });
            let clear = format!("{} {verdict} ({})", format::milliseconds(change), format::percent(change / all));
            if change > noise { clear } else { "within the noise".into() }
        });
    let times = result.fresh().map(|it| it.milliseconds.map(format::milliseconds));
    let times = times.map_or("…".into(), |[all, left]| format!("{left}, from {all}"));
    let psnr = RichText::new(result.fresh().map_or("…".into(), |savings| format::psnr(savings.worst)));
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        let meaning = "What hiding saves of a frame's time. Each frame is timed several times, and a change that is \
                       smaller than the spread of those times is noise";
        widgets::figure(ui, title, meaning, verdict);
        let meaning = format!("{timed}: without the hidden splats, and with them");
        widgets::figure(ui, &format!("   {time_name}"), &meaning, times);
        let noise = result.fresh().map_or("…".into(), |it| format!("±{}", format::milliseconds(it.noise)));
        widgets::figure(
            ui,
            "   noise",
            "The spread of the times. A change that is not well above it may be chance",
            noise,
        );
        let entries = result.fresh().map(|it| it.tile_entries).map_or("…".into(), |[all, left]| {
            format!("{} fewer", format::percent(all.saturating_sub(left) as f64 / all.max(1) as f64))
        });
        let meaning = "How much shorter the tile lists are. It is a count of the work saved, so it has no noise";
        widgets::figure(ui, "   tile entries", meaning, entries);
        let meaning = format!("How close the picture stays to that with nothing hidden. {}", widgets::AMBER_PSNR);
        let psnr = psnr.color(widgets::psnr_color(result.fresh().and_then(|it| it.worst.psnr)));
        widgets::figures(ui, &format!("   {psnr_name}"), &meaning, [psnr].into_iter());
        widgets::progress(ui, title, result.progress.filter(|&fraction| fraction > 0.0));
        if result.progress.is_some() {
            ui.request_repaint_after(widgets::PROGRESS_INTERVAL);
        }
    });
}
