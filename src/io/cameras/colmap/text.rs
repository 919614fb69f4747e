//! `cameras.txt` and `images.txt`.

use std::fs::File;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use glam::DVec2;

use super::Image;
use super::lenses::{Intrinsics, MODELS};
use crate::io::json::read_up_to;
use crate::io::text;

/// Nearly all of `images.txt` is points: about half a MiB an image.
const MAX_BYTES: u64 = 4 << 30;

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

/// What `row` makes of each line that is neither blank nor a comment.
fn rows<T>(path: &Path, row: impl Fn(Line) -> Result<Option<T>>) -> Result<Vec<T>> {
    let bytes = read_up_to(File::open(path)?, MAX_BYTES)?;
    let mut rows = Vec::new();
    // An image's name may hold a #.
    for (number, line) in text::lines(&text::decode(&bytes)).filter(|(_, line)| !line.starts_with('#')) {
        rows.extend(row(Line(line)).with_context(|| format!("line {number}"))?);
        ensure!(rows.len() <= super::MAX_ROWS, "there are more entries than the limit of {}", super::MAX_ROWS);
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
        word.parse().ok().with_context(|| format!("\"{word:.40}\" is not {what}"))
    }

    /// Whether the line is triples of x, y and a point's id. An image's second line is known by this and not by its
    /// place, since editors and scripts drop it when it is empty. A pose has a name for its tenth word.
    fn lists_points(&self) -> bool {
        let words: Vec<&str> = self.0.split_whitespace().take(12).collect();
        let is_point = |point: &[&str]| matches!(point, [x, y, id] if x.parse::<f64>().is_ok() && y.parse::<f64>().is_ok() && id.parse::<i128>().is_ok());
        words.chunks(3).all(is_point)
    }
}
