//! Writes SOG 2.

use std::io::{Cursor, Write};

use anyhow::{Result, anyhow, ensure};
use glam::{DVec3, Vec3};
use rayon::prelude::*;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use super::chunk::ENTRIES_PER_ROW;
use crate::Splat;
use crate::io::codebook::Codebook;
use crate::io::comments::OwnSettings;
use crate::io::encodings::{byte, dc_from_color, log_scale, without_largest};
use crate::io::export::{Export, GENERATOR, Rows};
use crate::io::palette::{Palette, Points};
use crate::io::spatial_order::along_morton_curve;

pub(super) const META: &str = "meta.json";
/// WebP's limit, in whole blocks of four.
const MAX_SIDE: usize = 16_380;

/// Takes the fraction that is done, and fails if the work is cancelled.
type Report<'a> = &'a (dyn Fn(f32) -> crate::Result<()> + Sync);

struct Image {
    name: &'static str,
    width: usize,
    /// The last rows may be missing.
    pixels: Vec<[u8; 4]>,
}

pub(in crate::io) fn write(export: &Export, out: &mut dyn Write) -> Result<Vec<String>> {
    let rows = in_spatial_order(&export.rows());
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in encode(&rows, export, &|fraction| export.progress.advance(fraction))? {
        archive.start_file(name, SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored))?;
        archive.write_all(&bytes)?;
    }
    out.write_all(archive.finish()?.get_ref())?;
    Ok(export.losses().collect())
}

pub(super) fn in_spatial_order(rows: &Rows) -> Rows {
    rows.picked(along_morton_curve(&rows.splats))
}

pub(super) fn model(export: &Export) -> Option<&'static str> {
    if export.scene.flat { Some("2dgs") } else { export.scene.antialiased.then_some("antialiased") }
}

/// The names and the contents of the files, with `meta.json` last. There must be a row.
pub(super) fn encode(rows: &Rows, export: &Export, report: Report) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let (splats, count) = (&rows.splats, rows.splats.len());
    let width = ((count as f64).sqrt().ceil() as usize).next_multiple_of(4);
    ensure!(width <= MAX_SIDE, "{count} splats are too many for one SOG; write a streamed one, as lod-meta.json");
    let image = |name, pixel: &(dyn Fn(usize) -> [u8; 4] + Sync)| Image {
        name,
        width,
        pixels: (0..count).into_par_iter().map(pixel).collect(),
    };
    let triples = |values: fn(&Splat) -> Vec3| Vec::from_iter(splats.iter().map(|splat| values(splat).to_array()));
    let with_codes =
        |codebook: &Codebook, [x, y, z]: [f32; 3], alpha| [codebook.code(x), codebook.code(y), codebook.code(z), alpha];

    let (range, steps) = quantized_positions(splats);
    let mean_bytes = |index: usize, shift: u32| steps[index].map(|step| (step >> shift) as u8);
    let (scales, colors) = (triples(log_scale), triples(|splat| splat.color.map(dc_from_color)));
    // The same relative error covers more pixels on a larger splat.
    let (scale_book, color_book) = rayon::join(
        || Codebook::fit(scales.as_flattened(), |log| (0.25 * log).exp()),
        || Codebook::fit(colors.as_flattened(), |_| 1.0),
    );
    let mut images = vec![
        image("means_l.webp", &|index| mean_bytes(index, 0)),
        image("means_u.webp", &|index| mean_bytes(index, 8)),
        image("scales.webp", &|index| with_codes(&scale_book, scales[index], 255)),
        image("quats.webp", &|index| {
            let (largest, [a, b, c]) = without_largest(splats[index].rotation);
            [byte(a), byte(b), byte(c), 252 + largest as u8]
        }),
        image("sh0.webp", &|index| with_codes(&color_book, colors[index], byte(splats[index].opacity))),
    ];
    let mut meta = json!({
        "version": 2,
        "asset": {"generator": GENERATOR},
        "count": count,
        "means": {"mins": range[0], "maxs": range[1], "files": [images[0].name, images[1].name]},
        "scales": {"codebook": &scale_book.0[..], "files": [images[2].name]},
        "quats": {"files": [images[3].name]},
        "sh0": {"codebook": &color_book.0[..], "files": [images[4].name]},
    });
    if rows.sh_degree > 0 {
        let points = Points { values: &rows.sh, weights: &weights(splats) };
        let Palette { entries, labels } = Palette::fit(points, &|fraction| report(0.6 * fraction))?;
        let codebook = Codebook::fit(&entries, |_| 1.0);
        let pixels = entries.as_chunks().0.iter().map(|&rgb| with_codes(&codebook, rgb, 255)).collect();
        images.push(Image { name: "shN_centroids.webp", width: ENTRIES_PER_ROW * rows.sh_len() / 3, pixels });
        images.push(image("shN_labels.webp", &|index| [labels[index] as u8, (labels[index] >> 8) as u8, 0, 255]));
        meta["shN"] = json!({
            "count": entries.len() / rows.sh_len(),
            "bands": rows.sh_degree,
            "codebook": &codebook.0[..],
            "files": [images[5].name, images[6].name],
        });
    }
    model(export).into_iter().for_each(|model| meta["model"] = model.into());
    OwnSettings::add_to(&mut meta, export.settings());

    let compress = |image: Image| {
        report(0.6)?;
        Ok((image.name, image.into_webp()?))
    };
    let mut files = images.into_par_iter().with_max_len(1).map(compress).collect::<Result<Vec<_>>>()?;
    files.push((META, serde_json::to_vec(&shortened(meta))?));
    Ok(files)
}

/// The range of sign(x)·ln(1 + |x|) on each axis, and each position within it in 16 bits. A fourth fills alpha.
fn quantized_positions(splats: &[Splat]) -> ([DVec3; 2], Vec<[u16; 4]>) {
    let logs: Vec<_> = splats.par_iter().map(|it| it.position.map(|x| x.abs().ln_1p().copysign(x))).collect();
    let [min, max] = [DVec3::min, DVec3::max].map(|end| logs.iter().copied().fold(logs[0], end));
    // An empty range gives a NaN, which becomes 0.
    let steps =
        |log: &DVec3| ((log - min) / (max - min)).extend(1.0).to_array().map(|it| (65535.0 * it).round() as u16);
    ([min, max], logs.par_iter().map(steps).collect())
}

/// How much an error in each splat's colour shows: it grows with the opacity and the size, up to a limit.
fn weights(splats: &[Splat]) -> Vec<f32> {
    let area = |Vec3 { x, y, z }: Vec3| (x * y + y * z + z * x).clamp(1e-30, 1e30);
    let raw = Vec::from_iter(splats.iter().map(|splat| splat.opacity * area(splat.scale).sqrt()));
    let limit = raw.clone().select_nth_unstable_by(raw.len() * 9 / 10, f32::total_cmp).1.max(f32::MIN_POSITIVE);
    raw.into_iter().map(|weight| (weight / limit).clamp(1e-3, 4.0)).collect()
}

/// The codebooks are f32, and would be printed with the digits of an f64.
fn shortened(mut meta: Value) -> Value {
    for field in ["scales", "sh0", "shN"] {
        let entries = meta.pointer_mut(&format!("/{field}/codebook")).and_then(Value::as_array_mut);
        for entry in entries.into_iter().flatten() {
            *entry = entry.as_f64().and_then(|it| (it as f32).to_string().parse::<f64>().ok()).into();
        }
    }
    meta
}

impl Image {
    fn into_webp(mut self) -> Result<Vec<u8>> {
        let is_palette = self.name.contains("centroids");
        let height = self.pixels.len().div_ceil(self.width).next_multiple_of(if is_palette { 1 } else { 4 });
        self.pixels.resize(self.width * height, [0; 4]);
        let mut config = webp::WebPConfig::new().map_err(|()| anyhow!("the WebP encoder could not be set up"))?;
        // Without `exact`, the colours under an alpha of 0 would be lost.
        (config.lossless, config.exact, config.method, config.quality) = (1, 1, 4, 70.0);
        let encoder = webp::Encoder::from_rgba(self.pixels.as_flattened(), self.width as u32, height as u32);
        Ok(encoder.encode_advanced(&config).map_err(|error| anyhow!("{}: {error:?}", self.name))?.to_vec())
    }
}
