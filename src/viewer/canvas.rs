//! The picture behind the interface, and the figures about it. Each step reruns only when its own inputs change.

use glam::UVec2;

use super::settings::CompareMode;
use super::sides::Sides;
use super::state::{Figures, State};
use crate::render::{Download, Look, Measure, Mix, Questions, Resolve};
use crate::{Camera, Gpu, GpuScene, Options, Result, View};

pub(super) struct Canvas {
    gpu: Gpu,
    sides: Sides,
    resolve: Resolve,
    measure: Measure,
    /// How the present frames were resolved, if they have been.
    resolved: Option<Look>,
    /// What has been asked about the present frames.
    asked: Questions,
    /// Whether the heatmap's range is to follow the next values that are not all zero.
    fit_wanted: bool,
}

impl Canvas {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            sides: Sides::new(gpu),
            resolve: Resolve::new(gpu),
            measure: Measure::new(gpu),
            resolved: None,
            asked: Questions::default(),
            fit_wanted: false,
        }
    }

    /// The old picture stays until the new scene has a whole one.
    pub(super) fn set_scene(&mut self, scene: GpuScene, figures: &mut Figures) {
        *figures = Figures { scene_bytes: scene.gpu_bytes(), ..Figures::default() };
        self.sides.set_scene(scene);
        self.fit_wanted = true;
    }

    pub(super) fn picture(&self) -> Option<&wgpu::TextureView> {
        self.resolve.picture()
    }

    pub(super) fn download(&self) -> Option<Download> {
        self.resolve.download()
    }

    pub(super) fn fit_heatmap(&mut self) {
        (self.fit_wanted, self.asked.fit) = (true, None);
    }

    pub(super) fn keep_heatmap(&mut self) {
        self.fit_wanted = false;
    }

    pub(super) fn is_drawing(&self) -> bool {
        self.sides.is_drawing()
    }

    /// Whether [`Canvas::poll`] has anything to wait for.
    pub(super) fn is_awaiting_gpu(&self) -> bool {
        self.sides.is_drawing() || self.sides.is_compiling() || self.measure.is_busy()
    }

    /// Without a camera there is nothing to draw, but the shaders can compile while the scene loads.
    pub(super) fn draw(&mut self, camera: Option<&Camera>, options: Vec<Options>) -> Result<()> {
        self.sides.choose(options);
        camera.map_or(Ok(()), |camera| self.sides.draw(camera))
    }

    /// Brings `figures` up to date without waiting. Returns whether the window should be redrawn.
    pub(super) fn poll(&mut self, figures: &mut Figures) -> Result<bool> {
        self.gpu.poll()?;
        let mut news = self.sides.poll()?;
        if let Some(answers) = self.measure.take()? {
            figures.difference = answers.difference.or(figures.difference);
            figures.value_at_cursor = answers.probed.or(figures.value_at_cursor);
            // With no sides yet, the answers are about the previous scene.
            if let Some(fit) = answers.fit.filter(|_| self.fit_wanted && !figures.sides.is_empty()) {
                (figures.heatmap, self.fit_wanted) = (Some((fit.view, fit.heatmap)), fit.blank);
            }
            news = true;
        }
        if let Some(drawn) = self.sides.take_drawn() {
            (self.resolved, self.asked) = (None, Questions::default());
            if figures.frame_times.len() == Figures::HISTORY {
                figures.frame_times.pop_front();
            }
            figures.frame_times.push_back(drawn.milliseconds);
            figures.sides = drawn.sides;
            figures.frame_bytes = self.sides.gpu_bytes() + self.resolve.gpu_bytes();
            news = true;
        }
        if let Some((frames, view)) = self.sides.whole() {
            figures.difference.take_if(|_| frames.len() < 2);
            figures.heatmap.take_if(|&mut (fitted_view, _)| fitted_view != view);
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
        let mix = if frames.len() == 2 { mix(state) } else { Mix::Split(1.0) };
        let heatmap = state.figures.heatmap.map(|(_, heatmap)| (heatmap, state.settings.heatmap_opacity));
        let look = Look { mix, heatmap };
        // A new view waits one more frame for its range, so as not to flash in wrong colours.
        if self.resolved != Some(look) && (view == View::Color || heatmap.is_some()) {
            self.resolve.run([frames[0], frames[frames.len() - 1]], look);
            self.resolved = Some(look);
        }

        let has_values = view != View::Color;
        let probe = state.cursor.filter(|_| has_values).map(|cursor| {
            let side = usize::from(frames.len() == 2 && matches!(mix, Mix::Split(share) if cursor.x >= share));
            (side, (cursor * UVec2::from(frames[0].size()).as_vec2()).as_uvec2().into())
        });
        let wanted =
            Questions { difference: frames.len() == 2, fit: (has_values && self.fit_wanted).then_some(view), probe };
        let new = Questions {
            difference: wanted.difference && !self.asked.difference,
            fit: wanted.fit.filter(|_| wanted.fit != self.asked.fit),
            probe: wanted.probe.filter(|_| wanted.probe != self.asked.probe),
        };
        // If earlier answers are still awaited, their arrival brings this round again.
        if new != Questions::default() && !self.measure.is_busy() {
            self.measure.ask(&frames, new);
            self.asked = wanted;
        }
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
