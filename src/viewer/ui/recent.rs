//! The scenes that were opened last.

use std::path::{Path, PathBuf};

use egui::{Button, Color32, RichText, Ui, vec2};

use super::output::Output;
use super::{theme, widgets};
use crate::io::printable;
use crate::viewer::commands::Command;
use crate::viewer::preferences::Change;
use crate::viewer::state::State;

/// Returns the one that was clicked.
pub(super) fn show<'a>(ui: &mut Ui, state: &'a State, out: &mut Output) -> Option<&'a PathBuf> {
    if state.preferences.recent.is_empty() {
        return None;
    }
    if widgets::row(ui, "Recent", |ui| ui.small_button("Clear").accessible_name("Clear the recent files").clicked()) {
        out.send(Command::ChangePreferences(Change::ClearRecent));
    }
    let list = ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.visuals_mut().widgets.inactive.weak_bg_fill = Color32::TRANSPARENT;
        state.preferences.recent.iter().fold(None, |chosen, path| if entry(ui, path) { Some(path) } else { chosen })
    });
    list.inner
}

/// Returns whether it was clicked.
fn entry(ui: &mut Ui, path: &Path) -> bool {
    const MAX_LETTERS: usize = 36;
    let whole = printable(&path.to_string_lossy());
    let button = Button::new(()).left_text(RichText::new(tail(&whole, MAX_LETTERS)).color(theme::BRIGHT)).truncate();
    let button = ui.add(button.min_size(vec2(ui.available_width(), 20.0)));
    button.accessible_name(format!("Recent: {whole}")).on_hover_text(whole).clicked()
}

/// A path's name, and as many folders before it as fit in this many letters. Trainers give every scene the same name.
fn tail(path: &str, letters: usize) -> String {
    let fits = |text: &str| text.chars().count() <= letters;
    let tails = || path.trim_end_matches(std::path::is_separator).match_indices(std::path::is_separator);
    match tails().find(|&(at, _)| fits(&path[at..])).or_else(|| tails().next_back()) {
        Some((at, _)) if !fits(path) => format!("…{}", &path[at..]),
        _ => path.into(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_long_path_loses_its_first_folders() {
        for (letters, shown) in [(17, "/runs/café/a.ply"), (11, "…/café/a.ply"), (10, "…/a.ply"), (2, "…/a.ply")]
        {
            assert_eq!(super::tail("/runs/café/a.ply", letters), shown);
        }
    }
}
