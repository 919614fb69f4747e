//! `splatscope compare`

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;

use super::job::Job;
use super::output::{Format, Output};
use super::terminal::{self, Report, decimal};
use crate::analysis::Comparison;
use crate::{Difference, Order, Renderer, io};

/// The difference, on the 0–1 scale, that is drawn at full brightness.
const DEFAULT_RANGE: f32 = 0.125;

pub(super) fn run(job: &Job, against: Order, path: Option<&Path>) -> Result<Report> {
    let (start, range) = job.range.clone().map_or((0.0, DEFAULT_RANGE), |range| range.into_inner());
    ensure!(start == 0.0, "the range of a difference starts at 0; give --range its end alone");
    let mut output = path.map(|path| Output::new(path, &[Format::Png], job.viewpoint.wants_all())).transpose()?;
    let loaded = job.load()?;
    let cameras = job.cameras(&loaded)?;
    output.as_mut().map(|output| output.name_after(&cameras)).transpose()?;
    let (gpu, scene) = job.upload(loaded)?;

    let (mut renderer, mut reports) = (Renderer::new(&gpu), Vec::new());
    for (index, camera) in terminal::counted("Comparing", cameras.iter()).enumerate() {
        let comparison = Comparison::of_orders(&mut renderer, &scene, camera, &job.options, against)?;
        let Difference { psnr, max_error, differing_pixels } = comparison.difference;
        let (order, size) = (job.options.order, [camera.width, camera.height]);
        let mut lines = vec![
            ("orders", format!("{order} against {against}, at {}x{}", size[0], size[1])),
            ("PSNR", psnr.map_or("infinite: the pictures are equal".into(), |psnr| format!("{psnr:.2} dB"))),
            ("largest error", format!("{max_error} of 255")),
            ("differing", format!("{:.2}% of pixels, by more than 1", 100.0 * differing_pixels)),
        ];
        if let Some(output) = &output {
            io::save_png(&output.draft(index), size, &comparison.amplified(range.recip()))?;
            lines.push(("wrote", format!("{} (the difference × {})", output.file(index).display(), range.recip())));
        }
        let json = json!({
            "psnr": psnr,
            "max_error": max_error,
            "differing_pixels": differing_pixels,
            "order": order.to_string(),
            "against": against.to_string(),
            "size": size,
            "output": output.as_ref().map(|output| output.file(index).to_string_lossy()),
            "range": path.map(|_| decimal(range)),
            "adapter": gpu.name(),
        });
        reports.push(Report { json, lines });
    }
    output.map(Output::finish).transpose()?;
    Ok(if job.viewpoint.wants_all() { Report::of_cameras(&cameras, reports) } else { reports.remove(0) })
}
