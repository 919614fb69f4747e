//! `cameras.txt` and `images.txt`.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytes;
use glam::DVec2;

use super::Image;
use super::lenses::{Intrinsics, MODELS};
use crate::io::limits::open_within;
use crate::io::limits::reject_placeholder;
use crate::io::text;

/// Nearly all of `images.txt` is points: about half a MiB an image.
const MAX_BYTES: u64 = 4 << 30;
const MAX_LINE_BYTES: u64 = 64 << 20;

pub(super) fn cameras(path: &Path) -> Result<Vec<Intrinsics>> {
    rows(path, |mut line| {
        let (id, name): (_, String) = (line.next("a camera's id")?, line.next("a lens model")?);
        let model = MODELS.iter().find(|model| model.name.eq_ignore_ascii_case(&name));
        let model = model.with_context(|| format!("the lens model {name:.40} is unknown"))?;
        let size = DVec2::new(line.next("the width")?, line.next("the height")?);
        let (count, given) = (model.parameter_count(), line.0.split_whitespace().count());
        ensure!(given == count, "the lens model {} takes {count} parameters, not {given}", model.name);
        let parameters = (0..count).map(|_| line.next("a number")).collect::<Result<_>>()?;
        Ok(Some(Intrinsics { id, model, size, parameters }))
    })
}

pub(super) fn images(path: &Path) -> Result<Vec<Image>> {
    rows(path, |mut line| {
        if line.lists_points() {
            return Ok(None);
        }
        let _: u32 = line.next("an image's id")?;
        let mut pose = [0.0; 7];
        for value in &mut pose {
            *value = line.next("a number of the pose")?;
        }
        let camera_id = line.next("a camera's id")?;
        ensure!(!line.0.is_empty(), "the line ends before the image's name");
        Ok(Some(Image { pose, camera_id, name: line.0.into() }))
    })
}

/// Parses each line that is neither blank nor a comment with `row`.
fn rows<T>(path: &Path, row: impl Fn(Line) -> Result<Option<T>>) -> Result<Vec<T>> {
    let mut file = BufReader::new(DecodeReaderBytes::new(open_within(path, MAX_BYTES)?));
    reject_placeholder(file.fill_buf()?)?;
    let (mut rows, mut bytes) = (Vec::new(), Vec::new());
    for lines_before in 0.. {
        bytes.clear();
        let length = file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)? as u64;
        ensure!(length < MAX_LINE_BYTES, "a line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20);
        if length == 0 {
            break;
        }
        // Carriage returns may split it further. An image's name may hold a #.
        for (number, line) in text::lines(&text::decode(&bytes)).filter(|(_, line)| !line.starts_with('#')) {
            rows.extend(row(Line(line)).with_context(|| format!("line {}", lines_before + number))?);
            ensure!(rows.len() <= super::MAX_ROWS, "there are more entries than the limit of {}", super::MAX_ROWS);
        }
    }
    Ok(rows)
}

/// The rest of a line, with no space at its ends.
struct Line<'a>(&'a str);

impl Line<'_> {
    fn next<T: FromStr>(&mut self, what: &str) -> Result<T> {
        let (word, rest) = self.0.split_once(char::is_whitespace).unwrap_or((self.0, ""));
        ensure!(!word.is_empty(), "the line ends before {what}");
        self.0 = rest.trim_start();
        // COLMAP uses the locale's decimal separator.
        word.replace(',', ".").parse().ok().with_context(|| format!("\"{word:.40}\" is not {what}"))
    }

    /// Whether the line is triples of x, y and a point's id. An image's second line is detected by this and not by its
    /// position, since editors and scripts drop it when it is empty. A pose has a name as its tenth word.
    fn lists_points(&self) -> bool {
        let words: Vec<&str> = self.0.split_whitespace().take(12).collect();
        let is_number = |word: &str| word.replace(',', ".").parse::<f64>().is_ok();
        let is_point =
            |point: &[&str]| matches!(point, [x, y, id] if is_number(x) && is_number(y) && id.parse::<i128>().is_ok());
        words.chunks(3).all(is_point)
    }
}
