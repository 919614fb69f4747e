//! The side panel: the scene's name, ways to open another, and every setting.

use egui::{Align2, ComboBox, Frame, Key, Label, Margin, Rect, RichText, ScrollArea, Sides, TextEdit, Ui, Vec2};

use super::widgets::{self, Dial};
use super::{comparison, dialogs, figures, jobs, legend, lens, recent, scene, theme};
use crate::viewer::commands::{Command, Input, Output, Purpose, typed_path};
use crate::viewer::settings::OrderKind;
use crate::viewer::state::State;
use crate::{Options, Order, View, io};

const WIDTH: f32 = 244.0;
/// The part of the card's margin that the scroll bar takes, clear of the controls.
const SCROLL_GUTTER: Margin = Margin { right: 9, ..Margin::ZERO };

#[derive(Default)]
pub(super) struct Panel {
    pub hidden: bool,
    opening: bool,
    focus_path: bool,
    path: String,
}

impl Panel {
    /// Returns the place that the panel takes.
    pub(super) fn show(&mut self, ui: &Ui, state: &mut State, wants_region: &mut bool) -> Rect {
        if std::mem::take(&mut state.wants_path) {
            (self.hidden, self.opening, self.focus_path) = (false, true, true);
        }
        // Until the section that shows them says otherwise.
        state.studies.shows_cost = false;
        let corner = Vec2::splat(theme::GAP);
        if self.hidden {
            return widgets::floating(ui, "panel handle", Align2::LEFT_TOP, corner, |ui| {
                self.hidden = !widgets::arrow_button(ui, "Show the panel (Tab)", Vec2::RIGHT).clicked();
            });
        }
        let margins = 2.0 * theme::GAP + theme::STATUS_HEIGHT + theme::card().total_margin().sum().y;
        let height = (ui.content_rect().height() - margins).max(0.0);
        widgets::floating(ui, "panel", Align2::LEFT_TOP, corner, |ui| {
            let card = theme::card();
            card.inner_margin(card.inner_margin - SCROLL_GUTTER).show(ui, |ui| {
                ui.set_width(WIDTH + SCROLL_GUTTER.rightf());
                ui.set_max_height(height);
                Frame::NONE.inner_margin(SCROLL_GUTTER).show(ui, |ui| self.header(ui, state));
                let scroll = ScrollArea::vertical().auto_shrink([false, true]).content_margin(SCROLL_GUTTER);
                scroll.show(ui, |ui| self.body(ui, state, wants_region));
            });
        })
    }

    fn header(&mut self, ui: &mut Ui, state: &mut State) {
        let name = state.scene.as_ref().map_or("splatscope", |open| &open.name);
        let (_, saves) = Sides::new().height(22.0).shrink_left().show(
            ui,
            |ui| ui.add(Label::new(RichText::new(name).heading().color(theme::BRIGHT)).truncate()),
            |ui| {
                ui.spacing_mut().item_spacing.x = 3.0;
                ui.spacing_mut().button_padding.x = 5.0;
                self.hidden = widgets::arrow_button(ui, "Hide the panel (Tab)", Vec2::LEFT).clicked();
                if state.scene.is_some() && ui.button("Open…").clicked() {
                    self.opening = !self.opening;
                    self.focus_path = self.opening;
                }
                state.scene.is_some() && ui.button("Save…").clicked()
            },
        );
        if saves {
            state.prompt_for(Purpose::Save(Output::Picture));
        }
        ui.add_space(4.0);
    }

    fn body(&mut self, ui: &mut Ui, state: &mut State, wants_region: &mut bool) {
        if self.opening || (state.scene.is_none() && state.loading[0].is_none()) {
            self.opener(ui, state);
        }
        if state.scene.is_some() {
            essentials(ui, state);
            ui.separator();
            comparison::controls(ui, state);
            jobs::show(ui, state, wants_region);
            widgets::section(ui, "Picture", false, |ui| picture(ui, state));
            widgets::section(ui, "Lens", false, |ui| lens::controls(ui, state));
            widgets::section(ui, "Scene and load report", false, |ui| scene::show(ui, state));
            widgets::section(ui, "Figures", true, |ui| figures::show(ui, state));
        }
    }

    fn opener(&mut self, ui: &mut Ui, state: &mut State) {
        let field = TextEdit::singleline(&mut self.path).hint_text("Path of a file or folder").margin(5.0);
        let field = ui.add(field.desired_width(f32::INFINITY)).accessible_name("Path");
        if std::mem::take(&mut self.focus_path) {
            field.request_focus();
        }
        dialogs::advise_on_file_dialog(ui, state);
        ui.horizontal(|ui| {
            let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            if (ui.button("Load").clicked() || entered)
                && let Some(path) = typed_path(&self.path)
            {
                state.commands.push(Command::Open(Input::of(&path), path));
                self.opening = false;
            }
            if ui.button("Browse…").clicked() {
                state.commands.push(Command::Browse(Purpose::Open(Input::Scene)));
                self.opening = false;
            }
            if ui.button("Demo").clicked() {
                state.commands.push(Command::Open(Input::Scene, io::DEMO.into()));
                self.opening = false;
            }
            if state.scene.is_some() && ui.button("View…").on_hover_text("Open a view file").clicked() {
                state.prompt_for(Purpose::Open(Input::View));
                self.opening = false;
            }
        });
        if state.takes_drops {
            widgets::hint(ui, "Or drop a file on the window.");
        }
        self.opening &= !recent::show(ui, state);
        if state.scene.is_some() {
            ui.separator();
        }
    }
}

fn essentials(ui: &mut Ui, state: &mut State) {
    let settings = &mut state.settings;
    ui.label("Order");
    widgets::choice(ui, "Order", &mut settings.order, &OrderKind::NAMED);

    let mut queue_size = settings.queue_size;
    let slider = Dial::new("Queue size", &mut queue_size, 1..=Order::MAX_QUEUE).show(ui);
    if slider.on_hover_text("How many hits each pixel holds back to sort by depth").changed() {
        settings.set_queue_size(queue_size);
    }
    Dial::new("Alpha threshold", &mut settings.options.alpha_threshold, 1e-4..=0.5)
        .typed_range(Options::MIN_ALPHA_THRESHOLD..=1.0)
        .logarithmic()
        .decimals(6)
        .show(ui)
        .on_hover_text("A splat fainter than this at a pixel is left out there");

    ui.label("View");
    ui.scope(|ui| views(ui, &mut settings.options.view));
    if settings.options.view != View::Color {
        legend::controls(ui, state);
    }
}

/// Buttons for the views that tell of order and cost, and a list of the others.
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

fn picture(ui: &mut Ui, state: &mut State) {
    let (Some(open), settings) = (&state.scene, &mut state.settings) else { return };
    let most = open.held_sh_degree;
    let mut degree = settings.options.sh_degree.map_or(most, |degree| degree.min(most));
    let slider = ui.add_enabled_ui(most > 0, |ui| Dial::new("SH degree", &mut degree, 0..=most.max(1)).show(ui));
    if slider.inner.changed() {
        // The top of the slider means all that a scene has, the next one too.
        settings.options.sh_degree = (degree < most).then_some(degree);
    }
    Dial::new("Render scale", &mut settings.render_scale, 0.25..=2.0).logarithmic().decimals(2).suffix("×").show(ui);
    ui.checkbox(&mut settings.adaptive, "Lower the resolution while moving")
        .on_hover_text("To hold 30 frames a second. Heatmaps, comparisons and saved pictures are always drawn in full");
    widgets::row(ui, "Background", |ui| {
        // As bytes, because the float picker would take the channels for linear light.
        let mut bytes =
            settings.options.background_for(open.splats.traits()).map(|channel| (255.0 * channel).round() as u8);
        if ui.color_edit_button_srgb(&mut bytes).accessible_name("Background colour").changed() {
            settings.options.background = Some(bytes.map(|byte| f32::from(byte) / 255.0));
            settings.options.transparent = false;
        }
    });
    if ui.button("Reset").on_hover_text("Put every setting back as it was at the start").clicked() {
        state.reset();
    }
}
