//! Decodes text from files, and sanitises it for display.

use std::borrow::Cow;

use anyhow::{Context, Result};

/// The text of a file in UTF-8, or in the encoding of its byte-order mark, without the zeros or DOS's Ctrl+Z that
/// some programs pad it with.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    const PADDING: [char; 2] = ['\0', '\x1a'];
    match encoding_rs::UTF_8.decode(bytes).0 {
        Cow::Borrowed(text) => text.trim_end_matches(PADDING).into(),
        Cow::Owned(text) => text.trim_end_matches(PADDING).to_owned().into(),
    }
}

/// The lines that are not blank, each with its number and without space at its ends. A lone CR ends one too.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let lines = text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (1..).zip(lines.map(str::trim)).filter(|(_, line)| !line.is_empty())
}

/// The same, without what follows a `#`.
pub(super) fn uncommented_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let bare = lines(text).map(|(number, line)| (number, line.split_once('#').map_or(line, |parts| parts.0.trim())));
    bare.filter(|(_, line)| !line.is_empty())
}

/// A number, also in the spellings that C and C++ on Windows have for NaN and infinity.
pub(super) fn number(word: &str) -> Result<f64> {
    let special = || {
        let lower = word.to_ascii_lowercase();
        let is = |start: &str| lower.trim_start_matches(['-', '+']).starts_with(start);
        let infinity = if word.starts_with('-') { f64::NEG_INFINITY } else { f64::INFINITY };
        let is_nan = ["nan(", "1.#qnan", "1.#snan", "1.#ind"].into_iter().any(is);
        is_nan.then_some(f64::NAN).or(is("1.#inf").then_some(infinity))
    };
    word.parse().ok().or_else(special).with_context(|| format!("\"{word:.20}\" is not a number"))
}

/// A count or an index that came as a float, since scripts write 1920.0 and NumPy 1.2e+01.
pub(crate) fn whole(number: f64) -> Option<u32> {
    (f64::from(number as u32) == number).then_some(number as u32)
}

/// The f64 that prints as `value` does, so that JSON says 0.3 and not 0.30000001192092896.
pub(crate) fn decimal(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

/// Text from a file, without control characters, or those that break or reorder a line.
pub(crate) fn printable(text: &str) -> String {
    text.replace(is_terminal_control, "\u{fffd}")
}

pub(crate) fn is_terminal_control(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
