//! The scenes that were opened last.

use std::path::Path;

use egui::{Button, Color32, RichText, Ui, vec2};

use super::output::Output;
use super::theme;
use super::widgets::Explained;
use crate::io::printable;
use crate::viewer::commands::Command;
use crate::viewer::files::OpenKind;
use crate::viewer::preferences::Change;
use crate::viewer::state::State;

pub(super) fn show(ui: &mut Ui, state: &State, out: &mut Output) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.visuals_mut().widgets.inactive.weak_bg_fill = Color32::TRANSPARENT;
        let clicked = state.preferences.recent.iter().filter(|path| entry(ui, path));
        out.commands.extend(clicked.map(|path| Command::Open(OpenKind::Scene, path.clone())));
        if ui.button(RichText::new("Clear the recent files").weak()).explained("Empty this list").clicked() {
            out.send(Command::ChangePreferences(Change::ClearRecent));
        }
    });
}

/// Returns whether it was clicked.
fn entry(ui: &mut Ui, path: &Path) -> bool {
    const MAX_LETTERS: usize = 36;
    let whole = printable(&path.to_string_lossy());
    let button = Button::new(()).left_text(RichText::new(tail(&whole, MAX_LETTERS)).color(theme::BRIGHT)).truncate();
    let button = ui.add(button.min_size(vec2(260.0, 20.0)));
    button.accessible_name(format!("Recent: {whole}")).explained(whole).clicked()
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
