//! Random splats for the tests' own writers, and the check that a reader gave them back.

use glam::{Vec3, Vec4};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::sh_of;
use crate::io::Loaded;

pub(super) fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() }
}

#[derive(Clone, Debug)]
pub(super) struct Sample {
    /// Within ±8.
    pub(super) position: [f32; 3],
    /// From −6 to 0.
    pub(super) log_scale: [f32; 3],
    /// Of unit length.
    pub(super) wxyz: [f32; 4],
    pub(super) opacity: f32,
    /// From 0 to 1.
    pub(super) color: [f32; 3],
    /// Within ±0.95, as R, G, B for each coefficient in turn.
    pub(super) sh: Vec<f32>,
}

impl Sample {
    pub(super) fn dc(&self) -> [f32; 3] {
        self.color.map(|color| (color - 0.5) * 2.0 * std::f32::consts::PI.sqrt())
    }

    pub(super) fn logit(&self) -> f32 {
        (self.opacity / (1.0 - self.opacity)).ln()
    }

    pub(super) fn xyzw(&self) -> [f32; 4] {
        let [w, x, y, z] = self.wxyz;
        [x, y, z, w]
    }

    pub(super) fn rgba(&self) -> [u8; 4] {
        let [red, green, blue] = self.color;
        [red, green, blue, self.opacity].map(|value| byte(value, 0.0, 1.0))
    }

    /// All of red, then green, then blue.
    pub(super) fn sh_by_channel(&self) -> impl Iterator<Item = f32> {
        (0..3).flat_map(|channel| self.sh.iter().skip(channel).step_by(3).copied())
    }
}

#[derive(Clone, Debug)]
pub(super) struct Samples {
    pub(super) sh_degree: u32,
    pub(super) splats: Vec<Sample>,
}

impl Samples {
    pub(super) fn new(sh_degree: u32, count: usize, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut within = |min: f32, max: f32| min + (max - min) * random.f32();
        let sample = |_| Sample {
            position: [(); 3].map(|()| within(-8.0, 8.0)),
            log_scale: [(); 3].map(|()| within(-6.0, 0.0)),
            wxyz: Vec4::from([(); 4].map(|()| within(-1.0, 1.0))).normalize().into(),
            opacity: within(0.02, 0.98),
            color: [(); 3].map(|()| within(0.0, 1.0)),
            sh: (0..3 * sh_degree * (sh_degree + 2)).map(|_| within(-0.95, 0.95)).collect(),
        };
        Self { sh_degree, splats: (0..count).map(sample).collect() }
    }

    /// Enough to fill more than one of any format's chunks.
    pub(super) fn up_to(sh_degree: u32) -> impl Strategy<Value = Self> {
        (0..=sh_degree, 1..600usize, any::<u64>()).prop_map(|(degree, count, seed)| Self::new(degree, count, seed))
    }

    /// The number of values in each [`Sample::sh`].
    pub(super) fn sh_len(&self) -> usize {
        self.splats[0].sh.len()
    }

    #[track_caller]
    pub(super) fn assert_loaded(&self, loaded: &Loaded, within: Tolerance) {
        assert_eq!((loaded.scene.splats().len(), loaded.scene.sh_degree()), (self.splats.len(), self.sh_degree));
        for (index, (splat, sample)) in loaded.scene.splats().iter().zip(&self.splats).enumerate() {
            let max_difference = |got: Vec3, expected: [f32; 3]| (got - Vec3::from(expected)).abs().max_element();
            let rotation_error =
                |sign: f32| (Vec4::from(splat.rotation) * sign - Vec4::from(sample.xyzw())).abs().max_element();
            let sh = sh_of(loaded, index).into_iter().zip(&sample.sh).map(|(got, expected)| (got - expected).abs());
            for (field, error, limit) in [
                ("position", max_difference(splat.position.as_vec3(), sample.position), within.position),
                ("scale", max_difference(splat.scale.map(f32::ln), sample.log_scale), within.log_scale),
                ("rotation", rotation_error(1.0).min(rotation_error(-1.0)), within.rotation),
                ("opacity", (splat.opacity - sample.opacity).abs(), within.opacity),
                ("colour", max_difference(splat.color, sample.color), within.color),
                ("SH", sh.fold(0.0, f32::max), within.sh + HALF_PRECISION),
            ] {
                assert!(error <= limit + 1e-5, "the {field} of splat {index} is off by {error}, over {limit}");
            }
        }
    }
}

/// The rounding of an f16 below 1, such as a scene's coefficients.
pub(super) const HALF_PRECISION: f32 = 1.0 / 4096.0;
/// The rounding of a byte, as a fraction of its range.
pub(super) const HALF_STEP: f32 = 0.5 / 255.0;

/// How far a format's rounding may move each value. By default it has none.
#[derive(Clone, Copy, Default)]
pub(super) struct Tolerance {
    pub(super) position: f32,
    pub(super) log_scale: f32,
    pub(super) rotation: f32,
    pub(super) opacity: f32,
    pub(super) color: f32,
    pub(super) sh: f32,
}

/// Quantises `value` to an integer from 0 to `steps`.
pub(super) fn step(value: f32, min: f32, max: f32, steps: u32) -> u32 {
    ((f64::from(value - min) / f64::from(max - min) * f64::from(steps)).round() as u32).min(steps)
}

pub(super) fn byte(value: f32, min: f32, max: f32) -> u8 {
    step(value, min, max, 255) as u8
}

/// The index of the largest component, and the others from −1 to 1, with the sign that makes the largest positive.
pub(super) fn smallest_three(quaternion: [f32; 4]) -> (u32, [f32; 3]) {
    let largest = Vec4::from(quaternion).abs().max_position();
    let other = |index: usize| quaternion[index + usize::from(index >= largest)] * quaternion[largest].signum();
    (largest as u32, [0, 1, 2].map(|index| other(index) * std::f32::consts::SQRT_2))
}

pub(super) fn floats(values: impl IntoIterator<Item = f32>) -> impl Iterator<Item = u8> {
    values.into_iter().flat_map(f32::to_le_bytes)
}

pub(super) fn halves(values: impl IntoIterator<Item = f32>) -> impl Iterator<Item = u8> {
    values.into_iter().flat_map(|value| half::f16::from_f32(value).to_le_bytes())
}

/// The file with some of its bytes overwritten.
pub(super) fn patched(mut file: Vec<u8>, at: usize, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    file[at..][..bytes.as_ref().len()].copy_from_slice(bytes.as_ref());
    file
}
