//! A scene inside a ZIP or a gzip. It is unpacked into a temporary folder, and read like any other.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use flate2::bufread::MultiGzDecoder;

use super::paths::extension;
use super::zip_file::{DAMAGED, open_zip};
use super::{Decoded, Request, TempFiles, cameras, folder, run, sog, spz};

/// Photos, videos and a trainer's own checkpoints, which no scene needs.
const SKIPPED: &[&str] = &["jpg", "jpeg", "heic", "tif", "tiff", "mp4", "mov", "pt", "pth", "ckpt", "db"];
const MAX_ENTRIES: usize = 100_000;

/// Reads the scene file that was unpacked.
pub(super) type InnerReader = fn(&Path, &Request) -> Result<Decoded>;

pub(super) fn is_sog_bundle(zip: &Path) -> Result<bool> {
    Ok(sog::index_in(&mut open_zip(zip)?).is_some())
}

/// A gzip that is too damaged to identify is treated as an SPZ.
pub(super) fn is_spz(gzip: &Path) -> Result<bool> {
    let mut start = [0; 4];
    Ok(gunzip(gzip)?.read_exact(&mut start).is_err() || start == *spz::MAGIC)
}

pub(super) fn read_zip(path: &Path, request: &Request, read_inner: InnerReader) -> Result<Decoded> {
    let mut archive = open_zip(path)?;
    ensure!(archive.len() <= MAX_ENTRIES, "the archive has more entries than the limit of {MAX_ENTRIES}");
    read_unpacked(path, "a ZIP", request, read_inner, |folder, budget| {
        let (mut to_extract, mut declared) = (Vec::new(), 0u64);
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index).ok().context(DAMAGED)?;
            // Symbolic links and names that escape the folder are skipped.
            let name = entry.enclosed_name().filter(|name| entry.is_file() && !name.starts_with("__MACOSX"));
            if let Some(name) = name.filter(|name| !SKIPPED.contains(&extension(name).as_str())) {
                declared = declared.saturating_add(entry.size());
                to_extract.push((index, folder.join(name)));
            }
        }
        budget.check(declared)?;
        for (index, file) in to_extract {
            fs::create_dir_all(super::folder_of(&file))?;
            budget.copy(archive.by_index(index)?, &file, request)?;
        }
        Ok(())
    })
}

pub(super) fn read_gzip(path: &Path, request: &Request, read_inner: InnerReader) -> Result<Decoded> {
    // Formats without a signature are detected by the original file name.
    let name = path.file_stem().filter(|_| extension(path) == "gz").unwrap_or("scene".as_ref());
    read_unpacked(path, "a gzip", request, read_inner, |folder, budget| {
        budget.copy(gunzip(path)?, &folder.join(name), request)
    })
}

fn gunzip(path: &Path) -> Result<impl Read + use<>> {
    Ok(MultiGzDecoder::new(BufReader::new(File::open(path)?)))
}

fn read_unpacked(
    path: &Path,
    kind: &str,
    request: &Request,
    read_inner: InnerReader,
    unpack: impl FnOnce(&Path, &mut Budget) -> Result<()>,
) -> Result<Decoded> {
    let temporary =
        TempFiles::add(|builder| builder.tempdir()).context("there is no temporary folder to unpack it in")?;
    unpack(temporary.path(), &mut Budget::for_archive(path)?)?;
    // Messages use paths inside the archive, not the temporary ones.
    let root = temporary.path().canonicalize()?;
    let strip_root = |text: &str| text.replace(&format!("{}{}", root.display(), std::path::MAIN_SEPARATOR), "");
    let read = || -> Result<Decoded> {
        let file = folder::scene_file(&skip_wrapper_folders(root.clone())?)?;
        let mut decoded = read_inner(&file, request).with_context(|| file.display().to_string())?;
        run::apply(&file, &mut decoded);
        let (found, warnings) = cameras::search(&file, &decoded.scene, decoded.metadata.moved_in_training.as_deref());
        decoded.metadata.warnings.extend(warnings.iter().chain(&found.pose_warning).map(|warning| strip_root(warning)));
        if let Some(cameras) = found.file {
            decoded.infer(strip_root(&format!("cameras, from {} in the archive", cameras.display())));
            decoded.metadata.cameras = found.cameras;
        }
        let location = strip_root(&format!("{} in {kind}", file.display()));
        decoded.metadata.variant =
            Some(decoded.metadata.variant.iter().chain([&location]).cloned().collect::<Vec<_>>().join("; "));
        Ok(decoded)
    };
    read().map_err(|error| match error.downcast_ref() {
        Some(crate::Error::Cancelled) => error,
        _ => anyhow!(strip_root(&format!("{error:#}"))),
    })
}

/// Descends through folders with a single entry, until one holds a scene.
fn skip_wrapper_folders(mut path: PathBuf) -> Result<PathBuf> {
    while path.is_dir() && folder::scene_file(&path).is_err() {
        let Ok([only]) = <[PathBuf; 1]>::try_from(folder::entries(&path)?) else { break };
        path = only;
    }
    Ok(path)
}

/// Limits the bytes that an archive unpacks to. Real scenes compress by at most 10:1.
struct Budget {
    limit: u64,
    used: u64,
}

impl Budget {
    fn for_archive(path: &Path) -> Result<Self> {
        Ok(Self { limit: path.metadata()?.len().saturating_mul(100).saturating_add(64 << 20), used: 0 })
    }

    fn check(&self, bytes: u64) -> Result<()> {
        ensure!(
            bytes <= self.limit,
            "the archive unpacks to more than the limit of {} MiB for its size",
            self.limit >> 20
        );
        Ok(())
    }

    fn copy(&mut self, mut source: impl Read, target: &Path, request: &Request) -> Result<()> {
        let (mut file, mut block) = (File::create(target)?, Vec::new());
        while source.by_ref().take(1 << 20).read_to_end(&mut block).ok().context(DAMAGED)? > 0 {
            self.used += block.len() as u64;
            self.check(self.used)?;
            request.report(0.0)?;
            io::Write::write_all(&mut file, &block).context("it cannot be unpacked into the temporary folder")?;
            block.clear();
        }
        Ok(())
    }
}
