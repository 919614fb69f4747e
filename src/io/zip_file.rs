//! Opens a ZIP, for both SOG bundles and archives.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result};
use zip::ZipArchive;

pub(super) const DAMAGED: &str = "the archive is cut short or damaged; copy or download it again";

pub(super) type Archive = ZipArchive<BufReader<File>>;

pub(super) fn open_zip(path: &Path) -> Result<Archive> {
    ZipArchive::new(BufReader::new(File::open(path)?)).ok().context(DAMAGED)
}
