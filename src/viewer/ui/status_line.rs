//! The line at the bottom: counts, the frame time, and what the window is busy with.

use egui::{Button, Label, Margin, Panel, RichText, Sides, Ui};

use super::output::Output;
use super::widgets::{self, Explained};
use super::{format, theme};
use crate::detail::Resolution;
use crate::viewer::background::Running;
use crate::viewer::commands::Command;
use crate::viewer::layout::STATUS_HEIGHT;
use crate::viewer::measurements::Stats;
use crate::viewer::notices::readable;
use crate::viewer::state::State;

pub(super) fn show(ui: &mut Ui, state: &State, out: &mut Output) {
    let bar = Panel::bottom("status line").exact_size(STATUS_HEIGHT).resizable(false);
    bar.frame(theme::bar(Margin::symmetric(theme::GAP as i8, 0))).show(ui, |ui| {
        let summary = |ui: &mut Ui| ui.add(Label::new(RichText::new(summary(state)).small().weak()).truncate());
        Sides::new().height(STATUS_HEIGHT - 1.0).shrink_left().show(ui, summary, |ui| {
            last_saved(ui, state);
            levels(ui, state, out);
            video(ui, state, out);
            for work in activities(state) {
                ui.label(RichText::new(work).small().color(theme::ACCENT));
                ui.add_space(theme::GAP);
            }
        });
    });
}

fn summary(state: &State) -> String {
    let (stats, open) = (&state.stats, state.scene.as_ref());
    let kind = if open.is_some_and(|open| open.scene().is_mesh()) { "triangles" } else { "splats" };
    let hidden = open.map(|open| open.document.hidden().len()).filter(|&count| count > 0);
    let frame = match (stats.sides.len(), state.heatmap()) {
        (2.., _) => "for both pictures",
        (_, Some(_)) => "a frame, with the heatmap",
        _ => "a frame",
    };
    let parts = [
        stats.sides.first().map(|side| format!("{} {kind} visible", format::count(side.visible_splats))),
        hidden.map(|count| format!("{} hidden", format::count(count as u64))),
        open.and_then(|open| open.frozen()).map(|_| "outside a frozen camera (F goes back)".into()),
        state.settings.options.sort_from.map(|_| "the sort is frozen (L thaws it)".into()),
        state.layout().map(|layout| format!("{}×{}", layout.camera.width, layout.camera.height)),
        stats.frame_times.back().map(|&(time, _)| format!("{} {frame}", format::milliseconds(time))),
        stats.subgroups_failed.then(|| "subgroups failed: using the workgroup tier".into()),
        Some(stats.adapter.clone()),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join("   ·   ")
}

/// Its notice goes away in seconds, and a long save may end while the user looks elsewhere.
fn last_saved(ui: &mut Ui, state: &State) {
    const MAX_WIDTH: f32 = 240.0;
    let Some(path) = state.scene.as_ref().and_then(|open| open.last_saved.as_ref()) else { return };
    let name = readable(path.file_name().unwrap_or_default().display());
    ui.scope(|ui| {
        ui.set_max_width(MAX_WIDTH);
        let label = Label::new(RichText::new(format!("last saved: {name}")).small()).truncate();
        ui.add(label.show_tooltip_when_elided(false)).explained(readable(path.display()));
    });
    ui.add_space(theme::GAP);
}

fn levels(ui: &mut Ui, state: &State, out: &mut Output) {
    let Some(build) = state.scene.as_ref().and_then(|open| open.levels.building.as_ref()) else { return };
    // A given budget has no picture without them.
    if state.settings.options.budget.is_none() {
        let meaning = "Without levels of detail, only the resolution is lowered in flight";
        out.commands.extend(cancel(ui, "Cancel levels", meaning).then_some(Command::CancelLevels));
    }
    progress(ui, "building levels of detail", build);
}

fn video(ui: &mut Ui, state: &State, out: &mut Output) {
    let Some(export) = &state.video else { return };
    out.commands.extend(cancel(ui, "Cancel the video", "Stop, and leave no file").then_some(Command::CancelVideo));
    progress(ui, "exporting the video", export);
}

fn cancel(ui: &mut Ui, name: &str, meaning: &str) -> bool {
    ui.add(Button::new(RichText::new("Cancel").small()).frame(false)).accessible_name(name).explained(meaning).clicked()
}

fn progress(ui: &mut Ui, work: &str, running: &Running) {
    ui.label(RichText::new(format!("{work}… {:.0}%", 100.0 * running.0.fraction())).small().color(theme::ACCENT));
    ui.add_space(theme::GAP);
    ui.request_repaint_after(widgets::PROGRESS_INTERVAL);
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
        (state.writing > usize::from(state.video.is_some())).then(|| "saving…".into()),
    ];
    all.into_iter().flatten()
}
