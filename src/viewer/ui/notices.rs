//! The cards at the bottom of the picture: a load's progress, hints, notes, warnings and errors.

use std::collections::HashMap;

use egui::{Align2, Label, Rect, RichText, ScrollArea, Sides, Ui, Vec2, vec2};

use super::output::Output;
use super::{placeholder, theme, widgets};
use crate::viewer::commands::Command;
use crate::viewer::files::FileAction;
use crate::viewer::notices::{Notice, Severity, Topic};
use crate::viewer::state::State;

const NOTE_SECONDS: f64 = 6.0;

#[derive(Default)]
pub(super) struct NoticeCards {
    /// When each notice was first shown, by its id, in seconds on egui's clock.
    first_shown: HashMap<u64, f64>,
}

impl NoticeCards {
    /// Stacks the cards at the bottom right of `free`, clear of a comparison's labels at its top.
    pub(super) fn show(&mut self, ui: &Ui, state: &State, out: &mut Output, free: Rect) {
        const LABELS_HEIGHT: f32 = 64.0;
        let notices = &state.notices.list;
        self.first_shown.retain(|&id, _| notices.iter().any(|notice| notice.id == id));
        let hints = [
            ui.input(|input| !input.raw.hovered_files.is_empty()).then_some("Drop to open"),
            out.modes.wants_region.then_some("Drag over the region to rank. Escape cancels."),
        ];
        let loads = Vec::from_iter(state.loading.iter().skip(usize::from(placeholder::is_shown(state))).flatten());
        if notices.is_empty() && loads.is_empty() && hints.iter().all(Option::is_none) {
            return;
        }
        let margins = 2.0 * theme::GAP + theme::card().total_margin().sum().x;
        let (width, height) = ((free.width() - margins).clamp(160.0, 360.0), (free.height() - LABELS_HEIGHT).max(0.0));
        let offset = free.max - ui.content_rect().max - Vec2::splat(theme::GAP);
        widgets::floating(ui, "notices", Align2::RIGHT_BOTTOM, offset, |ui| {
            ui.set_max_size(vec2(width + margins, height));
            ScrollArea::vertical().max_height(height).stick_to_bottom(true).show(ui, |ui| {
                let mut card = |contents: &mut dyn FnMut(&mut Ui)| {
                    theme::card().show(ui, |ui| {
                        ui.set_width(width);
                        contents(ui);
                    });
                };
                // Warnings of one topic share a card, so that one click dismisses them.
                let is_warning = |notice: &Notice| notice.severity == Severity::Warning;
                for group in notices.chunk_by(|a, b| is_warning(a) && is_warning(b) && a.topic == b.topic) {
                    card(&mut |ui| {
                        if self.group(ui, group) {
                            out.commands.extend(group.iter().map(|notice| Command::DismissNotice(notice.id)));
                        }
                    });
                }
                loads.iter().for_each(|loading| card(&mut |ui| placeholder::progress(ui, loading, out)));
                for hint in hints.into_iter().flatten() {
                    card(&mut |ui| _ = ui.add(Label::new(RichText::new(hint).color(theme::ACCENT)).wrap()));
                }
            });
        });
    }

    /// Returns whether it was dismissed, or has expired.
    fn group(&mut self, ui: &mut Ui, group: &[Notice]) -> bool {
        let notice = &group[0];
        let (title, color) = match notice.severity {
            Severity::Note => {
                ui.add(Label::new(&notice.text).wrap().selectable(true));
                let left = *self.first_shown.entry(notice.id).or_insert(ui.time()) + NOTE_SECONDS - ui.time();
                ui.request_repaint_after_secs(left.max(0.0) as f32);
                return left <= 0.0;
            }
            Severity::Warning if matches!(notice.topic, Topic::File(FileAction::Save(_))) => {
                ("Saved, with warnings", theme::WARNING)
            }
            Severity::Warning => ("Warning", theme::WARNING),
            Severity::Error => ("Error", theme::ERROR),
        };
        let (_, dismiss) =
            Sides::new().show(ui, |ui| ui.label(RichText::new(title).color(color)), |ui| ui.button("Dismiss"));
        group.iter().for_each(|notice| _ = ui.add(Label::new(&notice.text).wrap().selectable(true)));
        dismiss.clicked()
    }
}
