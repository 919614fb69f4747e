//! The layout of a page, as `shaders/common/page.wgsl` reads it.

use bytemuck::{cast, cast_slice, cast_slice_mut};
use glam::{DVec3, Vec3, Vec4};
use half::f16;

use super::Bounds;
use crate::{Scene, Splat, Triangle};

/// The most splats or triangles in a page.
pub(crate) const PAGE_LEN: usize = 256;
/// How far below a splat's largest standard deviation the other two can be stored, in powers of two.
const SCALE_OCTAVES: u32 = 48;

/// A `vec4u`, the unit of the layout.
pub(crate) type Quad = [u32; 4];

// Where each array of a page starts, in quads. The ordinals come first. A mesh has triangles in place of the others.
const SPHERES: usize = PAGE_LEN / 4;
const SHAPES: usize = SPHERES + PAGE_LEN;
const COLORS: usize = SHAPES + PAGE_LEN;
const SH: usize = COLORS + PAGE_LEN / 2;
const TRIANGLES: usize = SPHERES;
const TRIANGLE_QUADS: usize = 4;

/// The constants of a shader that reads pages.
pub(crate) const LAYOUT: [(&str, usize); 7] = [
    ("PAGE_LEN", PAGE_LEN),
    ("SCALE_OCTAVES", SCALE_OCTAVES as usize),
    ("SPHERES", SPHERES),
    ("SHAPES", SHAPES),
    ("COLORS", COLORS),
    ("SH", SH),
    ("TRIANGLES", TRIANGLES),
];

/// What is kept of each splat or triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Packing {
    pub is_mesh: bool,
    pub sh_degree: u32,
}

impl Packing {
    pub(crate) fn of(scene: &Scene) -> Self {
        Self { is_mesh: scene.is_mesh(), sh_degree: scene.sh_degree() }
    }

    /// The same without the spherical harmonics above this degree.
    pub(crate) fn up_to(self, sh_degree: Option<u32>) -> Self {
        Self { sh_degree: self.sh_degree.min(sh_degree.unwrap_or(u32::MAX)), ..self }
    }

    pub(crate) fn page_quads(self) -> usize {
        if self.is_mesh { TRIANGLES + PAGE_LEN * TRIANGLE_QUADS } else { SH + PAGE_LEN * self.sh_stride() }
    }

    pub(crate) fn page_bytes(self) -> u64 {
        (self.page_quads() * size_of::<Quad>()) as u64
    }

    /// The number of values in [`Page::sh`].
    pub(crate) fn sh_len(self) -> usize {
        3 * ((self.sh_degree as usize + 1).pow(2) - 1)
    }

    /// The quads of one splat's higher coefficients, which the shader reads in groups of eight.
    pub(crate) fn sh_stride(self) -> usize {
        3 * (self.sh_len() / 3).div_ceil(8)
    }
}

/// Positions are relative to the scene's origin, so that f32 serves a scene far from its file's own.
///
/// Pages do not keep the file's order, which breaks ties in depth. So each splat carries its ordinal: its file index,
/// or for a triangle its index in the mesh.
#[derive(Clone, Debug)]
pub(crate) struct Page {
    pub packing: Packing,
    pub len: usize,
    /// What the largest stored opacity stands for. Merged splats may be more than opaque at their centres.
    pub max_opacity: f32,
    pub quads: Vec<Quad>,
}

impl Page {
    pub(crate) fn new(packing: Packing) -> Self {
        Self { packing, len: 0, max_opacity: 1.0, quads: vec![Quad::default(); packing.page_quads()] }
    }

    /// The splats or triangles at these indices of `scene`.
    pub(crate) fn of(packing: Packing, scene: &Scene, origin: DVec3, indices: impl IntoIterator<Item = u32>) -> Self {
        let mut page = Self::new(packing);
        for index in indices {
            if let Some(splat) = scene.splats().get(index as usize) {
                page.push(&Splat { position: splat.position - origin, ..*splat }, scene.sh(index as usize));
                continue;
            }
            let triangle = pack_triangle(&scene.triangles()[index as usize], origin);
            page.quads.as_flattened_mut()[page.len] = index;
            page.quads[TRIANGLES + TRIANGLE_QUADS * page.len..][..TRIANGLE_QUADS].copy_from_slice(&triangle);
            page.len += 1;
        }
        page
    }

    pub(crate) fn is_full(&self) -> bool {
        self.len == PAGE_LEN
    }

    /// The last of `pages`, after adding one if that is full.
    pub(crate) fn with_space(pages: &mut Vec<Self>, packing: Packing) -> &mut Self {
        if pages.last().is_none_or(Self::is_full) {
            pages.push(Self::new(packing));
        }
        let last = pages.len() - 1;
        &mut pages[last]
    }

    pub(crate) fn push(&mut self, splat: &Splat, sh: &[f16]) {
        let (sphere, shape) = pack(&Splat { opacity: splat.opacity / self.max_opacity, ..*splat });
        self.push_packed(splat.file_index, [cast(sphere), cast(shape)], pack_color(splat), sh);
    }

    /// Copies a splat of another page, without rounding it again.
    pub(crate) fn push_from(&mut self, other: &Self, at: usize) {
        let geometry = [other.quads[SPHERES + at], other.quads[SHAPES + at]];
        self.push_packed(other.ordinal(at), geometry, other.color(at), other.sh(at));
    }

    fn push_packed(&mut self, ordinal: u32, [sphere, shape]: [Quad; 2], color: [f16; 4], sh: &[f16]) {
        let (at, kept) = (self.len, sh.len().min(self.packing.sh_len()));
        self.quads.as_flattened_mut()[at] = ordinal;
        (self.quads[SPHERES + at], self.quads[SHAPES + at]) = (sphere, shape);
        cast_slice_mut(&mut self.quads[COLORS..SH])[at] = color;
        cast_slice_mut(&mut self.quads[SH + at * self.packing.sh_stride()..])[..kept].copy_from_slice(&sh[..kept]);
        self.len += 1;
    }

    /// The same splats with another degree of spherical harmonics.
    pub(crate) fn repacked(self, packing: Packing) -> Self {
        if packing == self.packing {
            return self;
        }
        let mut page = Self { max_opacity: self.max_opacity, ..Self::new(packing) };
        (0..self.len).for_each(|at| page.push_from(&self, at));
        page
    }

    pub(crate) fn ordinal(&self, at: usize) -> u32 {
        self.quads.as_flattened()[at]
    }

    /// A splat's centre, and its largest standard deviation.
    pub(crate) fn sphere(&self, at: usize) -> (Vec3, f32) {
        let [x, y, z, largest] = cast(self.quads[SPHERES + at]);
        (Vec3::new(x, y, z), largest)
    }

    fn color(&self, at: usize) -> [f16; 4] {
        cast_slice(&self.quads[COLORS..SH])[at]
    }

    /// As [`Scene::sh`].
    pub(crate) fn sh(&self, at: usize) -> &[f16] {
        &cast_slice(&self.quads[SH + at * self.packing.sh_stride()..])[..self.packing.sh_len()]
    }

    /// A splat as the GPU has it.
    pub(crate) fn splat(&self, at: usize) -> Splat {
        let ((center, largest), [x, y, z, w, a, b, c, opacity]): (_, [u16; 8]) =
            (self.sphere(at), cast(self.quads[SHAPES + at]));
        let unorm = |steps: u16| f32::from(steps) / 65535.0;
        Splat {
            position: center.as_dvec3(),
            scale: [a, b, c].map(|steps| largest * (-(SCALE_OCTAVES as f32) * unorm(steps).powi(2)).exp2()).into(),
            rotation: Vec4::from([x, y, z, w].map(|steps| f32::from(steps as i16))).normalize().into(),
            opacity: unorm(opacity) * self.max_opacity,
            color: Vec4::from(self.color(at).map(f32::from)).truncate(),
            file_index: self.ordinal(at),
        }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        let corners = |at| &self.quads[TRIANGLES + TRIANGLE_QUADS * at..][..3];
        let corner = |&corner: &Quad| (Vec4::from_array(cast(corner)).truncate().as_dvec3(), 0.0);
        if self.packing.is_mesh {
            return Bounds::around((0..self.len).flat_map(corners).map(corner));
        }
        Bounds::around((0..self.len).map(|at| self.sphere(at)).map(|(center, scale)| (center.as_dvec3(), scale)))
    }
}

/// The bounding sphere, and the shape in 16-bit fixed point, which is several times finer than half floats.
fn pack(splat: &Splat) -> ([f32; 4], [u16; 8]) {
    let scale = splat.scale.max(Vec3::splat(Splat::MIN_SCALE));
    let largest = scale.max_element();
    let unorm = |value: f32| (value * 65535.0 + 0.5) as u16;
    let [x, y, z, w] = splat.rotation.map(|value| (value * 32767.0 + 0.5f32.copysign(value)) as i16 as u16);
    // The square root gives the finest steps to the longer axes, which shape the footprint.
    let [a, b, c] = scale.to_array().map(|scale| unorm(((largest / scale).log2() / SCALE_OCTAVES as f32).sqrt()));
    (splat.position.as_vec3().extend(largest).to_array(), [x, y, z, w, a, b, c, unorm(splat.opacity)])
}

/// The splat with the rotation and the scales that the GPU has for it.
#[cfg(test)]
pub(crate) fn as_stored(splat: Splat) -> Splat {
    let mut page = Page::new(Packing { is_mesh: false, sh_degree: 0 });
    page.push(&splat, &[]);
    Splat { rotation: page.splat(0).rotation, scale: page.splat(0).scale, ..splat }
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
