//! Each frame's popping, as a curve under the timeline.

use egui::{Align2, Color32, Pos2, Rangef, RichText, Sense, Shape, Sides, Stroke, TextStyle, Ui, pos2, vec2};

use crate::analysis::Popping;
use crate::camera_path::CameraPath;
use crate::viewer::commands::Command;
use crate::viewer::measurements::TableKind;
use crate::viewer::state::State;
use crate::viewer::timeline::PathCommand;
use crate::viewer::ui::output::Output;
use crate::viewer::ui::widgets::{self, Explained};
use crate::viewer::ui::{export, format, theme};

const PLOT_HEIGHT: f32 = 64.0;
/// Above the curves, for the note.
const HEADROOM: f32 = 18.0;
pub(super) const HEIGHT: f32 = PLOT_HEIGHT + 30.0;
const COLORS: [Color32; 2] = [theme::WARNING, theme::ACCENT];
/// A click takes the worst frame within this many points, since a peak is too thin to hit.
const REACH: f32 = 4.0;

pub(super) fn show(ui: &mut Ui, span: Rangef, path: &CameraPath, frame: usize, state: &State, out: &mut Output) {
    let (result, is_current) = (&state.results.popping, !state.results.popping_is_outdated);
    let curves = result.fresh().map_or(&[][..], Vec::as_slice);
    let mut chosen = plot(ui, span, path, frame, curves);
    let summary = |ui: &mut Ui| match result.progress {
        Some(fraction) => {
            ui.request_repaint_after(widgets::PROGRESS_INTERVAL);
            widgets::hint(ui, &format!("Measuring the popping… {:.0}%", 100.0 * fraction));
        }
        None if !is_current => widgets::hint(ui, "The path or the settings have changed since. Measure again."),
        None => curves.iter().zip(COLORS).for_each(|(curve, color)| chosen = worst(ui, curve, color).or(chosen)),
    };
    Sides::new().shrink_left().show(ui, summary, |ui| {
        let close = ui.small_button(if result.progress.is_some() { "Stop" } else { "Clear" });
        if close.accessible_name("Clear the popping").explained("End the measurement, and remove its curve").clicked() {
            out.send(Command::MeasurePopping(false));
        }
        export::buttons(ui, TableKind::Popping, None, state, out);
    });
    chosen.filter(|_| is_current).into_iter().for_each(|command| out.path(command));
}

fn worst(ui: &mut Ui, curve: &Popping, color: Color32) -> Option<PathCommand> {
    let Some((frame, difference)) = curve.worst() else {
        ui.label(RichText::new(format!("{} does not pop", curve.order)).small().color(color));
        return None;
    };
    let text = format!("{} pops most at frame {frame}: {}", curve.order, format::psnr(difference));
    let link =
        ui.link(RichText::new(text).small().color(color)).explained("Go there, and flicker between the two sorts");
    link.clicked().then_some(PathCommand::ShowPop(frame, curve.order))
}

/// Returns what a click on it asks for.
fn plot(ui: &mut Ui, span: Rangef, path: &CameraPath, frame: usize, curves: &[Popping]) -> Option<PathCommand> {
    let area = ui.allocate_response(vec2(ui.available_width(), PLOT_HEIGHT), Sense::click());
    let (rect, heights) = (area.rect, Rangef::new(area.rect.top() + HEADROOM, area.rect.bottom() - 4.0));
    ui.painter().rect_filled(rect, 5, theme::WELL);
    let x_of = |frame: usize| egui::lerp(span, path.time_of(frame).min(1.0) as f32);
    let error = |curve: &Popping, frame: usize| curve.of_frame(frame).map_or(0.0, |it| it.rms_error());
    let top = curves.iter().filter_map(Popping::worst).map(|(_, it)| it.rms_error()).fold(1e-9, f64::max);
    let point =
        |curve: &Popping, frame| pos2(x_of(frame), heights.max - heights.span() * (error(curve, frame) / top) as f32);
    let worst_of = |curve: &Popping, frames: std::ops::RangeInclusive<usize>| {
        frames.max_by(|&a, &b| error(curve, a).total_cmp(&error(curve, b))).unwrap_or(0)
    };
    for (curve, color) in curves.iter().zip(COLORS).rev() {
        // A long path has many frames to a point, of which the worst is drawn.
        let (last, run) = (curve.frames.len(), curve.frames.len().div_ceil(span.span().max(1.0) as usize));
        let frames = (1..=last).step_by(run).map(|first| worst_of(curve, first..=last.min(first + run - 1)));
        ui.painter().add(Shape::line(frames.map(|frame| point(curve, frame)).collect(), Stroke::new(1.3, color)));
    }
    ui.painter().vline(x_of(frame), rect.y_range(), Stroke::new(1.0, theme::BRIGHT.gamma_multiply(0.6)));
    if !curves.is_empty() {
        let note = format!("RMS change from order alone, up to {} of 255", format::number(top));
        ui.painter().text(
            rect.min + vec2(6.0, 2.0),
            Align2::LEFT_TOP,
            note,
            TextStyle::Small.resolve(ui.style()),
            theme::WEAK,
        );
    }

    let nearest = |pointer: Pos2| {
        let frame_at = |x: f32| path.frame_at(egui::remap_clamp(x, span, 0.0..=1.0).into()).max(1);
        let peaks = curves
            .iter()
            .map(|curve| (curve, worst_of(curve, frame_at(pointer.x - REACH)..=frame_at(pointer.x + REACH))));
        // Whoever clicks under a curve means that curve, and not one that lies flat on the floor.
        let distance = |&(curve, frame): &(&Popping, usize)| {
            (error(curve, frame) < 0.05 * top, (point(curve, frame).y - pointer.y).abs() as u32)
        };
        peaks.min_by_key(distance)
    };
    let hovered = area.hover_pos().and_then(nearest);
    hovered
        .into_iter()
        .for_each(|(curve, frame)| _ = ui.painter().circle_filled(point(curve, frame), 3.0, theme::BRIGHT));
    let value = hovered.and_then(|(curve, frame)| {
        Some(format!("{}, frame {frame}: {}. ", curve.order, format::psnr(curve.of_frame(frame)?)))
    });
    let area = area
        .accessible_name("Popping curve")
        .explained(value.unwrap_or_default() + "Click to flicker between the two sorts");
    let (curve, frame) = area.interact_pointer_pos().filter(|_| area.clicked()).and_then(nearest)?;
    Some(PathCommand::ShowPop(frame, curve.order))
}
