//! glTF and GLB with the extension KHR_gaussian_splatting.

mod accessor;
mod document;
mod primitive;
mod write;

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::DVec3;
use gltf::Glb;
use serde::Deserialize;

use self::accessor::Buffers;
use self::document::Document;
use self::primitive::Points;
pub(super) use self::write::write;
use super::comments::OwnSettings;
use super::decoded::check_expansion;
use super::limits::require_length;
use super::{Decoded, Request, Up, folder_of};
use crate::SortKey;
use crate::scene::Transform;

pub(super) fn read_binary(path: &Path, request: &Request) -> Result<Decoded> {
    const HEADER_BYTES: u32 = 12;
    let (mut file, file_length, mut header) = (File::open(path)?, path.metadata()?.len(), [[0; 4]; 3]);
    require_length(file_length, HEADER_BYTES.into(), "the header of a GLB")?;
    file.read_exact(header.as_flattened_mut())?;
    let [_, version, length] = header.map(u32::from_le_bytes);
    ensure!(version == 2, "GLB version {version} is not supported; only version 2 is");
    require_length(file_length, length.into(), "its chunks")?;
    // The library does not check the length, and reads past it.
    ensure!(length >= HEADER_BYTES, "the GLB is damaged: it cannot be {length} bytes long");
    let mut bytes = vec![0; length as usize];
    file.rewind().and_then(|()| file.read_exact(&mut bytes))?;
    let glb = Glb::from_slice(&bytes).ok().context("the GLB's chunks are cut short or damaged")?;
    let mut decoded = read(&glb.json, glb.bin.as_deref(), folder_of(path), request)?;
    decoded.metadata.variant = Some("GLB".into());
    decoded.warn_of_trailing_bytes(file_length - u64::from(length));
    Ok(decoded)
}

pub(super) fn read_text(json: &[u8], folder: &Path, request: &Request) -> Result<Decoded> {
    read(json, None, folder, request)
}

fn read(json: &[u8], binary: Option<&[u8]>, folder: &Path, request: &Request) -> Result<Decoded> {
    let document = Document::parse(json)?;
    let (instances, others) = document.splat_primitives()?;
    ensure!(!instances.is_empty(), "this glTF has no splats (KHR_gaussian_splatting); save a mesh as PLY or OFF");
    let buffers = Buffers::load(&document, binary, folder)?;
    let (mut points, mut count, mut stored) = (Vec::new(), 0u64, 0u64);
    for instance in &instances {
        let next = Points::of(instance.primitive, &buffers, request).with_context(|| instance.describe())?;
        (count, stored) = (count.saturating_add(next.count() as u64), stored.saturating_add(next.stored() as u64));
        check_expansion(count.max(stored), buffers.bytes())?;
        points.push(next);
    }

    let mut decoded = Decoded::new("glTF 2", points.iter().map(Points::sh_degree).max().unwrap_or(0), request)?;
    (decoded.scene.sort_key, decoded.metadata.up) =
        (SortKey::Distance, Up::convention(DVec3::Y, "the definition of glTF"));
    OwnSettings::deserialize(&document.extras["splatscope"]).into_iter().for_each(|it| it.apply(&mut decoded));
    decoded.reserve(count)?;
    if others > 0 {
        decoded.warn(format!("{others} of {} primitives are not splats, and were left out", others + instances.len()));
    }
    if let Some(spz) = points.iter().find_map(Points::embedded) {
        decoded.set_antialiased(spz.scene.antialiased, "the flag of the embedded SPZ");
    }
    let linear = instances.iter().filter(|it| it.primitive.is_linear()).count();
    decoded.scene.linear = linear == instances.len();
    if decoded.scene.linear {
        decoded.infer("linear colours, which are encoded as sRGB after blending, from the colorSpace");
    } else if linear > 0 {
        decoded.warn("the file mixes linear and sRGB colours, whose blend is not defined; all are drawn as stored");
    }
    let negative: usize = points.iter().map(Points::negative_scales).sum();
    // Sizes are never negative, but a few outliers must not change how the rest are read.
    let has_logs = negative as u64 > 3 * stored / 100;
    if has_logs {
        decoded.infer("logarithms in place of sizes, as in drafts of the extension, from negative scales");
    } else if negative > 0 {
        decoded.warn(format!("{negative} scales are negative, and were read without their sign"));
    }

    let mut sh = Vec::new();
    for (instance, points) in instances.iter().zip(&points) {
        let transform = Transform::new(instance.world_from_mesh, points.sh_degree());
        for index in 0..points.count() {
            request.report_progress(decoded.scene.len_with_dropped(), count as usize)?;
            let mut splat = points.splat(index, &mut sh).with_context(|| instance.describe())?;
            if has_logs && points.embedded().is_none() {
                splat.scale = splat.scale.exp();
            }
            decoded.push(transform.apply(splat, &mut sh), &sh);
        }
    }
    Ok(decoded)
}
