//! Reads JSON files in UTF-8 or UTF-16.

use std::path::Path;

use super::limits::{open_within, read_up_to};
use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::error::Category;

/// A hundred thousand indented cameras take a quarter of this.
const MAX_BYTES: u64 = 256 << 20;

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    read_up_to(open_within(path, MAX_BYTES)?, MAX_BYTES)
}

/// Parses `bytes` as JSON that should hold `what`.
pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8], what: &str) -> Result<T> {
    let text = super::text::decode(bytes);
    let says = |error: &serde_json::Error, start| error.to_string().starts_with(start);
    let parsed = match serde_json::from_str(&text) {
        // Scripts write a count as 2.0, and glTF allows it. Only then is a tree built, whose errors name no line.
        Err(error) if says(&error, "invalid type: floating point") => {
            serde_json::from_str(&text).map(with_integers).and_then(serde_json::from_value)
        }
        parsed => parsed,
    };
    parsed.map_err(|error| match error.classify() {
        Category::Eof => anyhow!("the file is cut short at line {}; copy or download it again", error.line()),
        Category::Data => anyhow!("this cannot be read as {what}: {error}"),
        _ if says(&error, "recursion limit") => anyhow!("the JSON is nested deeper than the limit of 128 levels"),
        _ => anyhow!("this is not valid JSON, which has no NaN, comments or trailing commas: {error}"),
    })
}

/// Converts each non-negative whole number to an integer.
pub(crate) fn with_integers(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(with_integers).collect(),
        Value::Object(members) => members.into_iter().map(|(key, value)| (key, with_integers(value))).collect(),
        _ => {
            value.as_f64().filter(|&number| number as u64 as f64 == number).map_or(value, |whole| (whole as u64).into())
        }
    }
}
