//! `compare --sweep`

use anyhow::Result;
use serde_json::{Value, json};

use super::report::{Compared, cells, coverage_line, decibels, pooled_figures};
use crate::analysis::{Popping, Score, Shot, SweepPoint, sweep};
use crate::cli::invocation::{InputFiles, Invocation, Start};
use crate::cli::terminal::{self, Report, joined};
use crate::{Difference, Renderer};

/// If it `tests_popping`, the figures at the top are those of popping, and not of the distance from the exact order.
pub(super) fn run(invocation: &Invocation, tests_popping: bool) -> Result<Compared> {
    let Start { gpu, loaded, source: levels, cameras, options } = invocation.start()?;
    if tests_popping {
        Popping::require_frames(cameras.len())?;
    }
    let (files, scene) = (InputFiles::of(&loaded), invocation.upload(&gpu, loaded.scene, &levels, &options)?);
    let points = terminal::watch("Sweeping", |progress| sweep(&gpu, &scene, &cameras, &options, progress))?;
    let mut poppings = Vec::new();
    if tests_popping || (invocation.viewpoint.path.is_some() && cameras.len() > 1) {
        let (mut renderer, shot) = (Renderer::new(&gpu), Shot::new(&scene, &cameras[0], &options));
        let bar = terminal::progress_bar("Measuring popping", (points.len() * (cameras.len() - 1)) as u64);
        for point in &points {
            let step = || {
                bar.inc(1);
                Ok(())
            };
            poppings.push(Popping::measure(&mut renderer, &shot.in_order(point.order), cameras.iter().cloned(), step)?);
        }
    }

    let (order, size, is_many) = (invocation.options.order, [cameras[0].width, cameras[0].height], cameras.len() > 1);
    let pictures = if is_many { format!("{} cameras", cameras.len()) } else { format!("{}x{}", size[0], size[1]) };
    let mut lines = vec![("adapter", gpu.name()), ("sweep", format!("distance from the order exact, for {pictures}"))];
    lines.push(coverage_line(&points[0].scores));
    lines.extend(invocation.budget_line());
    let is_stamped = points.iter().all(|point| point.gpu_ms.is_some());
    let time = if is_stamped { "GPU ms" } else { "wall ms" };
    let (mut table, mut rows) = (Vec::new(), Vec::new());
    for SweepPoint { order, scores, gpu_ms, frame_ms, .. } in &points {
        let [psnr, ssim, largest, differing] = cells(&Score::pooled(scores));
        let (least, ms) =
            (decibels(Score::worst(scores).map(|worst| worst.1)), gpu_ms.filter(|_| is_stamped).unwrap_or(*frame_ms));
        table.push([order.to_string(), psnr, least, ssim, largest, differing, format!("{ms:.3}")]);
        let timed = json!({"order": order.to_string(), "gpu_ms": gpu_ms, "frame_ms": frame_ms});
        rows.push(joined(timed, pooled_figures(scores, 0)));
    }
    lines.extend(terminal::table(["order", "PSNR", "least PSNR", "SSIM", "largest error", "differing", time], table));
    let popping_row = |(popping, point): (&Popping, &SweepPoint)| {
        let (frame, worst) =
            popping.worst().map_or(("-".into(), None), |(frame, worst)| (frame.to_string(), worst.psnr));
        let ms = format!("{:.3}", point.gpu_ms.filter(|_| is_stamped).unwrap_or(point.frame_ms));
        [popping.order.to_string(), decibels(popping.pooled().psnr), decibels(worst), frame, ms]
    };
    lines.extend(
        (!poppings.is_empty())
            .then(|| ("popping", "each frame's distance from itself, sorted from the one before".into())),
    );
    lines.extend(terminal::table(
        ["order", "PSNR", "least PSNR", "at frame", time],
        poppings.iter().zip(&points).map(popping_row),
    ));
    rows.iter_mut().zip(&poppings).for_each(|(row, popping)| row["popping"] = popping_figures(popping));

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
    let report = |json| files.prepend_to(Report { json, lines });
    let Some(popping) = poppings.into_iter().find(|popping| tests_popping && popping.order == order) else {
        return Ok(Compared::new(report(joined(pooled_figures(&scores, 0), drawn)), cameras, 0, &scores));
    };
    let json = joined(joined(popping_figures(&popping), drawn), json!({"reference": "sort", "against": null}));
    Ok(Compared { differences: popping.frames, ..Compared::new(report(json), cameras[1..].into(), 1, &scores) })
}

fn popping_figures(popping: &Popping) -> Value {
    let (Difference { psnr, max_error, differing_pixels }, worst) = (popping.pooled(), popping.worst());
    json!({
        "psnr": psnr,
        "max_error": max_error,
        "differing_pixels": differing_pixels,
        "least_psnr": worst.and_then(|(_, worst)| worst.psnr),
        "worst_camera": worst.map(|(frame, _)| frame),
    })
}
