//! One 2D Gaussian at one pixel.

use glam::{DMat3, DVec2, DVec3, Vec3};

use super::gaussian::squared_reach;
use super::order::Hit;
use super::primitive::{Cone, Patch, Primitive, Ray, facing, hit_alpha, to_camera};
use crate::options::Resolved;
use crate::{Camera, Lens, Scene, Splat};

pub(super) struct FlatGaussian {
    /// The centre and the two axes, each one standard deviation long, in camera space.
    center: DVec3,
    axes: [DVec3; 2],
    cone: Cone,
    spot: Option<Spot>,
    /// The hit at its centre.
    middle: Hit,
}

/// The round footprint on the screen that the filter gives a splat.
struct Spot {
    pixel: DVec2,
    radius: f64,
    /// The width after which the picture repeats, if it does.
    period: Option<f64>,
}

impl Spot {
    fn offset_of(&self, pixel: DVec2) -> DVec2 {
        let offset = pixel - self.pixel;
        offset.with_x(self.period.map_or(offset.x, |period| offset.x - period * (offset.x / period).round()))
    }
}

impl Primitive for FlatGaussian {
    fn new(scene: &Scene, index: usize, camera: &Camera, options: &Resolved) -> Option<Self> {
        let splat = &scene.splats()[index];
        let center = to_camera(camera, splat.position);
        let depth = if camera.lens == Lens::Pinhole { center.z } else { center.length() };
        if depth < options.near.into() {
            return None;
        }
        let (own, scale) = (splat.axes(), splat.scale.max(Vec3::splat(Splat::MIN_SCALE)).as_dvec3());
        let axes = [0, 1].map(|axis| camera.world_from_camera.transpose() * own.col(axis) * scale[axis]);
        let reach = squared_reach(splat.opacity.into(), options).sqrt();
        let spot = camera.project(center).filter(|_| options.filter > 0.0).map(|pixel| Spot {
            pixel,
            radius: reach * f64::from(options.filter).sqrt() + 1.0,
            period: (camera.lens == Lens::Equirect).then_some(camera.width.into()),
        });
        let middle = Hit {
            depth,
            alpha: splat.opacity.into(),
            color: scene.color_towards(index, options.sh_degree, (splat.position - camera.position).normalize()),
            normal: facing(camera, splat.position, own.z_axis),
            file_index: splat.file_index(),
        };
        // The margin is for a camera's rotation that is slightly off.
        Some(Self { center, axes, cone: Cone::around_ball(center, 1.02 * reach * scale.x.max(scale.y)), spot, middle })
    }

    fn center(&self) -> DVec3 {
        self.center
    }

    fn may_reach(&self, Patch { low, high, cone }: &Patch) -> bool {
        let is_near =
            |spot: &Spot| spot.offset_of(low.midpoint(*high)).abs().cmple(0.5 * (high - low) + spot.radius).all();
        self.cone.meets(cone) || self.spot.as_ref().is_some_and(is_near)
    }

    fn hit(&self, ray: &Ray, options: &Resolved) -> Option<Hit> {
        // t·d − u·a − v·b = μ
        let system = DMat3::from_cols(ray.direction, -self.axes[0], -self.axes[1]);
        let met = (system.determinant() != 0.0).then(|| system.inverse() * self.center);
        let in_plane = met.filter(|met| met.x >= options.near.into()).map(|met| (met.y * met.y + met.z * met.z, met.x));
        let in_spot = |spot: &Spot| spot.offset_of(ray.position).length_squared() / f64::from(options.filter);
        let on_screen = self.spot.as_ref().map(|spot| (in_spot(spot), self.middle.depth));
        let (squared_distance, depth) = on_screen.into_iter().chain(in_plane).min_by(|a, b| a.0.total_cmp(&b.0))?;
        let alpha = hit_alpha(self.middle.alpha * (-0.5 * squared_distance).exp(), options)?;
        Some(Hit { depth, alpha, ..self.middle })
    }
}
