//! `.ksplat`, the format of the GaussianSplats3D viewer, at its three levels of compression.

use std::iter::repeat_n;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::{DVec3, Vec3};
use half::f16;

use super::encodings::{from_wxyz, rgba};
use super::limits::require_length;
use super::{Decoded, Request};
use crate::Splat;
use crate::scene::sh_coefficients;

const HEADER_BYTES: usize = 4096;
const SECTION_HEADER_BYTES: usize = 1024;
const CENTER_BYTES: usize = 12;
/// The range of SH bytes in a file that gives none.
const DEFAULT_SH_RANGE: [f32; 2] = [-1.5, 1.5];
const DEFAULT_POSITION_STEPS: u32 = 32767;

/// Whether a file begins with the header of a `.ksplat`, most of which is reserved.
pub(super) fn is_likely(start: &[u8]) -> bool {
    start.starts_with(&[0, 1, 0, 0]) && start.len() > 512 && start[256..].iter().all(|&byte| byte == 0)
}

pub(super) fn read(path: &Path, request: &Request) -> Result<Decoded> {
    let file = std::fs::read(path)?;
    require_length(file.len() as u64, HEADER_BYTES as u128, "the header of a .ksplat")?;
    let (major, minor) = (file[0], file[1]);
    ensure!((major, minor) == (0, 1), ".ksplat version {major}.{minor} is not supported; only version 0.1 is");
    let level = u16::from_le_bytes(bytes(&file, 20));
    ensure!(level <= 2, ".ksplat compression level {level} is not supported; only levels 0 to 2 are");
    let sh_range =
        [0, 1].map(|end| Some(float(&file, 36 + 4 * end)).filter(|&v| v != 0.0).unwrap_or(DEFAULT_SH_RANGE[end]));

    let (sections, end) = sections(&file, level)?;
    let count: usize = sections.iter().map(|section| section.count).sum();
    let sh_degree = sections.iter().map(|section| section.sh_degree).max().unwrap_or(0);
    let mut decoded = Decoded::new(".ksplat 0.1", sh_degree, request)?;
    decoded.metadata.variant = Some(format!("compression level {level}"));
    decoded.warn_of_trailing_bytes((file.len() - end) as u64);
    decoded.reserve(count as u64)?;
    for section in &sections {
        let (mut buckets, mut sh) = (section.bucket_of_each_splat(), vec![0.0; 3 * sh_coefficients(section.sh_degree)]);
        for mut record in section.records.chunks_exact(section.record_bytes).take(section.count) {
            let index = decoded.scene.len_with_dropped();
            request.report_progress(index, count)?;
            let position = if level == 0 {
                Vec3::from(numbers(&mut record, level)).as_dvec3()
            } else {
                let center = buckets.next().with_context(|| format!("splat {index} lies in none of the buckets"))?;
                let steps = [(); 3].map(|()| f64::from(u16::from_le_bytes(take(&mut record))) - section.steps);
                center + DVec3::from(steps) * section.half_block / section.steps
            };
            let (scale, rotation) = (numbers(&mut record, level).into(), from_wxyz(numbers(&mut record, level)));
            let (color, opacity) = rgba(take(&mut record));
            for sh_index in sh_indices(section.sh_degree) {
                sh[sh_index] = match level {
                    2 => sh_range[0] + (sh_range[1] - sh_range[0]) * f32::from(take::<1>(&mut record)[0]) / 255.0,
                    _ => numbers::<1>(&mut record, level)[0],
                };
            }
            decoded.push(Splat::new(position, scale, rotation, opacity, color), &sh);
        }
    }
    Ok(decoded)
}

/// Splats whose positions are stored as offsets from the centres of their buckets.
struct Section<'file> {
    count: usize,
    sh_degree: u32,
    /// The steps from the centre of a bucket to its side, and that distance.
    steps: f64,
    half_block: f64,
    full_buckets: usize,
    bucket_size: usize,
    partial_lengths: &'file [u8],
    centers: &'file [u8],
    center_bytes: usize,
    records: &'file [u8],
    record_bytes: usize,
}

/// The sections, all of which lie within the file, and where the last one ends.
fn sections(file: &[u8], level: u16) -> Result<(Vec<Section<'_>>, usize)> {
    let (length, count) = (file.len() as u64, word(file, 4));
    let headers_end = HEADER_BYTES as u128 + count as u128 * SECTION_HEADER_BYTES as u128;
    require_length(length, headers_end, format_args!("{count} sections"))?;
    let (headers, mut rest) = file[HEADER_BYTES..].split_at(count * SECTION_HEADER_BYTES);
    let mut sections = Vec::new();
    for header in headers.chunks_exact(SECTION_HEADER_BYTES) {
        let (used, capacity) = (word(header, 0), word(header, 4));
        ensure!(used <= capacity, "a section has {used} splats, and room for {capacity}");
        let sh_degree = u32::from(u16::from_le_bytes(bytes(header, 40)));
        ensure!(sh_degree <= 2, "a .ksplat has SH degrees 0 to 2, not {sh_degree}");
        let record_bytes = [44, 24, 24][usize::from(level)] + (4 >> level) * 3 * sh_coefficients(sh_degree);
        let center_bytes = usize::from(u16::from_le_bytes(bytes(header, 20)));
        let mut part = |items: usize, item_bytes: usize| {
            let end = (file.len() - rest.len()) as u128 + items as u128 * item_bytes as u128;
            require_length(length, end, format_args!("a section of {capacity} splats"))?;
            rest.split_off(..items * item_bytes).context("the file is cut short")
        };
        sections.push(Section {
            // The original reader ignores the first count, so a writer may leave it at zero.
            count: if used == 0 { capacity } else { used },
            sh_degree,
            steps: Some(word(header, 24) as u32).filter(|&steps| steps > 0).unwrap_or(DEFAULT_POSITION_STEPS).into(),
            half_block: f64::from(float(header, 16)) / 2.0,
            full_buckets: word(header, 32),
            bucket_size: word(header, 8),
            partial_lengths: part(word(header, 36), 4)?,
            centers: part(word(header, 12), center_bytes)?,
            center_bytes,
            records: part(capacity, record_bytes)?,
            record_bytes,
        });
    }
    Ok((sections, file.len() - rest.len()))
}

impl Section<'_> {
    fn bucket_of_each_splat(&self) -> impl Iterator<Item = DVec3> {
        let partial = self.partial_lengths.chunks_exact(4).map(|length| word(length, 0));
        let lengths = repeat_n(self.bucket_size, self.full_buckets).chain(partial);
        let centers = self.centers.chunks_exact(self.center_bytes.max(CENTER_BYTES));
        let centers = centers.map(|center| Vec3::from([0, 4, 8].map(|at| float(center, at))).as_dvec3());
        centers.zip(lengths).flat_map(|(center, length)| repeat_n(center, length))
    }
}

/// The index in a scene's SH order of each value of a record, which is sorted by band, channel and coefficient.
fn sh_indices(degree: u32) -> impl Iterator<Item = usize> {
    let bands = (1..=degree).map(|band| sh_coefficients(band - 1)..sh_coefficients(band));
    bands.flat_map(|band| (0..3).flat_map(move |channel| band.clone().map(move |index| 3 * index + channel)))
}

/// The next floats of a record, which have half precision above level 0.
fn numbers<const N: usize>(record: &mut &[u8], level: u16) -> [f32; N] {
    [(); N]
        .map(|()| if level == 0 { f32::from_le_bytes(take(record)) } else { f16::from_le_bytes(take(record)).into() })
}

fn take<const N: usize>(record: &mut &[u8]) -> [u8; N] {
    let taken = bytes(record, 0);
    *record = &record[N..];
    taken
}

fn bytes<const N: usize>(data: &[u8], offset: usize) -> [u8; N] {
    bytemuck::pod_read_unaligned(&data[offset..offset + N])
}

fn word(data: &[u8], offset: usize) -> usize {
    u32::from_le_bytes(bytes(data, offset)) as usize
}

fn float(data: &[u8], offset: usize) -> f32 {
    f32::from_le_bytes(bytes(data, offset))
}
