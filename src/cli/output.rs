//! Where a command's pictures go: one file, a folder with a file for each camera, or a video.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use image::RgbaImage;
use tempfile::TempDir;

use super::invocation::Invocation;
use super::protection::Protected;
use crate::Error;
use crate::camera_path::CameraPath;
use crate::io::{self, Progress, TempFiles, Video};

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
    temp_folder: Option<TempDir>,
    /// Where each camera's picture ends up.
    files: Vec<PathBuf>,
    video: Option<Video>,
}

impl Output {
    /// One of `formats`: for a folder, the first. It fails now if saving would fail after the slow work.
    pub(super) fn new(path: &Path, formats: &[Format], invocation: &Invocation) -> Result<Self> {
        let (shown, is_folder) = (path.display(), invocation.viewpoint.wants_all());
        let file =
            |format, video| Self { path: path.into(), format, temp_folder: None, files: vec![path.into()], video };
        if Video::is_named(path) && !path.is_dir() {
            ensure!(invocation.viewpoint.path.is_some(), "{shown}: a video needs --path, such as --path orbit");
            ensure!(formats.contains(&Format::Png), "{shown}: a video cannot hold raw values; name a folder");
            return Ok(file(Format::Png, Some(Video::new(path, CameraPath::DEFAULT_FPS)?)));
        }
        if !is_folder {
            let extensions: Vec<_> = formats.iter().map(|format| format.extension()).collect();
            let format = Format::of(path).filter(|format| formats.contains(format));
            let format = format
                .with_context(|| format!("{shown}: the output's name must end in {}", extensions.join(" or ")))?;
            io::check_writable(path)?;
            return Ok(file(format, None));
        }
        let parent = match path.is_dir() {
            true => path,
            false if path.exists() || Format::of(path).is_some() => {
                ensure!(
                    invocation.viewpoint.path.is_none(),
                    "{shown}: a path's frames go to a .mp4, .webm or .gif, or to a folder; --camera N draws one of them"
                );
                bail!("{shown}: with --camera all, the output must be a folder")
            }
            false => io::folder_of(path),
        };
        ensure!(parent.is_dir(), "{shown}: there is no folder {}; create it first", parent.display());
        let temp_folder = TempFiles::add(|builder| builder.tempdir_in(parent));
        let temp_folder =
            temp_folder.with_context(|| format!("{}: nothing can be written in this folder", parent.display()))?;
        Ok(Self {
            path: path.into(),
            format: formats[0],
            temp_folder: Some(temp_folder),
            files: Vec::new(),
            video: None,
        })
    }

    pub(super) fn is_video(&self) -> bool {
        self.video.is_some()
    }

    pub(super) fn set_fps(&mut self, fps: f64) {
        self.video.iter_mut().for_each(|video| video.set_fps(fps));
    }

    /// In a folder, gives each picture its file. Fails if any file would do harm where it is to go.
    pub(super) fn assign_names(
        &mut self,
        stems: impl IntoIterator<Item = String>,
        protected: &Protected,
    ) -> Result<()> {
        let is_folder = self.temp_folder.is_some();
        if is_folder {
            self.files = stems.into_iter().map(|stem| self.path.join(stem + self.format.extension())).collect();
            self.files.iter().filter(|file| file.exists()).try_for_each(|file| io::check_writable(file))?;
        }
        protected.check(&self.files, is_folder)
    }

    /// Where the picture of the camera at this index ends up.
    pub(super) fn file(&self, index: usize) -> &Path {
        &self.files[if self.is_video() { 0 } else { index }]
    }

    /// Saves R, G, B bytes as the next frame, or as a PNG.
    pub(super) fn save_rgb8(&mut self, index: usize, size: [u32; 2], rgb8: &[u8]) -> crate::Result<()> {
        match &mut self.video {
            Some(video) => video.write(size, rgb8),
            None => self.save(index, |path| io::save_png(path, size, rgb8)),
        }
    }

    pub(super) fn save_image(&mut self, index: usize, image: &RgbaImage, has_alpha: bool) -> crate::Result<()> {
        match &mut self.video {
            Some(video) => video.write(image.dimensions().into(), image),
            None => self.save(index, |path| io::save_image(path, image, has_alpha)),
        }
    }

    /// Calls `save` with the path to write that picture to. An error names the final file.
    pub(super) fn save<T>(&self, index: usize, save: impl FnOnce(&Path) -> crate::Result<T>) -> crate::Result<T> {
        save(&self.temp_path(index)).map_err(|error| match error {
            Error::File { cause, .. } => Error::File { path: self.files[index].clone(), cause },
            other => other,
        })
    }

    fn temp_path(&self, index: usize) -> PathBuf {
        match (&self.temp_folder, self.files[index].file_name()) {
            (Some(temp_folder), Some(name)) => temp_folder.path().join(name),
            _ => self.files[index].clone(),
        }
    }

    /// Renames the temporary files to their final names.
    pub(super) fn finish(mut self) -> Result<()> {
        self.video.take().map(|video| video.finish(&Progress::default())).transpose()?;
        if self.temp_folder.is_some() {
            let _uninterrupted = TempFiles::lock();
            fs::create_dir_all(&self.path).with_context(|| self.path.display().to_string())?;
            for (index, file) in self.files.iter().enumerate() {
                fs::rename(self.temp_path(index), file).with_context(|| file.display().to_string())?;
            }
        }
        Ok(())
    }
}
