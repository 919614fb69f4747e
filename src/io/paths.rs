//! Paths, and errors that name them.

use std::path::Path;

use super::text::printable;
use crate::{Error, Result};

/// The path that stands for the built-in scene.
pub(crate) const DEMO: &str = "demo";

/// Runs `work`, and adds `path` to its error, unless that already names a file or is a cancellation.
pub(crate) fn with_path<T>(path: &Path, work: impl FnOnce() -> anyhow::Result<T>) -> Result<T> {
    work().map_err(|error| {
        let cause = printable(&format!("{error:#}"));
        match error.downcast() {
            Ok(error @ (Error::File { .. } | Error::Cancelled)) => error,
            _ => Error::File { path: path.into(), cause },
        }
    })
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// In lower case.
pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
