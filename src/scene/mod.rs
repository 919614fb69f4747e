//! A scene in host memory, in its file's own coordinates.

mod extent;
pub(crate) mod spherical_harmonics;
mod triangle;

use glam::{DVec3, Quat, Vec3};
use half::f16;

pub use self::extent::Extent;
pub use self::triangle::Triangle;
use crate::error::require;
use crate::{Result, SortKey};

/// One 3D Gaussian.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Splat {
    /// The centre. It is f64 because surveyed scenes lie millions of units from the origin.
    pub position: DVec3,
    /// The standard deviation along each local axis.
    pub scale: Vec3,
    /// The rotation from local to scene axes, as x, y, z, w.
    pub rotation: [f32; 4],
    /// The opacity at the centre, from 0 to 1.
    pub opacity: f32,
    /// The colour before the view-dependent terms are added: 0.5 + C0·dc.
    pub color: Vec3,
    pub(crate) file_index: u32,
}

impl Splat {
    /// Smaller standard deviations are drawn as this.
    pub(crate) const MIN_SCALE: f32 = 1e-9;

    /// A splat with the given fields. The rotation may have any length but zero.
    pub fn new(position: DVec3, scale: Vec3, rotation: Quat, opacity: f32, color: Vec3) -> Self {
        Self { position, scale, rotation: rotation.to_array(), opacity, color, file_index: 0 }
    }

    /// The splat's place among all that were offered to its scene, dropped ones included.
    pub fn file_index(&self) -> u32 {
        self.file_index
    }

    /// The splat with a unit rotation and its opacity in range, unless it cannot be drawn.
    fn normalized(self) -> Option<Self> {
        // In f64, so that the length of a very long or short quaternion is finite and not zero.
        let rotation = glam::Vec4::from(self.rotation).as_dvec4().try_normalize()?;
        let drawable = self.position.as_vec3().is_finite()
            && self.scale.is_finite()
            && self.color.is_finite()
            && !self.opacity.is_nan();
        drawable.then(|| Self {
            scale: self.scale.abs(),
            rotation: rotation.as_vec4().to_array(),
            opacity: self.opacity.clamp(0.0, 1.0),
            ..self
        })
    }
}

/// What a scene decides of the options that are left open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SceneTraits {
    pub is_mesh: bool,
    pub sh_degree: u32,
    pub antialiased: bool,
    pub filter: f32,
    pub sort_key: SortKey,
}

/// Either splats with their view-dependent colour, or triangles. All are drawable.
#[derive(Clone, Debug)]
pub struct Scene {
    splats: Vec<Splat>,
    triangles: Vec<Triangle>,
    /// Half precision: these are most of a scene's size, and the GPU holds no more.
    sh: Vec<f16>,
    sh_degree: u32,
    dropped: usize,
    /// Whether the scene was trained with antialiasing.
    pub antialiased: bool,
    /// The filter that the scene was trained with, in px².
    pub filter: f32,
    /// The key by which the scene is meant to be sorted under a pinhole lens.
    pub sort_key: SortKey,
}

impl Scene {
    /// The highest degree of spherical harmonics.
    pub const MAX_SH_DEGREE: u32 = 4;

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
        let mut offered = 0;
        let triangles: Vec<_> =
            triangles.into_iter().inspect(|_| offered += 1).filter_map(Triangle::normalized).collect();
        Self {
            splats: Vec::new(),
            dropped: offered - triangles.len(),
            triangles,
            sh: Vec::new(),
            sh_degree: 0,
            antialiased: false,
            filter: 0.3,
            sort_key: SortKey::Z,
        }
    }

    /// Adds a splat. `sh` holds its coefficients above degree 0, as R, G, B for each in turn;
    /// missing ones are zero and extra ones are ignored.
    ///
    /// A splat with a NaN, an infinite position, size or colour, or a zero rotation is dropped and counted.
    /// So is any that is offered to a mesh.
    pub fn push(&mut self, splat: Splat, sh: &[f32]) {
        use half::slice::HalfFloatSliceExt;

        let sh = &sh[..sh.len().min(self.sh_len())];
        // No early exit, so that the test is vectorised.
        let sh_fits = sh.iter().fold(true, |fits, value| fits & (value.abs() <= f16::MAX.to_f32()));
        let Some(splat) = splat.normalized().filter(|_| sh_fits && !self.is_mesh()) else {
            self.dropped += 1;
            return;
        };
        self.splats.push(Splat { file_index: (self.splats.len() + self.dropped) as u32, ..splat });
        let start = self.sh.len();
        self.sh.resize(start + self.sh_len(), f16::ZERO);
        self.sh[start..][..sh.len()].convert_from_f32_slice(sh);
    }

    /// Makes room for `additional` splats, or says that memory is short.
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

    /// Whether the scene holds triangles, and so no splats.
    pub fn is_mesh(&self) -> bool {
        !self.triangles.is_empty()
    }

    /// The number of splats or triangles.
    pub(crate) fn len(&self) -> usize {
        self.splats.len() + self.triangles.len()
    }

    /// How many splats or triangles were dropped as undrawable.
    pub fn dropped(&self) -> usize {
        self.dropped
    }

    /// The degree of the spherical harmonics.
    pub fn sh_degree(&self) -> u32 {
        self.sh_degree
    }

    /// Where most of the scene is.
    pub fn extent(&self) -> Extent {
        if self.is_mesh() { Extent::of_triangles(&self.triangles) } else { Extent::of_splats(&self.splats) }
    }

    pub(crate) fn traits(&self) -> SceneTraits {
        let Self { sh_degree, antialiased, filter, sort_key, .. } = *self;
        SceneTraits { is_mesh: self.is_mesh(), sh_degree, antialiased, filter, sort_key }
    }

    /// The coefficients above degree 0 of `splats()[index]`, as R, G, B for each in turn.
    pub(crate) fn sh(&self, index: usize) -> &[f16] {
        &self.sh[index * self.sh_len()..][..self.sh_len()]
    }

    /// The number of values in [`Scene::sh`].
    pub(crate) fn sh_len(&self) -> usize {
        3 * ((self.sh_degree as usize + 1).pow(2) - 1)
    }
}

#[cfg(test)]
mod tests {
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

        assert_eq!(scene.dropped(), 4);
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
