//! A scene in GPU memory.

use super::packing::{Chunk, Packing};
use crate::options::Resolved;
use crate::scene::SceneTraits;
use crate::{Camera, Error, Extent, Gpu, Options, Result, Scene};

/// The memory that must be left for frames beside a scene, in bytes. It lists about a quarter of the splats at once.
const SPARED_PER_SPLAT: u64 = 32;

/// A scene in GPU memory: 40 bytes a splat, and 96 more at SH degree 3; or 64 bytes a triangle.
#[derive(Debug)]
pub struct GpuScene {
    pub(super) gpu: Gpu,
    /// Never empty.
    pub(super) chunks: Vec<Chunk>,
    /// Positions are stored relative to its centre, so that f32 serves a scene far from its file's origin.
    pub(super) extent: Extent,
    /// Only where a file index is not simply the place in the scene.
    pub(super) file_indices: wgpu::Buffer,
    pub(super) has_file_indices: bool,
    /// The number of file indices, dropped rows included.
    pub(super) file_rows: u32,
    pub(crate) traits: SceneTraits,
    warning: Option<String>,
}

impl GpuScene {
    /// Packs `scene` and copies it to the GPU. If memory is short, it leaves out the highest degrees of the spherical
    /// harmonics, and has a [`warning`](Self::warning).
    pub fn upload(gpu: &Gpu, scene: &Scene) -> Result<Self> {
        let len = scene.len();
        // A frame keeps one flag for each splat in a single binding.
        let most = gpu.max_binding() / 4;
        if len as u64 > most {
            return Err(Error::TooLarge(format!("the scene has {len} splats, and this GPU can draw {most}")));
        }
        let (extent, (chunks, packing)) = (scene.extent(), allocate(gpu, scene)?);
        chunks.iter().try_for_each(|chunk| packing.fill(gpu, chunk, scene, extent.center))?;

        let has_file_indices = !scene.file_indices().eq(0..len as u32);
        let indices: Vec<u32> = if has_file_indices { scene.file_indices().collect() } else { Vec::new() };
        let file_indices = gpu.allocate("the scene", || gpu.storage("file indices", 4 * indices.len() as u64))?;
        gpu.queue().write_buffer(&file_indices, 0, bytemuck::cast_slice(&indices));
        gpu.queue().submit([]);
        gpu.finish()?;
        let traits = SceneTraits { sh_degree: packing.sh_degree, ..scene.traits() };
        let warning = (packing.sh_degree < scene.sh_degree()).then(|| {
            let [(whole, needed), (kept, used)] =
                [Packing::whole(scene), packing].map(|it| (it.sh_degree, it.size(len)));
            format!(
                "the GPU has too little free memory for SH degree {whole} ({needed}), so the scene is drawn at degree \
                 {kept} ({used})"
            )
        });
        let gpu = gpu.clone();
        Ok(Self { gpu, chunks, extent, file_indices, has_file_indices, file_rows: scene.file_rows(), traits, warning })
    }

    /// What was left out to make the scene fit, for the user.
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    /// Checks that such a picture can be taken of this scene, and fills in what the options leave open.
    pub(super) fn resolve(&self, camera: &Camera, options: &Options) -> Result<Resolved> {
        options.hidden.iter().try_for_each(|hidden| hidden.check(self.file_rows))?;
        options.resolve(camera, self.traits)
    }

    /// The number of splats or triangles.
    pub fn len(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.places.len as usize).sum()
    }

    /// Whether there are no splats.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The GPU memory that the scene takes, in bytes.
    pub fn gpu_bytes(&self) -> u64 {
        self.chunks.iter().map(|chunk| chunk.data.size()).sum::<u64>() + self.file_indices.size()
    }
}

/// Chunks for as much of the scene as leaves room to draw it.
fn allocate(gpu: &Gpu, scene: &Scene) -> Result<(Vec<Chunk>, Packing)> {
    let (len, mut packing) = (scene.len(), Packing::whole(scene));
    loop {
        // With nothing more to give up, the frames make do with what is left.
        let spared = packing.lowered().map_or(0, |_| (SPARED_PER_SPLAT * len as u64).min(gpu.max_binding()));
        match gpu.allocate("the scene", || (packing.chunks(gpu, len), gpu.storage("spared", spared))) {
            Err(Error::OutOfMemory(_)) => packing = packing.lowered().ok_or_else(|| refusal(scene))?,
            allocated => return Ok((allocated?.0, packing)),
        }
    }
}

fn refusal(scene: &Scene) -> Error {
    let (len, whole) = (scene.len(), Packing::whole(scene));
    let least = std::iter::successors(whole.lowered(), |packing| packing.lowered()).last();
    Error::OutOfMemory(format!(
        "the GPU has too little free memory for the scene, which takes {}{}; close other programs, or open a coarser \
         level of detail",
        whole.size(len),
        least.map(|least| format!(", or {} at SH degree 0", least.size(len))).unwrap_or_default()
    ))
}
