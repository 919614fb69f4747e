//! Saves changes soon after they are made, without blocking the window.

use std::sync::mpsc::Receiver;
use std::time::Duration;

use super::{Change, SettingsFile};
use crate::viewer::background::Background;

/// Changes that follow each other faster than this, as in a resize, are saved together.
const DEBOUNCE: Duration = Duration::from_millis(300);

impl SettingsFile {
    /// Starts a thread that saves the changes that it is sent.
    pub(in crate::viewer) fn start_writer(self, warn: impl Fn(String) + Send + 'static) -> Background<Change> {
        Background::spawn(move |changes| self.write_changes(&changes, warn))
    }

    /// The first round has nothing to save, but finds a file that cannot be used.
    fn write_changes(&self, changes: &Receiver<Change>, warn: impl Fn(String)) {
        let (mut unsaved, mut has_warned) = (Vec::new(), false);
        loop {
            match self.update(&unsaved, &warn) {
                Ok(()) => unsaved.clear(),
                Err(_) if has_warned => {}
                Err(error) => {
                    warn(format!("The settings cannot be saved: {error:#}"));
                    has_warned = true;
                }
            }
            let Ok(first) = changes.recv() else { return };
            unsaved.push(first);
            unsaved.extend(std::iter::from_fn(|| changes.recv_timeout(DEBOUNCE).ok()));
        }
    }
}
