//! The rarer distortions of COLMAP, which the polynomial cannot express.

use std::f64::consts::PI;
use std::str::FromStr;

use crate::error::require;
use crate::{Error, Result};

/// An alternative to a [`Distortion`](super::Distortion)'s gain G, the factor on a point at the radius r.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum DistortionModel {
    /// G itself.
    #[default]
    Polynomial,
    /// G / (1 + k4·r² + k5·r⁴ + k6·r⁶), as in OpenCV.
    Rational([f64; 3]),
    /// atan(2r·tan(ω/2)) / (ω·r).
    Fov(f64),
    /// The gain that maps a point p to the d for which p = d / (1 + k·‖d‖²).
    Division(f64),
    /// α and β of the extended unified model, for a fisheye: sin r / (r·(α·√(β·sin²r + cos²r) + (1 − α)·cos r)).
    Eucm([f64; 2]),
    /// G + k5·r¹⁰ + k6·r¹². The other terms then act on the scaled point, whose prism also has s3·r⁴ and s4·r⁴.
    RadTanThinPrism([f64; 4]),
}

impl DistortionModel {
    /// The name and the terms, as [`FromStr`] reads them. The polynomial needs none.
    pub(crate) fn text(&self) -> Option<String> {
        let (name, terms) = self.parts();
        let terms: Vec<_> = terms.iter().map(|term| format!("{term:?}")).collect();
        (!terms.is_empty()).then(|| format!("{name}:{}", terms.join(",")))
    }

    fn parts(&self) -> (&'static str, &[f64]) {
        match self {
            Self::Polynomial => ("polynomial", &[]),
            Self::Rational(terms) => ("rational", terms),
            Self::Fov(omega) => ("fov", std::slice::from_ref(omega)),
            Self::Division(k) => ("division", std::slice::from_ref(k)),
            Self::Eucm(terms) => ("eucm", terms),
            Self::RadTanThinPrism(terms) => ("rad-tan-thin-prism", terms),
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        let is_finite = self.parts().1.iter().all(|&term| (term as f32).is_finite());
        require!(is_finite, "the lens's distortion coefficients must be finite numbers");
        match *self {
            Self::Fov(omega) => {
                require!(omega != 0.0 && omega.abs() < PI, "the FOV model's ω must be between 0 and π, not {omega:?}");
            }
            Self::Eucm([alpha, beta]) => {
                require!(
                    (0.0..=1.0).contains(&alpha) && beta > 0.0,
                    "the EUCM model needs α from 0 to 1 and β above 0, not {alpha:?} and {beta:?}"
                );
            }
            _ => {}
        }
        Ok(())
    }

    /// The gain at the squared radius `r2`, and its derivative by `r2`.
    pub(super) fn gain(&self, [k1, k2, k3, k4]: [f64; 4], r2: f64) -> (f64, f64) {
        match *self {
            Self::Polynomial => evaluate(&[1.0, k1, k2, k3, k4], r2),
            Self::RadTanThinPrism([k5, k6, ..]) => evaluate(&[1.0, k1, k2, k3, k4, k5, k6], r2),
            Self::Rational([d1, d2, d3]) => {
                let (num, den) = (evaluate(&[1.0, k1, k2, k3, k4], r2), evaluate(&[1.0, d1, d2, d3], r2));
                (num.0 / den.0, (num.1 - num.0 / den.0 * den.1) / den.0)
            }
            Self::Fov(omega) => {
                let t = 2.0 * (0.5 * omega).tan();
                from_radius(r2, |r| ((r * t).atan() / omega, t / omega / (1.0 + r * r * t * t)))
            }
            Self::Division(k) => {
                let root = (1.0 - 4.0 * k * r2).sqrt();
                let gain = 2.0 / (1.0 + root);
                (gain, gain * gain * k / root)
            }
            Self::Eucm([alpha, beta]) => from_radius(r2, |angle| {
                let (sin, cos) = angle.sin_cos();
                let root = (beta * sin * sin + cos * cos).sqrt();
                let den = alpha * root + (1.0 - alpha) * cos;
                (sin / den, (alpha * cos / root + 1.0 - alpha) / (den * den))
            }),
        }
    }

    /// The smallest radius at which r times the gain stops growing or has a pole, or infinity.
    pub(super) fn fold_radius(&self, [k1, k2, k3, k4]: [f64; 4]) -> f64 {
        let (num, den): (&[f64], &[f64]) = match *self {
            Self::Polynomial => (&[1.0, k1, k2, k3, k4], &[1.0]),
            Self::RadTanThinPrism([k5, k6, ..]) => (&[1.0, k1, k2, k3, k4, k5, k6], &[1.0]),
            Self::Rational([d1, d2, d3]) => (&[1.0, k1, k2, k3, k4], &[1.0, d1, d2, d3]),
            Self::Division(k) if k > 0.0 => return 0.5 / k.sqrt(),
            Self::Division(_) | Self::Fov(_) => return f64::INFINITY,
            Self::Eucm([alpha, beta]) => {
                let w = alpha.min(1.0 - alpha) / alpha.max(1.0 - alpha);
                return PI - f64::atan2((1.0 - w * w).sqrt(), w * beta.sqrt());
            }
        };
        // The numerator of the derivative of r·num/den, in powers of r².
        let mut slope = vec![0.0; num.len() + den.len() - 1];
        for (i, j) in (0..num.len()).flat_map(|i| (0..den.len()).map(move |j| (i, j))) {
            slope[i + j] += num[i] * den[j] * (1.0 + 2.0 * i as f64 - 2.0 * j as f64);
        }
        [positive_roots(&slope), positive_roots(den)].concat().into_iter().fold(f64::INFINITY, f64::min).sqrt()
    }
}

impl FromStr for DistortionModel {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, terms) = text.split_once(':').unwrap_or((text, ""));
        let terms: Option<Vec<f64>> = terms.split_terminator(',').map(|term| term.trim().parse().ok()).collect();
        let model = match (name.trim().to_ascii_lowercase().replace('_', "-").as_str(), terms.as_deref()) {
            ("polynomial", Some([])) => Self::Polynomial,
            ("rational", Some(&[k4, k5, k6])) => Self::Rational([k4, k5, k6]),
            ("fov", Some(&[omega])) => Self::Fov(omega),
            ("division", Some(&[k])) => Self::Division(k),
            ("eucm", Some(&[alpha, beta])) => Self::Eucm([alpha, beta]),
            ("rad-tan-thin-prism", Some(&[k5, k6, s3, s4])) => Self::RadTanThinPrism([k5, k6, s3, s4]),
            _ => {
                return Err(Error::Invalid(format!(
                    "{text:?} is not a distortion model; use rational:K4,K5,K6, fov:OMEGA, division:K, \
                     eucm:ALPHA,BETA or rad-tan-thin-prism:K5,K6,S3,S4"
                )));
            }
        };
        model.validate().map(|()| model)
    }
}

/// The gain and its derivative by r², given the distorted radius and its derivative by r.
fn from_radius(r2: f64, distorted: impl Fn(f64) -> (f64, f64)) -> (f64, f64) {
    let radius = r2.sqrt().max(1e-9);
    let (distorted, slope) = distorted(radius);
    (distorted / radius, (slope - distorted / radius) / (2.0 * radius * radius))
}

/// A polynomial's value and derivative. Its terms begin with the constant.
fn evaluate(terms: &[f64], x: f64) -> (f64, f64) {
    terms.iter().rfold((0.0, 0.0), |(value, slope), term| (value * x + term, slope * x + value))
}

/// Where a polynomial changes sign, in ascending order.
fn positive_roots(terms: &[f64]) -> Vec<f64> {
    const MAX_ROOT: f64 = 1e16;
    if terms.iter().skip(1).all(|&term| term == 0.0) {
        return Vec::new();
    }
    let is_negative = |x: f64| evaluate(terms, x).0 < 0.0;
    let derivative: Vec<f64> = terms[1..].iter().zip(1..).map(|(term, power)| term * f64::from(power)).collect();
    // Between two of its turning points there is at most one root.
    let ends = [vec![f64::MIN_POSITIVE], positive_roots(&derivative), vec![MAX_ROOT]].concat();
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
