//! Notices when a scene's files have been written again.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::files::has_extension;
use crate::io;

/// How long the files must have been left alone.
const QUIET: Duration = Duration::from_millis(300);

/// Calls back for as long as it is kept.
pub(super) struct Watch {
    _watcher: RecommendedWatcher,
}

impl Watch {
    /// `opened` is the file or the folder that the user named, and `file` the scene file that was found there.
    pub(super) fn new(opened: &Path, file: &Path, changed: impl Fn() + Send + 'static) -> notify::Result<Self> {
        let (sender, events) = mpsc::channel();
        let mut watcher = notify::recommended_watcher(sender)?;
        // The folder and not the file, which a careful writer replaces by another.
        let file = file.canonicalize()?;
        let folder = if opened.is_dir() { opened.canonicalize()? } else { io::folder_of(&file).into() };
        let has_subfolders = is_index(&file) || folder != io::folder_of(&file);
        watcher.watch(&folder, if has_subfolders { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive })?;
        std::thread::spawn(move || report_changes(&events, &file, changed));
        Ok(Self { _watcher: watcher })
    }
}

fn report_changes(events: &Receiver<notify::Result<Event>>, file: &Path, changed: impl Fn()) {
    let mut is_due = false;
    loop {
        match events.recv_timeout(if is_due { QUIET } else { Duration::MAX }) {
            Ok(Ok(event)) if event.paths.iter().any(|path| belongs_to(file, path)) => match event.kind {
                // Linux reports when the writer is done, so a pause in the writing is not taken for its end.
                EventKind::Modify(ModifyKind::Data(_)) => is_due = !cfg!(target_os = "linux"),
                EventKind::Access(AccessKind::Close(AccessMode::Write)) => is_due = true,
                EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_) | ModifyKind::Any) => is_due = true,
                _ => {}
            },
            Ok(_) => {}
            Err(RecvTimeoutError::Timeout) => {
                is_due = false;
                changed();
            }
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

/// Whether the splats are in other files, which this one lists.
fn is_index(file: &Path) -> bool {
    has_extension(file, &["json", "gltf"])
}

fn belongs_to(file: &Path, path: &Path) -> bool {
    let is_part = has_extension(path, &["webp", "bin", "sog"]) || path.ends_with("meta.json");
    path.file_name() == file.file_name() || (is_index(file) && is_part)
}
