//! Each camera's picture against one other: in another order, of another scene, or a photo.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{Compared, camera_label, cells, decibels, figures, mean_psnr, pooled_figures};
use crate::analysis::{Photo, Score, amplified_difference};
use crate::cli::args::Against;
use crate::cli::job::Job;
use crate::cli::output::{Format, Output};
use crate::cli::terminal::{self, Report, joined};
use crate::io::text::decimal;
use crate::{Camera, GpuScene, Options, Order, Picture, Renderer, View, io};

/// The difference, on the 0–1 scale, that is drawn at full brightness.
const DEFAULT_RANGE: f32 = 0.125;

/// What the pictures are held against.
enum Reference {
    Order(Order),
    Scene(PathBuf, Box<GpuScene>),
    /// One for each camera.
    Images(Vec<PathBuf>),
}

pub(super) fn run(job: &Job, against: &Against, path: Option<&Path>) -> Result<Compared> {
    let (start, range) = job.range.clone().map_or((0.0, DEFAULT_RANGE), |range| range.into_inner());
    ensure!(start == 0.0, "the range of a difference starts at 0; give --range its end alone");
    let mut output = path.map(|path| Output::new(path, &[Format::Png], job.viewpoint.wants_all())).transpose()?;
    let loaded = job.load()?;
    let cameras = job.cameras(&loaded)?;
    output.as_mut().map(|output| output.name_after(&cameras)).transpose()?;
    let images = against.image.as_deref().map(|path| find_images(path, &cameras, output.as_ref())).transpose()?;
    let (gpu, scene) = job.upload(loaded)?;
    let reference = match (images, &against.scene) {
        (Some(images), _) => Reference::Images(images),
        (None, Some(path)) => {
            let other = terminal::watch("Loading", |progress| io::load(path, progress))?;
            other.warnings.iter().for_each(|warning| terminal::warn(&format!("{}: {warning}", path.display())));
            let other = GpuScene::upload(&gpu, &other.scene).with_context(|| path.display().to_string())?;
            Reference::Scene(path.clone(), other.into())
        }
        (None, None) => Reference::Order(against.order.unwrap_or(Order::Exact)),
    };

    let (mut renderer, mut reports, mut scores) = (Renderer::new(&gpu), Vec::new(), Vec::new());
    for (index, camera) in terminal::counted("Comparing", cameras.iter()).enumerate() {
        let [picture, other] = reference.draw_pair(&mut renderer, &scene, job, camera, index)?;
        let (score, size) = (Score::between(&picture, &other)?, [picture.width, picture.height]);
        let (order, (kind, name), difference) = (job.options.order, reference.names(index), score.difference);
        let mut lines = vec![
            ("picture", format!("{order}, {}x{}", size[0], size[1])),
            ("distance from", format!("the {kind} {name}")),
            ("PSNR", decibels(difference.psnr) + difference.psnr.map_or(": the pictures are equal", |_| "")),
            ("SSIM", format!("{:.5}", score.ssim)),
            ("largest error", format!("{} of 255", difference.max_error)),
            ("differing", format!("{:.2}% of pixels, by more than 1", 100.0 * difference.differing_pixels)),
        ];
        if let Some(output) = &output {
            output
                .save(index, |path| io::save_png(path, size, &amplified_difference(&picture, &other, range.recip())))?;
            lines.push(("wrote", format!("{} (the difference × {})", output.file(index).display(), range.recip())));
        }
        let drawn = json!({
            "order": order.to_string(),
            "reference": kind,
            "against": name,
            "size": size,
            "output": output.as_ref().map(|output| output.file(index).to_string_lossy()),
            "range": path.map(|_| decimal(range)),
            "adapter": gpu.name(),
        });
        reports.push(Report { json: joined(figures(&score), drawn), lines });
        scores.push(score);
    }
    output.map(Output::finish).transpose()?;
    if !job.viewpoint.wants_all() {
        return Ok(Compared { report: reports.remove(0), cameras, scores });
    }
    let other = match (&against.image, reference.names(0)) {
        (Some(folder), _) => format!("the images in {}", folder.display()),
        (None, (kind, name)) => format!("the {kind} {name}"),
    };
    let mut heading = vec![("pictures", job.options.order.to_string()), ("distance from", other)];
    heading.extend(path.map(|folder| ("wrote", format!("{} (the differences × {})", folder.display(), range.recip()))));
    Ok(Compared { report: summed_up(heading, &cameras, reports, &scores), cameras, scores })
}

impl Reference {
    /// The picture of the camera at this index, and the one to compare it with.
    fn draw_pair(
        &self,
        renderer: &mut Renderer,
        scene: &GpuScene,
        job: &Job,
        camera: &Camera,
        index: usize,
    ) -> Result<[Picture; 2]> {
        let (options, mut camera) = (Options { view: View::Color, ..job.options.clone() }, camera.clone());
        let other = match self {
            &Self::Order(order) => renderer.render(scene, &camera, &Options { order, ..options.clone() })?,
            Self::Scene(_, other) => renderer.render(other, &camera, &Options { hidden: None, ..options.clone() })?,
            Self::Images(files) => {
                let photo = Photo::read(&files[index])?;
                if job.viewpoint.size.is_none() && job.viewpoint.width.is_none() && options.mask.is_none() {
                    camera = photo.fit(&camera)?;
                }
                photo.picture(&camera, &options)?
            }
        };
        Ok([renderer.render(scene, &camera, &options)?, other])
    }

    /// Its kind, and its own name.
    fn names(&self, index: usize) -> (&'static str, String) {
        match self {
            Self::Order(order) => ("order", order.to_string()),
            Self::Scene(path, _) => ("scene", path.display().to_string()),
            Self::Images(files) => ("image", files[index].display().to_string()),
        }
    }
}

fn find_images(path: &Path, cameras: &[Camera], output: Option<&Output>) -> Result<Vec<PathBuf>> {
    let is_folder = path.metadata().with_context(|| path.display().to_string())?.is_dir();
    ensure!(is_folder || cameras.len() == 1, "{}: with --camera all, name the folder of images", path.display());
    let find = |(index, camera)| {
        let image = if is_folder { Photo::find(path, camera)? } else { path.into() };
        let is_kept = output.is_none_or(|output| !io::is_same_file(output.file(index), &image));
        ensure!(is_kept, "{}: the difference would overwrite this image; choose another output", image.display());
        Ok(image)
    };
    cameras.iter().enumerate().map(find).collect()
}

/// A row for each camera under `heading`, and then the figures of all together.
fn summed_up(
    heading: Vec<(&'static str, String)>,
    cameras: &[Camera],
    reports: Vec<Report>,
    scores: &[Score],
) -> Report {
    let (json, mut lines) = (Report::of_cameras(cameras, reports).json, heading);
    let row = |(index, (camera, score)): (usize, (&Camera, &Score))| {
        let [psnr, ssim, largest, differing] = cells(score);
        [index.to_string(), camera.name.clone(), psnr, ssim, largest, differing]
    };
    let titles = ["camera", "name", "PSNR", "SSIM", "largest error", "differing"];
    lines.extend(terminal::table(titles, cameras.iter().zip(scores).enumerate().map(row)));
    lines.extend([
        ("mean PSNR", decibels(mean_psnr(scores))),
        ("mean SSIM", format!("{:.5}", Score::pooled(scores).ssim)),
    ]);
    if let Some((index, psnr)) = Score::worst(scores) {
        lines.push(("least PSNR", format!("{psnr:.2} dB, at {}", camera_label(cameras, index))));
    }
    Report { json: joined(pooled_figures(scores), json), lines }
}
