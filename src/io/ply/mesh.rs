//! A PLY that has faces.

use anyhow::{Context, Result, ensure};
use ply_rs::ply::{ElementDef, Encoding, PropertyType, ScalarType};

use super::body::{Body, Row, describe};
use super::header::Header;
use crate::io::mesh::{self, Color, Mesh};
use crate::io::{Decoded, Request};

pub(super) fn read(header: &Header, body: &mut Body, request: &Request) -> Result<Decoded> {
    let element = |name| header.element(name).with_context(|| format!("this PLY mesh has no {name} element"));
    let (vertices, faces) = (element("vertex")?, element("face")?);
    let position = scalars(vertices, &["x", "y", "z"])?;
    let corners = faces.properties.iter().position(|(name, property)| {
        matches!(name.as_str(), "vertex_indices" | "vertex_index")
            && matches!(property.data_type, PropertyType::List(..))
    });
    let corners = corners.context("the faces of this PLY mesh have no list \"vertex_indices\"")?;
    let (vertex_colors, face_colors) = (ColorChannels::of(vertices)?, ColorChannels::of(faces)?);

    let trailing = body.locate(header, request)?;
    ensure!(header.encoding != Encoding::Ascii || trailing == 0, "the file has more lines than its header declares");

    let (mut row, mut mesh) = (Row::new(), Mesh::default());
    for (element, done) in [(vertices, 0), (faces, vertices.count)] {
        body.seek(element)?;
        for index in 0..element.count {
            request.report_progress(done + index, vertices.count + faces.count)?;
            let read = body.read_row(element, &mut row).and_then(|()| match element.name.as_str() {
                "vertex" => {
                    let position = [0, 1, 2].map(|axis| row[position[axis].0][0]);
                    vertex_colors.color(&row).map(|color| mesh.push_vertex(position.into(), color))
                }
                _ => mesh.push_face(&row[corners], face_colors.color(&row)?),
            });
            read.with_context(|| describe(element, index))?;
        }
    }
    let mut decoded = mesh.finish("PLY mesh")?;
    decoded.warn_of_trailing_bytes(trailing);
    Ok(decoded)
}

/// The index in a row, and the type, of each of these properties.
fn scalars<'a>(element: &'a ElementDef, names: &[&str]) -> Result<Vec<(usize, &'a ScalarType)>> {
    let find = |name: &&str| {
        let found = element.properties.values().enumerate().find_map(|(index, property)| match &property.data_type {
            PropertyType::Scalar(scalar) if property.name == *name => Some((index, scalar)),
            _ => None,
        });
        found.with_context(|| format!("the PLY property {name:?} is missing"))
    };
    names.iter().map(find).collect()
}

/// Each colour channel's index in a row, and its value at full brightness. Empty if the element has no colours.
struct ColorChannels(Vec<(usize, f64)>);

impl ColorChannels {
    fn of(element: &ElementDef) -> Result<Self> {
        let has = |name| element.properties.contains_key(name);
        let channels = if has("red") || has("green") || has("blue") { 3 + usize::from(has("alpha")) } else { 0 };
        let full = |scalar: &_| if matches!(scalar, ScalarType::Float | ScalarType::Double) { 1.0 } else { 255.0 };
        let channels = scalars(element, &["red", "green", "blue", "alpha"][..channels])?;
        Ok(Self(channels.into_iter().map(|(index, scalar)| (index, full(scalar))).collect()))
    }

    fn color(&self, row: &Row) -> Result<Option<Color>> {
        (!self.0.is_empty()).then(|| mesh::color(self.0.iter().map(|&(index, full)| (row[index][0], full)))).transpose()
    }
}
