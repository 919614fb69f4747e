//! The files that a SOG may name: the entries of its archive, or what lies inside its folder.

use std::fs::File;
use std::io::BufReader;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use crate::io::json::read_up_to;

/// The raw size of WebP's largest image.
pub(super) const MAX_BYTES: u64 = 1 << 30;

pub(super) enum Source {
    Bundle(Mutex<ZipArchive<BufReader<File>>>),
    /// Names are relative to `root/within`, and must stay inside `root`, which is canonical.
    Folder {
        root: PathBuf,
        within: PathBuf,
    },
}

impl Source {
    pub(super) fn bundle(path: &Path) -> Result<Self> {
        let archive = ZipArchive::new(BufReader::new(File::open(path)?))
            .context("the ZIP archive is cut short or damaged; copy or download it again")?;
        ensure!(
            archive.index_for_name("meta.json").is_some(),
            "this ZIP archive is not a SOG, which has a meta.json at its top; unpack it first"
        );
        Ok(Self::Bundle(Mutex::new(archive)))
    }

    pub(super) fn folder(root: &Path, within: &Path) -> Result<Self> {
        Ok(Self::Folder { root: root.canonicalize()?, within: within.into() })
    }

    /// How to refer to the file `name` in a message.
    pub(super) fn describe(&self, name: &str) -> String {
        match self {
            Self::Bundle(_) => name.into(),
            Self::Folder { within, .. } => within.join(name).display().to_string(),
        }
    }

    pub(super) fn read(&self, name: &str) -> Result<Vec<u8>> {
        match self {
            Self::Bundle(archive) => {
                let mut archive = archive.lock().unwrap_or_else(PoisonError::into_inner);
                ensure!(archive.index_for_name(name).is_some(), "the file is missing from the archive");
                read_up_to(archive.by_name(name)?, MAX_BYTES)
            }
            Self::Folder { root, within } => read_up_to(File::open(confined(root, &within.join(name))?)?, MAX_BYTES),
        }
    }
}

/// The file at `relative` below `root`, unless its name or a link on the way leads elsewhere.
fn confined(root: &Path, relative: &Path) -> Result<PathBuf> {
    const OUTSIDE: &str = "the file lies outside the scene's folder; move it in";
    // Checked by name first, so that nothing outside is so much as looked up.
    let descends = relative.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    ensure!(descends && !relative.to_string_lossy().contains("://"), OUTSIDE);
    let path = root.join(relative);
    ensure!(path.is_file(), "the file is missing; copy or download the scene's whole folder");
    let path = path.canonicalize()?;
    ensure!(path.starts_with(root), OUTSIDE);
    Ok(path)
}
