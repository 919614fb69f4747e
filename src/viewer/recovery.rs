//! Keeps unsaved edits in recovery files, so that they survive any end of the program: a crash, a closed terminal, or a
//! quit that the system does not let the window confirm.
//!
//! The files are named after their scene's checksum. Their window holds a lock, so any without one have been left behind.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Weak};

use anyhow::{Context, Result};

use super::background::Background;
use super::messages::Message;
use crate::document::{Document, Work};
use crate::{Scene, io};

/// A scene, and what is unsaved of it.
type Contents = (Arc<Scene>, Work);

/// Dropping it waits for the files to be up to date, and leaves them.
pub(super) struct Recovery {
    writer: Background<Contents>,
    last_sent: Option<Contents>,
}

impl Recovery {
    pub(super) fn new(folder: PathBuf, send: impl Fn(Message) + Send + 'static) -> Self {
        Self { writer: Background::spawn(move |requests| write(&folder, &requests, send)), last_sent: None }
    }

    /// Brings the files up to date in the background. `is_discarded` is for edits that the user has chosen to lose.
    pub(super) fn update(&mut self, document: &Document, is_discarded: bool) {
        let unsaved = if is_discarded { Work::default() } else { document.unsaved() };
        let is_sent = |(scene, sent): &Contents| Arc::ptr_eq(scene, document.scene()) && *sent == unsaved;
        if !self.last_sent.as_ref().is_some_and(is_sent) {
            self.writer.send(self.last_sent.insert((Arc::clone(document.scene()), unsaved)).clone());
        }
    }
}

/// A name for recovery files, which no other window takes while this exists.
struct LockedName {
    /// Without an extension.
    stem: PathBuf,
    _lock: File,
    /// Whether this window has written the files. It must not remove those that it only found.
    is_written: bool,
}

impl LockedName {
    fn of(stem: PathBuf) -> Result<Option<Self>> {
        let lock = io::open_lock_file(&stem).with_context(|| stem.display().to_string())?;
        // Some network drives have no locks.
        let is_taken = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        Ok((!is_taken).then(|| Self { stem, _lock: lock, is_written: false }))
    }

    /// For the hidden splats, the transform and the path.
    fn files(&self) -> [PathBuf; 3] {
        ["txt", "transform.json", &io::PATH_ENDING[1..]].map(|extension| self.stem.with_extension(extension))
    }

    fn has_files(&self) -> bool {
        self.files().iter().any(|file| file.exists())
    }

    fn left_behind(folder: &Path, scene: &Scene) -> Option<Self> {
        let stems = fs::read_dir(folder).ok()?.flatten().filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            Some(folder.join(name.split('.').next().filter(|stem| stem.starts_with(&prefix(scene)))?))
        });
        stems.filter_map(|stem| Self::of(stem).ok()?).find(Self::has_files)
    }

    fn unused(folder: &Path, scene: &Scene) -> Result<Self> {
        fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        let mut number = 0;
        loop {
            number += 1;
            let locked = Self::of(folder.join(format!("{}{number}", prefix(scene))))?;
            if let Some(locked) = locked.filter(|locked| !locked.has_files()) {
                return Ok(locked);
            }
        }
    }

    fn read(&self) -> Result<Work> {
        let [hidden, transform, path] = self.files().map(|file| Some(file).filter(|file| file.exists()));
        Ok(Work {
            hidden: hidden.map(|file| io::read_indices(&file)).transpose()?.map(Arc::new),
            transform: transform.map(|file| io::read_transform(&file)).transpose()?,
            path: path.map(|file| io::read_path(&file)).transpose()?.map(|(path, _)| Arc::new(path)),
        })
    }

    fn write(&mut self, work: &Work, scene: &Scene) -> Result<()> {
        let files @ [hidden, transform, path] = &self.files();
        let written = [
            work.hidden.as_ref().map(|set| io::save_indices(hidden, set, scene)),
            work.transform.map(|it| io::save_transform(transform, it)),
            work.path.as_ref().map(|it| io::save_path(path, it)),
        ];
        self.is_written = true;
        for (file, written) in files.iter().zip(written) {
            written.transpose()?.or_else(|| fs::remove_file(file).ok());
        }
        Ok(())
    }

    fn discard(self) {
        self.files().iter().filter(|_| self.is_written).for_each(|file| drop(fs::remove_file(file)));
    }
}

impl Drop for LockedName {
    fn drop(&mut self) {
        fs::remove_file(self.stem.with_extension("lock")).ok();
    }
}

fn prefix(scene: &Scene) -> String {
    format!("{:08x}-{}-", scene.checksum(), scene.file_rows())
}

fn write(folder: &Path, requests: &Receiver<Contents>, send: impl Fn(Message)) {
    let (mut locked, mut open) = (None::<LockedName>, Weak::new());
    while let Some((scene, unsaved)) = requests.recv().ok().into_iter().chain(requests.try_iter()).last() {
        let is_new = open.as_ptr() != Arc::as_ptr(&scene);
        open = Arc::downgrade(&scene);
        if is_new || unsaved.is_empty() {
            locked.take().into_iter().for_each(LockedName::discard);
        }
        let mut update = || -> Result<()> {
            if !unsaved.is_empty() {
                let own = locked.take().map_or_else(|| LockedName::unused(folder, &scene), Ok)?;
                locked.insert(own).write(&unsaved, &scene)?;
            } else if let Some(found) = is_new.then(|| LockedName::left_behind(folder, &scene)).flatten() {
                send(Message::Recovered(open.clone(), found.read()?));
                locked = Some(found);
            }
            Ok(())
        };
        update().unwrap_or_else(|error| send(Message::RecoveryFailed(error)));
    }
}
