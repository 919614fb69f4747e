//! Moves splats into another frame: their centres, their shapes and their view-dependent colour.

use std::f64::consts::TAU;

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3};
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;

use super::spherical_harmonics::{basis, sh_coefficients};
use super::{Scene, Splat};

/// Any affine map, with stretching, shear and mirroring.
pub(crate) struct Transform {
    affine: DAffine3,
    /// Each new SH coefficient as a sum over the old ones. Empty if they stay as they are.
    sh_rows: Vec<[f32; 24]>,
}

impl Transform {
    pub(crate) fn new(affine: DAffine3, sh_degree: u32) -> Self {
        let (rotation, coefficients) = (nearest_orthogonal(affine.matrix3), sh_coefficients(sh_degree));
        let rotates_sh = coefficients > 0 && !rotation.abs_diff_eq(DMat3::IDENTITY, 1e-12);
        Self { affine, sh_rows: if rotates_sh { sh_rows(rotation, coefficients) } else { Vec::new() } }
    }

    /// `sh` holds the coefficients of the degree that was given, as R, G, B for each in turn.
    pub(crate) fn apply(&self, mut splat: Splat, sh: &mut [f32]) -> Splat {
        splat.position = self.affine.transform_point3(splat.position);
        // An invalid splat keeps its bad values, so that it is dropped for the right cause.
        let Some(unit) = splat.normalized().filter(|_| self.affine.matrix3 != DMat3::IDENTITY) else { return splat };
        let transformed = self.affine.matrix3 * unit.axes();
        let (rotation, scale) =
            principal_axes([0, 1, 2].map(|axis| transformed.col(axis) * f64::from(unit.scale[axis])));
        (splat.rotation, splat.scale) = (rotation.as_quat().to_array(), scale.as_vec3());

        let mut old = [[0.0; 3]; 24];
        old.as_flattened_mut()[..sh.len()].copy_from_slice(sh);
        for (new, row) in sh.as_chunks_mut::<3>().0.iter_mut().zip(&self.sh_rows) {
            let terms = row.iter().zip(&old).take(self.sh_rows.len());
            *new = terms.map(|(&weight, &rgb)| glam::Vec3::from(rgb) * weight).sum::<glam::Vec3>().into();
        }
        splat
    }
}

impl Scene {
    /// Rotates the whole scene about its origin.
    pub(crate) fn rotate(&mut self, rotation: DMat3) {
        let (transform, sh_len) = (Transform::new(DAffine3::from_mat3(rotation), self.sh_degree), self.sh_len());
        if sh_len == 0 {
            self.splats.par_iter_mut().for_each(|splat| *splat = transform.apply(*splat, &mut []));
        } else {
            self.splats.par_iter_mut().zip(self.sh.par_chunks_mut(sh_len)).for_each(|(splat, halves)| {
                let sh = &mut [0.0; 72][..sh_len];
                halves.convert_to_f32_slice(sh);
                *splat = transform.apply(*splat, sh);
                halves.convert_from_f32_slice(sh);
            });
        }
        self.triangles.iter_mut().flat_map(|triangle| &mut triangle.positions).for_each(|at| *at = rotation * *at);
        self.invalidate_caches();
    }
}

/// The rotation and the sizes of the ellipsoid that three vectors span, by Jacobi's one-sided method.
fn principal_axes(mut axes: [DVec3; 3]) -> (DQuat, DVec3) {
    for (i, j) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(18) {
        let (a, b) = (axes[i], axes[j]);
        let (overlap, gap) = (a.dot(b), a.length_squared() - b.length_squared());
        if overlap * overlap > 1e-16 * a.length_squared() * b.length_squared() {
            let (sin, cos) = (0.5 * (2.0 * overlap / gap).atan()).sin_cos();
            (axes[i], axes[j]) = (a * cos + b * sin, b * cos - a * sin);
        }
    }
    // The shortest axis may have no length, so its direction comes from the other two.
    let scale = DVec3::from(axes.map(DVec3::length));
    let shortest = scale.min_position();
    let (next, last) = ((shortest + 1) % 3, (shortest + 2) % 3);
    let (longest, middle) = if scale[next] >= scale[last] { (next, last) } else { (last, next) };
    axes[longest] = axes[longest].normalize_or(DVec3::X);
    axes[middle] =
        axes[middle].reject_from_normalized(axes[longest]).normalize_or(axes[longest].any_orthonormal_vector());
    axes[shortest] = axes[next].cross(axes[last]);
    (DQuat::from_mat3(&DMat3::from_cols(axes[0], axes[1], axes[2])), scale)
}

/// The rotation or reflection in a matrix's polar decomposition, or the identity if it is singular.
fn nearest_orthogonal(matrix: DMat3) -> DMat3 {
    let unit = matrix / matrix.determinant().abs().cbrt();
    let rotation = (0..32).fold(unit, |rotation, _| (rotation + rotation.inverse().transpose()) * 0.5);
    if rotation.is_finite() { rotation } else { DMat3::IDENTITY }
}

/// Projects each rotated basis function on the basis. Five Gauss–Legendre heights and nine azimuths are exact up to
/// degree 4.
fn sh_rows(rotation: DMat3, coefficients: usize) -> Vec<[f32; 24]> {
    const AZIMUTHS: u32 = 9;
    const HEIGHTS_AND_WEIGHTS: [(f64, f64); 5] = [
        (-0.906_179_845_938_664, 0.236_926_885_056_189),
        (-0.538_469_310_105_683, 0.478_628_670_499_366),
        (0.0, 0.568_888_888_888_889),
        (0.538_469_310_105_683, 0.478_628_670_499_366),
        (0.906_179_845_938_664, 0.236_926_885_056_189),
    ];
    let mut rows = vec![[0.0; 24]; coefficients];
    for (z, weight) in HEIGHTS_AND_WEIGHTS {
        for azimuth in 0..AZIMUTHS {
            let step = TAU / f64::from(AZIMUTHS);
            let direction = (DVec2::from_angle(step * f64::from(azimuth)) * (1.0 - z * z).sqrt()).extend(z);
            let before = basis(direction);
            for (row, after) in rows.iter_mut().zip(basis(rotation * direction)) {
                row.iter_mut().zip(before).for_each(|(sum, before)| *sum += weight * step * after * before);
            }
        }
    }
    rows.into_iter().map(|row| row.map(|weight| weight as f32)).collect()
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;

    fn covariance(splat: &Splat) -> DMat3 {
        let axes = DMat3::from_quat(Quat::from_array(splat.rotation).as_dquat().normalize())
            * DMat3::from_diagonal(splat.scale.as_dvec3());
        axes * axes.transpose()
    }

    #[test]
    fn a_shape_follows_any_matrix() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut number = || random.f64() * 4.0 - 2.0;
        let scales = [[1.0, 0.2, 3.0], [1.0; 3], [0.0, 1.0, 2.0], [0.0, 2.0, 0.0], [0.0; 3]];
        for (round, scale) in scales.into_iter().cycle().take(200).enumerate() {
            let mut matrix = DMat3::from_cols_array(&std::array::from_fn(|_| number()));
            matrix.z_axis *= f64::from(round % 7 != 0);
            let rotation = DQuat::from_array([(); 4].map(|()| number())).as_quat();
            let before = Splat::new(DVec3::X, scale.into(), rotation, 1.0, Vec3::ONE);
            let after = Transform::new(DAffine3::from_mat3_translation(matrix, DVec3::Y), 0).apply(before, &mut []);
            assert_eq!(after.position, matrix.x_axis + DVec3::Y);
            assert!(covariance(&after).abs_diff_eq(matrix * covariance(&before) * matrix.transpose(), 1e-4), "{round}");
        }
    }

    #[test]
    fn colour_rotates_with_the_splat_and_ignores_its_stretch() {
        let mut random = fastrand::Rng::with_seed(2);
        let before: Vec<f32> = (0..72).map(|_| random.f32() - 0.5).collect();
        let color = |sh: &[f32], direction| -> DVec3 {
            sh.chunks(3).zip(basis(direction)).map(|(rgb, basis)| Vec3::from_slice(rgb).as_dvec3() * basis).sum()
        };
        let rotation = DMat3::from_axis_angle(DVec3::new(0.6, 0.0, 0.8), 1.0);
        for rotation in [rotation, rotation * DMat3::from_diagonal(DVec3::new(-1.0, 1.0, 1.0))] {
            let (mut after, stretch) = (before.clone(), DMat3::from_diagonal(DVec3::new(0.01, 3.0, 50.0)));
            let splat = Splat::new(DVec3::ZERO, Vec3::ONE, Quat::IDENTITY, 1.0, Vec3::ONE);
            Transform::new(DAffine3::from_mat3(rotation * stretch), 4).apply(splat, &mut after);
            for direction in [DVec3::X, DVec3::new(0.36, -0.8, 0.48)] {
                assert!(color(&after, rotation * direction).abs_diff_eq(color(&before, direction), 1e-5));
            }
        }
    }
}
