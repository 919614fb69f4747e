//! PlayCanvas's compressed PLY: four words for each splat, within the ranges of its chunk.

use anyhow::{Context, Result, ensure};
use glam::{DVec3, Vec3};

use super::table::{Column, Table};
use super::{Body, Header, begin, vertices};
use crate::Splat;
use crate::io::encodings::{from_wxyz, rgba, smallest_three};
use crate::io::{Decoded, Request};

pub(super) const SPLATS_PER_CHUNK: usize = 256;

pub(super) fn is_compressed(header: &Header) -> bool {
    header.element("vertex").is_some_and(|vertices| vertices.properties.contains_key("packed_position"))
}

pub(super) fn read(header: &Header, body: &mut Body, request: &Request) -> Result<Decoded> {
    let table = |element| Table::new(element, header.encoding);
    let chunks = table(header.element("chunk").context("this compressed PLY has no chunk element")?);
    let (vertices, sh) = (table(vertices(header)?), header.element("sh").map(table));
    let (count, chunk_count) = (vertices.element.count, chunks.element.count);
    let words = vertices.columns(["packed_position", "packed_rotation", "packed_scale", "packed_color"])?;
    let (sh_degree, sh_columns) = sh.as_ref().map_or(Ok((0, Vec::new())), Table::sh_columns)?;
    let sh = sh.filter(|_| sh_degree > 0);
    let trailing = body.locate(header, request)?;
    ensure!(chunk_count >= count.div_ceil(SPLATS_PER_CHUNK), "{chunk_count} chunks are too few for {count} splats");
    let sh_rows = sh.as_ref().map_or(count, |sh| sh.element.count);
    ensure!(sh_rows == count, "there are {count} splats, but {sh_rows} rows of sh");

    let mut decoded = begin(header, "compressed PLY", sh_degree, &["chunk", "vertex", "sh"], request)?;
    decoded.metadata.unread.extend(vertices.unused());
    decoded.warn_of_trailing_bytes(trailing);
    let chunks = read_chunks(&chunks, body)?;
    let mut sh_bytes = Vec::new();
    if let Some(sh) = &sh {
        body.for_each(sh, |index, row| {
            sh_bytes.extend(sh_columns.iter().map(|column| column.f64(row) as u8));
            Ok(request.report_progress(index, 2 * count)?)
        })?;
    }
    let sh_values: [f32; 256] = std::array::from_fn(|byte| match byte {
        0 => -4.0,
        255 => 4.0,
        _ => (byte as f32 + 0.5) / 32.0 - 4.0,
    });
    let mut sh = vec![0.0; sh_columns.len()];
    body.for_each(&vertices, |index, row| {
        request.report_progress(count + index, 2 * count)?;
        let bytes = &sh_bytes[index * sh.len()..];
        sh.iter_mut().zip(bytes).for_each(|(value, &byte)| *value = sh_values[usize::from(byte)]);
        // Cast through i64, so that a word keeps its bits where the header calls it an int.
        let words = words.each_ref().map(|column| column.f64(row) as i64 as u32);
        decoded.push(chunks[index / SPLATS_PER_CHUNK].unpack(words), &sh);
        Ok(())
    })?;
    Ok(decoded)
}

/// The minimum and maximum values in a chunk.
struct Chunk {
    position: [DVec3; 2],
    log_scale: [DVec3; 2],
    color: [DVec3; 2],
}

fn read_chunks(table: &Table, body: &mut Body) -> Result<Vec<Chunk>> {
    let ranges = |names: [&str; 3]| -> Result<[[Column; 3]; 2]> {
        let end = |end: &str| table.columns(names.map(|name| format!("{end}_{name}")).each_ref().map(String::as_str));
        Ok([end("min")?, end("max")?])
    };
    let (position, log_scale) = (ranges(["x", "y", "z"])?, ranges(["scale_x", "scale_y", "scale_z"])?);
    // Older files store colours from 0 to 1.
    let color = table.has("min_r").then(|| ranges(["r", "g", "b"])).transpose()?;
    let mut chunks = Vec::new();
    body.for_each(table, |_, row| {
        let read = |ends: &[[Column; 3]; 2]| ends.each_ref().map(|end| end.each_ref().map(|it| it.f64(row)).into());
        let color = color.as_ref().map_or([DVec3::ZERO, DVec3::ONE], read);
        chunks.push(Chunk { position: read(&position), log_scale: read(&log_scale), color });
        Ok(())
    })?;
    Ok(chunks)
}

impl Chunk {
    fn unpack(&self, [position, rotation, log_scale, color]: [u32; 4]) -> Splat {
        let field = |word: u32, shift: u32, steps: u32| f64::from(word >> shift & steps) / f64::from(steps);
        let split = |word: u32| DVec3::new(field(word, 21, 2047), field(word, 11, 1023), field(word, 0, 2047));
        let others = [20, 10, 0].map(|shift| (2.0 * field(rotation, shift, 1023) - 1.0) as f32);
        let (color, opacity) = rgba(color.to_be_bytes());
        Splat::new(
            lerp_range(self.position, split(position), [f64::NEG_INFINITY, f64::INFINITY]),
            Vec3::exp(lerp_range(self.log_scale, split(log_scale), [-20.0, 20.0]).as_vec3()),
            from_wxyz(smallest_three(rotation as usize >> 30, others)),
            opacity,
            lerp_range(self.color, color.as_dvec3(), [0.0, 1.0]).as_vec3(),
        )
    }
}

/// Interpolates within a chunk's range. A splat of zero size makes an end of the range infinite. That end
/// applies only to splats exactly at it; the others use the same end of `fallback`.
fn lerp_range([min, max]: [DVec3; 2], t: DVec3, fallback: [f64; 2]) -> DVec3 {
    let finite = |end: f64| if end.is_infinite() { end.clamp(fallback[0], fallback[1]) } else { end };
    DVec3::from([0, 1, 2].map(|axis| match t[axis] {
        0.0 => min[axis],
        1.0 => max[axis],
        t => finite(min[axis]) + (finite(max[axis]) - finite(min[axis])) * t,
    }))
}
