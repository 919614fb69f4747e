//! What lies over two compared pictures: the divider and the labels.

use egui::{Align2, Color32, CursorIcon, FontId, Id, Pos2, Rect, Sense, Stroke, Ui, Vec2, pos2, vec2};

use super::output::Output;
use super::picture_area::PictureArea;
use super::widgets::Explained;
use super::{format, theme, widgets};
use crate::analysis::Film;
use crate::render::Mix;
use crate::view_file::CompareMode;
use crate::viewer::state::State;

const LABEL_HEIGHT: f32 = 26.0;

pub(super) fn overlay(ui: &mut Ui, area: &PictureArea, state: &State, out: &mut Output) {
    let Some(names) = state.side_names() else { return };
    // Above a picture that leaves room, so that they do not hide a small one.
    let (picture, above) = (area.rect(), area.rect().top() - LABEL_HEIGHT - 2.0 * theme::GAP);
    let has_room = above >= state.viewport.origin.y as f32 / state.viewport.pixels_per_point;
    let top = if has_room { above } else { picture.top() };
    Labels::of(state, names).show(ui, picture, top, state.look(state.settings.options.view).mix);
    match state.settings.comparison.mode {
        CompareMode::Wipe => divider(ui, area.rect(), &mut out.settings.comparison.wipe),
        CompareMode::Flicker => {
            let phase = ui.time() / Film::FLICKER_SECONDS;
            out.settings.comparison.flicker_shows_second = phase % 2.0 >= 1.0;
            ui.request_repaint_after_secs((Film::FLICKER_SECONDS * (1.0 - phase.fract())) as f32);
        }
        CompareMode::SideBySide | CompareMode::Difference => {}
    }
}

/// Says which picture is where, with a line between them.
pub(super) struct Labels {
    names: [String; 2],
    mode: CompareMode,
}

impl Labels {
    pub(super) fn of(state: &State, names: [String; 2]) -> Self {
        Self { names, mode: state.settings.comparison.mode }
    }

    /// The labels hang from `top`.
    pub(super) fn show(&self, ui: &Ui, picture: Rect, top: f32, mix: Mix) {
        let at = |fraction| pos2(egui::lerp(picture.x_range(), fraction), top + theme::GAP);
        let [first, second] = self.names.clone();
        let (fraction, lit) = match mix {
            Mix::Split(fraction) if self.mode == CompareMode::Flicker => (0.5, [fraction > 0.5, fraction < 0.5]),
            Mix::Split(fraction) => (fraction, [true; 2]),
            Mix::Beside => (0.5, [true; 2]),
            Mix::Difference(gain) => {
                let text = format!("difference of {first} and {second}, ×{}", format::number(gain));
                return label(ui, at(0.5), Align2::CENTER_TOP, text, true);
            }
        };
        if self.mode != CompareMode::Flicker {
            let x = at(fraction).x;
            ui.painter().vline(x, picture.y_range(), Stroke::new(3.5, Color32::from_black_alpha(70)));
            ui.painter().vline(x, picture.y_range(), Stroke::new(1.5, theme::BRIGHT));
        }
        label(ui, at(fraction) - vec2(8.0, 0.0), Align2::RIGHT_TOP, first, lit[0]);
        label(ui, at(fraction) + vec2(8.0, 0.0), Align2::LEFT_TOP, second, lit[1]);
    }
}

fn divider(ui: &mut Ui, picture: Rect, wipe: &mut f32) {
    const HANDLE_RADIUS: f32 = 14.0;
    let center = |wipe: f32| picture.lerp_inside([wipe, 0.5]);
    let grip = |name: &str, size: Vec2| {
        ui.interact(Rect::from_center_size(center(*wipe), size), Id::unique(name), Sense::drag()).accessible_name(name)
    };
    let grip = grip("Divider", vec2(12.0, picture.height())) | grip("Divider handle", Vec2::splat(2.0 * HANDLE_RADIUS));
    if let Some(pointer) = grip.interact_pointer_pos() {
        *wipe = egui::remap_clamp(pointer.x, picture.x_range(), 0.0..=1.0);
    }
    grip.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);

    let center = center(*wipe);
    ui.painter().circle(center, HANDLE_RADIUS, theme::CARD.to_opaque(), Stroke::new(1.5, theme::BRIGHT));
    for direction in [Vec2::LEFT, Vec2::RIGHT] {
        widgets::chevron(ui, center + 5.0 * direction, direction);
    }
}

fn label(ui: &Ui, at: Pos2, align: Align2, text: String, lit: bool) {
    let color = if lit { theme::BRIGHT } else { theme::WEAK.gamma_multiply(0.6) };
    let galley = ui.painter().layout_no_wrap(text, FontId::proportional(14.0), color);
    let pill = align.anchor_size(at, vec2(galley.size().x + 22.0, LABEL_HEIGHT));
    ui.interact(pill, Id::unique(("label", align.x() as u8)), Sense::hover())
        .named(format!("Picture: {}", galley.text()));
    ui.painter().rect_filled(pill, 0.5 * LABEL_HEIGHT, theme::CARD);
    ui.painter().galley(pos2(pill.left() + 11.0, pill.center().y - 0.5 * galley.size().y), galley, color);
}
