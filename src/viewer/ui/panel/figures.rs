//! The counts, memory and times of the picture on the screen.

use egui::{Align2, RichText, Stroke, Ui, Vec2};
use egui_plot::{Bar, BarChart};

use crate::detail::{Quality, Resolution};
use crate::viewer::measurements::{Stats, TableKind};
use crate::viewer::open_scene::OpenScene;
use crate::viewer::state::State;
use crate::viewer::ui::output::Output;
use crate::viewer::ui::{export, format, plots, theme, widgets};

pub(super) fn show(ui: &mut Ui, open: &OpenScene, state: &State, out: &mut Output) {
    let (stats, kind) = (&state.stats, if open.scene().is_mesh() { "Triangles" } else { "Splats" });
    ui.spacing_mut().item_spacing.y = 3.0;
    widgets::figure(
        ui,
        &format!("{kind} loaded"),
        "All that the scene has",
        format::count(open.scene().total_len() as u64),
    );
    let Some(first) = stats.sides.first() else { return };
    if stats.reduced_to.is_some() {
        widgets::figure(
            ui,
            "Splats drawn",
            "Those that the budget chose, merged ones among them",
            format::count(first.drawn_splats),
        );
    }
    widgets::figure(
        ui,
        &format!("{kind} visible"),
        "Those that reach the picture",
        format::count(first.visible_splats),
    );
    widgets::figure(
        ui,
        &at("Tile entries", stats),
        "The total length of the tile lists",
        format::count(first.tile_entries),
    );
    widgets::figure(
        ui,
        "Scene on the GPU",
        "The GPU memory of the splats and their levels of detail",
        format::bytes(stats.scene_bytes),
    );
    widgets::figure(ui, "Frame on the GPU", "The GPU memory that drawing them takes", format::bytes(stats.frame_bytes));
    ui.add_space(6.0);
    if state.heatmap().is_some() {
        ui.label(RichText::new("These times include the heatmap's work.").small().color(theme::WARNING));
    }
    stage_times(ui, stats);
    export::buttons(ui, TableKind::Figures, None, state, out);
    ui.add_space(6.0);
    frame_times(ui, stats);
    export::buttons(ui, TableKind::FrameTimes, None, state, out);
}

fn meaning_of(stage: &str) -> &'static str {
    match stage {
        "survey" => "Bounding each tile's rays, under a lens that bends them",
        "project" => "Finding the visible splats, with their outlines and colours",
        "bin" => "Listing the splats of each group of tiles",
        "sort" | "merge" => "Sorting those lists by depth",
        "count" | "scan" | "fill" => "Making each tile's own list",
        "schedule" => "Putting the tiles with long lists first",
        "rasterize" => "Testing and blending the splats at each pixel",
        _ => "Comparing with the exact order, for the heatmap",
    }
}

/// Names a figure so that one of a lowered resolution or detail is not taken for a full frame's.
fn at(name: &str, stats: &Stats) -> String {
    match (stats.quality.resolution(), stats.reduced_to) {
        (Resolution::FULL, None) => name.into(),
        (Resolution::FULL, Some(share)) => format!("{name} at {}", format::detail(share)),
        (resolution, _) => format!("{name} at {:.0}%", 100.0 * resolution.fraction()),
    }
}

fn frame_times(ui: &mut Ui, stats: &Stats) {
    let Some(&(latest, _)) = stats.frame_times.back() else { return };
    let slowest = stats.frame_times.iter().map(|frame| frame.0).fold(0.0, f64::max);
    widgets::figure(ui, &at("Frame time", stats), "The GPU's time for the last picture", format::milliseconds(latest));
    let bar = |(&(time, quality), age): (&(f64, Quality), i32)| {
        let color = if quality == Quality::FULL { theme::SELECTED } else { theme::WEAK.gamma_multiply(0.4) };
        Bar::new(-f64::from(age), time).width(1.0).fill(color)
    };
    let bars = stats.frame_times.iter().rev().zip(0..).map(bar).map(|bar| bar.stroke(Stroke::NONE)).collect();
    let notes = [(Align2::LEFT_TOP, format!("peak {}", format::milliseconds(slowest)))];
    plots::show(
        ui,
        ("Frame times", "The latest frames. Grey ones had less detail or resolution"),
        Vec2::new(ui.available_width(), 50.0),
        &notes,
        |plot| {
            plot.set_plot_bounds_x(0.5 - Stats::HISTORY as f64..=0.5);
            plot.set_plot_bounds_y(0.0..=slowest.max(1e-3));
            plot.bar_chart(BarChart::new("frame time", bars));
        },
    );
}

/// A column of GPU times for each order.
fn stage_times(ui: &mut Ui, stats: &Stats) {
    let mut names: Vec<&str> = Vec::new();
    for &(name, _) in stats.sides.iter().flat_map(|side| &side.stages) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    if names.is_empty() {
        ui.weak("The adapter gave no times for the stages.");
        return;
    }
    widgets::figures(
        ui,
        &at("GPU time", stats),
        "By the stages of a frame",
        stats.sides.iter().map(|side| RichText::new(side.order.to_string()).weak()),
    );
    for name in names {
        let times = stats.sides.iter().map(|side| {
            let times = side.stages.iter().filter(|stage| stage.0 == name).map(|stage| stage.1);
            RichText::new(times.reduce(|a, b| a + b).map_or("–".into(), format::milliseconds))
        });
        widgets::figures(ui, &format!("   {name}"), meaning_of(name), times);
    }
}
