//! `compare --sweep`

use anyhow::Result;
use serde_json::json;

use super::report::{Compared, cells, coverage_line, decibels, pooled_figures};
use crate::analysis::{Score, SweepPoint, sweep};
use crate::cli::invocation::{InputFiles, Invocation, Start};
use crate::cli::terminal::{self, Report, joined};

pub(super) fn run(invocation: &Invocation) -> Result<Compared> {
    let Start { gpu, loaded, source: levels, cameras, options } = invocation.start()?;
    let (files, scene) = (InputFiles::of(&loaded), invocation.upload(&gpu, loaded.scene, &levels, &options)?);
    let points = terminal::watch("Sweeping", |progress| sweep(&gpu, &scene, &cameras, &options, progress))?;

    let (order, size, is_many) = (invocation.options.order, [cameras[0].width, cameras[0].height], cameras.len() > 1);
    let pictures = if is_many { format!("{} cameras", cameras.len()) } else { format!("{}x{}", size[0], size[1]) };
    let mut lines = vec![("adapter", gpu.name()), ("sweep", format!("distance from the order exact, for {pictures}"))];
    lines.push(coverage_line(&points[0].scores));
    lines.extend(invocation.budget_line());
    let is_stamped = points.iter().all(|point| point.gpu_ms.is_some());
    let time = if is_stamped { "GPU ms" } else { "wall ms" };
    let (mut table, mut rows) = (Vec::new(), Vec::new());
    for SweepPoint { order, scores, gpu_ms, frame_ms } in &points {
        let [psnr, ssim, largest, differing] = cells(&Score::pooled(scores));
        let (least, ms) =
            (decibels(Score::worst(scores).map(|worst| worst.1)), gpu_ms.filter(|_| is_stamped).unwrap_or(*frame_ms));
        table.push([order.to_string(), psnr, least, ssim, largest, differing, format!("{ms:.3}")]);
        let timed = json!({"order": order.to_string(), "gpu_ms": gpu_ms, "frame_ms": frame_ms});
        rows.push(joined(timed, pooled_figures(scores)));
    }
    lines.extend(terminal::table(["order", "PSNR", "least PSNR", "SSIM", "largest error", "differing", time], table));

    let sufficient = SweepPoint::first_sufficient(&points);
    lines.push(("sufficient", format!("{sufficient} is the first that is within 1 of 255 everywhere")));

    let scores: Vec<_> =
        points.into_iter().filter(|point| point.order == order).flat_map(|point| point.scores).collect();
    let drawn = json!({
        "order": order.to_string(),
        "reference": "order",
        "against": "exact",
        "size": size,
        "budget": options.budget,
        "cameras": cameras.len(),
        "adapter": gpu.name(),
        "sufficient_order": sufficient.to_string(),
        "sweep": rows,
    });
    Ok(Compared {
        report: files.prepend_to(Report { json: joined(pooled_figures(&scores), drawn), lines }),
        cameras,
        scores,
    })
}
