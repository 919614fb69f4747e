//! View files, on disk.

use std::path::Path;

use crate::Result;
use crate::io::save::save;
use crate::io::{Progress, blaming, json, printable};
use crate::view_file::{Saved, ViewFile};

impl ViewFile {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        const WHAT: &str = "a view file";
        blaming(path, || {
            let bytes = json::read(path)?;
            Saved::check_version(&json::parse(&bytes, WHAT)?)?;
            let mut view = json::parse::<Saved>(&bytes, WHAT)?.into_view()?;
            view.camera.name = printable(&view.camera.name);
            Ok(view)
        })
    }

    /// Writes the file whole or not at all.
    #[cfg_attr(not(any(test, feature = "viewer")), expect(dead_code, reason = "only the window has a view to give"))]
    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        save(path, |out| Ok(writeln!(out, "{}", serde_json::to_string_pretty(&Saved::of(self)?)?)?))
    }
}

impl Progress {
    /// [`report`](Self::report), for work outside `io`.
    pub(crate) fn advance(&self, fraction: f32) -> Result<()> {
        self.report(fraction)
    }
}
