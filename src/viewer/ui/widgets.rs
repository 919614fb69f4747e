//! The few widgets that the panel and the overlays are built from.

use std::ops::RangeInclusive;
use std::time::Duration;

use egui::emath::Numeric;
use egui::{
    Align, Align2, Area, Button, CollapsingHeader, DragValue, Frame, Id, Layout, ProgressBar, Rect, Response, RichText,
    Shape, Sides, Slider, SliderClamping, Stroke, TextStyle, Ui, Vec2, WidgetInfo, WidgetText,
};

use super::output::Output;
use super::{format, theme};

pub(super) trait Explained {
    /// Says what a control or a term means: in a tooltip, even while it is disabled, and to a screen reader.
    fn explained(self, meaning: impl Into<String>) -> Self;

    /// The tooltip alone, for a value whose name is explained.
    fn with_tooltip(self, text: &str) -> Self;

    /// Gives a screen reader the name and the place of something that was painted, and takes no focus.
    fn named(self, name: impl ToString) -> Self;
}

impl Explained for Response {
    fn explained(self, meaning: impl Into<String>) -> Self {
        let meaning = meaning.into();
        self.ctx.accesskit_node_builder(self.id, |node| node.set_description(meaning.as_str()));
        self.with_tooltip(&meaning)
    }

    fn with_tooltip(self, text: &str) -> Self {
        // An open tooltip would stay over a dialog that a key has opened.
        let is_covered = !self.ctx.memory(|memory| memory.allows_interaction(self.layer_id));
        if is_covered { self } else { self.on_hover_text(text).on_disabled_hover_text(text) }
    }

    fn named(self, name: impl ToString) -> Self {
        self.widget_info(|| WidgetInfo::labeled(egui::Role::Unknown, self.enabled(), name.to_string()));
        self
    }
}

pub(super) const AMBER_PSNR: &str = "Below 40 dB the difference may show, and the figure is amber";

pub(super) fn psnr_color(psnr: Option<f64>) -> egui::Color32 {
    if psnr.is_some_and(|psnr| psnr < 40.0) { theme::WARNING } else { theme::BRIGHT }
}

/// How often work in the background is checked.
pub(super) const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// Shows `contents` over the scene, held to a corner of the window. Returns the rectangle that they take.
pub(super) fn floating(ui: &Ui, name: &str, corner: Align2, offset: Vec2, contents: impl FnOnce(&mut Ui)) -> Rect {
    let id = Id::unique(name);
    let size_before = ui.memory(|memory| memory.area_rect(id)).map(|rect| rect.size());
    let area = Area::new(id).anchor(corner, offset).fade_in(false).constrain(false);
    let rect = area.show(ui, contents).response.rect;
    // An area is placed by the size that it last had, and an idle window has no next frame to put that right.
    if corner != Align2::LEFT_TOP && size_before.is_some_and(|size| (size - rect.size()).length() > 0.5) {
        ui.request_discard("an area changed size");
        ui.request_repaint();
    }
    rect
}

/// A name on the left, and `controls` laid out from the right.
pub(super) fn row<R>(ui: &mut Ui, name: impl Into<WidgetText>, controls: impl FnOnce(&mut Ui) -> R) -> R {
    ui.horizontal(|ui| {
        ui.label(name);
        ui.with_layout(Layout::right_to_left(Align::Center), controls).inner
    })
    .inner
}

/// The same, for a name that needs explaining.
pub(super) fn explained_row<R>(ui: &mut Ui, name: &str, meaning: &str, controls: impl FnOnce(&mut Ui) -> R) -> R {
    let row = ui.horizontal(|ui| {
        ui.label(name).explained(meaning);
        ui.with_layout(Layout::right_to_left(Align::Center), controls).inner
    });
    row.inner
}

/// It prints its number, which is `now`, as all others are, and takes it back in that form too. No number above `max`
/// can be meant.
pub(super) fn number_field(field: DragValue<'_>, now: f64, max: f64) -> DragValue<'_> {
    // Leaving the field must not round its number.
    let parse = move |text: &str| format::parse(text, max).filter(|_| text != format::number(now));
    field.custom_formatter(|value, _| format::number(value)).custom_parser(parse).update_while_editing(false)
}

/// A number to drag or to type. Returns the new value, if the user changes it.
pub(super) fn field(
    ui: &mut Ui,
    (name, meaning): (&str, &str),
    now: f64,
    range: RangeInclusive<f64>,
    suffix: &str,
) -> Option<f64> {
    let (mut value, max) = (now, *range.end());
    let field = DragValue::new(&mut value)
        .range(range)
        .clamp_existing_to_range(false)
        .speed(0.01 * if now > 0.0 { now } else { 1.0 })
        .suffix(suffix);
    ui.add(number_field(field, now, max)).accessible_name(name).explained(meaning);
    Some(value).filter(|&value| value != now)
}

pub(super) fn hint(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).small().weak());
}

/// A bar for work that is this far along, if there is any.
pub(super) fn progress(ui: &mut Ui, work: &str, fraction: Option<f32>) {
    if let Some(fraction) = fraction {
        ui.add(ProgressBar::new(fraction).desired_height(4.0).fill(theme::ACCENT))
            .accessible_name(format!("{work}: progress"));
        ui.request_repaint_after(PROGRESS_INTERVAL);
    }
}

pub(super) fn heading(ui: &mut Ui, text: &str, meaning: &str) {
    ui.label(RichText::new(text).color(theme::BRIGHT)).explained(meaning);
}

/// A name and its value, set closer than controls are.
pub(super) fn figure(ui: &mut Ui, name: &str, meaning: &str, value: String) {
    figures(ui, name, meaning, [RichText::new(value).color(theme::BRIGHT)].into_iter());
}

/// A name and several values, in columns that line up from row to row.
pub(super) fn figures(ui: &mut Ui, name: &str, meaning: &str, values: impl DoubleEndedIterator<Item = RichText>) {
    const COLUMN: f32 = 70.0;
    Sides::new().height(15.0).show(
        ui,
        |ui| ui.weak(name).explained(meaning),
        |ui| {
            for value in values.rev() {
                let width = ui.label(value).with_tooltip(meaning).rect.width();
                ui.add_space((COLUMN - width).max(0.0));
            }
        },
    );
}

/// A name over its value, for the bar under the picture.
pub(super) fn readout<R>(ui: &mut Ui, name: &str, meaning: &str, width: f32, value: impl FnOnce(&mut Ui) -> R) -> R {
    let column = ui.vertical(|ui| {
        ui.set_min_width(width);
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.label(RichText::new(name).small().weak()).explained(meaning);
        value(ui)
    });
    column.inner
}

pub(super) fn text_readout(ui: &mut Ui, name: &str, meaning: &str, width: f32, value: String) {
    readout(ui, name, meaning, width, |ui| ui.label(RichText::new(value).color(theme::BRIGHT)).with_tooltip(meaning));
}

/// A value, its name, and what it means.
pub(super) type Choice<'a, T> = (T, &'a str, &'a str);

/// Choices side by side: in one row if they fit, else in rows of three or four. `group` prefixes their accessible names.
pub(super) fn choice<T: Copy + PartialEq>(ui: &mut Ui, group: &str, value: &mut T, choices: &[Choice<'_, T>]) {
    const SPACING: f32 = 2.0;
    const MIN_PADDING: f32 = 4.0;
    Frame::NONE.fill(theme::WELL).corner_radius(7).inner_margin(SPACING).show(ui, |ui| {
        ui.spacing_mut().item_spacing = Vec2::splat(SPACING);
        ui.spacing_mut().button_padding.x = 0.0;
        let (available, font) = (ui.available_width() + SPACING, TextStyle::Button.resolve(ui.style()));
        let min = |name: &str| {
            ui.painter().layout_no_wrap(name.into(), font.clone(), theme::TEXT).size().x + MIN_PADDING + SPACING
        };
        let min: Vec<f32> = choices.iter().map(|&(_, name, _)| min(name)).collect();
        let in_row = match choices.len() {
            all if min.iter().sum::<f32>() <= available => all,
            7 | 8 => 4,
            _ => 3,
        };
        for (choices, min) in choices.chunks(in_row).zip(min.chunks(in_row)) {
            let (even, slack) =
                (available / min.len() as f32, (available - min.iter().sum::<f32>()) / min.len() as f32);
            let is_even = min.iter().all(|&min| min <= even);
            ui.horizontal(|ui| {
                for (&(choice, name, meaning), min) in choices.iter().zip(min) {
                    let width = if is_even { even } else { min + slack } - SPACING;
                    let button = ui.add_sized([width, 22.0], Button::selectable(*value == choice, name));
                    if button.accessible_name(format!("{group}: {name}")).explained(meaning).clicked() {
                        *value = choice;
                    }
                }
            });
        }
    });
}

/// The same, but it returns the choice only if the user changes it.
pub(super) fn change_of<T: Copy + PartialEq>(ui: &mut Ui, group: &str, now: T, choices: &[Choice<'_, T>]) -> Option<T> {
    let mut chosen = now;
    choice(ui, group, &mut chosen, choices);
    (chosen != now).then_some(chosen)
}

/// A named number with a field to type it in, over a slider as wide as the panel.
pub(super) struct NumberSlider<'a, N> {
    name: &'a str,
    meaning: &'a str,
    value: &'a mut N,
    range: RangeInclusive<N>,
    typed_range: RangeInclusive<N>,
    logarithmic: bool,
    decimals: usize,
    suffix: &'a str,
}

impl<'a, N: Numeric> NumberSlider<'a, N> {
    pub(super) fn new(name: &'a str, meaning: &'a str, value: &'a mut N, range: RangeInclusive<N>) -> Self {
        Self { name, meaning, value, typed_range: range.clone(), range, logarithmic: false, decimals: 0, suffix: "" }
    }

    /// Accepts typed values that are too rare to deserve space on the slider.
    pub(super) fn typed_range(self, typed_range: RangeInclusive<N>) -> Self {
        Self { typed_range, ..self }
    }

    pub(super) fn logarithmic(self) -> Self {
        Self { logarithmic: true, ..self }
    }

    pub(super) fn decimals(self, decimals: usize) -> Self {
        Self { decimals, ..self }
    }

    pub(super) fn suffix(self, suffix: &'a str) -> Self {
        Self { suffix, ..self }
    }

    /// Returns the slider's response, marked as changed if the field was.
    pub(super) fn show(self, ui: &mut Ui) -> Response {
        let Self { name, meaning, value, range, typed_range, logarithmic, decimals, suffix } = self;
        let (now, max) = (value.to_f64(), typed_range.end().to_f64());
        let span = if logarithmic { 2.0 * value.to_f64() } else { range.end().to_f64() - range.start().to_f64() };
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            let field = explained_row(ui, name, meaning, |ui| {
                ui.visuals_mut().widgets.inactive.weak_bg_fill = egui::Color32::TRANSPARENT;
                ui.visuals_mut().widgets.inactive.fg_stroke.color = theme::BRIGHT;
                ui.spacing_mut().button_padding.x = 2.0;
                ui.spacing_mut().interact_size.x = 16.0;
                let field = DragValue::new(value).range(typed_range).clamp_existing_to_range(false);
                let field = field.speed(span / 200.0).max_decimals(decimals).suffix(suffix);
                let field = ui.add(number_field(field, now, max)).accessible_name(format!("{name} value"));
                field.explained(format!("{meaning}. Click to type it"))
            });
            ui.spacing_mut().slider_width = ui.available_width();
            ui.spacing_mut().interact_size.y = 14.0;
            ui.visuals_mut().selection.bg_fill = theme::ACCENT;
            ui.visuals_mut().widgets.inactive.fg_stroke = Stroke::new(1.5, theme::ACCENT);
            let slider = Slider::new(value, range).clamping(SliderClamping::Edits).logarithmic(logarithmic);
            let mut slider =
                ui.add(slider.show_value(false).max_decimals(decimals)).accessible_name(name).explained(meaning);
            if field.changed() {
                slider.mark_changed();
            }
            slider
        })
        .inner
    }
}

/// A part of the panel that collapses. Its title is also its key in the settings file.
pub(super) fn section(
    ui: &mut Ui,
    title: &str,
    meaning: &str,
    out: &mut Output,
    contents: impl FnOnce(&mut Ui, &mut Output),
) {
    ui.add(egui::Separator::default().spacing(0.0));
    let is_open = out.panel.is_open(title);
    let section = CollapsingHeader::new(RichText::new(title).color(theme::BRIGHT))
        .default_open(is_open)
        .open(Some(is_open))
        .icon(|ui, openness, header| chevron(ui, header.rect.center(), Vec2::angled(openness * 90f32.to_radians())))
        .show_unindented(ui, |ui| contents(ui, out));
    if section.header_response.clone().explained(meaning).clicked() {
        out.panel.sections.insert(title.into(), !is_open);
    }
    let is_unfolding = section.openness < 1.0 && is_open;
    if let Some(body) = section.body_response.filter(|_| is_unfolding) {
        ui.scroll_to_rect(body.rect.union(section.header_response.rect), None);
    }
}

/// Paints a chevron. The built-in font has no arrows.
pub(super) fn chevron(ui: &Ui, center: egui::Pos2, direction: Vec2) {
    let (along, across) = (2.0 * direction, 4.0 * direction.rot90());
    let points = vec![center - along + across, center + along, center - along - across];
    ui.painter().add(Shape::line(points, Stroke::new(1.4, theme::TEXT)));
}
