//! A PLY header, tidied line by line into what ply-rs accepts.

use std::io::BufRead;

use anyhow::{Context, Result, bail, ensure};
use ply_rs::parser::Parser;
use ply_rs::ply::{DefaultElement, Header};

const MAX_BYTES: u64 = 16 << 20;
/// ply-rs takes time for each, and real files have under a hundred.
const MAX_DECLARATIONS: usize = 10_000;

/// Reads the header, and leaves `source` at the first byte of the body.
pub(super) fn read(source: impl BufRead) -> Result<Header> {
    let parser = Parser::<DefaultElement>::new();
    let mut source = source.take(MAX_BYTES);
    let mut names = Names::default();
    let mut tidy = String::new();
    for number in 1.. {
        let mut bytes = Vec::new();
        source.read_until(b'\n', &mut bytes)?;
        ensure!(source.limit() > 0, "the PLY header is longer than the limit of {} MiB", MAX_BYTES >> 20);
        ensure!(bytes.ends_with(b"\n"), "the file is cut short in its PLY header; copy or download it again");
        let text = String::from_utf8_lossy(&bytes);
        let words: Vec<&str> = text.trim_start_matches('\u{feff}').split_whitespace().collect();
        if words.is_empty() {
            continue;
        }
        let line = words.join(" ");
        let check = names.check(&words).and_then(|()| parser.read_header_line(&line).ok().context("it is not PLY"));
        check.with_context(|| format!("header line {number} ({line:.60})"))?;
        tidy.extend([&line, "\n"]);
        if line == "end_header" {
            break;
        }
    }
    // Every line has parsed, so only their sequence can be at fault.
    let header = parser.read_header(&mut tidy.as_bytes()).ok();
    header.context("the PLY header needs one `ply` line, one `format` line, and an element before any property")
}

/// Catches what ply-rs would merge in silence or panic on.
#[derive(Default)]
struct Names {
    elements: Vec<String>,
    properties: Vec<String>,
    declarations: usize,
}

impl Names {
    fn check(&mut self, words: &[&str]) -> Result<()> {
        let (seen, name) = match *words {
            ["format", _, version, ..] => {
                ensure!(version == "1.0", "only version 1.0 of PLY exists");
                return Ok(());
            }
            ["element", name, count, ..] => {
                count.parse::<usize>().ok().context("the count is not a whole number within the limit")?;
                self.properties.clear();
                (&mut self.elements, name)
            }
            ["property", .., name] => (&mut self.properties, name),
            _ => return Ok(()),
        };
        if seen.iter().any(|earlier| earlier == name) {
            bail!("this name is declared twice");
        }
        seen.push(name.into());
        self.declarations += 1;
        ensure!(self.declarations <= MAX_DECLARATIONS, "the limit is {MAX_DECLARATIONS} elements and properties");
        Ok(())
    }
}
