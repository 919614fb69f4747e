//! Converts the vertices and polygons of any mesh format to triangles.

use anyhow::{Context, Result, ensure};
use glam::DVec3;

use super::{Decoded, Up};
use crate::{Scene, Triangle};

/// Red, green, blue and opacity, from 0 to 1.
pub(super) type Color = [f32; 4];

/// A mesh as its file lists it. Faces may come before the vertices that they name.
#[derive(Default)]
pub(super) struct Mesh {
    vertices: Vec<(DVec3, Option<Color>)>,
    /// Where each face ends in `corners`.
    faces: Vec<(usize, Option<Color>)>,
    corners: Vec<i64>,
}

impl Mesh {
    pub(super) fn push_vertex(&mut self, position: DVec3, color: Option<Color>) {
        self.vertices.push((position, color));
    }

    pub(super) fn push_face(&mut self, corners: &[f64], color: Option<Color>) -> Result<()> {
        for &corner in corners {
            ensure!(corner.fract() == 0.0, "a vertex's index must be a whole number, not {corner}");
            self.corners.push(corner as i64);
        }
        ensure!(self.corners.len() < u32::MAX as usize, "the limit is {} corners", u32::MAX);
        self.faces.push((self.corners.len(), color));
        Ok(())
    }

    /// Triangulates each polygon as a fan. A face's own colour wins over those of its vertices.
    pub(super) fn finish(self, format: &str) -> Result<Decoded> {
        let (mut triangles, mut start) = (Vec::new(), 0);
        for (&(end, face_color), face) in self.faces.iter().zip(0..) {
            let vertex = |&corner: &i64| {
                usize::try_from(corner).ok().and_then(|index| self.vertices.get(index)).with_context(|| {
                    let count = self.vertices.len();
                    format!("face {face} names the missing vertex {corner}; there are {count} vertices, counted from 0")
                })
            };
            let vertices: Vec<_> = self.corners[start..end].iter().map(vertex).collect::<Result<_>>()?;
            start = end;
            let fan = (2..vertices.len()).map(|last| [0, last - 1, last].map(|corner| vertices[corner]));
            let areas = fan.clone().map(|[a, b, c]| (b.0 - a.0).cross(c.0 - a.0));
            let default_color = grey(areas.filter(|area| area.is_finite()).sum());
            triangles.extend(fan.map(|corners| {
                let colors = corners.map(|(_, color)| face_color.or(*color).unwrap_or(default_color));
                Triangle::new(corners.map(|&(position, _)| position), colors, face)
            }));
        }
        let mut decoded = Decoded::of(Scene::mesh(triangles), format);
        decoded.metadata.up = Up::convention(DVec3::Y, "the convention of modelling programs");
        Ok(decoded)
    }
}

/// The colour of a face that has none. It is the same for either winding, and differs between the axes.
fn grey(normal: DVec3) -> Color {
    const LIGHT: DVec3 = DVec3::new(0.36, 0.8, 0.48);
    let level = 0.25 + 0.7 * normal.normalize_or_zero().dot(LIGHT).abs() as f32;
    [level, level, level, 1.0]
}

/// A colour from three or four values, each with the value that stands for full brightness: 1 or 255.
pub(super) fn color(channels: impl IntoIterator<Item = (f64, f64)>) -> Result<Color> {
    let mut color = [1.0; 4];
    for (channel, (value, full)) in color.iter_mut().zip(channels) {
        ensure!(
            (0.0..=1.0).contains(&((value / full) as f32)),
            "colours are integers from 0 to 255 or decimals from 0 to 1, so {value:?} is out of range"
        );
        *channel = (value / full) as f32;
    }
    Ok(color)
}
