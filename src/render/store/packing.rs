//! Packs splats and triangles into chunks, as `shaders/common/scene.wgsl` reads them.

use std::ops::Range;

use glam::{DVec3, Vec3};
use half::f16;
use indicatif::HumanBytes;
use rayon::prelude::*;

use crate::{Gpu, Result, Scene, Splat, Triangle};

/// How far below a splat's largest standard deviation the other two can be stored, in powers of two.
pub(crate) const SCALE_OCTAVES: u32 = 48;
/// Splats packed at a time, which bounds the host memory that an upload takes. Even, since colours go in pairs.
const UPLOAD_BATCH: usize = 1 << 16;
/// The size of a `vec4u`, the unit of a chunk.
const QUAD: usize = 16;
const TRIANGLE_QUADS: usize = 4;

/// Where a chunk's planes start, in `vec4u`s.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Places {
    first: u32,
    pub(crate) len: u32,
    shapes: u32,
    colors: u32,
    sh: u32,
    sh_stride: u32,
}

/// As many consecutive splats as fit one binding.
#[derive(Debug)]
pub(crate) struct Chunk {
    pub(crate) places: Places,
    /// The same, for the shaders.
    pub(crate) layout: wgpu::Buffer,
    pub(crate) data: wgpu::Buffer,
}

/// What is kept of each splat or triangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packing {
    is_mesh: bool,
    pub(crate) sh_degree: u32,
}

impl Packing {
    pub(crate) fn up_to(scene: &Scene, sh_degree: Option<u32>) -> Self {
        Self { is_mesh: scene.is_mesh(), sh_degree: scene.sh_degree().min(sh_degree.unwrap_or(u32::MAX)) }
    }

    /// The same with one degree less.
    pub(crate) fn lowered(self) -> Option<Self> {
        Some(Self { sh_degree: self.sh_degree.checked_sub(1)?, ..self })
    }

    /// The size of so many, for the user.
    pub(crate) fn size(self, len: usize) -> HumanBytes {
        HumanBytes((len.div_ceil(2) * self.pair_bytes()) as u64)
    }

    /// Empty chunks for so many. There is at least one.
    pub(crate) fn chunks(self, gpu: &Gpu, len: usize) -> Vec<Chunk> {
        let chunk_len = 2 * (gpu.max_binding() as usize / self.pair_bytes());
        (0..len.max(1)).step_by(chunk_len).map(|first| self.chunk(gpu, first..len.min(first + chunk_len))).collect()
    }

    fn chunk(self, gpu: &Gpu, range: Range<usize>) -> Chunk {
        let (first, len, sh_stride) = (range.start as u32, range.len() as u32, self.sh_stride() as u32);
        let places = Places { first, len, shapes: len, colors: 2 * len, sh: 2 * len + len.div_ceil(2), sh_stride };
        let data = gpu.storage("scene", (range.len().div_ceil(2) * self.pair_bytes()) as u64);
        Chunk { places, layout: gpu.uniform("chunk", &places), data }
    }

    fn pair_bytes(self) -> usize {
        QUAD * if self.is_mesh { 2 * TRIANGLE_QUADS } else { 5 + 2 * self.sh_stride() }
    }

    fn coefficients(self) -> usize {
        (self.sh_degree as usize + 1).pow(2) - 1
    }

    /// The `vec4u`s of one splat's higher coefficients, which the shader reads in groups of eight.
    fn sh_stride(self) -> usize {
        3 * self.coefficients().div_ceil(8)
    }

    /// Copies its part of `scene` into `chunk`, with positions relative to `origin`.
    pub(crate) fn fill(self, gpu: &Gpu, chunk: &Chunk, scene: &Scene, origin: DVec3) -> Result<()> {
        let Places { first, len, shapes, colors, sh, .. } = chunk.places;
        let [first, len, shapes, colors, sh] = [first, len, shapes, colors, sh].map(|place| place as usize);
        for at in (0..len).step_by(UPLOAD_BATCH) {
            let batch = first + at..first + len.min(at + UPLOAD_BATCH);
            if self.is_mesh {
                let pack = |triangle| pack_triangle(triangle, origin);
                let packed: Vec<_> = scene.triangles()[batch].par_iter().map(pack).collect();
                write(gpu, chunk, &[(TRIANGLE_QUADS * at, bytemuck::cast_slice(&packed))])?;
                continue;
            }
            let splats = scene.splats()[batch.clone()].par_iter();
            let (spheres, packed_shapes): (Vec<_>, Vec<_>) = splats.clone().map(|splat| pack(splat, origin)).unzip();
            let packed_colors: Vec<_> = splats.map(pack_color).collect();
            let coefficients = self.pack_sh(scene, batch);
            let planes = [
                (at, bytemuck::cast_slice(&spheres)),
                (shapes + at, bytemuck::cast_slice(&packed_shapes)),
                (colors + at / 2, bytemuck::cast_slice(&packed_colors)),
                (sh + at * self.sh_stride(), bytemuck::cast_slice(&coefficients)),
            ];
            write(gpu, chunk, &planes)?;
        }
        Ok(())
    }

    fn pack_sh(self, scene: &Scene, batch: Range<usize>) -> Vec<f16> {
        let (row_len, kept) = (self.sh_stride() * QUAD / size_of::<f16>(), 3 * self.coefficients());
        let mut rows = vec![f16::ZERO; batch.len() * row_len];
        for (row, index) in rows.chunks_mut(row_len.max(1)).zip(batch) {
            row[..kept].copy_from_slice(&scene.sh(index)[..kept]);
        }
        rows
    }
}

/// Writes each of `parts` at its place, in `vec4u`s.
fn write(gpu: &Gpu, chunk: &Chunk, parts: &[(usize, &[u8])]) -> Result<()> {
    // Waiting for the last batch frees its staging memory.
    gpu.finish()?;
    for &(quad, bytes) in parts {
        gpu.queue().write_buffer(&chunk.data, (QUAD * quad) as u64, bytes);
    }
    gpu.queue().submit([]);
    Ok(())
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
pub(crate) fn as_stored(splat: Splat) -> Splat {
    let ([.., largest], [x, y, z, w, a, b, c, _]) = pack(&splat, DVec3::ZERO);
    let scale =
        [a, b, c].map(|steps| largest * (-(SCALE_OCTAVES as f32) * (f32::from(steps) / 65535.0).powi(2)).exp2());
    Splat { rotation: [x, y, z, w].map(|steps| f32::from(steps as i16)), scale: scale.into(), ..splat }
}

fn pack_color(splat: &Splat) -> [f16; 4] {
    splat.color.extend(0.0).to_array().map(|channel| f16::from_f32(channel).clamp(f16::MIN, f16::MAX))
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
