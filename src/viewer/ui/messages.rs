//! What the viewer has to say: a load's progress, notes, warnings and errors.

use egui::{Align2, Label, Rect, RichText, Sides, Ui, vec2};

use super::{theme, widgets};
use crate::viewer::commands::Command;
use crate::viewer::state::{Loading, Message, Severity, State};

const NOTE_SECONDS: f64 = 6.0;

/// Stacks the messages at the top right of `free`.
pub(super) fn show(ui: &Ui, state: &mut State, free: Rect, wants_region: bool) {
    let hovering_file = ui.input(|input| !input.raw.hovered_files.is_empty());
    let awaits_first_picture = state.figures.compiling && state.figures.sides.is_empty();
    let has_hint = hovering_file || wants_region || awaits_first_picture;
    if state.messages.is_empty() && state.loading.iter().all(Option::is_none) && !has_hint {
        return;
    }
    let margins = 2.0 * theme::GAP + theme::card().total_margin().sum().x;
    let width = (free.width() - margins).clamp(160.0, 360.0);
    widgets::floating(
        ui,
        "messages",
        Align2::RIGHT_TOP,
        vec2(free.right() - ui.content_rect().right() - theme::GAP, theme::GAP),
        |ui| {
            ui.set_max_height(ui.content_rect().height());
            let mut card = |contents: &mut dyn FnMut(&mut Ui) -> bool| {
                let card = theme::card().show(ui, |ui| {
                    ui.set_width(width);
                    contents(ui)
                });
                card.inner
            };
            if hovering_file {
                card(&mut |ui| ui.colored_label(theme::ACCENT, "Drop to open").clicked());
            }
            if wants_region {
                card(&mut |ui| ui.colored_label(theme::ACCENT, "Drag over the region to rank.").clicked());
            }
            if awaits_first_picture {
                card(&mut |ui| ui.label("Compiling shaders. The first time takes longest.").clicked());
            }
            if state.loading.iter().flatten().any(|loading| card(&mut |ui| progress(ui, loading))) {
                state.commands.push(Command::CancelLoad);
            }
            state.messages.retain_mut(|message| !card(&mut |ui| show_message(ui, message)));
        },
    );
}

/// Returns whether the user cancelled.
fn progress(ui: &mut Ui, loading: &Loading) -> bool {
    let name = crate::io::printable(&loading.path.file_name().unwrap_or(loading.path.as_os_str()).to_string_lossy());
    let (_, cancel) = Sides::new().shrink_left().show(
        ui,
        |ui| ui.add(Label::new(format!("Opening {name}")).truncate()),
        |ui| ui.button("Cancel"),
    );
    widgets::progress(ui, "Loading", Some(loading.progress.fraction()));
    cancel.clicked()
}

/// Returns whether the message is done with.
fn show_message(ui: &mut Ui, message: &mut Message) -> bool {
    let (title, color) = match message.severity {
        Severity::Note => {
            ui.add(Label::new(&message.text).wrap().selectable(true));
            let left = *message.first_shown.get_or_insert(ui.time()) + NOTE_SECONDS - ui.time();
            ui.request_repaint_after_secs(left.max(0.0) as f32);
            return left <= 0.0;
        }
        Severity::Warning => ("Warning", theme::WARNING),
        Severity::Error => ("Error", theme::ERROR),
    };
    let (_, dismiss) =
        Sides::new().show(ui, |ui| ui.label(RichText::new(title).color(color)), |ui| ui.button("Dismiss"));
    ui.add(Label::new(&message.text).wrap().selectable(true));
    dismiss.clicked()
}
