//! Lists of splats, by file index.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, bail};
use serde_json::Value;

use super::{blaming, json, text};
use crate::Result;

/// Reads the file indices of some splats, and returns them in order and each once.
///
/// The file is text, with white space or commas between the numbers and `#` before a comment; or a JSON list of them;
/// or what `inspect --json` prints.
pub(crate) fn read_indices(path: &Path) -> Result<Vec<u32>> {
    blaming(path, || {
        // An empty list is no fault, and it may come through a pipe.
        let mut file = BufReader::new(File::open(path)?);
        if file.fill_buf()?.is_empty() {
            return Ok(Vec::new());
        }
        let bytes = json::read_up_to(file, json::MAX_BYTES)?;
        let text = text::decode(&bytes);
        let is_json = text.trim_start().starts_with(['{', '[']);
        let mut indices =
            if is_json { from_json(&json::parse(&bytes, "a list of splats")?) } else { from_text(&text) }?;
        indices.sort_unstable();
        indices.dedup();
        Ok(indices)
    })
}

fn from_text(text: &str) -> anyhow::Result<Vec<u32>> {
    let mut indices = Vec::new();
    for (number, line) in text::uncommented_lines(text) {
        for word in line.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';')).filter(|word| !word.is_empty()) {
            let index = word.parse().ok().and_then(text::whole);
            indices.push(index.with_context(|| format!("line {number}: {}", not_an_index(word)))?);
        }
    }
    Ok(indices)
}

fn from_json(value: &Value) -> anyhow::Result<Vec<u32>> {
    let Some(list) = [value, &value["hits"], &value["splats"]].into_iter().find_map(Value::as_array) else {
        bail!("this JSON has no list of \"hits\" or \"splats\"; save what `inspect --json` prints");
    };
    let index = |item: &Value| {
        let number = item.get("index").unwrap_or(item);
        number.as_f64().and_then(text::whole).with_context(|| not_an_index(&number.to_string()))
    };
    list.iter().map(index).collect()
}

fn not_an_index(text: &str) -> String {
    format!("\"{text:.20}\" is not a splat's index, which is a whole number from 0")
}
