//! JSON files, whatever editor saved them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use serde_json::error::Category;

/// A hundred thousand indented cameras come to a quarter of this.
const MAX_BYTES: u64 = 256 << 20;

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    read_up_to(File::open(path)?, MAX_BYTES)
}

/// All of `source`, unless it is empty or longer than `limit`.
pub(super) fn read_up_to(source: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= limit, "the file is larger than the limit of {} MiB", limit >> 20);
    super::detect::refuse_stand_ins(&bytes)?;
    Ok(bytes)
}

/// Parses `bytes` as JSON that should hold `what`.
pub(super) fn parse<T: DeserializeOwned>(bytes: &[u8], what: &str) -> Result<T> {
    serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0).map_err(|error| match error.classify() {
        Category::Eof => anyhow!("the file is cut short at line {}; copy or download it again", error.line()),
        Category::Data => anyhow!("this cannot be read as {what}: {error}"),
        _ => anyhow!("this is not valid JSON, which has no NaN, comments or trailing commas: {error}"),
    })
}
