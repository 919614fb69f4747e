//! `splatscope render`

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::invocation::{InputFiles, Invocation, Start, budget_line};
use super::output::{Format, Output};
use super::protection::Protected;
use super::terminal::{self, Report};
use crate::io::text::decimal;
use crate::{Heatmap, Picture, Renderer, View, io};

pub(super) fn run(invocation: &Invocation, path: &Path, format: Option<Format>) -> Result<Report> {
    let formats = format.as_ref().map_or(Format::ALL, std::slice::from_ref);
    let mut output = Output::new(path, formats, invocation.viewpoint.wants_all())?;
    let Start { gpu, loaded, source: levels, cameras, options } = invocation.start()?;
    output.assign_names(&cameras, &Protected::new(invocation, &loaded, []))?;
    let (files, scene) = (InputFiles::of(&loaded), invocation.upload(&gpu, loaded.scene, &levels, &options)?);

    let (order, view) = (invocation.options.order, invocation.options.view);
    let mut renderer = Renderer::new(&gpu);
    let pictures = renderer.render_all(&scene, cameras.iter().map(|camera| (camera.clone(), options.clone())))?;
    let mut reports = Vec::new();
    for (index, picture) in terminal::counted("Drawing", pictures).enumerate() {
        let picture = picture?;
        let heatmap = output
            .save(index, |path| save(&picture, path, output.format, invocation))?
            .filter(|heatmap| heatmap.has_range());
        let (file, Picture { width, height, drawn_splats, .. }) = (output.file(index), picture);
        let mut lines = vec![("wrote", format!("{} ({width}x{height}, {order})", file.display()))];
        lines.extend(budget_line(drawn_splats, &scene));
        match heatmap {
            Some(Heatmap { min, max, .. }) => lines.push(("range", format!("{min} to {max} {}", view.unit()))),
            None if view != View::Color => lines.push(("unit", view.unit().into())),
            None => {}
        }
        let json = json!({
            "output": file.to_string_lossy(),
            "size": [width, height],
            "order": order.to_string(),
            "drawn_splats": drawn_splats,
            "show": view.name(),
            "unit": view.unit(),
            "range": heatmap.map(|heatmap| decimal(heatmap.max)),
            "range_start": heatmap.map(|heatmap| decimal(heatmap.min)),
            "adapter": gpu.name(),
        });
        reports.push(Report { json, lines });
    }
    output.finish()?;
    Ok(files.prepend_to(if invocation.viewpoint.wants_all() {
        Report::of_cameras(&cameras, reports)
    } else {
        reports.remove(0)
    }))
}

/// Returns the heatmap, if one coloured the file.
fn save(picture: &Picture, path: &Path, format: Format, invocation: &Invocation) -> crate::Result<Option<Heatmap>> {
    let (view, size, transparent) = (picture.view, [picture.width, picture.height], invocation.options.transparent);
    match (format, view) {
        (Format::Npy, _) => io::save_npy(path, picture, transparent)?,
        (Format::Png, View::Color) if transparent => io::save_png_with_alpha(path, size, &picture.to_rgba8())?,
        (Format::Png, View::Color) => io::save_png(path, size, &picture.to_rgb8())?,
        (Format::Png, _) => {
            let given = invocation.range.clone().map(|range| Heatmap::new(view, range));
            let heatmap = given.unwrap_or_else(|| Heatmap::fitted(view, &picture.values));
            io::save_png(path, size, &heatmap.to_rgb8(&picture.values))?;
            return Ok(Some(heatmap));
        }
    }
    Ok(None)
}
