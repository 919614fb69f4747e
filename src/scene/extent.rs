//! The place and size of a scene, by percentiles that stray splats cannot spoil.

use glam::DVec3;

use super::Splat;

/// Enough splats for steady percentiles, few enough to sort at once.
const SAMPLES: usize = 1 << 16;
/// Captures are wrapped in a sparse shell of background, which is not their subject.
const SUBJECT_SHARE: f64 = 0.8;

/// A sphere around the subject of a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Extent {
    /// The median of the splats' centres on each axis.
    pub center: DVec3,
    /// The distance from there within which four splats in five lie. Always above zero.
    pub radius: f64,
}

impl Extent {
    pub(super) fn of(splats: &[Splat]) -> Self {
        let percentile = |share: f64, measure: &dyn Fn(&Splat) -> f64| {
            let step = splats.len().div_ceil(SAMPLES).max(1);
            let mut values: Vec<f64> = splats.iter().step_by(step).map(measure).collect();
            let rank = (values.len().checked_sub(1)? as f64 * share).round() as usize;
            Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
        };
        let center = [0, 1, 2].map(|axis| percentile(0.5, &|splat| splat.position[axis]).unwrap_or(0.0)).into();
        let reach = |splat: &Splat| splat.position.distance(center) + f64::from(splat.scale.max_element());
        let radius = percentile(SUBJECT_SHARE, &reach).filter(|&radius| radius > 0.0).unwrap_or(1.0);
        Self { center, radius }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;

    #[test]
    fn a_stray_splat_does_not_move_the_extent() {
        let at = |x: f64| Splat::new(DVec3::new(x, 5.0, 0.0), Vec3::ZERO, Quat::IDENTITY, 1.0, Vec3::ONE);
        let splats: Vec<_> = (-50..50).map(f64::from).chain([1e12]).map(at).collect();
        assert_eq!(Extent::of(&splats), Extent { center: DVec3::new(0.0, 5.0, 0.0), radius: 40.0 });
        assert_eq!(Extent::of(&[]), Extent { center: DVec3::ZERO, radius: 1.0 });
    }
}
