//! The options that all commands share, checked once, and the steps that they all begin with.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::args::{Background, PictureArgs, Viewpoint};
use super::terminal;
use crate::io::{self, Loaded};
use crate::{Camera, Gpu, GpuOptions, GpuScene, Options};

pub(super) struct Job {
    pub(super) scene: PathBuf,
    pub(super) viewpoint: Viewpoint,
    pub(super) options: Options,
    pub(super) range: Option<RangeInclusive<f32>>,
    pub(super) gpu: GpuOptions,
}

impl Job {
    pub(super) fn new(scene: PathBuf, args: PictureArgs) -> Result<Self> {
        let defaults = Options::default();
        let options = Options {
            hidden: None,
            order: args.order,
            sort_key: args.sort_key,
            footprint: args.footprint,
            view: args.show,
            alpha_threshold: args.alpha_threshold.unwrap_or(defaults.alpha_threshold),
            alpha_cap: args.alpha_cap,
            filter: args.filter,
            near: args.near,
            antialiased: args.antialiased,
            sh_degree: args.sh_degree,
            hardness: args.hardness,
            background: if let Some(Background::Color(color)) = args.background { color } else { defaults.background },
            transparent: args.background == Some(Background::Transparent),
            mask: args.mask.as_deref().map(io::read_mask).transpose()?.map(Arc::new),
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

    /// The cameras to draw, once it is known that the options suit each.
    pub(super) fn cameras(&self, loaded: &Loaded) -> Result<Vec<Camera>> {
        let cameras = self.viewpoint.cameras(loaded)?;
        for (index, camera) in cameras.iter().enumerate() {
            let resolved = self.options.resolve(camera, loaded.scene.traits());
            if cameras.len() > 1 {
                resolved.with_context(|| format!("camera {index}"))?
            } else {
                resolved?
            };
        }
        Ok(cameras)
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
