//! `splatscope render`

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::job::{Job, check_output};
use super::terminal::{Report, decimal};
use crate::{Heatmap, Renderer, View, io};

pub(super) fn run(job: &Job, output: &Path) -> Result<Report> {
    let is_raw = check_output(output, &[".png", ".npy"])? == ".npy";
    let loaded = job.load()?;
    let camera = job.viewpoint.camera(&loaded)?;
    let (gpu, scene) = job.upload(loaded)?;
    let picture = Renderer::new(&gpu).render(&scene, &camera, &job.options)?;

    let (view, size) = (picture.view, [picture.width, picture.height]);
    let heatmap = (view != View::Color && !is_raw)
        .then(|| job.range.map_or_else(|| Heatmap::fitted(view, &picture.values), Heatmap::new));
    match heatmap {
        Some(heatmap) => io::save_png(output, size, &heatmap.to_rgb8(&picture.values))?,
        None if is_raw => io::save_npy(output, &picture)?,
        None => io::save_png(output, size, &picture.to_rgb8())?,
    }

    let mut lines = vec![("wrote", format!("{} ({}x{}, {})", output.display(), size[0], size[1], job.options.order))];
    match heatmap {
        Some(heatmap) => lines.push(("range", format!("0 to {} {}", heatmap.max, view.unit()))),
        None if view != View::Color => lines.push(("unit", view.unit().into())),
        None => {}
    }
    let json = json!({
        "output": output.to_string_lossy(),
        "size": size,
        "order": job.options.order.to_string(),
        "show": view.name(),
        "unit": view.unit(),
        "range": heatmap.map(|heatmap| decimal(heatmap.max)),
        "adapter": gpu.name(),
    });
    Ok(Report { json, lines })
}
