//! The files that a SOG may name: the entries of its archive, or what lies inside its folder.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};

use crate::io::confine::resolve_inside;
use crate::io::folder::has_sog_keys;
use crate::io::limits::{open_within, read_up_to, require_within};
use crate::io::limits::{reject_placeholder, require_length};
use crate::io::zip_file::{Archive, open_zip};

/// The raw size of WebP's largest image.
pub(super) const MAX_BYTES: u64 = 1 << 30;
const MAX_INDEX_BYTES: u64 = 16 << 20;

pub(super) struct Source {
    store: Store,
    /// What goes before each name: nothing, or a folder and its separator.
    prefix: String,
}

enum Store {
    Bundle(Mutex<Archive>),
    /// Canonical.
    Folder(PathBuf),
}

impl Source {
    /// The archive, and the name of its `meta.json`.
    pub(super) fn bundle(path: &Path) -> Result<(Self, String)> {
        let mut archive = open_zip(path)?;
        let index = index_in(&mut archive).context("this ZIP archive is not a SOG, which has one meta.json")?;
        let (prefix, index) = split(&index);
        Ok((Self { store: Store::Bundle(Mutex::new(archive)), prefix: prefix.into() }, index.into()))
    }

    /// The files beside `file`, which is a name below `root`.
    pub(super) fn folder(root: &Path, file: &str) -> Result<Self> {
        Ok(Self { store: Store::Folder(root.canonicalize()?), prefix: split(file).0.into() })
    }

    /// The full name of the file `name`.
    pub(super) fn describe(&self, name: &str) -> String {
        format!("{}{}", self.prefix, name.trim_start_matches("./"))
    }

    /// An image's size in bytes. Fails if the image is missing, or its header shows that it is truncated.
    pub(super) fn size_of(&self, name: &str) -> Result<u64> {
        let root = match &self.store {
            Store::Bundle(archive) => {
                let (mut archive, name) = (lock(archive), self.describe(name));
                ensure!(archive.index_for_name(&name).is_some(), "the file is missing from the archive");
                let entry = archive.by_name(&name)?;
                require_within(entry.size(), MAX_BYTES)?;
                return Ok(entry.compressed_size());
            }
            Store::Folder(root) => root,
        };
        let (file, mut start) = (open_within(&resolve_inside(root, &self.describe(name))?, MAX_BYTES)?, Vec::new());
        let length = file.metadata()?.len();
        file.take(64).read_to_end(&mut start)?;
        reject_placeholder(&start)?;
        if let [b'R', b'I', b'F', b'F', a, b, c, d, ..] = start[..] {
            // Some writers count the first eight bytes too, so only the smaller length is required.
            require_length(length, u32::from_le_bytes([a, b, c, d]).into(), "its image")?;
        }
        Ok(length)
    }

    /// Where an image lies, unless it is in an archive.
    pub(super) fn path_of(&self, name: &str) -> Option<PathBuf> {
        let Store::Folder(root) = &self.store else { return None };
        resolve_inside(root, &self.describe(name)).ok()
    }

    pub(super) fn read(&self, name: &str) -> Result<Vec<u8>> {
        match &self.store {
            Store::Bundle(archive) => {
                let mut archive = lock(archive);
                let entry = archive.by_name(&self.describe(name))?;
                require_within(entry.size(), MAX_BYTES)?;
                read_up_to(entry, MAX_BYTES)
            }
            Store::Folder(root) => {
                read_up_to(open_within(&resolve_inside(root, &self.describe(name))?, MAX_BYTES)?, MAX_BYTES)
            }
        }
    }
}

/// The name of the archive's `meta.json`, if it is one SOG. People also zip the folder that holds the files.
pub(in crate::io) fn index_in(archive: &mut Archive) -> Option<String> {
    let names: Vec<String> = archive.file_names().flatten().map(Into::into).collect();
    let named =
        |file_name: &'static str| names.iter().filter(move |name| split(name).1.eq_ignore_ascii_case(file_name));
    let index = match (named("meta.json").find(|name| split(name).0.is_empty()), named("meta.json").count()) {
        (Some(at_root), _) => at_root,
        (None, 1) => named("meta.json").next()?,
        (None, _) => return None,
    };
    // If it cannot be read, the SOG reader reports the error.
    let bytes = archive.by_name(index).ok().and_then(|entry| read_up_to(entry, MAX_INDEX_BYTES).ok());
    (named("lod-meta.json").count() == 0 && bytes.is_none_or(|bytes| has_sog_keys(&bytes))).then(|| index.clone())
}

fn lock(archive: &Mutex<Archive>) -> MutexGuard<'_, Archive> {
    archive.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A name's folder with its separator, and the rest.
fn split(name: &str) -> (&str, &str) {
    name.split_at(name.rfind(['/', '\\']).map_or(0, |separator| separator + 1))
}
