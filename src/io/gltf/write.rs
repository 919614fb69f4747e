//! Writes a GLB with KHR_gaussian_splatting, in floats.

use std::io::Write;

use anyhow::{Context, Result};
use glam::Vec3;
use serde_json::{Map, Value, json};

use super::document::EXTENSION;
use crate::io::comments::OwnSettings;
use crate::io::encodings::dc_from_color;
use crate::io::export::{Export, GENERATOR, Rows};

const FLOAT: u32 = 5126;
const POINTS: u32 = 0;
const VERTEX_BUFFER: u32 = 34962;
/// That of the file, and those of its two chunks.
const HEADERS_BYTES: usize = 12 + 2 * 8;

/// Its name, its number of components, and those of a row.
type Attribute<'a> = (String, usize, Box<dyn Fn(usize) -> [f32; 4] + 'a>);

pub(in crate::io) fn write(export: &Export, out: &mut dyn Write) -> Result<Vec<String>> {
    let rows = export.rows();
    let (attributes, count) = (attributes(&rows), rows.splats.len());
    let buffer_bytes = attributes.iter().map(|(_, width, _)| 4 * width * count).sum::<usize>();
    let mut text = serde_json::to_vec(&document(export, &rows, &attributes))?;
    text.resize(text.len().next_multiple_of(4), b' ');
    let total = u32::try_from(HEADERS_BYTES + text.len() + buffer_bytes).ok();
    let total = total.context("a GLB holds at most 4 GiB; leave out splats or SH degrees, or write a SOG")?;

    out.write_all([*b"glTF", 2u32.to_le_bytes(), total.to_le_bytes()].as_flattened())?;
    out.write_all([(text.len() as u32).to_le_bytes(), *b"JSON"].as_flattened())?;
    out.write_all(&text)?;
    out.write_all([(buffer_bytes as u32).to_le_bytes(), *b"BIN\0"].as_flattened())?;
    for (number, (_, width, values)) in attributes.iter().enumerate() {
        export.progress.advance(number as f32 / attributes.len() as f32)?;
        (0..count).try_for_each(|index| out.write_all(values(index).map(f32::to_le_bytes)[..*width].as_flattened()))?;
    }
    Ok(export.losses().collect())
}

/// The position comes first.
fn attributes(rows: &Rows) -> Vec<Attribute<'_>> {
    let (own, padded) = (|name: &str| format!("{EXTENSION}:{name}"), |vector: Vec3| vector.extend(0.0).to_array());
    let splats = &rows.splats;
    let mut all: Vec<Attribute> = vec![
        ("POSITION".into(), 3, Box::new(move |index| padded(splats[index].position.as_vec3()))),
        (own("ROTATION"), 4, Box::new(|index| splats[index].rotation)),
        (own("SCALE"), 3, Box::new(move |index| padded(splats[index].scale))),
        (own("OPACITY"), 1, Box::new(|index| [splats[index].opacity; 4])),
        (own("SH_DEGREE_0_COEF_0"), 3, Box::new(move |index| padded(splats[index].color.map(dc_from_color)))),
    ];
    let names = (1..=rows.sh_degree).flat_map(|l| (0..=2 * l).map(move |n| format!("SH_DEGREE_{l}_COEF_{n}")));
    for (number, name) in names.enumerate() {
        all.push((own(&name), 3, Box::new(move |index| padded(Vec3::from_slice(&rows.sh_of(index)[3 * number..])))));
    }
    all
}

fn document(export: &Export, rows: &Rows, attributes: &[Attribute]) -> Value {
    let (mut views, mut accessors, mut names, mut offset) = (Vec::new(), Vec::new(), Map::new(), 0);
    for (number, (name, width, _)) in attributes.iter().enumerate() {
        let (count, shape) = (rows.splats.len(), if *width == 1 { "SCALAR".into() } else { format!("VEC{width}") });
        views
            .push(json!({"buffer": 0, "byteOffset": offset, "byteLength": 4 * width * count, "target": VERTEX_BUFFER}));
        accessors.push(json!({"bufferView": number, "componentType": FLOAT, "count": count, "type": shape}));
        names.insert(name.clone(), number.into());
        offset += 4 * width * count;
    }
    let positions = rows.splats.iter().map(|splat| splat.position.as_vec3());
    accessors[0]["min"] = json!(positions.clone().fold(Vec3::MAX, Vec3::min));
    accessors[0]["max"] = json!(positions.fold(Vec3::MIN, Vec3::max));
    let color_space = if export.scene.linear { "lin_rec709_display" } else { "srgb_rec709_display" };
    let extension = json!({"kernel": "ellipse", "colorSpace": color_space});
    let mut document = json!({
        "asset": {"version": "2.0", "generator": GENERATOR},
        "extensionsUsed": [EXTENSION],
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"mode": POINTS, "attributes": names, "extensions": {EXTENSION: extension}}]}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": offset}],
        "extras": {},
    });
    OwnSettings::add_to(&mut document["extras"], export.settings());
    document
}
