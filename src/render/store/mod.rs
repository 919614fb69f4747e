//! A scene in GPU memory.

pub(super) mod packing;

use self::packing::{Chunk, Packing};
use crate::options::Resolved;
use crate::scene::SceneTraits;
use crate::{Camera, Error, Extent, Gpu, Options, Result, Scene};

/// A scene in GPU memory: 40 bytes a splat, and 96 more at SH degree 3; or 64 bytes a triangle.
#[derive(Debug)]
pub struct GpuScene {
    pub(crate) gpu: Gpu,
    /// Never empty.
    pub(crate) chunks: Vec<Chunk>,
    /// Positions are stored relative to its centre, so that f32 serves a scene far from its file's origin.
    pub(crate) extent: Extent,
    /// Only where a file index is not simply the place in the scene.
    pub(crate) file_indices: wgpu::Buffer,
    pub(crate) has_file_indices: bool,
    /// The number of file indices, dropped rows included.
    pub(crate) file_rows: u32,
    pub(crate) traits: SceneTraits,
}

impl GpuScene {
    /// Packs `scene` and copies it to the GPU.
    pub fn upload(gpu: &Gpu, scene: &Scene) -> Result<Self> {
        Self::upload_up_to(gpu, scene, None)
    }

    /// The same without the spherical harmonics above `sh_degree`, which saves their memory.
    pub fn upload_up_to(gpu: &Gpu, scene: &Scene, sh_degree: Option<u32>) -> Result<Self> {
        Self::packed(gpu, scene, Packing::up_to(scene, sh_degree), 0)
    }

    /// Uploads the highest degree of spherical harmonics that leaves room to draw the scene.
    pub(crate) fn upload_what_fits(gpu: &Gpu, scene: &Scene) -> Result<Self> {
        /// In bytes. It lists about a quarter of the splats at once.
        const SPARED_PER_SPLAT: u64 = 32;
        let mut packing = Packing::up_to(scene, None);
        while let Some(lowered) = packing.lowered() {
            match Self::packed(gpu, scene, packing, (SPARED_PER_SPLAT * scene.len() as u64).min(gpu.max_binding())) {
                Err(Error::OutOfMemory(_)) => packing = lowered,
                uploaded => return uploaded,
            }
        }
        // With nothing more to give up, the frames make do with what is left.
        Self::packed(gpu, scene, packing, 0)
    }

    /// Fails unless `spared` bytes are free beside the scene.
    fn packed(gpu: &Gpu, scene: &Scene, packing: Packing, spared: u64) -> Result<Self> {
        let len = scene.len();
        // A frame keeps one flag for each splat in a single binding.
        let most = gpu.max_binding() / 4;
        if len as u64 > most {
            return Err(Error::TooLarge(format!("the scene has {len} splats, and this GPU can draw {most}")));
        }
        let chunks = match gpu.allocate("the scene", || (packing.chunks(gpu, len), gpu.storage("spared", spared))) {
            Err(Error::OutOfMemory(_)) => return Err(refusal(packing, len)),
            allocated => allocated?.0,
        };
        let extent = scene.extent();
        chunks.iter().try_for_each(|chunk| packing.fill(gpu, chunk, scene, extent.center))?;

        let has_file_indices = !scene.file_indices().eq(0..len as u32);
        let indices: Vec<u32> = if has_file_indices { scene.file_indices().collect() } else { Vec::new() };
        let file_indices = gpu.allocate("the scene", || gpu.storage("file indices", 4 * indices.len() as u64))?;
        gpu.queue().write_buffer(&file_indices, 0, bytemuck::cast_slice(&indices));
        gpu.queue().submit([]);
        gpu.finish()?;
        let traits = SceneTraits { sh_degree: packing.sh_degree, ..scene.traits() };
        let gpu = gpu.clone();
        Ok(Self { gpu, chunks, extent, file_indices, has_file_indices, file_rows: scene.file_rows(), traits })
    }

    /// Checks that such a picture can be taken of this scene, and fills in what the options leave open.
    pub(crate) fn resolve(&self, camera: &Camera, options: &Options) -> Result<Resolved> {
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

fn refusal(packing: Packing, len: usize) -> Error {
    let lower = std::iter::successors(packing.lowered(), |packing| packing.lowered());
    let sizes: Vec<_> = lower.map(|it| format!("{} with --sh-degree {}", it.size(len), it.sh_degree)).collect();
    let smaller = if sizes.is_empty() { String::new() } else { format!(" ({})", sizes.join(", ")) };
    Error::OutOfMemory(format!(
        "the GPU has too little free memory for the scene, which takes {}{smaller}; close other programs, or load \
         less of it",
        packing.size(len)
    ))
}
