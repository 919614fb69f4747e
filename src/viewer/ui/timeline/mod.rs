//! The bar under the picture while there is a camera path: the playhead, the keyframes, and the curve of popping.

mod popping;

use egui::{
    CursorIcon, Id, Margin, Panel, Pos2, Rangef, Rect, RichText, Sense, Shape, Sides, Stroke, Ui, Vec2, pos2, vec2,
};

use super::output::Output;
use super::widgets::Explained;
use super::{actions, format, theme};
use crate::camera_path::CameraPath;
use crate::viewer::state::State;
use crate::viewer::timeline::{PathCommand, Timeline};

const TRACK_HEIGHT: f32 = 30.0;
const MARKER_RADIUS: f32 = 6.0;
/// More keyframes than this would be one smear, so only the selected one is marked.
const MAX_MARKERS: usize = 200;

#[derive(Default)]
pub(super) struct TimelineBar {
    /// When the playhead last advanced, while it plays.
    advanced_at: Option<f64>,
}

impl TimelineBar {
    pub(super) fn show(&mut self, ui: &mut Ui, state: &State, out: &mut Output) {
        let Some((open, path)) = state.scene.as_ref().zip(state.path()) else { return };
        let before = std::mem::replace(&mut self.advanced_at, open.timeline.playing_at.map(|_| ui.time()));
        if let Some(now) = self.advanced_at {
            out.path(PathCommand::Advance(now - before.unwrap_or(now)));
        }
        let has_curve = state.requests.popping.is_some();
        let bar =
            Panel::bottom("timeline").exact_size(TRACK_HEIGHT + 38.0 + if has_curve { popping::HEIGHT } else { 0.0 });
        bar.resizable(false).frame(theme::bar(Margin::symmetric(theme::GAP as i8, 5))).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            controls(ui, path, open.timeline, state, out);
            let span = track(ui, path, open.timeline, out);
            if has_curve {
                popping::show(ui, span, path, open.timeline.frame, state, out);
            }
        });
    }
}

fn controls(ui: &mut Ui, path: &CameraPath, timeline: Timeline, state: &State, out: &mut Output) {
    ui.horizontal(|ui| {
        actions::PLAY.button(ui, state, out);
        actions::ADD_KEYFRAME.button(ui, state, out);
        let seconds = [timeline.frame as f64 / path.fps(), path.seconds()].map(format::number);
        let text = format!(
            "frame {} of {}   ·   {} of {} s",
            timeline.frame,
            format::count(path.len() as u64),
            seconds[0],
            seconds[1]
        );
        let position = |ui: &mut Ui| ui.add(egui::Label::new(RichText::new(text).small().weak()).truncate());
        Sides::new().shrink_left().show(ui, position, |ui| {
            [actions::EXPORT_VIDEO, actions::MEASURE_POPPING].map(|action| action.button(ui, state, out))
        });
    });
}

/// Returns where the path starts and ends across the window.
fn track(ui: &mut Ui, path: &CameraPath, timeline: Timeline, out: &mut Output) -> Rangef {
    let track = ui.allocate_response(vec2(ui.available_width(), TRACK_HEIGHT), Sense::CLICK | Sense::DRAG);
    let (rect, span) = (track.rect, track.rect.x_range().shrink(MARKER_RADIUS + 2.0));
    let time_at = |pointer: Pos2| f64::from(egui::remap_clamp(pointer.x, span, 0.0..=1.0));
    let track = track.named("Timeline").explained("Click or drag to go to a frame");
    if let Some(pointer) = track.interact_pointer_pos() {
        out.path(PathCommand::Seek(path.frame_at(time_at(pointer))));
    }
    ui.painter().rect_filled(rect, 5, theme::WELL);
    ruler(ui, rect, span, path.seconds());
    let playhead = egui::lerp(span, path.time_of(timeline.frame) as f32);
    ui.painter().vline(playhead, rect.y_range(), Stroke::new(2.0, theme::BRIGHT));

    let keyframes = path.keyframes();
    let is_marked = |&(index, _): &(usize, _)| keyframes.list.len() <= MAX_MARKERS || index == timeline.selected;
    for (index, keyframe) in keyframes.list.iter().enumerate().filter(is_marked) {
        let center = pos2(egui::lerp(span, keyframe.time as f32), rect.bottom() - MARKER_RADIUS - 2.0);
        let area = Rect::from_center_size(center, Vec2::splat(2.0 * MARKER_RADIUS + 2.0));
        let marker = ui.interact(area, Id::unique(("keyframe", index)), Sense::CLICK | Sense::DRAG);
        let marker = marker
            .named(format!("Keyframe marker {}", index + 1))
            .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        if marker.clicked() || marker.drag_started() {
            out.path(PathCommand::Select(index));
        }
        // The drag stays with this marker while the selection follows the keyframe past others.
        if let Some(pointer) =
            marker.interact_pointer_pos().filter(|_| marker.dragged() && marker.drag_delta().x != 0.0)
        {
            out.path(PathCommand::Retime(time_at(pointer)));
        }
        let color = if index == timeline.selected { theme::WARNING } else { theme::ACCENT };
        let corners =
            [Vec2::UP, Vec2::RIGHT, Vec2::DOWN, Vec2::LEFT].map(|direction| center + MARKER_RADIUS * direction);
        ui.painter().add(Shape::convex_polygon(corners.into(), color, Stroke::new(1.0, theme::WELL)));
        marker.explained(format!("Keyframe {}. Click to go there, and drag to change its time", index + 1));
    }
    span
}

fn ruler(ui: &Ui, rect: Rect, span: Rangef, seconds: f64) {
    const MIN_SPACING: f64 = 60.0;
    let least = seconds * MIN_SPACING / f64::from(span.span()).max(MIN_SPACING);
    let decade = 10f64.powf(least.log10().floor());
    let step = decade * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * decade >= least).unwrap_or(10.0);
    for time in (0..).map(|tick| f64::from(tick) * step).take_while(|&time| time < seconds - 0.4 * step) {
        let at = pos2(egui::lerp(span, (time / seconds) as f32), rect.top());
        ui.painter().vline(at.x, at.y..=at.y + 10.0, Stroke::new(1.0, theme::WEAK.gamma_multiply(0.5)));
        let font = egui::FontId::proportional(10.0);
        ui.painter().text(at + vec2(3.0, 1.0), egui::Align2::LEFT_TOP, format!("{} s", time as f32), font, theme::WEAK);
    }
}
