//! What the colours of a heatmap or of a difference mean.

use egui::{Align2, Color32, Mesh, Rect, Sense, Stroke, StrokeKind, TextStyle, Ui, vec2};

use super::widgets::{self, Explained};
use super::{format, theme};
use crate::render::{Mix, ResolveSettings};
use crate::{Heatmap, View};

const WIDTH: f32 = 210.0;
const QUEUE_SIZES: [f64; 8] = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0];

#[derive(Clone, Copy)]
pub(super) enum Legend {
    Heatmap(Heatmap),
    /// Amplified this many times.
    Difference(f32),
}

pub(super) fn meaning_of(view: View) -> &'static str {
    match view {
        View::Color => "The scene's own colours",
        View::Tiles => "How many splats are listed for each 16×16 tile. Long lists make a frame slow",
        View::Overdraw => "How many splats were blended at each pixel",
        View::Tested => "How many splats were evaluated at each pixel, whether they hit it or not",
        View::OrderError => "How far each pixel's colour is from that of the exact order",
        View::QueueNeeded => "The smallest queue that brings each pixel within 1 of 255 of the exact order",
        View::Alpha => "How much of the background each pixel hides",
        View::Depth => "The mean depth of each pixel's hits, by their weights",
        View::MedianDepth => "The depth at which each pixel becomes half opaque",
        View::Normal => "The direction that the surface faces, in the scene's axes",
        View::Distortion => "How far apart in depth each pixel's hits are. It is low on a thin surface",
        View::ColorDistortion => "How much the colours of each pixel's hits differ from one another",
        View::DepthMoment => "The weighted sum of the squared depths of each pixel's hits",
        View::ColorMoment => "The weighted sum of the squared colours of each pixel's hits",
        View::LastSplat => "The index of the last splat that was blended at each pixel",
        View::Level => "The level of detail at each pixel. 0 is the scene's own splats, and higher ones are merged",
    }
}

impl Legend {
    /// The difference of two pictures' colours is shown instead of a heatmap.
    pub(super) fn of(look: ResolveSettings, is_comparison: bool) -> Option<Self> {
        match look.mix {
            Mix::Difference(gain) if is_comparison => Some(Self::Difference(gain)),
            _ => look.heatmap.map(|(heatmap, _)| Self::Heatmap(heatmap)),
        }
    }

    /// With a mark at `value`.
    pub(super) fn show(self, ui: &mut Ui, value: Option<f64>) {
        let heatmap @ Heatmap { view, min, max } = match self {
            Self::Heatmap(heatmap) => heatmap,
            Self::Difference(gain) => return difference(ui, gain),
        };
        let title = match view {
            View::LastSplat => format!("{view}: a colour for each index"),
            View::QueueNeeded => "the smallest queue that is enough".into(),
            View::Normal => format!("{view}: x, y and z as red, green and blue"),
            View::Depth | View::MedianDepth | View::Distortion | View::DepthMoment => {
                format!("{view}, in {}", view.unit())
            }
            _ if view.channels() > 1 => format!("{}, largest channel", view.unit()),
            _ => view.unit().into(),
        };
        let palette = heatmap.palette().map(|[red, green, blue]| Color32::from_rgb(red, green, blue));
        let color = |value: f64| palette[heatmap.step(value)];
        widgets::readout(ui, &title, meaning_of(view), WIDTH, |ui| match view {
            View::QueueNeeded => swatches(ui, color, value),
            _ if heatmap.has_range() => {
                let at = |fraction: f32| f64::from(egui::lerp(min..=max, fraction));
                let mark = value.filter(|&value| !view.is_depth() || value > 0.0);
                let mark = mark.map(|value| egui::remap_clamp(value as f32, min..=max, 0.0..=1.0));
                let is_open_ended = view != View::Alpha || max < 1.0;
                scale(
                    ui,
                    |fraction| color(at(fraction)),
                    |fraction| format::value(view, at(fraction)),
                    is_open_ended,
                    mark,
                );
            }
            _ => {}
        });
    }
}

fn difference(ui: &mut Ui, gain: f32) {
    let meaning =
        "Black where the pictures agree. A colour shows which channels differ, and its brightness by how much";
    widgets::readout(ui, "difference in each channel, of 255", meaning, WIDTH, |ui| {
        let grey = |fraction: f32| Color32::from_gray((255.0 * fraction) as u8);
        scale(ui, grey, |fraction| format::number(255.0 * fraction / gain), gain > 1.0, None);
    });
}

fn tick(ui: &Ui, bar: Rect, fraction: f32, align: Align2, text: String) {
    ui.painter().text(bar.lerp_inside([fraction, 1.1]), align, text, TextStyle::Small.resolve(ui.style()), theme::TEXT);
}

/// Each function takes a fraction of the way along it.
fn scale(
    ui: &mut Ui,
    color: impl Fn(f32) -> Color32,
    text: impl Fn(f32) -> String,
    is_open_ended: bool,
    mark: Option<f32>,
) {
    const STEPS: u16 = 256;
    let (rect, response) = ui.allocate_exact_size(vec2(WIDTH, 22.0), Sense::hover());
    let (bar, mut mesh) = (rect.with_max_y(rect.top() + 8.0), Mesh::default());
    for step in 0..STEPS {
        let [left, middle, right] = [0.0, 0.5, 1.0].map(|offset| (f32::from(step) + offset) / f32::from(STEPS));
        mesh.add_colored_rect(
            Rect::from_min_max(bar.lerp_inside([left, 0.0]), bar.lerp_inside([right, 1.0])),
            color(middle),
        );
    }
    ui.painter().add(mesh);
    let end = text(1.0) + if is_open_ended { "+" } else { "" };
    response.named(format!("Legend: {} to {end}", text(0.0)));
    tick(ui, bar, 0.0, Align2::LEFT_TOP, text(0.0));
    tick(ui, bar, 0.5, Align2::CENTER_TOP, text(0.5));
    tick(ui, bar, 1.0, Align2::RIGHT_TOP, end);
    if let Some(fraction) = mark {
        ui.painter().vline(
            egui::lerp(bar.x_range(), fraction),
            bar.y_range().expand(2.0),
            Stroke::new(2.0, theme::BRIGHT),
        );
    }
}

fn swatches(ui: &mut Ui, color: impl Fn(f64) -> Color32, marked: Option<f64>) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for size in QUEUE_SIZES {
            let (rect, response) =
                ui.allocate_exact_size(vec2(WIDTH / QUEUE_SIZES.len() as f32 - 2.0, 22.0), Sense::hover());
            let (swatch, name) = (rect.with_max_y(rect.top() + 8.0), format::value(View::QueueNeeded, size));
            let edge =
                if marked == Some(size) { Stroke::new(1.5, theme::BRIGHT) } else { Stroke::new(0.5, theme::WEAK) };
            ui.painter().rect(swatch, 1, color(size), edge, StrokeKind::Outside);
            response
                .named(format!("Swatch: {name}"))
                .explained(format!("Pixels of this colour need a queue of {name}"));
            tick(ui, swatch, 0.5, Align2::CENTER_TOP, name);
        }
    });
}
