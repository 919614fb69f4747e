//! OFF and COFF meshes.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glam::DVec3;

use super::mesh::{self, Color, Mesh};
use super::text::{self, number, uncommented_lines};
use super::{Decoded, Request};

/// Whether a file that begins with this text is OFF or a variant, such as NOFF.
pub(super) fn has_signature(text: &str) -> bool {
    let keyword =
        uncommented_lines(text).next().map(|(_, line)| line.trim_start_matches(['S', 'T', 'C', 'N', '4', 'n']));
    let rest = keyword.and_then(|keyword| keyword.strip_prefix("OFF"));
    rest.is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
}

pub(super) fn read(path: &Path, request: &Request) -> Result<Decoded> {
    let bytes = std::fs::read(path)?;
    let text = text::decode(&bytes);
    let mut lines = uncommented_lines(&text);
    let [vertices, faces] = read_counts(&mut lines)?;
    let total = vertices + faces;

    // Writers that mean 0 to 1 often shorten 1.0 to 1, so colours are read as bytes only if an integer is above 1.
    let has_bytes = lines.clone().zip(0..total).any(|((_, line), row)| {
        let mut words = line.split_whitespace();
        let before_color = if row < vertices { Some(3) } else { words.next().and_then(|count| count.parse().ok()) };
        words.skip(before_color.unwrap_or(usize::MAX)).any(|word| word.parse::<u64>().is_ok_and(|value| value > 1))
    });
    let mut mesh = Mesh::default();
    for row in 0..total {
        if row % 4096 == 0 {
            request.report(row as f32 / total as f32)?;
        }
        let (line_number, line) = lines.next().with_context(|| {
            format!("the file is cut short: it has {row} of the {total} lines of its vertices and faces")
        })?;
        let words: Vec<&str> = line.split_whitespace().collect();
        let (what, read): (_, fn(&mut Mesh, &[&str], bool) -> _) =
            if row < vertices { ("a vertex", read_vertex) } else { ("a face", read_face) };
        read(&mut mesh, &words, has_bytes).with_context(|| format!("line {line_number}, {what}"))?;
    }
    if let Some((line_number, _)) = lines.next() {
        bail!("line {line_number} is beyond the {vertices} vertices and {faces} faces that the file declares");
    }
    mesh.finish("OFF")
}

/// The numbers of vertices and of faces.
fn read_counts<'a>(lines: &mut impl Iterator<Item = (usize, &'a str)>) -> Result<[u64; 2]> {
    let mut next = || lines.next().map(|(_, line)| line).context("the file is cut short in its OFF header");
    let first = next()?;
    let rest = first.strip_prefix("OFF").or(first.strip_prefix("COFF"));
    let rest = rest.with_context(|| format!("the file begins with \"{first:.20}\"; only OFF and COFF can be read"))?;
    // ModelNet's files have the counts on the first line, without even a space.
    let line = if rest.is_empty() { next()? } else { rest };
    match line.split_whitespace().map(|word| word.parse::<u32>().ok()).collect::<Vec<_>>()[..] {
        [Some(vertices), Some(faces)] | [Some(vertices), Some(faces), _] => Ok([vertices.into(), faces.into()]),
        _ => bail!("the counts of vertices, faces and edges should follow OFF, not \"{line:.40}\""),
    }
}

fn read_vertex(mesh: &mut Mesh, words: &[&str], has_bytes: bool) -> Result<()> {
    let [x, y, z, rest @ ..] = words else { bail!("it needs x, y and z, with spaces between") };
    mesh.push_vertex(DVec3::new(number(x)?, number(y)?, number(z)?), read_color(rest, has_bytes)?);
    Ok(())
}

fn read_face(mesh: &mut Mesh, words: &[&str], has_bytes: bool) -> Result<()> {
    let count = words[0].parse().ok().with_context(|| format!("\"{:.20}\" is not a count of corners", words[0]))?;
    let (corners, rest) = words[1..].split_at_checked(count).with_context(|| format!("it needs {count} indices"))?;
    let corners: Vec<_> = corners.iter().copied().map(number).collect::<Result<_>>()?;
    mesh.push_face(&corners, read_color(rest, has_bytes)?)
}

fn read_color(words: &[&str], has_bytes: bool) -> Result<Option<Color>> {
    ensure!(matches!(words.len(), 0 | 3 | 4), "a colour has 3 or 4 values, and the line ends in {}", words.len());
    let channel = |word: &&str| Ok((number(word)?, if has_bytes && word.parse::<u64>().is_ok() { 255.0 } else { 1.0 }));
    let channels: Vec<_> = words.iter().map(channel).collect::<Result<_>>()?;
    (!channels.is_empty()).then(|| mesh::color(channels)).transpose()
}
