//! `splatscope compare`

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::job::{Job, check_output};
use super::terminal::{Report, decimal};
use crate::analysis::Comparison;
use crate::{Difference, Order, Renderer, io};

/// The difference, on the 0–1 scale, that is drawn at full brightness.
const DEFAULT_RANGE: f32 = 0.125;

pub(super) fn run(job: &Job, against: Order, output: Option<&Path>) -> Result<Report> {
    output.map(|output| check_output(output, &[".png"])).transpose()?;
    let loaded = job.load()?;
    let camera = job.viewpoint.camera(&loaded)?;
    let (gpu, scene) = job.upload(loaded)?;
    let comparison = Comparison::of_orders(&mut Renderer::new(&gpu), &scene, &camera, &job.options, against)?;

    let Difference { psnr, max_error, differing_pixels } = comparison.difference;
    let (order, size) = (job.options.order, [camera.width, camera.height]);
    let mut lines = vec![
        ("orders", format!("{order} against {against}, at {}x{}", size[0], size[1])),
        ("PSNR", psnr.map_or("infinite: the pictures are equal".into(), |psnr| format!("{psnr:.2} dB"))),
        ("largest error", format!("{max_error} of 255")),
        ("differing", format!("{:.2}% of pixels, by more than 1", 100.0 * differing_pixels)),
    ];
    let range = job.range.unwrap_or(DEFAULT_RANGE);
    if let Some(output) = output {
        io::save_png(output, size, &comparison.amplified(range.recip()))?;
        lines.push(("wrote", format!("{} (the difference × {})", output.display(), range.recip())));
    }
    let json = json!({
        "psnr": psnr,
        "max_error": max_error,
        "differing_pixels": differing_pixels,
        "order": order.to_string(),
        "against": against.to_string(),
        "size": size,
        "output": output.map(Path::to_string_lossy),
        "range": output.map(|_| decimal(range)),
        "adapter": gpu.name(),
    });
    Ok(Report { json, lines })
}
