//! PLY: splats as the trainers write them, PlayCanvas's compressed splats, point clouds and meshes.

mod activated;
mod body;
mod camera;
mod cloud;
mod compressed;
mod header;
mod mesh;
mod splats;
mod table;
mod write;
mod write_compressed;

use std::path::Path;

use anyhow::Result;
use ply_rs::ply::Encoding;

use self::body::Body;
use self::header::Header;
use self::header::{begin, vertices};
pub(super) use self::write::{copy, write};
pub(super) use self::write_compressed::write_compressed;
use super::{Decoded, Request};

pub(super) fn read(path: &Path, request: &Request) -> Result<Decoded> {
    let (header, mut body) = Body::open(path)?;
    let mut decoded = if header.has_rows("face") {
        mesh::read(&header, &mut body, request)?
    } else if compressed::is_compressed(&header) {
        compressed::read(&header, &mut body, request)?
    } else {
        splats::read(&header, &mut body, request)?
    };
    let encoding = match header.encoding {
        Encoding::Ascii => "ASCII",
        Encoding::BinaryBigEndian => "binary, big-endian",
        Encoding::BinaryLittleEndian => "binary, little-endian",
    };
    decoded.metadata.variant = Some(encoding.into());
    Ok(decoded)
}

/// A sample of a large binary PLY of splats, enlarged to cover as much as all of them. `None` for any other file.
pub(super) fn read_sample(path: &Path, request: &Request) -> Option<Decoded> {
    let (header, mut body) = Body::open(path).ok().filter(|_| is_plain(path))?;
    let table = table::Table::new(vertices(&header).ok()?, header.encoding);
    if !table.is_verbatim || !table.has("scale_0") || table.element.count as u64 <= Request::PREVIEW_ABOVE {
        return None;
    }
    body.is_sampled = true;
    let mut decoded = splats::read(&header, &mut body, request).ok()?;
    decoded.scene.enlarge_sample(table.element.count as f32 / decoded.scene.len_with_dropped() as f32);
    Some(decoded)
}

/// Whether the rows of this PLY are independent splats or points, so that some can be copied without the others.
pub(super) fn is_plain(path: &Path) -> bool {
    Body::open(path).is_ok_and(|(header, _)| !header.has_rows("face") && !compressed::is_compressed(&header))
}
