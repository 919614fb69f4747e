//! One 2D Gaussian at one pixel.

use glam::{DMat3, DVec2, DVec3, Vec3};

use super::gaussian::squared_cutoff;
use super::order::Hit;
use super::primitive::{Cone, Primitive, Ray, RayBounds, color_of, facing, hit_alpha, to_camera};
use crate::options::Resolved;
use crate::{Camera, Lens, Scene, Splat};

pub(super) struct FlatGaussian {
    /// The centre and the two axes, each one standard deviation long, in camera space.
    center: DVec3,
    axes: [DVec3; 2],
    cone: Cone,
    disc: Option<Disc>,
    /// The hit at the splat's centre.
    middle: Hit,
}

/// The round footprint on the screen that the filter gives a splat.
struct Disc {
    pixel: DVec2,
    radius: f64,
    /// The width after which the picture repeats, if it does.
    period: Option<f64>,
}

impl Disc {
    fn offset_of(&self, pixel: DVec2) -> DVec2 {
        let offset = pixel - self.pixel;
        offset.with_x(self.period.map_or(offset.x, |period| offset.x - period * (offset.x / period).round()))
    }
}

impl Primitive for FlatGaussian {
    fn new(scene: &Scene, index: usize, camera: &Camera, options: &Resolved) -> Option<Self> {
        let splat = &scene.splats()[index];
        let center = to_camera(camera, splat.position);
        let depth = if camera.lens.is_planar() { center.z } else { center.length() };
        if depth < options.near.into() {
            return None;
        }
        let (local_axes, scale) = (splat.axes(), splat.scale.max(Vec3::splat(Splat::MIN_SCALE)).as_dvec3());
        let axes = [0, 1].map(|axis| camera.world_from_camera.transpose() * local_axes.col(axis) * scale[axis]);
        let cutoff = squared_cutoff(splat.opacity.into(), options).sqrt();
        let disc = camera.project(center).filter(|_| options.filter > 0.0).map(|pixel| Disc {
            pixel,
            radius: cutoff * f64::from(options.filter).sqrt() + 1.0,
            period: (camera.lens == Lens::Equirect).then_some(camera.width.into()),
        });
        let middle = Hit {
            depth,
            alpha: splat.opacity.into(),
            color: color_of(scene, index, camera, options),
            normal: facing(camera, splat.position, local_axes.z_axis),
            file_index: splat.file_index(),
        };
        // The margin allows for a slightly non-orthonormal camera rotation.
        Some(Self {
            center,
            axes,
            cone: Cone::around_ball(camera, center, 1.02 * cutoff * scale.x.max(scale.y)),
            disc,
            middle,
        })
    }

    fn may_hit(&self, RayBounds { low, high, cone }: &RayBounds) -> bool {
        let is_near =
            |disc: &Disc| disc.offset_of(low.midpoint(*high)).abs().cmple(0.5 * (high - low) + disc.radius).all();
        self.cone.overlaps(cone) || self.disc.as_ref().is_some_and(is_near)
    }

    fn hit(&self, ray: &Ray, options: &Resolved) -> Option<Hit> {
        // t·d − u·a − v·b = μ
        let system = DMat3::from_cols(ray.direction, -self.axes[0], -self.axes[1]);
        let tuv = (system.determinant() != 0.0).then(|| system.inverse() * (self.center - ray.origin));
        let in_plane = tuv.filter(|tuv| tuv.x >= options.near.into()).map(|tuv| (tuv.y * tuv.y + tuv.z * tuv.z, tuv.x));
        let in_disc = |disc: &Disc| disc.offset_of(ray.position).length_squared() / f64::from(options.filter);
        let on_screen = self.disc.as_ref().map(|disc| (in_disc(disc), self.middle.depth));
        let (squared_distance, depth) = on_screen.into_iter().chain(in_plane).min_by(|a, b| a.0.total_cmp(&b.0))?;
        let alpha = hit_alpha(self.middle.alpha * (-0.5 * squared_distance).exp(), options)?;
        Some(Hit { depth, alpha, ..self.middle })
    }
}
