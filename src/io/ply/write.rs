//! Writes splats as PLY: from scratch, or by copying the rows of another.

use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::body::{Body, Row};
use super::table::Table;
use super::vertices;
use crate::Error;
use crate::io::decoded::Originals;
use crate::io::encodings::dc_from_color;
use crate::io::export::Export;
use crate::io::{LoadOptions, Progress, Request, printable, with_path};

/// Logarithms and logits stay finite, as other programs need them to. In f32 these still give exactly 0 and 1.
const MIN_LOG: f32 = -110.0;
const MAX_LOGIT: f32 = 20.0;

/// Writes the properties of the original trainer, in its order.
pub(in crate::io) fn write(export: &Export, out: &mut dyn Write) -> Result<Vec<String>> {
    let (sh_len, has_doubles) = (export.sh_len(), export.needs_doubles());
    let has_linear_opacity = export.originals.is_some_and(Originals::has_opacity_above_one);
    let numbered = |name: &'static str, count: usize| (0..count).map(move |index| format!("{name}_{index}"));
    let colors = numbered("f_dc", 3).chain(numbered("f_rest", sh_len)).chain(["opacity".into()]);
    let floats = colors.chain(numbered("scale", 3)).chain(numbered("rot", 4));

    begin_header(export, out)?;
    writeln!(out, "element vertex {}", export.len())?;
    for axis in ["x", "y", "z"] {
        writeln!(out, "property {} {axis}", if has_doubles { "double" } else { "float" })?;
    }
    for name in floats.chain(has_linear_opacity.then(|| "opacity_linear".into())) {
        writeln!(out, "property float {name}")?;
    }
    writeln!(out, "end_header")?;

    let mut row = Vec::new();
    export.for_each((0, 1), |splat, sh| {
        row.clear();
        if has_doubles {
            out.write_all(splat.position.to_array().map(f64::to_le_bytes).as_flattened())?;
        } else {
            row.extend(splat.position.as_vec3().to_array().map(f32::to_le_bytes));
        }
        let (opacity, [x, y, z, w]) = (f64::from(splat.opacity.min(1.0)), splat.rotation);
        let logit = ((opacity / (1.0 - opacity)).ln() as f32).clamp(MIN_LOG, MAX_LOGIT);
        let mut put = |value: f32| row.push(value.to_le_bytes());
        splat.color.to_array().map(dc_from_color).into_iter().for_each(&mut put);
        (0..3).flat_map(|channel| sh.iter().skip(channel).step_by(3)).copied().for_each(&mut put);
        put(logit);
        splat.scale.to_array().into_iter().map(|scale| scale.ln().max(MIN_LOG)).for_each(&mut put);
        [w, x, y, z].into_iter().chain(has_linear_opacity.then_some(splat.opacity)).for_each(put);
        out.write_all(row.as_flattened())
    })?;
    let doubles = "the scene is far from its origin, so positions are doubles, which some programs refuse";
    Ok(has_doubles.then(|| doubles.into()).into_iter().chain(export.losses()).collect())
}

/// The lines before the first element.
pub(super) fn begin_header(export: &Export, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "ply\nformat binary_little_endian 1.0")?;
    let mut comments = export.metadata.comments.iter().map(|comment| printable(comment)).chain(export.settings());
    comments.try_for_each(|comment| writeln!(out, "comment {comment}"))
}

/// Copies the PLY at `source`, unchanged except that left-out rows are removed and missing settings added.
pub(in crate::io) fn copy(source: &Path, export: &Export, out: &mut dyn Write) -> Result<Vec<String>> {
    let (header, mut body) = with_path(source, || {
        let (header, mut body) = Body::open(source)?;
        body.locate(&header, &Request::for_drawing(&LoadOptions::default(), &Progress::default()))?;
        ensure!(
            vertices(&header)?.count == export.scene.len_with_dropped(),
            "the file changed while it was read; try again"
        );
        Ok((header, body))
    })?;
    let (vertices, kept) = (vertices(&header)?, export.rows_kept());
    let table = Table::new(vertices, header.encoding);
    let parallel = header.elements.iter().find(|other| other.count == vertices.count && other.name != vertices.name);
    if let Some(parallel) = parallel.filter(|_| kept < vertices.count) {
        let cause = format!(
            "the element {:.40} may have a row for each splat, and would no longer match them; write an SPZ, which \
             leaves it out",
            parallel.name
        );
        bail!(Error::File { path: source.into(), cause });
    }
    let metadata = export.metadata;
    let is_up_new = export.up.is_chosen() && !(metadata.up.is_chosen() && metadata.up.direction == export.up.direction);
    let settings = (is_up_new || metadata.has_external_settings).then(|| export.settings());
    out.write_all(&header.edited(kept, settings))?;
    io::copy(&mut body.before(vertices)?, out)?;
    let (mut verbatim, mut scratch) = (vec![0; table.stride], Row::new());
    for index in 0..vertices.count {
        export.report_progress(index, vertices.count)?;
        let row = if table.is_verbatim {
            body.rest().read_exact(&mut verbatim)?;
            &verbatim[..]
        } else {
            body.skip_row(vertices, &mut scratch)?
        };
        if !export.hidden.contains(index as u32) {
            out.write_all(row)?;
        }
    }
    io::copy(&mut body.rest(), out)?;
    Ok(Vec::new())
}
