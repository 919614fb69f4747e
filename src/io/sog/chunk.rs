//! The images of one SOG, and the splats in them.

use std::f32::consts::FRAC_1_SQRT_2;
use std::io::Cursor;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use glam::{DVec3, Quat, Vec3};
use image::{DynamicImage, ImageDecoder, ImageReader, RgbaImage};
use rayon::prelude::*;

use super::Part;
use super::meta::{Codebook, Means, Meta};
use super::source::MAX_BYTES;
use crate::io::{color_from_dc, reserve, sh_coefficients};
use crate::{Scene, Splat};

/// Palette entries in each row of the centroid image.
const ENTRIES_PER_ROW: usize = 64;
/// An image may always have this many pixels. Beyond it, its size must be in keeping with the count.
const MODEST_PIXELS: u64 = 1 << 24;
const SPLATS_PER_REPORT: usize = 1 << 16;

/// Takes the share of this step that is done, and fails once the load is cancelled.
type Report<'a> = &'a (dyn Fn(f32) -> crate::Result<()> + Sync);

pub(super) struct Chunk<'meta> {
    meta: &'meta Meta,
    /// Low and high position bytes, scales, rotations and colours; with a palette, its centroids and labels too.
    images: Vec<RgbaImage>,
}

impl<'meta> Chunk<'meta> {
    /// Decodes all of the part's images in parallel.
    pub(super) fn decode(Part { meta, source }: &'meta Part, report: Report) -> Result<Self> {
        let count = u64::from(meta.count);
        let per_splat = [&meta.means.files[..], &meta.scales.files, &meta.quats.files, &meta.sh0.files];
        let mut wanted: Vec<(&String, u64)> = per_splat.into_iter().flatten().map(|name| (name, count)).collect();
        if let Some([centroids, labels]) = meta.palette.as_ref().map(|palette| &palette.files) {
            wanted.extend([(centroids, 0), (labels, count)]);
        }
        let done = AtomicUsize::new(0);
        let decode = |&(name, pixels): &(&String, u64)| {
            let image = source.read(name).and_then(|bytes| decode_image(&bytes, pixels));
            report(done.fetch_add(1, Ordering::Relaxed) as f32 / wanted.len() as f32)?;
            image.with_context(|| source.describe(name))
        };
        Ok(Self { meta, images: wanted.par_iter().with_max_len(1).map(decode).collect::<Result<_>>()? })
    }

    pub(super) fn unpack_into(self, scene: &mut Scene, report: Report) -> Result<()> {
        let (meta, count) = (self.meta, self.meta.count as usize);
        let [low, high, scales, quats, colors] = std::array::from_fn(|image| pixels(&self.images[image]));
        let palette = match (&meta.palette, &self.images[5..]) {
            (Some(palette), [centroids, labels]) => {
                Some((expand_palette(centroids, &palette.codebook, palette.bands)?, pixels(labels)))
            }
            _ => None,
        };
        let sh_len = 3 * sh_coefficients(meta.sh_degree());
        let coordinates = [0, 1, 2].map(|axis| coordinate_table(&meta.means, axis));
        let (scale_table, color_table) = (meta.scales.codebook.0.map(f32::exp), meta.sh0.codebook.0.map(color_from_dc));
        let look_up =
            |table: &[f32; 256], [r, g, b, _]: [u8; 4]| Vec3::from([r, g, b].map(|byte| table[usize::from(byte)]));
        let word = |low: u8, high: u8| usize::from(u16::from_le_bytes([low, high]));

        reserve(scene, meta.count.into())?;
        for index in 0..count {
            if index % SPLATS_PER_REPORT == 0 {
                report(index as f32 / count as f32)?;
            }
            let position = [0, 1, 2].map(|axis| coordinates[axis][word(low[index][axis], high[index][axis])]);
            let splat = Splat::new(
                DVec3::from(position),
                look_up(&scale_table, scales[index]),
                rotation(quats[index]),
                f32::from(colors[index][3]) / 255.0,
                look_up(&color_table, colors[index]),
            );
            let sh = match &palette {
                Some((entries, labels)) => {
                    let label = word(labels[index][0], labels[index][1]);
                    let entry = entries.get(label * sh_len..(label + 1) * sh_len);
                    entry.with_context(|| format!("splat {index} names SH palette entry {label}, which is missing"))?
                }
                None => &[],
            };
            scene.push(splat, sh);
        }
        Ok(())
    }
}

/// Decodes an image that must hold `needed` pixels, checking its size before anything is allocated.
fn decode_image(bytes: &[u8], needed: u64) -> Result<RgbaImage> {
    const DAMAGED: &str = "the image is cut short, damaged, or neither WebP nor PNG";
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    reader.no_limits();
    let decoder = reader.into_decoder().context(DAMAGED)?;
    let (width, height) = decoder.dimensions();
    let pixels = u64::from(width) * u64::from(height);
    ensure!(pixels >= needed, "the image is too short: {width}x{height} pixels cannot hold {needed} splats");
    let limit = (4 * needed).clamp(MODEST_PIXELS, MAX_BYTES / 4);
    ensure!(pixels <= limit, "the image has {width}x{height} pixels, over the limit of {limit} for this scene");
    Ok(DynamicImage::from_decoder(decoder).context(DAMAGED)?.into_rgba8())
}

fn pixels(image: &RgbaImage) -> &[[u8; 4]] {
    image.as_raw().as_chunks().0
}

/// The coefficients of every palette entry in turn, which is the order of the image's pixels.
fn expand_palette(centroids: &RgbaImage, codebook: &Codebook, bands: u32) -> Result<Vec<f32>> {
    let (width, expected) = (centroids.width() as usize, ENTRIES_PER_ROW * sh_coefficients(bands));
    ensure!(width == expected, "the SH centroid image is {width} pixels wide, but {bands} bands need {expected}");
    Ok(pixels(centroids).iter().flat_map(|&[r, g, b, _]| [r, g, b].map(|byte| codebook.0[usize::from(byte)])).collect())
}

/// The coordinate for each 16-bit value. They are evenly spaced in sign(x)·ln(1 + |x|).
fn coordinate_table(means: &Means, axis: usize) -> Vec<f64> {
    let (min, max) = (means.mins[axis], means.maxs[axis]);
    let logs = (0..=u16::MAX).map(|step| min + (max - min) * f64::from(step) / f64::from(u16::MAX));
    logs.map(|log| log.abs().exp_m1().copysign(log)).collect()
}

/// Three components of (w, x, y, z), and in alpha which one was left out for being the largest.
fn rotation([r, g, b, mode]: [u8; 4]) -> Quat {
    let [a, b, c] = [r, g, b].map(|byte| (f32::from(byte) / 127.5 - 1.0) * FRAC_1_SQRT_2);
    let largest = (1.0 - a * a - b * b - c * c).max(0.0).sqrt();
    match mode {
        252 => Quat::from_xyzw(a, b, c, largest),
        253 => Quat::from_xyzw(largest, b, c, a),
        254 => Quat::from_xyzw(b, largest, c, a),
        255 => Quat::from_xyzw(b, c, largest, a),
        // Not a rotation, so the scene drops the splat and counts it.
        _ => Quat::from_array([0.0; 4]),
    }
}
