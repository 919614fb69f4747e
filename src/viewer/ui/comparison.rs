//! Comparing two pictures: the controls, the divider and labels over them, and the figures.

use egui::{Align2, Color32, CursorIcon, FontId, Id, Label, Pos2, Rect, RichText, Sense, Stroke, Ui, Vec2, pos2, vec2};

use super::output::Output;
use super::picture_area::PictureArea;
use super::widgets::{self, NumberSlider};
use super::{format, legend, theme};
use crate::Order;
use crate::analysis::Target;
use crate::render::Mix;
use crate::viewer::settings::{Against, CompareMode, OrderKind};
use crate::viewer::state::State;

/// How long a flickering comparison shows each picture.
const FLICKER_SECONDS: f64 = 0.5;
const LABEL_HEIGHT: f32 = 26.0;

pub(super) fn controls(ui: &mut Ui, state: &State, out: &mut Output) {
    let settings = &mut out.settings;
    let (mut enabled, mut against) = (settings.comparison.enabled, settings.comparison.against);
    let title = match against {
        Against::Order => "Compare with another order",
        Against::Scene => "Compare with the second scene",
        Against::Photo => "Compare with the photo",
    };
    if ui.checkbox(&mut enabled, title).changed() {
        settings.toggle_comparison();
    }
    if !enabled {
        return;
    }
    let mut available = vec![(Against::Order, "order")];
    available.extend(state.second_scene.as_ref().map(|_| (Against::Scene, "scene")));
    available.extend((state.photo.is_some() || against == Against::Photo).then_some((Against::Photo, "photo")));
    if available.len() > 1 {
        widgets::choice(ui, "Compare with", &mut against, &available);
    }
    if against != settings.comparison.against {
        settings.compare_with(against);
    }
    if against == Against::Order {
        widgets::choice(ui, "Against", &mut settings.comparison.second_order, &OrderKind::NAMED);
    }
    if settings.compares_two_queues() {
        NumberSlider::new("Second queue size", &mut settings.comparison.second_queue_size, 1..=Order::MAX_QUEUE)
            .show(ui);
    }
    let comparison = &mut settings.comparison;
    let modes = [
        (CompareMode::Wipe, "wipe"),
        (CompareMode::Flicker, "flicker"),
        (CompareMode::Difference, "difference"),
        (CompareMode::SideBySide, "side by side"),
    ];
    widgets::choice(ui, "Compare by", &mut comparison.mode, &modes);
    if comparison.mode == CompareMode::Difference {
        NumberSlider::new("Amplify", &mut comparison.gain, 1.0..=255.0).logarithmic().suffix("×").show(ui);
    }
}

pub(super) fn overlay(ui: &mut Ui, area: &PictureArea, state: &State, out: &mut Output) {
    if state.side_names().is_none() {
        return;
    }
    match state.settings.comparison.mode {
        CompareMode::Wipe => divider(ui, area.rect(), &mut out.settings.comparison.wipe),
        CompareMode::Flicker => {
            let phase = ui.time() / FLICKER_SECONDS;
            out.settings.comparison.flicker_shows_second = phase % 2.0 >= 1.0;
            ui.request_repaint_after_secs((FLICKER_SECONDS * (1.0 - phase.fract())) as f32);
        }
        CompareMode::SideBySide => {
            ui.painter().vline(area.rect().center().x, area.rect().y_range(), Stroke::new(2.0, theme::CARD));
        }
        CompareMode::Difference => {}
    }
    if let Some(names) = state.side_names() {
        Labels::of(state, names).show(ui, area.rect());
    }
}

/// Says which picture is where.
pub(super) struct Labels {
    names: [String; 2],
    mode: CompareMode,
    mix: Mix,
}

impl Labels {
    pub(super) fn of(state: &State, names: [String; 2]) -> Self {
        Self { names, mode: state.settings.comparison.mode, mix: state.look(state.settings.options.view).mix }
    }

    pub(super) fn show(&self, ui: &Ui, picture: Rect) {
        let [first, second] = self.names.clone();
        let (fraction, lit) = match self.mix {
            Mix::Split(fraction) if self.mode == CompareMode::Flicker => (0.5, [fraction > 0.5, fraction < 0.5]),
            Mix::Split(fraction) => (fraction, [true; 2]),
            Mix::Beside => (0.5, [true; 2]),
            Mix::Difference(gain) => {
                let text = format!("difference of {first} and {second}, ×{gain}");
                return label(ui, picture.center_top() + vec2(0.0, theme::GAP), Align2::CENTER_TOP, text, true);
            }
        };
        let top = picture.lerp_inside([fraction, 0.0]) + vec2(0.0, theme::GAP);
        label(ui, top - vec2(8.0, 0.0), Align2::RIGHT_TOP, first, lit[0]);
        label(ui, top + vec2(8.0, 0.0), Align2::LEFT_TOP, second, lit[1]);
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
    let (painter, line) = (ui.painter(), Stroke::new(1.5, theme::BRIGHT));
    painter.vline(center.x, picture.y_range(), Stroke::new(3.5, Color32::from_black_alpha(70)));
    painter.vline(center.x, picture.y_range(), line);
    painter.circle(center, HANDLE_RADIUS, theme::CARD.to_opaque(), line);
    for direction in [Vec2::LEFT, Vec2::RIGHT] {
        widgets::chevron(ui, center + 5.0 * direction, direction);
    }
}

fn label(ui: &Ui, at: Pos2, align: Align2, text: String, lit: bool) {
    let color = if lit { theme::BRIGHT } else { theme::WEAK.gamma_multiply(0.6) };
    let galley = ui.painter().layout_no_wrap(text, FontId::proportional(14.0), color);
    let pill = align.anchor_size(at, vec2(galley.size().x + 22.0, LABEL_HEIGHT));
    ui.painter().rect_filled(pill, 0.5 * LABEL_HEIGHT, theme::CARD);
    ui.painter().galley(pos2(pill.left() + 11.0, pill.center().y - 0.5 * galley.size().y), galley, color);
}

pub(super) fn readout(ui: &mut Ui, state: &State, out: &mut Output) {
    let Some(difference) = state.stats.difference else { return };
    let title = match state.stats.against {
        Against::Order if state.stats.sides.iter().any(|side| side.order == Order::Exact) => "Distance from exact",
        Against::Order => "Distance between the orders",
        Against::Scene => "Distance from the second scene",
        Against::Photo => "Distance from the photo",
    };
    theme::card().show(ui, |ui| {
        ui.set_width(legend::WIDTH);
        ui.spacing_mut().item_spacing.y = 4.0;
        ui.label(title);
        for note in notes_on_scenes(state).into_iter().chain(legend::note_on_detail(state)) {
            ui.add(Label::new(RichText::new(note).color(theme::WARNING)).wrap());
        }
        widgets::figure(ui, "PSNR", format::psnr(difference));
        widgets::figure(ui, "SSIM", state.results.ssim.fresh().map_or("…".into(), |ssim| format!("{ssim:.4}")));
        widgets::figure(ui, "Pixels that differ", format::percent(difference.differing_pixels));
        let largest = RichText::new(format!("{} of 255", difference.max_error)).color(theme::ACCENT);
        let (_, link) = egui::Sides::new().height(15.0).show(ui, |ui| ui.weak("Largest error"), |ui| ui.link(largest));
        if link.on_hover_text("Jump to that pixel").clicked() {
            out.inspect(state, Target::WorstPixel);
        }
    });
}

/// Differences between two scenes that affect the comparison.
fn notes_on_scenes(state: &State) -> Vec<String> {
    let second = state.second_scene.as_ref().filter(|_| state.stats.against == Against::Scene);
    let Some(alignment) = second.and_then(|second| second.alignment.as_ref()) else { return Vec::new() };
    let rotation = alignment.describe_rotation().map(|rotation| format!("turned {rotation}"));
    rotation.into_iter().chain(alignment.differences(&state.settings.options)).collect()
}
