//! The images of one SOG, and the splats in them.

use std::f32::consts::FRAC_PI_2;
use std::io::Cursor;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use glam::{DVec3, Quat, Vec3};
use image::{DynamicImage, ImageDecoder, ImageReader, RgbaImage};
use rayon::prelude::*;

use super::Part;
use super::meta::{Meta, Palette, Table};
use super::source::MAX_BYTES;
use crate::Splat;
use crate::io::Decoded;
use crate::io::encodings::{self, from_wxyz, smallest_three};
use crate::scene::sh_coefficients;

/// Palette entries in each row of the centroid image.
pub(super) const ENTRIES_PER_ROW: usize = 64;
/// An image may always have this many pixels. Beyond it, its size must be proportionate to the count.
const ALWAYS_ALLOWED_PIXELS: u64 = 1 << 24;
const SPLATS_PER_REPORT: usize = 1 << 16;
const DAMAGED: &str = "the image is cut short, damaged, or neither WebP nor PNG";

/// Receives the fraction of this step that is done, and fails once the load is cancelled.
type ReportProgress<'a> = &'a (dyn Fn(f32) -> crate::Result<()> + Sync);

pub(super) struct Chunk<'meta> {
    meta: &'meta Meta,
    /// Low and high position bytes, scales, rotations and colours; with a palette, its centroids and labels too.
    images: Vec<RgbaImage>,
}

impl<'meta> Chunk<'meta> {
    /// Decodes all of the part's images in parallel.
    pub(super) fn decode(Part { meta, source }: &'meta Part, report: ReportProgress) -> Result<Self> {
        let pixels_needed = |index| if index == meta.images.len() { 0 } else { u64::from(meta.count) };
        let files: Vec<_> = meta.files().enumerate().map(|(index, name)| (name, pixels_needed(index))).collect();
        let done = AtomicUsize::new(0);
        let decode = |&(name, pixels): &(&String, u64)| {
            let image = source.read(name).and_then(|bytes| decode_image(&bytes, pixels));
            report(done.fetch_add(1, Ordering::Relaxed) as f32 / files.len() as f32)?;
            image.with_context(|| source.describe(name))
        };
        Ok(Self { meta, images: files.par_iter().with_max_len(1).map(decode).collect::<Result<_>>()? })
    }

    pub(super) fn unpack_into(self, decoded: &mut Decoded, report: ReportProgress) -> Result<()> {
        let (meta, count) = (self.meta, self.meta.count as usize);
        let [low, high, scales, quats, colors] = std::array::from_fn(|image| pixels(&self.images[image]));
        let palette = match (&meta.palette, &self.images[meta.images.len()..]) {
            (Some(palette), [centroids, labels]) => {
                let sh_len = 3 * sh_coefficients(bands(palette, centroids.width())?);
                Some((expand_palette(centroids, &palette.coefficients), sh_len, pixels(labels)))
            }
            _ => None,
        };
        let coordinates = meta.position_ranges.map(coordinate_table);
        let look_up =
            |tables: &[Table; 3], bytes: [u8; 4]| Vec3::from([0, 1, 2].map(|c| tables[c][usize::from(bytes[c])]));
        let word = |low: u8, high: u8| usize::from(u16::from_le_bytes([low, high]));
        let rotation =
            |bytes| if meta.version < 3 { packed_rotation(bytes) } else { Some(exponential_rotation(bytes)) };
        let label_bits = if meta.version < 3 { 0xffff } else { 0xff_ffff };
        let (mut bad_rotations, mut bad_labels) = (0, 0);

        decoded.reserve(meta.count.into())?;
        for index in 0..count {
            if index % SPLATS_PER_REPORT == 0 {
                report(index as f32 / count as f32)?;
            }
            let position = [0, 1, 2].map(|axis| coordinates[axis][word(low[index][axis], high[index][axis])]);
            let rotation = rotation(quats[index]);
            bad_rotations += usize::from(rotation.is_none());
            let splat = Splat::new(
                DVec3::from(position),
                look_up(&meta.scales, scales[index]),
                rotation.unwrap_or(Quat::IDENTITY),
                meta.opacities[usize::from(colors[index][3])],
                look_up(&meta.colors, colors[index]),
            );
            let sh = match &palette {
                Some((entries, sh_len, labels)) => {
                    let label = u32::from_le_bytes(labels[index]) as usize & label_bits;
                    let entry = entries.get(label * sh_len..(label + 1) * sh_len);
                    bad_labels += usize::from(entry.is_none());
                    entry.unwrap_or_default()
                }
                None => &[],
            };
            decoded.push(splat, sh);
        }
        if bad_rotations > 0 {
            decoded.warn(format!("{bad_rotations} of {count} splats have no valid rotation, and are not rotated"));
        }
        if bad_labels > 0 {
            decoded.warn(format!(
                "{bad_labels} of {count} splats name a missing SH palette entry, and have their base colour"
            ));
        }
        Ok(())
    }
}

pub(super) fn sh_degree(Part { meta, source }: &Part) -> Result<u32> {
    match &meta.palette {
        None => Ok(0),
        Some(Palette { bands: Some(bands), .. }) => Ok(*bands),
        Some(palette @ Palette { images: [centroids, _], .. }) => {
            let width = source.read(centroids).and_then(|bytes| Ok(open_image(&bytes)?.dimensions().0));
            bands(palette, width.with_context(|| source.describe(centroids))?)
        }
    }
}

/// The SH degree of a palette whose image has this width.
fn bands(palette: &Palette, width: u32) -> Result<u32> {
    let width = width as usize;
    let bands = palette.bands.or(encodings::sh_degree(width / ENTRIES_PER_ROW)).unwrap_or(0).max(1);
    let expected = ENTRIES_PER_ROW * sh_coefficients(bands);
    ensure!(width == expected, "the SH centroid image is {width} pixels wide, but {bands} bands need {expected}");
    Ok(bands)
}

fn open_image(bytes: &[u8]) -> Result<impl ImageDecoder> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    reader.no_limits();
    reader.into_decoder().context(DAMAGED)
}

/// Decodes an image that must hold `needed` pixels, checking its size before anything is allocated.
fn decode_image(bytes: &[u8], needed: u64) -> Result<RgbaImage> {
    let decoder = open_image(bytes)?;
    let (width, height) = decoder.dimensions();
    let pixels = u64::from(width) * u64::from(height);
    ensure!(pixels >= needed, "the image is too short: {width}x{height} pixels cannot hold {needed} splats");
    let limit = (4 * needed).clamp(ALWAYS_ALLOWED_PIXELS, MAX_BYTES / 4);
    ensure!(pixels <= limit, "the image has {width}x{height} pixels, over the limit of {limit} for this scene");
    Ok(DynamicImage::from_decoder(decoder).context(DAMAGED)?.into_rgba8())
}

fn pixels(image: &RgbaImage) -> &[[u8; 4]] {
    image.as_raw().as_chunks().0
}

/// The coefficients of every palette entry in turn, which is the order of the image's pixels.
fn expand_palette(centroids: &RgbaImage, table: &Table) -> Vec<f32> {
    pixels(centroids).iter().flat_map(|&[r, g, b, _]| [r, g, b].map(|byte| table[usize::from(byte)])).collect()
}

/// The coordinate for each 16-bit value. They are evenly spaced in sign(x)·ln(1 + |x|).
fn coordinate_table([min, max]: [f64; 2]) -> Vec<f64> {
    let logs = (0..=u16::MAX).map(|step| min + (max - min) * f64::from(step) / f64::from(u16::MAX));
    logs.map(|log| log.abs().exp_m1().copysign(log)).collect()
}

/// Three components of (w, x, y, z), and in alpha which one was left out for being the largest.
fn packed_rotation([r, g, b, mode]: [u8; 4]) -> Option<Quat> {
    let others = [r, g, b].map(|byte| f32::from(byte) / 127.5 - 1.0);
    mode.checked_sub(252).map(|largest| from_wxyz(smallest_three(largest.into(), others)))
}

/// The axis, times the angle divided by π.
fn exponential_rotation([r, g, b, _]: [u8; 4]) -> Quat {
    let vector = Vec3::from([r, g, b].map(|byte| (f32::from(byte) - 128.0) / 127.0));
    let (sin, cos) = (vector.length() * FRAC_PI_2).sin_cos();
    Quat::from_vec4((vector.normalize_or_zero() * sin).extend(cos))
}
