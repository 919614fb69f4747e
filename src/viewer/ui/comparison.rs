//! Comparing two orders: the controls, the divider and labels over the picture, and the figures.

use egui::{Align2, Color32, CursorIcon, FontId, Id, Pos2, Rect, Sense, Stroke, Ui, Vec2, pos2, vec2};

use super::widgets::{self, Dial};
use super::{legend, theme};
use crate::Order;
use crate::viewer::settings::{CompareMode, OrderKind, Settings};
use crate::viewer::state::State;

/// How long a flickering comparison shows each order.
const FLICKER_SECONDS: f64 = 0.5;
const LABEL_HEIGHT: f32 = 26.0;

pub(super) fn controls(ui: &mut Ui, settings: &mut Settings) {
    let mut enabled = settings.comparison.enabled;
    if ui.checkbox(&mut enabled, "Compare with another order").changed() {
        settings.toggle_comparison();
    }
    if !enabled {
        return;
    }
    widgets::choice(ui, "Against", &mut settings.comparison.against, &OrderKind::NAMED);
    if settings.compares_two_queues() {
        Dial::new("Second queue size", &mut settings.comparison.second_queue_size, 1..=Order::MAX_QUEUE).show(ui);
    }
    let comparison = &mut settings.comparison;
    let modes =
        [(CompareMode::Wipe, "wipe"), (CompareMode::Flicker, "flicker"), (CompareMode::Difference, "difference")];
    widgets::choice(ui, "Compare by", &mut comparison.mode, &modes);
    if comparison.mode == CompareMode::Difference {
        Dial::new("Amplify", &mut comparison.gain, 1.0..=255.0).logarithmic().suffix("×").show(ui);
    }
}

/// Says which order is where. The names are those of the pictures on the screen, not of ones still to come.
pub(super) fn overlay(ui: &mut Ui, state: &mut State) {
    let [first, second] = &state.figures.sides[..] else { return };
    let (first, second) = (first.order.to_string(), second.order.to_string());
    let window = ui.content_rect();
    let comparison = &mut state.settings.comparison;
    let mut top = window.center_top() + vec2(0.0, theme::GAP);
    let mut lit = [true; 2];
    match comparison.mode {
        CompareMode::Wipe => top.x = divider(ui, window, &mut comparison.wipe),
        CompareMode::Flicker => {
            let turns = ui.time() / FLICKER_SECONDS;
            state.flickered = turns % 2.0 >= 1.0;
            lit = [!state.flickered, state.flickered];
            ui.request_repaint_after_secs((FLICKER_SECONDS * (1.0 - turns.fract())) as f32);
        }
        CompareMode::Difference => {
            let text = format!("difference of {first} and {second}, ×{}", comparison.gain);
            return label(ui, top, Align2::CENTER_TOP, text, true);
        }
    }
    label(ui, top - vec2(8.0, 0.0), Align2::RIGHT_TOP, first, lit[0]);
    label(ui, top + vec2(8.0, 0.0), Align2::LEFT_TOP, second, lit[1]);
}

/// Returns the divider's x.
fn divider(ui: &mut Ui, window: Rect, wipe: &mut f32) -> f32 {
    const HANDLE_RADIUS: f32 = 14.0;
    let center = |wipe: f32| window.lerp_inside([wipe, 0.5]);
    let grip = |name: &str, size: Vec2| {
        ui.interact(Rect::from_center_size(center(*wipe), size), Id::unique(name), Sense::drag()).accessible_name(name)
    };
    let grip = grip("Divider", vec2(12.0, window.height())) | grip("Divider handle", Vec2::splat(2.0 * HANDLE_RADIUS));
    if let Some(pointer) = grip.interact_pointer_pos() {
        *wipe = egui::remap_clamp(pointer.x, window.x_range(), 0.0..=1.0);
    }
    grip.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);

    let center = center(*wipe);
    let (painter, line) = (ui.painter(), Stroke::new(1.5, theme::BRIGHT));
    painter.vline(center.x, window.y_range(), Stroke::new(3.5, Color32::from_black_alpha(70)));
    painter.vline(center.x, window.y_range(), line);
    painter.circle(center, HANDLE_RADIUS, theme::CARD.to_opaque(), line);
    for direction in [Vec2::LEFT, Vec2::RIGHT] {
        widgets::chevron(ui, center + 5.0 * direction, direction);
    }
    center.x
}

fn label(ui: &Ui, at: Pos2, align: Align2, text: String, lit: bool) {
    let color = if lit { theme::BRIGHT } else { theme::WEAK.gamma_multiply(0.6) };
    let galley = ui.painter().layout_no_wrap(text, FontId::proportional(14.0), color);
    let pill = align.anchor_size(at, vec2(galley.size().x + 22.0, LABEL_HEIGHT));
    ui.painter().rect_filled(pill, 0.5 * LABEL_HEIGHT, theme::CARD);
    ui.painter().galley(pos2(pill.left() + 11.0, pill.center().y - 0.5 * galley.size().y), galley, color);
}

pub(super) fn readout(ui: &mut Ui, state: &State) {
    let Some(difference) = state.figures.difference else { return };
    theme::card().show(ui, |ui| {
        ui.set_width(legend::WIDTH);
        widgets::figure(ui, "PSNR", difference.psnr.map_or("identical".into(), |psnr| format!("{psnr:.2} dB")));
        widgets::figure(ui, "Largest error", format!("{} of 255", difference.max_error));
        widgets::figure(ui, "Pixels that differ", format!("{:.2}%", 100.0 * difference.differing_pixels));
    });
}
