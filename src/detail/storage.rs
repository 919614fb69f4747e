//! Where pages are kept: in host memory, or in a file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::{cast_slice, cast_slice_mut};

use super::tree::PageId;
use crate::page::{Packing, Page, Quad};
use crate::{Error, Result};

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn checksum(parts: &[&[u8]]) -> u32 {
    let mut crc = flate2::Crc::new();
    parts.iter().for_each(|part| crc.update(part));
    crc.sum()
}

pub(super) enum Storage {
    Memory(Mutex<Vec<Page>>),
    File(PageFile),
}

impl Storage {
    pub(super) fn in_memory() -> Self {
        Self::Memory(Mutex::default())
    }

    pub(super) fn add(&self, page: Page) -> Result<PageId> {
        match self {
            Self::Memory(pages) => {
                let mut pages = lock(pages);
                pages.push(page);
                Ok(pages.len() as PageId - 1)
            }
            Self::File(file) => file.add(&page),
        }
    }

    pub(super) fn read(&self, id: PageId) -> Result<Page> {
        match self {
            Self::Memory(pages) => Ok(lock(pages)[id as usize].clone()),
            Self::File(file) => file.read(id),
        }
    }

    pub(super) fn len(&self) -> PageId {
        match self {
            Self::Memory(pages) => lock(pages).len() as PageId,
            Self::File(file) => file.len(),
        }
    }
}

/// Pages of one size. Each follows a quad with its checksum, its length and its largest opacity, so that one which a
/// crash or a failing disk has damaged is never drawn.
pub(super) struct PageFile {
    /// With the number of pages.
    file: Mutex<(File, PageId)>,
    packing: Packing,
    /// The file is deleted from there if it proves to be damaged.
    path: PathBuf,
}

impl PageFile {
    /// The bytes before the first page.
    pub(super) const HEADER_BYTES: u64 = 64;

    pub(super) fn new(file: File, len: PageId, packing: Packing, path: PathBuf) -> Self {
        Self { file: Mutex::new((file, len)), packing, path }
    }

    pub(super) fn offset_of(packing: Packing, id: PageId) -> u64 {
        Self::HEADER_BYTES + u64::from(id) * (size_of::<Quad>() as u64 + packing.page_bytes())
    }

    pub(super) fn len(&self) -> PageId {
        lock(&self.file).1
    }

    pub(super) fn add(&self, page: &Page) -> Result<PageId> {
        let mut quads = [&[[0, page.len as u32, page.max_opacity.to_bits(), 0]], &page.quads[..]].concat();
        quads[0][0] = checksum(&[cast_slice(&quads)]);
        let (file, len) = &mut *lock(&self.file);
        let written = file.seek(SeekFrom::Start(Self::offset_of(self.packing, *len)));
        written.and_then(|_| file.write_all(cast_slice(&quads))).map_err(|error| self.write_error(&error))?;
        *len += 1;
        Ok(*len - 1)
    }

    pub(super) fn write_at(&self, offset: u64, parts: &[&[u8]]) -> Result<()> {
        let (file, _) = &mut *lock(&self.file);
        let written =
            file.seek(SeekFrom::Start(offset)).and_then(|_| parts.iter().try_for_each(|it| file.write_all(it)));
        written.map_err(|error| self.write_error(&error))
    }

    fn write_error(&self, error: &std::io::Error) -> Error {
        let cause = format!(
            "the scene is too large to hold, and its levels of detail cannot be written here: {error}; free some space, \
             or raise --host-memory"
        );
        Error::File { path: crate::io::folder_of(&self.path).into(), cause }
    }

    pub(super) fn read(&self, id: PageId) -> Result<Page> {
        let mut quads = vec![Quad::default(); 1 + self.packing.page_quads()];
        let read = {
            let (file, _) = &mut *lock(&self.file);
            let sought = file.seek(SeekFrom::Start(Self::offset_of(self.packing, id)));
            sought.and_then(|_| file.read_exact(cast_slice_mut(&mut quads)))
        };
        if read.is_err() || std::mem::take(&mut quads[0][0]) != checksum(&[cast_slice(&quads)]) {
            _ = std::fs::remove_file(&self.path);
            let cause = "this copy of the scene's levels of detail is damaged, and was discarded; open the scene again";
            return Err(Error::File { path: self.path.clone(), cause: cause.into() });
        }
        let [_, len, max_opacity, _] = quads.remove(0);
        Ok(Page { packing: self.packing, len: len as usize, max_opacity: f32::from_bits(max_opacity), quads })
    }
}
