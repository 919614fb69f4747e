//! A scene or a photo that a view file names.

use std::path::{Path, PathBuf};

use crate::error::require;
use crate::{Result, io};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NamedFile {
    path: PathBuf,
    /// Whether it was named by a URL, or by a path on a network share.
    is_remote: bool,
}

impl NamedFile {
    pub(crate) fn new(path: &Path) -> Self {
        let is_share = path.to_string_lossy().replace('\\', "/").starts_with("//");
        Self { path: path.into(), is_remote: is_share || io::is_url(path) }
    }

    /// `text` is from a view file in `folder`.
    pub(super) fn from_text(text: &str, folder: &Path) -> Self {
        let named = Self::new(text.as_ref());
        if named.is_file() { Self { path: folder.join(text), ..named } } else { named }
    }

    /// Relative to `folder` if it lies in there, so that the two can be moved together. `None` unless it is UTF-8.
    pub(super) fn to_text(&self, folder: &Path) -> Option<String> {
        let path = self.absolute().ok()?;
        match path.strip_prefix(std::path::absolute(folder).ok()?) {
            Ok(inside) => Some(format!("./{}", inside.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))),
            Err(_) => path.to_str().map(String::from),
        }
    }

    fn is_file(&self) -> bool {
        self.path.as_os_str() != io::DEMO && !io::is_url(&self.path)
    }

    /// Without a final separator, which on Windows would escape a closing quote.
    pub(super) fn absolute(&self) -> std::io::Result<PathBuf> {
        Ok(if self.is_file() { std::path::absolute(&self.path)?.components().collect() } else { self.path.clone() })
    }

    pub(crate) fn is(&self, path: &Path) -> bool {
        self.path == path || (!self.is_remote && io::is_same_file(&self.path, path))
    }

    /// The path to open. A file that someone sent must not make this machine contact another.
    pub(crate) fn local(&self) -> Result<&Path> {
        require!(
            !self.is_remote,
            "the view names {}, which is on another machine; open that yourself, and then apply the view",
            io::printable(&self.path.to_string_lossy())
        );
        Ok(&self.path)
    }
}
