//! The picture behind the interface, and the figures about it. Each step reruns only when its own inputs change.

use super::settings::CompareMode;
use super::sides::Sides;
use super::state::{Figures, State};
use crate::render::{Display, Download, Look, Mix};
use crate::{Camera, Gpu, GpuScene, Heatmap, Options, Result};

pub(super) struct Canvas {
    gpu: Gpu,
    sides: Sides,
    display: Display,
    /// The range that one view starts with, in place of a fitted one.
    given_range: Option<Heatmap>,
    /// Whether the heatmap's range is to follow the next values that are not all zero.
    fit_wanted: bool,
}

impl Canvas {
    pub(super) fn new(gpu: &Gpu, given_range: Option<Heatmap>) -> Self {
        Self { gpu: gpu.clone(), sides: Sides::new(gpu), display: Display::new(gpu), given_range, fit_wanted: false }
    }

    /// The old picture stays until the new scene has a whole one.
    pub(super) fn set_scene(&mut self, scene: GpuScene, figures: &mut Figures) {
        *figures = Figures { scene_bytes: scene.gpu_bytes(), ..Figures::default() };
        self.sides.set_scene(scene);
        self.fit_wanted = true;
    }

    pub(super) fn picture(&self) -> Option<&wgpu::TextureView> {
        self.display.resolve.picture()
    }

    pub(super) fn download(&self) -> Option<Download> {
        self.display.resolve.download()
    }

    pub(super) fn fit_heatmap(&mut self) {
        self.fit_wanted = true;
        self.display.forget_fit();
    }

    pub(super) fn keep_heatmap(&mut self) {
        self.fit_wanted = false;
    }

    pub(super) fn is_drawing(&self) -> bool {
        self.sides.is_drawing()
    }

    /// Whether [`Canvas::poll`] has anything to wait for.
    pub(super) fn is_awaiting_gpu(&self) -> bool {
        self.sides.is_drawing() || self.sides.is_compiling() || self.display.is_measuring()
    }

    /// Without a camera there is nothing to draw, but the shaders can compile while the scene loads.
    pub(super) fn draw(&mut self, camera: Option<&Camera>, options: Vec<Options>) -> Result<()> {
        match camera {
            Some(camera) => self.sides.draw(camera, options),
            None => self.sides.prepare(&options),
        }
    }

    /// Brings `figures` up to date without waiting. Returns whether the window should be redrawn.
    pub(super) fn poll(&mut self, figures: &mut Figures) -> Result<bool> {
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
            figures.frame_times.push_back(drawn.milliseconds);
            figures.sides = drawn.sides;
            figures.frame_bytes = self.sides.gpu_bytes() + self.display.resolve.gpu_bytes();
            news = true;
        }
        if let Some((frames, view)) = self.sides.whole() {
            figures.difference.take_if(|_| frames.len() < 2);
            figures.heatmap.take_if(|heatmap| heatmap.view != view);
            if figures.heatmap.is_none() && self.given_range.is_some_and(|given| given.view == view) {
                (figures.heatmap, self.fit_wanted) = (self.given_range, false);
            }
        }
        if figures.heatmap.is_none() {
            (figures.value_at_cursor, self.fit_wanted) = (None, true);
        }
        let compiling = self.sides.is_compiling();
        Ok(news | (std::mem::replace(&mut figures.compiling, compiling) != compiling))
    }

    /// Submits what it takes for the picture and the figures to match `state`, given the frames as they are.
    pub(super) fn resolve(&mut self, state: &State) {
        let Some((frames, view)) = self.sides.whole() else { return };
        let heatmap = state.figures.heatmap.map(|heatmap| (heatmap, state.settings.heatmap_opacity));
        self.display.update(&frames, view, Look { mix: mix(state), heatmap }, state.cursor, self.fit_wanted);
    }
}

fn mix(state: &State) -> Mix {
    let comparison = &state.settings.comparison;
    match comparison.mode {
        CompareMode::Wipe => Mix::Split(comparison.wipe),
        CompareMode::Flicker => Mix::Split(if state.flickered { 0.0 } else { 1.0 }),
        CompareMode::Difference => Mix::Difference(comparison.gain),
    }
}
