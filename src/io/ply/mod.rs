//! PLY: binary splats as the trainers write them, and meshes.

mod header;
mod mesh;
mod rows;
mod table;

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glam::{Quat, Vec3};
use ply_rs::ply::{Encoding, Header};

use self::table::{Column, Table};
use super::{Decoded, Progress, color_from_dc, reserve, sh_coefficients};
use crate::{Scene, Splat};

/// The body passes through a buffer of about this size, which stays in the cache.
const BLOCK_BYTES: usize = 256 << 10;
/// The filter of Mip-Splatting and the trainers that follow it, in px².
const MIP_FILTER: f32 = 0.1;
const FLAT_GAUSSIANS: &str = "flat 2D Gaussians are not supported yet";

pub(super) fn read(path: &Path, progress: &Progress) -> Result<Decoded> {
    let mut file = BufReader::new(File::open(path)?);
    let header = header::read(&mut file)?;
    if has_rows(&header, "face") {
        let mut body = Vec::new();
        file.read_to_end(&mut body)?;
        return mesh::read(&header, &body, progress);
    }
    refuse_other_kinds(&header)?;
    let (vertices, offset) = find_vertices(&header)?;
    let layout = Layout::of(&vertices)?;

    let start = u128::from(file.stream_position()?) + offset;
    let (needed, length) = (start + vertices.bytes(), file.get_ref().metadata()?.len());
    ensure!(
        needed <= length.into(),
        "the file is cut short: its {} splats need {needed} bytes, but it has {length}; copy or download it again",
        vertices.rows
    );
    file.seek(SeekFrom::Start(start as u64))?;

    let mut scene = Scene::new(layout.sh_degree)?;
    apply_comments(&header.comments, &mut scene)?;
    reserve(&mut scene, vertices.rows)?;
    let (rows, block_rows) = (vertices.rows as usize, BLOCK_BYTES.div_ceil(vertices.stride));
    let mut block = vec![0; block_rows * vertices.stride];
    let mut sh = vec![0.0; layout.sh.len()];
    for first in (0..rows).step_by(block_rows) {
        progress.report(first as f32 / rows as f32)?;
        let block = &mut block[..block_rows.min(rows - first) * vertices.stride];
        file.read_exact(block).context("the file could not be read to its end")?;
        for row in block.chunks_exact(vertices.stride) {
            sh.iter_mut().zip(&layout.sh).for_each(|(value, column)| *value = column.f32(row));
            scene.push(layout.splat(row), &sh);
        }
    }
    Ok(Decoded { scene, format: "PLY" })
}

fn has_rows(header: &Header, element: &str) -> bool {
    header.elements.get(element).is_some_and(|element| element.count > 0)
}

fn refuse_other_kinds(header: &Header) -> Result<()> {
    ensure!(!has_rows(header, "chunk"), "compressed PLY is not supported yet; export plain PLY or SOG 2");
    ensure!(header.encoding != Encoding::Ascii, "splats in ASCII PLY are not supported yet; save them as binary");
    Ok(())
}

/// The vertex element, and its offset in the body.
fn find_vertices(header: &Header) -> Result<(Table<'_>, u128)> {
    let mut offset = 0;
    for element in header.elements.values().filter(|element| element.count > 0 || element.name == "vertex") {
        let table = Table::new(element, header.encoding == Encoding::BinaryBigEndian)?;
        if element.name == "vertex" {
            return Ok((table, offset));
        }
        offset += table.bytes();
    }
    bail!("this PLY has no vertex element, so it is not a splat scene")
}

/// Where a row holds each field of a splat.
struct Layout {
    position: [Column; 3],
    log_scale: [Column; 3],
    /// As x, y, z, w.
    rotation: [Column; 4],
    opacity: Column,
    opacity_is_logit: bool,
    dc: [Column; 3],
    /// In the order that [`Scene::push`] takes.
    sh: Vec<Column>,
    sh_degree: u32,
}

impl Layout {
    fn of(vertices: &Table) -> Result<Self> {
        ensure!(
            vertices.has("scale_0") || vertices.has("rot_0"),
            "this PLY is a plain point cloud, without scales or rotations; open the trained point_cloud.ply"
        );
        ensure!(vertices.has("scale_2") || !vertices.has("scale_1"), "there is no scale_2, and {FLAT_GAUSSIANS}");
        let sh_len = vertices.names().filter(|name| name.starts_with("f_rest_")).count();
        let sh_degree =
            (0..=Scene::MAX_SH_DEGREE).find(|&degree| 3 * sh_coefficients(degree) == sh_len).with_context(|| {
                format!("there are {sh_len} f_rest properties; SH degrees 0 to 4 have 0, 9, 24, 45 or 72")
            })?;
        // The file holds all of the red coefficients, then the green, then the blue.
        let sh_column = |index: usize| vertices.column(&format!("f_rest_{}", index % 3 * (sh_len / 3) + index / 3));
        let opacity_is_logit = !vertices.has("opacity_linear");
        Ok(Self {
            position: vertices.columns(["x", "y", "z"])?,
            log_scale: vertices.columns(["scale_0", "scale_1", "scale_2"])?,
            rotation: vertices.columns(["rot_1", "rot_2", "rot_3", "rot_0"])?,
            opacity: vertices.column(if opacity_is_logit { "opacity" } else { "opacity_linear" })?,
            opacity_is_logit,
            dc: vertices.columns(["f_dc_0", "f_dc_1", "f_dc_2"])?,
            sh: (0..sh_len).map(sh_column).collect::<Result<_>>()?,
            sh_degree,
        })
    }

    fn splat(&self, row: &[u8]) -> Splat {
        let read = |column: &Column| column.f32(row);
        let opacity = read(&self.opacity);
        Splat::new(
            self.position.each_ref().map(|column| column.f64(row)).into(),
            Vec3::from(self.log_scale.each_ref().map(read)).exp(),
            Quat::from_array(self.rotation.each_ref().map(read)),
            if self.opacity_is_logit { 1.0 / (1.0 + (-opacity).exp()) } else { opacity },
            self.dc.each_ref().map(read).map(color_from_dc).into(),
        )
    }
}

/// Takes the antialiasing mode from the comments in which trainers record it. The last one wins.
fn apply_comments(comments: &[String], scene: &mut Scene) -> Result<()> {
    let usual_filter = scene.filter;
    let (mut kernel_size, mut flat) = (None, false);
    for comment in comments {
        let comment = comment.to_ascii_lowercase();
        let words: Vec<&str> = comment.split([' ', ':', '=']).filter(|word| !word.is_empty()).collect();
        match words[..] {
            ["splatrendermode", mode @ ("default" | "mip" | "2dgs")] => {
                (scene.antialiased, flat) = (mode == "mip", mode == "2dgs");
                scene.filter = if scene.antialiased { MIP_FILTER } else { usual_filter };
            }
            ["antialiased" | "postshot.anti_aliasing" | "mip", "1" | "true"] => scene.antialiased = true,
            ["antialiased" | "postshot.anti_aliasing" | "mip", "0" | "false"] => scene.antialiased = false,
            ["kernel_size", size] => {
                let filter = size.parse().ok().filter(|filter| (0.0..=100.0).contains(filter));
                kernel_size =
                    Some(filter.with_context(|| format!("kernel_size must be from 0 to 100, not {size:.20}"))?);
            }
            _ => {}
        }
    }
    ensure!(!flat, "the render mode is 2dgs, and {FLAT_GAUSSIANS}");
    scene.filter = kernel_size.unwrap_or(scene.filter);
    Ok(())
}
