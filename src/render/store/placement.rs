//! Decides how a scene gets to the GPU, given the memory that there is.

use std::sync::Arc;

use indicatif::HumanBytes;

use super::pool::Pool;
use super::slab::Slabs;
use super::{Contents, GpuScene, check_ordinals, out_of_memory};
use crate::detail::LevelSource;
use crate::error::require;
use crate::io::Progress;
use crate::page::{PAGE_LEN, Packing};
use crate::scene::Held;
use crate::{Error, Gpu, Levels, Options, Result, Scene, SplatBudget};

/// In bytes. It lists about a quarter of the splats at once.
const RESERVE_PER_PAGE: u64 = 32 * PAGE_LEN as u64;
const MIN_POOL_PAGES: u64 = 32;

pub(super) fn pages_of(scene: &Scene) -> u32 {
    scene.len().div_ceil(PAGE_LEN) as u32
}

impl GpuScene {
    /// The most that splats may take. Where the GPU shares the host's memory, an allocation would succeed long after it
    /// had begun to hurt.
    pub(crate) fn memory_limit(gpu: &Gpu, given: Option<u64>) -> u64 {
        const SHARED_MEMORY_LIMIT: u64 = 2 << 30;
        let is_discrete = gpu.adapter().get_info().device_type == wgpu::DeviceType::DiscreteGpu;
        given.unwrap_or(if is_discrete { u64::MAX } else { SHARED_MEMORY_LIMIT })
    }

    /// `None` unless all of the scene is held, takes at most `max_bytes`, and leaves memory to draw it.
    pub(crate) fn upload_if_it_fits(
        gpu: &Gpu,
        scene: &Scene,
        sh_degree: Option<u32>,
        max_bytes: u64,
    ) -> Result<Option<Self>> {
        let (packing, pages) = (Packing::of(scene).up_to(sh_degree), u64::from(pages_of(scene)));
        if scene.held() != Held::All || pages * packing.page_bytes() > max_bytes {
            return Ok(None);
        }
        match Self::upload_beside(gpu, scene, packing, pages * RESERVE_PER_PAGE) {
            Err(Error::OutOfMemory(_)) => Ok(None),
            uploaded => uploaded.map(Some),
        }
    }

    /// As [`Self::stream`], with slots for at most `pages`.
    pub(crate) fn stream_up_to(
        gpu: &Gpu,
        levels: Arc<Levels>,
        sh_degree: Option<u32>,
        pages: u64,
        max_bytes: Option<u64>,
    ) -> Result<Self> {
        check_ordinals(gpu, levels.ordinals)?;
        let packing = levels.packing.up_to(sh_degree);
        let (min_pages, limit) = (pages.min(MIN_POOL_PAGES), Self::memory_limit(gpu, max_bytes));
        let mut capacity = pages.min(limit / packing.page_bytes());
        let least = HumanBytes(min_pages * packing.page_bytes());
        require!(capacity >= min_pages, "this scene needs at least {least} of GPU memory; raise --gpu-memory");
        let slabs = loop {
            match Slabs::allocate(gpu, packing, capacity as u32, capacity * RESERVE_PER_PAGE) {
                Err(Error::OutOfMemory(_)) if capacity > min_pages => capacity = (capacity * 3 / 4).max(min_pages),
                Err(Error::OutOfMemory(_)) => return Err(out_of_memory(packing, capacity as u32)),
                allocated => break Arc::new(allocated?),
            }
        };
        let empty = Self::empty(Arc::clone(&slabs), levels.extent, levels.file_rows, levels.properties);
        Ok(Self { len: levels.len, contents: Contents::Streamed(Pool::new(levels, slabs)), ..empty })
    }

    /// The quickest way to draw a scene with these options, one picture after another.
    pub(crate) fn place(
        gpu: &Gpu,
        scene: Arc<Scene>,
        source: &LevelSource,
        options: &Options,
        max_bytes: Option<u64>,
        progress: &Progress,
    ) -> Result<Self> {
        if SplatBudget::below(options.budget, scene.total_len() as u64).is_some() {
            let levels = source.levels(&scene, options.hidden.as_deref(), progress)?;
            let pages = levels.page_count();
            return Self::stream_up_to(gpu, levels, options.sh_degree, pages, max_bytes);
        }
        if let Some(whole) =
            Self::upload_if_it_fits(gpu, &scene, options.sh_degree, Self::memory_limit(gpu, max_bytes))?
        {
            return Ok(whole);
        }
        let levels = match source {
            LevelSource::Ready(levels) => Arc::clone(levels),
            _ => Arc::new(Levels::unmerged(scene)),
        };
        let finest = || levels.finest.iter().map(|&id| levels.node(id));
        let pages = finest().map(|node| node.pages().len() as u64).sum();
        let streamed = Self::stream_up_to(gpu, Arc::clone(&levels), options.sh_degree, pages, max_bytes)?;
        // A streamed scene's chunks are slow to read, so only those in view are.
        let pool = streamed.pool().filter(|_| !levels.has_own_levels());
        let all = pool.map(|pool| pool.lock().load(finest())).transpose()?.flatten();
        Ok(all.map(|all| streamed.chosen(all)).unwrap_or(streamed))
    }
}
