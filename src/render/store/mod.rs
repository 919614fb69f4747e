//! A scene in GPU memory: slots of one size, each of which holds a page of nearby splats.
//!
//! Pages do not keep the file's order, which breaks ties in depth. So each splat carries its ordinal: its file index,
//! or for a triangle its index in the mesh.

pub(super) mod packing;
pub(super) mod page_list;
pub(super) mod pages;
pub(super) mod slab;

use std::sync::atomic::{AtomicU64, Ordering};

use indicatif::HumanBytes;
use rayon::prelude::*;

use self::packing::{Packing, Quad};
use self::pages::{PAGE_LEN, Pages};
use self::slab::{PageEntry, Slab};
use crate::error::require;
use crate::options::Resolved;
use crate::scene::SceneProperties;
use crate::{Camera, Error, Extent, Gpu, IndexSet, Options, Result, Scene};

/// Pages packed at a time, which bounds the host memory that an upload takes.
const UPLOAD_BATCH: usize = 256;

/// A scene in GPU memory: 44 bytes a splat, and 96 more at SH degree 3; or 68 bytes a triangle.
#[derive(Debug)]
pub struct GpuScene {
    pub(crate) gpu: Gpu,
    /// Never empty.
    pub(crate) slabs: Vec<Slab>,
    /// The number and the list entry of the page in each slot.
    slots: Vec<Option<(u32, PageEntry)>>,
    /// Changes with the slots, and is unique among all scenes.
    revision: u64,
    packing: Packing,
    /// Positions are stored relative to its centre, so that f32 serves a scene far from its file's origin.
    pub(crate) extent: Extent,
    /// One more than the largest ordinal.
    pub(crate) ordinals: u32,
    /// The number of file indices, dropped rows included.
    pub(crate) file_rows: u32,
    pub(crate) properties: SceneProperties,
}

impl GpuScene {
    /// Packs `scene` and copies it to the GPU.
    pub fn upload(gpu: &Gpu, scene: &Scene) -> Result<Self> {
        Self::upload_up_to(gpu, scene, None)
    }

    /// The same without the spherical harmonics above `sh_degree`, which saves their memory.
    pub fn upload_up_to(gpu: &Gpu, scene: &Scene, sh_degree: Option<u32>) -> Result<Self> {
        Self::allocate(gpu, scene, Packing::up_to(scene, sh_degree), u32::MAX, 0)?.filled_with(scene)
    }

    /// Uploads the highest degree of spherical harmonics that leaves memory to draw the scene.
    pub(crate) fn upload_what_fits(gpu: &Gpu, scene: &Scene) -> Result<Self> {
        /// In bytes. It lists about a quarter of the splats at once.
        const RESERVE_PER_SPLAT: u64 = 32;
        let reserve = (RESERVE_PER_SPLAT * scene.len() as u64).min(gpu.max_binding());
        let mut packing = Packing::up_to(scene, None);
        while let Some(lowered) = packing.lowered() {
            match Self::allocate(gpu, scene, packing, u32::MAX, reserve) {
                Err(Error::OutOfMemory(_)) => packing = lowered,
                allocated => return allocated?.filled_with(scene),
            }
        }
        // With nothing more to give up, the frames make do with what is left.
        Self::upload_up_to(gpu, scene, Some(0))
    }

    /// Memory for up to `capacity` pages of `scene`, with none of them in it yet.
    pub fn with_capacity(gpu: &Gpu, scene: &Scene, capacity: u32) -> Result<Self> {
        Self::allocate(gpu, scene, Packing::up_to(scene, None), capacity, 0)
    }

    /// Fails unless `reserve` bytes are free beside the slots.
    fn allocate(gpu: &Gpu, scene: &Scene, packing: Packing, capacity: u32, reserve: u64) -> Result<Self> {
        // A frame keeps a bit for each splat, whether it is hidden, in a single binding.
        let (ordinals, max_ordinals) = (scene.len_with_dropped() as u64, (8 * gpu.max_binding()).min(u32::MAX.into()));
        if ordinals > max_ordinals {
            return Err(Error::TooLarge(format!(
                "the scene has {ordinals} splats, and this GPU can draw {max_ordinals}"
            )));
        }
        let capacity = capacity.min(scene.len().div_ceil(PAGE_LEN) as u32);
        let allocate = || (Slab::allocate(gpu, packing, capacity), gpu.storage("reserve", reserve));
        let slabs = match gpu.allocate("the scene", allocate) {
            Err(Error::OutOfMemory(_)) => return Err(out_of_memory(packing, capacity)),
            allocated => allocated?.0,
        };
        Ok(Self {
            gpu: gpu.clone(),
            slabs,
            slots: vec![None; capacity as usize],
            revision: next_revision(),
            packing,
            extent: scene.extent(),
            ordinals: ordinals as u32,
            file_rows: scene.file_rows(),
            properties: SceneProperties { sh_degree: packing.sh_degree, ..scene.properties() },
        })
    }

    fn filled_with(mut self, scene: &Scene) -> Result<Self> {
        let pages = Pages::new(scene);
        self.add_pages(&pages, &(0..pages.count()).collect())?;
        self.gpu.finish()?;
        Ok(self)
    }

    /// Copies the pages with these numbers to the GPU, unless they are there. Call it between frames.
    pub fn add_pages(&mut self, pages: &Pages<'_>, numbers: &IndexSet) -> Result<()> {
        let scene = pages.scene;
        let is_own = (scene.len_with_dropped(), scene.extent(), scene.is_mesh())
            == (self.ordinals as usize, self.extent, self.properties.is_mesh);
        require!(is_own && scene.sh_degree() >= self.packing.sh_degree, "the pages are those of another scene");
        require!(numbers.end() <= pages.count().into(), "the scene has {} pages, not {}", pages.count(), numbers.end());
        let missing = numbers.difference(&self.resident_pages());
        let free: Vec<usize> = (0..self.slots.len()).filter(|&slot| self.slots[slot].is_none()).collect();
        require!(missing.len() <= free.len(), "there are free slots for {} pages, not {}", free.len(), missing.len());

        self.revision = next_revision();
        let (placed, per_slab): (Vec<_>, _) = (free.into_iter().zip(missing.iter()).collect(), self.slots_per_slab());
        let runs = placed.chunk_by(|(slot, _), (next, _)| slot + 1 == *next && next % per_slab != 0);
        runs.flat_map(|run| run.chunks(UPLOAD_BATCH)).try_for_each(|batch| self.write(pages, batch))
    }

    /// `batch` has consecutive slots of one slab, each with the number of its new page.
    fn write(&mut self, pages: &Pages<'_>, batch: &[(usize, u32)]) -> Result<()> {
        let (packing, per_slab, first) = (self.packing, self.slots_per_slab(), batch[0].0);
        let mut quads = vec![Quad::default(); batch.len() * packing.page_quads()];
        let pack = |(quads, &(slot, page)): (&mut [Quad], &(usize, u32))| {
            let (members, start) = (pages.members(page), slot % per_slab * packing.page_quads());
            packing.pack_page(pages.scene, members, quads);
            Some((page, PageEntry::new(pages.bounds(page), start as u32, members.len() as u32)))
        };
        let filled: Vec<_> = quads.par_chunks_mut(packing.page_quads()).zip(batch).map(pack).collect();
        // Waiting for the last batch frees its staging memory.
        self.gpu.finish()?;
        let (data, offset) = (&self.slabs[first / per_slab].data, (first % per_slab) as u64 * packing.page_bytes());
        self.gpu.queue().write_buffer(data, offset, bytemuck::cast_slice(&quads));
        self.gpu.queue().submit([]);
        self.slots[first..][..batch.len()].copy_from_slice(&filled);
        Ok(())
    }

    /// Frees the slots of the pages with these numbers. Call it between frames.
    pub fn drop_pages(&mut self, numbers: &IndexSet) {
        self.revision = next_revision();
        self.slots.iter_mut().for_each(|slot| _ = slot.take_if(|(page, _)| numbers.contains(*page)));
    }

    /// The numbers of the pages that are on the GPU.
    pub fn resident_pages(&self) -> IndexSet {
        self.slots.iter().flatten().map(|&(page, _)| page).collect()
    }

    fn slots_per_slab(&self) -> usize {
        self.slabs[0].slots.max(1) as usize
    }

    /// Checks that such a picture can be taken of this scene, and fills in what the options leave open.
    pub(crate) fn resolve(&self, camera: &Camera, options: &Options) -> Result<Resolved> {
        options.hidden.iter().try_for_each(|hidden| hidden.check(self.file_rows))?;
        options.resolve(camera, self.properties)
    }

    /// The number of splats or triangles that are on the GPU.
    pub fn len(&self) -> usize {
        self.slots.iter().flatten().map(|(_, entry)| entry.len as usize).sum()
    }

    /// Whether there are no splats.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The GPU memory that the scene takes, in bytes.
    pub fn gpu_bytes(&self) -> u64 {
        self.slabs.iter().map(|slab| slab.data.size()).sum()
    }
}

fn next_revision() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

fn out_of_memory(packing: Packing, pages: u32) -> Error {
    let size = |packing: Packing| HumanBytes(u64::from(pages) * packing.page_bytes());
    let lower = std::iter::successors(packing.lowered(), |packing| packing.lowered());
    let sizes: Vec<_> = lower.map(|it| format!("{} with --sh-degree {}", size(it), it.sh_degree)).collect();
    let smaller = if sizes.is_empty() { String::new() } else { format!(" ({})", sizes.join(", ")) };
    Error::OutOfMemory(format!(
        "the GPU has too little free memory for the scene, which takes {}{smaller}; close other programs, or load \
         less of it",
        size(packing)
    ))
}
