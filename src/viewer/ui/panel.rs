//! The side panel: the scene's name, ways to open another, and every setting.

use egui::{Align2, ComboBox, Frame, Key, Label, Margin, Rect, RichText, ScrollArea, Sides, TextEdit, Ui, Vec2};

use super::output::Output;
use super::widgets::{self, NumberSlider};
use super::{comparison, dialogs, format, legend, lens, recent, scene, sections, stats, theme};
use crate::viewer::commands::Command;
use crate::viewer::files::{FileAction, OpenKind, SaveKind, typed_path};
use crate::viewer::preferences::PanelLayout;
use crate::viewer::settings::OrderKind;
use crate::viewer::state::{FIRST, State};
use crate::{Options, Order, SplatBudget, View, io};

const WIDTH: f32 = 244.0;
/// The part of the card's margin that the scroll bar takes, clear of the controls.
const SCROLL_GUTTER: Margin = Margin { right: 9, ..Margin::ZERO };

#[derive(Default)]
pub(super) struct Panel {
    /// Whether the last pass showed the opener on request. Its field takes the focus when it appears.
    showed_opener: bool,
    path: String,
}

impl Panel {
    /// Returns the rectangle that the panel takes.
    pub(super) fn show(&mut self, ui: &Ui, state: &State, out: &mut Output, wants_region: &mut bool) -> Rect {
        let corner = Vec2::splat(theme::GAP);
        if out.panel.hidden {
            return widgets::floating(ui, "panel handle", Align2::LEFT_TOP, corner, |ui| {
                out.panel.hidden = !widgets::arrow_button(ui, "Show the panel (Tab)", Vec2::RIGHT).clicked();
            });
        }
        let margins = 2.0 * theme::GAP + theme::STATUS_HEIGHT + theme::card().total_margin().sum().y;
        let height = (ui.content_rect().height() - margins).max(0.0);
        widgets::floating(ui, "panel", Align2::LEFT_TOP, corner, |ui| {
            let card = theme::card();
            card.inner_margin(card.inner_margin - SCROLL_GUTTER).show(ui, |ui| {
                ui.set_width(WIDTH + SCROLL_GUTTER.rightf());
                ui.set_max_height(height);
                Frame::NONE.inner_margin(SCROLL_GUTTER).show(ui, |ui| header(ui, state, out));
                let scroll = ScrollArea::vertical().auto_shrink([false, true]).content_margin(SCROLL_GUTTER);
                scroll.show(ui, |ui| self.body(ui, state, out, wants_region));
            });
        })
    }

    fn body(&mut self, ui: &mut Ui, state: &State, out: &mut Output, wants_region: &mut bool) {
        if state.dialogs.shows_opener || (state.scene.is_none() && state.loading[FIRST].is_none()) {
            self.opener(ui, state, out);
        }
        self.showed_opener = state.dialogs.shows_opener;
        if state.scene.is_some() {
            main_controls(ui, state, out);
            ui.separator();
            comparison::controls(ui, state, out);
            sections::show(ui, state, out, wants_region);
            widgets::section(ui, "Picture", out, |ui, out| picture(ui, state, out));
            widgets::section(ui, "Lens", out, |ui, out| lens::controls(ui, state, out));
            widgets::section(ui, "Scene and load report", out, |ui, out| scene::show(ui, state, out));
            widgets::section(ui, PanelLayout::FIGURES, out, |ui, _| stats::show(ui, state));
        }
    }

    fn opener(&mut self, ui: &mut Ui, state: &State, out: &mut Output) {
        let field = TextEdit::singleline(&mut self.path).hint_text("Path of a file or folder").margin(5.0);
        let field = ui.add(field.desired_width(f32::INFINITY)).accessible_name("Path");
        if state.dialogs.shows_opener && !self.showed_opener {
            field.request_focus();
        }
        dialogs::advise_on_file_dialog(ui, state);
        let buttons = ui.horizontal(|ui| {
            let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            let typed = (ui.button("Load").clicked() || entered).then(|| typed_path(&self.path)).flatten();
            [
                typed.map(|path| Command::Open(OpenKind::of(&path), path)),
                ui.button("Browse…").clicked().then_some(Command::Browse(FileAction::Open(OpenKind::Scene))),
                ui.button("Demo").clicked().then(|| Command::Open(OpenKind::Scene, io::DEMO.into())),
                (state.scene.is_some() && ui.button("View…").on_hover_text("Open a view file").clicked())
                    .then_some(Command::AskForPath(FileAction::Open(OpenKind::View))),
            ]
        });
        if state.viewport.takes_drops {
            widgets::hint(ui, "Or drop a file on the window.");
        }
        let recent = recent::show(ui, state, out).map(|path| Command::Open(OpenKind::Scene, path.clone()));
        if let Some(command) = buttons.inner.into_iter().flatten().next().or(recent) {
            out.commands.extend([Command::ShowOpener(false), command]);
        }
        if state.scene.is_some() {
            ui.separator();
        }
    }
}

fn header(ui: &mut Ui, state: &State, out: &mut Output) {
    let name = state.scene.as_ref().map_or("splatscope", |open| &open.name);
    let (_, saves) = Sides::new().height(22.0).shrink_left().show(
        ui,
        |ui| ui.add(Label::new(RichText::new(name).heading().color(theme::BRIGHT)).truncate()),
        |ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.spacing_mut().button_padding.x = 5.0;
            out.panel.hidden = widgets::arrow_button(ui, "Hide the panel (Tab)", Vec2::LEFT).clicked();
            if state.scene.is_some() && ui.button("Open…").clicked() {
                out.send(Command::ShowOpener(!state.dialogs.shows_opener));
            }
            state.scene.is_some() && ui.button("Save…").clicked()
        },
    );
    if saves {
        out.send(Command::AskForPath(FileAction::Save(SaveKind::Picture)));
    }
    ui.add_space(4.0);
}

fn main_controls(ui: &mut Ui, state: &State, out: &mut Output) {
    let settings = &mut out.settings;
    ui.label("Order");
    widgets::choice(ui, "Order", &mut settings.order, &OrderKind::NAMED);

    let mut queue_size = settings.queue_size;
    let slider = NumberSlider::new("Queue size", &mut queue_size, 1..=Order::MAX_QUEUE).show(ui);
    if slider.on_hover_text("How many hits each pixel holds back to sort by depth").changed() {
        settings.set_queue_size(queue_size);
    }
    NumberSlider::new("Alpha threshold", &mut settings.options.alpha_threshold, 1e-4..=0.5)
        .typed_range(Options::MIN_ALPHA_THRESHOLD..=1.0)
        .logarithmic()
        .decimals(6)
        .show(ui)
        .on_hover_text("A splat fainter than this at a pixel is left out there");

    ui.label("View");
    ui.scope(|ui| views(ui, &mut settings.options.view));
    if settings.options.view != View::Color {
        legend::controls(ui, state, out);
    }
}

/// Buttons for the views that show order and cost, and a list of the others.
fn views(ui: &mut Ui, view: &mut View) {
    const BUTTONS: usize = 6;
    let named: Vec<_> = View::ALL.iter().map(|&view| (view, view.name())).collect();
    let (first, others) = named.split_at(BUTTONS);
    widgets::choice(ui, "View", view, first);
    let shown = match others.iter().find(|(other, _)| other == view) {
        Some(&(_, name)) => {
            ui.visuals_mut().widgets.inactive.weak_bg_fill = theme::SELECTED;
            RichText::new(name).color(theme::BRIGHT)
        }
        None => RichText::new("alpha, depth and more…").weak(),
    };
    let list = ComboBox::from_id_salt("views").width(ui.available_width()).height(f32::INFINITY).selected_text(shown);
    let list = list.show_ui(ui, |ui| {
        for &(other, name) in others {
            ui.selectable_value(view, other, name).accessible_name(format!("View: {name}"));
        }
    });
    list.response.accessible_name("More views");
}

const BUDGETS: [u32; 6] = [20_000, 100_000, 500_000, 1_000_000, 2_000_000, 5_000_000];

fn picture(ui: &mut Ui, state: &State, out: &mut Output) {
    let (Some(open), settings) = (&state.scene, &mut out.settings) else { return };
    let max = open.scene().sh_degree();
    let mut degree = settings.options.sh_degree.map_or(max, |degree| degree.min(max));
    let slider = ui.add_enabled_ui(max > 0, |ui| NumberSlider::new("SH degree", &mut degree, 0..=max.max(1)).show(ui));
    if slider.inner.changed() {
        // The top of the slider means all that a scene has, the next one too.
        settings.options.sh_degree = (degree < max).then_some(degree);
    }
    NumberSlider::new("Render scale", &mut settings.render_scale, 0.25..=2.0)
        .logarithmic()
        .decimals(2)
        .suffix("×")
        .show(ui);
    ui.checkbox(&mut out.preferences.adaptive, "Lower the detail while moving")
        .on_hover_text("Fewer splats and pixels, to hold the frame rate. Heatmaps and comparisons keep all that fits");
    let budgets =
        [None, Some(SplatBudget::All)].into_iter().chain(BUDGETS.map(|limit| Some(SplatBudget::AtMost(limit))));
    let name = |budget| match budget {
        None => "automatic".into(),
        Some(SplatBudget::All) => "all splats".into(),
        Some(SplatBudget::AtMost(limit)) => format!("{} splats", format::count(limit.into())),
    };
    ui.add_enabled_ui(open.levels.source.is_some(), |ui| {
        widgets::row(ui, "Budget", |ui| {
            let chosen = &mut settings.options.budget;
            let list = ComboBox::from_id_salt("budget").selected_text(name(*chosen));
            let list = list.show_ui(ui, |ui| budgets.for_each(|it| _ = ui.selectable_value(chosen, it, name(it))));
            list.response.accessible_name("Splat budget").on_hover_text("The most splats that a picture is drawn from");
        });
    });
    widgets::row(ui, "Background", |ui| {
        // As bytes, because the float picker would take the channels for linear light.
        let mut bytes =
            settings.options.background_for(open.scene().properties()).map(|channel| (255.0 * channel).round() as u8);
        if ui.color_edit_button_srgb(&mut bytes).accessible_name("Background colour").changed() {
            settings.options.background = Some(bytes.map(|byte| f32::from(byte) / 255.0));
            settings.options.transparent = false;
        }
    });
    if ui.button("Reset").on_hover_text("Put every setting of the picture back as it was at the start").clicked() {
        out.send(Command::ResetSettings);
    }
}
