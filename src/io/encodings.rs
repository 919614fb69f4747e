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

/// The inverse, for a rotation as x, y, z, w. The index counts in w, x, y, z, and the others are scaled to 0 to 1.
pub(super) fn without_largest([x, y, z, w]: [f32; 4]) -> (u32, [f32; 3]) {
    let all = [w, x, y, z];
    let largest = glam::Vec4::from(all).abs().max_position();
    let other = |at: usize| all[at + usize::from(at >= largest)] * all[largest].signum();
    (largest as u32, [0, 1, 2].map(|at| other(at) * FRAC_1_SQRT_2 + 0.5))
}

/// The logarithms of the sizes, within what every reader takes.
pub(super) fn log_scale(splat: &Splat) -> Vec3 {
    splat.scale.map(|scale| scale.ln().clamp(-20.0, 20.0))
}

/// A fraction from 0 to 1 in eight bits.
pub(super) fn byte(fraction: f32) -> u8 {
    (255.0 * fraction).round() as u8
}
