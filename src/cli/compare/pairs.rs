//! Each camera's picture against one other: in another order, sorted from another camera, of another scene, or a photo.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::report::{Compared, camera_label, cells, coverage_line, decibels, figures, mean_psnr, pooled_figures};
use crate::analysis::{Alignment, Photo, Reference, Score, Shot, amplified_difference, worst_pixel};
use crate::cli::args::Against;
use crate::cli::invocation::{InputFiles, Invocation, Start, budget_line};
use crate::cli::output::{Format, Output};
use crate::cli::protection::Protected;
use crate::cli::terminal::{self, Report, joined};
use crate::detail::LevelSource;
use crate::io::text::decimal;
use crate::io::{Loaded, Photos};
use crate::render::check_size;
use crate::{Camera, Frame, Gpu, GpuScene, Options, Order, Renderer, SortPose, io};

/// The difference, on the 0–1 scale, that is drawn at full brightness.
const DEFAULT_RANGE: f32 = 0.125;

/// Where each camera's reference comes from.
enum Source {
    Order(Order),
    /// One for each camera.
    Sort(Vec<SortPose>),
    Scene(PathBuf, Arc<GpuScene>),
    /// One for each camera.
    Images(Vec<PathBuf>),
}

pub(super) fn run(invocation: &Invocation, against: &Against, path: Option<&Path>) -> Result<Compared> {
    let (start, range) = invocation.range.clone().map_or((0.0, DEFAULT_RANGE), |range| range.into_inner());
    ensure!(start == 0.0, "the range of a difference starts at 0; give --range its end alone");
    let mut output = path.map(|path| Output::new(path, &[Format::Png], invocation)).transpose()?;
    let Start { gpu, loaded, source: levels, mut cameras, mut options } = invocation.start()?;
    let (poses, first) =
        against.popping.then(|| invocation.viewpoint.poses_before(&loaded, &mut cameras)).transpose()?.unzip();
    let (first, samples) = (first.unwrap_or(0), invocation.supersample);
    options.sort_from.take_if(|_| against.popping);
    let images =
        against.image.as_deref().map(|path| find_images(path, invocation, &gpu, &loaded, &cameras)).transpose()?;
    let (other, alignment) = against.scene.as_deref().map(|path| load_aligned(path, &loaded)).transpose()?.unzip();
    if let Some(output) = &mut output {
        let inputs = images.iter().flatten().cloned().chain(other.iter().flat_map(Loaded::files));
        output.assign_names(io::file_stems(&cameras), &Protected::new(invocation, &loaded, inputs))?;
        invocation.viewpoint.camera_path(&loaded)?.inspect(|path| output.set_fps(path.fps()));
    }
    let (files, scene) = (InputFiles::of(&loaded), invocation.upload(&gpu, loaded.scene, &levels, &options)?);
    let source = match (images, other) {
        (Some(images), _) => Source::Images(images),
        (None, Some(other)) => {
            let whole = Options { budget: None, ..options.clone() };
            Source::Scene(
                other.file.unwrap_or(io::DEMO.into()),
                invocation.upload(&gpu, other.scene, &LevelSource::Scene, &whole)?,
            )
        }
        (None, None) => poses.map_or(Source::Order(against.order.unwrap_or(Order::Exact)), Source::Sort),
    };
    let with_heading = |report| files.prepend_to(with_alignment(report, alignment, &invocation.options));

    let (mut renderer, mut reports, mut scores) = (Renderer::new(&gpu), Vec::new(), Vec::new());
    for (index, camera) in terminal::counted("Comparing", cameras.iter()).enumerate() {
        let (shot, reference) = source.pair(&gpu, Shot::new(&scene, camera, &options).in_color(), invocation, index)?;
        let picture = shot.supersampled(samples).render(&mut renderer)?.downsampled(samples);
        let other = reference.map(|shot| shot.supersampled(samples)).render(&mut renderer)?;
        let other = other.downsampled(if reference.shot().is_some() { samples } else { 1 });
        let measure = if reference.shot().is_some() { Score::between } else { Score::against_photo };
        let worst @ [x, y] = worst_pixel(&picture, &other);
        let (score, size) = (measure(&picture, &other)?, [picture.width, picture.height]);
        let (order, (kind, name), difference) = (invocation.options.order, source.names(index), score.difference);
        let mut lines = vec![
            ("picture", format!("{order}, {}x{}", size[0], size[1])),
            (
                "distance from",
                if against.popping {
                    "itself, sorted from the frame before".into()
                } else {
                    format!("the {kind} {name}")
                },
            ),
            coverage_line(&[score]),
            ("PSNR", decibels(difference.psnr) + difference.psnr.map_or(": the pictures are equal", |_| "")),
            ("SSIM", format!("{:.5}", score.ssim)),
            ("largest error", format!("{} of 255, at pixel {x},{y}", difference.max_error)),
            ("differing", format!("{:.2}% of pixels, by more than 1", 100.0 * difference.differing_pixels)),
        ];
        lines.splice(1..1, budget_line(picture.drawn_splats, &scene));
        if let Some(output) = &mut output {
            output.save_rgb8(index, size, &amplified_difference(&picture, &other, range.recip()))?;
            lines.push(("wrote", format!("{} (the difference × {})", output.file(index).display(), range.recip())));
        }
        let drawn = json!({
            "order": order.to_string(),
            "reference": kind,
            "against": name,
            "size": size,
            "drawn_splats": picture.drawn_splats,
            "worst_pixel": worst,
            "output": output.as_ref().map(|output| output.file(index).to_string_lossy()),
            "range": path.map(|_| decimal(range)),
            "adapter": gpu.name(),
        });
        reports.push(Report { json: joined(figures(&score), drawn), lines });
        scores.push(score);
    }
    output.map(Output::finish).transpose()?;
    if !invocation.viewpoint.wants_all() {
        return Ok(Compared::new(with_heading(reports.remove(0)), cameras, first, &scores));
    }
    let other = match (&against.image, source.names(0)) {
        (Some(folder), _) => format!("the images in {}", folder.display()),
        _ if first > 0 => "themselves, each sorted from the one before".into(),
        (None, (kind, name)) => format!("the {kind} {name}"),
    };
    let mut heading =
        vec![("pictures", invocation.options.order.to_string()), ("distance from", other), coverage_line(&scores)];
    heading.extend(invocation.budget_line());
    heading.extend(path.map(|folder| ("wrote", format!("{} (the differences × {})", folder.display(), range.recip()))));
    Ok(Compared::new(with_heading(summary(heading, &cameras, first, reports, &scores)), cameras, first, &scores))
}

impl Source {
    /// The shot of the camera at this index, which may take its photo's size, and its reference.
    fn pair(&self, gpu: &Gpu, mut shot: Shot, invocation: &Invocation, index: usize) -> Result<(Shot, Reference)> {
        let reference = match self {
            &Self::Order(order) => shot.in_order(order).into(),
            Self::Sort(poses) => shot.sorted_from(poses[index]).into(),
            Self::Scene(_, other) => shot.of_scene(other).into(),
            Self::Images(files) => {
                let photo = Photo::read(&files[index])?;
                if takes_size_of_photo(invocation) {
                    shot.camera = photo.fit(&shot.camera)?;
                }
                let pixels = photo.resampled(&shot.camera, shot.options.background_for(shot.scene.properties))?;
                Reference::Photo(Arc::new(Frame::from_rgb8(gpu, pixels.dimensions().into(), &pixels)?).into())
            }
        };
        Ok((shot, reference))
    }

    /// Its kind, and its own name.
    fn names(&self, index: usize) -> (&'static str, String) {
        match self {
            Self::Order(order) => ("order", order.to_string()),
            Self::Sort(poses) => ("sort", poses[index].to_string()),
            Self::Scene(path, _) => ("scene", path.display().to_string()),
            Self::Images(files) => ("image", files[index].display().to_string()),
        }
    }
}

fn takes_size_of_photo(invocation: &Invocation) -> bool {
    invocation.viewpoint.size.is_none() && invocation.viewpoint.width.is_none() && invocation.options.mask.is_none()
}

/// The image of each of `cameras`, once it is known that the GPU can draw at its size.
fn find_images(
    path: &Path,
    invocation: &Invocation,
    gpu: &Gpu,
    loaded: &Loaded,
    cameras: &[Camera],
) -> Result<Vec<PathBuf>> {
    let is_folder = path.metadata().with_context(|| path.display().to_string())?.is_dir();
    ensure!(is_folder || cameras.len() == 1, "{}: with --camera all, name the folder of images", path.display());
    // The name that a picture is saved under depends on all of the dataset's cameras.
    let in_dataset = invocation.viewpoint.dataset_index(loaded)?.filter(|_| invocation.viewpoint.path.is_none());
    let (named, first) = in_dataset.map_or((cameras, 0), |first| (&loaded.cameras, first));
    let photos = is_folder.then(|| Photos::find(path, named));
    let find = |index| {
        let image = photos.as_ref().map_or(Ok(path.into()), |photos| photos.of(first + index))?;
        if let Some(size) = Photo::size_in(&image).filter(|_| takes_size_of_photo(invocation)) {
            check_size(gpu, size).with_context(|| image.display().to_string())?;
        }
        Ok(image)
    };
    (0..cameras.len()).map(find).collect()
}

/// The scene at `path`, turned into the frame of `first`.
pub(in crate::cli) fn load_aligned(path: &Path, first: &Loaded) -> Result<(Loaded, Alignment)> {
    let mut other =
        terminal::watch("Loading", |progress| io::load_without_cameras(path, &Default::default(), progress))?;
    other.warnings.iter().for_each(|warning| terminal::warn(&format!("{}: {warning}", path.display())));
    let alignment = Alignment::apply(&first.scene, &mut other.scene);
    Ok((other, alignment))
}

/// Puts how two scenes differ before the figures of their pictures.
fn with_alignment(mut report: Report, alignment: Option<Alignment>, options: &Options) -> Report {
    let Some(alignment) = alignment else { return report };
    let (rotation, differences) = (alignment.describe_rotation(), alignment.differences(options));
    (report.json["turn"], report.json["differences"]) = (json!(alignment.rotation_rows()), json!(differences));
    let lines = differences.into_iter().map(|difference| ("difference", difference));
    report.lines.splice(..0, rotation.map(|rotation| ("turned", rotation)).into_iter().chain(lines));
    report
}

/// A row for each camera under `heading`, and then the figures of all together.
fn summary(
    heading: Vec<(&'static str, String)>,
    cameras: &[Camera],
    first: usize,
    reports: Vec<Report>,
    scores: &[Score],
) -> Report {
    let (json, mut lines) = (Report::of_cameras(cameras, first, reports).json, heading);
    let row = |(index, (camera, score)): (usize, (&Camera, &Score))| {
        let [psnr, ssim, largest, differing] = cells(score);
        [index.to_string(), camera.name.clone(), psnr, ssim, largest, differing]
    };
    let titles = ["camera", "name", "PSNR", "SSIM", "largest error", "differing"];
    lines.extend(terminal::table(titles, (first..).zip(cameras.iter().zip(scores)).map(row)));
    lines.extend([
        ("mean PSNR", decibels(mean_psnr(scores))),
        ("mean SSIM", format!("{:.5}", Score::pooled(scores).ssim)),
    ]);
    if let Some((index, psnr)) = Score::worst(scores) {
        lines.push(("least PSNR", format!("{psnr:.2} dB, at {}", camera_label(&cameras[index], first + index))));
    }
    Report { json: joined(pooled_figures(scores, first), json), lines }
}
