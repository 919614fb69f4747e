//! A PLY with a row for each splat.

use anyhow::{Result, ensure};
use glam::{DVec3, Quat, Vec3};

use super::table::{Column, Table};
use super::{Body, Header, begin, cloud, vertices};
use crate::Splat;
use crate::io::encodings::{color_from_dc, opacity_from_logit};
use crate::io::{Decoded, Request};

pub(super) fn read(header: &Header, body: &mut Body, request: &Request) -> Result<Decoded> {
    let table = Table::new(vertices(header)?, header.encoding);
    ensure!(
        !table.has("f_anchor_feat_0"),
        "these are the anchors of Scaffold-GS, which only its own networks can turn into splats"
    );
    let position = table.columns(["x", "y", "z"])?;
    let position = |row: &[u8]| DVec3::from(position.each_ref().map(|column| column.f64(row)));
    let shape = (table.has("scale_0") || table.has("rot_0")).then(|| Shape::of(&table)).transpose()?;
    let paint = Paint::of(&table, shape.is_some())?;
    let (sh_degree, sh_columns) = table.sh_columns()?;
    let trailing = body.locate(header, request)?;

    let format = if shape.is_some() { "PLY" } else { "PLY point cloud" };
    let mut decoded = begin(header, format, sh_degree, &["vertex"], request)?;
    decoded.facts.flat |= shape.is_some() && table.has("scale_1") && !table.has("scale_2");
    decoded.facts.unread.extend(table.unused());
    if trailing > 0 && table.is_verbatim && trailing.is_multiple_of(table.stride as u64) {
        let (count, more) = (table.element.count as u64, trailing / table.stride as u64);
        decoded
            .warn(format!("the file has {} rows, and its header counts {count}; the rest were ignored", count + more));
    } else {
        decoded.warn_of_trailing_bytes(trailing);
    }
    if table.has("filter_3d") {
        decoded.warn("Mip-Splatting's filter_3D is not applied, so splats are too thin; export a fused PLY");
    }
    let (mut point, mut brightness) = (0.0, 1.0);
    if shape.is_none() {
        let mut survey = cloud::Survey::new(table.element.count);
        body.for_each(&table, |index, row| {
            survey.add(index, position(row), paint.color(row));
            Ok(request.reached(index, usize::MAX)?)
        })?;
        point = survey.point_size();
        if matches!(paint.color, Color::Rgb(_)) {
            brightness = survey.color_scale();
        }
        decoded.warn("this is a plain point cloud and not a trained scene; its points are drawn as small splats");
    }
    let mut sh = vec![0.0; sh_columns.len()];
    body.for_each(&table, |index, row| {
        request.reached(index, table.element.count)?;
        sh.iter_mut().zip(&sh_columns).for_each(|(value, column)| *value = column.f32(row));
        let (scale, rotation) = shape.as_ref().map_or((Vec3::splat(point), Quat::IDENTITY), |shape| shape.at(row));
        decoded
            .push(Splat::new(position(row), scale, rotation, paint.opacity(row), paint.color(row) * brightness), &sh);
        Ok(())
    })?;
    if shape.is_some() && scales_look_linear(&decoded) {
        decoded.warn("the scales look linear, but PLY holds their logarithms, so the splats may be far too large");
    }
    Ok(decoded)
}

/// Real logarithms are spread widely and are mostly negative. Sizes in their place are mostly below 1, and
/// not negative but for strays.
fn scales_look_linear(Decoded { scene, facts, .. }: &Decoded) -> bool {
    let smallest = scene.splats().iter().map(|splat| match facts.flat {
        true => splat.scale.truncate().min_element(),
        false => splat.scale.min_element(),
    });
    let below_e = smallest.clone().filter(|&size| 1.0 < size && size < std::f32::consts::E);
    let (negative, count) = (smallest.filter(|&size| size < 1.0).count(), scene.splats().len());
    100 * negative <= count && 2 * below_e.count() > count
}

struct Shape {
    /// A flat splat repeats its second, and a round one its first.
    log_scale: [Column; 3],
    /// As x, y, z, w.
    rotation: [Column; 4],
}

impl Shape {
    fn of(table: &Table) -> Result<Self> {
        let log_scale = match (table.has("scale_1"), table.has("scale_2")) {
            (_, true) => ["scale_0", "scale_1", "scale_2"],
            (true, false) => ["scale_0", "scale_1", "scale_1"],
            (false, false) => ["scale_0"; 3],
        };
        Ok(Self {
            log_scale: table.columns(log_scale)?,
            rotation: table.columns(["rot_1", "rot_2", "rot_3", "rot_0"])?,
        })
    }

    fn at(&self, row: &[u8]) -> (Vec3, Quat) {
        let read = |column: &Column| column.f32(row);
        (Vec3::from(self.log_scale.each_ref().map(read)).exp(), Quat::from_array(self.rotation.each_ref().map(read)))
    }
}

struct Paint {
    color: Color,
    opacity: Opacity,
}

enum Color {
    Dc([Column; 3]),
    Rgb([Column; 3]),
    Grey,
}

enum Opacity {
    Logit(Column),
    Linear(Column),
    Opaque,
}

impl Paint {
    /// A trained scene must have both, where a point cloud may have neither.
    fn of(table: &Table, is_trained: bool) -> Result<Self> {
        const RGB_NAMES: [[&str; 3]; 3] =
            [["red", "green", "blue"], ["r", "g", "b"], ["diffuse_red", "diffuse_green", "diffuse_blue"]];
        let rgb = RGB_NAMES.into_iter().find(|names| names.iter().all(|name| table.has(name)));
        let color = match rgb {
            Some(names) if !table.has("f_dc_0") => Color::Rgb(table.columns(names)?),
            None if !table.has("f_dc_0") && !is_trained => Color::Grey,
            _ => Color::Dc(table.columns(["f_dc_0", "f_dc_1", "f_dc_2"])?),
        };
        let opacity = if table.has("opacity_linear") {
            // Where both are present, the logit is only a stand-in.
            drop(table.column("opacity"));
            Opacity::Linear(table.column("opacity_linear")?)
        } else if table.has("opacity") || is_trained {
            Opacity::Logit(table.column("opacity")?)
        } else {
            Opacity::Opaque
        };
        Ok(Self { color, opacity })
    }

    fn color(&self, row: &[u8]) -> Vec3 {
        match &self.color {
            Color::Dc(columns) => columns.each_ref().map(|column| color_from_dc(column.f32(row))).into(),
            Color::Rgb(columns) => columns.each_ref().map(|column| column.f32(row) / column.full).into(),
            Color::Grey => Vec3::splat(0.8),
        }
    }

    fn opacity(&self, row: &[u8]) -> f32 {
        match &self.opacity {
            Opacity::Logit(column) => opacity_from_logit(column.f32(row)),
            Opacity::Linear(column) => column.f32(row),
            Opacity::Opaque => 1.0,
        }
    }
}
