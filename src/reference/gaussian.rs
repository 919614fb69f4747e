//! One Gaussian at one pixel, by either footprint.

use glam::{DMat2, DMat3, DVec2, DVec3, Vec3};

use super::order::Hit;
use super::primitive::{Cone, Primitive, Ray, RayBounds, color_of, facing, hit_alpha, to_camera};
use crate::options::Resolved;
use crate::{Camera, Scene, Splat};

/// The Jacobian is evaluated no farther outside the image than this fraction of its size.
const JACOBIAN_MARGIN: f64 = 0.15;
/// Under the screen footprint, no hit is more standard deviations behind the centre than this.
const MAX_DEPTH_SIGMAS: f64 = 4.0;

/// What the footprints share.
///
/// Matrices are in the splat's local axes and adjugates replace inverses, so that flat and thin splats keep their
/// precision.
struct Gaussian {
    /// In camera space.
    center: DVec3,
    local_from_camera: DMat3,
    /// Along its local axes, without the filter.
    variances: DVec3,
    /// The covariance with the filter.
    filtered: DMat3,
    adjugate: DMat3,
    color: DVec3,
    normal: DVec3,
    file_index: u32,
}

impl Gaussian {
    /// `None` for a splat that is too near.
    fn new(scene: &Scene, index: usize, camera: &Camera, options: &Resolved) -> Option<Self> {
        let splat = &scene.splats()[index];
        let center = to_camera(camera, splat.position);
        // The filter adds the variance of a pixel along these two vectors.
        let (depth, pixel_sides) = if camera.lens.is_planar() {
            (center.z, [DVec3::X / camera.focal.x, DVec3::Y / camera.focal.y])
        } else {
            let across: [DVec3; 2] = center.try_normalize()?.any_orthonormal_pair().into();
            (center.length(), across.map(|side| side / camera.mean_focal()))
        };
        if depth < options.near.into() {
            return None;
        }
        let rotation = splat.axes();
        let local_from_camera = (camera.world_from_camera.transpose() * rotation).inverse();
        let variances = splat.scale.max(Vec3::splat(Splat::MIN_SCALE)).as_dvec3().powf(2.0);
        let [a, b] = pixel_sides.map(|side| local_from_camera * side * shrinking(camera, depth));
        let sides = DMat3::from_cols(a, b, DVec3::ZERO);
        let filtered = DMat3::from_diagonal(variances) + f64::from(options.filter) * sides * sides.transpose();
        Some(Self {
            center,
            local_from_camera,
            variances,
            filtered,
            adjugate: adjugate(filtered),
            color: color_of(scene, index, camera, options),
            normal: facing(camera, splat.position, rotation.col(variances.min_position())),
            file_index: splat.file_index(),
        })
    }

    /// Where the density peaks along a ray's line. It may be behind the camera.
    fn peak(&self, ray: &Ray) -> f64 {
        let [mean, direction] = [self.center - ray.origin, ray.direction].map(|it| self.local_from_camera * it);
        direction.dot(self.adjugate * mean) / direction.dot(self.adjugate * direction)
    }

    /// The same, but clamped to its maximum for rays so far from the centre that the peak would move nearer again.
    fn clamped_peak(&self, ray: &Ray) -> f64 {
        let (mean, local_direction) = (self.local_from_camera * self.center, self.local_from_camera * ray.direction);
        let normal = mean.cross(local_direction);
        // With A = dᵀΣ⁻¹d, B = dᵀΣ⁻¹μ and M = μᵀΣ⁻¹μ, this is √(A·M − B²) times the determinant.
        let aside = (self.filtered.determinant() * normal.dot(self.filtered * normal)).max(0.0).sqrt();
        let towards = self.adjugate * mean;
        if local_direction.dot(towards) < aside { mean.dot(towards) / (2.0 * aside) } else { self.peak(ray) }
    }

    fn hit(&self, alpha: f64, depth: f64) -> Hit {
        Hit { depth, alpha, color: self.color, normal: self.normal, file_index: self.file_index }
    }
}

/// The factor by which the lens shrinks what lies at this depth.
fn shrinking(camera: &Camera, depth: f64) -> f64 {
    if camera.is_orthographic() { 1.0 } else { depth }
}

/// The inverse of a symmetric matrix, times its determinant.
fn adjugate(DMat3 { x_axis: x, y_axis: y, z_axis: z }: DMat3) -> DMat3 {
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
}

/// A splat's opacity, given the squared ratio of its footprint's area without the filter to that with it.
fn opacity_of(splat: &Splat, squared_ratio: f64, options: &Resolved) -> f64 {
    f64::from(splat.opacity) * if options.antialiased { squared_ratio.max(0.0).sqrt() } else { 1.0 }
}

/// The squared distance, in standard deviations, at which alpha falls to the threshold.
pub(super) fn squared_cutoff(opacity: f64, options: &Resolved) -> f64 {
    2.0 * (opacity / f64::from(options.alpha_threshold)).ln().max(0.0)
}

/// A Gaussian flattened to an ellipse in the image of a pinhole or an orthographic camera.
pub(super) struct ScreenGaussian {
    position: DVec2,
    /// Half the size of a box around every hit.
    half_extent: DVec2,
    conic: DMat2,
    max_depth: f64,
    is_orthographic: bool,
    opacity: f64,
    gaussian: Gaussian,
}

impl Primitive for ScreenGaussian {
    fn new(scene: &Scene, index: usize, camera: &Camera, options: &Resolved) -> Option<Self> {
        let gaussian = Gaussian::new(scene, index, camera, options)?;
        let position = camera.project(gaussian.center)?;
        let clamped = position.clamp(-JACOBIAN_MARGIN * camera.size(), (1.0 + JACOBIAN_MARGIN) * camera.size());
        let (slant, zoom) = (camera.ray(clamped)?, camera.focal / shrinking(camera, gaussian.center.z));
        let jacobian = [DVec3::new(1.0, 0.0, -slant.x) * zoom.x, DVec3::new(0.0, 1.0, -slant.y) * zoom.y];
        let rows = jacobian.map(|row| gaussian.local_from_camera.inverse().transpose() * row);
        let projected = DMat2::from_cols_array_2d(&rows.map(|a| rows.map(|b| a.dot(gaussian.variances * b))));
        let footprint = projected + f64::from(options.filter) * DMat2::IDENTITY;

        let opacity = opacity_of(&scene.splats()[index], projected.determinant() / footprint.determinant(), options);
        let variances = DVec2::new(footprint.x_axis.x, footprint.y_axis.y);
        let half_extent = (squared_cutoff(opacity, options) * variances).map(f64::sqrt) + 1.0;
        let ahead = gaussian.local_from_camera.inverse().transpose() * DVec3::Z;
        let max_depth = gaussian.center.z + MAX_DEPTH_SIGMAS * ahead.dot(gaussian.variances * ahead).sqrt();
        let (conic, is_orthographic) = (footprint.inverse(), camera.is_orthographic());
        Some(Self { position, half_extent, conic, max_depth, is_orthographic, opacity, gaussian })
    }

    fn may_hit(&self, bounds: &RayBounds) -> bool {
        (self.position - self.position.clamp(bounds.low, bounds.high)).abs().cmple(self.half_extent).all()
    }

    fn hit(&self, ray: &Ray, options: &Resolved) -> Option<Hit> {
        let offset = ray.position - self.position;
        let alpha = hit_alpha(self.opacity * (-0.5 * offset.dot(self.conic * offset)).exp(), options)?;
        let depth = match self.is_orthographic {
            true => self.gaussian.peak(ray).max(options.near.into()),
            false => self.gaussian.clamped_peak(ray),
        };
        Some(self.gaussian.hit(alpha, depth.min(self.max_depth)))
    }
}

/// A Gaussian that is evaluated where its density peaks along each ray.
pub(super) struct RayGaussian {
    cone: Cone,
    opacity: f64,
    gaussian: Gaussian,
}

impl Primitive for RayGaussian {
    fn new(scene: &Scene, index: usize, camera: &Camera, options: &Resolved) -> Option<Self> {
        let gaussian = Gaussian::new(scene, index, camera, options)?;
        let (mean, filtered) = (gaussian.local_from_camera * gaussian.center, gaussian.filtered);
        // Up to a common factor, the determinant of a covariance that is projected along the line of sight.
        let squared_area = |covariance| mean.dot(adjugate(covariance) * mean);
        let squared_ratio = squared_area(DMat3::from_diagonal(gaussian.variances)) / squared_area(filtered);
        let opacity = opacity_of(&scene.splats()[index], squared_ratio, options);

        let squared_cutoff = squared_cutoff(opacity, options);
        let contains_camera = squared_area(filtered) <= squared_cutoff * filtered.determinant();
        // The trace is at least the largest variance. The margin allows for a slightly non-orthonormal camera rotation.
        let trace = filtered.x_axis.x + filtered.y_axis.y + filtered.z_axis.z;
        let cone = Cone::around_ball(camera, gaussian.center, 1.02 * (squared_cutoff * trace).sqrt());
        (!contains_camera).then_some(Self { cone, opacity, gaussian })
    }

    fn may_hit(&self, bounds: &RayBounds) -> bool {
        self.cone.overlaps(&bounds.cone)
    }

    fn hit(&self, ray: &Ray, options: &Resolved) -> Option<Hit> {
        let Gaussian { center, local_from_camera, filtered, adjugate, .. } = self.gaussian;
        let direction = local_from_camera * ray.direction;
        // This is (μ − t·d)ᵀΣ⁻¹(μ − t·d) at the peak, without the inverse.
        let normal = (local_from_camera * center).cross(direction);
        let squared_distance = normal.dot(filtered * normal) / direction.dot(adjugate * direction);
        let alpha = hit_alpha(self.opacity * (-0.5 * squared_distance).exp(), options)?;
        Some(self.gaussian.hit(alpha, self.gaussian.peak(ray))).filter(|hit| hit.depth > 0.0)
    }
}
