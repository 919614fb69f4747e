//! The Render tab: the order, the view, and how the picture is drawn.

use egui::{ComboBox, DragValue, RichText, Ui};

use crate::view_file::is_valid_range;
use crate::viewer::commands::Command;
use crate::viewer::open_scene::OpenScene;
use crate::viewer::preferences::Tab;
use crate::viewer::settings::{OrderKind, Settings};
use crate::viewer::state::State;
use crate::viewer::ui::output::Output;
use crate::viewer::ui::widgets::{self, Choice, Explained, NumberSlider};
use crate::viewer::ui::{actions, format, legend, theme};
use crate::{Footprint, Heatmap, Options, Order, SortKey, SplatBudget, View};

pub(super) const ORDERS: [Choice<'_, OrderKind>; 3] = [
    (OrderKind::Global, "global", actions::GLOBAL.meaning),
    (OrderKind::Queue, "queue", actions::QUEUE.meaning),
    (OrderKind::Exact, "exact", actions::EXACT.meaning),
];
const BUDGETS: [u32; 6] = [20_000, 100_000, 500_000, 1_000_000, 2_000_000, 5_000_000];

/// These stay in view while the rest scrolls.
pub(super) fn blending(ui: &mut Ui, out: &mut Output) {
    let settings = &mut out.settings;
    ui.label("Order").explained("The order in which the splats that cover a pixel are blended (1, 2, 3)");
    widgets::choice(ui, "Order", &mut settings.order, &ORDERS);
    queue_size(ui, settings);
    let link = ui.link(RichText::new("Sweep the sizes, under Compare").small().color(theme::ACCENT));
    if link.explained("It measures each queue size's error and time").clicked() {
        out.panel.show(Tab::Compare);
    }
    let meaning = "A splat that is fainter than this at a pixel is left out there. Higher is faster";
    let slider = NumberSlider::new("Alpha threshold", meaning, &mut settings.options.alpha_threshold, 1e-4..=0.5);
    slider.typed_range(Options::MIN_ALPHA_THRESHOLD..=1.0).logarithmic().decimals(6).show(ui);
}

pub(super) fn queue_size(ui: &mut Ui, settings: &mut Settings) {
    let meaning = "How many hits each pixel holds back to sort by depth. Choose the queue order to use it";
    ui.add_enabled_ui(settings.uses_queue(), |ui| {
        NumberSlider::new("Queue size", meaning, &mut settings.queue_size, 1..=Order::MAX_QUEUE).show(ui)
    });
}

pub(super) fn show(ui: &mut Ui, open: &OpenScene, state: &State, out: &mut Output) {
    ui.label("View").explained("What each pixel shows: its colour, or a heatmap of something measured there (V)");
    ui.scope(|ui| views(ui, &mut out.settings.options.view));
    let view = out.settings.options.view;
    ui.add_enabled_ui(view != View::Color && is_adjustable(&Heatmap::new(view, 0.0..=1.0)), |ui| range(ui, state, out));
    ui.add_enabled_ui(view != View::Color, |ui| {
        let (mut percent, meaning) =
            (100.0 * state.settings.heatmap_opacity, "Lower it to see the scene through a heatmap");
        if NumberSlider::new("Heatmap opacity", meaning, &mut percent, 0.0..=100.0).suffix("%").show(ui).changed() {
            out.settings.heatmap_opacity = percent / 100.0;
        }
    });
    widgets::section(ui, "Picture", "Resolution, detail and the finer points of drawing", out, |ui, out| {
        detail(ui, open, out);
        primitives(ui, open, &mut out.settings);
        background(ui, open, &mut out.settings.options);
        actions::RESET.button(ui, state, out);
    });
}

/// Buttons for the views that show order and cost, and a list of the others.
fn views(ui: &mut Ui, view: &mut View) {
    const BUTTONS: usize = 6;
    let named = Vec::from_iter(View::ALL.iter().map(|&view| (view, view.name(), legend::meaning_of(view))));
    let (first, others) = named.split_at(BUTTONS);
    widgets::choice(ui, "View", view, first);
    let shown = match others.iter().find(|(other, ..)| other == view) {
        Some(&(_, name, _)) => {
            ui.visuals_mut().widgets.inactive.weak_bg_fill = theme::SELECTED;
            RichText::new(name).color(theme::BRIGHT)
        }
        None => RichText::new("alpha, depth and more…").weak(),
    };
    let list = ComboBox::from_id_salt("views").width(ui.available_width()).height(f32::INFINITY).selected_text(shown);
    let list = list.show_ui(ui, |ui| {
        for &(other, name, meaning) in others {
            ui.selectable_value(view, other, name).accessible_name(format!("View: {name}")).explained(meaning);
        }
    });
    list.response.accessible_name("More views").explained("Heatmaps of the scene's geometry");
}

/// Each queue size has a swatch of its own.
fn is_adjustable(heatmap: &Heatmap) -> bool {
    heatmap.has_range() && heatmap.view != View::QueueNeeded
}

fn range(ui: &mut Ui, state: &State, out: &mut Output) {
    const MEANING: &str = "The values at the ends of a heatmap's colours. They are fitted once, and then held";
    widgets::explained_row(ui, "Heatmap range", MEANING, |ui| {
        if ui.button("Fit").explained("Fit a heatmap's range to what is in view").clicked() {
            out.send(Command::FitHeatmap);
        }
        let Some(shown @ Heatmap { view, min, max }) = state.heatmap().filter(is_adjustable) else { return };
        let field = |ui: &mut Ui, name, value: &mut f32| {
            let now = f64::from(*value);
            ui.add(widgets::number_field(DragValue::new(value).speed(0.01 * (max - min)), now, f64::INFINITY))
                .accessible_name(name)
                .explained(MEANING);
        };
        let mut edited = shown;
        ui.spacing_mut().button_padding.x = 3.0;
        ui.spacing_mut().item_spacing.x = 3.0;
        field(ui, "Range value", &mut edited.max);
        if view.is_depth() || min > 0.0 {
            ui.weak("to");
            field(ui, "Range start", &mut edited.min);
        } else {
            ui.weak("0 to");
        }
        if edited != shown {
            edited.min = edited.min.max(0.0);
            edited.max = if view.is_count() { edited.max.round() } else { edited.max };
            out.settings.range = Some(edited).filter(|it| is_valid_range(&(it.min..=it.max))).or(out.settings.range);
        }
    });
}

fn detail(ui: &mut Ui, open: &OpenScene, out: &mut Output) {
    let (settings, meaning) = (&mut out.settings, "How many pixels are drawn across, for each one on the screen");
    NumberSlider::new("Render scale", meaning, &mut settings.render_scale, 0.25..=2.0)
        .logarithmic()
        .decimals(2)
        .suffix("×")
        .show(ui);
    ui.checkbox(&mut out.preferences.adaptive, "Lower the detail while moving")
        .explained("Fewer splats and pixels, to hold the frame rate. Heatmaps and comparisons keep all that fits");
    let budgets =
        [None, Some(SplatBudget::All)].into_iter().chain(BUDGETS.map(|limit| Some(SplatBudget::AtMost(limit))));
    let name = |budget| match budget {
        None => "automatic".into(),
        Some(SplatBudget::All) => "all splats".into(),
        Some(SplatBudget::AtMost(limit)) => format!("{} splats", format::count(limit.into())),
    };
    let meaning = "The most splats that a picture is drawn from. Merged ones stand in for the others";
    ui.add_enabled_ui(open.levels.source.is_some(), |ui| {
        widgets::explained_row(ui, "Budget", meaning, |ui| {
            let chosen = &mut settings.options.budget;
            let list = ComboBox::from_id_salt("budget").selected_text(name(*chosen));
            let list = list.show_ui(ui, |ui| budgets.for_each(|it| _ = ui.selectable_value(chosen, it, name(it))));
            list.response.accessible_name("Splat budget").explained(meaning);
        });
    });
}

fn primitives(ui: &mut Ui, open: &OpenScene, settings: &mut Settings) {
    let is_all_exact = settings.sides().iter().all(|side| side.order == Order::Exact);
    let (options, camera, max) = (&mut settings.options, open.navigation.camera(), open.scene().sh_degree());
    let mut degree = options.sh_degree.map_or(max, |degree| degree.min(max));
    let meaning =
        "The highest degree of spherical harmonics that is used. At 0, colours do not change with the direction";
    if ui
        .add_enabled_ui(max > 0, |ui| NumberSlider::new("SH degree", meaning, &mut degree, 0..=max.max(1)).show(ui))
        .inner
        .changed()
    {
        // The top of the slider means all that a scene has, the next one too.
        options.sh_degree = (degree < max).then_some(degree);
    }
    if open.scene().is_mesh() {
        let meaning = "At 1 a triangle's edge is sharp; at 0 it fades from the centroid";
        NumberSlider::new("Hardness", meaning, &mut options.hardness, 0.0..=1.0).decimals(2).show(ui);
    } else if !open.scene().flat {
        let footprints = [
            (
                Footprint::Screen,
                "screen",
                "As an ellipse in the image, as most trainers do. It needs a pinhole without distortion",
            ),
            (Footprint::Ray, "ray", "In 3D, where the splat peaks along each pixel's ray"),
        ];
        let footprint = options.adapted_to(camera).footprint_for(camera);
        ui.add_enabled_ui(camera.is_plain_pinhole(), |ui| {
            ui.label("Footprint").explained("How a splat is evaluated at a pixel");
            options.footprint = widgets::change_of(ui, "Footprint", footprint, &footprints).or(options.footprint);
        });
    }
    let keys = [
        (SortKey::Z, "z", "By depth along the camera's axis. The exact order has no use for it"),
        (SortKey::Distance, "distance", "By distance from the camera, which does not change as it turns"),
    ];
    let sort_key = options.sort_key_for(camera, open.scene().properties());
    ui.add_enabled_ui(!is_all_exact, |ui| {
        ui.label("Sort key").explained("What the global order, and the queue after it, sort the splats' centres by");
        options.sort_key = widgets::change_of(ui, "Sort key", sort_key, &keys).or(options.sort_key);
    });
}

fn background(ui: &mut Ui, open: &OpenScene, options: &mut Options) {
    const MEANING: &str = "The colour behind the scene";
    widgets::explained_row(ui, "Background", MEANING, |ui| {
        // As bytes, because the float picker would take the channels for linear light.
        let mut bytes =
            options.background_for(open.scene().properties()).map(|channel| (255.0 * channel).round() as u8);
        if ui.color_edit_button_srgb(&mut bytes).accessible_name("Background colour").explained(MEANING).changed() {
            (options.background, options.transparent) = (Some(bytes.map(|byte| f32::from(byte) / 255.0)), false);
        }
    });
}
