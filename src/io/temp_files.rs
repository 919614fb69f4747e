//! The temporary files and folders of unfinished saves, tracked so that an interrupt leaves none behind.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

const PREFIX: &str = ".splatscope";
static UNFINISHED: Mutex<Unfinished> = Mutex::new(Unfinished { paths: Vec::new(), writers: Vec::new() });

struct Unfinished {
    paths: Vec<PathBuf>,
    /// Other programs that write those files, and could create them again.
    writers: Vec<Weak<Mutex<Child>>>,
}

/// While one thread holds this lock, no other creates, renames or removes a temporary file.
pub(crate) struct TempFiles(MutexGuard<'static, Unfinished>);

impl TempFiles {
    pub(crate) fn lock() -> Self {
        Self(UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Creates a temporary file or folder with `make`, and tracks it.
    pub(crate) fn add<T: AsRef<Path>>(
        make: impl FnOnce(&tempfile::Builder) -> std::io::Result<T>,
    ) -> std::io::Result<T> {
        let paths = &mut Self::lock().0.paths;
        let draft = make(tempfile::Builder::new().prefix(PREFIX))?;
        paths.retain(|path| path.exists());
        paths.push(draft.as_ref().into());
        Ok(draft)
    }

    /// Starts a program that writes temporary files, and tracks it.
    pub(super) fn spawn_writer(command: &mut Command) -> std::io::Result<Arc<Mutex<Child>>> {
        let writers = &mut Self::lock().0.writers;
        let child = Arc::new(Mutex::new(command.spawn()?));
        writers.retain(|writer| writer.strong_count() > 0);
        writers.push(Arc::downgrade(&child));
        Ok(child)
    }

    pub(super) fn end_writer(writer: &Mutex<Child>) {
        let mut child = writer.lock().unwrap_or_else(PoisonError::into_inner);
        // It may have ended already.
        let _ = child.kill().and_then(|()| child.wait());
    }

    pub(crate) fn is_named_like_one(path: &Path) -> bool {
        path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX))
    }

    /// Removes all remaining temporary files and folders. The program should end before the lock is dropped.
    pub(crate) fn discard(&mut self) {
        self.0.writers.iter().filter_map(Weak::upgrade).for_each(|writer| Self::end_writer(&writer));
        for path in self.0.paths.drain(..) {
            // It may be gone already, and nothing more could be done if it stays.
            let _ = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        }
    }
}
