//! The temporary files and folders of unfinished saves, tracked so that an interrupt leaves none behind.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

const PREFIX: &str = ".splatscope";
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// While one thread holds this lock, no other creates, renames or removes a temporary file.
pub(crate) struct TempFiles(MutexGuard<'static, Vec<PathBuf>>);

impl TempFiles {
    pub(crate) fn lock() -> Self {
        Self(DRAFTS.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Creates a temporary file or folder with `make`, and tracks it.
    pub(crate) fn add<T: AsRef<Path>>(
        make: impl FnOnce(&tempfile::Builder) -> std::io::Result<T>,
    ) -> std::io::Result<T> {
        let Self(mut paths) = Self::lock();
        let draft = make(tempfile::Builder::new().prefix(PREFIX))?;
        paths.retain(|path| path.exists());
        paths.push(draft.as_ref().into());
        Ok(draft)
    }

    pub(crate) fn is_named_like_one(path: &Path) -> bool {
        path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX))
    }

    /// Removes all remaining temporary files and folders. The program should end before the lock is dropped.
    pub(crate) fn discard(&mut self) {
        for path in self.0.drain(..) {
            // It may be gone already, and nothing more could be done if it stays.
            let _ = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        }
    }
}
