//! Where a scene came from.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use glam::DVec3;

use crate::io::{LoadOptions, Loaded};
use crate::scene::Similarity;

/// When a file was last written, and its length.
pub(super) type Stamp = (SystemTime, u64);

#[derive(Clone, Debug, Default)]
pub(super) struct Source {
    /// As the user named it.
    pub path: PathBuf,
    /// The scene file that was found there, or the demo's name.
    pub file: PathBuf,
    /// The file's canonical path, by which its up is saved. The demo has none.
    pub identity: Option<PathBuf>,
    /// Which way was up before the user chose.
    pub own_up: DVec3,
    /// That of the file just before it was read.
    stamp: Option<Stamp>,
    /// The level of detail that was read, and how many there are.
    pub level: u32,
    pub levels: u32,
    /// The file of cameras that the user named, if they did.
    pub named_cameras: Option<PathBuf>,
    /// How the scene was transformed when it was saved over this file, if it was.
    pub saved_transform: Option<Similarity>,
    /// The size of the files that the splats were read from, if they are on this machine.
    pub bytes: Option<u64>,
    /// The load report, as names and values.
    pub report: Vec<(&'static str, String)>,
    pub warnings: Vec<String>,
}

impl Source {
    pub(super) fn of(
        path: PathBuf,
        identity: Option<PathBuf>,
        own_up: DVec3,
        stamp: Option<Stamp>,
        loaded: &Loaded,
    ) -> Self {
        Self {
            file: loaded.file.clone().unwrap_or_else(|| path.clone()),
            path,
            identity,
            own_up,
            stamp,
            level: loaded.level,
            levels: loaded.levels,
            named_cameras: None,
            saved_transform: None,
            bytes: (loaded.files().filter(|file| Some(&**file) != loaded.cameras_file()))
                .map(|file| Some(self::stamp(&file)?.1))
                .sum::<Option<u64>>()
                .filter(|&bytes| bytes > 0),
            report: loaded.report().rows(),
            warnings: loaded.warnings.clone(),
        }
    }

    /// The level to ask for, to get the same splats again.
    pub(super) fn chosen_level(&self) -> Option<u32> {
        (self.levels > 1).then_some(self.level)
    }

    /// How to load the same again.
    pub(super) fn loading(&self) -> LoadOptions {
        LoadOptions { level: self.chosen_level(), cameras: self.named_cameras.clone() }
    }

    /// Whether the file has been written since its reading began.
    pub(super) fn has_changed(&self) -> bool {
        self.stamp.is_some() && self.stamp != stamp(&self.file)
    }
}

pub(super) fn stamp(file: &Path) -> Option<Stamp> {
    let metadata = file.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
