//! Saves unsaved hiding when the program ends with no chance to ask.

use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::open_scene::OpenScene;
use crate::{IndexSet, Scene, io};

/// Hidden splats that no file lists, with their scene.
pub(super) struct Unsaved(Arc<IndexSet>, Arc<Scene>);

/// Kept up to date by the window, for the thread that handles signals.
static UNSAVED: Mutex<Option<Unsaved>> = Mutex::new(None);

impl Unsaved {
    pub(super) fn of(open: Option<&OpenScene>) -> Option<Self> {
        let open = open.filter(|open| open.hiding.is_unsaved())?;
        Some(Self(Arc::clone(open.hiding.hidden()?), Arc::clone(&open.splats)))
    }

    /// Lists the splats in a new file in `folder`, and says so on the terminal.
    pub(super) fn save_in(&self, folder: &Path) {
        let name = |number| folder.join(format!("splatscope-hidden-{number:03}.txt"));
        let news = match io::save_under_new_name(name, |path| io::save_indices(path, &self.0, &self.1)) {
            Ok(path) => format!("the hidden splats are listed in {}", path.display()),
            Err(error) => format!("the hidden splats could not be saved: {error}"),
        };
        writeln!(std::io::stderr(), "warning: {}", io::printable(&news)).ok();
    }
}

pub(super) fn keep(unsaved: Option<Unsaved>) {
    *UNSAVED.lock().unwrap_or_else(PoisonError::into_inner) = unsaved;
}

/// Saves in the working folder what the window last had.
pub(crate) fn rescue_unsaved_hiding() {
    if let Some(unsaved) = UNSAVED.lock().unwrap_or_else(PoisonError::into_inner).take() {
        unsaved.save_in(Path::new("."));
    }
}
