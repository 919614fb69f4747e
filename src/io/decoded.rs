//! The input and the output of a scene reader.

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Progress;
use super::overflow::{Overflow, Sampler};
use crate::{Camera, Scene, Splat};

/// The number of splats between progress reports.
const SPLATS_PER_REPORT: usize = 1 << 14;

pub(super) struct Request<'a> {
    pub(super) level: Option<u32>,
    /// Whether to keep what a [`Scene`] rounds or clamps.
    pub(super) originals: bool,
    /// Whether only a part of the scene is wanted, quickly.
    pub(super) is_preview: bool,
    pub(super) overflow: Option<&'a Overflow>,
    pub(super) progress: &'a Progress,
    /// The fraction of the total work that reading takes.
    pub(super) progress_weight: f32,
}

impl<'a> Request<'a> {
    /// A scene with fewer splats is read too quickly to need a preview.
    pub(super) const PREVIEW_ABOVE: u64 = 1 << 20;

    pub(super) fn for_drawing(options: &LoadOptions, progress: &'a Progress) -> Self {
        Self {
            level: options.level,
            originals: false,
            is_preview: false,
            overflow: None,
            progress,
            progress_weight: 1.0,
        }
    }

    pub(super) fn for_converting(options: &LoadOptions, originals: bool, progress: &'a Progress) -> Self {
        Self { originals, ..Self::for_drawing(options, progress) }
    }

    /// For a scene embedded in the one being read. It can be cancelled, but does not advance the progress.
    pub(super) fn for_embedded_scene(&self) -> Self {
        Self { progress_weight: 0.0, overflow: None, ..*self }
    }

    /// Records the fraction of the reading that is done, and fails if it was cancelled.
    pub(super) fn report(&self, fraction: f32) -> crate::Result<()> {
        self.progress.advance(fraction * self.progress_weight)
    }

    /// Like [`Request::report`], and cheap enough to call for every splat.
    pub(super) fn report_progress(&self, index: usize, count: usize) -> crate::Result<()> {
        if index.is_multiple_of(SPLATS_PER_REPORT) { self.report(index as f32 / count.max(1) as f32) } else { Ok(()) }
    }
}

/// The direction that points up, and how it is known.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Up {
    pub(super) direction: DVec3,
    pub(super) reason: Cow<'static, str>,
    pub(super) source: UpSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum UpSource {
    /// The format's usual up. Any other source overrides it.
    Convention,
    /// Found from the scene or its files.
    Detected,
    /// Chosen by the user. It overrides even the cameras.
    Chosen,
}

impl Up {
    /// Trainers keep the frame of their COLMAP model, in which +Y mostly points down.
    pub(super) const DEFAULT: Self = Self::convention(DVec3::NEG_Y, "the convention of trainers");

    pub(super) const fn new(direction: DVec3, reason: &'static str) -> Self {
        Self { direction, reason: Cow::Borrowed(reason), source: UpSource::Detected }
    }

    pub(super) const fn convention(direction: DVec3, reason: &'static str) -> Self {
        Self { direction, reason: Cow::Borrowed(reason), source: UpSource::Convention }
    }

    pub(super) fn is_chosen(&self) -> bool {
        self.source == UpSource::Chosen
    }

    pub(super) const fn chosen(direction: DVec3) -> Self {
        Self { direction, reason: Cow::Borrowed("a choice that was saved in the file"), source: UpSource::Chosen }
    }
}

/// A file's metadata.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Metadata {
    /// The format's name and version.
    pub(super) format: String,
    /// A detail of the format, such as the byte order.
    pub(super) variant: Option<String>,
    /// Where the antialiasing mode came from.
    pub(super) antialiased_from: Option<String>,
    /// Whether the file gave the filter's size, and the background.
    pub(super) has_filter: bool,
    pub(super) has_background: bool,
    /// Whether the scene has settings that other programs would not learn from a copy of its file.
    pub(super) has_external_settings: bool,
    /// The cameras that came inside the file.
    #[serde(skip)]
    pub(super) cameras: Vec<Camera>,
    pub(super) up: Up,
    pub(super) level: u32,
    pub(super) levels: u32,
    /// The unrecognised comments.
    pub(super) comments: Vec<String>,
    /// The names of data in the file that is not used.
    pub(super) unread: Vec<String>,
    /// What was inferred from the file, and from which evidence.
    pub(super) inferred: Vec<String>,
    pub(super) warnings: Vec<String>,
    /// The images that were read beside the scene's file.
    pub(super) other_files: Vec<PathBuf>,
    /// How the trainer transformed the scene from its dataset's frame, if it is known to have done so.
    pub(super) moved_in_training: Option<String>,
}

/// Each splat's values before a [`Scene`] rounds or clamps them.
#[derive(Default)]
pub(super) struct Originals {
    opacities: Vec<f32>,
    sh: Vec<f32>,
}

impl Originals {
    /// `scene.splats()[index]` and its coefficients, at the highest precision that was kept.
    pub(super) fn restore(originals: Option<&Self>, scene: &Scene, index: usize, sh: &mut Vec<f32>) -> Splat {
        let mut splat = scene.splats()[index];
        sh.clear();
        if let Some(originals) = originals {
            splat.opacity = originals.opacities[index];
            sh.extend(&originals.sh[index * scene.sh_len()..][..scene.sh_len()]);
        } else {
            sh.extend(scene.sh(index).iter().map(|value| value.to_f32()));
        }
        splat
    }

    pub(super) fn has_opacity_above_one(&self) -> bool {
        self.opacities.iter().any(|&opacity| opacity > 1.0)
    }
}

pub(crate) struct Decoded {
    pub(crate) scene: Scene,
    pub(super) metadata: Metadata,
    /// The number of splats whose opacity is above 1.
    pub(super) opacities_above_one: usize,
    pub(super) originals: Option<Originals>,
    sampler: Option<Sampler>,
    is_preview: bool,
}

impl Decoded {
    /// An empty scene, to push splats to.
    pub(super) fn new(format: &str, sh_degree: u32, request: &Request) -> Result<Self> {
        let empty = Self::of(Scene::new(sh_degree)?, format);
        Ok(Self {
            originals: request.originals.then(Originals::default),
            sampler: request.overflow.map(|overflow| Sampler::new(overflow.clone(), sh_degree)),
            is_preview: request.is_preview,
            ..empty
        })
    }

    pub(super) fn of(scene: Scene, format: &str) -> Self {
        let metadata = Metadata {
            format: format.into(),
            variant: None,
            antialiased_from: None,
            has_filter: false,
            has_background: false,
            has_external_settings: false,
            cameras: Vec::new(),
            up: Up::DEFAULT,
            level: 0,
            levels: 1,
            comments: Vec::new(),
            unread: Vec::new(),
            inferred: Vec::new(),
            warnings: Vec::new(),
            other_files: Vec::new(),
            moved_in_training: None,
        };
        Self { scene, metadata, opacities_above_one: 0, originals: None, sampler: None, is_preview: false }
    }

    /// Sends the last splats to the request's overflow, if the scene was too large.
    pub(super) fn finish(&mut self) {
        self.sampler.take().into_iter().for_each(|sampler| sampler.finish(&mut self.scene));
    }

    /// The files that were read beside the scene's own.
    pub(crate) fn other_files(&self) -> &[PathBuf] {
        &self.metadata.other_files
    }

    pub(super) fn warn(&mut self, warning: impl Into<String>) {
        self.metadata.warnings.push(warning.into());
    }

    pub(super) fn infer(&mut self, conclusion: impl Into<String>) {
        self.metadata.inferred.push(conclusion.into());
    }

    pub(super) fn warn_of_trailing_bytes(&mut self, bytes: u64) {
        if bytes > 0 {
            self.warn(format!("{bytes} bytes after the end of the scene were ignored"));
        }
    }

    pub(super) fn set_antialiased(&mut self, antialiased: bool, by: impl Into<String>) {
        self.scene.antialiased = antialiased;
        self.metadata.antialiased_from = Some(by.into());
    }

    /// Makes the splats 2D Gaussians. It must come before any is pushed.
    pub(super) fn set_flat(&mut self, by: &str) {
        if !std::mem::replace(&mut self.scene.flat, true) {
            self.infer(format!("2D Gaussians, from {by}"));
        }
        self.set_default_filter(Scene::FLAT_FILTER);
    }

    /// Sets the default filter for this kind of scene, unless the file gave one.
    pub(super) fn set_default_filter(&mut self, filter: f32) {
        if !self.metadata.has_filter {
            self.scene.filter = filter;
        }
    }

    pub(super) fn set_filter(&mut self, filter: f32) {
        (self.scene.filter, self.metadata.has_filter) = (filter, true);
    }

    pub(super) fn set_background(&mut self, color: [f32; 3], by: &str) {
        (self.scene.background, self.metadata.has_background) = (color, true);
        self.infer(format!("the background {}, from {by}", color.map(|channel| channel.to_string()).join(",")));
    }

    /// Reserves memory for `count` more splats. Check first that the file holds that many.
    pub(super) fn reserve(&mut self, count: u64) -> Result<()> {
        let total = count.saturating_add(self.scene.len_with_dropped() as u64);
        ensure!(total <= u32::MAX.into(), "{total} splats are more than the limit of {}", u32::MAX);
        if self.is_preview || self.sampler.as_mut().is_some_and(|sampler| sampler.expect(total)) {
            return Ok(());
        }
        let reserved = self.scene.reserve(count as usize).and_then(|()| match &mut self.originals {
            Some(originals) => originals.sh.try_reserve_exact(count as usize * self.scene.sh_len()),
            None => Ok(()),
        });
        reserved.ok().with_context(|| format!("there is not enough memory for {total} splats"))
    }

    /// As [`Scene::push`].
    pub(super) fn push(&mut self, mut splat: Splat, sh: &[f32]) {
        if self.scene.flat {
            splat.scale.z = 0.0;
        }
        self.opacities_above_one += usize::from(splat.opacity > 1.0);
        self.scene.push(splat, sh);
        if let Some(sampler) = &mut self.sampler {
            sampler.after_push(&mut self.scene);
        }
        let kept = self.scene.splats().len();
        if let Some(originals) = self.originals.as_mut().filter(|originals| originals.opacities.len() < kept) {
            originals.opacities.push(splat.opacity.clamp(0.0, f32::MAX));
            originals.sh.extend(sh);
            originals.sh.resize(kept * self.scene.sh_len(), 0.0);
        }
    }
}

/// Refuses a count that a compressed file of this size could only reach with repeated data. Real files take at
/// least 8 bytes a splat.
pub(super) fn check_expansion(splats: u64, file_bytes: u64) -> Result<()> {
    const ALWAYS_ALLOWED: u64 = 1 << 22;
    const SPLATS_PER_BYTE: u64 = 8;
    let limit = file_bytes.saturating_mul(SPLATS_PER_BYTE).saturating_add(ALWAYS_ALLOWED);
    ensure!(
        splats <= limit,
        "{splats} splats are over the limit of {limit} for {file_bytes} bytes; the scene is cut short or damaged"
    );
    Ok(())
}

/// What to load.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadOptions {
    /// The level of detail of a streamed scene, where 0 is the finest. Without one, the finest that has splats.
    pub level: Option<u32>,
    /// A file or a folder for [`read_cameras`](super::read_cameras), in place of those beside the scene. One of them must see the scene.
    pub cameras: Option<PathBuf>,
}
