//! The prompt for a path, and what becomes of the file that it names.

use std::path::{Path, PathBuf};

use super::Engine;
use crate::Result;
use crate::viewer::commands::Command;
use crate::viewer::files::{FileAction, OpenKind, SaveKind};
use crate::viewer::messages::Message;
use crate::viewer::notices::{Severity, Topic, readable};
use crate::viewer::prompt::{Listing, Prompt, entries_of};

impl Engine {
    pub(super) fn ask_for_path(&mut self, action: FileAction) {
        self.state.notices.end_warnings_of_saving();
        (self.state.dialogs.prompt, self.state.dialogs.listing) = (Some(self.new_prompt(action)), None);
    }

    pub(super) fn new_prompt(&self, action: FileAction) -> Prompt {
        let mut prompt = Prompt::new(action, self.state.scene.as_ref().map(|open| (&*open.source.path, &*open.name)));
        if let Some(folder) = self.state.scene.as_ref().and_then(|open| open.save_folder.as_ref())
            && matches!(action, FileAction::Save(_) | FileAction::Open(OpenKind::SecondScene))
        {
            prompt.folder = folder.display().to_string();
        }
        if action == FileAction::Save(SaveKind::Scene) {
            if self.state.scene.as_ref().is_some_and(|open| !open.document.is_edited()) {
                prompt.name = prompt.name.replace(&SaveKind::Scene.ending(), "-copy.ply");
            }
            prompt.set_format(self.state.settings.publishing.format);
        }
        prompt
    }

    pub(super) fn submit_prompt(&mut self) {
        let dialogs = &mut self.state.dialogs;
        let Some(prompt) = &mut dialogs.prompt else { return };
        match prompt.path() {
            Err(error) => prompt.error = Some(readable(error)),
            Ok(path) => {
                let command = match prompt.action {
                    FileAction::Open(kind) => Command::Open(kind, path),
                    FileAction::Save(kind) => Command::Save(kind, path),
                };
                dialogs.submitted = dialogs.prompt.take().map(|prompt| Prompt { error: None, ..prompt });
                self.apply(command);
            }
        }
    }

    /// A file that comes from elsewhere takes the place of the prompt's.
    pub(super) fn begin(&mut self, action: FileAction, path: &Path) {
        let is_other = |prompt: &mut Prompt| prompt.action == action && !prompt.path().is_ok_and(|own| own == path);
        self.state.dialogs.submitted.take_if(is_other);
    }

    /// Success ends the errors of earlier attempts. An error goes to the prompt that named the file, if one did.
    pub(super) fn finish<T>(&mut self, action: FileAction, result: Result<T>) -> Option<T> {
        let (dialogs, notices) = (&mut self.state.dialogs, &mut self.state.notices);
        let prompt = dialogs.submitted.take_if(|prompt| prompt.action == action).filter(|_| !dialogs.is_modal());
        notices.end(Topic::File(action));
        match (result, prompt) {
            (Ok(value), prompt) => {
                if let (FileAction::Save(_), Some(prompt), Some(open)) = (action, prompt, &mut self.state.scene) {
                    open.save_folder = Some(prompt.containing_folder());
                }
                return Some(value);
            }
            (Err(error), Some(prompt)) => dialogs.prompt = Some(Prompt { error: Some(readable(error)), ..prompt }),
            (Err(error), None) => notices.add_about(Topic::File(action), Severity::Error, error),
        }
        None
    }

    pub(super) fn use_chosen_file(&mut self, action: FileAction, path: Option<PathBuf>) {
        let dialogs = &mut self.state.dialogs;
        dialogs.browse_was_empty = path.is_none();
        let Some((prompt, path)) = dialogs.prompt.as_mut().filter(|it| it.action == action).zip(path) else { return };
        match action {
            // The dialog may not have asked before replacing a file, so the user still has to press Save.
            FileAction::Save(_) => prompt.set_path(&path),
            FileAction::Open(kind) => {
                prompt.set_path(&path);
                dialogs.submitted = dialogs.prompt.take();
                self.apply(Command::Open(kind, path));
            }
        }
    }

    pub(super) fn update_listing(&mut self) {
        let dialogs = &mut self.state.dialogs;
        let Some((folder, action)) = dialogs.prompt.as_ref().map(|prompt| (prompt.folder(), prompt.action)) else {
            dialogs.listing = None;
            return;
        };
        if dialogs.listing.as_ref().is_none_or(|listing| listing.folder != folder) {
            dialogs.listing = Some(Listing { folder: folder.clone(), entries: None });
            self.tasks.spawn(move || Message::FolderRead(folder.clone(), entries_of(&folder, action)));
        }
    }
}
