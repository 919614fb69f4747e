//! Saves changes soon after they are made, without holding up the window.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use super::{Change, SettingsFile};

/// Changes that follow each other faster than this, as in a resize, are saved together.
const LULL: Duration = Duration::from_millis(300);

/// Dropping it waits for the last change to be saved.
pub(in crate::viewer) struct Keeper(Option<(Sender<Change>, JoinHandle<()>)>);

impl Keeper {
    /// `tell` gets whatever the user should know.
    pub(in crate::viewer) fn new(file: Option<SettingsFile>, tell: impl Fn(String) + Send + 'static) -> Self {
        let (sender, changes) = mpsc::channel();
        Self(file.map(|file| (sender, std::thread::spawn(move || keep(&file, &changes, tell)))))
    }

    pub(in crate::viewer) fn save(&self, change: Change) {
        if let Some((sender, _)) = &self.0 {
            sender.send(change).ok();
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            thread.join().ok();
        }
    }
}

/// The first round has nothing to save, but finds a file that is of no use.
fn keep(file: &SettingsFile, changes: &Receiver<Change>, tell: impl Fn(String)) {
    let (mut unsaved, mut has_complained) = (Vec::new(), false);
    loop {
        match file.update(&unsaved, &tell) {
            Ok(()) => unsaved.clear(),
            Err(_) if has_complained => {}
            Err(error) => {
                tell(format!("The settings cannot be saved: {error:#}"));
                has_complained = true;
            }
        }
        let Ok(first) = changes.recv() else { return };
        unsaved.push(first);
        unsaved.extend(std::iter::from_fn(|| changes.recv_timeout(LULL).ok()));
    }
}
