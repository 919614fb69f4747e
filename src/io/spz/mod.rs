//! SPZ 1 to 4: an array for each field of the splats, in fixed point, compressed with gzip or Zstandard.

mod constants;
mod container;
mod records;
mod write;

use std::fs::File;
use std::io::{BufRead, BufReader, Seek};
use std::path::Path;

use anyhow::Result;
use glam::{DAffine3, DVec3, Quat, Vec3};
use half::f16;

pub(super) use self::constants::MAGIC;
use self::constants::{ANTIALIASED, DC_SCALE, HAS_EXTENSIONS, HAS_TREE, MIN_LOG_SCALE};
use self::container::{Arrays, Header};
pub(super) use self::write::write;
use super::encodings::{color_from_dc, smallest_three};
use super::{Decoded, Request};
use crate::Splat;
use crate::scene::{Cause, Transform};

pub(super) fn read(path: &Path, request: &Request) -> Result<Decoded> {
    read_from(BufReader::with_capacity(1 << 16, File::open(path)?), request)
}

pub(super) fn read_from(file: impl BufRead + Seek, request: &Request) -> Result<Decoded> {
    let (header, content) = container::open(file, request)?;
    let arrays = Arrays::of(&header, &content, request)?;
    let mut decoded = Decoded::new(&format!("SPZ {}", header.version), header.sh_degree, request)?;
    decoded.set_antialiased(header.flags & ANTIALIASED != 0, "the header's flag");
    let is_mirrored = records::apply(arrays.extensions, &mut decoded);
    let mirror =
        is_mirrored.then(|| Transform::new(DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0)), header.sh_degree));
    decoded.warn_of_trailing_bytes(arrays.trailing);
    decoded.reserve(header.count as u64)?;

    let widths = header.widths();
    let sizes: [f32; 256] = std::array::from_fn(|byte| (byte as f32 / 16.0 + MIN_LOG_SCALE).exp());
    let max_opacity = if header.flags & HAS_TREE == 0 { 1.0 } else { 2.0 };
    let mut sh = vec![0.0; widths[5]];
    for index in 0..header.count {
        request.report_progress(header.count + index, 2 * header.count)?;
        let [position, alpha, color, scale, rotation, coefficients, children, _] =
            std::array::from_fn(|field| &arrays.fields[field][index * widths[field]..][..widths[field]]);
        if children.iter().any(|&byte| byte != 0) {
            decoded.scene.skip(Cause::Coarser);
            continue;
        }
        sh.iter_mut().zip(coefficients).for_each(|(value, &byte)| *value = (f32::from(byte) - 128.0) / 128.0);
        let splat = Splat::new(
            unpack_position(position, &header),
            [0, 1, 2].map(|axis| sizes[usize::from(scale[axis])]).into(),
            unpack_rotation(rotation),
            max_opacity * f32::from(alpha[0]) / 255.0,
            [0, 1, 2].map(|channel| color_from_dc((f32::from(color[channel]) / 255.0 - 0.5) / DC_SCALE)).into(),
        );
        decoded.push(mirror.as_ref().map_or(splat, |mirror| mirror.apply(splat, &mut sh)), &sh);
    }
    Ok(decoded)
}

fn unpack_position(bytes: &[u8], header: &Header) -> DVec3 {
    if header.version == 1 {
        return [0, 2, 4].map(|at| f16::from_le_bytes([bytes[at], bytes[at + 1]]).to_f64()).into();
    }
    // Shifting down extends the sign.
    let steps = [0, 3, 6].map(|at| f64::from(i32::from_le_bytes([0, bytes[at], bytes[at + 1], bytes[at + 2]]) >> 8));
    DVec3::from(steps) / f64::from(1u32 << header.fractional_bits)
}

fn unpack_rotation(bytes: &[u8]) -> Quat {
    let Ok(word) = bytes.try_into().map(u32::from_le_bytes) else {
        let xyz = Vec3::from([0, 1, 2].map(|axis| f32::from(bytes[axis]) / 127.5 - 1.0));
        return Quat::from_vec4(xyz.extend((1.0 - xyz.length_squared()).max(0.0).sqrt()));
    };
    // Each field is a sign and a magnitude.
    let field = |shift: u32| (word >> shift & 511) as f32 / if word >> shift & 512 == 0 { 511.0 } else { -511.0 };
    Quat::from_array(smallest_three(word as usize >> 30, [20, 10, 0].map(field)))
}
