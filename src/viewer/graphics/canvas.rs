//! The picture behind the interface, and its statistics. Each step reruns only when its own inputs change.

use std::sync::{Arc, Weak};

use super::frames::Frames;
use crate::analysis::{Reference, Shot};
use crate::detail::Quality;
use crate::render::{Display, Download, Mix, Resolve, ResolveSettings};
use crate::viewer::measurements::Stats;
use crate::viewer::settings::Against;
use crate::viewer::state::State;
use crate::{Frame, Gpu, GpuScene, Heatmap, Options, Result};

pub(in crate::viewer) struct Canvas {
    gpu: Gpu,
    frames: Frames,
    display: Display,
    /// Resolves a single frame for readback. Created on first use.
    plain: Option<Resolve>,
    pub stats: Stats,
    /// The scene that the statistics are of.
    scene: Weak<GpuScene>,
    /// Whether the heatmap's range is to follow the next values that are not all zero.
    needs_fit: bool,
    has_drawn: bool,
    /// The quality that should hold the frame rate, judging by the last frame.
    pub adaptive: Quality,
    /// The scene's length, if that quality can change the budget.
    pub adjustable_len: Option<u64>,
}

impl Canvas {
    pub(in crate::viewer) fn new(gpu: &Gpu, fitted: Option<Heatmap>) -> Self {
        Self {
            gpu: gpu.clone(),
            frames: Frames::new(gpu),
            display: Display::new(gpu),
            plain: None,
            stats: Stats { adapter: gpu.name(), awaits_first_picture: true, fitted, ..Stats::default() },
            scene: Weak::new(),
            needs_fit: false,
            has_drawn: false,
            adaptive: Quality::FULL,
            adjustable_len: None,
        }
    }

    pub(in crate::viewer) fn picture(&self) -> Option<&wgpu::TextureView> {
        self.display.resolve.picture()
    }

    /// Frees the memory of scenes that were closed. The picture stays until there is a whole new one.
    pub(in crate::viewer) fn release_scenes(&mut self) {
        self.frames.release_scenes();
    }

    /// Starts copying the colours of two compared frames to the host.
    pub(in crate::viewer) fn download_frames(&mut self) -> Option<[Download; 2]> {
        let frames: [&Frame; 2] = self.frames.whole()?.0.try_into().ok()?;
        let plain = self.plain.get_or_insert_with(|| Resolve::new(&self.gpu));
        let look = ResolveSettings { mix: Mix::Split(1.0), heatmap: None };
        let [first, second] = frames.map(|frame| Some(Download::of(&self.gpu, &plain.run([frame; 2], look).ok()?)));
        Some([first?, second?])
    }

    pub(in crate::viewer) fn fit_heatmap(&mut self) {
        self.needs_fit = true;
        self.display.invalidate_fit();
    }

    /// Fits the range to the next picture, not to the one on the screen.
    pub(in crate::viewer) fn clear_fit(&mut self) {
        self.release_scenes();
        self.stats.fitted = None;
        self.stats.sides.clear();
    }

    /// Whether a picture was finished since the last call.
    pub(in crate::viewer) fn take_has_drawn(&mut self) -> bool {
        std::mem::take(&mut self.has_drawn)
    }

    pub(in crate::viewer) fn is_drawing(&self) -> bool {
        self.frames.is_drawing()
    }

    /// Whether presenting would only queue up behind the splats, and might block.
    pub(in crate::viewer) fn blocks_gpu(&self) -> bool {
        self.frames.blocks_gpu()
    }

    pub(in crate::viewer) fn is_compiling(&self) -> bool {
        self.frames.is_compiling()
    }

    /// Whether [`Canvas::poll`] has anything to wait for.
    pub(in crate::viewer) fn is_awaiting_gpu(&self) -> bool {
        self.frames.is_drawing() || self.frames.is_compiling() || self.display.is_measuring()
    }

    /// Compiles the shaders that most scenes need, while there is none to draw.
    pub(in crate::viewer) fn compile_ahead(&mut self, sides: &[Options]) -> Result<()> {
        self.frames.compile_ahead(sides)
    }

    /// `full` is the scene that the shot's may be a cut of.
    pub(in crate::viewer) fn draw(
        &mut self,
        full: &Arc<GpuScene>,
        (shot, reference): (Shot, Option<Reference>),
        against: Against,
        quality: Quality,
    ) -> Result<()> {
        if self.scene.as_ptr() != Arc::as_ptr(full) {
            self.scene = Arc::downgrade(full);
            self.release_scenes();
            let Stats { adapter, fitted, .. } = std::mem::take(&mut self.stats);
            let (scene_bytes, awaits_first_picture) = (full.gpu_bytes(), self.picture().is_none());
            self.stats = Stats { adapter, fitted, scene_bytes, awaits_first_picture, ..Stats::default() };
        }
        self.frames.draw(shot, reference, against, quality)
    }

    /// Brings the statistics up to date without waiting. Returns whether a draw or a resolve may have more to do.
    pub(in crate::viewer) fn poll(&mut self) -> Result<bool> {
        self.gpu.poll()?;
        let (stats, mut has_progressed) = (&mut self.stats, self.frames.poll()?);
        if let Some(answers) = self.display.take_results()? {
            stats.difference = answers.difference.or(stats.difference);
            stats.value_at_cursor = answers.probed.or(stats.value_at_cursor);
            // With no sides yet, the fit is that of an earlier scene or view.
            if let Some(fit) = answers.fit.filter(|_| self.needs_fit && !stats.sides.is_empty()) {
                (stats.fitted, self.needs_fit) = (Some(fit.heatmap), fit.is_empty);
            }
            has_progressed = true;
        }
        if let Some(drawn) = self.frames.take_drawn() {
            self.display.frames_changed();
            if stats.frame_times.len() == Stats::HISTORY {
                stats.frame_times.pop_front();
            }
            stats.frame_times.push_back((drawn.cost.milliseconds, drawn.cost.quality));
            (stats.sides, stats.against) = (drawn.sides, drawn.against);
            (stats.quality, stats.reduced_to) = (drawn.cost.quality, drawn.reduced_to);
            self.adaptive = Quality::after(drawn.cost, self.adjustable_len);
            stats.frame_bytes = self.frames.gpu_bytes() + self.display.resolve.gpu_bytes();
            (stats.awaits_first_picture, has_progressed, self.has_drawn) = (false, true, true);
        }
        if let Some((frames, view)) = self.frames.whole() {
            stats.difference.take_if(|_| frames.len() < 2);
            stats.fitted.take_if(|heatmap| heatmap.view != view);
        }
        if stats.fitted.is_none() {
            (stats.value_at_cursor, self.needs_fit) = (None, true);
        }
        (stats.compiling, stats.progress) =
            (self.frames.is_compiling(), self.frames.progress().map(|(fraction, _)| fraction));
        stats.subgroups_failed = self.gpu.subgroup_error().is_some();
        Ok(has_progressed)
    }

    /// Submits the work needed for the picture and the statistics to match `state`, given the frames as they are.
    pub(in crate::viewer) fn resolve(&mut self, state: &State) -> Result<()> {
        let Some((frames, view)) = self.frames.whole() else { return Ok(()) };
        self.display.update(&frames, view, state.look(view), state.pointer.position, self.needs_fit)
    }
}
