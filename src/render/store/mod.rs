//! A scene in GPU memory. It is there whole, or its pages stream through a `pool`.

pub(super) mod page_list;
mod placement;
pub(super) mod pool;
pub(super) mod slab;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use indicatif::HumanBytes;
use rayon::prelude::*;

use self::pool::{Lease, Loaded, Pool};
use self::slab::{PageEntry, Slabs, UPLOAD_BATCH, workgroups_for};
use crate::error::require;
use crate::options::Resolved;
use crate::page::{MortonOrder, Packing};
use crate::scene::SceneProperties;
use crate::{Camera, Error, Extent, Gpu, Levels, Options, Result, Scene, SplatBudget};

/// A scene in GPU memory: 44 bytes a splat, and 96 more at SH degree 3; or 68 bytes a triangle.
#[derive(Debug)]
pub struct GpuScene {
    pub(crate) gpu: Gpu,
    pub(super) slabs: Arc<Slabs>,
    /// The pages that a frame draws from each slab, with an empty one for each workgroup that has none.
    listed: Vec<Vec<PageEntry>>,
    /// For each slab.
    pub(super) workgroups: Vec<[u32; 2]>,
    /// Unique among all scenes.
    revision: u64,
    contents: Contents,
    len: u64,
    /// Its share of the full detail, from 0 to 1, unless it has all of it.
    pub(crate) reduced_to: Option<f32>,
    /// Positions are stored relative to its centre.
    pub(crate) extent: Extent,
    /// The number of file indices, dropped rows included.
    pub(crate) file_rows: u32,
    pub(crate) properties: SceneProperties,
}

#[derive(Debug)]
enum Contents {
    Whole,
    /// It lists nothing. Each picture loads the pages that it needs.
    Streamed(Pool),
    /// Pages of a streamed scene that were chosen for a picture.
    Chosen {
        _lease: Lease,
    },
}

impl GpuScene {
    /// Packs `scene` and copies it to the GPU.
    pub fn upload(gpu: &Gpu, scene: &Scene) -> Result<Self> {
        Self::upload_up_to(gpu, scene, None)
    }

    /// The same without the spherical harmonics above `sh_degree`, which saves their memory.
    pub fn upload_up_to(gpu: &Gpu, scene: &Scene, sh_degree: Option<u32>) -> Result<Self> {
        Self::upload_beside(gpu, scene, Packing::of(scene).up_to(sh_degree), 0)
    }

    /// Fails unless `reserve` bytes are left for the frames.
    fn upload_beside(gpu: &Gpu, scene: &Scene, packing: Packing, reserve: u64) -> Result<Self> {
        check_ordinals(gpu, scene.len_with_dropped() as u64)?;
        let count = placement::pages_of(scene);
        let slabs = match Slabs::allocate(gpu, packing, count, reserve) {
            Err(Error::OutOfMemory(_)) => return Err(out_of_memory(packing, count)),
            allocated => allocated?,
        };
        let (order, mut entries) = (MortonOrder::new(scene), Vec::new());
        for batch in Vec::from_iter(0..count).chunks(UPLOAD_BATCH) {
            let pages: Vec<_> =
                batch.par_iter().map(|&number| (order.page(packing, scene, number as usize), 0)).collect();
            // Waiting for the last batch frees its staging memory.
            gpu.finish()?;
            entries.extend(slabs.write(batch, &pages));
            gpu.queue().submit([]);
        }
        gpu.finish()?;
        let empty = Self::empty(slabs.into(), scene.extent(), scene.file_rows(), scene.properties());
        Ok(empty.listing(&entries, Contents::Whole))
    }

    /// A scene whose pages go to the GPU when a picture needs them. They take at most `max_bytes` there, or without that
    /// limit most of what is free.
    ///
    /// It can be drawn under a [`budget`](Options::budget). [`Renderer::render`](crate::Renderer::render) and the
    /// inspections take several passes if their pages do not fit at once.
    pub fn stream(gpu: &Gpu, levels: Arc<Levels>, max_bytes: Option<u64>) -> Result<Self> {
        let pages = levels.page_count();
        Self::stream_up_to(gpu, levels, None, pages, max_bytes)
    }

    fn empty(slabs: Arc<Slabs>, extent: Extent, file_rows: u32, properties: SceneProperties) -> Self {
        static NEXT_REVISION: AtomicU64 = AtomicU64::new(0);
        Self {
            gpu: slabs.gpu.clone(),
            listed: Vec::new(),
            workgroups: Vec::new(),
            revision: NEXT_REVISION.fetch_add(1, Ordering::Relaxed),
            contents: Contents::Whole,
            len: 0,
            reduced_to: None,
            extent,
            file_rows,
            properties: SceneProperties { sh_degree: slabs.packing.sh_degree, ..properties },
            slabs,
        }
    }

    /// A scene that draws these pages of the same slots.
    fn listing(&self, entries: &[PageEntry], contents: Contents) -> Self {
        let mut listed = vec![Vec::new(); self.slabs.list.len()];
        entries.iter().for_each(|entry| listed[entry.slab as usize].push(*entry));
        let workgroups = Vec::from_iter(listed.iter().map(|entries| workgroups_for(entries.len() as u32)));
        for ((entries, [columns, rows]), slab) in listed.iter_mut().zip(&workgroups).zip(&self.slabs.list) {
            entries.resize(slab.slots.min(columns * rows) as usize, PageEntry::default());
        }
        let len = entries.iter().map(|entry| u64::from(entry.len)).sum();
        let empty = Self::empty(Arc::clone(&self.slabs), self.extent, self.file_rows, self.properties);
        Self { listed, workgroups, contents, len, ..empty }
    }

    /// The pages that were loaded into this scene's pool, as a scene of their own.
    pub(super) fn chosen(&self, Loaded { entries, lease }: Loaded) -> Self {
        self.listing(&entries, Contents::Chosen { _lease: lease })
    }

    /// The same, for a cut of which only `len` splats are in view.
    pub(super) fn cut(&self, loaded: Loaded, len: u64, reduced_to: Option<f32>) -> Self {
        Self { len, reduced_to, ..self.chosen(loaded) }
    }

    pub(super) fn packing(&self) -> Packing {
        self.slabs.packing
    }

    pub(crate) fn pool(&self) -> Option<&Pool> {
        if let Contents::Streamed(pool) = &self.contents { Some(pool) } else { None }
    }

    /// Checks that such a picture can be taken of this scene, and fills in what the options leave open.
    pub(crate) fn resolve(&self, camera: &Camera, options: &Options) -> Result<Resolved> {
        options.hidden.iter().try_for_each(|hidden| hidden.check(self.file_rows))?;
        let has_levels = match &self.contents {
            Contents::Whole => false,
            Contents::Streamed(pool) => pool.levels.root.is_some(),
            Contents::Chosen { .. } => true,
        };
        require!(
            has_levels || SplatBudget::below(options.budget, self.len).is_none(),
            "a budget needs levels of detail; make the scene with GpuScene::stream"
        );
        options.resolve(camera, self.properties)
    }

    /// The number of splats or triangles.
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// Whether there are no splats.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The GPU memory that the scene takes, in bytes.
    pub fn gpu_bytes(&self) -> u64 {
        self.slabs.list.iter().map(|slab| slab.data.size()).sum()
    }
}

/// A frame keeps a bit for each splat, whether it is hidden, in a single binding.
fn check_ordinals(gpu: &Gpu, ordinals: u64) -> Result<()> {
    match (8 * gpu.max_binding()).min(u32::MAX.into()) {
        max if ordinals > max => {
            Err(Error::TooLarge(format!("the scene has {ordinals} splats, and this GPU can draw {max}")))
        }
        _ => Ok(()),
    }
}

fn out_of_memory(packing: Packing, pages: u32) -> Error {
    let size = HumanBytes(u64::from(pages) * packing.page_bytes());
    Error::OutOfMemory(format!("the GPU has too little free memory for {size} of the scene; close other programs"))
}
