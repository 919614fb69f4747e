//! The options that all commands share, checked once, and the steps that they all begin with.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::args::{Background, PictureArgs, Viewpoint};
use super::terminal;
use crate::io::{self, LoadOptions, Loaded};
use crate::view_file::ViewFile;
use crate::view_file::runs::Runs;
use crate::{Camera, Gpu, GpuOptions, GpuScene, Options};

pub(super) struct Job {
    pub(super) scene: PathBuf,
    pub(super) loading: LoadOptions,
    pub(super) viewpoint: Viewpoint,
    pub(super) options: Options,
    pub(super) range: Option<RangeInclusive<f32>>,
    pub(super) gpu: GpuOptions,
}

impl Job {
    pub(super) fn new(scene: PathBuf, args: PictureArgs) -> Result<Self> {
        let (mut viewpoint, mut saved, mut saved_range) = (args.viewpoint, Options::default(), None);
        if let Some(ViewFile { camera, options, range }) = args.view.as_deref().map(ViewFile::read).transpose()? {
            // A range means nothing to another view.
            saved_range = range.filter(|_| args.show.is_none_or(|show| show == options.view));
            (viewpoint.saved, saved) = (Some(camera), options);
        }
        let mask = match (&args.mask, args.skip_tiles.zip(viewpoint.size)) {
            (Some(image), _) => Some(io::read_mask(image)?),
            (None, tiles) => tiles.map(|(tiles, size)| tiles.to_mask(size)).transpose()?,
        };
        let listed = args.without.as_deref().map(io::read_indices).transpose()?;
        let hidden = (args.hide.is_some() || listed.is_some())
            .then(|| args.hide.iter().flat_map(Runs::indices).chain(listed.into_iter().flatten()).collect());
        let options = Options {
            order: args.order.unwrap_or(saved.order),
            sort_key: args.sort_key.or(saved.sort_key),
            footprint: args.footprint.or(saved.footprint),
            view: args.show.unwrap_or(saved.view),
            alpha_threshold: args.alpha_threshold.unwrap_or(saved.alpha_threshold),
            alpha_cap: args.alpha_cap.unwrap_or(saved.alpha_cap),
            filter: args.filter.or(saved.filter),
            near: args.near.or(saved.near),
            antialiased: args.antialiased.or(saved.antialiased),
            sh_degree: args.sh_degree.or(saved.sh_degree),
            hardness: args.hardness.unwrap_or(saved.hardness),
            background: if let Some(Background::Color(color)) = args.background { color } else { saved.background },
            transparent: args.background.map_or(saved.transparent, |background| background == Background::Transparent),
            mask: mask.map(Arc::new).or(saved.mask),
            hidden: hidden.map(Arc::new).or(saved.hidden),
        };
        options.validate()?;
        let gpu = GpuOptions { adapter: args.adapter, portable: args.portable, ..GpuOptions::default() };
        let loading = LoadOptions { level: args.level };
        Ok(Self { scene, loading, viewpoint, options, range: args.range.or(saved_range), gpu })
    }

    /// Loads the scene and its cameras, and tells the user of any warnings.
    pub(super) fn load(&self) -> Result<Loaded> {
        let cameras = self.viewpoint.read_cameras(&self.scene)?;
        let mut loaded = terminal::watch("Loading", |progress| io::load_with(&self.scene, &self.loading, progress))?;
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
        Ok(Gpu::new(&self.gpu)?)
    }

    pub(super) fn upload_to(&self, gpu: &Gpu, loaded: &Loaded) -> Result<GpuScene> {
        GpuScene::upload_up_to(gpu, &loaded.scene, self.options.sh_degree).with_context(|| loaded.name.clone())
    }
}
