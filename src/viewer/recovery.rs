//! Keeps unsaved hiding in a recovery file, so that it outlasts any end of the program: a crash, a closed terminal, or a
//! quit that the system does not let the window question.
//!
//! The file is named after its scene's checksum. Its window holds a lock, so one without a lock has been left behind.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use anyhow::{Context, Result};

use super::open_scene::OpenScene;
use crate::{IndexSet, Scene, io};

/// A scene, and what of its hiding is unsaved.
type Wanted = (Arc<Scene>, Option<Arc<IndexSet>>);

pub(super) enum News {
    /// What an earlier window left unsaved in this scene.
    Found(Arc<Scene>, IndexSet),
    Failed(anyhow::Error),
}

/// Dropping it waits for the file to be up to date, and leaves it.
pub(super) struct Recovery {
    writer: Option<(Sender<Wanted>, JoinHandle<()>)>,
    last_sent: Option<Wanted>,
}

impl Recovery {
    pub(super) fn new(folder: Option<PathBuf>, tell: impl Fn(News) + Send + 'static) -> Self {
        let (sender, wishes) = mpsc::channel();
        let writer = folder.map(|folder| (sender, std::thread::spawn(move || write(&folder, &wishes, tell))));
        Self { writer, last_sent: None }
    }

    /// Brings the file up to date in the background. `is_given_up` is for hiding that the user has chosen to forget.
    pub(super) fn follow(&mut self, open: &OpenScene, is_given_up: bool) {
        let unsaved = open.hiding.unsaved().filter(|_| !is_given_up);
        let is_sent = |(scene, sent): &Wanted| {
            Arc::ptr_eq(scene, &open.splats) && sent.as_ref().map(Arc::as_ptr) == unsaved.map(Arc::as_ptr)
        };
        if let Some((sender, _)) = self.writer.as_ref().filter(|_| !self.last_sent.as_ref().is_some_and(is_sent)) {
            sender.send(self.last_sent.insert((Arc::clone(&open.splats), unsaved.cloned())).clone()).ok();
        }
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.writer.take() {
            drop(sender);
            thread.join().ok();
        }
    }
}

/// A recovery file's name, which no other window takes while this exists.
struct Claim {
    list: PathBuf,
    _lock: File,
    /// Whether this window has written the file. One that it has only found is not its to remove.
    is_written: bool,
}

impl Claim {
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
            let claim = Self::of(folder.join(format!("{}{number}.txt", stem(scene))))?;
            if let Some(claim) = claim.filter(|claim| !claim.list.exists()) {
                return Ok(claim);
            }
        }
    }

    fn give_up(self) {
        if self.is_written {
            fs::remove_file(&self.list).ok();
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        fs::remove_file(self.list.with_extension("lock")).ok();
    }
}

fn stem(scene: &Scene) -> String {
    format!("{:08x}-{}-", scene.checksum(), scene.file_rows())
}

fn write(folder: &Path, wishes: &Receiver<Wanted>, tell: impl Fn(News)) {
    let (mut claim, mut open) = (None::<Claim>, std::sync::Weak::new());
    while let Some((scene, unsaved)) = wishes.recv().ok().into_iter().chain(wishes.try_iter()).last() {
        let is_new = open.as_ptr() != Arc::as_ptr(&scene);
        open = Arc::downgrade(&scene);
        if is_new || unsaved.is_none() {
            claim.take().into_iter().for_each(Claim::give_up);
        }
        let found = is_new.then(|| Claim::left_behind(folder, &scene)).flatten();
        let mut update = || -> Result<()> {
            if let Some(unsaved) = &unsaved {
                let own = claim.take().map_or_else(|| Claim::unused(folder, &scene), Ok)?;
                let own = claim.insert(own);
                io::save_indices(&own.list, unsaved, &scene)?;
                own.is_written = true;
            }
            Ok(())
        };
        match found.filter(|_| unsaved.is_none()).map(|found| (io::read_indices(&found.list), found)) {
            Some((Ok(hidden), found)) => {
                claim = Some(found);
                tell(News::Found(scene, hidden));
            }
            Some((Err(error), _)) => tell(News::Failed(error.into())),
            None => update().unwrap_or_else(|error| tell(News::Failed(error))),
        }
    }
}
