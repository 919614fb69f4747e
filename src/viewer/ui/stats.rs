//! Counts, times and memory: in the panel, and in brief on the status line.

use egui::{Align2, Button, Frame, Label, Margin, RichText, Sides, Stroke, Ui, Vec2};
use egui_plot::{Bar, BarChart};

use super::output::Output;
use super::{format, plots, theme, widgets};
use crate::detail::{Quality, Resolution};
use crate::viewer::commands::Command;
use crate::viewer::measurements::Stats;
use crate::viewer::state::State;

pub(super) fn show(ui: &mut Ui, state: &State) {
    let (Some(open), stats) = (&state.scene, &state.stats) else { return };
    ui.spacing_mut().item_spacing.y = 3.0;
    let kind = primitives(state);
    widgets::figure(ui, &format!("{kind} loaded"), format::count(open.scene().total_len() as u64));
    let Some(first) = stats.sides.first() else { return };
    if stats.reduced_to.is_some() {
        widgets::figure(ui, "Splats drawn", format::count(first.drawn_splats));
    }
    widgets::figure(ui, &format!("{kind} visible"), format::count(first.visible_splats));
    widgets::figure(ui, &at("Tile entries", stats), format::count(first.tile_entries));
    widgets::figure(ui, "Scene memory", format::bytes(stats.scene_bytes));
    widgets::figure(ui, "Frame memory", format::bytes(stats.frame_bytes));
    ui.add_space(6.0);
    frame_times(ui, stats);
    ui.add_space(6.0);
    stage_times(ui, stats);
}

fn primitives(state: &State) -> &'static str {
    if state.scene.as_ref().is_some_and(|open| open.scene().is_mesh()) { "Triangles" } else { "Splats" }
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
    widgets::figure(ui, &at("Frame time", stats), format::milliseconds(latest));
    let bar = |(&(time, quality), age): (&(f64, Quality), i32)| {
        let color = if quality == Quality::FULL { theme::SELECTED } else { theme::WEAK.gamma_multiply(0.4) };
        Bar::new(-f64::from(age), time).width(1.0).fill(color)
    };
    let bars = stats.frame_times.iter().rev().zip(0..).map(bar).map(|bar| bar.stroke(Stroke::NONE)).collect();
    let notes = [(Align2::LEFT_TOP, format!("peak {}", format::milliseconds(slowest)))];
    plots::show(ui, "Frame times", Vec2::new(ui.available_width(), 50.0), &notes, |plot| {
        plot.set_plot_bounds_x(0.5 - Stats::HISTORY as f64..=0.5);
        plot.set_plot_bounds_y(0.0..=slowest.max(1e-3));
        plot.bar_chart(BarChart::new("frame time", bars));
    });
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
        stats.sides.iter().map(|side| RichText::new(side.order.to_string()).weak()),
    );
    for name in names {
        let times = stats.sides.iter().map(|side| {
            let times = side.stages.iter().filter(|stage| stage.0 == name).map(|stage| stage.1);
            RichText::new(times.reduce(|a, b| a + b).map_or("–".into(), format::milliseconds))
        });
        widgets::figures(ui, &format!("   {name}"), times);
    }
}

fn activities(state: &State) -> impl Iterator<Item = String> {
    let Stats { compiling, progress, quality, reduced_to, is_streaming, .. } = state.stats;
    let resolution = quality.resolution();
    let all = [
        compiling.then(|| "compiling shaders…".into()),
        progress.map(|fraction| format!("drawing… {:.0}%", 100.0 * fraction)),
        (resolution != Resolution::FULL).then(|| format!("{:.0}% resolution", 100.0 * resolution.fraction())),
        reduced_to.map(|share| format::detail(share) + if is_streaming { ", loading more…" } else { "" }),
        state.scene.as_ref().filter(|open| open.is_preview).map(|_| "preview".into()),
        (state.writing > 0).then(|| "saving…".into()),
    ];
    all.into_iter().flatten()
}

pub(super) fn status_line(ui: &mut Ui, state: &State, out: &mut Output, help_open: &mut bool) {
    let (stats, kind) = (&state.stats, primitives(state).to_lowercase());
    let open = state.scene.as_ref();
    let parts = [
        stats.sides.first().map(|side| format!("{} {kind} visible", format::count(side.visible_splats))),
        open.map(|open| open.document.hidden().len())
            .filter(|&count| count > 0)
            .map(|count| format!("{} hidden", format::count(count as u64))),
        open.and_then(|open| open.frozen()).map(|_| "outside a frozen camera (F)".into()),
        stats.frame_times.back().map(|&(time, _)| format::milliseconds(time)),
        stats.subgroups_failed.then(|| "subgroups failed: using the workgroup tier".into()),
        Some(stats.adapter.clone()),
    ];
    let status = parts.into_iter().flatten().collect::<Vec<_>>().join("   ·   ");
    let width = (ui.content_rect().width() - 2.0 * theme::GAP).max(0.0);
    widgets::floating(ui, "status", Align2::LEFT_BOTTOM, Vec2::ZERO, |ui| {
        Frame::NONE.fill(theme::CARD).inner_margin(Margin::symmetric(theme::GAP as i8, 0)).show(ui, |ui| {
            ui.set_width(width);
            Sides::new().height(theme::STATUS_HEIGHT).shrink_left().show(
                ui,
                |ui| ui.add(Label::new(RichText::new(status).small().weak()).truncate()),
                |ui| {
                    if ui.add(Button::new(RichText::new("Controls (F1)").small().weak()).frame(false)).clicked() {
                        *help_open = true;
                    }
                    if let Some(build) = open.and_then(|open| open.levels.building.as_ref()) {
                        ui.add_space(theme::GAP);
                        // A given budget has no picture without them.
                        let cancel = Button::new(RichText::new("Cancel").small()).frame(false);
                        if state.settings.options.budget.is_none()
                            && ui.add(cancel).accessible_name("Cancel levels").clicked()
                        {
                            out.send(Command::CancelLevels);
                        }
                        let text = format!("building levels of detail… {:.0}%", 100.0 * build.0.fraction());
                        ui.label(RichText::new(text).small().color(theme::ACCENT));
                        ui.request_repaint_after_secs(0.25);
                    }
                    for work in activities(state) {
                        ui.add_space(theme::GAP);
                        ui.label(RichText::new(work).small().color(theme::ACCENT));
                    }
                },
            );
        });
    });
}
