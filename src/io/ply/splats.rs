//! A PLY with a row for each splat.

use anyhow::{Result, bail};
use glam::{DVec3, Quat, Vec3};

use super::activated::Activated;
use super::table::{Column, Table};
use super::{Body, Header, begin, camera, cloud, vertices};
use crate::io::encodings::{color_from_dc, opacity_from_logit};
use crate::io::{Decoded, Request};
use crate::{Scene, Splat};

pub(super) fn read(header: &Header, body: &mut Body, request: &Request) -> Result<Decoded> {
    let table = Table::new(vertices(header)?, header.encoding);
    reject_unsupported_kinds(&table)?;
    let position = table.columns(["x", "y", "z"])?;
    let position = |row: &[u8]| DVec3::from(position.each_ref().map(|column| column.f64(row)));
    let mut shape = (table.has("scale_0") || table.has("rot_0")).then(|| Shape::of(&table)).transpose()?;
    let mut material = Material::of(&table, shape.is_some())?;
    let (sh_degree, sh_columns) = table.sh_columns()?;
    let filter_3d = (shape.is_some() && table.has("filter_3d")).then(|| table.column("filter_3d")).transpose()?;
    let trailing = body.locate(header, request)?;

    let format = if shape.is_some() { "PLY" } else { "PLY point cloud" };
    let mut decoded = begin(header, format, sh_degree, &["vertex"], request)?;
    if shape.is_some() && table.has("scale_1") && !table.has("scale_2") {
        decoded.set_flat("having only two scales");
    }
    if table.has_halves {
        decoded.infer("half floats, from unsigned shorts in properties that need a sign");
    }
    camera::read(header, body, &mut decoded)?;
    decoded.metadata.unread.extend(table.unused());
    if trailing > 0 && table.is_verbatim && trailing.is_multiple_of(table.stride as u64) {
        let (count, more) = (table.element.count as u64, trailing / table.stride as u64);
        decoded
            .warn(format!("the file has {} rows, and its header counts {count}; the rest were ignored", count + more));
    } else {
        decoded.warn_of_trailing_bytes(trailing);
    }
    if filter_3d.is_some() {
        decoded.infer("Mip-Splatting's 3D filter, from the property filter_3D");
        if decoded.metadata.antialiased_from.is_none() && !decoded.scene.flat {
            decoded.set_antialiased(true, "the property filter_3D");
            decoded.set_default_filter(Scene::MIP_FILTER);
        }
    }
    if let Some(shape) = &mut shape {
        let logit = if let Opacity::Logit(column) = &material.opacity { Some(column.clone()) } else { None };
        let activated = Activated::find(body, &table, &shape.scale, logit.as_ref(), request)?;
        shape.is_logarithmic = !activated.scales;
        if activated.scales {
            decoded.infer("sizes in place of logarithms, from scales that are not negative");
        }
        if let Some(column) = logit.filter(|_| activated.opacity) {
            material.opacity = Opacity::Linear(column);
            decoded.infer("opacities in place of logits, from values between 0 and 1");
        }
    }
    let (mut point_size, mut brightness) = (0.0, 1.0);
    if shape.is_none() {
        let mut sample = cloud::CloudSample::new(table.element.count);
        body.for_each(&table, |index, row| {
            sample.add(index, position(row), material.color(row));
            Ok(request.report_progress(index, usize::MAX)?)
        })?;
        point_size = sample.point_size();
        if matches!(material.color, Color::Rgb(_)) {
            brightness = sample.color_scale();
        }
        decoded.warn("this is a plain point cloud and not a trained scene; its points are drawn as small splats");
    }
    let mut sh = vec![0.0; sh_columns.len()];
    body.for_each(&table, |index, row| {
        request.report_progress(index, table.element.count)?;
        sh.iter_mut().zip(&sh_columns).for_each(|(value, column)| *value = column.f32(row));
        let (scale, rotation) = shape.as_ref().map_or((Vec3::splat(point_size), Quat::IDENTITY), |shape| shape.at(row));
        let splat = Splat::new(position(row), scale, rotation, material.opacity(row), material.color(row) * brightness);
        let axes = if decoded.scene.flat { 2 } else { 3 };
        decoded.push(filter_3d.as_ref().map_or(splat, |filter| apply_3d_filter(splat, filter.f32(row), axes)), &sh);
        Ok(())
    })?;
    Ok(decoded)
}

/// Fails on scenes whose rows look like splats, and would be drawn wrongly.
fn reject_unsupported_kinds(table: &Table) -> Result<()> {
    const ANIMATED: &str = "these splats move in time, and only still ones can be drawn; export one moment";
    const KINDS: [(&str, &str); 5] = [
        ("f_anchor_feat_0", "these are the anchors of Scaffold-GS, which only its own networks can turn into splats"),
        ("trbf_center", ANIMATED),
        ("motion_0", ANIMATED),
        ("scale_t", ANIMATED),
        ("t_scale", ANIMATED),
    ];
    match KINDS.into_iter().find(|(property, _)| table.has(property)) {
        Some((property, cause)) => bail!("{cause} (the property {property})"),
        None => Ok(()),
    }
}

/// Mip-Splatting's 3D filter: adds `filter`² to the first `axes` variances, and preserves the splat's integral.
fn apply_3d_filter(mut splat: Splat, filter: f32, axes: usize) -> Splat {
    for axis in (0..axes).filter(|_| filter != 0.0) {
        let size = splat.scale[axis].hypot(filter);
        (splat.opacity, splat.scale[axis]) = (splat.opacity * splat.scale[axis].abs() / size, size);
    }
    splat
}

struct Shape {
    /// A flat splat repeats its second scale, and an isotropic one its first.
    scale: [Column; 3],
    is_logarithmic: bool,
    /// As x, y, z, w.
    rotation: [Column; 4],
}

impl Shape {
    fn of(table: &Table) -> Result<Self> {
        let scale = match (table.has("scale_1"), table.has("scale_2")) {
            (_, true) => ["scale_0", "scale_1", "scale_2"],
            (true, false) => ["scale_0", "scale_1", "scale_1"],
            (false, false) => ["scale_0"; 3],
        };
        Ok(Self {
            scale: table.columns(scale)?,
            is_logarithmic: true,
            rotation: table.columns(["rot_1", "rot_2", "rot_3", "rot_0"])?,
        })
    }

    fn at(&self, row: &[u8]) -> (Vec3, Quat) {
        let read = |column: &Column| column.f32(row);
        let scale = Vec3::from(self.scale.each_ref().map(read));
        (if self.is_logarithmic { scale.exp() } else { scale }, Quat::from_array(self.rotation.each_ref().map(read)))
    }
}

struct Material {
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

impl Material {
    /// A trained scene must have colour and opacity, but a point cloud may have neither.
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
