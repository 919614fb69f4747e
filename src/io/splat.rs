//! `.splat`: 32 bytes for each splat, and nothing else.

use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use glam::{Vec3, Vec4};
use indicatif::HumanCount;

use super::encodings::{byte, from_wxyz, rgba};
use super::export::Export;
use super::{Decoded, Request};
use crate::{Scene, Splat};

const RECORD_BYTES: usize = 32;
/// The number of records that are checked to tell other data from a `.splat`.
const RECORDS_CHECKED: usize = 32;

/// Whether a file of this length and start is a `.splat`, whatever its name.
pub(super) fn is_likely(start: &[u8], length: u64) -> bool {
    let is_typical = |splat: Splat| {
        (Vec4::from(splat.rotation).length() - 1.0).abs() < 0.05 && splat.position.is_finite() && has_size(&splat)
    };
    length.is_multiple_of(RECORD_BYTES as u64) && start.as_chunks().0.iter().map(unpack).all(is_typical)
}

pub(super) fn read(path: &Path, request: &Request) -> Result<Decoded> {
    let length = path.metadata()?.len();
    let (count, extra_bytes) = (length as usize / RECORD_BYTES, length as usize % RECORD_BYTES);
    ensure!(
        extra_bytes == 0,
        "the file is cut short, or not a .splat: it ends {extra_bytes} bytes into a splat of {RECORD_BYTES}"
    );
    let mut file = BufReader::with_capacity(1 << 18, File::open(path)?);
    let mut start = vec![[0; RECORD_BYTES]; count.min(RECORDS_CHECKED)];
    file.read_exact(start.as_flattened_mut())?;
    let plausible = start.iter().map(unpack).filter(has_size).count();
    ensure!(2 * plausible >= start.len(), "this is not a .splat file: most of its sizes would be negative or absurd");

    let mut decoded = Decoded::new(".splat", 0, request)?;
    decoded.reserve(count as u64)?;
    let (mut records, mut record) = (start.as_flattened().chain(file), [0; RECORD_BYTES]);
    for index in 0..count {
        request.report_progress(index, count)?;
        records.read_exact(&mut record)?;
        decoded.push(unpack(&record), &[]);
    }
    Ok(decoded)
}

pub(super) fn write(export: &Export, out: &mut dyn Write) -> Result<Vec<String>> {
    let mut clamped = 0;
    export.for_each((0, 1), |splat, _| {
        let ([x, y, z, w], scale) = (splat.rotation, splat.scale.max(Vec3::splat(Splat::MIN_SCALE)));
        clamped += usize::from(!splat.color.abs_diff_eq(splat.color.saturate(), 0.5 / 255.0));
        for vector in [splat.position.as_vec3(), scale] {
            out.write_all(vector.to_array().map(f32::to_le_bytes).as_flattened())?;
        }
        out.write_all(&splat.color.extend(splat.opacity).to_array().map(byte))?;
        out.write_all(&[w, x, y, z].map(|part| (128.0 * part + 128.0).round() as u8))
    })?;
    let (scene, settings) = (export.scene, ".splat records no settings");
    let has_settings =
        scene.flat || scene.antialiased || scene.filter != Scene::DEFAULT_FILTER || scene.background != [0.0; 3];
    let warnings = [
        (clamped > 0).then(|| {
            format!("{} splats have a colour outside 0 to 1, which .splat clamps", HumanCount(clamped as u64))
        }),
        has_settings
            .then(|| format!("{settings}, so the scene's antialiasing, filter, background or primitive is lost")),
        export.up.is_chosen().then(|| format!("{settings}, so the chosen up is lost")),
    ];
    Ok(warnings.into_iter().flatten().chain(export.losses()).collect())
}

fn has_size(splat: &Splat) -> bool {
    splat.scale.cmpge(Vec3::ZERO).all() && (1e-12..1e9).contains(&splat.scale.max_element())
}

fn unpack(record: &[u8; RECORD_BYTES]) -> Splat {
    let words: [[u8; 4]; 8] = bytemuck::cast(*record);
    let vector = |first: usize| Vec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(words[first + axis])));
    let rotation = from_wxyz(words[7].map(|byte| (f32::from(byte) - 128.0) / 128.0));
    let (color, opacity) = rgba(words[6]);
    Splat::new(vector(0).as_dvec3(), vector(3), rotation, opacity, color)
}
