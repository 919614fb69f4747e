//! Ways of storing a splat's values that several formats share.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Quat, Vec3};

use crate::scene::{sh_coefficients, srgb_from_linear};
use crate::{Scene, Splat};

/// The spherical harmonic of degree 0.
pub(super) const C0: f32 = 0.282_094_8;

/// A colour channel from its degree-0 coefficient.
pub(super) fn color_from_dc(dc: f32) -> f32 {
    0.5 + C0 * dc
}

pub(super) fn dc_from_color(color: f32) -> f32 {
    (color - 0.5) / C0
}

/// Encodes a linear base colour, and scales the view-dependent terms by the curve's slope there.
pub(super) fn encode_as_srgb(splat: &mut Splat, sh: &mut [f32]) {
    /// The curve is so steep near black that its slope says little of the values around it.
    const DARKEST_SLOPE_AT: f32 = 0.05;
    let slope = splat.color.max(Vec3::splat(DARKEST_SLOPE_AT)).powf(1.0 / 2.4 - 1.0) * 1.055 / 2.4;
    sh.iter_mut().enumerate().for_each(|(index, value)| *value *= slope[index % 3]);
    splat.color = splat.color.as_dvec3().map(srgb_from_linear).as_vec3();
}

pub(super) fn opacity_from_logit(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

/// The colour and the opacity in four bytes.
pub(super) fn rgba(bytes: [u8; 4]) -> (Vec3, f32) {
    let [red, green, blue, opacity] = bytes.map(|byte| f32::from(byte) / 255.0);
    (Vec3::new(red, green, blue), opacity)
}

/// The degree at which each channel has this many coefficients above degree 0.
pub(super) fn sh_degree(coefficients: usize) -> Option<u32> {
    (0..=Scene::MAX_SH_DEGREE).find(|&degree| sh_coefficients(degree) == coefficients)
}

pub(super) fn from_wxyz([w, x, y, z]: [f32; 4]) -> Quat {
    Quat::from_xyzw(x, y, z, w)
}

/// A unit quaternion's components, from the index of the largest, and the other three scaled to −1 to 1.
pub(super) fn smallest_three(largest: usize, others: [f32; 3]) -> [f32; 4] {
    let [a, b, c] = others.map(|value| value * FRAC_1_SQRT_2);
    let rest = (1.0 - a * a - b * b - c * c).max(0.0).sqrt();
    match largest {
        0 => [rest, a, b, c],
        1 => [a, rest, b, c],
        2 => [a, b, rest, c],
        _ => [a, b, c, rest],
    }
}
