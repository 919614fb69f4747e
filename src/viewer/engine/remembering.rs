//! Passes what the user chooses on to the settings file, and what they hide to the recovery file.

use std::io::Write;
use std::sync::Arc;

use super::Engine;
use super::errands::Errands;
use crate::io;
use crate::viewer::preferences::{Change, Folds, Habits, Keeper, SettingsFile};
use crate::viewer::recovery::{News, Recovery};
use crate::viewer::state::Severity;

/// Starts keeping `file` up to date. Its warnings go to the terminal too, since the window may be closing.
pub(super) fn keeper(file: Option<SettingsFile>, errands: &Errands) -> Keeper {
    let courier = errands.courier();
    Keeper::new(file, move |text| {
        writeln!(std::io::stderr(), "warning: {}", io::printable(&text)).ok();
        courier.send(|Engine { state, .. }| {
            state.say(Severity::Warning, text);
            state.messages.last_mut().into_iter().for_each(|said| said.outlasts_scene = true);
        });
    })
}

pub(super) fn recovery(settings: Option<&SettingsFile>, errands: &Errands) -> Recovery {
    let courier = errands.courier();
    Recovery::new(settings.map(SettingsFile::recovery_folder), move |news| {
        courier.send(|Engine { state, .. }| match (news, &mut state.scene) {
            (News::Found(scene, hidden), Some(open)) if Arc::ptr_eq(&scene, &open.splats) => {
                open.hiding.hide(hidden.iter());
                if open.hiding.is_unsaved() {
                    let text = "What you hid last time was not saved, so it is hidden again. Undo shows it.";
                    state.say(Severity::Warning, text);
                }
            }
            (News::Found(..), _) => {}
            (News::Failed(error), _) => state.say(Severity::Warning, format!("The recovery file failed: {error:#}")),
        });
    })
}

impl Engine {
    pub(in crate::viewer) fn keep_recovery_file(&mut self) {
        if let Some(open) = &self.state.scene {
            // A window that is only waiting for a save has not yet given anything up.
            self.recovery.follow(open, self.closing && self.state.writing == 0);
        }
    }

    pub(in crate::viewer) fn remember(&mut self, change: Change) {
        self.state.preferences.apply(change.clone());
        self.keeper.save(change);
    }

    /// Looks for what the user interface has changed.
    pub(in crate::viewer) fn remember_choices(&mut self, folds: Folds) {
        if folds != self.state.preferences.panel {
            self.remember(Change::Panel(folds));
        }
        let habits = Habits { reload: self.state.settings.reload, adaptive: self.state.settings.adaptive };
        if habits != self.state.preferences.viewer {
            self.remember(Change::Viewer(habits));
        }
        if let Some(open) = &mut self.state.scene
            && let Some(up) = open.newly_chosen_up.take()
            && let Some(file) = open.source.identity.clone()
        {
            let is_own = up.abs_diff_eq(open.source.own_up, 1e-9);
            self.remember(Change::Up(file, (!is_own).then_some(up)));
        }
    }

    /// Lists the scene in the window as it was named, so that a training run opens at its latest step.
    pub(super) fn remember_scene(&mut self) {
        let source = self.state.scene.as_ref().map(|open| &open.source).filter(|source| source.identity.is_some());
        if let Some(path) = source.and_then(|source| std::path::absolute(&source.path).ok()) {
            self.remember(Change::Opened(path));
        }
    }
}
