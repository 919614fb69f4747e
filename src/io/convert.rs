//! Writes a scene in another format, or without some of its splats.

use std::path::Path;

use anyhow::{anyhow, ensure};
use glam::DVec3;

use super::detect::{self, Format};
use super::save::{is_same_file, save};
use super::{DEMO, Decoded, LoadOptions, Progress, Request, blaming, cameras, check_writable, ply, printable, spz};
use crate::error::require;
use crate::{IndexSet, Result, Splat};

/// What [`convert`] wrote.
#[derive(Clone, Debug)]
pub(crate) struct Converted {
    /// The number of splats in the new file.
    pub(crate) splats: usize,
    /// What was amiss in the source, and what the new file cannot hold.
    pub(crate) warnings: Vec<String>,
}

/// Writes the splats of `source`, which is anything that [`load`](super::load) takes, as PLY or SPZ by the extension
/// of `target`. The splats whose file indices are in `without` are left out.
///
/// From a PLY to a PLY, the other rows, properties, elements and comments are copied byte for byte. The target is
/// written whole or not at all. It may exist, but it may not be the source.
pub(crate) fn convert(
    source: &Path,
    target: &Path,
    options: &LoadOptions,
    without: &IndexSet,
    progress: &Progress,
) -> Result<Converted> {
    if super::scene_file(source)?.is_some_and(|file| is_same_file(&file, target)) {
        return blaming(target, || Err(anyhow!("this is the scene that is being read; choose another name")));
    }
    convert_overwriting(source, target, options, without, progress)
}

/// Like [`convert`], but the target may be the source, which is then replaced.
pub(crate) fn convert_overwriting(
    source: &Path,
    target: &Path,
    options: &LoadOptions,
    without: &IndexSet,
    progress: &Progress,
) -> Result<Converted> {
    progress.advance(0.0)?;
    let extension = detect::extension(target);
    blaming(target, || {
        ensure!(matches!(extension.as_str(), "ply" | "spz"), "the name must end in .ply or .spz");
        Ok(check_writable(target)?)
    })?;
    let file = super::scene_file(source)?;
    let is_plain_ply = |file: &&Path| detect::format(file).is_ok_and(|it| it == Format::Ply) && ply::is_plain(file);
    let copied = file.as_deref().filter(|_| extension == "ply").filter(is_plain_ply);
    let decoded = super::decode(file.as_deref(), &Request::for_converting(options, copied.is_none(), progress))?;
    let left_out = left_out(&decoded, without, file.as_deref().unwrap_or(Path::new(DEMO)))?;
    let from_cameras = || cameras::common_up(&cameras::find_for(file.as_deref()?).cameras);
    let up = from_cameras().unwrap_or(decoded.facts.up.direction);

    let export = Export { decoded: &decoded, left_out: &left_out, up, progress };
    let mut warnings = decoded.facts.warnings.clone();
    save(target, |out| {
        warnings.extend(match copied {
            Some(file) => ply::copy(file, &export, out)?,
            None if extension == "ply" => ply::write(&export, out)?,
            None => spz::write(&export, out)?,
        });
        Ok(progress.advance(1.0)?)
    })?;

    if target.to_string_lossy().to_ascii_lowercase().ends_with(".compressed.ply") {
        warnings.push("the new file is a plain PLY, whatever its name; SPZ is the compact format".into());
    }
    let scene = &decoded.scene;
    if copied.is_none() && scene.dropped() > 0 {
        let causes = scene.dropped_by_cause();
        warnings.push(format!("splats that cannot be drawn were left out, so later indices change: {causes}"));
    }
    let splats = if copied.is_some() { export.rows_kept() } else { export.len() };
    Ok(Converted { splats, warnings: warnings.iter().map(|warning| printable(warning)).collect() })
}

/// For each file index, whether it is in `without`.
fn left_out(Decoded { scene, .. }: &Decoded, without: &IndexSet, source: &Path) -> Result<Vec<bool>> {
    require!(!scene.is_mesh(), "{} is a mesh, and only splats can be converted", source.display());
    let mut left_out = vec![false; scene.offered()];
    for index in without.iter() {
        require!(
            (index as usize) < left_out.len(),
            "there is no splat {index} to leave out: {} has {}, counted from 0",
            source.display(),
            left_out.len()
        );
        left_out[index as usize] = true;
    }
    without.check(scene.file_rows())?;
    Ok(left_out)
}

/// What a writer is to write. It returns warnings about what its format cannot hold.
pub(super) struct Export<'a> {
    pub(super) decoded: &'a Decoded,
    /// By file index.
    pub(super) left_out: &'a [bool],
    pub(super) up: DVec3,
    progress: &'a Progress,
}

impl Export<'_> {
    /// The splats to write, as the scene holds them.
    pub(super) fn splats(&self) -> impl Iterator<Item = &Splat> {
        self.decoded.scene.splats().iter().filter(|splat| self.keeps(splat))
    }

    pub(super) fn len(&self) -> usize {
        self.splats().count()
    }

    /// Unlike [`Export::len`], this counts those that cannot be drawn.
    pub(super) fn rows_kept(&self) -> usize {
        self.left_out.iter().filter(|&&left_out| !left_out).count()
    }

    /// Gives `write` each splat and its coefficients, as exact as their file had them. It is one of so many `passes`.
    pub(super) fn for_each(
        &self,
        (pass, passes): (usize, usize),
        mut write: impl FnMut(&Splat, &[f32]) -> std::io::Result<()>,
    ) -> anyhow::Result<()> {
        let (splats, mut sh) = (self.decoded.scene.splats(), Vec::new());
        for (index, splat) in splats.iter().enumerate() {
            self.reached(pass * splats.len() + index, passes * splats.len())?;
            if self.keeps(splat) {
                write(&self.decoded.original(index, &mut sh), &sh)?;
            }
        }
        Ok(())
    }

    /// Records how far the writing has come, and fails if it was cancelled.
    pub(super) fn reached(&self, index: usize, count: usize) -> Result<()> {
        if index.is_multiple_of(4096) { self.progress.advance(0.5 + 0.5 * index as f32 / count as f32) } else { Ok(()) }
    }

    /// The warning about data in the source that no reader took, if there was any.
    pub(super) fn unread(&self) -> Option<String> {
        let names = &self.decoded.facts.unread;
        (!names.is_empty()).then(|| format!("this extra data was left out: {}", super::report::few_of(names)))
    }

    /// The warning that the source asks for an order that the new file cannot ask for, if it does.
    pub(super) fn sort_key(&self) -> Option<String> {
        (self.decoded.scene.sort_key == crate::SortKey::Distance)
            .then(|| "the new file cannot ask for sorting by distance; --sort-key distance gives that order".into())
    }

    fn keeps(&self, splat: &Splat) -> bool {
        !self.left_out[splat.file_index() as usize]
    }
}
