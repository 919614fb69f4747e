//! Writes a scene in another format, transformed, or without some of its splats.
//!
//! It takes three steps, so that a caller can choose splats after the first, and measure the result after the second:
//! [`Conversion::read`], [`Source::write`] and [`NewScene::commit`].

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::decoded::Originals;
use super::detect::{self, Format};
use super::export::Export;
use super::load::{decode_with_cameras, load_without_cameras};
use super::output_format::{Encoding, OutputFormat};
use super::save::{Draft, is_same_file, save};
use super::sog::{BuildRegions, StreamedDraft};
use super::{DEMO, LoadOptions, Loaded, Progress, Request, Up};
use super::{cameras, check_writable, gltf, ply, printable, sog, splat, spz, with_path};
use crate::document::{Document, Edit};
use crate::error::require;
use crate::scene::Similarity;
use crate::{Camera, Extent, IndexSet, Result, Scene};

/// The options of a conversion.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Conversion {
    pub(crate) loading: LoadOptions,
    pub(crate) edits: Vec<Edit>,
    pub(crate) encoding: Encoding,
    /// Whether a file that exists may be replaced, even the source.
    pub(crate) overwrite: bool,
}

/// A scene that has been read for a conversion.
pub(crate) struct Source {
    pub(crate) loaded: Loaded,
    /// The splats to leave out. More may be added.
    pub(crate) hidden: IndexSet,
    originals: Option<Originals>,
    transform: Similarity,
    up: Up,
    /// Whether the other rows, properties, elements and comments of a PLY are copied byte for byte.
    is_copied: bool,
    target: PathBuf,
    format: OutputFormat,
    encoding: Encoding,
    overwrite: bool,
}

/// A scene that is written, but not yet under its name. Dropping it leaves nothing.
pub(crate) struct NewScene {
    files: Files,
    target: PathBuf,
    overwrite: bool,
    cameras: Vec<Camera>,
    pub(crate) converted: Converted,
}

enum Files {
    One(Draft),
    Streamed(StreamedDraft),
}

/// What a conversion wrote.
#[derive(Clone, Debug)]
pub(crate) struct Converted {
    pub(crate) splats: usize,
    pub(crate) bytes: u64,
    /// From the source's coordinates to the new file's. It includes any turn that the format asks for.
    pub(crate) transform: Similarity,
    /// Where the cameras go, unless there are none or the new file finds them anyway.
    pub(crate) cameras_file: Option<PathBuf>,
    /// What was wrong in the source, and what the new file cannot hold.
    pub(crate) warnings: Vec<String>,
}

impl Conversion {
    /// Fails if `target` does not name a format, or nothing can be written there.
    pub(crate) fn check_target(target: &Path) -> Result<OutputFormat> {
        let format = with_path(target, || OutputFormat::of(target))?;
        let makes_folder = format == OutputFormat::StreamedSog && !super::folder_of(target).exists();
        check_writable(if makes_folder { super::folder_of(target) } else { target })?;
        Ok(format)
    }

    /// `source` is anything that [`load`](super::load) takes. The name of `target` gives the format.
    pub(crate) fn read(&self, source: &Path, target: &Path, progress: &Progress) -> Result<Source> {
        let (format, &Self { encoding, overwrite, .. }) = (Self::check_target(target)?, self);
        require!(
            format == OutputFormat::Spz || !(encoding.niantic_sh || encoding.niantic_frame),
            "Niantic's precision and frame are choices of SPZ, and this is a {}",
            format.name()
        );
        let file = super::scene_file(source)?;
        check_free(target, file.as_deref(), overwrite)?;
        let is_plain_ply = |file: &Path| detect::format(file).is_ok_and(|it| it == Format::Ply) && ply::is_plain(file);
        let moves = |edit: &Edit| matches!(edit, Edit::SetTransform(it) | Edit::Level(it) if !it.is_identity());
        let may_copy =
            format == OutputFormat::Ply && !self.edits.iter().any(moves) && file.as_deref().is_some_and(is_plain_ply);
        let request = Request::for_converting(&self.loading, !may_copy || encoding.sh_degree.is_some(), progress);
        let (_, mut decoded, found) = decode_with_cameras(file.as_deref().unwrap_or(source), &self.loading, &request)?;
        let name = file.as_deref().unwrap_or(Path::new(DEMO));
        require!(!decoded.scene.is_mesh(), "{} is a mesh, and only splats can be converted", name.display());
        let document = with_path(name, || Ok(Document::new(&decoded.scene, &self.edits)?))?;
        let (hidden, transform, up) = (IndexSet::clone(document.hidden()), document.transform(), document.up());

        let is_copied = may_copy && encoding.sh_degree.is_none_or(|degree| degree >= decoded.scene.sh_degree());
        let (originals, target) = (decoded.originals.take(), target.into());
        let loaded = Loaded::new(file, decoded, found);
        let up = up.map_or_else(|| loaded.loaded_up.clone(), Up::chosen);
        Ok(Source { loaded, hidden, originals, transform, up, is_copied, target, format, encoding, overwrite })
    }
}

impl Source {
    /// The splats that are drawable and not hidden.
    pub(crate) fn len(&self) -> usize {
        self.loaded.scene.file_indices().filter(|&index| !self.hidden.contains(index)).count()
    }

    /// `regions` gives a streamed SOG its levels of detail.
    pub(crate) fn write(&self, regions: BuildRegions, progress: &Progress) -> Result<NewScene> {
        let (Loaded { scene, metadata, .. }, &Self { format, encoding, overwrite, .. }) = (&self.loaded, self);
        let turn = format.turn(self.transform.rotation() * self.up.direction, encoding);
        let (transform, target) = (self.transform.then_rotated(turn), self.target.clone());
        // Without the rounding of sines and cosines, an axis stays an axis.
        let direction =
            (transform.rotation() * self.up.direction).map(|part| if part.abs() < 1e-12 { 0.0 } else { part });
        let (up, originals, hidden) = (Up { direction, ..self.up.clone() }, self.originals.as_ref(), &self.hidden);
        let export = Export { scene, originals, metadata, hidden, transform, up, format, encoding, progress };
        let cameras = Vec::from_iter(self.loaded.cameras.iter().map(|camera| camera.transformed(transform)));
        let cameras_file = self.file_for(&cameras, transform)?;

        let (files, bytes, of_writer) = with_path(&target, || self.write_files(&export, regions))?;
        progress.advance(1.0)?;
        let dropped = (!self.is_copied && scene.dropped() > 0).then(|| {
            format!("splats that cannot be drawn were left out, so later indices change: {}", scene.dropped_by_cause())
        });
        // It may be the user's own work, so it is not removed.
        let old_cameras = Some(cameras::own_file(&target)).filter(|file| cameras.is_empty() && file.is_file());
        let old_cameras = old_cameras.map(|file| {
            format!(
                "the new scene will open with the cameras in {}; delete that if they are not its own",
                file.display()
            )
        });
        let warnings = metadata.warnings.iter().cloned().chain(of_writer).chain(dropped).chain(old_cameras);
        let warnings = warnings.map(|warning| printable(&warning));
        let splats = if self.is_copied { export.rows_kept() } else { export.len() };
        let converted = Converted { splats, bytes, transform, cameras_file, warnings: warnings.collect() };
        Ok(NewScene { files, target, overwrite, cameras, converted })
    }

    fn write_files(&self, export: &Export, regions: BuildRegions) -> anyhow::Result<(Files, u64, Vec<String>)> {
        let (format, name) = (self.format, self.format.name());
        if !matches!(format, OutputFormat::Ply | OutputFormat::Spz) {
            ensure!(export.len() > 0, "no splat is left, and a {name} cannot be empty");
            ensure!(
                !export.needs_doubles(),
                "the scene is too far from its origin for the positions of a {name}; move it there, or write a PLY"
            );
        }
        let Extent { center, radius } = export.extent();
        ensure!(
            export.positions().all(|(_, at)| at.as_vec3().is_finite()) && (center + radius).as_vec3().is_finite(),
            "the transform takes splats beyond the numbers that a file can hold"
        );
        if format == OutputFormat::StreamedSog {
            let (draft, warnings) = StreamedDraft::write(export, regions, &self.target)?;
            let bytes = draft.bytes;
            return Ok((Files::Streamed(draft), bytes, warnings));
        }
        let draft = Draft::with_ending(&self.target, format.ending())?;
        let warnings = draft.write(|out| match (format, self.loaded.file.as_deref().filter(|_| self.is_copied)) {
            (_, Some(file)) => ply::copy(file, export, out),
            (OutputFormat::Ply, _) => ply::write(export, out),
            (OutputFormat::CompressedPly, _) => ply::write_compressed(export, out),
            (OutputFormat::Spz, _) => spz::write(export, out),
            (OutputFormat::Sog | OutputFormat::StreamedSog, _) => sog::write(export, out),
            (OutputFormat::Glb, _) => gltf::write(export, out),
            (OutputFormat::Splat, _) => splat::write(export, out),
        })?;
        let bytes = draft.path().metadata()?.len();
        Ok((Files::One(draft), bytes, warnings))
    }

    /// The file to write the cameras to, unless the new scene would find the same ones without it.
    fn file_for(&self, cameras: &[Camera], transform: Similarity) -> Result<Option<PathBuf>> {
        let (Loaded { scene, metadata, .. }, file) = (&self.loaded, cameras::own_file(&self.target));
        let are_copied_too = self.is_copied && self.loaded.cameras_file().is_none();
        let found = || cameras::search(&self.target, scene, metadata.moved_in_training.as_deref()).0.cameras;
        if cameras.is_empty() || are_copied_too || (transform.is_identity() && found() == cameras) {
            return Ok(None);
        }
        check_free(&file, None, self.overwrite)?;
        super::folder_of(&file).exists().then(|| check_writable(&file)).transpose()?;
        Ok(Some(file))
    }
}

impl NewScene {
    /// The scene as it will be read from the new files.
    pub(crate) fn load(&self, progress: &Progress) -> Result<Scene> {
        let path = match &self.files {
            Files::One(draft) => draft.path().into(),
            Files::Streamed(draft) => draft.index(),
        };
        Ok(load_without_cameras(&path, &LoadOptions::default(), progress)?.scene)
    }

    /// Gives the files their names.
    pub(crate) fn commit(self) -> Result<Converted> {
        // Another program may have taken the name meanwhile.
        check_free(&self.target, None, self.overwrite)?;
        let save_cameras = || {
            let file = &self.converted.cameras_file;
            file.iter().try_for_each(|file| save(file, |out| cameras::write(&self.cameras, out)))
        };
        with_path(&self.target, || match self.files {
            Files::One(draft) => save_cameras().map_err(Into::into).and_then(|()| draft.commit()),
            Files::Streamed(draft) => draft.commit(save_cameras),
        })?;
        Ok(self.converted)
    }
}

fn check_free(target: &Path, source: Option<&Path>, overwrite: bool) -> Result<()> {
    let is_source = source.is_some_and(|source| is_same_file(source, target));
    let what = if is_source { "this is the scene that is being read" } else { "the file exists" };
    with_path(target, || {
        ensure!(overwrite || !target.exists(), "{what}; choose another name, or add --overwrite");
        Ok(())
    })
}
