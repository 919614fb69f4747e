//! The sweep over queue sizes: each one's error against its time.

use egui::ecolor::Hsva;
use egui::{Align2, Color32, Id, Pos2, Rect, RichText, TextStyle, Ui, vec2};
use egui_plot::{Line, PlotPoint, Points, Text};
use glam::DVec2;

use crate::Order;
use crate::analysis::SweepPoint;
use crate::viewer::commands::{Command, Subject};
use crate::viewer::measurements::{Cameras, TableKind};
use crate::viewer::settings::Settings;
use crate::viewer::state::State;
use crate::viewer::ui::action::Action;
use crate::viewer::ui::output::Output;
use crate::viewer::ui::table::{Column, Table};
use crate::viewer::ui::widgets::Explained;
use crate::viewer::ui::{actions, export, format, plots, theme, widgets};

const COLUMNS: [Column; 4] = [
    ("order", "Click a row to draw in its order", 54.0),
    (
        "PSNR",
        "Its distance from the exact order. Higher is closer. Over several cameras, it is of their mean squared error",
        58.0,
    ),
    (
        "differ",
        "The share of all pixels, the background included, that are more than 1 of 255 from the exact order",
        64.0,
    ),
    ("time", "The GPU's time for a frame: the median of several for each camera, averaged over the cameras", 64.0),
];

pub(super) fn show(ui: &mut Ui, state: &State, out: &mut Output) {
    let title = ui.label(RichText::new("Which queue size is enough?").color(theme::BRIGHT));
    let title = title.explained("A sweep draws with each queue size, and measures it against the exact order");
    Action::buttons(ui, &[actions::SWEEP_VIEW, actions::SWEEP_DATASET], state, out);
    // Each new sweep, and then its result, is scrolled into view once.
    let stage = state.requests.sweep.as_ref().map(|_| state.results.sweep.fresh().map_or(1, |it| it.as_ptr().addr()));
    let has_changed =
        ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(Id::unique("sweep seen"), None), stage)) != stage;
    if has_changed && stage.is_some() {
        title.scroll_to_me(Some(egui::Align::Min));
    }
    let Some(over) = &state.requests.sweep else { return };
    let over = match over {
        Cameras::Dataset => {
            format!("Over {} cameras", format::count(state.scene.as_ref().map_or(0, |open| open.cameras.len() as u64)))
        }
        Cameras::One(camera) if state.inspected_camera().as_ref() == Some(camera) => super::measured_view(state).into(),
        Cameras::One(_) => "In an earlier view".into(),
    };
    let result = &state.results.sweep;
    let action = if result.progress.is_some() { "Stop" } else { "Clear the sweep" };
    let is_closed = widgets::row(ui, RichText::new(over).weak(), |ui| {
        ui.button(action).explained("End the sweep, and remove its results").clicked()
    });
    widgets::progress(ui, "Sweep", result.progress);
    if let Some(sweep) = result.fresh() {
        ui.label(match SweepPoint::first_sufficient(sweep) {
            Order::Exact => format!("Even {} is not enough for every pixel.", Order::Queue(Order::MAX_QUEUE)),
            order => format!("{order} is enough for every pixel."),
        })
        .explained("Enough means within 1 of 255 of the exact order");
        let is_current = !state.results.sweep_is_outdated;
        if !is_current {
            ui.label(RichText::new("The settings have changed since. Sweep again.").small().color(theme::WARNING));
        }
        plot(ui, sweep, state.settings.first_order());
        orders(ui, sweep, &mut out.settings);
        let noise = sweep.iter().filter_map(|point| point.noise).reduce(f64::max).map(format::milliseconds);
        let noise = noise.map(|noise| format!("Times vary by up to ±{noise}. A smaller gap is noise."));
        widgets::hint(ui, noise.as_deref().unwrap_or("Each camera was timed once, so small gaps are noise."));
        export::buttons(ui, TableKind::Sweep, is_current.then_some(Subject::Sweep), state, out);
    }
    if is_closed {
        out.send(Command::Sweep(None));
    }
}

fn plot(ui: &mut Ui, rows: &[SweepPoint], chosen: Order) {
    let position = |row: &SweepPoint| [row.milliseconds(), row.difference().rms_error()];
    let [slowest, worst] = [0, 1].map(|axis| rows.iter().map(|row| position(row)[axis]).fold(0.0, f64::max));
    let notes = [
        (Align2::LEFT_TOP, format!("RMS error from exact, up to {} of 255", format::number(worst))),
        (Align2::LEFT_BOTTOM, "0".into()),
        (Align2::CENTER_BOTTOM, "GPU time".into()),
        (Align2::RIGHT_BOTTOM, format::milliseconds(1.1 * slowest)),
    ];
    let (size, top) = (vec2(ui.available_width(), 136.0), worst.max(1e-3));
    let (low, high) = (DVec2::new(0.0, -0.06 * top), DVec2::new((1.1 * slowest).max(1e-6), 1.22 * top));
    let area = Rect::from_min_size(Pos2::ZERO, size - plots::margin(&notes).sum());
    let scale = DVec2::new(area.width().into(), area.height().into()) / (high - low);

    // The chosen order is the first to get a place for its name.
    let mut named = Vec::from_iter(rows.iter().map(|row| (row, row.order.to_string().replace("queue:", ""))));
    named.sort_by_key(|(row, _)| row.order != chosen);
    let labels = Vec::from_iter(named.iter().map(|(row, name)| {
        let text = ui.painter().layout_no_wrap(name.clone(), TextStyle::Small.resolve(ui.style()), theme::TEXT);
        (Pos2::from(((DVec2::from(position(row)) - low) * scale).as_vec2().to_array()), text.size())
    }));
    let places = plots::place_labels(&labels, area);
    let meaning = "Each order's error against its time. A number is a queue size, and the bottom left is best. \
                   Each point has the colour of its label and of its row below, and the order in use has a ring";
    plots::show(ui, ("Error against time", meaning), size, &notes, |plot| {
        plot.set_plot_bounds_x(low.x..=high.x);
        plot.set_plot_bounds_y(low.y..=high.y);
        let approximate: Vec<_> = rows.iter().filter(|row| row.order != Order::Exact).map(position).collect();
        plot.line(Line::new("queues", approximate).color(theme::SELECTED).width(1.0));
        for ((row, name), place) in named.into_iter().zip(places).rev() {
            let Some(place) = place else { continue };
            let at = low + DVec2::new(place.center().x.into(), place.center().y.into()) / scale;
            let name = RichText::new(name).small().background_color(theme::WELL);
            plot.text(Text::new("name", PlotPoint::new(at.x, at.y), name).color(color_of(rows, row)));
        }
        for row in rows {
            let point = || Points::new("order", vec![position(row)]);
            plot.points(point().color(color_of(rows, row)).radius(2.5));
            if row.order == chosen {
                plot.points(point().color(theme::BRIGHT).filled(false).radius(4.5));
            }
        }
    });
}

/// Neighbours differ most in hue, since their points may lie close together.
fn color_of(rows: &[SweepPoint], row: &SweepPoint) -> Color32 {
    const GOLDEN_TURN: f32 = 0.382;
    let index = rows.iter().position(|it| it.order == row.order).unwrap_or(0);
    Hsva::new((0.58 + GOLDEN_TURN * index as f32).fract(), 0.8, 1.0, 1.0).into()
}

/// A row for each order, which a click chooses.
fn orders(ui: &mut Ui, rows: &[SweepPoint], settings: &mut Settings) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let table = Table::new(&COLUMNS, ui.available_width());
        table.header(ui);
        for row in rows {
            let (order, difference, milliseconds) = (row.order, row.difference(), row.milliseconds());
            let (psnr, differing) = (format::psnr(difference), format::percent(difference.differing_pixels));
            let cells = [order.to_string(), psnr, differing, format::milliseconds(milliseconds)];
            let shown = table.row(ui, "Swept", &cells, theme::TEXT, order == settings.first_order());
            let mark = Rect::from_center_size(shown.rect.left_center() + vec2(1.5, 0.0), vec2(3.0, 11.0));
            ui.painter().rect_filled(mark, 1, color_of(rows, row));
            if shown.clicked() {
                settings.set_order(order);
            }
        }
    });
}
