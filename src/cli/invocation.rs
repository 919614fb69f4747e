//! The options that all commands share, checked once, and the steps that they all begin with.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use indicatif::HumanCount;

use super::args::{Background, PathChoice, PictureArgs, Viewpoint};
use super::terminal::{self, Report};
use crate::detail::{LevelSource, Limits, Opened, Opening};
use crate::document::{Document, Edit};
use crate::io::{self, LoadOptions, Loaded};
use crate::render::check_picture_size;
use crate::view_file::{SavedComparison, ViewFile};
use crate::{Camera, Gpu, GpuOptions, GpuScene, IndexSet, Options, Scene, SplatBudget};

pub(super) struct Invocation {
    pub(super) scene: PathBuf,
    pub(super) loading: LoadOptions,
    pub(super) viewpoint: Viewpoint,
    /// All but the hidden splats, which the document adds.
    pub(super) options: Options,
    pub(super) hidden: Option<Arc<IndexSet>>,
    pub(super) range: Option<RangeInclusive<f32>>,
    pub(super) supersample: u32,
    /// A view file's. Only the window shows it.
    pub(super) comparison: Option<SavedComparison>,
    pub(super) gpu: GpuOptions,
    pub(super) limits: Limits,
    /// The files that the options were read from.
    pub(super) option_files: Vec<PathBuf>,
}

/// What a command that draws begins with.
pub(super) struct Start {
    pub(super) gpu: Gpu,
    pub(super) loaded: Loaded,
    pub(super) source: LevelSource,
    pub(super) cameras: Vec<Camera>,
    /// With the hidden splats.
    pub(super) options: Options,
}

/// The files that a command read, which it names beside its result.
pub(super) struct InputFiles {
    scene: Option<String>,
    cameras: Option<String>,
}

impl InputFiles {
    pub(super) fn of(loaded: &Loaded) -> Self {
        let files = [loaded.file.as_deref(), loaded.cameras_file()];
        let [scene, cameras] = files.map(|file| Some(file?.to_string_lossy().into_owned()));
        Self { scene, cameras }
    }

    pub(super) fn prepend_to(self, mut report: Report) -> Report {
        (report.json["file"], report.json["cameras_file"]) = (self.scene.clone().into(), self.cameras.clone().into());
        let cameras = self.cameras.map(|file| ("camera file", file));
        report.lines.splice(..0, [("scene", self.scene.unwrap_or(io::DEMO.into()))].into_iter().chain(cameras));
        report
    }
}

impl Invocation {
    pub(super) fn new(scene: PathBuf, args: PictureArgs) -> Result<Self> {
        Self::with_default_scene(Some(scene), args)
    }

    /// The default is the view's scene, or else the demo.
    pub(super) fn with_default_scene(mut scene: Option<PathBuf>, mut args: PictureArgs) -> Result<Self> {
        let opened_view = scene.take_if(|path| args.view.is_none() && ViewFile::is_at(path));
        args.view = args.view.or(opened_view.clone());
        let mut comparison = None;
        let (mut viewpoint, mut saved, mut saved_range) = (args.viewpoint, Options::default(), None);
        if let Some(view) = args.view.as_deref().map(ViewFile::read).transpose()? {
            if let (None, Some(named)) = (&scene, &view.scene) {
                scene = Some(named.local()?.into());
            }
            let file_of = |scene: &Path| io::scene_file(scene).ok().flatten().unwrap_or_default();
            let is_own_scene = view
                .scene
                .as_ref()
                .zip(scene.as_ref())
                .is_some_and(|(it, scene)| it.is(scene) || it.is(&file_of(scene)));
            args.level = args.level.or(view.level.filter(|_| is_own_scene));
            let ViewFile { camera, options, range, .. } = view;
            comparison = view.comparison;
            // A range means nothing to another view.
            saved_range = range.filter(|_| args.overrides.show.is_none_or(|show| show == options.view));
            (viewpoint.saved, saved) = (Some(camera), options);
        }
        if let (None, Some(view)) = (&scene, opened_view) {
            anyhow::bail!("{}: this view names no scene; give the scene, and this file as --view", view.display());
        }
        let scene = scene.unwrap_or(io::DEMO.into());
        let mask = match (&args.mask, args.skip_tiles.zip(viewpoint.size)) {
            (Some(image), _) => Some(io::read_mask(image)?),
            (None, tiles) => tiles.map(|(tiles, size)| tiles.to_mask(size)).transpose()?,
        };
        let listed = args.without.as_deref().map(io::read_indices).transpose()?;
        let typed = args.hide.map(|runs| IndexSet::from_iter(runs.indices()));
        let mut lists = typed.into_iter().chain(listed).chain(saved.hidden.map(Arc::unwrap_or_clone));
        let hidden = lists.next().map(|first| lists.try_fold(first, |all, more| all.union(&more))).transpose()?;
        let mut options = Options { mask: mask.map(Arc::new).or(saved.mask), hidden: None, ..saved };
        options = args.overrides.over(options);
        match args.background {
            Some(Background::Color(color)) => (options.background, options.transparent) = (Some(color), false),
            Some(Background::Transparent) => options.transparent = true,
            None => {}
        }
        options.validate()?;
        let gpu = args.gpu.into();
        let loading = LoadOptions { level: args.level, cameras: viewpoint.cameras.clone() };
        let path_file = if let Some(PathChoice::File(file)) = &viewpoint.path { Some(file.clone()) } else { None };
        if let Some((path, warning)) = path_file.as_deref().map(io::read_path).transpose()? {
            let has_both = path.is_baked() && viewpoint.fps.and(viewpoint.seconds).is_some();
            let unused = has_both.then(|| "this path has its own frames, so --fps decides its length".into());
            warning.into_iter().chain(unused).for_each(|warning| terminal::warn(&warning));
            viewpoint.read_path = Some(path);
        }
        let option_files = [args.view, args.mask, args.without, path_file].into_iter().flatten().collect();
        let (hidden, range) = (hidden.map(Arc::new), args.range.or(saved_range));
        let (limits, supersample) = (args.memory.into(), args.supersample);
        Ok(Self {
            scene,
            loading,
            viewpoint,
            options,
            hidden,
            range,
            supersample,
            comparison,
            gpu,
            limits,
            option_files,
        })
    }

    /// What the options ask of the scene's document.
    pub(super) fn edits(&self) -> Vec<Edit> {
        self.hidden.clone().map(Edit::Hide).into_iter().chain([Edit::SetUp(self.viewpoint.up)]).collect()
    }

    /// Loads the scene and its cameras within the limits. Returns the options that draw the edited scene too.
    pub(super) fn open(&self) -> Result<(Opened, Options)> {
        let wants_levels = matches!(self.options.budget, Some(SplatBudget::AtMost(_)));
        let mut opened = terminal::watch("Loading", |progress| {
            Opening { options: &self.loading, limits: &self.limits, wants_levels, on_preview: None, progress }
                .open(&self.scene)
        })?;
        let options = self.apply_to(&mut opened.loaded)?;
        Ok((opened, options))
    }

    /// Prints the scene's warnings, and returns the options that draw it as it is edited.
    pub(super) fn apply_to(&self, loaded: &mut Loaded) -> Result<Options> {
        self.viewpoint.apply(loaded);
        let document = Document::new(&loaded.scene, &self.edits()).with_context(|| self.scene.display().to_string())?;
        let sort_from = self.viewpoint.sort_pose(loaded)?.or(self.options.sort_from);
        let options = Options { sort_from, ..document.options(&self.options) };
        loaded.warnings.iter().for_each(|warning| terminal::warn(warning));
        Ok(options)
    }

    /// Opens the GPU, loads the scene, and checks that each camera can be drawn with the options.
    pub(super) fn start(&self) -> Result<Start> {
        self.start_with(Viewpoint::cameras)
    }

    pub(super) fn start_with(&self, cameras: fn(&Viewpoint, &Loaded) -> crate::Result<Vec<Camera>>) -> Result<Start> {
        let gpu = self.open_gpu()?;
        let (Opened { loaded, source }, options) = self.open()?;
        let cameras = cameras(&self.viewpoint, &loaded)?;
        for (index, camera) in cameras.iter().enumerate() {
            let checked =
                check_picture_size([camera.width, camera.height].map(|side| side.saturating_mul(self.supersample)))
                    .and(options.resolve(camera, loaded.scene.properties()));
            if cameras.len() > 1 {
                checked.with_context(|| format!("camera {index}"))?
            } else {
                checked?
            };
        }
        Ok(Start { gpu, loaded, source, cameras, options })
    }

    /// The line that says so, if figures were taken under a budget.
    pub(super) fn budget_line(&self) -> Option<(&'static str, String)> {
        let limit = SplatBudget::below(self.options.budget, u64::MAX)?;
        Some(("detail", format!("at most {} splats in each picture", HumanCount(limit))))
    }

    /// Inspection names the splats of the file, which merged ones are not.
    pub(super) fn at_full_detail(mut self) -> Self {
        if let Some(SplatBudget::AtMost(_)) = self.options.budget.take() {
            terminal::warn("the budget is left out, since splats are inspected at full detail");
        }
        self.without_supersampling()
    }

    /// For what measures the pixels that are drawn.
    pub(super) fn without_supersampling(mut self) -> Self {
        if std::mem::replace(&mut self.supersample, 1) > 1 {
            terminal::warn("--supersample is left out of this measurement; give a larger --size");
        }
        self
    }

    /// Fails at once on a size that is too large.
    pub(super) fn open_gpu(&self) -> Result<Gpu> {
        let gpu = Gpu::new(&self.gpu)?;
        let Viewpoint { size, width, .. } = self.viewpoint;
        if let Some(size) = size.or(width.and(self.viewpoint.chosen_size())) {
            check_picture_size(size)?;
        }
        Ok(gpu)
    }

    /// Moves a scene to the GPU, as far as `options` use it and it fits.
    pub(super) fn upload(
        &self,
        gpu: &Gpu,
        scene: impl Into<Arc<Scene>>,
        source: &LevelSource,
        options: &Options,
    ) -> Result<Arc<GpuScene>> {
        let place =
            |progress: &_| GpuScene::place(gpu, scene.into(), source, options, self.limits.gpu_memory, progress);
        Ok(terminal::watch("Building levels of detail", place)?.into())
    }
}

/// The line that says so, if a picture has less than full detail.
pub(super) fn budget_line(drawn: u64, scene: &GpuScene) -> Option<(&'static str, String)> {
    let (drawn, all) = (HumanCount(drawn), HumanCount(scene.len() as u64));
    (drawn.0 < all.0).then(|| ("detail", format!("{drawn} splats were drawn for the scene's {all}")))
}
