//! Keeps the levels of large scenes in the user's cache folder, one file for each.
//!
//! A file is a header, the pages, the nodes and a description in JSON. It gets its name only when it is complete, and
//! never changes after that, so any number of programs can share the folder. One that fails a check is built again.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bytemuck::{bytes_of, bytes_of_mut, cast_slice, cast_slice_mut};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use super::storage::{PageFile, checksum};
use super::tree::{Node, PageId};
use crate::io::{Summary, TempFiles};
use crate::page::Packing;
use crate::{Error, Result};

const MAGIC: [u8; 16] = *b"splatscope lods\n";
/// It changes with the layout, and with anything that would give a scene other splats or levels.
const VERSION: u32 = 1;
const EXTENSION: &str = "levels";

#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
struct Header {
    magic: [u8; 16],
    version: u32,
    sh_degree: u32,
    pages: u32,
    nodes: u32,
    /// Of the nodes and the description, which runs to the end of the file.
    checksum: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Description {
    /// The scene's file, and then those that were read with it.
    pub stamps: Vec<Stamp>,
    pub origin: DVec3,
    /// The pages of the sample that stands in for the scene.
    pub sample: Range<PageId>,
    pub summary: Summary,
}

/// It changes when its file does.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Stamp {
    path: PathBuf,
    len: u64,
    modified: SystemTime,
    /// A copy can keep the time of modification, but not this.
    changed: Option<[i64; 2]>,
}

impl Stamp {
    pub(super) fn of(path: &Path) -> Option<Self> {
        let (path, metadata) = (path.canonicalize().ok()?, path.metadata().ok()?);
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            Some([metadata.ctime(), metadata.ctime_nsec()])
        };
        #[cfg(not(unix))]
        let changed = None;
        Some(Self { path, len: metadata.len(), modified: metadata.modified().ok()?, changed })
    }

    fn is_current(&self) -> bool {
        Self::of(&self.path).as_ref() == Some(self)
    }
}

pub(super) struct Entry {
    pub pages: PageFile,
    pub nodes: Vec<Node>,
    pub description: Description,
}

#[derive(Clone, Debug)]
pub(super) struct Cache {
    pub folder: PathBuf,
    pub max_bytes: u64,
}

impl Cache {
    /// Where the levels of this scene file, from this level of its own, are kept.
    pub(super) fn path_for(&self, file: &Stamp, level: Option<u32>) -> PathBuf {
        let key = format!("{level:?} {}", env!("CARGO_PKG_VERSION"));
        let hash = checksum(&[file.path.as_os_str().as_encoded_bytes(), key.as_bytes()]);
        self.folder.join(format!("{hash:08x}-{}.{EXTENSION}", level.map_or("finest".into(), |it| it.to_string())))
    }

    /// The entry at `path`, unless it is missing, damaged, of another version, or out of date.
    pub(super) fn read(path: &Path, scene: &Stamp) -> Option<Entry> {
        let (mut file, mut header) = (File::open(path).ok()?, Header::default());
        file.read_exact(bytes_of_mut(&mut header)).ok()?;
        ((header.magic, header.version) == (MAGIC, VERSION) && header.sh_degree <= crate::Scene::MAX_SH_DEGREE)
            .then_some(())?;
        let packing = Packing { is_mesh: false, sh_degree: header.sh_degree };
        let start = file.seek(SeekFrom::Start(PageFile::offset_of(packing, header.pages))).ok()?;
        file.metadata().ok()?.len().checked_sub(start + u64::from(header.nodes) * size_of::<Node>() as u64)?;
        let (mut nodes, mut json) = (bytemuck::zeroed_vec::<Node>(header.nodes as usize), Vec::new());
        file.read_exact(cast_slice_mut(&mut nodes)).and_then(|()| file.read_to_end(&mut json)).ok()?;
        (checksum(&[cast_slice(&nodes), &json]) == header.checksum).then_some(())?;
        let description: Description = serde_json::from_slice(&json).ok()?;
        (description.stamps.first() == Some(scene) && description.stamps.iter().all(Stamp::is_current)).then_some(())?;
        // The oldest entries are deleted first.
        _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(Entry { pages: PageFile::new(file, header.pages, packing, path.into()), nodes, description })
    }

    /// An empty file without a final name, in this folder or, if that cannot be written, among the temporary files.
    pub(super) fn create(&self, packing: Packing, final_path: Option<&Path>) -> Result<Draft> {
        let create_in = |folder: &Path| {
            fs::create_dir_all(folder)?;
            let (file, path) = TempFiles::add(|builder| builder.tempfile_in(folder))?.into_parts();
            // The lock tells a draft that is being written from one that a crash has left.
            _ = file.try_lock();
            let pages = PageFile::new(file.try_clone()?, 0, packing, final_path.unwrap_or(&path).into());
            Ok(Draft { pages, name: DraftName { lock: file, path } })
        };
        create_in(&self.folder).or_else(|_: std::io::Error| create_in(&std::env::temp_dir())).map_err(|error| {
            let cause = format!("the scene is too large to hold, and nothing can be written here: {error}");
            Error::File { path: self.folder.clone(), cause }
        })
    }

    /// Completes a draft and gives it its name, unless it alone is over the limit. Otherwise the draft is returned.
    pub(super) fn keep(
        &self,
        pages: &PageFile,
        name: DraftName,
        path: &Path,
        nodes: &[Node],
        description: &Description,
    ) -> Option<DraftName> {
        let Ok(json) = serde_json::to_vec(description) else { return Some(name) };
        let (sh_degree, tail) = (description.summary.sh_degree, [cast_slice(nodes), &json[..]]);
        let (count, checksum) = (nodes.len() as u32, checksum(&tail));
        let header = Header { magic: MAGIC, version: VERSION, sh_degree, pages: pages.len(), nodes: count, checksum };
        let start = PageFile::offset_of(Packing { is_mesh: false, sh_degree }, header.pages);
        let Some(space) = self.max_bytes.checked_sub(start + (tail[0].len() + tail[1].len()) as u64) else {
            return Some(name);
        };
        if pages.write_at(start, &tail).and_then(|()| pages.write_at(0, &[bytes_of(&header)])).is_err() {
            return Some(name);
        }
        self.trim(space);
        let (DraftName { lock, path: draft }, _temp_files) = (name, TempFiles::lock());
        let kept = draft.persist(path);
        _ = lock.unlock();
        kept.err().map(|error| DraftName { lock, path: error.path })
    }

    /// Deletes the drafts that were left behind, and the entries used longest ago until the rest take `max_bytes`.
    pub(super) fn trim(&self, max_bytes: u64) {
        let mut entries = Vec::new();
        for path in fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            if TempFiles::is_named_like_one(&path) && File::open(&path).is_ok_and(|file| file.try_lock().is_ok()) {
                _ = fs::remove_file(path);
            } else if let Some(metadata) = path.metadata().ok().filter(|_| path.extension() == Some(EXTENSION.as_ref()))
            {
                entries.push((std::cmp::Reverse(metadata.modified().ok()), metadata.len(), path));
            }
        }
        entries.sort();
        let mut total = 0;
        for (_, bytes, path) in entries {
            total += bytes;
            if total > max_bytes {
                _ = fs::remove_file(path);
            }
        }
    }
}

pub(super) struct Draft {
    pub pages: PageFile,
    pub name: DraftName,
}

/// Dropping it deletes the file.
pub(super) struct DraftName {
    lock: File,
    path: TempPath,
}
