//! `render` along a path or of two pictures, and `bench --video`.

use std::path::Path;

use anyhow::{Result, ensure};
use indicatif::HumanCount;
use serde_json::json;

use super::args::SecondPictureArgs;
use super::compare::load_aligned;
use super::invocation::{InputFiles, Invocation, Start};
use super::output::Output;
use super::protection::Protected;
use super::terminal::{self, Report};
use crate::analysis::{Film, Shot, timed};
use crate::camera_path::CameraPath;
use crate::detail::LevelSource;
use crate::io::text::decimal;
use crate::io::{Loaded, Progress};
use crate::view_file::{CompareMode, SavedComparison};
use crate::{Heatmap, Options, Renderer, View};

/// Starts without listing the frames, of which there may be a million.
fn start(invocation: &Invocation) -> Result<(Start, CameraPath)> {
    let start = invocation.start_with(|viewpoint, loaded| Ok(vec![viewpoint.camera(loaded)?]))?;
    let path = match invocation.viewpoint.camera_path(&start.loaded)? {
        Some(path) if invocation.viewpoint.wants_all() => path,
        path => CameraPath::still(&start.cameras[0]).with_timing(None, path.map(|path| path.fps()))?,
    };
    Ok((start, path))
}

/// With the range that was given, or else one for all frames.
fn colored(mut film: Film, invocation: &Invocation, renderer: &mut Renderer) -> Result<Film> {
    let view = invocation.options.view;
    let range = invocation.range.clone().filter(|_| view != View::Color);
    (film.look.heatmap, film.samples) = (range.map(|range| (Heatmap::new(view, range), 1.0)), invocation.supersample);
    film.check(renderer)?;
    terminal::watch("Fitting the range", |progress| film.fit_heatmap(renderer, 1.0, progress))?;
    Ok(film)
}

pub(super) fn run(
    invocation: &Invocation,
    mut output: Output,
    named: &Path,
    second: &SecondPictureArgs,
) -> Result<Report> {
    let (viewpoint, Options { order, view, transparent, .. }) = (&invocation.viewpoint, &invocation.options);
    ensure!(
        viewpoint.path.is_some() || !viewpoint.wants_all(),
        "two pictures are drawn for one camera, or along --path"
    );
    ensure!(!(*transparent && output.is_video()), "a video cannot be transparent; give a colour, or name a folder");
    let (Start { gpu, loaded, source, mut cameras, options }, path) = start(invocation)?;
    let other = second.against_scene.as_deref().map(|file| load_aligned(file, &loaded)).transpose()?.map(|it| it.0);
    let protected = Protected::new(invocation, &loaded, other.iter().flat_map(Loaded::files));
    output.assign_names(path.frames().map(|frame| frame.name), &protected)?;
    output.set_fps(path.fps());
    let shows_popping = second.popping && viewpoint.wants_all();
    let before =
        (second.popping && !shows_popping).then(|| viewpoint.poses_before(&loaded, &mut cameras)).transpose()?;

    let (files, scene) = (InputFiles::of(&loaded), invocation.upload(&gpu, loaded.scene, &source, &options)?);
    let (shot, whole) = (Shot::new(&scene, &cameras[0], &options), Options { budget: None, ..options });
    let other = other.map(|other| invocation.upload(&gpu, other.scene, &LevelSource::Scene, &whole)).transpose()?;
    let reference = match (second.against, other, before) {
        (Some(order), ..) => Some(shot.in_order(order)),
        (_, Some(other), _) => Some(shot.of_scene(&other)),
        (.., Some((poses, _))) => Some(shot.sorted_from(poses[0])),
        _ => shows_popping.then(|| shot.clone()),
    };
    let mode = second.mode.unwrap_or(if second.wipe.is_some() { CompareMode::Wipe } else { CompareMode::SideBySide });
    let (wipe, mut renderer) = (second.wipe.unwrap_or(SavedComparison::DEFAULT_WIPE), Renderer::new(&gpu));
    let mut film = Film { reference: reference.map(Into::into), shows_popping, ..Film::of(path, shot) };
    let gain = invocation.range.as_ref().map_or(SavedComparison::DEFAULT_GAIN, |range| range.end().recip());
    (film.look.mix, film.flickers) = (mode.mix(wipe, gain), mode == CompareMode::Flicker);
    let film = colored(film, invocation, &mut renderer)?;
    let (has_alpha, len) = (film.has_alpha(), film.path.len());
    terminal::watch("Drawing", |progress| {
        film.draw(&mut renderer, progress, |_, _| {}, |index, image| output.save_image(index, image, has_alpha))
    })?;
    let is_video = output.is_video();
    output.finish()?;
    if named.join(format!("{len:05}.png")).exists() {
        terminal::warn(&format!("{} still has the later frames of a longer path", named.display()));
    }

    let (size @ [width, height], seconds, fps) = (film.size(), film.path.seconds(), film.path.fps());
    let mut lines = vec![("wrote", format!("{} ({width}x{height}, {order})", named.display()))];
    if is_video || len > 1 {
        lines.push(("frames", format!("{}: {seconds:.2} s at {fps:.2} a second", HumanCount(len as u64))));
    }
    lines.extend(invocation.budget_line());
    let heatmap = film.look.heatmap.map(|(heatmap, _)| heatmap).filter(|heatmap| heatmap.has_range());
    lines.extend(heatmap.map(|Heatmap { min, max, .. }| ("range", format!("{min} to {max} {}", view.unit()))));
    let json = json!({
        "output": named.to_string_lossy(),
        "size": size,
        "frames": len,
        "fps": fps,
        "seconds": seconds,
        "order": order.to_string(),
        "show": view.name(),
        "unit": view.unit(),
        "range": heatmap.map(|heatmap| decimal(heatmap.max)),
        "range_start": heatmap.map(|heatmap| decimal(heatmap.min)),
        "adapter": gpu.name(),
    });
    Ok(files.prepend_to(Report { json, lines }))
}

/// Draws the film twice, and times the second, when the shaders are compiled and the buffers have grown.
pub(super) fn time(invocation: &Invocation) -> Result<Report> {
    let (Start { gpu, loaded, source, cameras, options }, path) = start(invocation)?;
    let (files, scene) = (InputFiles::of(&loaded), invocation.upload(&gpu, loaded.scene, &source, &options)?);
    let mut renderer = Renderer::new(&gpu);
    let film = colored(Film::of(path, Shot::new(&scene, &cameras[0], &options)), invocation, &mut renderer)?;
    let mut draw = |progress: &Progress| timed(|| film.draw(&mut renderer, progress, |_, _| {}, |_, _| Ok(())));
    terminal::watch("Warming up", &mut draw)?;
    let ((), total_ms) = terminal::watch("Timing", draw)?;

    let (size @ [width, height], frames, order) = (film.size(), film.path.len(), options.order);
    let frame_ms = total_ms / frames as f64;
    let lines = vec![
        ("adapter", gpu.name()),
        ("picture", format!("{width}x{height}, {order}")),
        ("frames", format!("{frames} reached the host at {:.1} a second: {frame_ms:.3} ms each", 1e3 / frame_ms)),
    ];
    let json = json!({
        "adapter": gpu.name(),
        "order": order.to_string(),
        "size": size,
        "frames": frames,
        "frame_ms": frame_ms,
        "frames_per_second": 1e3 / frame_ms,
    });
    Ok(files.prepend_to(Report { json, lines }))
}
