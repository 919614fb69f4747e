//! Checks of a file's size and first bytes, which come before it is parsed.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};

/// Fails on what a broken download or clone leaves instead of a file.
pub(super) fn reject_placeholder(start: &[u8]) -> Result<()> {
    ensure!(!start.is_empty(), "the file is empty; copy or download it again");
    ensure!(
        !start.starts_with(b"version https://git-lfs"),
        "this is a Git LFS pointer, not the file itself; run `git lfs pull` in its repository"
    );
    Ok(())
}

/// Fails unless a file of `length` bytes has the `needed` bytes for `what`.
pub(super) fn require_length(length: u64, needed: u128, what: impl std::fmt::Display) -> Result<()> {
    ensure!(
        needed <= length.into(),
        "the file is cut short: it has {length} bytes, and needs {needed} for {what}; copy or download it again"
    );
    Ok(())
}

/// Opens a file, unless its length is already known to be over `limit`.
pub(super) fn open_within(path: &Path, limit: u64) -> Result<File> {
    let file = File::open(path)?;
    require_within(file.metadata()?.len(), limit)?;
    Ok(file)
}

pub(super) fn require_within(bytes: u64, limit: u64) -> Result<()> {
    ensure!(bytes <= limit, "the file is larger than the limit of {} MiB", limit >> 20);
    Ok(())
}

/// All of `source`, unless it is empty or longer than `limit`.
pub(super) fn read_up_to(source: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes)?;
    require_within(bytes.len() as u64, limit)?;
    super::limits::reject_placeholder(&bytes)?;
    Ok(bytes)
}
