//! Where a command's pictures go: one file, or a folder with a file for each camera.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::io::{self, Drafts};
use crate::{Camera, Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    Png,
    Npy,
}

impl Format {
    pub(super) const ALL: &[Self] = &[Self::Png, Self::Npy];

    fn extension(self) -> &'static str {
        match self {
            Self::Png => ".png",
            Self::Npy => ".npy",
        }
    }

    fn of(path: &Path) -> Option<Self> {
        // Path ignores a final slash, which the file system does not.
        let name = path.to_string_lossy().to_ascii_lowercase();
        Self::ALL.iter().copied().find(|format| name.ends_with(format.extension()))
    }
}

pub(super) struct Output {
    path: PathBuf,
    pub(super) format: Format,
    /// For a folder: where its files wait until all are written, so that a failure changes nothing in it.
    drafts: Option<TempDir>,
    /// Where each camera's picture ends up.
    files: Vec<PathBuf>,
}

impl Output {
    /// One of `formats`: for a folder, the first. It fails now if saving would fail after the slow work.
    pub(super) fn new(path: &Path, formats: &[Format], is_folder: bool) -> Result<Self> {
        let shown = path.display();
        if !is_folder {
            let extensions: Vec<_> = formats.iter().map(|format| format.extension()).collect();
            let format = Format::of(path).filter(|format| formats.contains(format));
            let format = format
                .with_context(|| format!("{shown}: the output's name must end in {}", extensions.join(" or ")))?;
            io::check_writable(path)?;
            return Ok(Self { path: path.into(), format, drafts: None, files: vec![path.into()] });
        }
        let home = match path.is_dir() {
            true => path,
            false if path.exists() || Format::of(path).is_some() => {
                bail!("{shown}: with --camera all, the output must be a folder")
            }
            false => io::folder_of(path),
        };
        ensure!(home.is_dir(), "{shown}: there is no folder {}; create it first", home.display());
        let drafts = Drafts::add(|builder| builder.tempdir_in(home));
        let drafts = drafts.with_context(|| format!("{}: nothing can be written in this folder", home.display()))?;
        Ok(Self { path: path.into(), format: formats[0], drafts: Some(drafts), files: Vec::new() })
    }

    /// In a folder, gives each camera its file.
    pub(super) fn name_after(&mut self, cameras: &[Camera]) -> Result<()> {
        if self.drafts.is_some() {
            let stems = file_stems(&cameras.iter().map(|camera| camera.name.as_str()).collect::<Vec<_>>());
            self.files = stems.into_iter().map(|stem| self.path.join(stem + self.format.extension())).collect();
            self.files.iter().filter(|file| file.exists()).try_for_each(|file| io::check_writable(file))?;
        }
        Ok(())
    }

    /// Where the picture of the camera at this index ends up.
    pub(super) fn file(&self, index: usize) -> &Path {
        &self.files[index]
    }

    /// Has `save` write that picture to the path that it is given. A failure names the file that was asked for.
    pub(super) fn save<T>(&self, index: usize, save: impl FnOnce(&Path) -> crate::Result<T>) -> crate::Result<T> {
        save(&self.draft(index)).map_err(|error| match error {
            Error::File { cause, .. } => Error::File { path: self.files[index].clone(), cause },
            other => other,
        })
    }

    fn draft(&self, index: usize) -> PathBuf {
        match (&self.drafts, self.files[index].file_name()) {
            (Some(drafts), Some(name)) => drafts.path().join(name),
            _ => self.files[index].clone(),
        }
    }

    /// Moves the drafts into place.
    pub(super) fn finish(self) -> Result<()> {
        if self.drafts.is_some() {
            let _uninterrupted = Drafts::lock();
            fs::create_dir_all(&self.path).with_context(|| self.path.display().to_string())?;
            for (index, file) in self.files.iter().enumerate() {
                fs::rename(self.draft(index), file).with_context(|| file.display().to_string())?;
            }
        }
        Ok(())
    }
}

/// Names that are safe and distinct on every file system: the images' own if they can be, else led by the index.
fn file_stems(names: &[&str]) -> Vec<String> {
    let stems: Vec<String> = names.iter().map(|name| safe_stem(name)).collect();
    let mut seen = HashSet::new();
    if stems.iter().map(|stem| stem.to_uppercase()).all(|stem| !is_reserved(&stem) && seen.insert(stem)) {
        return stems;
    }
    let digits = names.len().to_string().len().max(3);
    let numbered = |(index, stem)| format!("{index:0digits$}-{stem}").trim_end_matches('-').to_owned();
    stems.into_iter().enumerate().map(numbered).collect()
}

fn safe_stem(name: &str) -> String {
    /// In bytes. Most file systems take 255.
    const LONGEST: usize = 200;
    let is_image = |extension: &str| image::ImageFormat::from_extension(extension).is_some();
    let stem = name.rsplit_once('.').filter(|(_, extension)| is_image(extension)).map_or(name, |(stem, _)| stem);
    let stem = stem.replace(|letter: char| !letter.is_alphanumeric() && !"-.".contains(letter), "_");
    stem[..stem.floor_char_boundary(LONGEST)].trim_start_matches(['.', '-']).into()
}

/// Whether a name in upper case is empty, or one that Windows takes for a device.
fn is_reserved(stem: &str) -> bool {
    let first = stem.split('.').next().unwrap_or_default();
    let port = first.strip_suffix(char::is_numeric);
    matches!(first, "" | "CON" | "PRN" | "AUX" | "NUL") || matches!(port, Some("COM" | "LPT"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_names_are_safe_and_distinct() {
        assert_eq!(file_stems(&["0001.JPG", "frame.7", "../up/é:.png"]), ["0001", "frame.7", "_up_é_"]);
        assert_eq!(file_stems(&["a.jpg", "A.png"]), ["000-a", "001-A"]);
        assert_eq!(file_stems(&["", "..", "b"]), ["000", "001", "002-b"]);
        assert_eq!(file_stems(&["com1.x"]), ["000-com1.x"]);
        assert_eq!(file_stems(&[&"€語".repeat(99)])[0].len(), 200);
    }
}
