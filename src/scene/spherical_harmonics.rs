//! A splat's colour from its spherical harmonics.

use glam::DVec3;

pub(crate) fn srgb_from_linear(value: f64) -> f64 {
    if value <= 0.003_130_8 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

/// How many coefficients above degree 0 each channel has.
pub(crate) fn sh_coefficients(degree: u32) -> usize {
    (degree as usize + 1).pow(2) - 1
}

/// The real spherical harmonics of degrees 1 to 4, with the trainers' signs.
pub(crate) fn basis(DVec3 { x, y, z }: DVec3) -> [f64; 24] {
    let (xx, yy, zz) = (x * x, y * y, z * z);
    [
        -0.4886025119 * y,
        0.4886025119 * z,
        -0.4886025119 * x,
        1.0925484306 * x * y,
        -1.0925484306 * y * z,
        0.3153915653 * (2.0 * zz - xx - yy),
        -1.0925484306 * x * z,
        0.5462742153 * (xx - yy),
        -0.5900435899 * y * (3.0 * xx - yy),
        2.8906114426 * x * y * z,
        -0.4570457995 * y * (4.0 * zz - xx - yy),
        0.3731763326 * z * (2.0 * zz - 3.0 * xx - 3.0 * yy),
        -0.4570457995 * x * (4.0 * zz - xx - yy),
        1.4453057213 * z * (xx - yy),
        -0.5900435899 * x * (xx - 3.0 * yy),
        2.5033429418 * x * y * (xx - yy),
        -1.7701307698 * y * z * (3.0 * xx - yy),
        0.9461746958 * x * y * (7.0 * zz - 1.0),
        -0.6690465436 * y * z * (7.0 * zz - 3.0),
        0.1057855469 * (35.0 * zz * zz - 30.0 * zz + 3.0),
        -0.6690465436 * x * z * (7.0 * zz - 3.0),
        0.4730873479 * (xx - yy) * (7.0 * zz - 1.0),
        -1.7701307698 * x * z * (xx - 3.0 * yy),
        0.6258357354 * (xx * xx - 6.0 * xx * yy + yy * yy),
    ]
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    #[test]
    fn the_basis_is_orthonormal() {
        const POINTS: u32 = 20_000;
        let spiral = (0..POINTS).map(|point| {
            let z = 1.0 - (2.0 * f64::from(point) + 1.0) / f64::from(POINTS);
            let around = glam::DVec2::from_angle(f64::from(point) * PI * (3.0 - 5f64.sqrt()));
            basis((around * (1.0 - z * z).sqrt()).extend(z))
        });
        let values: Vec<_> = spiral.collect();
        for (a, b) in (0..24).flat_map(|a| (0..=a).map(move |b| (a, b))) {
            let integral = values.iter().map(|basis| basis[a] * basis[b]).sum::<f64>() * 4.0 * PI / f64::from(POINTS);
            assert!((integral - f64::from(a == b)).abs() < 1e-3, "{a}, {b}: {integral}");
        }
    }
}
