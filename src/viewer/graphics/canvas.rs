//! The picture behind the interface, and the figures about it. Each step reruns only when its own inputs change.

use std::sync::Arc;

use super::sides::Sides;
use crate::render::{Display, Download, Look, Mix, Resolve};
use crate::viewer::pace::Resolution;
use crate::viewer::shot::Rival;
use crate::viewer::state::{Figures, State};
use crate::{Camera, Frame, Gpu, GpuScene, Options, Result};

pub(in crate::viewer) struct Canvas {
    gpu: Gpu,
    sides: Sides,
    display: Display,
    /// Makes the colours of one frame alone, for the host. It is made when first needed.
    plain: Option<Resolve>,
    /// Whether the heatmap's range is to follow the next values that are not all zero.
    fit_wanted: bool,
    /// At which a moving picture should keep up, going by the last frame.
    pub affordable: Resolution,
}

impl Canvas {
    pub(in crate::viewer) fn new(gpu: &Gpu) -> Self {
        let (sides, display) = (Sides::new(gpu), Display::new(gpu));
        Self { gpu: gpu.clone(), sides, display, plain: None, fit_wanted: false, affordable: Resolution::FULL }
    }

    /// The old picture stays until the new scene has a whole one.
    pub(in crate::viewer) fn set_scene(&mut self, scene: &Arc<GpuScene>, figures: &mut Figures) {
        if self.sides.set_scene(scene) {
            *figures = Figures { scene_bytes: scene.gpu_bytes(), heatmap: figures.heatmap, ..Figures::default() };
        }
    }

    pub(in crate::viewer) fn picture(&self) -> Option<&wgpu::TextureView> {
        self.display.resolve.picture()
    }

    pub(in crate::viewer) fn set_rival(&mut self, rival: Option<Rival>) {
        self.sides.set_rival(rival);
    }

    /// Forgets the frames, and frees the memory of a second scene that has been let go.
    pub(in crate::viewer) fn release_scenes(&mut self) {
        self.sides.release_scenes();
    }

    /// Starts copying the colours of two compared frames to the host.
    pub(in crate::viewer) fn download_sides(&mut self) -> Option<[Download; 2]> {
        let frames: [&Frame; 2] = self.sides.whole()?.0.try_into().ok()?;
        let plain = self.plain.get_or_insert_with(|| Resolve::new(&self.gpu));
        let look = Look { mix: Mix::Split(1.0), heatmap: None };
        let [first, second] = frames.map(|frame| Some(Download::of(&self.gpu, &plain.run([frame; 2], look).ok()?)));
        Some([first?, second?])
    }

    pub(in crate::viewer) fn fit_heatmap(&mut self) {
        self.fit_wanted = true;
        self.display.forget_fit();
    }

    pub(in crate::viewer) fn keep_heatmap(&mut self) {
        self.fit_wanted = false;
    }

    pub(in crate::viewer) fn is_drawing(&self) -> bool {
        self.sides.is_drawing()
    }

    /// Whether presenting would only queue up behind the splats, and might block.
    pub(in crate::viewer) fn blocks_gpu(&self) -> bool {
        self.sides.blocks_gpu()
    }

    pub(in crate::viewer) fn is_compiling(&self) -> bool {
        self.sides.is_compiling()
    }

    /// Whether [`Canvas::poll`] has anything to wait for.
    pub(in crate::viewer) fn is_awaiting_gpu(&self) -> bool {
        self.sides.is_drawing() || self.sides.is_compiling() || self.display.is_measuring()
    }

    /// Without a camera there is nothing to draw, but the shaders can compile while the scene loads.
    pub(in crate::viewer) fn draw(
        &mut self,
        camera: Option<&Camera>,
        resolution: Resolution,
        options: Vec<Options>,
    ) -> Result<()> {
        match camera {
            Some(camera) => self.sides.draw(camera, resolution, options),
            None => self.sides.prepare(&options),
        }
    }

    /// Brings the figures up to date without waiting. Returns whether the window should be redrawn.
    pub(in crate::viewer) fn poll(&mut self, state: &mut State) -> Result<bool> {
        let (figures, given_range) = (&mut state.figures, state.settings.given_range);
        self.gpu.poll()?;
        let mut news = self.sides.poll()?;
        if let Some(answers) = self.display.take_answers()? {
            figures.difference = answers.difference.or(figures.difference);
            figures.value_at_cursor = answers.probed.or(figures.value_at_cursor);
            // With no sides yet, the answers are about the previous scene.
            if let Some(fit) = answers.fit.filter(|_| self.fit_wanted && !figures.sides.is_empty()) {
                (figures.heatmap, self.fit_wanted) = (Some(fit.heatmap), fit.blank);
            }
            news = true;
        }
        if let Some(drawn) = self.sides.take_drawn() {
            self.display.frames_changed();
            if figures.frame_times.len() == Figures::HISTORY {
                figures.frame_times.pop_front();
            }
            figures.frame_times.push_back((drawn.milliseconds, drawn.resolution));
            (figures.sides, figures.against, figures.resolution) = (drawn.sides, drawn.against, drawn.resolution);
            self.affordable = drawn.resolution.next(drawn.milliseconds);
            figures.frame_bytes = self.sides.gpu_bytes() + self.display.resolve.gpu_bytes();
            news = true;
        }
        if let Some((frames, view)) = self.sides.whole() {
            figures.difference.take_if(|_| frames.len() < 2);
            figures.heatmap.take_if(|heatmap| heatmap.view != view);
            if figures.heatmap.is_none() && given_range.is_some_and(|given| given.view == view) {
                (figures.heatmap, self.fit_wanted) = (given_range, false);
                news = true;
            }
        }
        if figures.heatmap.is_none() {
            (figures.value_at_cursor, self.fit_wanted) = (None, true);
        }
        let work = (self.sides.is_compiling(), self.sides.progress().map(|(share, _)| share));
        news |= work != (figures.compiling, figures.progress);
        (figures.compiling, figures.progress) = work;
        Ok(news)
    }

    /// Submits what it takes for the picture and the figures to match `state`, given the frames as they are.
    pub(in crate::viewer) fn resolve(&mut self, state: &State) -> Result<()> {
        let Some((frames, view)) = self.sides.whole() else { return Ok(()) };
        let heatmap = state.figures.heatmap.map(|heatmap| (heatmap, state.settings.heatmap_opacity));
        self.display.update(&frames, view, Look { mix: state.mix(), heatmap }, state.cursor, self.fit_wanted)
    }
}
