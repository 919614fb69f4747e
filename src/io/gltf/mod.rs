//! glTF and GLB with the extension KHR_gaussian_splatting.

mod accessor;
mod document;
mod primitive;

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::{DVec3, Vec3};
use gltf::Glb;

use self::accessor::Buffers;
use self::document::Document;
use self::primitive::Attributes;
use super::decoded::check_expansion;
use super::detect::require_length;
use super::{Decoded, Request, Up, folder_of};
use crate::scene::Transform;
use crate::{SortKey, Splat};

pub(super) fn read_binary(path: &Path, request: &Request) -> Result<Decoded> {
    const HEADER_BYTES: u32 = 12;
    let (mut file, file_length, mut header) = (File::open(path)?, path.metadata()?.len(), [[0; 4]; 3]);
    require_length(file_length, HEADER_BYTES.into(), "the header of a GLB")?;
    file.read_exact(header.as_flattened_mut())?;
    let [_, version, length] = header.map(u32::from_le_bytes);
    ensure!(version == 2, "GLB version {version} is not supported; only version 2 is");
    require_length(file_length, length.into(), "its chunks")?;
    // The library takes the length on trust, and reads past it.
    ensure!(length >= HEADER_BYTES, "the GLB is damaged: it cannot be {length} bytes long");
    let mut bytes = vec![0; length as usize];
    file.rewind().and_then(|()| file.read_exact(&mut bytes))?;
    let glb = Glb::from_slice(&bytes).ok().context("the GLB's chunks are cut short or damaged")?;
    let mut decoded = read(&glb.json, glb.bin.as_deref(), folder_of(path), request)?;
    decoded.facts.variant = Some("GLB".into());
    decoded.warn_of_trailing_bytes(file_length - u64::from(length));
    Ok(decoded)
}

pub(super) fn read_text(json: &[u8], folder: &Path, request: &Request) -> Result<Decoded> {
    read(json, None, folder, request)
}

fn read(json: &[u8], binary: Option<&[u8]>, folder: &Path, request: &Request) -> Result<Decoded> {
    let document = Document::parse(json)?;
    let (placed, others) = document.splat_primitives()?;
    ensure!(!placed.is_empty(), "this glTF has no splats (KHR_gaussian_splatting); save a mesh as PLY or OFF");
    let buffers = Buffers::load(&document, binary, folder)?;
    let attributes = placed.iter().map(|it| Attributes::of(it.primitive, &buffers).with_context(|| it.describe()));
    let attributes = attributes.collect::<Result<Vec<_>>>()?;
    let count = attributes.iter().fold(0, |sum: u64, attributes| sum.saturating_add(attributes.count as u64));
    check_expansion(count, buffers.bytes())?;

    let sh_degree = attributes.iter().map(|attributes| attributes.sh_degree).max().unwrap_or(0);
    let mut decoded = Decoded::new("glTF 2", sh_degree, request)?;
    (decoded.scene.sort_key, decoded.facts.up) = (SortKey::Distance, Up::new(DVec3::Y, "the definition of glTF"));
    decoded.reserve(count)?;
    if others > 0 {
        decoded.warn(format!("{others} of {} primitives are not splats, and were left out", others + placed.len()));
    }
    let linear = attributes.iter().filter(|attributes| attributes.is_linear).count();
    let is_linear = linear == attributes.len();
    if is_linear {
        decoded.warn("the colours are linear; each splat's is encoded as sRGB before blending, which is approximate");
    } else if linear > 0 {
        decoded.warn("the file mixes linear and sRGB colours; all are drawn as stored");
    }
    let negative: usize = attributes.iter().map(Attributes::negative_scales).sum();
    // No size is negative, but a stray value among hundreds must not change the meaning of the rest.
    let has_logs = negative as u64 > 3 * count / 100;
    if has_logs {
        decoded.warn("the scales are negative, so they were read as logarithms, which drafts of the extension had");
    } else if negative > 0 {
        decoded.warn(format!("{negative} scales are negative, and were read without their sign"));
    }

    let mut sh = Vec::new();
    for (placed, attributes) in placed.iter().zip(&attributes) {
        let transform = Transform::new(placed.world_from_mesh, attributes.sh_degree);
        for index in 0..attributes.count {
            request.reached(decoded.scene.offered(), count as usize)?;
            let mut splat = attributes.splat(index, &mut sh);
            if has_logs {
                splat.scale = splat.scale.exp();
            }
            if is_linear {
                encode_as_srgb(&mut splat, &mut sh);
            }
            decoded.push(transform.apply(splat, &mut sh), &sh);
        }
    }
    Ok(decoded)
}

/// Encodes the base colour, and scales the view-dependent terms by the curve's slope there.
fn encode_as_srgb(splat: &mut Splat, sh: &mut [f32]) {
    /// The curve is so steep near black that its slope says little of the values around it.
    const DARKEST_SLOPE_AT: f32 = 0.05;
    let slope = splat.color.max(Vec3::splat(DARKEST_SLOPE_AT)).powf(1.0 / 2.4 - 1.0) * 1.055 / 2.4;
    sh.iter_mut().enumerate().for_each(|(place, value)| *value *= slope[place % 3]);
    splat.color = splat.color.map(srgb_from_linear);
}

fn srgb_from_linear(value: f32) -> f32 {
    if value <= 0.003_130_8 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}
