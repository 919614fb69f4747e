//! The scene of a window: what each frame draws, given how much time it has.

use std::sync::Arc;
use std::time::Duration;

use super::GpuScene;
use super::streamer::{Request, Streamer};
use crate::detail::Quality;
use crate::{Camera, Error, Gpu, Levels, Options, Result, Scene, SplatBudget};

/// A scene that fits the GPU is there whole, for full detail, with a pool beside it for less. Any other has only the pool.
#[derive(Default)]
pub(crate) struct LiveScene {
    whole: Option<Arc<GpuScene>>,
    streamed: Option<(Arc<GpuScene>, Streamer)>,
}

/// What a frame is to be drawn with.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    /// That of a moving camera.
    pub quality: Quality,
    pub is_moving: bool,
    /// What the last frame took.
    pub frame_ms: f64,
}

impl Pace {
    pub(crate) fn current(self) -> Quality {
        if self.is_moving { self.quality } else { Quality::FULL }
    }
}

impl LiveScene {
    /// `None` if the scene has to be streamed. A mesh cannot be, so it must fit.
    pub(crate) fn upload_whole(gpu: &Gpu, scene: &Scene, max_bytes: Option<u64>) -> Result<Option<GpuScene>> {
        let limit = GpuScene::memory_limit(gpu, max_bytes);
        match GpuScene::upload_if_it_fits(gpu, scene, None, if scene.is_mesh() { limit } else { limit / 4 * 3 })? {
            None if scene.is_mesh() => {
                Err(Error::OutOfMemory("the mesh does not fit the GPU's memory; `render` can draw it".into()))
            }
            whole => Ok(whole),
        }
    }

    /// The pool for a scene that has `whole_bytes` on the GPU already.
    pub(crate) fn allocate_pool(
        gpu: &Gpu,
        levels: Arc<Levels>,
        whole_bytes: Option<u64>,
        max_bytes: Option<u64>,
    ) -> Result<GpuScene> {
        const ENOUGH_BESIDE_A_SMALL_SCENE: u64 = 256 << 20;
        let (limit, pages) = (GpuScene::memory_limit(gpu, max_bytes), levels.page_count());
        let limit =
            whole_bytes.map_or(limit, |bytes| limit.saturating_sub(bytes).min(bytes.max(ENOUGH_BESIDE_A_SMALL_SCENE)));
        GpuScene::stream_up_to(gpu, levels, None, pages, Some(limit))
    }

    /// `wake` is called when the next frame could be better.
    pub(crate) fn update(
        &mut self,
        whole: Option<&Arc<GpuScene>>,
        streamed: Option<&Arc<GpuScene>>,
        wake: impl Fn() + Send + 'static,
    ) {
        self.whole = whole.cloned();
        if self.streamed.as_ref().map(|(own, _)| Arc::as_ptr(own)) != streamed.map(Arc::as_ptr) {
            self.streamed = streamed.map(|scene| (Arc::clone(scene), Streamer::new(Arc::clone(scene), wake)));
        }
    }

    /// The scene at full detail. A streamed one may take a long time to draw.
    pub(crate) fn full(&self) -> Option<&Arc<GpuScene>> {
        self.whole.as_ref().or(self.streamed.as_ref().map(|(scene, _)| scene))
    }

    /// The scene that gives the same picture as the commands do with these options.
    pub(crate) fn exact(&self, options: &Options) -> Option<&Arc<GpuScene>> {
        match SplatBudget::below(options.budget, self.full()?.len() as u64) {
            Some(_) => self.streamed.as_ref().map(|(scene, _)| scene),
            None => self.full(),
        }
    }

    /// The scene's length, if the budget is free to follow the frame rate.
    pub(crate) fn adjustable_len(&self, options: &Options) -> Option<u64> {
        self.streamed.as_ref().filter(|_| options.budget.is_none()).map(|(scene, _)| scene.len() as u64)
    }

    /// A scene that can be drawn at once, under a camera of full resolution. `None` until the first pages have arrived.
    pub(crate) fn for_frame(&self, camera: &Camera, options: &Options, pace: Pace) -> Result<Option<Arc<GpuScene>>> {
        let Some((scene, streamer)) = &self.streamed else { return Ok(self.exact(options).cloned()) };
        let request = |quality: Quality| -> Result<Request> {
            let camera = quality.resolution().apply(camera);
            let budget = match options.budget {
                Some(SplatBudget::All) => u64::MAX,
                Some(SplatBudget::AtMost(limit)) => limit.into(),
                None => quality.budget(u64::from(camera.width) * u64::from(camera.height)),
            };
            Ok(Request { options: scene.resolve(&camera, &options.adapted_to(&camera))?, camera, budget })
        };
        let needs_cut = |request: &Request| self.whole.is_none() || request.budget < scene.len() as u64;
        // Choosing among all the pages of a large scene takes too long to follow a camera.
        let in_flight = if self.whole.is_none() { pace.quality.max(Quality::FINEST_BUDGET) } else { pace.quality };
        let now = request(if pace.is_moving { in_flight } else { Quality::FULL })?;
        if !needs_cut(&now) {
            // The camera may start to move at any time.
            Some(request(in_flight)?).filter(needs_cut).map(|ahead| streamer.request(ahead, Duration::ZERO));
            return Ok(self.whole.clone());
        }
        let (budget, patience) = (now.budget, Duration::from_secs_f64(1e-3 * (pace.frame_ms / 4.0).clamp(0.0, 20.0)));
        // One from when the camera was at rest may be far too slow.
        Ok(streamer.request(now, patience).filter(|cut| cut.len() as u64 / 4 <= budget))
    }

    /// The latest cut, for telling when there is a new one.
    pub(crate) fn latest_cut(&self) -> Option<Arc<GpuScene>> {
        self.streamed.as_ref().and_then(|(_, streamer)| streamer.latest())
    }

    pub(crate) fn is_streaming(&self) -> bool {
        self.streamed.as_ref().is_some_and(|(_, streamer)| streamer.is_busy())
    }

    pub(crate) fn take_errors(&self) -> Vec<Error> {
        self.streamed.as_ref().map(|(_, streamer)| streamer.take_errors()).unwrap_or_default()
    }

    pub(crate) fn gpu_bytes(&self) -> u64 {
        self.whole.iter().chain(self.streamed.iter().map(|(scene, _)| scene)).map(|scene| scene.gpu_bytes()).sum()
    }
}
