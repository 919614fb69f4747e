//! A PLY header, normalised line by line to what ply-rs accepts.

use std::io::BufRead;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use ply_rs::parser::Parser;
use ply_rs::ply::{DefaultElement, ElementDef, Encoding};

use crate::io::comments;
use crate::io::comments::is_setting;
use crate::io::{Decoded, Request};

const MAX_BYTES: u64 = 16 << 20;
/// ply-rs is slow with many, and real files have under a hundred.
const MAX_DECLARATIONS: usize = 10_000;

pub(super) struct Header {
    pub(super) encoding: Encoding,
    pub(super) elements: Vec<ElementDef>,
    pub(super) comments: Vec<String>,
    /// The last byte of each line.
    pub(super) line_end: u8,
    /// The header's raw bytes, and the range of the line that declares the vertices.
    bytes: Vec<u8>,
    vertex_line: Range<usize>,
    /// Where each of `comments` is, and where the first element is declared.
    comment_lines: Vec<Range<usize>>,
    first_element: usize,
}

impl Header {
    /// Reads the header, and leaves `source` at the first byte of the body.
    pub(super) fn read(mut source: impl BufRead) -> Result<Self> {
        let line_end = line_end(source.fill_buf()?);
        let parser = Parser::<DefaultElement>::new();
        let (mut source, mut declarations) = (source.take(MAX_BYTES), Declarations::default());
        let (mut bytes, mut normalized, mut comments, mut vertex_line) = (Vec::new(), String::new(), Vec::new(), 0..0);
        let (mut comment_lines, mut first_element) = (Vec::new(), usize::MAX);
        for number in 1.. {
            let start = bytes.len();
            source.read_until(line_end, &mut bytes)?;
            ensure!(source.limit() > 0, "the PLY header is longer than the limit of {} MiB", MAX_BYTES >> 20);
            let text = String::from_utf8_lossy(&bytes[start..]);
            let text = text.trim_start_matches('\u{feff}').trim();
            // A file of no splats may end without a line feed.
            let is_complete = bytes[start..].ends_with(&[line_end]) || text == "end_header";
            ensure!(is_complete, "the file is cut short in its PLY header; copy or download it again");
            if let Some(comment) = text.strip_prefix("comment").or(text.strip_prefix("obj_info")) {
                comments.push(comment.trim_start().to_owned());
                comment_lines.push(start..bytes.len());
            } else if !text.is_empty() {
                let line = declarations.normalize(text).and_then(|line| {
                    parser.read_header_line(&line).ok().context("PLY has no such type or format")?;
                    Ok(line)
                });
                let line = line.with_context(|| format!("header line {number} ({text:.60})"))?;
                normalized.extend([&line, "\n"]);
                if line.starts_with("element ") {
                    first_element = first_element.min(start);
                }
                if line.starts_with("element vertex ") {
                    vertex_line = start..bytes.len();
                } else if line == "end_header" {
                    break;
                }
            }
        }
        // Every line has parsed, so only their order can be wrong.
        let parsed = parser.read_header(&mut normalized.as_bytes()).ok();
        let parsed = parsed
            .context("the PLY header needs one `ply` line, one `format` line, and an element before any property")?;
        let elements = parsed.elements.values().cloned().collect();
        Ok(Self {
            encoding: parsed.encoding,
            elements,
            comments,
            line_end,
            bytes,
            vertex_line,
            comment_lines,
            first_element,
        })
    }

    pub(super) fn element(&self, name: &str) -> Option<&ElementDef> {
        self.elements.iter().find(|element| element.name == name)
    }

    pub(super) fn has_rows(&self, element: &str) -> bool {
        self.element(element).is_some_and(|element| element.count > 0)
    }

    /// The header's own bytes, with another count of vertices. Any `settings` replace the existing settings comments.
    pub(super) fn edited(&self, count: usize, settings: Option<Vec<String>>) -> Vec<u8> {
        let line = &self.bytes[self.vertex_line.clone()];
        let end = line.iter().rposition(u8::is_ascii_digit).map_or(0, |last| last + 1);
        let start = line[..end].iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |before| before + 1);
        let at = self.vertex_line.start;
        let mut edits = vec![(at + start..at + end, count.to_string())];
        if let Some(settings) = settings {
            let line_end = if line.ends_with(b"\r\n") { "\r\n".into() } else { char::from(self.line_end).to_string() };
            let old = self.comments.iter().zip(&self.comment_lines).filter(|(comment, _)| is_setting(comment));
            edits.extend(old.map(|(_, line)| (line.clone(), String::new())));
            let lines = settings.iter().flat_map(|setting| ["comment ", setting, &line_end]).collect();
            edits.push((self.first_element..self.first_element, lines));
        }
        // From the end, so that no edit shifts another's range.
        edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        let mut bytes = self.bytes.clone();
        edits.into_iter().for_each(|(range, text)| drop(bytes.splice(range, text.into_bytes())));
        bytes
    }
}

/// A line feed, unless the first line ends in carriage returns alone.
fn line_end(start: &[u8]) -> u8 {
    let ending = start.iter().skip_while(|byte| !matches!(byte, b'\r' | b'\n')).find(|&&byte| byte != b'\r');
    if ending.is_some_and(|&byte| byte != b'\n') { b'\r' } else { b'\n' }
}

/// Catches what ply-rs would silently merge, reject without a reason, or panic on.
#[derive(Default)]
struct Declarations {
    elements: Vec<String>,
    properties: Vec<String>,
    lines: usize,
}

impl Declarations {
    fn normalize(&mut self, line: &str) -> Result<String> {
        self.lines += 1;
        ensure!(self.lines <= MAX_DECLARATIONS, "the limit is {MAX_DECLARATIONS} elements and properties");
        let mut words: Vec<&str> = line.split_whitespace().take(8).collect();
        let (seen, index) = match words[..] {
            ["element", _, count] => {
                count.parse::<usize>().ok().context("the count is not a whole number within the limit")?;
                self.properties.clear();
                (&mut self.elements, 1)
            }
            ["property", _, _] => (&mut self.properties, 2),
            ["property", "list", _, _, _] => (&mut self.properties, 4),
            ["format", encoding, version] if version.parse() == Ok(1.0) => return Ok(format!("format {encoding} 1.0")),
            ["format", _, _] => bail!("only version 1.0 of PLY exists"),
            ["ply"] | ["end_header"] => return Ok(words.join(" ")),
            ["element", ..] => bail!("an element takes a name of one word, and a count"),
            ["property", ..] => bail!("a property takes a type, and a name of one word"),
            _ => bail!("this is not a PLY header line"),
        };
        let name = identifier(words[index]);
        ensure!(!seen.contains(&name), "this name is declared twice");
        words[index] = &name;
        seen.push(name.clone());
        Ok(words.join(" "))
    }
}

/// ply-rs accepts only identifiers, but other programs write names such as `Intensity_(dB)`.
fn identifier(name: &str) -> String {
    let mut identifier = String::new();
    for (index, c) in name.chars().enumerate() {
        if c.is_ascii_alphabetic() || c == '_' || (index > 0 && (c.is_ascii_digit() || c == '-')) {
            identifier.push(c);
        } else {
            identifier += &format!("_x{:x}", u32::from(c));
        }
    }
    identifier
}

/// An empty scene with capacity for the vertices, set up as the comments ask. `used` are the elements that are read.
pub(super) fn begin(
    header: &Header,
    format: &str,
    sh_degree: u32,
    used: &[&str],
    request: &Request,
) -> Result<Decoded> {
    let mut decoded = Decoded::new(format, sh_degree, request)?;
    comments::apply(&header.comments, &mut decoded);
    decoded.reserve(vertices(header)?.count as u64)?;
    let unread = header.elements.iter().filter(|element| element.count > 0 && !used.contains(&element.name.as_str()));
    decoded.metadata.unread.extend(unread.map(|element| element.name.clone()));
    Ok(decoded)
}

pub(super) fn vertices(header: &Header) -> Result<&ElementDef> {
    header.element("vertex").context("this PLY has no vertex element, so it is not a splat scene")
}
