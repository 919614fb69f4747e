//! `splatscope bench`

use anyhow::Result;
use indicatif::{HumanBytes, HumanCount};
use serde_json::{Map, json};

use super::job::Job;
use super::terminal::{self, Report};
use crate::analysis::Benchmark;

pub(super) fn run(job: &Job, frames: u32) -> Result<Report> {
    let loaded = job.load()?;
    let cameras = job.viewpoint.all_cameras(&loaded)?;
    let (gpu, scene) = job.upload(loaded)?;
    let bar = terminal::progress_bar("Timing", 0);
    let bench = Benchmark::run(&gpu, &scene, &cameras, &job.options, frames, move |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    })?;

    let (order, size) = (job.options.order, [cameras[0].width, cameras[0].height]);
    let (scene_bytes, frame_bytes) = (scene.gpu_bytes(), bench.frame_bytes);
    let [splats, visible, entries] =
        [scene.len() as f64, bench.visible_splats, bench.tile_entries].map(|count| HumanCount(count.round() as u64));
    let camera_ms: Vec<String> = bench.camera_ms.iter().map(|ms| format!("{ms:.3}")).collect();
    let mut lines = vec![
        ("adapter", gpu.name()),
        ("picture", format!("{}x{}, {order}, {}", size[0], size[1], job.options.view)),
        ("splats", format!("{splats}; on average {visible} visible, in {entries} tile entries")),
        ("memory", format!("{} for the scene, {} for a frame", HumanBytes(scene_bytes), HumanBytes(frame_bytes))),
        ("cameras", format!("{} ms (medians of {frames})", camera_ms.join(", "))),
        ("frame", format!("{:9.3} ms", bench.frame_ms)),
        ("GPU", bench.gpu_ms.map_or("unknown: the adapter has no timestamps".into(), |ms| format!("{ms:9.3} ms"))),
    ];
    lines.extend(bench.stages.iter().map(|(stage, ms)| ("", format!("{ms:9.3} ms  {stage}"))));

    let stages: Map<_, _> = bench.stages.iter().map(|&(stage, ms)| (stage.into(), ms.into())).collect();
    let json = json!({
        "adapter": gpu.name(),
        "order": order.to_string(),
        "show": job.options.view.name(),
        "size": size,
        "frames": frames,
        "frame_ms": bench.frame_ms,
        "camera_ms": bench.camera_ms,
        "gpu_ms": bench.gpu_ms,
        "stages": bench.gpu_ms.map(|_| stages),
        "gpu_bytes": scene_bytes + frame_bytes,
        "scene_bytes": scene_bytes,
        "frame_bytes": frame_bytes,
        "splats": scene.len(),
        "visible_splats": bench.visible_splats,
        "tile_entries": bench.tile_entries,
    });
    Ok(Report { json, lines })
}
