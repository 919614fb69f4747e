//! The polynomial by which a real lens departs from its ideal, and its inverse.

use glam::{DMat2, DVec2};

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
}

impl Distortion {
    /// Most points take five. Convergence is only linear just inside a fold.
    const NEWTON_STEPS: u32 = 48;

    /// Whether every coefficient is zero.
    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }

    /// k1 to k4, p1, p2, s1 and s2: the order of view files and of `--distortion`.
    pub(crate) fn terms(self) -> [f64; 8] {
        let Self { radial: [k1, k2, k3, k4], tangential: [p1, p2], thin_prism: [s1, s2] } = self;
        [k1, k2, k3, k4, p1, p2, s1, s2]
    }

    pub(crate) fn from_terms([k1, k2, k3, k4, p1, p2, s1, s2]: [f64; 8]) -> Self {
        Self { radial: [k1, k2, k3, k4], tangential: [p1, p2], thin_prism: [s1, s2] }
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.radial.iter().chain(&self.tangential).chain(&self.thin_prism).all(|&term| (term as f32).is_finite())
    }

    /// Where `point` moves to, and the Jacobian there. `None` at or beyond the radius `limit`, and where the
    /// picture is mirrored or upside down, as it is past a fold.
    pub(super) fn apply(&self, point: DVec2, limit: f64) -> Option<(DVec2, DMat2)> {
        let ([k1, k2, k3, k4], [p1, p2]) = (self.radial, self.tangential);
        let (tangential, r2) = (DVec2::new(p2, p1), point.length_squared());
        let gain = 1.0 + r2 * (k1 + r2 * (k2 + r2 * (k3 + r2 * k4))) + 2.0 * tangential.dot(point);
        let slope = k1 + r2 * (2.0 * k2 + r2 * (3.0 * k3 + r2 * 4.0 * k4));
        let (gradient, shift) = (2.0 * (slope * point + tangential), tangential + DVec2::from(self.thin_prism));
        let column = |axis: DVec2| gain * axis + gradient.dot(axis) * point + 2.0 * point.dot(axis) * shift;
        let jacobian = DMat2::from_cols(column(DVec2::X), column(DVec2::Y));
        let is_unfolded = r2 < limit * limit && jacobian.determinant() > 0.0 && jacobian.x_axis.x > 0.0;
        is_unfolded.then_some((gain * point + r2 * shift, jacobian))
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
                Some((moved, jacobian)) if moved.distance(target) < error => {
                    (point, error) = (point + step, moved.distance(target));
                    step = jacobian.inverse() * (target - moved);
                }
                _ => step *= 0.5,
            }
        }
        None
    }

    /// The least radius at which r·G stops growing, or infinity. The polynomial may rise again farther out, but
    /// that is no part of the picture.
    pub(super) fn fold_radius(&self) -> f64 {
        let [k1, k2, k3, k4] = self.radial;
        positive_roots(&[1.0, 3.0 * k1, 5.0 * k2, 7.0 * k3, 9.0 * k4]).first().map_or(f64::INFINITY, |r2| r2.sqrt())
    }
}

/// Where a polynomial changes sign, in rising order. Its terms begin with the constant.
fn positive_roots(terms: &[f64]) -> Vec<f64> {
    const FARTHEST: f64 = 1e16;
    if terms.iter().skip(1).all(|&term| term == 0.0) {
        return Vec::new();
    }
    let is_negative = |x: f64| terms.iter().rfold(0.0, |sum, term| sum * x + term) < 0.0;
    let derivative: Vec<f64> = terms[1..].iter().zip(1..).map(|(term, power)| term * f64::from(power)).collect();
    // Between two of its turning points there is at most one root.
    let ends = [vec![f64::MIN_POSITIVE], positive_roots(&derivative), vec![FARTHEST]].concat();
    let bisect = |ends: &[f64]| {
        // Positive floats are ordered like their bits.
        let (mut low, mut high) = (ends[0].to_bits(), ends[1].to_bits());
        while low + 1 < high {
            let middle = low.midpoint(high);
            *if is_negative(f64::from_bits(middle)) == is_negative(ends[0]) { &mut low } else { &mut high } = middle;
        }
        f64::from_bits(low)
    };
    ends.windows(2).filter(|ends| is_negative(ends[0]) != is_negative(ends[1])).map(bisect).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const EVERY_TERM: Distortion =
        Distortion { radial: [0.1, 0.02, 0.003, 0.0004], tangential: [0.01, 0.02], thin_prism: [0.03, 0.04] };

    #[test]
    fn a_point_moves_as_on_paper() {
        // r² = 5 and G = 1 + 0.5 + 0.5 + 0.375 + 0.25.
        let expected = DVec2::new(2.625 + 0.04 + 0.14 + 0.15, 5.25 + 0.08 + 0.13 + 0.2);
        assert!(EVERY_TERM.apply(DVec2::new(1.0, 2.0), 9.0).unwrap().0.abs_diff_eq(expected, 1e-12));
    }

    #[test]
    fn the_jacobian_is_the_derivative() {
        let at = |offset| EVERY_TERM.apply(DVec2::new(0.7, -1.2) + offset, 9.0).unwrap();
        for axis in DVec2::AXES {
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
        assert_eq!(EVERY_TERM.fold_radius(), f64::INFINITY);
    }
}
