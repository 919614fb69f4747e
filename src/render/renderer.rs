//! Draws frames, and keeps what they need from one to the next.

use std::collections::VecDeque;
use std::sync::Arc;

use super::frame::check_size;
use super::pipeline::buffers::Buffers;
use super::pipeline::frustum::Frustum;
use super::pipeline::kernels::Compiler;
use super::pipeline::layers::layers;
use super::pipeline::uniforms::FrameUniforms;
use super::pipeline::usage::{Counts, VISIBLE, exceeds};
use super::pipeline::variant::Variant;
use super::pipeline::{BoundStages, Target};
use super::submit::budget::Budget;
use super::submit::timer::Timer;
use super::submit::{Draw, LayerBand, Submitter};
use super::{Frame, FrameStats, GpuScene, Outcome};
use crate::error::require;
use crate::scene::SceneProperties;
use crate::{Camera, Error, Gpu, Options, Picture, Result};

/// Enough for two compared orders, each with its order error. Each holds on to its frame's textures.
const MAX_CACHED_BINDINGS: usize = 4;

/// Draws scenes. It keeps its buffers from frame to frame. Its shaders are shared with every renderer on the same [`Gpu`].
///
/// It refuses scenes and frames that were made with another `Gpu`.
#[derive(Debug)]
pub struct Renderer {
    pub(super) gpu: Gpu,
    pub(super) compiler: Compiler,
    pub(super) buffers: Arc<Buffers>,
    pub(super) submitter: Submitter,
    /// Oldest first.
    bound: Vec<Arc<BoundStages>>,
    /// What `render` draws into.
    own_frame: Option<Frame>,
}

impl Renderer {
    /// A renderer that uses the fastest tier of `gpu`.
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            compiler: Compiler::new(gpu),
            buffers: Buffers::new(gpu, 0, Counts::default()).into(),
            submitter: Submitter::new(gpu),
            bound: Vec::new(),
            own_frame: None,
        }
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Draws a picture and brings it to the host. Blocks until it is complete.
    pub fn render(&mut self, scene: &GpuScene, camera: &Camera, options: &Options) -> Result<Picture> {
        let mut frame = self.own_frame.take().unwrap_or_else(|| Frame::new(&self.gpu));
        self.draw_complete(&mut frame, scene, camera, options)?;
        self.own_frame.insert(frame).read()
    }

    /// Draws into a frame with no draws in flight, as often as it takes to complete the picture.
    pub(crate) fn draw_complete(
        &mut self,
        frame: &mut Frame,
        scene: &GpuScene,
        camera: &Camera,
        options: &Options,
    ) -> Result<FrameStats> {
        loop {
            self.draw(frame, scene, camera, options)?;
            if let Some(Outcome::Complete(stats)) = self.wait(frame)? {
                return Ok(stats);
            }
        }
    }

    /// Submits a draw into `frame` without waiting for it. Collect its [`Outcome`] with [`poll`](Self::poll) or
    /// [`wait`](Self::wait): the first few draws of a scene overflow, as the buffers find their size.
    ///
    /// A picture too heavy for one submission is drawn in bands, and those two calls submit them one by one.
    pub fn draw(&mut self, frame: &mut Frame, scene: &GpuScene, camera: &Camera, options: &Options) -> Result<()> {
        let (options, size) = (&scene.resolve(camera, options)?, [camera.width, camera.height]);
        self.check_owner("frame", &frame.gpu)?;
        self.check_owner("scene", &scene.gpu)?;
        check_size(&self.gpu, size)?;
        frame.draws.iter_mut().for_each(Draw::supersede);
        if size != frame.size() {
            // They would keep the old textures in memory.
            self.bound.retain(|stages| stages.target.mask != frame.target.mask);
        }
        frame.prepare(scene, size, options)?;
        self.grow_buffers(scene)?;

        let (layers, mut pieces) = (layers(options), VecDeque::new());
        let frustum = Frustum::new(camera, options);
        for (index, (options, role)) in layers.iter().enumerate() {
            let kept = MAX_CACHED_BINDINGS.max(2 * layers.len());
            let stages = self.bound_stages(scene, Variant::new(camera, options), &role.target(&frame.target), kept)?;
            let (uniforms, is_shown) = (FrameUniforms::new(scene, camera, options), index + 1 == layers.len());
            let piece = |&band| LayerBand { stages: Arc::clone(&stages), uniforms, frustum, band, is_shown };
            pieces.extend(frame.bands.list.iter().map(piece));
        }
        let draw = self.submitter.start(pieces, &frame.bands);
        self.gpu.check()?;
        frame.draws.push_back(draw);
        Ok(())
    }

    /// The outcome of the oldest draw in flight into `frame`, if it has finished. Never blocks.
    pub fn poll(&mut self, frame: &mut Frame) -> Result<Option<Outcome>> {
        self.gpu.poll()?;
        self.outcome(frame, false)
    }

    /// Waits for the outcome of the oldest draw in flight into `frame`. `None` if there is no such draw.
    pub fn wait(&mut self, frame: &mut Frame) -> Result<Option<Outcome>> {
        self.outcome(frame, true)
    }

    fn outcome(&mut self, frame: &mut Frame, may_block: bool) -> Result<Option<Outcome>> {
        self.check_owner("frame", &frame.gpu)?;
        let Some(mut draw) = frame.draws.pop_front() else { return Ok(None) };
        let outcome = self.submitter.advance(&mut draw, &mut frame.bands, may_block)?;
        if outcome.is_none() {
            frame.draws.push_front(draw);
        }
        Ok(outcome)
    }

    pub(super) fn check_owner(&self, thing: &str, owner: &Gpu) -> Result<()> {
        require!(self.gpu.is(owner), "the {thing} was made with another Gpu than the renderer; make it again");
        Ok(())
    }

    /// Whether the shaders for such a picture are compiled, so that [`draw`](Self::draw) will not block.
    /// If they are not, this starts compiling them in the background.
    pub fn is_ready(&mut self, scene: &GpuScene, camera: &Camera, options: &Options) -> bool {
        self.is_ready_for(scene.properties, camera, options)
    }

    /// The same, for a scene that need not be on the GPU yet.
    pub(crate) fn is_ready_for(&mut self, scene: SceneProperties, camera: &Camera, options: &Options) -> bool {
        // A draw that fails does so at once.
        let Ok(options) = options.resolve(camera, scene) else { return true };
        // One at a time, which leaves the other cores to the caller.
        layers(&options).iter().all(|(options, _)| self.compiler.is_ready(Variant::new(camera, options)))
    }

    /// Whether to fill in [`FrameStats::stages`]. It is off at first, since it slows a frame a little.
    pub fn set_stage_timing(&mut self, on: bool) {
        self.submitter.timer = on.then(|| self.submitter.timer.take().or_else(|| Timer::new(&self.gpu))).flatten();
    }

    /// Lets go of the scenes that were drawn, and of the buffers that they needed. Otherwise their memory is freed only
    /// once other scenes have replaced them.
    pub fn release_scenes(&mut self) {
        self.bound.clear();
        self.own_frame = None;
        self.buffers = Buffers::new(&self.gpu, 0, Counts::default()).into();
        self.submitter.budget = Budget::new(&self.gpu);
    }

    /// The GPU memory of the buffers between the stages, in bytes.
    pub fn gpu_bytes(&self) -> u64 {
        self.buffers.gpu_bytes() + self.bound.iter().map(|stages| stages.table_bytes).sum::<u64>()
    }

    /// Grows the buffers to the requested capacity. Out of memory, it shrinks them, and pictures take more bands.
    pub(super) fn grow_buffers(&mut self, scene: &GpuScene) -> Result<()> {
        // No more splats can be visible than the scene has. A larger scene drawn later grows this again.
        let ordinals = scene.ordinals.max(self.buffers.ordinals);
        self.submitter.budget.requested[VISIBLE] = self.submitter.budget.requested[VISIBLE].min(ordinals);
        while ordinals > self.buffers.ordinals || exceeds(self.submitter.budget.requested, self.buffers.capacity) {
            // The old buffers go first, so that the two need not fit together.
            self.bound.clear();
            self.buffers = Buffers::new(&self.gpu, 0, Counts::default()).into();
            let new_buffers = || Buffers::new(&self.gpu, ordinals, self.submitter.budget.requested);
            match self.gpu.allocate("a frame's lists of splats", new_buffers) {
                Err(Error::OutOfMemory(_)) if self.submitter.budget.halve_buffers() => {}
                buffers => self.buffers = buffers.inspect_err(|_| self.submitter.budget.reset_ceiling())?.into(),
            }
        }
        Ok(())
    }

    /// The stages, bound to these. Binding them again leaves at most `kept` sets.
    fn bound_stages(
        &mut self,
        scene: &GpuScene,
        variant: Variant,
        target: &Target,
        kept: usize,
    ) -> Result<Arc<BoundStages>> {
        if let Some(stages) = self.bound.iter().find(|stages| stages.matches(scene, variant, target)) {
            return Ok(Arc::clone(stages));
        }
        self.bound.drain(..self.bound.len().saturating_sub(kept - 1));
        let stages = self.bind_stages(scene, variant, target)?;
        self.bound.push(Arc::clone(&stages));
        Ok(stages)
    }

    pub(super) fn bind_stages(
        &mut self,
        scene: &GpuScene,
        variant: Variant,
        target: &Target,
    ) -> Result<Arc<BoundStages>> {
        let kernels = self.compiler.get(variant);
        let stages = || BoundStages::new(&self.gpu, kernels, &self.buffers, scene, variant, target);
        self.gpu.allocate("a frame's tables of tiles", stages)?.map(Arc::new)
    }
}
