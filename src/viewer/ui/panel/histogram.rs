//! A histogram of the splats, on which a drag selects a range.

use egui::{Align2, CursorIcon, Pos2, Rect, Sense, TextStyle, Ui, pos2, vec2};

use crate::selection::{Attribute, Histogram};
use crate::viewer::state::State;
use crate::viewer::ui::output::Output;
use crate::viewer::ui::widgets::{self, Explained};
use crate::viewer::ui::{format, theme};

const HEIGHT: f32 = 92.0;
const NOTE_HEIGHT: f32 = 17.0;

pub(super) fn show(ui: &mut Ui, state: &State, out: &mut Output) {
    let attributes = [
        (Attribute::Opacity, "opacity", "At the splat's centre"),
        (Attribute::Size, "size", "The largest standard deviation"),
        (Attribute::Elongation, "elongation", "The longest axis over the second longest, which is high for needles"),
        (Attribute::Distance, "distance", "From the middle of the scene"),
        (
            Attribute::Contribution,
            "contribution",
            "How many pixels' worth of a picture the splat makes, over the cameras",
        ),
    ];
    if let Some(attribute) = widgets::change_of(ui, "Attribute", out.tools.attribute, &attributes) {
        (out.tools.attribute, out.tools.bins) = (attribute, None);
    }
    let area = ui.allocate_response(vec2(ui.available_width(), HEIGHT), Sense::click_and_drag());
    let area = area.accessible_name("Histogram of the splats").explained("Drag across a range to select its splats");
    let (notes, bars) = (area.rect.shrink2(vec2(6.0, 2.0)), area.rect.shrink2(vec2(6.0, NOTE_HEIGHT)));
    ui.painter().rect_filled(area.rect, 5, theme::WELL);
    let font = TextStyle::Small.resolve(ui.style());
    let note =
        |corner: Align2, text| ui.painter().text(corner.pos_in_rect(&notes), corner, text, font.clone(), theme::WEAK);
    let Some(histogram) = state.results.editing.histogram.fresh().filter(|it| it.attribute == out.tools.attribute)
    else {
        let (counting, weighing) =
            (state.results.editing.histogram.progress, state.results.editing.importance.progress);
        note(Align2::CENTER_CENTER, counting.or(weighing).map_or("not counted", |_| "counting…").into());
        return widgets::progress(ui, "Contribution", weighing);
    };

    let width = bars.width() / Histogram::BINS as f32;
    let bin_at = |pointer: Pos2| (((pointer.x - bars.left()) / width) as usize).min(Histogram::BINS - 1);
    if let Some((from, to)) = ui.input(|input| input.pointer.press_origin()).zip(area.interact_pointer_pos()) {
        out.tools.bins = Some(bin_at(from).min(bin_at(to))..bin_at(from).max(bin_at(to)) + 1);
    }
    // On a plain scale the rare values, which are the ones to remove, would not show.
    let heights = histogram.counts.map(|count| (count as f32).sqrt());
    let tallest = heights.into_iter().fold(1.0, f32::max);
    for (bin, height) in heights.into_iter().enumerate().filter(|&(_, height)| height > 0.0) {
        let (left, top) =
            (bars.left() + width * bin as f32, bars.bottom() - (bars.height() * height / tallest).max(1.0));
        let color = if out.tools.bins.as_ref().is_some_and(|bins| bins.contains(&bin)) {
            theme::WARNING
        } else {
            theme::ACCENT
        };
        ui.painter().rect_filled(
            Rect::from_min_max(pos2(left, top), pos2(left + 0.8 * width, bars.bottom())),
            0,
            color,
        );
    }
    let edge = |bin| format::number(histogram.edge(bin));
    note(Align2::LEFT_BOTTOM, edge(0));
    note(Align2::RIGHT_BOTTOM, edge(Histogram::BINS));
    let range = out.tools.bins.as_ref().map(|bins| match (bins.start, bins.end) {
        (0, Histogram::BINS) => "all".into(),
        (0, end) => format!("below {}", edge(end)),
        (start, Histogram::BINS) => format!("above {}", edge(start)),
        (start, end) => format!("from {} to {}", edge(start), edge(end)),
    });
    note(Align2::LEFT_TOP, range.unwrap_or("drag across a range".into()));
    area.on_hover_cursor(CursorIcon::ResizeHorizontal);
}
