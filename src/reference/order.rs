//! Orders a pixel's hits, and blends them.

use glam::DVec3;

use crate::Order;
use crate::options::Resolved;
use crate::scene::srgb_from_linear;

/// A hit that would reduce the transmittance to this or less is not blended.
pub(crate) const MIN_TRANSMITTANCE: f64 = 1e-4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Hit {
    pub(super) depth: f64,
    pub(super) alpha: f64,
    pub(super) color: DVec3,
    /// In the scene's axes, facing the camera.
    pub(super) normal: DVec3,
    pub(super) file_index: u32,
}

/// The hits that were blended, front to back, each with its weight.
pub(super) struct Blended {
    pub(super) hits: Vec<(Hit, f64)>,
    transmittance: f64,
}

impl Blended {
    /// Blends `hits`, which are given in global order.
    pub(super) fn new(hits: &[Hit], order: Order) -> Self {
        let mut blended = Self { hits: Vec::new(), transmittance: 1.0 };
        for hit in order.arrange(hits, |hit| hit.depth) {
            let remaining = blended.transmittance * (1.0 - hit.alpha);
            if remaining <= MIN_TRANSMITTANCE {
                break;
            }
            blended.hits.push((hit, blended.transmittance * hit.alpha));
            blended.transmittance = remaining;
        }
        blended
    }

    pub(super) fn color(&self, options: &Resolved) -> DVec3 {
        let color = self.sum(|hit| hit.color);
        let encoded = if options.linear { color.map(srgb_from_linear) } else { color };
        encoded + self.transmittance * DVec3::from(options.background.map(f64::from))
    }

    /// The depth of the last hit that was blended while the transmittance was above a half, or zero without hits.
    pub(super) fn median_depth(&self) -> f64 {
        let mut before = self.hits.iter().filter(|(hit, weight)| weight / hit.alpha > 0.5);
        before.next_back().map_or(0.0, |(hit, _)| hit.depth)
    }

    /// This is also the sum of the weights.
    pub(super) fn alpha(&self) -> f64 {
        1.0 - self.transmittance
    }

    /// Σw·x
    pub(super) fn sum(&self, x: impl Fn(&Hit) -> DVec3) -> DVec3 {
        self.hits.iter().map(|(hit, weight)| x(hit) * weight).sum()
    }

    /// Σw·x / Σw, or zero without hits.
    pub(super) fn mean(&self, x: impl Fn(&Hit) -> DVec3) -> DVec3 {
        if self.hits.is_empty() { DVec3::ZERO } else { self.sum(x) / self.alpha() }
    }

    /// The sum of wᵢ·wⱼ·(xᵢ − xⱼ)² over all pairs.
    pub(super) fn spread(&self, x: impl Fn(&Hit) -> DVec3) -> DVec3 {
        // Measured from the first hit, so that it is exactly zero when all are alike.
        let offset = |hit: &Hit| x(hit) - x(&self.hits[0].0);
        let mean = self.mean(offset);
        self.alpha() * self.sum(|hit| (offset(hit) - mean).powf(2.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orders_match_a_worked_example() {
        let depths = [4.0, 3.0, 2.0, 2.0, 1.0];
        let hits = [0, 1, 2, 3, 4].map(|rank| Hit {
            depth: depths[rank as usize],
            alpha: 0.5,
            color: DVec3::ZERO,
            normal: DVec3::Z,
            file_index: rank,
        });
        let ranks = |order| Blended::new(&hits, order).hits.iter().map(|(hit, _)| hit.file_index).collect::<Vec<_>>();
        assert_eq!(ranks(Order::Global), [0, 1, 2, 3, 4]);
        assert_eq!(ranks(Order::Queue(1)), [0, 1, 2, 3, 4]);
        assert_eq!(ranks(Order::Queue(2)), [1, 2, 3, 4, 0]);
        assert_eq!(ranks(Order::Queue(3)), [2, 3, 4, 1, 0]);
        assert_eq!(ranks(Order::Exact), [4, 2, 3, 1, 0]);
    }

    #[test]
    fn a_second_hit_at_the_cap_is_not_blended() {
        let hit = Hit { depth: 1.0, alpha: 0.99f32.into(), color: DVec3::ONE, normal: DVec3::Z, file_index: 0 };
        assert_eq!(Blended::new(&[hit; 2], Order::Global).hits.len(), 1);
    }
}
