//! A scene in host memory, in its file's own coordinates.

mod dropped;
mod extent;
mod similarity;
mod sort_key;
pub(crate) mod spherical_harmonics;
mod splat;
mod transform;
mod triangle;

use std::sync::OnceLock;

use glam::DVec3;
use half::f16;

pub(crate) use self::dropped::{Cause, Dropped};
pub use self::extent::Extent;
pub(crate) use self::similarity::Similarity;
pub use self::sort_key::SortKey;
use self::spherical_harmonics::basis;
pub(crate) use self::spherical_harmonics::{sh_coefficients, srgb_from_linear};
pub use self::splat::Splat;
pub(crate) use self::transform::Transform;
pub use self::triangle::Triangle;
use crate::Result;
use crate::error::require;

/// The scene's defaults for options that are not set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SceneProperties {
    pub is_mesh: bool,
    pub flat: bool,
    pub linear: bool,
    pub background: [f32; 3],
    pub sh_degree: u32,
    pub antialiased: bool,
    pub filter: f32,
    pub near: f32,
    pub sort_key: SortKey,
}

/// How much of its file a scene holds. One that holds less stands in for splats that are kept as levels of detail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Held {
    All,
    /// An even sample of the splats, with their file indices. The checksum is that of all of them.
    Sample {
        absent: usize,
        checksum: u32,
    },
    /// The coarsest level of a streamed scene, whose file indices mean nothing.
    CoarsestLevel {
        absent: usize,
    },
}

/// Either splats with their view-dependent colour, or triangles. All are drawable.
#[derive(Clone, Debug)]
pub struct Scene {
    splats: Vec<Splat>,
    triangles: Vec<Triangle>,
    /// Half precision: these are most of a scene's size, and the GPU holds no more.
    sh: Vec<f16>,
    sh_degree: u32,
    dropped: Dropped,
    held: Held,
    /// Cached, since the window needs it in every frame.
    extent: OnceLock<Extent>,
    checksum: OnceLock<u32>,
    /// Whether the scene was trained with antialiasing.
    pub antialiased: bool,
    /// The filter that the scene was trained with, in px².
    pub filter: f32,
    /// The key by which the scene is meant to be sorted under a pinhole lens.
    pub sort_key: SortKey,
    /// Whether the splats are 2D Gaussians, which have only their first two axes. Their usual filter is 0.5.
    pub flat: bool,
    /// Whether the colours are linear light, to be encoded as sRGB once they are blended.
    pub linear: bool,
    /// The colour that the scene was trained against.
    pub background: [f32; 3],
}

impl Scene {
    /// The highest degree of spherical harmonics.
    pub const MAX_SH_DEGREE: u32 = 4;
    /// The filter of the original trainer, in px².
    pub(crate) const DEFAULT_FILTER: f32 = 0.3;
    /// The filters of 2D Gaussian trainers and of Mip-Splatting.
    pub(crate) const FLAT_FILTER: f32 = 0.5;
    pub(crate) const MIP_FILTER: f32 = 0.1;

    /// An empty scene whose splats have spherical harmonics of the given degree.
    pub fn new(sh_degree: u32) -> Result<Self> {
        require!(
            sh_degree <= Self::MAX_SH_DEGREE,
            "the SH degree must be from 0 to {}, not {sh_degree}",
            Self::MAX_SH_DEGREE
        );
        Ok(Self { sh_degree, ..Self::mesh([]) })
    }

    /// A scene of triangles. One with a NaN or an infinite position is dropped and counted.
    pub fn mesh(triangles: impl IntoIterator<Item = Triangle>) -> Self {
        let mut dropped = Dropped::default();
        let drawable = |triangle: Triangle| triangle.normalized().map_err(|cause| dropped.add(cause)).ok();
        let triangles = triangles.into_iter().filter_map(drawable).collect();
        Self {
            splats: Vec::new(),
            dropped,
            held: Held::All,
            extent: OnceLock::new(),
            checksum: OnceLock::new(),
            triangles,
            sh: Vec::new(),
            sh_degree: 0,
            antialiased: false,
            filter: Self::DEFAULT_FILTER,
            sort_key: SortKey::Z,
            flat: false,
            linear: false,
            background: [0.0; 3],
        }
    }

    /// Adds a splat. `sh` holds its coefficients above degree 0, as R, G, B for each in turn;
    /// missing ones are zero and extra ones are ignored.
    ///
    /// A splat with a NaN, an infinite position, size or colour, or a zero rotation is dropped and counted.
    /// So is any splat that is pushed to a mesh.
    pub fn push(&mut self, splat: Splat, sh: &[f32]) {
        use half::slice::HalfFloatSliceExt;

        let sh = &sh[..sh.len().min(self.sh_len())];
        // No early exit, so that the test is vectorised.
        let sh_fits = sh.iter().fold(true, |fits, value| fits & (value.abs() <= f16::MAX.to_f32()));
        let Some(splat) = splat.normalized().filter(|_| sh_fits && !self.is_mesh()) else {
            return self.skip(if self.is_mesh() { Cause::InAMesh } else { splat.drop_cause(sh) });
        };
        self.invalidate_caches();
        self.splats.push(Splat { file_index: self.len_with_dropped() as u32, ..splat });
        let start = self.sh.len();
        self.sh.resize(start + self.sh_len(), f16::ZERO);
        self.sh[start..][..sh.len()].convert_from_f32_slice(sh);
    }

    /// Adds a splat that another scene has checked, and keeps its file index.
    pub(crate) fn push_checked(&mut self, splat: Splat, sh: &[f16]) {
        self.invalidate_caches();
        self.splats.push(splat);
        self.sh.extend(sh);
    }

    /// Moves the splats to a scene of their own.
    pub(crate) fn take_splats(&mut self) -> Self {
        let (splats, sh) = (std::mem::take(&mut self.splats), std::mem::take(&mut self.sh));
        self.invalidate_caches();
        Self { splats, sh, sh_degree: self.sh_degree, ..Self::mesh([]) }
    }

    /// Lets these splats cover about as much as `factor` times as many would. Those that are large already stay.
    pub(crate) fn enlarge_sample(&mut self, factor: f32) {
        let mut sizes: Vec<f32> = self.splats.iter().map(|splat| splat.scale.max_element()).collect();
        sizes.sort_unstable_by(f32::total_cmp);
        let (growth, median) = (factor.sqrt().max(1.0), sizes.get(sizes.len() / 2).copied().unwrap_or_default());
        for splat in &mut self.splats {
            splat.scale *= (growth * median / splat.scale.max_element()).max(1.0).min(growth);
        }
        self.invalidate_caches();
    }

    pub(crate) fn held(&self) -> Held {
        self.held
    }

    pub(crate) fn set_held(&mut self, held: Held) {
        self.held = held;
    }

    pub(crate) fn set_dropped(&mut self, dropped: Dropped) {
        self.dropped = dropped;
    }

    fn invalidate_caches(&mut self) {
        (self.extent, self.checksum) = Default::default();
    }

    /// Counts a splat that is left out, so that those after it keep their file indices.
    pub(crate) fn skip(&mut self, cause: Cause) {
        self.dropped.add(cause);
    }

    /// Reserves memory for `additional` splats.
    pub(crate) fn reserve(&mut self, additional: usize) -> Result<(), std::collections::TryReserveError> {
        self.splats.try_reserve_exact(additional)?;
        self.sh.try_reserve_exact(additional.saturating_mul(self.sh_len()))
    }

    /// The splats, in file order.
    pub fn splats(&self) -> &[Splat] {
        &self.splats
    }

    /// The triangles, in file order.
    pub fn triangles(&self) -> &[Triangle] {
        &self.triangles
    }

    /// The file index of each splat or triangle.
    pub(crate) fn file_indices(&self) -> impl Iterator<Item = u32> {
        self.splats.iter().map(Splat::file_index).chain(self.triangles.iter().map(|triangle| triangle.file_index))
    }

    /// The centre of the splat or triangle at this index, and the radius within which it is clearly visible.
    pub(crate) fn bounding_sphere(&self, index: usize) -> (DVec3, f64) {
        let Some(triangle) = self.triangles.get(index) else {
            return (self.splats[index].position, 2.0 * f64::from(self.splats[index].scale.max_element()));
        };
        let center = triangle.centroid();
        (center, triangle.positions.iter().map(|corner| corner.distance(center)).fold(0.0, f64::max))
    }

    /// At most `count` indices, evenly spread over the scene.
    pub(crate) fn sample(&self, count: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        (0..self.len()).step_by(self.len().div_ceil(count).max(1))
    }

    /// Tells this scene from another of the same length: the CRC-32 of its centres, as little-endian f32.
    pub(crate) fn checksum(&self) -> u32 {
        if let Held::Sample { checksum, .. } = self.held {
            return checksum;
        }
        *self.checksum.get_or_init(|| {
            let mut crc = flate2::Crc::new();
            self.add_to_checksum(0, &mut crc);
            crc.sum()
        })
    }

    /// The same, unless it is not that of the splats which the file indices name.
    pub(crate) fn checksum_of_rows(&self) -> Option<u32> {
        (!matches!(self.held, Held::CoarsestLevel { .. })).then(|| self.checksum())
    }

    /// Adds the centres from index `first` on.
    pub(crate) fn add_to_checksum(&self, first: usize, crc: &mut flate2::Crc) {
        for center in (first..self.len()).map(|index| self.bounding_sphere(index).0) {
            crc.update(center.as_vec3().to_array().map(f32::to_le_bytes).as_flattened());
        }
    }

    /// Whether the scene holds triangles, and so no splats.
    pub fn is_mesh(&self) -> bool {
        !self.triangles.is_empty()
    }

    /// The number of splats or triangles.
    pub(crate) fn len(&self) -> usize {
        self.splats.len() + self.triangles.len()
    }

    /// The same, with those that are not held.
    pub(crate) fn total_len(&self) -> usize {
        match self.held {
            Held::All => self.len(),
            Held::Sample { absent, .. } | Held::CoarsestLevel { absent } => self.len() + absent,
        }
    }

    /// How many splats or triangles were dropped as undrawable.
    pub fn dropped(&self) -> usize {
        self.dropped.total()
    }

    pub(crate) fn dropped_by_cause(&self) -> &Dropped {
        &self.dropped
    }

    /// The number of splats or triangles, dropped ones included.
    pub(crate) fn len_with_dropped(&self) -> usize {
        self.total_len() + self.dropped()
    }

    /// The number of file indices that the scene spans, dropped rows included.
    pub(crate) fn file_rows(&self) -> u32 {
        let faces = self.triangles.iter().map(|triangle| triangle.file_index.saturating_add(1)).max();
        faces.unwrap_or(self.len_with_dropped() as u32)
    }

    /// The host memory that the scene takes.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.splats[..]) + size_of_val(&self.sh[..]) + size_of_val(&self.triangles[..])
    }

    /// The same for each splat of a scene of this degree.
    pub(crate) fn bytes_per_splat(sh_degree: u32) -> u64 {
        (size_of::<Splat>() + 3 * sh_coefficients(sh_degree) * size_of::<f16>()) as u64
    }

    /// The minimum and maximum corners of the box around all of the splats' centres or the triangles.
    pub(crate) fn bounds(&self) -> Option<[DVec3; 2]> {
        let corners = self.triangles.iter().flat_map(|triangle| triangle.positions);
        let points = self.splats.iter().map(|splat| splat.position).chain(corners);
        points.map(|point| [point; 2]).reduce(|[min, max], [point, _]| [min.min(point), max.max(point)])
    }

    /// The degree of the spherical harmonics.
    pub fn sh_degree(&self) -> u32 {
        self.sh_degree
    }

    /// Where most of the scene is.
    pub fn extent(&self) -> Extent {
        *self.extent.get_or_init(|| {
            if self.is_mesh() { Extent::of_triangles(&self.triangles) } else { Extent::of_splats(&self.splats) }
        })
    }

    pub(crate) fn properties(&self) -> SceneProperties {
        let Self { sh_degree, antialiased, filter, sort_key, flat, linear, background, .. } = *self;
        let (is_mesh, near) = (self.is_mesh(), self.extent().near());
        SceneProperties { is_mesh, flat, linear, background, sh_degree, antialiased, filter, near, sort_key }
    }

    /// The coefficients above degree 0 of `splats()[index]`, as R, G, B for each in turn.
    pub(crate) fn sh(&self, index: usize) -> &[f16] {
        &self.sh[index * self.sh_len()..][..self.sh_len()]
    }

    /// The number of values in [`Scene::sh`].
    pub(crate) fn sh_len(&self) -> usize {
        3 * sh_coefficients(self.sh_degree)
    }
}

impl Scene {
    /// The colour of a splat that lies in the unit `direction` from the camera, up to `degree`.
    pub(crate) fn color_towards(&self, index: usize, degree: u32, direction: DVec3) -> DVec3 {
        let coefficients = self.sh(index).chunks_exact(3).take(sh_coefficients(degree));
        let terms = coefficients
            .zip(basis(direction))
            .map(|(rgb, basis)| basis * DVec3::new(rgb[0].into(), rgb[1].into(), rgb[2].into()));
        (self.splats[index].color.as_dvec3() + terms.sum::<DVec3>()).max(DVec3::ZERO)
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;

    #[test]
    fn undrawable_splats_are_dropped_and_the_rest_keep_their_file_indices() {
        let good = Splat::new(DVec3::ZERO, Vec3::ONE, Quat::from_xyzw(0.0, 0.0, 0.0, 1e30), 2.0, Vec3::ONE);
        let mut scene = Scene::new(1).unwrap();
        scene.push(Splat { position: DVec3::INFINITY, ..good }, &[]);
        scene.push(good, &[0.5]);
        scene.push(Splat { rotation: [0.0; 4], ..good }, &[]);
        scene.push(Splat { opacity: f32::NAN, ..good }, &[]);
        scene.push(good, &[f32::NAN]);
        scene.push(good, &[0.25; 20]);

        let causes: Vec<_> = scene.dropped_by_cause().counts().collect();
        assert_eq!(causes, [(Cause::NotANumber, 2), (Cause::Infinite, 1), (Cause::ZeroRotation, 1)]);
        assert_eq!(scene.splats().iter().map(Splat::file_index).collect::<Vec<_>>(), [1, 5]);
        assert_eq!((scene.splats()[0].rotation, scene.splats()[0].opacity), ([0.0, 0.0, 0.0, 1.0], 1.0));
        assert_eq!(scene.sh(0)[..2], [0.5, 0.0].map(f16::from_f32));
        assert_eq!(scene.sh(1), [f16::from_f32(0.25); 9]);
    }

    #[test]
    fn a_mesh_holds_only_drawable_triangles() {
        let good = Triangle::new(DVec3::AXES, [[0.5, 0.5, 0.5, 2.0]; 3], 4);
        let bad =
            [Triangle { positions: [DVec3::INFINITY; 3], ..good }, Triangle { colors: [[f32::NAN; 4]; 3], ..good }];
        let mut scene = Scene::mesh([bad[0], good, bad[1]]);
        scene.push(Splat::new(DVec3::ZERO, Vec3::ONE, Quat::IDENTITY, 1.0, Vec3::ONE), &[]);
        assert_eq!(scene.triangles(), [Triangle { colors: [[0.5, 0.5, 0.5, 1.0]; 3], ..good }]);
        assert_eq!((scene.len(), scene.dropped()), (1, 3));
    }
}
