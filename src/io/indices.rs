//! Lists of splats, by file index.

use std::path::Path;

use anyhow::{Context, bail};
use serde_json::Value;

use super::{blaming, json};
use crate::Result;

/// Reads the file indices of some splats, and returns them in order and each once.
///
/// The file is text, with white space or commas between the numbers and `#` before a comment; or a JSON list of them;
/// or what `inspect --json` prints.
pub fn read_indices(path: &Path) -> Result<Vec<u32>> {
    blaming(path, || {
        if path.is_file() && path.metadata()?.len() == 0 {
            return Ok(Vec::new());
        }
        let bytes = json::read(path)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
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
    for (line, number) in text.lines().flat_map(|line| line.split('\r')).zip(1..) {
        let bare = line.split_once('#').map_or(line, |(before, _)| before);
        for word in bare.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';')).filter(|word| !word.is_empty()) {
            let index = word.parse().ok().and_then(index);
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
        number.as_f64().and_then(index).with_context(|| not_an_index(&number.to_string()))
    };
    list.iter().map(index).collect()
}

/// By way of a float, since NumPy saves 12 as 1.2e+01.
fn index(number: f64) -> Option<u32> {
    (f64::from(number as u32) == number).then_some(number as u32)
}

fn not_an_index(text: &str) -> String {
    format!("\"{text:.20}\" is not a splat's index, which is a whole number from 0")
}
