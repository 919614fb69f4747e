//! The Compare tab: the second picture, and how the two share the window.

use egui::{Label, RichText, Sides, TextStyle, Ui};

use super::render::{ORDERS, queue_size};
use super::sweep;
use crate::view_file::CompareMode;
use crate::viewer::commands::{Command, Subject};
use crate::viewer::measurements::TableKind;
use crate::viewer::settings::{Against, Comparison};
use crate::viewer::state::State;
use crate::viewer::ui::action::Action;
use crate::viewer::ui::output::Output;
use crate::viewer::ui::widgets::{self, Explained, NumberSlider};
use crate::viewer::ui::{actions, export, theme};
use crate::{Order, View};

pub(super) fn show(ui: &mut Ui, state: &State, out: &mut Output) {
    ui.label("This picture's order").explained("The same as Order under Render");
    widgets::choice(ui, "Order", &mut out.settings.order, &ORDERS);
    queue_size(ui, &mut out.settings);
    second_picture(ui, state, out);
    if out.settings.comparison.enabled && state.scene.as_ref().is_some_and(|open| open.cameras.len() > 1) {
        Action::buttons(ui, &[actions::PREVIOUS_CAMERA, actions::NEXT_CAMERA], state, out);
    }
    let Comparison { enabled, mode: shown_by, .. } = out.settings.comparison;
    if enabled && shown_by != CompareMode::Difference && out.settings.options.view != View::Color {
        widgets::row(ui, RichText::new("A heatmap is shown.").small().color(theme::WARNING), |ui| {
            if ui.button("Show the colours").explained("The figures compare the colours, not the heatmaps").clicked() {
                out.settings.options.view = View::Color;
            }
        });
    }
    ui.add_enabled_ui(out.settings.comparison.enabled, |ui| mode(ui, &mut out.settings.comparison));
    if out.settings.comparison.enabled {
        widgets::hint(ui, "The picture:");
        ui.scope(|ui| {
            ui.style_mut().override_text_style = Some(TextStyle::Small);
            (ui.spacing_mut().button_padding.x, ui.spacing_mut().item_spacing.x) = (6.0, 4.0);
            Action::buttons(ui, &[actions::SAVE_SCREENSHOT, actions::COPY_RENDER], state, out);
        });
        widgets::hint(ui, "The figures under it:");
        export::buttons(ui, TableKind::Comparison, Some(Subject::Picture), state, out);
    }
    Action::buttons(ui, &[actions::WORST_PIXEL, actions::FREEZE_SORT], state, out);
    ui.separator();
    sweep::show(ui, state, out);
}

fn second_picture(ui: &mut Ui, state: &State, out: &mut Output) {
    let choices = [
        (None, "nothing", "Show one picture"),
        (Some(Against::Order), "an order", "The same scene, blended in another order"),
        (Some(Against::Scene), "a scene", actions::SECOND_SCENE.meaning),
        (Some(Against::Photo), "a photo", actions::PHOTO.meaning),
    ];
    ui.label("Compare with").explained("The second picture. The figures are under the picture (C)");
    match widgets::change_of(ui, "Compare with", out.settings.against(), &choices) {
        None => {}
        Some(None) => out.settings.comparison.enabled = false,
        Some(Some(Against::Scene)) if state.second_scene.is_none() => actions::SECOND_SCENE.perform(state, out),
        Some(Some(Against::Photo)) if state.photo.is_none() => actions::PHOTO.perform(state, out),
        Some(Some(against)) => out.settings.compare_with(against),
    }
    match (out.settings.against(), &state.second_scene, &state.photo) {
        (Some(Against::Order), ..) => {
            ui.label("The second picture's order").explained("The order that this picture is compared with");
            widgets::choice(ui, "Second order", &mut out.settings.comparison.second_order, &ORDERS);
            if out.settings.compares_two_queues() {
                let (size, meaning) =
                    (&mut out.settings.comparison.second_queue_size, "The second picture's queue size");
                NumberSlider::new("Second queue size", meaning, size, 1..=Order::MAX_QUEUE).show(ui);
            }
        }
        (Some(Against::Scene), Some(second), _) => {
            file(ui, &second.name, Against::Scene, actions::SECOND_SCENE, state, out);
            let Some(alignment) = &second.alignment else { return };
            let rotation = alignment.describe_rotation().map(|rotation| format!("turned {rotation}"));
            for note in rotation.into_iter().chain(alignment.differences(&state.settings.options)) {
                ui.add(Label::new(RichText::new(note).small().color(theme::WARNING)).wrap());
            }
        }
        (Some(Against::Sort), ..) => {
            widgets::hint(ui, "This frame is compared with itself as sorted from the one before.")
        }
        (Some(Against::Photo), _, Some(photo)) => file(ui, &photo.name, Against::Photo, actions::PHOTO, state, out),
        _ => {}
    }
}

fn file(ui: &mut Ui, name: &str, against: Against, open: Action, state: &State, out: &mut Output) {
    let kind = if against == Against::Photo { "photo" } else { "second scene" };
    let name = |ui: &mut Ui| ui.add(Label::new(RichText::new(name).color(theme::BRIGHT)).truncate());
    Sides::new().shrink_left().show(ui, name, |ui| {
        let close = ui
            .button("Close")
            .accessible_name(format!("Close the {kind}"))
            .explained("End the comparison, and free its memory");
        out.commands.extend(close.clicked().then_some(Command::CloseReference(against)));
        if ui.button("Change…").accessible_name(format!("Change the {kind}")).explained(open.meaning).clicked() {
            open.perform(state, out);
        }
    });
    if state.scene.as_ref().is_some_and(|open| !open.document.hidden().is_empty()) {
        let note = RichText::new("Hiding adds to the difference.").small().color(theme::WARNING);
        widgets::row(ui, note, |ui| actions::SHOW_ALL.button(ui, state, out));
    }
}

fn mode(ui: &mut Ui, comparison: &mut Comparison) {
    let modes = [
        (CompareMode::Wipe, "wipe", "One picture on each side of a divider that you drag"),
        (CompareMode::Flicker, "flicker", "The two pictures in turn, so that what differs moves"),
        (CompareMode::Difference, "difference", "Only what differs, amplified"),
        (CompareMode::SideBySide, "side by side", "Both pictures whole"),
    ];
    ui.label("Compare by").explained("How the two pictures share the window");
    widgets::choice(ui, "Compare by", &mut comparison.mode, &modes);
    ui.add_enabled_ui(comparison.mode == CompareMode::Difference, |ui| {
        let meaning = "How many times brighter the difference is shown. Choose difference to use it";
        NumberSlider::new("Amplify", meaning, &mut comparison.gain, 1.0..=255.0).logarithmic().suffix("×").show(ui);
    });
}
