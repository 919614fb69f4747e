//! The primitive interface, and the bounds that cull primitives.

use glam::{DVec2, DVec3, Vec4};

use super::order::Hit;
use crate::options::Resolved;
use crate::{Camera, Options, Scene};

/// Something that can be hit, as one camera sees it.
pub(super) trait Primitive: Sized + Send + Sync {
    /// The scene's primitive at this index, unless it is dropped.
    fn new(scene: &Scene, index: usize, camera: &Camera, options: &Resolved) -> Option<Self>;

    /// False only if no ray within the bounds hits it. This saves time and changes no picture.
    fn may_hit(&self, bounds: &RayBounds) -> bool;

    fn hit(&self, ray: &Ray, options: &Resolved) -> Option<Hit>;
}

/// A pixel that has a ray.
#[derive(Clone, Copy)]
pub(super) struct Ray {
    /// The pixel's centre.
    pub(super) position: DVec2,
    pub(super) origin: DVec3,
    pub(super) direction: DVec3,
    /// Two unit vectors, perpendicular to the ray and to each other.
    pub(super) across: [DVec3; 2],
}

impl Ray {
    pub(super) fn through(camera: &Camera, [x, y]: [u32; 2]) -> Option<Self> {
        let position = DVec2::new(x.into(), y.into()) + 0.5;
        let direction = camera.ray(position)?;
        let across = direction.normalize().any_orthonormal_pair().into();
        Some(Self { position, origin: camera.ray_origin(position), direction, across })
    }
}

/// Bounds on some rays: a box in the image, and a cone.
pub(super) struct RayBounds {
    pub(super) low: DVec2,
    pub(super) high: DVec2,
    pub(super) cone: Cone,
}

impl RayBounds {
    /// `None` if there are no rays.
    pub(super) fn around(rays: &[Ray]) -> Option<Self> {
        let axis = rays.get(rays.len() / 2)?.direction.normalize();
        let axis = rays.iter().map(|ray| ray.direction.normalize()).sum::<DVec3>().normalize_or(axis);
        let spread = rays.iter().map(|ray| ray.direction.normalize().distance(axis)).fold(0.0, f64::max);
        let positions = || rays.iter().map(|ray| ray.position);
        let (low, high) = (positions().reduce(DVec2::min)?, positions().reduce(DVec2::max)?);
        Some(Self { low, high, cone: Cone { axis, spread } })
    }
}

/// The unit vectors within `spread` of `axis`. It works for every lens, and has no seam or pole.
pub(super) struct Cone {
    axis: DVec3,
    spread: f64,
}

impl Cone {
    /// Contains the direction of every ray of the camera that meets the ball.
    pub(super) fn around_ball(camera: &Camera, center: DVec3, radius: f64) -> Self {
        let sine = if camera.is_orthographic() { 1.0 } else { radius / center.length() };
        // An angle is never less than its chord.
        Self { axis: center.normalize_or_zero(), spread: if sine < 1.0 { sine.asin() + 1e-9 } else { f64::INFINITY } }
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.axis.distance_squared(other.axis) <= (self.spread + other.spread).powi(2)
    }
}

/// A point of the scene in camera space.
pub(super) fn to_camera(camera: &Camera, point: DVec3) -> DVec3 {
    camera.world_from_camera.transpose() * (point - camera.position)
}

/// The alpha of a hit whose opacity at the pixel is `uncapped`, if that makes it a hit.
pub(super) fn hit_alpha(uncapped: f64, options: &Resolved) -> Option<f64> {
    let alpha = uncapped.min(options.alpha_cap.into());
    (!uncapped.is_nan() && alpha >= options.alpha_threshold.into()).then_some(alpha)
}

/// A splat's colour as the camera sees it.
pub(super) fn color_of(scene: &Scene, index: usize, camera: &Camera, options: &Resolved) -> DVec3 {
    let splat = &scene.splats()[index];
    let color = scene.color_towards(index, options.sh_degree, camera.sight_line(splat.position).normalize());
    let tint = Vec4::from(Options::TINT).as_dvec4();
    let is_tinted = options.tinted.as_ref().is_some_and(|tinted| tinted.contains(splat.file_index()));
    if is_tinted { color.lerp(tint.truncate(), tint.w) } else { color }
}

/// The unit vector along `normal` that faces the camera from `point`. All are in the scene's axes.
pub(super) fn facing(camera: &Camera, point: DVec3, normal: DVec3) -> DVec3 {
    normal.normalize_or_zero() * if normal.dot(camera.sight_line(point)) > 0.0 { -1.0 } else { 1.0 }
}
