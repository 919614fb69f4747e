//! The options that all commands share, checked once, and the steps that they all begin with.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::args::{PictureArgs, Viewpoint};
use super::terminal;
use crate::io::{self, Loaded};
use crate::{Gpu, GpuOptions, GpuScene, Options};

pub(super) struct Job {
    pub(super) scene: PathBuf,
    pub(super) viewpoint: Viewpoint,
    pub(super) options: Options,
    pub(super) range: Option<f32>,
    pub(super) gpu: GpuOptions,
}

impl Job {
    pub(super) fn new(scene: PathBuf, args: PictureArgs) -> Result<Self> {
        let defaults = Options::default();
        let options = Options {
            order: args.order,
            view: args.show,
            alpha_threshold: args.alpha_threshold.unwrap_or(defaults.alpha_threshold),
            alpha_cap: args.alpha_cap,
            filter: args.filter,
            near: args.near,
            antialiased: args.antialiased,
            sh_degree: args.sh_degree,
            background: args.background.map_or(defaults.background, |color| color.as_vec3().into()),
        };
        options.validate()?;
        let gpu = GpuOptions { adapter: args.adapter, portable: args.portable, ..GpuOptions::default() };
        Ok(Self { scene, viewpoint: args.viewpoint, options, range: args.range, gpu })
    }

    /// Loads the scene and its cameras, and tells the user of any warnings.
    pub(super) fn load(&self) -> Result<Loaded> {
        let cameras = self.viewpoint.read_cameras()?;
        let mut loaded = terminal::watch_loading(|progress| io::load(&self.scene, progress))?;
        self.viewpoint.apply(cameras, &mut loaded);
        loaded.warnings.iter().for_each(|warning| terminal::warn(warning));
        Ok(loaded)
    }

    /// Opens the GPU and moves the scene to it.
    pub(super) fn upload(&self, loaded: Loaded) -> Result<(Gpu, GpuScene)> {
        let gpu = self.open_gpu()?;
        let scene = self.upload_to(&gpu, &loaded)?;
        Ok((gpu, scene))
    }

    pub(super) fn open_gpu(&self) -> Result<Gpu> {
        let gpu = Gpu::new(&self.gpu)?;
        gpu.warning().inspect(|warning| terminal::warn(warning));
        Ok(gpu)
    }

    pub(super) fn upload_to(&self, gpu: &Gpu, loaded: &Loaded) -> Result<GpuScene> {
        GpuScene::upload(gpu, &loaded.scene).with_context(|| self.scene.display().to_string())
    }
}

/// Which of `extensions` the output has. It fails now if saving would fail after the slow work.
pub(super) fn check_output(path: &Path, extensions: &[&'static str]) -> Result<&'static str> {
    // Path ignores a final slash, which the file system does not.
    let name = path.to_string_lossy().to_ascii_lowercase();
    let extension = extensions.iter().find(|&extension| name.ends_with(extension));
    let extension = extension
        .with_context(|| format!("{}: the output's name must end in {}", path.display(), extensions.join(" or ")))?;
    io::check_writable(path)?;
    Ok(extension)
}
