//! The cards at the top right: a load's progress, hints, notes, warnings and errors.

use std::collections::HashMap;

use egui::{Align2, Label, Rect, RichText, Sides, Ui, vec2};

use super::output::Output;
use super::{theme, widgets};
use crate::viewer::commands::Command;
use crate::viewer::notices::{Notice, Severity};
use crate::viewer::state::{Loading, State};

const NOTE_SECONDS: f64 = 6.0;

#[derive(Default)]
pub(super) struct NoticeCards {
    /// When each notice was first shown, by its id, in seconds on egui's clock.
    first_shown: HashMap<u64, f64>,
}

impl NoticeCards {
    /// Stacks the cards at the top right of `free`.
    pub(super) fn show(&mut self, ui: &Ui, state: &State, out: &mut Output, free: Rect, wants_region: bool) {
        let (notices, is_blank) = (&state.notices.list, state.stats.awaits_first_picture);
        self.first_shown.retain(|&id, _| notices.iter().any(|notice| notice.id == id));
        let hints = [
            ui.input(|input| !input.raw.hovered_files.is_empty()).then_some("Drop to open"),
            wants_region.then_some("Drag over the region to rank."),
            (is_blank && state.scene.is_some()).then_some("Preparing the first picture…"),
        ];
        if notices.is_empty() && state.loading.iter().all(Option::is_none) && hints.iter().all(Option::is_none) {
            return;
        }
        let margins = 2.0 * theme::GAP + theme::card().total_margin().sum().x;
        let width = (free.width() - margins).clamp(160.0, 360.0);
        let offset = vec2(free.right() - ui.content_rect().right() - theme::GAP, theme::GAP);
        widgets::floating(ui, "notices", Align2::RIGHT_TOP, offset, |ui| {
            ui.set_max_height(ui.content_rect().height());
            let mut card = |contents: &mut dyn FnMut(&mut Ui) -> bool| {
                let card = theme::card().show(ui, |ui| {
                    ui.set_width(width);
                    contents(ui)
                });
                card.inner
            };
            for hint in hints.into_iter().flatten() {
                card(&mut |ui| ui.add(Label::new(RichText::new(hint).color(theme::ACCENT)).wrap()).clicked());
            }
            if state.loading.iter().flatten().any(|loading| card(&mut |ui| progress(ui, loading))) {
                out.send(Command::CancelLoad);
            }
            let dismissed = notices.iter().filter(|notice| card(&mut |ui| self.notice(ui, notice)));
            out.commands.extend(dismissed.map(|notice| Command::DismissNotice(notice.id)));
        });
    }

    /// Returns whether it was dismissed, or has expired.
    fn notice(&mut self, ui: &mut Ui, notice: &Notice) -> bool {
        let (title, color) = match notice.severity {
            Severity::Note => {
                ui.add(Label::new(&notice.text).wrap().selectable(true));
                let left = *self.first_shown.entry(notice.id).or_insert(ui.time()) + NOTE_SECONDS - ui.time();
                ui.request_repaint_after_secs(left.max(0.0) as f32);
                return left <= 0.0;
            }
            Severity::Warning => ("Warning", theme::WARNING),
            Severity::Error => ("Error", theme::ERROR),
        };
        let (_, dismiss) =
            Sides::new().show(ui, |ui| ui.label(RichText::new(title).color(color)), |ui| ui.button("Dismiss"));
        ui.add(Label::new(&notice.text).wrap().selectable(true));
        dismiss.clicked()
    }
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
