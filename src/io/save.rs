//! Writes files atomically.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use tempfile::NamedTempFile;

use super::{TempFiles, folder_of, with_path};
use crate::Result;

/// Fails if nothing can be saved at `path`, so that it is known before the slow work.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    with_path(path, || Draft::of(path).map(drop))
}

/// Whether writing to one path would replace the file at the other.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// The file whose lock stands for `path`, which itself is replaced when it is saved. It is not truncated, since Windows
/// may refuse that while another process holds the lock.
pub(crate) fn open_lock_file(path: &Path) -> std::io::Result<fs::File> {
    fs::File::options().write(true).create(true).truncate(false).open(path.with_extension("lock"))
}

/// Calls `save` with the first of `name(1)`, `name(2)` and so on that is free. Returns that path.
pub(crate) fn save_under_new_name(
    name: impl Fn(u64) -> PathBuf,
    save: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let mut number = 0;
    let path = loop {
        number += 1;
        let path = name(number);
        // Creating the file claims the name, even against another window.
        match fs::File::create_new(&path) {
            Ok(_) => break path,
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(crate::Error::File { path, cause: error.to_string() }),
        }
    };
    save(&path).inspect_err(|_| drop(fs::remove_file(&path)))?;
    Ok(path)
}

/// Replaces the file only once `write` has succeeded.
pub(crate) fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>) -> Result<()> {
    with_path(path, || {
        let draft = Draft::of(path)?;
        draft.write(write)?;
        draft.commit()
    })
}

/// A temporary file that is to replace another.
pub(super) struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// A link is followed, and a file keeps its permissions.
    pub(super) fn of(path: &Path) -> anyhow::Result<Self> {
        Self::with_ending(path, "")
    }

    /// The same, for a file that is read back, in a format that only its name tells.
    pub(super) fn with_ending(path: &Path, ending: &str) -> anyhow::Result<Self> {
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let existing = fs::metadata(&target).ok();
        if let Some(existing) = &existing {
            ensure!(existing.is_file(), "this is a folder or a device; name a file");
            ensure!(!existing.permissions().readonly(), "the file is read-only; choose another name");
        }
        let folder = folder_of(&target);
        ensure!(folder.is_dir(), "there is no folder {}; create it first", folder.display());
        // Created like any other file: a temporary one would be readable by its owner alone.
        let file =
            TempFiles::add(|builder| builder.clone().suffix(ending).make_in(folder, |path| fs::File::create_new(path)))
                .context("nothing can be written in this folder")?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        Ok(Self { file, target })
    }

    pub(super) fn path(&self) -> &Path {
        self.file.path()
    }

    pub(super) fn write<T>(&self, write: impl FnOnce(&mut dyn Write) -> anyhow::Result<T>) -> anyhow::Result<T> {
        let mut out = BufWriter::new(self.file.as_file());
        let result = write(&mut out)?;
        out.into_inner().map_err(|error| error.into_error())?;
        Ok(result)
    }

    pub(super) fn commit(self) -> anyhow::Result<()> {
        self.file.as_file().sync_all()?;
        let _lock = TempFiles::lock();
        self.file.persist(self.target).map_err(|error| error.error)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kept.png");
        fs::write(&path, "old").unwrap();
        let failure = save(&path, |out| {
            out.write_all(&[0; 100_000])?;
            anyhow::bail!("the disk is full")
        });
        assert!(failure.unwrap_err().to_string().ends_with("kept.png: the disk is full"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn a_png_holds_its_pixels_and_has_ordinary_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let (path, ordinary) = (folder.path().join("new.png"), folder.path().join("ordinary"));
        crate::io::save_png(&path, [2, 1], &[1, 2, 3, 4, 5, 6]).unwrap();
        fs::write(&ordinary, "").unwrap();
        assert_eq!(image::open(&path).unwrap().as_bytes(), [1, 2, 3, 4, 5, 6]);
        assert_eq!(path.metadata().unwrap().permissions(), ordinary.metadata().unwrap().permissions());
    }
}
