//! One Gaussian at one pixel.

use glam::{DMat2, DMat3, DQuat, DVec2, DVec3, Vec3};

use super::color::color_towards;
use super::order::Hit;
use crate::{Camera, Options, Scene, Splat};

/// The Jacobian is taken no farther beyond the image than this share of its size.
const JACOBIAN_MARGIN: f64 = 0.15;

/// A Gaussian as one camera sees it.
pub(super) struct Gaussian {
    /// In camera space.
    mean: DVec3,
    /// The inverse of the filtered covariance, times its determinant, which keeps a flat splat's finite.
    adjugate: DMat3,
    /// On the screen.
    center: DVec2,
    conic: DMat2,
    /// Half the size of a box around every hit.
    reach: DVec2,
    opacity: f64,
    color: DVec3,
}

impl Gaussian {
    /// `None` for a splat that is too near.
    pub(super) fn new(scene: &Scene, index: usize, camera: &Camera, options: &Options) -> Option<Self> {
        let splat = &scene.splats()[index];
        let camera_from_world = camera.world_from_camera.transpose();
        let mean = camera_from_world * (splat.position - camera.position);
        if mean.z < options.near.into() {
            return None;
        }
        let rotation = DMat3::from_quat(DQuat::from_array(splat.rotation.map(f64::from)).normalize());
        let scale = splat.scale.max(Vec3::splat(Splat::MIN_SCALE)).as_dvec3();
        let axes = camera_from_world * rotation * DMat3::from_diagonal(scale);
        let covariance = axes * axes.transpose();
        let filter = f64::from(options.filter.unwrap_or(scene.filter));

        let pixel_size = mean.z / camera.focal;
        let filtered = covariance + DMat3::from_diagonal((filter * pixel_size * pixel_size).extend(0.0));
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = filtered;

        let center = camera.focal * mean.truncate() / mean.z + camera.principal_point;
        let size = DVec2::new(camera.width.into(), camera.height.into());
        let slant = camera.ray(center.clamp(-JACOBIAN_MARGIN * size, (1.0 + JACOBIAN_MARGIN) * size));
        let jacobian = [DVec3::new(1.0, 0.0, -slant.x) / pixel_size.x, DVec3::new(0.0, 1.0, -slant.y) / pixel_size.y];
        let projected = DMat2::from_cols_array_2d(&jacobian.map(|a| jacobian.map(|b| a.dot(covariance * b))));
        let footprint = projected + filter * DMat2::IDENTITY;

        let mut opacity = f64::from(splat.opacity);
        if options.antialiased.unwrap_or(scene.antialiased) {
            opacity *= (projected.determinant() / footprint.determinant()).max(0.0).sqrt();
        }
        let limit = 2.0 * (opacity / f64::from(options.alpha_threshold)).ln().max(0.0);
        let degree = options.sh_degree.unwrap_or(u32::MAX).min(scene.sh_degree());
        Some(Self {
            mean,
            adjugate: DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)),
            center,
            conic: footprint.inverse(),
            reach: (limit * DVec2::new(footprint.x_axis.x, footprint.y_axis.y)).map(f64::sqrt) + 1.0,
            opacity,
            color: color_towards(scene, index, degree, (splat.position - camera.position).normalize()),
        })
    }

    /// The key of the global order.
    pub(super) fn key(&self) -> f64 {
        self.mean.z
    }

    /// False only if there is no hit between these corners. This saves time and changes no picture.
    pub(super) fn may_reach(&self, low: DVec2, high: DVec2) -> bool {
        (self.center - self.center.clamp(low, high)).abs().cmple(self.reach).all()
    }

    pub(super) fn hit(&self, camera: &Camera, options: &Options, pixel: DVec2) -> Option<Hit> {
        let offset = pixel - self.center;
        let uncapped = self.opacity * (-0.5 * offset.dot(self.conic * offset)).exp();
        let alpha = uncapped.min(options.alpha_cap.into());
        (!uncapped.is_nan() && alpha >= options.alpha_threshold.into()).then(|| {
            let ray = camera.ray(pixel);
            let depth = ray.dot(self.adjugate * self.mean) / ray.dot(self.adjugate * ray);
            Hit { depth: depth.max(0.0), alpha, color: self.color }
        })
    }
}
