//! Converts between points, rays and pixels for each lens.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use super::{Camera, Lens};
use crate::Result;
use crate::error::require;

impl Camera {
    /// The same camera with another lens. The focal lengths are kept; the distortion is reset if the lens changes.
    #[must_use]
    pub fn with_lens(&self, lens: Lens) -> Self {
        let distortion = if lens == self.lens { self.distortion } else { Default::default() };
        Self { lens, distortion, ..self.clone() }
    }

    /// The same, but what lies at this depth keeps its size when the lens becomes orthographic, or stops being so.
    pub(crate) fn with_lens_at(&self, lens: Lens, depth: f64) -> Self {
        let power = i32::from(self.is_orthographic()) - i32::from(lens == Lens::Orthographic);
        Self { focal: self.focal * depth.powi(power), ..self.with_lens(lens) }
    }

    pub(crate) fn is_orthographic(&self) -> bool {
        self.lens == Lens::Orthographic
    }

    /// The height of an orthographic picture, in the scene's units.
    pub fn span(&self) -> f64 {
        f64::from(self.height) / self.focal.y
    }

    /// The same orthographic camera, zoomed to this [span](Self::span). Its pixels keep their shape.
    pub fn with_span(&self, span: f64) -> Result<Self> {
        require!(self.is_orthographic(), "only an orthographic lens has a span, and this one is {}", self.lens);
        let camera = Self { focal: self.focal * (self.span() / span), ..self.clone() };
        require!(camera.validate().is_ok(), "a picture cannot span {span} units");
        Ok(camera)
    }

    /// The vertical field of view in degrees, ignoring distortion. An orthographic lens has 0.
    pub fn fov(&self) -> f64 {
        2.0 * self.half_fov().y.to_degrees()
    }

    /// The same camera, zoomed to a vertical field of view of `fov` degrees. Its pixels keep their shape.
    pub fn with_fov(&self, fov: f64) -> Result<Self> {
        require!(self.lens != Lens::Equirect, "an equirect lens sees the whole sphere, so it takes no field of view");
        require!(!self.is_orthographic(), "an orthographic lens has a span in place of a field of view");
        let half_height = if self.lens == Lens::Pinhole {
            require!(
                fov > 0.0 && fov < 180.0,
                "a pinhole's field of view must be between 0 and 180 degrees, not {fov}; a fisheye sees more"
            );
            (0.5 * fov).to_radians().tan()
        } else {
            require!(
                fov > 0.0 && fov <= 360.0,
                "a fisheye's field of view must be between 0 and 360 degrees, not {fov}"
            );
            (0.5 * fov).to_radians()
        };
        let focal = self.focal / self.focal.y * (0.5 * f64::from(self.height) / half_height);
        let camera = Self { focal, ..self.clone() };
        camera.validate()?;
        Ok(camera)
    }

    /// The pixel position of a point in camera axes, which may lie outside the image. `None` where the lens
    /// cannot see: behind a pinhole, straight behind a fisheye, and past a fold of the distortion.
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        self.project_within(point, self.radius_limit())
    }

    /// Projects world-space points. For many points it is faster than [`project`](Self::project).
    pub(crate) fn projector(&self) -> impl Fn(DVec3) -> Option<DVec2> + Sync {
        let (camera_from_world, limit) = (self.world_from_camera.transpose(), self.radius_limit());
        move |point| self.project_within(camera_from_world * (point - self.position), limit)
    }

    fn project_within(&self, point: DVec3, radius_limit: f64) -> Option<DVec2> {
        let DVec3 { x, y, z } = point.try_normalize()?;
        let ideal = match self.lens {
            Lens::Orthographic => return (z > 0.0).then(|| self.focal * point.truncate() + self.principal_point),
            Lens::Pinhole => (z > 0.0).then(|| DVec2::new(x, y) / z)?,
            Lens::Fisheye => x.hypot(y).atan2(z) * DVec2::new(x, y).normalize_or(DVec2::X),
            Lens::Equirect => {
                return Some(self.size() * (0.5 + DVec2::new(x.atan2(z) / TAU, y.atan2(x.hypot(z)) / PI)));
            }
        };
        Some(self.focal * self.distortion.apply(ideal, radius_limit)?.0 + self.principal_point)
    }

    /// The ray through a point of the image, in camera axes: with z = 1 under a pinhole lens, and of unit length
    /// under the others. `None` if no direction [projects](Self::project) to that point.
    pub fn ray(&self, pixel: DVec2) -> Option<DVec3> {
        let ideal = || self.distortion.invert((pixel - self.principal_point) / self.focal, self.radius_limit());
        match self.lens {
            Lens::Orthographic => Some(DVec3::Z),
            Lens::Pinhole => ideal().map(|ideal| ideal.extend(1.0)),
            Lens::Fisheye => ideal().map(|ideal| {
                let (sin, cos) = ideal.length().sin_cos();
                (sin * ideal.normalize_or_zero()).extend(cos)
            }),
            Lens::Equirect => {
                let angles = (pixel / self.size() - 0.5) * DVec2::new(TAU, PI);
                let [longitude, latitude] = angles.to_array().map(DVec2::from_angle);
                Some(DVec3::new(latitude.x * longitude.y, latitude.y, latitude.x * longitude.x))
            }
        }
    }

    /// Where that ray starts, in camera axes. Only an orthographic lens moves it from the camera's position.
    pub fn ray_origin(&self, pixel: DVec2) -> DVec3 {
        if self.is_orthographic() { ((pixel - self.principal_point) / self.focal).extend(0.0) } else { DVec3::ZERO }
    }

    /// The point of the scene that is seen at this pixel and depth.
    pub(crate) fn point_at(&self, pixel: DVec2, depth: f64) -> Option<DVec3> {
        Some(self.position + self.world_from_camera * (self.ray_origin(pixel) + depth * self.ray(pixel)?))
    }

    /// The direction in which the camera sees a point of the scene. It has any length.
    pub(crate) fn sight_line(&self, point: DVec3) -> DVec3 {
        if self.is_orthographic() { self.forward() } else { point - self.position }
    }

    /// About how many pixels a unit of the scene takes at this distance.
    pub(crate) fn pixels_per_unit(&self, distance: f64) -> f64 {
        self.mean_focal() / if self.is_orthographic() { 1.0 } else { distance }
    }

    /// Whether this is a pinhole lens without distortion.
    pub(crate) fn is_plain_pinhole(&self) -> bool {
        self.lens == Lens::Pinhole && self.distortion.is_none()
    }

    pub(crate) fn is_distorted(&self) -> bool {
        self.lens.has_fov() && !self.distortion.is_none()
    }

    /// The radius, before distortion and in units of the focal length, at which a pinhole's or a fisheye's rays end.
    pub(crate) fn radius_limit(&self) -> f64 {
        match self.lens {
            Lens::Orthographic => f64::INFINITY,
            Lens::Fisheye => self.distortion.fold_radius().min(PI),
            _ => self.distortion.fold_radius(),
        }
    }

    /// A radius like [`radius_limit`](Self::radius_limit) that no ray of the image reaches.
    pub(crate) fn max_radius(&self) -> f64 {
        // Radial distortion puts the widest ray in a corner. The other terms are small and smooth.
        const STEPS: u32 = 4;
        const MARGIN: f64 = 1.1;
        // Its ninth power, the polynomial's highest, still fits in an f32.
        const MAX_DISTORTED_RADIUS: f64 = 1e3;
        let limit = self.radius_limit();
        let along = (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
        let border = along.flat_map(|at| [[at, 0.0], [at, 1.0], [0.0, at], [1.0, at]]);
        let radii = border.map(|at| {
            let point = (DVec2::from(at) * self.size() - self.principal_point) / self.focal;
            let ideal = if self.is_distorted() { self.distortion.invert(point, limit) } else { Some(point) };
            ideal.map_or(MAX_DISTORTED_RADIUS, DVec2::length)
        });
        limit.min(MARGIN * radii.fold(0.0, f64::max))
    }

    /// Pixels per radian at the optical axis. It sizes the filter for lenses other than the pinhole.
    pub(crate) fn mean_focal(&self) -> f64 {
        if self.lens == Lens::Equirect { f64::from(self.width) / TAU } else { self.focal.x.midpoint(self.focal.y) }
    }

    /// Half of the horizontal and of the vertical field of view, in radians.
    pub(crate) fn half_fov(&self) -> DVec2 {
        let half_size = 0.5 * self.size() / self.focal;
        match self.lens {
            Lens::Pinhole => half_size.map(f64::atan),
            Lens::Fisheye => half_size,
            Lens::Orthographic => DVec2::ZERO,
            Lens::Equirect => 0.5 * DVec2::new(TAU, PI),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Distortion;

    fn camera(lens: Lens) -> Camera {
        Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::NEG_Y, 90.0, [200, 100]).unwrap().with_lens(lens)
    }

    #[test]
    fn directions_project_to_known_pixels() {
        let (fisheye, equirect) = (camera(Lens::Fisheye).with_fov(360.0).unwrap(), camera(Lens::Equirect));
        for (camera, direction, pixel) in [
            (&camera(Lens::Pinhole), [1.0, -0.5, 1.0], [150.0, 25.0]),
            (&fisheye, [0.0, 0.0, 1.0], [100.0, 50.0]),
            (&fisheye, [1.0, 0.0, 0.0], [125.0, 50.0]),
            (&fisheye, [0.0, -1.0, -1.0], [100.0, 12.5]),
            (&equirect, [1.0, 0.0, 0.0], [150.0, 50.0]),
            (&equirect, [-1.0, 2f64.sqrt(), -1.0], [25.0, 75.0]),
        ] {
            let (direction, pixel) = (DVec3::from(direction), DVec2::from(pixel));
            let ray = if camera.lens == Lens::Pinhole { direction } else { direction.normalize() };
            assert!(camera.project(3.0 * direction).unwrap().abs_diff_eq(pixel, 1e-9), "{direction}");
            assert!(camera.ray(pixel).unwrap().abs_diff_eq(ray, 1e-9), "{pixel}");
        }
        assert_eq!((fisheye.ray(DVec2::new(150.1, 50.0)), fisheye.project(DVec3::NEG_Z)), (None, None));
        assert_eq!(camera(Lens::Pinhole).project(DVec3::NEG_Z), None);
    }

    #[test]
    fn every_ray_projects_back_to_its_pixel() {
        let distortion = Distortion {
            radial: [0.08, -0.01, 0.001, 1e-4],
            tangential: [0.01, -0.008],
            thin_prism: [0.006, -0.004],
            ..Distortion::default()
        };
        for &lens in Lens::ALL {
            let camera = Camera { distortion, principal_point: DVec2::new(90.0, 60.0), ..camera(lens) };
            for pixel in (0..20_000).step_by(7).map(|at| DVec2::new((at % 200).into(), (at / 200).into()) + 0.5) {
                let point = camera.point_at(pixel, 2.0).unwrap();
                assert!(camera.project(point).unwrap().abs_diff_eq(pixel, 1e-8), "{lens} {pixel}");
            }
        }
    }

    #[test]
    fn an_orthographic_lens_keeps_the_size_of_what_lies_at_one_depth() {
        let (pinhole, point) = (camera(Lens::Pinhole), DVec3::new(1.0, -0.5, 4.0));
        let parallel = pinhole.with_lens_at(Lens::Orthographic, 4.0);
        assert_eq!([parallel.project(point), parallel.project(point.with_z(90.0))], [pinhole.project(point); 2]);
        assert!((parallel.span() - 8.0).abs() < 1e-12 && parallel.with_lens_at(Lens::Pinhole, 4.0) == pinhole);
        assert!(
            parallel.with_fov(60.0).is_err() && parallel.with_span(0.0).is_err() && pinhole.with_span(1.0).is_err()
        );
    }

    #[test]
    fn each_lens_has_its_own_fov_range() {
        assert!((camera(Lens::Fisheye).with_fov(220.0).unwrap().with_width(50).fov() - 220.0).abs() < 1e-9);
        assert_eq!(camera(Lens::Equirect).fov(), 180.0);
        for (lens, fov, cause) in
            [(Lens::Pinhole, 180.0, "180"), (Lens::Fisheye, 361.0, "360"), (Lens::Equirect, 90.0, "whole sphere")]
        {
            assert!(camera(lens).with_fov(fov).unwrap_err().to_string().contains(cause));
        }
    }
}
