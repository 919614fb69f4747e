//! Colours, type and spacing: dark and neutral with one accent, so that the scene is what stands out.

use egui::style::{HandleShape, ScrollStyle};
use egui::{Color32, Context, FontId, Frame, Margin, Shadow, Stroke, TextStyle, Theme, vec2};

pub(super) const ACCENT: Color32 = Color32::from_rgb(122, 178, 255);
pub(super) const BRIGHT: Color32 = Color32::from_rgb(242, 244, 248);
pub(super) const TEXT: Color32 = Color32::from_rgb(208, 212, 221);
pub(super) const WEAK: Color32 = Color32::from_rgb(146, 152, 166);
pub(super) const WARNING: Color32 = Color32::from_rgb(240, 190, 100);
pub(super) const ERROR: Color32 = Color32::from_rgb(255, 128, 120);
pub(super) const CARD: Color32 = Color32::from_rgba_premultiplied(20, 21, 26, 250);
pub(super) const WELL: Color32 = Color32::from_rgb(35, 37, 45);
pub(super) const SELECTED: Color32 = Color32::from_rgb(52, 84, 132);
/// Of x, y and z.
pub(super) const AXES: [Color32; 3] =
    [Color32::from_rgb(240, 110, 110), Color32::from_rgb(130, 205, 110), Color32::from_rgb(110, 160, 250)];
const LINE: Color32 = Color32::from_rgb(45, 48, 57);

/// Between a card and the window's edge, in points.
pub(super) const GAP: f32 = 12.0;

/// The frame of whatever floats over the scene.
pub(super) fn card() -> Frame {
    Frame::NONE.fill(CARD).stroke(Stroke::new(1.0, LINE)).corner_radius(10).inner_margin(12)
}

/// The frame of whatever is docked at an edge.
pub(super) fn bar(margin: Margin) -> Frame {
    Frame::NONE.fill(CARD.to_opaque()).inner_margin(margin)
}

pub(in crate::viewer) fn install(context: &Context) {
    context.set_theme(Theme::Dark);
    // A slow frame between a press and its release must not undo a click.
    context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    context.global_style_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Heading, FontId::proportional(17.0)),
            (TextStyle::Body, FontId::proportional(13.0)),
            (TextStyle::Button, FontId::proportional(13.0)),
            (TextStyle::Small, FontId::proportional(11.5)),
        ]);
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 6.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size = vec2(40.0, 20.0);
        style.spacing.slider_rail_height = 4.0;
        style.spacing.tooltip_width = 280.0;
        style.interaction.tooltip_delay = 0.35;
        // Always in view, to say that there is more.
        let (bar_width, floating_width, dormant_handle_opacity) = (6.0, 4.0, 0.5);
        style.spacing.scroll =
            ScrollStyle { bar_width, floating_width, dormant_handle_opacity, ..ScrollStyle::floating() };

        let visuals = &mut style.visuals;
        visuals.weak_text_color = Some(WEAK);
        visuals.window_fill = CARD.to_opaque();
        visuals.window_stroke = Stroke::new(1.0, LINE);
        visuals.popup_shadow = Shadow::NONE;
        visuals.extreme_bg_color = Color32::from_rgb(13, 14, 17);
        visuals.selection.bg_fill = SELECTED;
        visuals.selection.stroke = Stroke::new(1.0, BRIGHT);
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = HandleShape::Circle;
        // A blinking caret would keep an idle window drawing.
        visuals.text_cursor.blink = false;

        let widgets = &mut visuals.widgets;
        let (hovered, pressed) = (Color32::from_rgb(50, 54, 65), Color32::from_rgb(62, 67, 81));
        for (widget, fill, text) in [
            (&mut widgets.noninteractive, WELL, TEXT),
            (&mut widgets.inactive, WELL, TEXT),
            (&mut widgets.hovered, hovered, BRIGHT),
            (&mut widgets.active, pressed, BRIGHT),
            (&mut widgets.open, hovered, BRIGHT),
        ] {
            (widget.bg_fill, widget.weak_bg_fill) = (fill, fill);
            (widget.bg_stroke, widget.fg_stroke) = (Stroke::NONE, Stroke::new(1.0, text));
            (widget.corner_radius, widget.expansion) = (5.into(), 0.0);
        }
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
    });
}
