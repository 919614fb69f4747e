//! Writes PlayCanvas's compressed PLY.

use std::io::Write;

use anyhow::Result;
use glam::Vec3;
use indicatif::HumanCount;

use super::compressed::SPLATS_PER_CHUNK;
use super::write::begin_header;
use crate::Splat;
use crate::io::encodings::{log_scale, without_largest};
use crate::io::export::Export;
use crate::io::spatial_order::along_morton_curve;

pub(in crate::io) fn write_compressed(export: &Export, out: &mut dyn Write) -> Result<Vec<String>> {
    let rows = export.rows();
    let order = along_morton_curve(&rows.splats);
    write_header(export, order.len(), out)?;

    let mut words = Vec::new();
    for chunk in order.chunks(SPLATS_PER_CHUNK) {
        export.report_progress(words.len(), order.len())?;
        let splats = || chunk.iter().map(|&index| &rows.splats[index]);
        let values = |splat: &Splat| [splat.position.as_vec3(), log_scale(splat), splat.color];
        let ranges = [0, 1, 2].map(|field| {
            let all = splats().map(|splat| values(splat)[field]);
            [all.clone().fold(Vec3::MAX, Vec3::min), all.fold(Vec3::MIN, Vec3::max)]
        });
        for value in ranges.as_flattened().iter().flat_map(Vec3::to_array) {
            out.write_all(&value.to_le_bytes())?;
        }
        words.extend(splats().map(|splat| {
            let [position, scale, color] = [0, 1, 2].map(|field| fraction(values(splat)[field], ranges[field]));
            let (largest, others) = without_largest(splat.rotation);
            [
                pack(position.to_array(), [11, 10, 11]),
                largest << 30 | pack(others, [10; 3]),
                pack(scale.to_array(), [11, 10, 11]),
                pack(color.extend(splat.opacity).to_array(), [8; 4]),
            ]
        }));
    }
    words.as_flattened().iter().try_for_each(|word| out.write_all(&word.to_le_bytes()))?;

    let (mut bytes, mut clamped) = (Vec::new(), 0);
    for sh in order.iter().map(|&index| rows.sh_of(index)) {
        bytes.clear();
        bytes.extend((0..3).flat_map(|channel| sh.iter().skip(channel).step_by(3)).map(|it| (32.0 * it + 128.0) as u8));
        out.write_all(&bytes)?;
        clamped += usize::from(sh.iter().any(|value| value.abs() > 4.0));
    }
    let clamping = (clamped > 0).then(|| {
        format!("{} splats have an SH coefficient outside −4 to 4, which is clamped", HumanCount(clamped as u64))
    });
    Ok(clamping.into_iter().chain(export.losses()).collect())
}

fn write_header(export: &Export, count: usize, out: &mut dyn Write) -> std::io::Result<()> {
    begin_header(export, out)?;
    writeln!(out, "element chunk {}", count.div_ceil(SPLATS_PER_CHUNK))?;
    for names in [["x", "y", "z"], ["scale_x", "scale_y", "scale_z"], ["r", "g", "b"]] {
        for (end, name) in ["min", "max"].into_iter().flat_map(|end| names.map(|name| (end, name))) {
            writeln!(out, "property float {end}_{name}")?;
        }
    }
    writeln!(out, "element vertex {count}")?;
    for name in ["position", "rotation", "scale", "color"] {
        writeln!(out, "property uint packed_{name}")?;
    }
    if export.sh_len() > 0 {
        writeln!(out, "element sh {count}")?;
        (0..export.sh_len()).try_for_each(|index| writeln!(out, "property uchar f_rest_{index}"))?;
    }
    writeln!(out, "end_header")
}

fn fraction(value: Vec3, [min, max]: [Vec3; 2]) -> Vec3 {
    Vec3::select(max.cmpgt(min), (value - min) / (max - min), Vec3::ZERO)
}

/// Fractions from 0 to 1 in fields of these widths, the first in the highest bits.
fn pack<const N: usize>(fractions: [f32; N], bits: [u32; N]) -> u32 {
    let field = |fraction: f32, bits: u32| (fraction.clamp(0.0, 1.0) * ((1 << bits) - 1) as f32).round() as u32;
    fractions.into_iter().zip(bits).fold(0, |word, (fraction, bits)| word << bits | field(fraction, bits))
}
