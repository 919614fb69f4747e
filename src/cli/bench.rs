//! `splatscope bench`

use std::sync::Arc;

use anyhow::{Result, ensure};
use indicatif::{HumanBytes, HumanCount};
use serde_json::{Map, json};

use super::args::Timing;
use super::invocation::{InputFiles, Invocation, budget_line};
use super::terminal::{self, Report};
use crate::analysis::{
    Benchmark, EditingTime, InspectionTimes, PrimitiveTime, Savings, Shot, Timed, has_timestamps, timed,
};
use crate::detail::Opened;
use crate::framing::ViewSet;
use crate::{Order, Renderer};

pub(super) fn run(mut invocation: Invocation, timing: &Timing) -> Result<Report> {
    let has_path = invocation.viewpoint.path.is_some();
    let frames = timing.frames.unwrap_or(if has_path { 3 } else { 30 });
    let seconds = invocation.viewpoint.seconds.take_if(|_| timing.fly && !has_path);
    let invocation = &if timing.video { invocation } else { invocation.without_supersampling() };
    match timing {
        Timing { primitives: true, max_elements, .. } => time_primitives(invocation, frames, *max_elements),
        Timing { inspect: true, .. } => time_inspection(invocation, frames),
        Timing { savings: true, .. } => time_savings(invocation),
        Timing { editing: true, .. } => time_editing(invocation, frames),
        Timing { fly: true, .. } => super::fly::run(invocation, seconds),
        Timing { video: true, .. } => super::film::time(invocation),
        Timing { against, .. } => time_scene(invocation, frames, *against),
    }
}

/// A progress bar, to be called with the steps done and their total.
fn progress() -> impl FnMut(u64, u64) {
    let bar = terminal::progress_bar("Timing", 0);
    move |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    }
}

fn time_scene(invocation: &Invocation, frames: u32, against: Option<Order>) -> Result<Report> {
    let gpu = invocation.open_gpu()?;
    let ((Opened { loaded, source }, options), load_ms) = timed(|| invocation.open())?;
    let (cameras, files) = (invocation.viewpoint.all_cameras(&loaded)?, InputFiles::of(&loaded));
    let (scene, upload_ms) = timed(|| invocation.upload(&gpu, loaded.scene, &source, &options))?;
    let bench = Benchmark::run(&gpu, &scene, &cameras, &options, against, frames, progress())?;

    let (order, size) = (invocation.options.order, [cameras[0].width, cameras[0].height]);
    let (scene_bytes, frame_bytes) = (scene.gpu_bytes(), bench.frame_bytes);
    let bytes_per_splat = (!scene.is_empty()).then(|| scene_bytes as f64 / scene.len() as f64);
    let each = bytes_per_splat.map(|bytes| format!(" ({bytes:.1} bytes a splat)")).unwrap_or_default();
    let [splats, visible, entries] =
        [scene.len() as f64, bench.visible_splats, bench.tile_entries].map(|count| HumanCount(count.round() as u64));
    let slowest = bench.camera_ms.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1));
    let camera_ms = match slowest.filter(|_| invocation.viewpoint.path.is_some() && cameras.len() > 1) {
        Some((frame, ms)) => vec![format!("the slowest of {} frames is number {frame}, with {ms:.3}", cameras.len())],
        None => bench.camera_ms.iter().map(|ms| format!("{ms:.3}")).collect(),
    };
    let mut lines = vec![
        ("adapter", gpu.name()),
        ("picture", format!("{}x{}, {order}, {}", size[0], size[1], invocation.options.view)),
        ("splats", format!("{splats}; on average {visible} visible, in {entries} tile entries")),
        ("loading", format!("{:.1} ms: {load_ms:.1} to read, {upload_ms:.1} to upload", load_ms + upload_ms)),
        ("memory", format!("{} for the scene{each}, {} for a frame", HumanBytes(scene_bytes), HumanBytes(frame_bytes))),
        ("cameras", format!("{} ms (medians of {frames})", camera_ms.join(", "))),
        ("frame", format!("{:9.3} ms", bench.frame_ms)),
        ("GPU", bench.gpu_ms.map_or("unknown: the adapter gave no timestamps".into(), |ms| format!("{ms:9.3} ms"))),
    ];
    lines.splice(3..3, budget_line(bench.drawn_splats.round() as u64, &scene));
    lines.extend(bench.stages.iter().map(|(stage, ms)| ("", format!("{ms:9.3} ms  {stage}"))));
    if let Some(window) = &bench.window {
        let orders = against.map_or(order.to_string(), |against| format!("{order} and {against}"));
        let (whole, alone) = (window.window_ms, window.frames_ms);
        lines.push((
            "window",
            format!("{whole:9.3} ms, {:.2} times the {alone:.3} ms of {orders} alone", whole / alone),
        ));
    }

    let stages: Map<_, _> = bench.stages.iter().map(|&(stage, ms)| (stage.into(), ms.into())).collect();
    let json = json!({
        "adapter": gpu.name(),
        "order": order.to_string(),
        "show": invocation.options.view.name(),
        "against": against.map(|against| against.to_string()),
        "size": size,
        "frames": frames,
        "frame_ms": bench.frame_ms,
        "camera_ms": bench.camera_ms,
        "gpu_ms": bench.gpu_ms,
        "stages": bench.gpu_ms.map(|_| stages),
        "window_ms": bench.window.as_ref().map(|window| window.window_ms),
        "window_frames_ms": bench.window.as_ref().map(|window| window.frames_ms),
        "load_ms": load_ms,
        "upload_ms": upload_ms,
        "gpu_bytes": scene_bytes + frame_bytes,
        "scene_bytes": scene_bytes,
        "bytes_per_splat": bytes_per_splat,
        "frame_bytes": frame_bytes,
        "splats": scene.len(),
        "drawn_splats": bench.drawn_splats,
        "visible_splats": bench.visible_splats,
        "bands": bench.bands,
        "tile_entries": bench.tile_entries,
    });
    Ok(files.prepend_to(Report { json, lines }))
}

fn time_savings(invocation: &Invocation) -> Result<Report> {
    ensure!(invocation.hidden.is_some(), "--savings needs splats to leave out; add --hide or --without");
    let (gpu, (Opened { loaded, source }, options)) = (invocation.open_gpu()?, invocation.open()?);
    let (cameras, files) = (invocation.viewpoint.all_cameras(&loaded)?, InputFiles::of(&loaded));
    let scene = invocation.upload(&gpu, loaded.scene, &source, &options)?;
    let shots = Vec::from_iter(cameras.iter().map(|camera| Shot::new(&scene, camera, &options).in_color()));
    let Savings { milliseconds: [all, left], noise, worst, .. } =
        terminal::watch("Timing", |progress| Savings::of(&mut Renderer::new(&gpu), &shots, progress))?;
    let lines = vec![
        ("adapter", gpu.name()),
        ("all splats", format!("{all:9.3} ms")),
        ("after hiding", format!("{left:9.3} ms; a change below {noise:.3} ms is noise")),
        ("least PSNR", worst.psnr.map_or("infinite".into(), |psnr| format!("{psnr:.2} dB"))),
    ];
    let json =
        json!({"adapter": gpu.name(), "before_ms": all, "after_ms": left, "noise_ms": noise, "least_psnr": worst.psnr});
    Ok(files.prepend_to(Report { json, lines }))
}

fn time_editing(invocation: &Invocation, frames: u32) -> Result<Report> {
    let (gpu, (Opened { loaded, source }, options)) = (invocation.open_gpu()?, invocation.open()?);
    let (camera, files) = (invocation.viewpoint.camera(&loaded)?, InputFiles::of(&loaded));
    let (views, host) = (ViewSet::PRUNING.cameras(&loaded.cameras, &loaded.scene, loaded.up)?, Arc::new(loaded.scene));
    let shot = Shot::new(&invocation.upload(&gpu, Arc::clone(&host), &source, &options)?, &camera, &options).in_color();
    let times = EditingTime::run(&host, &shot, &Vec::from_iter(views.iter().map(|view| shot.under(view))), frames)?;

    let mut lines =
        vec![("adapter", gpu.name()), ("picture", format!("{}x{}, {}", camera.width, camera.height, options.order))];
    let rows = times.iter().map(|it| [it.name.into(), format!("{:.1}", it.milliseconds), it.splats.to_string()]);
    lines.extend(terminal::table(["edit", "ms", "splats"], rows));
    let edits =
        Vec::from_iter(times.iter().map(|it| json!({"name": it.name, "ms": it.milliseconds, "splats": it.splats})));
    let json = json!({"adapter": gpu.name(), "size": [camera.width, camera.height], "frames": frames, "edits": edits});
    Ok(files.prepend_to(Report { json, lines }))
}

fn time_inspection(invocation: &Invocation, frames: u32) -> Result<Report> {
    let (gpu, (Opened { loaded, source }, options)) = (invocation.open_gpu()?, invocation.open()?);
    let (cameras, files) = (invocation.viewpoint.all_cameras(&loaded)?, InputFiles::of(&loaded));
    let scene = invocation.upload(&gpu, loaded.scene, &source, &options)?;
    let InspectionTimes { pixel, quarter, whole } =
        InspectionTimes::run(&gpu, &scene, &cameras, &options, frames, progress())?;

    let (order, size) = (invocation.options.order, [cameras[0].width, cameras[0].height]);
    let slowest = [&pixel, &quarter, &whole].map(|times| times.iter().map(|it| it.ms).fold(0.0, f64::max));
    let [pixel_ms, quarter_ms, whole_ms] = slowest;
    let mut lines = vec![
        ("adapter", gpu.name()),
        ("picture", format!("{}x{}, {order}", size[0], size[1])),
        ("pixel", format!("{pixel_ms:9.3} ms to list the hits of the middle pixel")),
        ("quarter", format!("{quarter_ms:9.3} ms to rank the splats of the middle quarter")),
        ("whole", format!("{whole_ms:9.3} ms to rank those of the whole picture")),
        ("cameras", format!("the times above are the slowest of these medians of {frames}")),
    ];
    let (mut table, mut rows) = (Vec::new(), Vec::new());
    for (index, camera) in cameras.iter().enumerate() {
        let times @ [pixel, quarter, whole] = [pixel[index], quarter[index], whole[index]];
        let [[pixel_ms, hits], [quarter_ms, in_quarter], [whole_ms, in_whole]] =
            times.map(|Timed { ms, len }| [format!("{ms:.3}"), len.to_string()]);
        table.push([camera.name.clone(), pixel_ms, hits, quarter_ms, in_quarter, whole_ms, in_whole]);
        rows.push(json!({
            "name": camera.name,
            "pixel_ms": pixel.ms,
            "hits": pixel.len,
            "quarter_ms": quarter.ms,
            "quarter_splats": quarter.len,
            "whole_ms": whole.ms,
            "whole_splats": whole.len,
        }));
    }
    lines.extend(terminal::table(["camera", "pixel ms", "hits", "quarter ms", "splats", "whole ms", "splats"], table));
    let json = json!({
        "adapter": gpu.name(),
        "order": order.to_string(),
        "size": size,
        "frames": frames,
        "pixel_ms": pixel_ms,
        "quarter_ms": quarter_ms,
        "whole_ms": whole_ms,
        "cameras": rows,
    });
    Ok(files.prepend_to(Report { json, lines }))
}

fn time_primitives(invocation: &Invocation, frames: u32, max_elements: Option<u32>) -> Result<Report> {
    let gpu = invocation.open_gpu()?;
    let times = PrimitiveTime::run(&gpu, max_elements.unwrap_or(u32::MAX), frames, progress())?;

    let clock = if has_timestamps(&gpu) { "GPU" } else { "wall" };
    let columns = |[tier, elements, ms, rate, ratio]: [&str; 5]| {
        format!("{tier:9}  {elements:>8}  {ms:>10}  {rate:>14}  {ratio:>11}").trim_end().to_owned()
    };
    let mut lines = vec![
        ("adapter", gpu.name()),
        ("times", format!("medians of {frames}, by the {clock} clock")),
        ("", columns(["tier", "elements", "ms", "10⁹ elements/s", "of the copy"])),
    ];
    let mut rows = Vec::new();
    for PrimitiveTime { task, elements, ms, copy_ratio } in times {
        let rate = f64::from(elements) / ms * 1e3;
        let line = columns([
            task.tier_name().unwrap_or_default(),
            &format!("2^{}", elements.ilog2()),
            &format!("{ms:.4}"),
            &format!("{:.3}", rate / 1e9),
            &copy_ratio.map(|ratio| format!("{:.1}%", 100.0 * ratio)).unwrap_or_default(),
        ]);
        lines.push((task.name(), line));
        rows.push(json!({
            "name": task.name(),
            "tier": task.tier_name(),
            "elements": elements,
            "ms": ms,
            "elements_per_second": rate,
            "copy_share": copy_ratio,
        }));
    }
    let json = json!({"adapter": gpu.name(), "clock": clock.to_lowercase(), "frames": frames, "primitives": rows});
    Ok(Report { json, lines })
}
