//! Lens distortion and its inverse.

use glam::{DMat2, DVec2};

use super::DistortionModel;

/// A lens's coefficients, as in COLMAP's `THIN_PRISM_FISHEYE`. All are zero by default. OpenCV's pinhole shares k1
/// to k3, p1, p2 and s1; its k4 and s2 are other terms, and s2 here is its s3.
///
/// With r² = u² + v² and G = 1 + k1·r² + k2·r⁴ + k3·r⁶ + k4·r⁸, the point (u, v) moves to
/// (u·G + 2·p1·u·v + p2·(r² + 2u²) + s1·r², v·G + 2·p2·u·v + p1·(r² + 2v²) + s2·r²).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Distortion {
    /// k1 to k4.
    pub radial: [f64; 4],
    /// p1 and p2.
    pub tangential: [f64; 2],
    /// s1 and s2.
    pub thin_prism: [f64; 2],
    /// Replaces G for the few lenses that G cannot describe.
    pub model: DistortionModel,
}

impl Distortion {
    /// Most points need five steps. Convergence is only linear just inside a fold.
    const NEWTON_STEPS: u32 = 48;

    /// Whether every coefficient is zero.
    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }

    /// k1 to k4, p1, p2, s1 and s2: the order of view files and of `--distortion`.
    pub(crate) fn terms(self) -> [f64; 8] {
        let Self { radial: [k1, k2, k3, k4], tangential: [p1, p2], thin_prism: [s1, s2], .. } = self;
        [k1, k2, k3, k4, p1, p2, s1, s2]
    }

    pub(crate) fn from_terms([k1, k2, k3, k4, p1, p2, s1, s2]: [f64; 8]) -> Self {
        Self { radial: [k1, k2, k3, k4], tangential: [p1, p2], thin_prism: [s1, s2], ..Self::default() }
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.radial.iter().chain(&self.tangential).chain(&self.thin_prism).all(|&term| (term as f32).is_finite())
    }

    /// Where `point` moves to, and the Jacobian there. `None` at or beyond the radius `limit`, and where the
    /// picture is mirrored or upside down, as it is past a fold.
    pub(super) fn apply(&self, point: DVec2, limit: f64) -> Option<(DVec2, DMat2)> {
        let (r2, [p1, p2]) = (point.length_squared(), self.tangential);
        let (gain, skew, prism) = (self.model.gain(self.radial, r2), DVec2::new(p2, p1), self.thin_prism.into());
        let (distorted, jacobian) = match self.model {
            DistortionModel::RadTanThinPrism([.., s3, s4]) => {
                let (first, inner) = displace(point, gain, DVec2::ZERO, [DVec2::ZERO; 2]);
                let (second, outer) = displace(first, (1.0, 0.0), skew, [prism, DVec2::new(s3, s4)]);
                (second, outer * inner)
            }
            _ => displace(point, gain, skew, [prism, DVec2::ZERO]),
        };
        let is_unfolded = r2 < limit * limit && jacobian.determinant() > 0.0 && jacobian.x_axis.x > 0.0;
        is_unfolded.then_some((distorted, jacobian))
    }

    /// The point that [`apply`](Self::apply) moves to `target`, if there is one.
    ///
    /// This is Newton's method from the centre. A step that crosses a fold or does not help is halved.
    pub(super) fn invert(&self, target: DVec2, limit: f64) -> Option<DVec2> {
        let (mut point, mut step, mut error) = (DVec2::ZERO, target, target.length());
        for _ in 0..Self::NEWTON_STEPS {
            if error <= 1e-12 * target.length() {
                return Some(point);
            }
            match self.apply(point + step, limit) {
                Some((distorted, jacobian)) if distorted.distance(target) < error => {
                    (point, error) = (point + step, distorted.distance(target));
                    step = jacobian.inverse() * (target - distorted);
                }
                _ => step *= 0.5,
            }
        }
        None
    }

    /// The smallest radius at which r·G stops growing, or infinity. The polynomial may rise again farther out, but
    /// that is outside the picture.
    pub(super) fn fold_radius(&self) -> f64 {
        self.model.fold_radius(self.radial)
    }
}

/// Applies the radial gain (given with its derivative by r²), the tangential terms, and the r² and r⁴ prism terms.
fn displace(point: DVec2, (radial, slope): (f64, f64), skew: DVec2, prism: [DVec2; 2]) -> (DVec2, DMat2) {
    let r2 = point.length_squared();
    let (gain, gradient) = (radial + 2.0 * skew.dot(point), 2.0 * (slope * point + skew));
    let shift = skew + prism[0] + r2 * prism[1];
    let column =
        |axis: DVec2| gain * axis + gradient.dot(axis) * point + 2.0 * point.dot(axis) * (shift + r2 * prism[1]);
    (gain * point + r2 * shift, DMat2::from_cols(column(DVec2::X), column(DVec2::Y)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALL_TERMS: Distortion = Distortion {
        radial: [0.1, 0.02, 0.003, 0.0004],
        tangential: [0.01, 0.02],
        thin_prism: [0.03, 0.04],
        model: DistortionModel::Polynomial,
    };

    const MODELS: [&str; 6] = [
        "polynomial",
        "rational:0.2,0.01,-0.001",
        "fov:0.9",
        "division:0.05",
        "eucm:0.6,1.1",
        "rad-tan-thin-prism:0.001,-0.0001,0.002,0.003",
    ];

    #[test]
    fn each_model_ends_where_its_radius_stops_growing() {
        for text in MODELS.into_iter().chain(["eucm:0.3,0.8", "rational:-0.3,0.0,0.0"]) {
            let distortion =
                Distortion { radial: [-0.02, 0.0, 0.0, 0.0], model: text.parse().unwrap(), ..Default::default() };
            let radius = |r: f64| r * distortion.model.gain(distortion.radial, r * r).0;
            let end = (1..20_000)
                .map(|step| f64::from(step) / 1e3)
                .find(|&r| radius(r).partial_cmp(&radius(r - 1e-3)).is_none_or(|it| it.is_le()));
            let fold = distortion.fold_radius();
            assert!(end.map_or(fold.is_infinite(), |end| (end - fold).abs() < 2e-3), "{text}: {end:?}, {fold}");
        }
    }

    #[test]
    fn a_distorted_point_matches_the_formula() {
        // r² = 5 and G = 1 + 0.5 + 0.5 + 0.375 + 0.25.
        let expected = DVec2::new(2.625 + 0.04 + 0.14 + 0.15, 5.25 + 0.08 + 0.13 + 0.2);
        assert!(ALL_TERMS.apply(DVec2::new(1.0, 2.0), 9.0).unwrap().0.abs_diff_eq(expected, 1e-12));
    }

    #[test]
    fn the_jacobian_is_the_derivative() {
        for (text, axis) in MODELS.into_iter().flat_map(|text| DVec2::AXES.map(|axis| (text, axis))) {
            let distortion = Distortion { model: text.parse().unwrap(), ..ALL_TERMS };
            assert_eq!(distortion.model.text().unwrap_or("polynomial".into()), text);
            let at = |offset| distortion.apply(DVec2::new(0.7, -1.2) + offset, 9.0).unwrap();
            let derivative = (at(1e-6 * axis).0 - at(-1e-6 * axis).0) / 2e-6;
            assert!((at(DVec2::ZERO).1 * axis).abs_diff_eq(derivative, 1e-8));
        }
    }

    #[test]
    fn the_inverse_reaches_the_first_fold_and_goes_no_farther() {
        // The slopes are (1 − r²)(1 − r²/4), which rises again beyond r = 2, and (1 − r²)(1 + 4r²).
        for radial in [[-1.25 / 3.0, 0.05, 0.0, 0.0], [1.0, -0.8, 0.0, 0.0]] {
            let distortion = Distortion { radial, ..Distortion::default() };
            let fold = distortion.fold_radius();
            assert!((fold - 1.0).abs() < 1e-12);
            for point in [0.0, 0.3, 0.9, 0.999].map(|radius| radius * DVec2::new(0.6, -0.8)) {
                let found = distortion.invert(distortion.apply(point, fold).unwrap().0, fold);
                assert!(found.unwrap().abs_diff_eq(point, 1e-8), "{point}");
            }
            let rim = 1.0 + radial[0] + radial[1];
            assert_eq!([1.001, 2.0, 50.0].map(|beyond| distortion.invert(DVec2::X * rim * beyond, fold)), [None; 3]);
        }
        assert_eq!(ALL_TERMS.fold_radius(), f64::INFINITY);
    }
}
