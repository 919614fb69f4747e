//! `splatscope convert`

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use indicatif::{HumanBytes, HumanCount};
use serde_json::json;

use super::args::ConvertArgs;
use super::invocation::{InputFiles, Invocation};
use super::terminal::{self, FailedTest, Report};
use crate::analysis::{Damage, Shot, importance};
use crate::detail::{LevelSource, regions_of};
use crate::document::Edit;
use crate::framing::ViewSet;
use crate::io::{Conversion, Converted, Source};
use crate::selection::{Shown, Volume};
use crate::{Gpu, GpuScene, IndexSet, Options, Renderer, Splat};

/// The source on the GPU, which only pruning and measuring need.
struct Drawing<'a> {
    invocation: &'a Invocation,
    renderer: Renderer,
    scene: Arc<GpuScene>,
    options: Options,
}

pub(super) fn run(invocation: &Invocation, args: &ConvertArgs, as_json: bool) -> Result<()> {
    let edits = invocation.edits().into_iter().chain([Edit::SetTransform(args.transform())]).collect();
    let overwrite = args.overwrite || args.dry_run;
    let conversion = Conversion { loading: invocation.loading.clone(), edits, encoding: args.encoding(), overwrite };
    let gpu = (args.keep.is_some() || args.measures()).then(|| invocation.open_gpu()).transpose()?;
    let mut source = terminal::watch("Reading", |progress| conversion.read(&invocation.scene, &args.output, progress))?;
    invocation.viewpoint.apply(&mut source.loaded);
    filter(&mut source, args)?;
    let mut drawing = gpu.map(|gpu| Drawing::new(invocation, &gpu, &source)).transpose()?;
    if let Some((keep, drawing)) = args.keep.zip(drawing.as_mut()) {
        let least = drawing.least_important(&source, keep.of(source.len()))?;
        leave_out(&mut source, &least, "--keep")?;
    }

    let mut new = terminal::watch("Writing", |progress| source.write(regions_of, progress))?;
    let without_effect = options_without_effect(&invocation.options);
    new.converted.warnings.extend(without_effect.map(|flag| format!("{flag} changes pictures, not the new file")));
    new.converted.warnings.iter().for_each(|warning| terminal::warn(warning));
    let measure = |drawing: &mut Drawing| -> Result<Damage> {
        let (shots, max_bytes) = (drawing.shots(&source, ViewSet::MEASURING)?, invocation.limits.gpu_memory);
        let measure = |progress: &_| Damage::of_conversion(&mut drawing.renderer, &shots, &new, max_bytes, progress);
        Ok(terminal::watch("Measuring", measure)?)
    };
    let damage = drawing.as_mut().filter(|_| args.measures()).map(measure).transpose()?;
    let least_psnr = damage.as_ref().and_then(|damage| Some(damage.worst.as_ref()?.2));
    let failure = least_psnr.zip(args.min_psnr).filter(|(least, min)| least < min);

    let is_written = failure.is_none() && !args.dry_run;
    let converted = if is_written { new.commit()? } else { new.converted };
    report(&source, args, &converted, is_written, damage.as_ref()).print(as_json)?;
    if let Some((least, min)) = failure {
        bail!(FailedTest(format!("the least PSNR is {least:.2} dB, below {min}, so nothing was written")));
    }
    Ok(())
}

/// Floaters are found first, since a crop would cut other splats loose.
fn filter(source: &mut Source, args: &ConvertArgs) -> Result<()> {
    if args.floaters {
        let floaters = Shown::new(&source.loaded.scene, &source.hidden)?.floaters();
        leave_out(source, &floaters, "--floaters")?;
    }
    type Fails<'a> = Box<dyn Fn(&Splat) -> bool + Sync + 'a>;
    let outside = |volume: Volume| Box::new(move |it: &Splat| !volume.contains(it.position)) as Fails;
    let filters = [
        ("--crop-box", args.crop_box.map(outside)),
        ("--crop-sphere", args.crop_sphere.map(outside)),
        ("--min-opacity", args.min_opacity.map(|min| Box::new(move |it: &Splat| it.opacity < min) as Fails)),
        (
            "--max-size",
            args.max_size.map(|max| Box::new(move |it: &Splat| it.scale.max_element() > max as f32) as Fails),
        ),
    ];
    for (flag, fails) in filters.into_iter().filter_map(|(flag, fails)| Some((flag, fails?))) {
        let failed = Shown::new(&source.loaded.scene, &source.hidden)?.select(|_, splat| fails(splat));
        leave_out(source, &failed, flag)?;
    }
    Ok(())
}

fn leave_out(source: &mut Source, splats: &IndexSet, flag: &str) -> Result<()> {
    let before = source.len();
    let advice = if flag.starts_with("--crop") { "; `splatscope info` gives the scene's bounds" } else { "" };
    ensure!(before > 0, "no splat is left for {flag} to judge");
    ensure!(splats.len() < before, "{flag} leaves none of the {before} splats{advice}");
    // A PLY that is copied would otherwise keep the rows that cannot be drawn, which pass no test.
    let scene = &source.loaded.scene;
    let undrawable = (scene.dropped() > 0)
        .then(|| IndexSet::from_iter(0..scene.file_rows()).difference(&scene.file_indices().collect()));
    source.hidden = undrawable.unwrap_or_default().with(&source.hidden).with(splats);
    Ok(())
}

impl<'a> Drawing<'a> {
    fn new(invocation: &'a Invocation, gpu: &Gpu, source: &Source) -> Result<Self> {
        let options = Options { budget: None, ..invocation.options.clone() };
        let scene = invocation.upload(gpu, source.loaded.scene.clone(), &LevelSource::Scene, &options)?;
        Ok(Self { invocation, renderer: Renderer::new(gpu), scene, options })
    }

    fn shots(&self, source: &Source, view_set: ViewSet) -> Result<Vec<Shot>> {
        let cameras = self.invocation.viewpoint.views_of(&source.loaded, view_set)?;
        let options = Options { hidden: Some(source.hidden.clone().into()), ..self.options.clone() };
        Ok(cameras.iter().map(|camera| Shot::new(&self.scene, camera, &options).in_color()).collect())
    }

    fn least_important(&mut self, source: &Source, kept: usize) -> Result<IndexSet> {
        let (shown, shots) = (Shown::new(&source.loaded.scene, &source.hidden)?, self.shots(source, ViewSet::PRUNING)?);
        let ranks = terminal::watch("Pruning", |progress| importance(&mut self.renderer, &shots, &shown, progress))?;
        Ok(shown.least_important(&ranks, kept))
    }
}

fn report(
    source: &Source,
    args: &ConvertArgs,
    converted: &Converted,
    is_written: bool,
    damage: Option<&Damage>,
) -> Report {
    let Converted { splats, bytes, cameras_file, warnings, .. } = converted;
    let (verb, left_out) = (if is_written { "wrote" } else { "not written" }, source.hidden.len());
    let mut lines = vec![
        (verb, format!("{} ({})", args.output.display(), HumanBytes(*bytes))),
        ("splats", HumanCount(*splats as u64).to_string()),
    ];
    lines.extend((left_out > 0).then(|| ("left out", HumanCount(left_out as u64).to_string())));
    lines.extend(cameras_file.iter().map(|file| (verb, format!("{} (the cameras)", file.display()))));
    let mut json = json!({
        "output": args.output.to_string_lossy(),
        "cameras_output": cameras_file.as_ref().map(|file| file.to_string_lossy()),
        "written": is_written,
        "splats": splats,
        "left_out": left_out,
        "bytes": bytes,
        "warnings": warnings,
    });
    if let Some(Damage { pooled, worst, milliseconds: [before, after], views }) = damage {
        let psnr = pooled.psnr.map_or("infinite".into(), |psnr| format!("{psnr:.2} dB"));
        lines.push(("PSNR", format!("{psnr} against the source, over {views} views")));
        lines.extend(worst.iter().map(|(view, camera, psnr)| {
            ("least", format!("{psnr:.2} dB, in view {view} {}", camera.name).trim_end().into())
        }));
        lines.push(("frame", format!("{after:.3} ms, from {before:.3}")));
        let figures = json!({
            "psnr": pooled.psnr,
            "least_psnr": worst.as_ref().map(|worst| worst.2),
            "worst_view": worst.as_ref().map(|worst| worst.0),
            "views": views,
            "before_ms": before,
            "after_ms": after,
        });
        json = terminal::joined(json, figures);
    }
    InputFiles::of(&source.loaded).prepend_to(Report { json, lines })
}

/// The given options that look like file properties but affect only drawing.
fn options_without_effect(options: &Options) -> impl Iterator<Item = &'static str> {
    let flags = [
        options.sh_degree.map(|_| "--sh-degree"),
        options.antialiased.map(|_| "--antialiased"),
        options.filter.map(|_| "--filter"),
    ];
    flags.into_iter().flatten()
}
