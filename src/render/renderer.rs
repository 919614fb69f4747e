//! Submits frames, and makes room for those that overflow.

use std::sync::Arc;

use super::bands::{Band, Bands, TILE};
use super::buffers::{Buffers, Counts, VISIBLE};
use super::kernels::KernelCache;
use super::layers::layers;
use super::outcome::Submission;
use super::pipeline::{Pipeline, Target};
use super::timer::Timer;
use super::uniforms::FrameUniforms;
use super::variant::Variant;
use super::{Frame, FrameStats, GpuScene, Outcome};
use crate::gpu::Readback;
use crate::parallel::Tier;
use crate::scene::SceneTraits;
use crate::{Camera, Error, Gpu, Options, Picture, Result};

/// Enough for two compared orders, each with its order error. Each holds on to its frame's textures.
const KEPT_PIPELINES: usize = 4;

/// Draws scenes. It keeps its shaders and buffers from frame to frame, so keep one for as long as the [`Gpu`].
///
/// Scenes and frames must belong to the same GPU as the renderer.
#[derive(Debug)]
pub struct Renderer {
    pub(super) gpu: Gpu,
    pub(super) kernels: KernelCache,
    pub(super) buffers: Buffers,
    /// The capacity that the next draw gives the buffers.
    wanted: Counts,
    /// Oldest first.
    pipelines: Vec<Arc<Pipeline>>,
    timer: Option<Timer>,
    spare_readbacks: Vec<Readback>,
    /// What `render` draws into.
    own_frame: Option<Frame>,
}

impl Renderer {
    /// A renderer that uses the fastest tier of `gpu`.
    pub fn new(gpu: &Gpu) -> Self {
        let buffers = Buffers::new(gpu, 0, Counts::default());
        Self {
            gpu: gpu.clone(),
            kernels: KernelCache::new(gpu, Tier::best(gpu)),
            wanted: buffers.capacity,
            buffers,
            pipelines: Vec::new(),
            timer: None,
            spare_readbacks: Vec::new(),
            own_frame: None,
        }
    }

    /// Draws a picture and brings it to the host. Blocks until it is complete.
    pub fn render(&mut self, scene: &GpuScene, camera: &Camera, options: &Options) -> Result<Picture> {
        let mut frame = self.own_frame.take().unwrap_or_else(|| Frame::new(&self.gpu));
        self.draw_complete(&mut frame, scene, camera, options)?;
        self.own_frame.insert(frame).read(options.view)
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
    pub fn draw(&mut self, frame: &mut Frame, scene: &GpuScene, camera: &Camera, options: &Options) -> Result<()> {
        let options = &scene.resolve(camera, options)?;
        frame.prepare([camera.width, camera.height], options)?;
        self.grow_buffers(scene)?;

        let (layers, mut submissions) = (layers(options), Vec::new());
        for (index, (options, role)) in layers.iter().enumerate() {
            let kept = KEPT_PIPELINES.max(2 * layers.len());
            let pipeline = self.pipeline(scene, Variant::new(camera, options), &role.target(&frame.target), kept)?;
            for &band in &frame.bands.list {
                let uniforms = FrameUniforms::new(scene, camera, options, band, self.buffers.capacity);
                submissions.push(self.submit(&pipeline, &uniforms, band, index + 1 == layers.len()));
            }
        }
        self.gpu.check()?;
        frame.draws.push_back(submissions);
        Ok(())
    }

    /// The outcome of the oldest draw in flight into `frame`, if it has finished. Never blocks.
    pub fn poll(&mut self, frame: &mut Frame) -> Result<Option<Outcome>> {
        self.gpu.poll()?;
        let finished = frame.draws.front().is_some_and(|draw| draw.iter().all(|band| band.readback.has_arrived()));
        if finished { self.wait(frame) } else { Ok(None) }
    }

    /// Waits for the outcome of the oldest draw in flight into `frame`. `None` if there is no such draw.
    pub fn wait(&mut self, frame: &mut Frame) -> Result<Option<Outcome>> {
        let Some(draw) = frame.draws.pop_front() else { return Ok(None) };
        let (mut stats, mut overflowed, mut total) = (FrameStats::default(), false, Counts::default());
        for mut submission in draw {
            let needed = submission.collect(&self.gpu, &mut stats)?;
            total = std::array::from_fn(|buffer| total[buffer].saturating_add(needed[buffer]));
            if exceeds(needed, submission.capacity) {
                overflowed = true;
                self.make_room(&mut frame.bands, submission.band, needed)?;
            }
            self.spare_readbacks.push(submission.readback);
        }
        if overflowed {
            return Ok(Some(Outcome::Overflowed));
        }
        if stats.bands > 1 && !exceeds(total.map(with_headroom), Buffers::limit(&self.gpu)) {
            frame.bands = Bands::fewest(frame.size());
        }
        Ok(Some(Outcome::Complete(stats)))
    }

    /// Whether the shaders for such a picture are compiled, so that [`draw`](Self::draw) will not block.
    /// If they are not, this starts compiling them in the background.
    pub fn is_ready(&mut self, scene: &GpuScene, camera: &Camera, options: &Options) -> bool {
        self.is_ready_for(scene.traits, camera, options)
    }

    /// The same, for a scene that need not be on the GPU yet.
    pub(crate) fn is_ready_for(&mut self, scene: SceneTraits, camera: &Camera, options: &Options) -> bool {
        // A draw that fails does so at once.
        let Ok(options) = options.resolve(camera, scene) else { return true };
        // One at a time, which leaves the other cores to the caller.
        layers(&options).iter().all(|(options, _)| self.kernels.is_ready(Variant::new(camera, options)))
    }

    /// Whether to fill in [`FrameStats::stages`]. It is off at first, since it slows a frame a little.
    pub fn set_stage_timing(&mut self, on: bool) {
        self.timer = on.then(|| self.timer.take().or_else(|| Timer::new(&self.gpu))).flatten();
    }

    /// Lets go of the scenes that were drawn, and of the room that they needed. Otherwise their memory is freed only
    /// once other scenes have taken their place.
    pub fn release_scenes(&mut self) {
        self.pipelines.clear();
        self.buffers = Buffers::new(&self.gpu, 0, Counts::default());
        self.wanted = self.buffers.capacity;
    }

    /// The GPU memory of the buffers between the stages, in bytes.
    pub fn gpu_bytes(&self) -> u64 {
        self.buffers.gpu_bytes() + self.pipelines.iter().map(|pipeline| pipeline.table_bytes).sum::<u64>()
    }

    pub(super) fn make_room(&mut self, bands: &mut Bands, band: Band, needed: Counts) -> Result<()> {
        let limit = Buffers::limit(&self.gpu);
        if !exceeds(needed, limit) {
            for ((wanted, needed), limit) in self.wanted.iter_mut().zip(needed).zip(limit) {
                if needed > *wanted {
                    *wanted = with_headroom(needed).min(limit);
                }
            }
        } else if !bands.split(band) {
            return Err(Error::TooLarge(format!(
                "{} splats fall in the tile at pixel {}, and this GPU can list {}; move closer",
                needed[VISIBLE],
                band.origin * TILE,
                limit[VISIBLE]
            )));
        }
        Ok(())
    }

    pub(super) fn grow_buffers(&mut self, scene: &GpuScene) -> Result<()> {
        if scene.len() > self.buffers.scene_capacity() || exceeds(self.wanted, self.buffers.capacity) {
            self.pipelines.clear();
            // More cannot be visible than there are. A larger scene drawn later grows this again.
            let scene_capacity = scene.len().max(self.buffers.scene_capacity());
            self.wanted[VISIBLE] = self.wanted[VISIBLE].min(scene_capacity as u32);
            let buffers = Buffers::new(&self.gpu, scene_capacity, self.wanted);
            // Without the memory, keep the old buffers: a lighter view can still be drawn.
            self.wanted = self.buffers.capacity;
            self.gpu.check()?;
            (self.wanted, self.buffers) = (buffers.capacity, buffers);
        }
        Ok(())
    }

    /// A pipeline that serves these. Making one leaves at most `kept`.
    fn pipeline(&mut self, scene: &GpuScene, variant: Variant, target: &Target, kept: usize) -> Result<Arc<Pipeline>> {
        if let Some(pipeline) = self.pipelines.iter().find(|pipeline| pipeline.serves(scene, variant, target)) {
            return Ok(Arc::clone(pipeline));
        }
        self.pipelines.drain(..self.pipelines.len().saturating_sub(kept - 1));
        let pipeline =
            Arc::new(Pipeline::new(&self.gpu, self.kernels.get(variant), &self.buffers, scene, variant, target)?);
        self.gpu.check()?;
        self.pipelines.push(Arc::clone(&pipeline));
        Ok(pipeline)
    }

    pub(super) fn submit(
        &mut self,
        pipeline: &Pipeline,
        uniforms: &FrameUniforms,
        band: Band,
        is_shown: bool,
    ) -> Submission {
        let (gpu, stages) = (&self.gpu, &pipeline.stages);
        let mut readback = self.spare_readbacks.pop().unwrap_or_else(|| Readback::new(gpu, Submission::READBACK_BYTES));
        let (mut encoder, mut timed_stages) = (gpu.encoder(), Vec::new());
        gpu.queue().write_buffer(&self.buffers.uniforms, 0, bytemuck::bytes_of(uniforms));
        if let Some(timer) = &self.timer {
            timer.record(&mut encoder, stages, readback.buffer().slice(Submission::TIMES_OFFSET..));
            timed_stages.extend(stages.iter().map(|stage| stage.0));
        } else {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            stages.iter().for_each(|(_, job)| job.record(&mut pass));
        }
        encoder.copy_buffer_to_buffer(&self.buffers.counters, 0, readback.buffer(), 0, Submission::TIMES_OFFSET);
        readback.request(&encoder);
        gpu.queue().submit([encoder.finish()]);
        Submission { band, capacity: self.buffers.capacity, is_shown, timed_stages, readback }
    }
}

pub(super) fn exceeds(counts: Counts, room: Counts) -> bool {
    counts.into_iter().zip(room).any(|(count, room)| count > room)
}

/// Leaves room for the view to change before the next overflow.
fn with_headroom(count: u32) -> u32 {
    count.saturating_add(count / 2)
}
