//! The centre and size of a scene, from percentiles so that outliers do not affect them.

use glam::DVec3;

use super::{Splat, Triangle};

/// Enough splats for stable percentiles, few enough to sort quickly.
const SAMPLES: usize = 1 << 16;
/// Captures are wrapped in a sparse shell of background, which is not their subject.
const SUBJECT_FRACTION: f64 = 0.8;

/// A sphere around the subject of a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Extent {
    /// The median of the splats' or triangles' centres on each axis.
    pub center: DVec3,
    /// The distance from there within which four in five of them lie. Always above zero. A far shell of sky
    /// is ignored for both.
    pub radius: f64,
}

impl Extent {
    /// The near distance when none is given. The default would clip a tiny subject, or hide all of it.
    pub(super) fn near(self) -> f32 {
        const DEFAULT: f32 = 0.01;
        const TINY_RADIUS: f64 = 0.02;
        if self.radius < TINY_RADIUS { (DEFAULT * self.radius as f32).max(f32::MIN_POSITIVE) } else { DEFAULT }
    }

    pub(super) fn of_splats(splats: &[Splat]) -> Self {
        let reach = |splat: &Splat, center| splat.position.distance(center) + f64::from(splat.scale.max_element());
        let sample: Vec<_> = splats.iter().step_by(splats.len().div_ceil(SAMPLES).max(1)).copied().collect();
        Self::of(&without_sky(sample), |splat| splat.position, reach)
    }

    pub(super) fn of_triangles(triangles: &[Triangle]) -> Self {
        let reach = |triangle: &Triangle, center| {
            triangle.positions.iter().map(|corner| corner.distance(center)).fold(0.0, f64::max)
        };
        Self::of(triangles, Triangle::centroid, reach)
    }

    /// `reach` is how far an item extends from a point.
    fn of<T>(items: &[T], position: impl Fn(&T) -> DVec3, reach: impl Fn(&T, DVec3) -> f64) -> Self {
        let percentile = |fraction: f64, measure: &dyn Fn(&T) -> f64| {
            let step = items.len().div_ceil(SAMPLES).max(1);
            let mut values: Vec<f64> = items.iter().step_by(step).map(measure).collect();
            let rank = (values.len().checked_sub(1)? as f64 * fraction).round() as usize;
            Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
        };
        let center = [0, 1, 2].map(|axis| percentile(0.5, &|item| position(item)[axis]).unwrap_or(0.0)).into();
        let radius = percentile(SUBJECT_FRACTION, &|item| reach(item, center)).filter(|&radius| radius > 0.0);
        Self { center, radius: radius.unwrap_or(1.0) }
    }
}

/// Leaves out a shell of large splats that surrounds the rest from afar, however many they are.
fn without_sky(mut splats: Vec<Splat>) -> Vec<Splat> {
    /// The shell is this many times as far as what it surrounds, and its splats this many times as large.
    const GAP: f64 = 4.0;
    const MIN_SPLATS: usize = 100;
    let count = splats.len();
    if count < MIN_SPLATS {
        return splats;
    }
    let size = |splat: &Splat| f64::from(splat.scale.max_element());
    splats.sort_by(|a, b| size(a).total_cmp(&size(b)));
    let center = Extent::of(&splats[..count / 20], |splat| splat.position, |_, _| 0.0).center;
    let distance = |splat: &Splat| splat.position.distance(center);
    splats.sort_by_cached_key(|splat| distance(splat).to_bits());

    // A few outliers may lie in the gap.
    let outliers = count / 100;
    let is_gap = |&end: &usize| distance(&splats[end + outliers]) > GAP * distance(&splats[end - 1]);
    let is_sky_from = |&end: &usize| {
        let (inner, outer) = splats.split_at(end);
        let mean_log_size = |splats: &[Splat]| splats.iter().map(|it| size(it).ln()).sum::<f64>() / splats.len() as f64;
        let mean_direction =
            outer.iter().map(|it| (it.position - center).normalize_or_zero()).sum::<DVec3>() / outer.len() as f64;
        mean_direction.length() < 0.7 && mean_log_size(outer) > GAP.ln() + mean_log_size(inner)
    };
    let end = (count / 20..count - 2 * outliers).step_by(outliers.div_ceil(2)).filter(is_gap).find(is_sky_from);
    splats.truncate(end.map_or(count, |end| end + outliers / 2));
    splats
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;

    #[test]
    fn an_outlier_does_not_move_the_extent() {
        let at = |x: f64| Splat::new(DVec3::new(x, 5.0, 0.0), Vec3::ZERO, Quat::IDENTITY, 1.0, Vec3::ONE);
        let splats: Vec<_> = (-50..50).map(f64::from).chain([1e12]).map(at).collect();
        assert_eq!(Extent::of_splats(&splats), Extent { center: DVec3::new(0.0, 5.0, 0.0), radius: 40.0 });
        assert_eq!(Extent::of_splats(&[]), Extent { center: DVec3::ZERO, radius: 1.0 });
    }

    #[test]
    fn a_triangle_reaches_to_its_farthest_corner() {
        let corners = [[5.0, 0.0, 7.0], [-1.0, 1.0, 7.0], [-1.0, -1.0, 7.0]].map(DVec3::from);
        let extent = Extent::of_triangles(&[Triangle::new(corners, [[1.0; 4]; 3], 0)]);
        assert_eq!(extent, Extent { center: DVec3::new(1.0, 0.0, 7.0), radius: 4.0 });
    }
}
