//! `splatscope render`

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;

use super::args::SecondPictureArgs;
use super::invocation::{InputFiles, Invocation, Start, budget_line};
use super::output::{Format, Output};
use super::protection::Protected;
use super::terminal::{self, Report};
use crate::analysis::Shot;
use crate::io::text::decimal;
use crate::{Camera, Heatmap, Picture, Renderer, View, io};

pub(super) fn run(
    invocation: &Invocation,
    path: &Path,
    format: Option<Format>,
    second: &SecondPictureArgs,
) -> Result<Report> {
    let formats = format.as_ref().map_or(Format::ALL, std::slice::from_ref);
    let mut output = Output::new(path, formats, invocation)?;
    let (order, view, samples) = (invocation.options.order, invocation.options.view, invocation.supersample);
    let is_whole_path = invocation.viewpoint.path.is_some() && invocation.viewpoint.wants_all();
    if output.format == Format::Png && (is_whole_path || output.is_video() || second.is_given()) {
        return super::film::run(invocation, output, path, second);
    }
    ensure!(!second.is_given(), "{}: two pictures cannot share a .npy; name a .png", path.display());
    ensure!(
        samples == 1 || view == View::Color || output.format == Format::Png,
        "the raw values of {view} cannot be averaged; leave out --supersample, or name a .png"
    );
    let Start { gpu, loaded, source: levels, cameras, options } = invocation.start()?;
    output.assign_names(io::file_stems(&cameras), &Protected::new(invocation, &loaded, []))?;
    let (files, scene) = (InputFiles::of(&loaded), invocation.upload(&gpu, loaded.scene, &levels, &options)?);

    let mut renderer = Renderer::new(&gpu);
    let mut reports = Vec::new();
    for (index, camera) in terminal::counted("Drawing", cameras.iter()).enumerate() {
        let picture = Shot::new(&scene, camera, &options).supersampled(samples).render(&mut renderer)?;
        let (&Camera { width, height, .. }, drawn_splats) = (camera, picture.drawn_splats);
        let heatmap = output
            .save(index, |path| save(picture, path, output.format, invocation))?
            .filter(|heatmap| heatmap.has_range());
        let file = output.file(index);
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
        Report::of_cameras(&cameras, 0, reports)
    } else {
        reports.remove(0)
    }))
}

/// Returns the heatmap, if one coloured the file.
fn save(picture: Picture, path: &Path, format: Format, invocation: &Invocation) -> crate::Result<Option<Heatmap>> {
    let (view, transparent) = (picture.view, invocation.options.transparent);
    let heatmap = (format == Format::Png && view != View::Color).then(|| {
        let given = invocation.range.clone().map(|range| Heatmap::new(view, range));
        given.unwrap_or_else(|| Heatmap::fitted(view, &picture.values))
    });
    let colored = heatmap.map(|it| Picture::from_rgb8([picture.width, picture.height], &it.to_rgb8(&picture.values)));
    let picture = colored.unwrap_or(picture).downsampled(invocation.supersample);
    let size = [picture.width, picture.height];
    match format {
        Format::Npy => io::save_npy(path, &picture, transparent)?,
        Format::Png if transparent && view == View::Color => io::save_png_with_alpha(path, size, &picture.to_rgba8())?,
        Format::Png => io::save_png(path, size, &picture.to_rgb8())?,
    }
    Ok(heatmap)
}
