//! Draws frames, and keeps what they need from one to the next.

use std::sync::Arc;

use super::frame::{check_picture_size, check_size};
use super::pipeline::BoundStages;
use super::pipeline::bands::{MAX_BAND_SIDE, TILE, TileRange};
use super::pipeline::buffers::Buffers;
use super::pipeline::commands::Timing;
use super::pipeline::kernels::Compiler;
use super::pipeline::layers::layers;
use super::pipeline::target::Target;
use super::pipeline::uniforms::FrameUniforms;
use super::pipeline::usage::{Counts, Needs, exceeds};
use super::pipeline::variant::Variant;
use super::submit::Submitter;
use super::submit::budget::{Headroom, WorkBudget};
use super::submit::draw::{Draw, Layer};
use super::{Frame, FrameStats, GpuScene, Outcome};
use crate::error::require;
use crate::options::Resolved;
use crate::page::Frustum;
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
            buffers: Buffers::new(gpu, Needs::default(), Counts::default()).into(),
            submitter: Submitter::new(gpu),
            bound: Vec::new(),
            own_frame: None,
        }
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Draws a picture and brings it to the host. Blocks until it is complete.
    ///
    /// One that is larger than the GPU's textures is drawn in pieces.
    pub fn render(&mut self, scene: &GpuScene, camera: &Camera, options: &Options) -> Result<Picture> {
        /// In pixels. Each piece is one band.
        const PIECE_SIDE: u32 = MAX_BAND_SIDE * TILE;
        let size @ [width, height] = [camera.width, camera.height];
        check_picture_size(size)?;
        let mut frame = self.own_frame.take().unwrap_or_else(|| Frame::new(&self.gpu));
        let limit = self.gpu.device().limits().max_texture_dimension_2d;
        let side = if width.max(height) <= limit { limit } else { PIECE_SIDE.min(limit / TILE * TILE) };
        scene.resolve(camera, options)?;
        let mut picture = Picture::blank(size, options.view)?;
        for [x, y] in
            (0..height).step_by(side as usize).flat_map(|y| (0..width).step_by(side as usize).map(move |x| [x, y]))
        {
            let part = [x, y, side.min(width - x), side.min(height - y)];
            self.draw_part_complete(&mut frame, scene, camera, options, part)?;
            frame.read_into(&mut picture, [x, y])?;
        }
        self.own_frame = Some(frame);
        Ok(picture)
    }

    /// Draws into a frame with no draws in flight, as often as it takes to complete the picture.
    pub(crate) fn draw_complete(
        &mut self,
        frame: &mut Frame,
        scene: &GpuScene,
        camera: &Camera,
        options: &Options,
    ) -> Result<FrameStats> {
        self.draw_part_complete(frame, scene, camera, options, [0, 0, camera.width, camera.height])
    }

    fn draw_part_complete(
        &mut self,
        frame: &mut Frame,
        scene: &GpuScene,
        camera: &Camera,
        options: &Options,
        part: [u32; 4],
    ) -> Result<FrameStats> {
        check_size(&self.gpu, [part[2], part[3]])?;
        let (resolved, mut total) = (&scene.resolve(camera, options)?, FrameStats::default());
        let drawn_splats = scene.in_passes(camera, resolved, TileRange::covering(part), &mut |scene, tiles| loop {
            self.draw_tiles(frame, scene, camera, resolved, part, tiles)?;
            if let Some(Outcome::Complete(stats)) = self.wait(frame)? {
                total.add_pass(&stats);
                return Ok(());
            }
        })?;
        frame.drawn_splats = drawn_splats;
        Ok(FrameStats { drawn_splats, ..total })
    }

    /// Submits a draw into `frame` without waiting for it. Collect its [`Outcome`] with [`poll`](Self::poll) or
    /// [`wait`](Self::wait): the first few draws of a scene overflow, as the buffers find their size.
    ///
    /// A picture too heavy for one submission is drawn in pieces, and those two calls submit them one by one.
    /// With a [streamed](GpuScene::stream) scene it waits for the pages, which must all fit at once.
    pub fn draw(&mut self, frame: &mut Frame, scene: &GpuScene, camera: &Camera, options: &Options) -> Result<()> {
        let (options, whole) = (&scene.resolve(camera, options)?, [0, 0, camera.width, camera.height]);
        check_size(&self.gpu, [camera.width, camera.height])?;
        let drawn = scene.in_passes(camera, options, TileRange::covering(whole), &mut |scene, tiles| {
            if tiles != TileRange::covering(whole) {
                return Err(Error::OutOfMemory(
                    "the picture's pages do not fit at once; give a budget, or use `render`".into(),
                ));
            }
            self.draw_tiles(frame, scene, camera, options, whole, tiles)
        })?;
        if let Some(draw) = frame.draws.back_mut() {
            (draw.stats.drawn_splats, draw.headroom) = (drawn, Headroom::Live);
        }
        Ok(())
    }

    /// Draws `tiles` into a frame that holds the pixels `part` of the picture, which start at a tile's corner.
    fn draw_tiles(
        &mut self,
        frame: &mut Frame,
        scene: &GpuScene,
        camera: &Camera,
        options: &Resolved,
        part @ [.., width, height]: [u32; 4],
        tiles: TileRange,
    ) -> Result<()> {
        let size = [width, height];
        self.check_owner("frame", &frame.gpu)?;
        self.check_owner("scene", &scene.gpu)?;
        frame.draws.iter_mut().for_each(Draw::supersede);
        if size != frame.size() {
            // They would keep the old textures in memory.
            self.bound.retain(|stages| stages.target.pages != frame.target.pages);
        }
        frame.prepare(scene, part, tiles, options)?;

        let (planned, frustum, mut layers) = (layers(options), Frustum::new(camera, options), Vec::new());
        let needs = planned.iter().map(|(options, _)| Variant::new(camera, options).needs(options.has_global_keys()));
        self.grow_buffers(needs.fold(Needs::default(), Needs::union))?;
        for (index, (options, role)) in planned.iter().enumerate() {
            let (target, kept) = (role.target(&frame.target), MAX_CACHED_BINDINGS.max(2 * planned.len()));
            let stages = self.bound_stages(scene, Variant::new(camera, options), &target, kept)?;
            let uniforms = FrameUniforms::new(scene, camera, options, &target);
            let (page_workgroups, is_shown) = (scene.workgroups.clone(), index + 1 == planned.len());
            layers.push(Layer { stages, uniforms, frustum, page_workgroups, is_shown });
        }
        let draw = self.submitter.start(layers, &frame.bands);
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
        match &outcome {
            None => frame.draws.push_front(draw),
            Some(Outcome::Complete(stats)) => frame.drawn_splats = stats.drawn_splats,
            Some(_) => {}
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
        self.set_timing(if on { Timing::Stages } else { Timing::Off });
    }

    pub(crate) fn set_timing(&mut self, timing: Timing) {
        self.submitter.timing = timing;
    }

    /// Lets go of the scenes that were drawn, and of the buffers that they needed. Otherwise their memory is freed only
    /// once other scenes have replaced them.
    pub fn release_scenes(&mut self) {
        self.bound.clear();
        self.own_frame = None;
        self.buffers = Buffers::new(&self.gpu, Needs::default(), Counts::default()).into();
        self.submitter.budget = WorkBudget::new(&self.gpu);
    }

    /// The GPU memory of the buffers between the stages, in bytes.
    pub fn gpu_bytes(&self) -> u64 {
        self.buffers.gpu_bytes() + self.bound.iter().map(|stages| stages.table_bytes).sum::<u64>()
    }

    /// Grows the buffers to the requested capacity. Out of memory, it shrinks them, and pictures take more bands.
    pub(super) fn grow_buffers(&mut self, needs: Needs) -> Result<()> {
        let needs = needs.union(self.buffers.needs);
        while needs != self.buffers.needs || exceeds(self.submitter.budget.requested, self.buffers.capacity) {
            // The old buffers go first, so that the two need not fit together.
            self.bound.clear();
            self.buffers = Buffers::new(&self.gpu, Needs::default(), Counts::default()).into();
            let new_buffers = || Buffers::new(&self.gpu, needs, self.submitter.budget.requested);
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
