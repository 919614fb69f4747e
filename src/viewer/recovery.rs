//! Keeps unsaved edits in a recovery file, so that they survive any end of the program: a crash, a closed terminal, or a
//! quit that the system does not let the window confirm.
//!
//! The file is named after its scene's checksum. Its window holds a lock, so one without a lock has been left behind.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Weak};

use anyhow::{Context, Result};

use super::background::Background;
use super::messages::Message;
use crate::document::Document;
use crate::{IndexSet, Scene, io};

/// A scene, and its hidden splats if they are unsaved.
type Contents = (Arc<Scene>, Option<Arc<IndexSet>>);

/// Dropping it waits for the file to be up to date, and leaves it.
pub(super) struct Recovery {
    writer: Background<Contents>,
    last_sent: Option<Contents>,
}

impl Recovery {
    pub(super) fn new(folder: PathBuf, send: impl Fn(Message) + Send + 'static) -> Self {
        Self { writer: Background::spawn(move |requests| write(&folder, &requests, send)), last_sent: None }
    }

    /// Brings the file up to date in the background. `is_discarded` is for edits that the user has chosen to lose.
    pub(super) fn update(&mut self, document: &Document, is_discarded: bool) {
        let unsaved = document.unsaved().filter(|_| !is_discarded);
        let is_sent = |(scene, sent): &Contents| {
            Arc::ptr_eq(scene, document.scene()) && sent.as_ref().map(Arc::as_ptr) == unsaved.map(Arc::as_ptr)
        };
        if !self.last_sent.as_ref().is_some_and(is_sent) {
            self.writer.send(self.last_sent.insert((Arc::clone(document.scene()), unsaved.cloned())).clone());
        }
    }
}

/// A recovery file's name, which no other window takes while this exists.
struct LockedFile {
    list: PathBuf,
    _lock: File,
    /// Whether this window has written the file. It must not remove one that it only found.
    is_written: bool,
}

impl LockedFile {
    fn of(list: PathBuf) -> Result<Option<Self>> {
        let lock = io::open_lock_file(&list).with_context(|| list.display().to_string())?;
        // Some network drives have no locks.
        let is_taken = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        Ok((!is_taken).then(|| Self { list, _lock: lock, is_written: false }))
    }

    fn left_behind(folder: &Path, scene: &Scene) -> Option<Self> {
        let is_of_scene = |list: &PathBuf| {
            let name = list.file_name().unwrap_or_default().to_string_lossy();
            name.ends_with(".txt") && name.starts_with(&stem(scene))
        };
        let lists = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).filter(is_of_scene);
        lists.into_iter().find_map(|list| Self::of(list).ok()?)
    }

    fn unused(folder: &Path, scene: &Scene) -> Result<Self> {
        fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        let mut number = 0;
        loop {
            number += 1;
            let locked = Self::of(folder.join(format!("{}{number}.txt", stem(scene))))?;
            if let Some(locked) = locked.filter(|locked| !locked.list.exists()) {
                return Ok(locked);
            }
        }
    }

    fn discard(self) {
        if self.is_written {
            fs::remove_file(&self.list).ok();
        }
    }
}

impl Drop for LockedFile {
    fn drop(&mut self) {
        fs::remove_file(self.list.with_extension("lock")).ok();
    }
}

fn stem(scene: &Scene) -> String {
    format!("{:08x}-{}-", scene.checksum(), scene.file_rows())
}

fn write(folder: &Path, requests: &Receiver<Contents>, send: impl Fn(Message)) {
    let (mut locked, mut open) = (None::<LockedFile>, Weak::new());
    while let Some((scene, unsaved)) = requests.recv().ok().into_iter().chain(requests.try_iter()).last() {
        let is_new = open.as_ptr() != Arc::as_ptr(&scene);
        open = Arc::downgrade(&scene);
        if is_new || unsaved.is_none() {
            locked.take().into_iter().for_each(LockedFile::discard);
        }
        let found = is_new.then(|| LockedFile::left_behind(folder, &scene)).flatten();
        let mut update = || -> Result<()> {
            if let Some(unsaved) = &unsaved {
                let own = locked.take().map_or_else(|| LockedFile::unused(folder, &scene), Ok)?;
                let own = locked.insert(own);
                io::save_indices(&own.list, unsaved, &scene)?;
                own.is_written = true;
            }
            Ok(())
        };
        match found.filter(|_| unsaved.is_none()).map(|found| (io::read_indices(&found.list), found)) {
            Some((Ok(hidden), found)) => {
                locked = Some(found);
                send(Message::Recovered(open.clone(), hidden));
            }
            Some((Err(error), _)) => send(Message::RecoveryFailed(error.into())),
            None => update().unwrap_or_else(|error| send(Message::RecoveryFailed(error))),
        }
    }
}
