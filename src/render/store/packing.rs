//! The layout of a page in GPU memory, as `shaders/common/page.wgsl` reads it.

use bytemuck::{cast, cast_slice_mut};
use glam::{DVec3, Vec3};
use half::f16;

use super::pages::PAGE_LEN;
use crate::gpu::Shader;
use crate::{Scene, Splat, Triangle};

/// How far below a splat's largest standard deviation the other two can be stored, in powers of two.
const SCALE_OCTAVES: u32 = 48;

/// A `vec4u`, the unit of the layout.
pub(super) type Quad = [u32; 4];

// Where each array of a page starts, in quads. The ordinals come first. A mesh has triangles in place of the others.
const SPHERES: usize = PAGE_LEN / 4;
const SHAPES: usize = SPHERES + PAGE_LEN;
const COLORS: usize = SHAPES + PAGE_LEN;
const SH: usize = COLORS + PAGE_LEN / 2;
const TRIANGLES: usize = SPHERES;
const TRIANGLE_QUADS: usize = 4;

/// Declares the layout for a shader that reads pages.
pub(crate) fn with_page_layout(shader: Shader) -> Shader {
    let offsets = [("SPHERES", SPHERES), ("SHAPES", SHAPES), ("COLORS", COLORS), ("SH", SH), ("TRIANGLES", TRIANGLES)];
    let shader = shader.constant("PAGE_LEN", PAGE_LEN as u32).constant("SCALE_OCTAVES", SCALE_OCTAVES);
    offsets.into_iter().fold(shader, |shader, (name, offset)| shader.constant(name, offset as u32))
}

/// What is kept of each splat or triangle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Packing {
    is_mesh: bool,
    pub(super) sh_degree: u32,
}

impl Packing {
    pub(super) fn up_to(scene: &Scene, sh_degree: Option<u32>) -> Self {
        Self { is_mesh: scene.is_mesh(), sh_degree: scene.sh_degree().min(sh_degree.unwrap_or(u32::MAX)) }
    }

    /// The same with one degree less.
    pub(super) fn lowered(self) -> Option<Self> {
        Some(Self { sh_degree: self.sh_degree.checked_sub(1)?, ..self })
    }

    pub(super) fn page_quads(self) -> usize {
        if self.is_mesh { TRIANGLES + PAGE_LEN * TRIANGLE_QUADS } else { SH + PAGE_LEN * self.sh_stride() }
    }

    pub(super) fn page_bytes(self) -> u64 {
        (self.page_quads() * size_of::<Quad>()) as u64
    }

    fn coefficients(self) -> usize {
        (self.sh_degree as usize + 1).pow(2) - 1
    }

    /// The quads of one splat's higher coefficients, which the shader reads in groups of eight.
    pub(super) fn sh_stride(self) -> usize {
        3 * self.coefficients().div_ceil(8)
    }

    /// Fills a zeroed `page` with the splats at these indices of `scene`. Positions are relative to its centre.
    pub(super) fn pack_page(self, scene: &Scene, members: &[u32], page: &mut [Quad]) {
        let (origin, kept) = (scene.extent().center, 3 * self.coefficients());
        for (at, &index) in members.iter().enumerate() {
            let Some(splat) = scene.splats().get(index as usize) else {
                page.as_flattened_mut()[at] = index;
                let triangle = pack_triangle(&scene.triangles()[index as usize], origin);
                page[TRIANGLES + TRIANGLE_QUADS * at..][..TRIANGLE_QUADS].copy_from_slice(&triangle);
                continue;
            };
            page.as_flattened_mut()[at] = splat.file_index();
            let (sphere, shape) = pack(splat, origin);
            (page[SPHERES + at], page[SHAPES + at]) = (cast(sphere), cast(shape));
            cast_slice_mut(&mut page[COLORS..SH])[at] = pack_color(splat);
            let sh: &mut [f16] = cast_slice_mut(&mut page[SH + at * self.sh_stride()..]);
            sh[..kept].copy_from_slice(&scene.sh(index as usize)[..kept]);
        }
    }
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
fn pack_triangle(triangle: &Triangle, origin: DVec3) -> [Quad; TRIANGLE_QUADS] {
    const CHANNEL_STEPS: f32 = 1020.0;
    let channels =
        |values: [f32; 3]| values.iter().rfold(0, |word, value| word << 10 | (value * CHANNEL_STEPS + 0.5) as u32);
    let [a, b, c] = [0, 1, 2].map(|corner| {
        let [x, y, z] = (triangle.positions[corner] - origin).as_vec3().to_array().map(f32::to_bits);
        let [red, green, blue, _] = triangle.colors[corner];
        [x, y, z, channels([red, green, blue])]
    });
    [a, b, c, [channels(triangle.colors.map(|color| color[3])), triangle.file_index, 0, 0]]
}
