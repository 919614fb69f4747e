//! One `meta.json` with its images, of which a streamed scene has many.

use anyhow::Result;

use super::meta::Meta;
use super::source::Source;
use std::path::Path;

/// A `meta.json`, and where its images are.
pub(super) struct Part {
    pub(super) meta: Meta,
    pub(super) source: Source,
}

impl Part {
    pub(super) fn bundled(path: &Path) -> Result<Self> {
        let (source, index) = Source::bundle(path)?;
        Ok(Self { meta: Meta::parse(&source.read(&index)?)?, source })
    }
}
