//! Lists of splats, by file index.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::{json, text, with_path};
use crate::IndexSet;
use crate::options::{Origin, Runs};

/// The start of a saved list's header. The version, and the scene's row count and checksum follow.
const HEADER: &str = "# splatscope indices, version ";
const VERSION: u32 = 1;

type Listed = (Vec<RangeInclusive<u32>>, Origin);

/// Reads the file indices of some splats.
///
/// The file is text, with white space or commas between indices and runs, and `#` before a comment; or a table with a
/// column named `index`; or a JSON list; or what `inspect --json` prints.
pub(crate) fn read_indices(path: &Path) -> crate::Result<IndexSet> {
    with_path(path, || {
        let bytes = json::read(path)?;
        let text = text::decode(&bytes);
        let is_json = text.trim_start().starts_with(['{', '[']);
        let (runs, origin) =
            if is_json { from_json(&json::parse(&bytes, "a list of splats")?) } else { from_text(&text) }?;
        let (count, looks_like_mask) = (runs.len(), runs.iter().all(|run| *run.end() <= 1));
        let indices: IndexSet = Runs::new(runs)?.indices().collect();
        ensure!(
            !looks_like_mask || count <= indices.len() || origin.rows.is_some(),
            "these {count} zeros and ones look like a mask; list the indices of the splats, as NumPy's flatnonzero does"
        );
        Ok(indices.with_origin(origin))
    })
}

/// Writes a list that [`read_indices`] will apply to this scene alone.
pub(crate) fn save_indices(path: &Path, indices: &IndexSet, scene: &crate::Scene) -> crate::Result<()> {
    super::save(path, |out| {
        let checksum = scene.checksum_of_rows().map(|checksum| format!(", checksum {checksum}"));
        writeln!(out, "{HEADER}{VERSION}, rows {}{}", scene.file_rows(), checksum.unwrap_or_default())?;
        Ok(indices.iter().try_for_each(|index| writeln!(out, "{index}"))?)
    })
}

fn from_text(text: &str) -> Result<Listed> {
    let origin = text::lines(text).find_map(|(_, line)| line.strip_prefix(HEADER)).map(origin_of).transpose()?;
    // Spreadsheets write an empty row as its separators.
    let has_cells = |(_, line): &(usize, &str)| words(line).next().is_some();
    let mut lines =
        text::uncommented_lines(text).filter(has_cells).skip_while(|(_, line)| line.starts_with("sep=")).peekable();
    let is_title = |word: &str| word.trim_matches('"').eq_ignore_ascii_case("index");
    let column = lines.peek().and_then(|(_, line)| line.split([',', ';', '\t']).flat_map(cells).position(is_title));
    let (mut runs, lines) = (Vec::new(), lines.skip(column.is_some().into()));
    for (number, line) in lines.clone() {
        let chosen: Vec<_> = match column {
            Some(column) => vec![line.split([',', ';', '\t']).flat_map(cells).nth(column).unwrap_or_default()],
            None => words(line).collect(),
        };
        for word in chosen {
            runs.push(run_of(word).with_context(|| format!("line {number}: {}", not_an_index(word)))?);
        }
    }
    ensure!(!runs.is_empty() || origin.is_some(), "the file lists no splats");
    if column.is_none() && runs.iter().all(|run| run.start() == run.end()) {
        reject_table(lines.map(|(_, line)| line))?;
    }
    Ok((runs, origin.unwrap_or_default()))
}

fn origin_of(header: &str) -> Result<Origin> {
    match words(header).filter_map(|word| word.parse().ok()).collect::<Vec<u32>>()[..] {
        [VERSION, rows, checksum] => Ok(Origin { rows: Some(rows), checksum: Some(checksum) }),
        [VERSION, rows] if !header.contains("checksum") => Ok(Origin { rows: Some(rows), checksum: None }),
        _ => bail!("the list's heading is damaged, or of a version after {VERSION}; update splatscope"),
    }
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';')).filter(|word| !word.is_empty())
}

/// The words between two separators of a table. An empty cell still counts as a column.
fn cells(field: &str) -> impl Iterator<Item = &str> {
    field.split_whitespace().chain(field.trim().is_empty().then_some(""))
}

/// An index, or a run such as 7-9.
fn run_of(word: &str) -> Option<RangeInclusive<u32>> {
    let index = |word: &str| word.trim_matches('"').parse().ok().and_then(text::whole);
    let ends = index(word).map(|index| (index, index)).or_else(|| {
        let (first, last) = word.split_once('-')?;
        index(first).zip(index(last))
    });
    ends.map(|(first, last)| first..=last).filter(|run| !run.is_empty())
}

/// Lines with the same number of words may be a list that was wrapped, or a table of which one column is meant.
fn reject_table<'a>(mut lines: impl Iterator<Item = &'a str>) -> Result<()> {
    let (Some(first), Some(second)) = (lines.next(), lines.next()) else { return Ok(()) };
    let columns = words(first).count();
    let is_rectangular = [second].into_iter().chain(lines).all(|line| words(line).count() == columns);
    ensure!(
        columns < 2 || !is_rectangular || first.ends_with(','),
        "this is a table of {columns} columns; name one of them \"index\" in a first line, or list one index on each line"
    );
    Ok(())
}

fn from_json(value: &Value) -> Result<Listed> {
    let Some(list) = [value, &value["hits"], &value["splats"]].into_iter().find_map(Value::as_array) else {
        bail!("this JSON has no list of \"hits\" or \"splats\"; save what `inspect --json` prints");
    };
    let whole = |number: &Value| number.as_f64().and_then(text::whole);
    let run = |item: &Value| {
        let number = item.get("index").unwrap_or(item);
        whole(number).map(|index| index..=index).with_context(|| not_an_index(&number.to_string()))
    };
    let origin = Origin { rows: whole(&value["scene_rows"]), checksum: whole(&value["scene_checksum"]) };
    Ok((list.iter().map(run).collect::<Result<_>>()?, origin))
}

fn not_an_index(text: &str) -> String {
    format!("\"{text:.20}\" is not a splat's index, which is a whole number from 0, or an ascending run like 7-9")
}
