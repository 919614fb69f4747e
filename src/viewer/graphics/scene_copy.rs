//! One open scene on the GPU: all of it if that fits, and a pool that its levels of detail stream through.

use std::sync::{Arc, Weak};

use by_address::ByAddress;

use super::query::Query;
use super::worker::Worker;
use crate::render::LiveScene;
use crate::viewer::background::Wake;
use crate::viewer::open_scene::OpenScene;
use crate::{Error, GpuScene, Levels, Scene};

#[derive(Default)]
pub(super) struct SceneCopy {
    pub live: LiveScene,
    whole: Query<ByAddress<Arc<Scene>>, Option<Arc<GpuScene>>>,
    pool: Query<ByAddress<Arc<Levels>>, GpuScene>,
    /// The latest cut when a frame was last started.
    seen_cut: Weak<GpuScene>,
}

impl SceneCopy {
    pub(super) fn uploaded(scene: &Arc<Scene>, on_gpu: GpuScene) -> Self {
        Self { whole: Query::finished(ByAddress(Arc::clone(scene)), Some(on_gpu.into())), ..Self::default() }
    }

    /// Starts on what is new, and returns whether anything was let go of.
    pub(super) fn update(
        &mut self,
        open: Option<&OpenScene>,
        max_bytes: Option<u64>,
        worker: &Worker,
        wake: &Wake,
    ) -> bool {
        let mut has_dropped = self.whole.update(open.map(|open| ByAddress(Arc::clone(open.scene()))), |scene| {
            Some(worker.start(move |it, _| Ok(LiveScene::upload_whole(it.gpu(), &scene, max_bytes)?.map(Arc::new))))
        });
        let whole = self.whole.get().map(|whole| whole.as_ref().as_ref());
        let levels = open.and_then(|open| open.levels.built.clone()).filter(|_| whole.is_some()).map(ByAddress);
        let whole_bytes = whole.flatten().map(|whole| whole.gpu_bytes());
        // The old pool goes first, or the new one would be sized for the memory that is left beside it.
        let is_replaced = self
            .pool
            .get()
            .and_then(|it| it.pool())
            .is_some_and(|old| levels.as_ref().is_none_or(|new| !Arc::ptr_eq(new, &old.levels)));
        has_dropped |= self.pool.update(levels.filter(|_| !is_replaced), |levels| {
            Some(worker.start(move |it, _| LiveScene::allocate_pool(it.gpu(), levels.0, whole_bytes, max_bytes)))
        });
        is_replaced.then(|| wake());
        let wake = Arc::clone(wake);
        self.live.update(whole.flatten(), self.pool.get(), move || wake());
        self.seen_cut = self.live.latest_cut().as_ref().map(Arc::downgrade).unwrap_or_default();
        has_dropped
    }

    /// Returns whether the next frame could draw something new.
    pub(super) fn poll(&mut self, errors: &mut Vec<Error>) -> bool {
        errors.extend(self.live.take_errors());
        self.whole.poll(errors) | self.pool.poll(errors)
    }

    pub(super) fn is_busy(&self) -> bool {
        let is_allocating = self.whole.result.progress.or(self.pool.result.progress).is_some();
        // In this order, since a cut is offered before the streamer settles.
        is_allocating
            || self.live.is_streaming()
            || self.live.latest_cut().is_some_and(|cut| Arc::as_ptr(&cut) != self.seen_cut.as_ptr())
    }
}
