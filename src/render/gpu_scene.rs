//! A scene packed into GPU memory, as `shaders/common/scene.wgsl` reads it.

use std::ops::Range;

use glam::{DVec3, Vec3};
use half::f16;
use rayon::prelude::*;

use crate::scene::SceneTraits;
use crate::{Error, Extent, Gpu, Result, Scene, Splat};

/// How far below a splat's largest standard deviation the other two can be stored, in powers of two.
pub(super) const SCALE_OCTAVES: u32 = 48;
/// Splats packed at a time, which bounds the host memory that an upload takes. Even, since colours go in pairs.
const UPLOAD_BATCH: usize = 1 << 16;
/// The size of a `vec4u`, the unit of a chunk.
const QUAD: usize = 16;

/// Where a chunk's planes start, in `vec4u`s.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
struct ChunkLayout {
    first: u32,
    len: u32,
    shapes: u32,
    colors: u32,
    sh: u32,
    sh_stride: u32,
}

/// As many consecutive splats as fit one binding.
#[derive(Debug)]
pub(super) struct Chunk {
    pub(super) len: u32,
    pub(super) layout: wgpu::Buffer,
    pub(super) data: wgpu::Buffer,
}

/// A scene in GPU memory: 40 bytes a splat, and 96 more at SH degree 3.
#[derive(Debug)]
pub struct GpuScene {
    /// Never empty.
    pub(super) chunks: Vec<Chunk>,
    /// Positions are stored relative to its centre, so that f32 serves a scene far from its file's origin.
    pub(super) extent: Extent,
    pub(super) traits: SceneTraits,
}

impl GpuScene {
    /// Packs `scene` and copies it to the GPU.
    pub fn upload(gpu: &Gpu, scene: &Scene) -> Result<Self> {
        let len = scene.splats().len();
        // A frame keeps one flag for each splat in a single binding.
        let most = gpu.max_binding() / 4;
        if len as u64 > most {
            return Err(Error::TooLarge(format!("the scene has {len} splats, and this GPU can draw {most}")));
        }
        let extent = scene.extent();
        let pair_bytes = QUAD * (5 + 2 * sh_stride(scene));
        let chunk_len = 2 * (gpu.max_binding() as usize / pair_bytes);
        let chunks = (0..len.max(1))
            .step_by(chunk_len)
            .map(|first| upload_chunk(gpu, scene, extent.center, first..len.min(first + chunk_len)))
            .collect::<Result<_>>()?;
        Ok(Self { chunks, extent, traits: scene.traits() })
    }

    /// The number of splats.
    pub fn len(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.len as usize).sum()
    }

    /// Whether there are no splats.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The GPU memory that the scene takes, in bytes.
    pub fn gpu_bytes(&self) -> u64 {
        self.chunks.iter().map(|chunk| chunk.data.size()).sum()
    }
}

/// The `vec4u`s of one splat's higher coefficients, which the shader reads in groups of eight.
fn sh_stride(scene: &Scene) -> usize {
    3 * (scene.sh_len() / 3).div_ceil(8)
}

fn upload_chunk(gpu: &Gpu, scene: &Scene, origin: DVec3, range: Range<usize>) -> Result<Chunk> {
    let (len, stride) = (range.len(), sh_stride(scene));
    let (shapes, colors, sh) = (len, 2 * len, 2 * len + len.div_ceil(2));
    let data = gpu.storage("scene", (QUAD * (sh + len * stride)) as u64);
    gpu.check()?;
    let write = |quad: usize, bytes: &[u8]| gpu.queue().write_buffer(&data, (QUAD * quad) as u64, bytes);
    for (batch, splats) in scene.splats()[range.clone()].chunks(UPLOAD_BATCH).enumerate() {
        let at = batch * UPLOAD_BATCH;
        let (spheres, packed_shapes): (Vec<_>, Vec<_>) = splats.par_iter().map(|splat| pack(splat, origin)).unzip();
        let packed_colors: Vec<_> = splats.par_iter().map(pack_color).collect();
        let mut coefficients = vec![f16::ZERO; splats.len() * stride * QUAD / 2];
        for (offset, row) in coefficients.chunks_mut((stride * QUAD / 2).max(1)).enumerate() {
            row[..scene.sh_len()].copy_from_slice(scene.sh(range.start + at + offset));
        }
        // Waiting for the last batch frees its staging memory.
        gpu.finish()?;
        write(at, bytemuck::cast_slice(&spheres));
        write(shapes + at, bytemuck::cast_slice(&packed_shapes));
        write(colors + at / 2, bytemuck::cast_slice(&packed_colors));
        write(sh + at * stride, bytemuck::cast_slice(&coefficients));
        gpu.queue().submit([]);
    }
    let [first, len, shapes, colors, sh, sh_stride] = [range.start, len, shapes, colors, sh, stride].map(|n| n as u32);
    let layout = gpu.uniform("chunk", &ChunkLayout { first, len, shapes, colors, sh, sh_stride });
    gpu.finish()?;
    Ok(Chunk { len, layout, data })
}

/// The bounding sphere, and the shape in 16-bit fixed point, which is several times finer than half floats.
fn pack(splat: &Splat, origin: DVec3) -> ([f32; 4], [u16; 8]) {
    let scale = splat.scale.max(Vec3::splat(Splat::MIN_SCALE));
    let largest = scale.max_element();
    let unorm = |value: f32| (value * 65535.0 + 0.5) as u16;
    let [x, y, z, w] = splat.rotation.map(|value| (value * 32767.0 + 0.5f32.copysign(value)) as i16 as u16);
    // The square root gives the finest steps to the longer axes, which shape the footprint.
    let [a, b, c] = scale.to_array().map(|scale| unorm(((largest / scale).log2() / SCALE_OCTAVES as f32).sqrt()));
    ((splat.position - origin).as_vec3().extend(largest).to_array(), [x, y, z, w, a, b, c, unorm(splat.opacity)])
}

fn pack_color(splat: &Splat) -> [f16; 4] {
    splat.color.extend(0.0).to_array().map(|channel| f16::from_f32(channel).clamp(f16::MIN, f16::MAX))
}
