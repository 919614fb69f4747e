//! A scene packed into GPU memory, as `shaders/common/scene.wgsl` reads it.

use std::ops::Range;

use glam::{DVec3, Vec3};
use half::f16;
use rayon::prelude::*;

use crate::options::{Resolved, file_rows};
use crate::scene::SceneTraits;
use crate::{Camera, Error, Extent, Gpu, Options, Result, Scene, Splat, Triangle};

/// How far below a splat's largest standard deviation the other two can be stored, in powers of two.
pub(super) const SCALE_OCTAVES: u32 = 48;
/// Splats packed at a time, which bounds the host memory that an upload takes. Even, since colours go in pairs.
const UPLOAD_BATCH: usize = 1 << 16;
/// The size of a `vec4u`, the unit of a chunk.
const QUAD: usize = 16;
const TRIANGLE_QUADS: usize = 4;

/// Where a chunk's planes start, in `vec4u`s.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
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

/// A scene in GPU memory: 40 bytes a splat, and 96 more at SH degree 3; or 64 bytes a triangle.
#[derive(Debug)]
pub struct GpuScene {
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
}

impl GpuScene {
    /// Packs `scene` and copies it to the GPU.
    pub fn upload(gpu: &Gpu, scene: &Scene) -> Result<Self> {
        let len = scene.len();
        // A frame keeps one flag for each splat in a single binding.
        let most = gpu.max_binding() / 4;
        if len as u64 > most {
            return Err(Error::TooLarge(format!("the scene has {len} splats, and this GPU can draw {most}")));
        }
        let extent = scene.extent();
        let pair_bytes = QUAD * if scene.is_mesh() { 2 * TRIANGLE_QUADS } else { 5 + 2 * sh_stride(scene) };
        let chunk_len = 2 * (gpu.max_binding() as usize / pair_bytes);
        let upload = if scene.is_mesh() { upload_triangles } else { upload_splats };
        let chunks = (0..len.max(1))
            .step_by(chunk_len)
            .map(|first| upload(gpu, scene, extent.center, first..len.min(first + chunk_len)))
            .collect::<Result<_>>()?;

        let of_triangles = scene.triangles().iter().map(|triangle| triangle.file_index);
        let indices = scene.splats().iter().map(Splat::file_index).chain(of_triangles);
        let has_file_indices = !indices.clone().eq(0..len as u32);
        let indices: Vec<u32> = if has_file_indices { indices.collect() } else { Vec::new() };
        let file_indices = gpu.storage("file indices", 4 * indices.len() as u64);
        gpu.queue().write_buffer(&file_indices, 0, bytemuck::cast_slice(&indices));
        gpu.queue().submit([]);
        gpu.finish()?;
        Ok(Self { chunks, extent, file_indices, has_file_indices, file_rows: file_rows(scene), traits: scene.traits() })
    }

    /// Checks that such a picture can be taken of this scene, and fills in what the options leave open.
    pub(super) fn resolve(&self, camera: &Camera, options: &Options) -> Result<Resolved> {
        options.hidden.iter().try_for_each(|hidden| hidden.check(self.file_rows))?;
        options.resolve(camera, self.traits)
    }

    /// The number of splats or triangles.
    pub fn len(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.len as usize).sum()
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

/// The `vec4u`s of one splat's higher coefficients, which the shader reads in groups of eight.
fn sh_stride(scene: &Scene) -> usize {
    3 * (scene.sh_len() / 3).div_ceil(8)
}

fn upload_splats(gpu: &Gpu, scene: &Scene, origin: DVec3, range: Range<usize>) -> Result<Chunk> {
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

/// The splat with the rotation and the scales that the GPU has for it.
#[cfg(test)]
pub(super) fn as_stored(splat: Splat) -> Splat {
    let ([.., largest], [x, y, z, w, a, b, c, _]) = pack(&splat, DVec3::ZERO);
    let scale =
        [a, b, c].map(|steps| largest * (-(SCALE_OCTAVES as f32) * (f32::from(steps) / 65535.0).powi(2)).exp2());
    Splat { rotation: [x, y, z, w].map(|steps| f32::from(steps as i16)), scale: scale.into(), ..splat }
}

fn pack_color(splat: &Splat) -> [f16; 4] {
    splat.color.extend(0.0).to_array().map(|channel| f16::from_f32(channel).clamp(f16::MIN, f16::MAX))
}

fn upload_triangles(gpu: &Gpu, scene: &Scene, origin: DVec3, range: Range<usize>) -> Result<Chunk> {
    let data = gpu.storage("scene", (QUAD * TRIANGLE_QUADS * range.len()) as u64);
    for (batch, triangles) in scene.triangles()[range.clone()].chunks(UPLOAD_BATCH).enumerate() {
        let packed: Vec<_> = triangles.par_iter().map(|triangle| pack_triangle(triangle, origin)).collect();
        gpu.finish()?;
        let offset = QUAD * TRIANGLE_QUADS * batch * UPLOAD_BATCH;
        gpu.queue().write_buffer(&data, offset as u64, bytemuck::cast_slice(&packed));
        gpu.queue().submit([]);
    }
    let (first, len) = (range.start as u32, range.len() as u32);
    Ok(Chunk { len, layout: gpu.uniform("chunk", &ChunkLayout { first, len, ..ChunkLayout::default() }), data })
}

/// As `shaders/primitive/triangle.wgsl` unpacks it.
fn pack_triangle(triangle: &Triangle, origin: DVec3) -> [[u32; 4]; TRIANGLE_QUADS] {
    const CHANNEL_STEPS: f32 = 1020.0;
    let channels =
        |values: [f32; 3]| values.iter().rfold(0, |word, value| word << 10 | (value * CHANNEL_STEPS + 0.5) as u32);
    let [a, b, c] = [0, 1, 2].map(|corner| {
        let [x, y, z] = (triangle.positions[corner] - origin).as_vec3().to_array().map(f32::to_bits);
        let [red, green, blue, _] = triangle.colors[corner];
        [x, y, z, channels([red, green, blue])]
    });
    [a, b, c, [channels(triangle.colors.map(|color| color[3])), 0, 0, 0]]
}
