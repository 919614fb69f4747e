//! Writes a scene in another format, or without some of its splats.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::detect::{self, Format};
use super::export::Export;
use super::load::decode_with_cameras;
use super::paths::extension;
use super::save::{is_same_file, save};
use super::{
    DEMO, Decoded, LoadOptions, Progress, Request, Up, cameras, check_writable, ply, printable, spz, with_path,
};
use crate::document::{Document, Edit};
use crate::error::require;
use crate::{Camera, Result};

/// The options of a conversion.
#[derive(Clone, Debug, Default)]
pub(crate) struct Conversion {
    pub(crate) loading: LoadOptions,
    pub(crate) edits: Vec<Edit>,
    /// Whether a file that exists may be replaced, even the source.
    pub(crate) overwrite: bool,
}

/// What a conversion read and wrote.
#[derive(Clone, Debug)]
pub(crate) struct Converted {
    pub(crate) source_file: Option<PathBuf>,
    pub(crate) source_cameras: Option<PathBuf>,
    /// The number of splats in the new file.
    pub(crate) splats: usize,
    /// The number that were hidden, and so left out.
    pub(crate) hidden: usize,
    /// Where the cameras were written, unless there are none or the new file finds them anyway.
    pub(crate) cameras_file: Option<PathBuf>,
    /// What was wrong in the source, and what the new file cannot hold.
    pub(crate) warnings: Vec<String>,
}

impl Conversion {
    /// Writes the splats of `source`, which is anything that [`load`](super::load) takes, as PLY or SPZ by the
    /// extension of `target`. It is written whole or not at all.
    ///
    /// From a PLY to a PLY, the other rows, properties, elements and comments are copied byte for byte.
    pub(crate) fn run(&self, source: &Path, target: &Path, progress: &Progress) -> Result<Converted> {
        let extension = extension(target);
        with_path(target, || {
            ensure!(matches!(extension.as_str(), "ply" | "spz"), "the name must end in .ply or .spz");
            Ok(check_writable(target)?)
        })?;
        let file = super::scene_file(source)?;
        self.check_free(target, file.as_deref())?;
        let is_plain_ply = |file: &&Path| detect::format(file).is_ok_and(|it| it == Format::Ply) && ply::is_plain(file);
        let copied = file.as_deref().filter(|_| extension == "ply").filter(is_plain_ply);
        let request = Request::for_converting(&self.loading, copied.is_none(), progress);
        let (_, decoded, found) = decode_with_cameras(file.as_deref().unwrap_or(source), &self.loading, &request)?;
        let name = file.as_deref().unwrap_or(Path::new(DEMO));
        require!(!decoded.scene.is_mesh(), "{} is a mesh, and only splats can be converted", name.display());
        let document = with_path(name, || Ok(Document::new(&decoded.scene, &self.edits)?))?;
        let are_copied_too = copied.is_some() && found.file.is_none();
        let cameras_file = if are_copied_too { None } else { self.file_for(&found.cameras, target, &decoded)? };

        let up = document.up().map_or_else(|| decoded.up_with(&found.cameras), Up::chosen);
        let export = Export { decoded: &decoded, document: &document, up, progress };
        let mut warnings = decoded.metadata.warnings.clone();
        save(target, |out| {
            warnings.extend(match copied {
                Some(file) => ply::copy(file, &export, out)?,
                None if extension == "ply" => ply::write(&export, out)?,
                None => spz::write(&export, out)?,
            });
            out.flush()?;
            progress.advance(1.0)?;
            // Another program may have taken the name meanwhile.
            self.check_free(target, None)?;
            Ok(cameras_file.iter().try_for_each(|file| save(file, |out| cameras::write(&found.cameras, out)))?)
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
        let warnings = warnings.iter().map(|warning| printable(warning)).collect();
        let hidden = document.hidden().len();
        Ok(Converted { source_file: file, source_cameras: found.file, splats, hidden, cameras_file, warnings })
    }

    fn check_free(&self, target: &Path, source: Option<&Path>) -> Result<()> {
        let is_source = source.is_some_and(|source| is_same_file(source, target));
        let what = if is_source { "this is the scene that is being read" } else { "the file exists" };
        with_path(target, || {
            ensure!(self.overwrite || !target.exists(), "{what}; choose another name, or add --overwrite");
            Ok(())
        })
    }

    /// The file to write the cameras to, unless a scene at `target` would find the same ones without it.
    fn file_for(&self, cameras: &[Camera], target: &Path, decoded: &Decoded) -> Result<Option<PathBuf>> {
        if cameras.is_empty() || cameras::search(target, decoded).0.cameras == cameras {
            return Ok(None);
        }
        let file = cameras::own_file(target);
        self.check_free(&file, None).and_then(|()| check_writable(&file))?;
        Ok(Some(file))
    }
}
