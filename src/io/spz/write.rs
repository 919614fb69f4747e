//! Writes SPZ 3, the newest version that most programs read.

use std::f32::consts::SQRT_2;
use std::io::{BufWriter, Write};
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use indicatif::HumanCount;

use super::{ANTIALIASED, DC_SCALE, HAS_EXTENSIONS, MAGIC, MIN_LOG_SCALE, records};
use crate::Splat;
use crate::io::encodings::dc_from_color;
use crate::io::export::Export;

const VERSION: u32 = 3;
const DEFAULT_FRACTIONAL_BITS: i32 = 12;
/// The greatest 24-bit integer.
const MAX_STEPS: f64 = 8_388_607.0;
/// The preferred and the minimum number of position steps across the subject's radius.
const PREFERRED_STEPS: f64 = 4096.0;
const MIN_STEPS: f64 = 1024.0;

pub(in crate::io) fn write(export: &Export, out: &mut dyn Write) -> Result<Vec<String>> {
    let (scene, metadata, bits) = (export.scene, export.metadata, fractional_bits(export)?);
    let mut out = BufWriter::new(GzEncoder::new(out, Compression::default()));
    out.write_all([*MAGIC, VERSION.to_le_bytes(), (export.len() as u32).to_le_bytes()].as_flattened())?;
    out.write_all(&[
        export.sh_degree() as u8,
        bits as u8,
        HAS_EXTENSIONS | (u8::from(scene.antialiased) * ANTIALIASED),
        0,
    ])?;

    export.for_each((0, 6), |splat, _| {
        let steps = (splat.position * 2f64.powi(bits)).round().as_ivec3();
        steps.to_array().iter().try_for_each(|steps| out.write_all(&steps.to_le_bytes()[..3]))
    })?;
    let mut warnings =
        vec![format!("SPZ rounds positions to steps of {:.2e}, and most other values to 8 bits", 0.5f64.powi(bits))];
    let (mut values, mut coarse) = (Vec::new(), Vec::new());
    for (pass, Field { limits, unrounded }) in (1..).zip(FIELDS) {
        let mut clamped = vec![0; limits.len()];
        export.for_each((pass, 6), |splat, sh| {
            values.clear();
            // The third size of a 2D Gaussian means nothing, and so is not lost.
            let scale = if scene.flat { splat.scale.with_z(MIN_LOG_SCALE.exp()) } else { splat.scale };
            let sh = if export.encoding.niantic_sh { with_niantic_precision(sh, &mut coarse) } else { sh };
            unrounded(&Splat { scale, ..*splat }, sh, &mut values);
            for (count, (range, _)) in clamped.iter_mut().zip(limits) {
                *count += u64::from(values.iter().any(|value| !range.contains(value)));
            }
            values.iter().try_for_each(|value| out.write_all(&[value.round() as u8]))
        })?;
        for (count, (_, warning)) in clamped.into_iter().zip(limits).filter(|&(count, _)| count > 0) {
            warnings.push(format!("{} of {} splats {warning}", HumanCount(count), HumanCount(export.len() as u64)));
        }
    }
    out.write_all(&records::of(export))?;
    out.into_inner().map_err(|error| error.into_error())?.finish()?;

    warnings.extend((!metadata.comments.is_empty()).then(|| "SPZ cannot record comments".into()));
    warnings.extend(export.losses());
    Ok(warnings)
}

/// Five bits for degree 1, and four for the others. The zeros below them compress well.
fn with_niantic_precision<'a>(sh: &[f32], rounded: &'a mut Vec<f32>) -> &'a [f32] {
    let steps = std::iter::repeat_n(16.0, 9).chain(std::iter::repeat(8.0));
    rounded.clear();
    rounded.extend(sh.iter().zip(steps).map(|(value, steps)| (value * steps).round() / steps));
    rounded
}

/// An array after the positions.
struct Field {
    /// The bytes outside each range are clamped, and get that warning.
    limits: &'static [(RangeInclusive<f32>, &'static str)],
    /// Adds a splat's bytes, before they are rounded and clamped.
    unrounded: fn(&Splat, &[f32], &mut Vec<f32>),
}

/// With a step to spare at each end.
const BYTE: RangeInclusive<f32> = -1.0..=256.0;

const FIELDS: [Field; 5] = [
    Field {
        limits: &[(BYTE, "have an opacity above 1, which SPZ clamps")],
        unrounded: |splat, _, bytes| bytes.push(255.0 * splat.opacity),
    },
    Field {
        limits: &[(BYTE, "have a colour outside −0.44 to 1.44, which SPZ clamps")],
        unrounded: |splat, _, bytes| {
            bytes.extend(splat.color.to_array().map(|color| 255.0 * (dc_from_color(color) * DC_SCALE + 0.5)));
        },
    },
    Field {
        limits: &[
            (-1.0..=f32::INFINITY, "are thinner than 0.000045, and SPZ thickens them to that"),
            (f32::NEG_INFINITY..=256.0, "are larger than 379, and SPZ shrinks them to that"),
        ],
        unrounded: |splat, _, bytes| {
            bytes.extend(splat.scale.to_array().map(|scale| 16.0 * (scale.ln() - MIN_LOG_SCALE)));
        },
    },
    Field {
        limits: &[],
        unrounded: |splat, _, bytes| bytes.extend(pack_rotation(splat.rotation).to_le_bytes().map(f32::from)),
    },
    Field {
        limits: &[(BYTE, "have an SH coefficient outside −1 to 1, which SPZ clamps")],
        unrounded: |_, sh, bytes| bytes.extend(sh.iter().map(|value| 128.0 * value + 128.0)),
    },
];

/// The default number, or more for a tiny scene, or fewer so that every position fits.
fn fractional_bits(export: &Export) -> Result<i32> {
    let radius = export.extent().radius;
    let bits_for = |steps: f64| (steps / radius).log2().ceil() as i32;
    let coordinates = export.positions().map(|(index, position)| (index, position.abs().max_element()));
    let fits = |coordinate: f64, bits: i32| (coordinate * 2f64.powi(bits)).round() <= MAX_STEPS;
    let Some((index, farthest)) = coordinates.clone().max_by(|a, b| a.1.total_cmp(&b.1)) else {
        return Ok(DEFAULT_FRACTIONAL_BITS);
    };
    let preferred = bits_for(PREFERRED_STEPS).clamp(DEFAULT_FRACTIONAL_BITS, 24);
    let min_bits = bits_for(MIN_STEPS).clamp(0, DEFAULT_FRACTIONAL_BITS);
    ensure!(
        fits(farthest, min_bits),
        "{} splats are out of SPZ's range, which is ±{:.0} at the precision that this scene needs \
         (splat {index} is at {farthest:.7e}); leave them out, or write a PLY",
        coordinates.filter(|&(_, coordinate)| !fits(coordinate, min_bits)).count(),
        MAX_STEPS / 2f64.powi(min_bits),
    );
    Ok((min_bits..=preferred).rfind(|&bits| fits(farthest, bits)).unwrap_or(min_bits))
}

/// The index of the largest component, and then the others, each as a sign and a magnitude.
fn pack_rotation(rotation: [f32; 4]) -> u32 {
    let largest = glam::Vec4::from(rotation).abs().max_position();
    let others = (0..4).filter(|&index| index != largest).map(|index| rotation[index] * rotation[largest].signum());
    others.fold(largest as u32, |word, value| {
        word << 10 | u32::from(value < 0.0) << 9 | ((value.abs() * SQRT_2 * 511.0).round() as u32).min(511)
    })
}
