//! A camera's pose and lens.

mod distortion;
mod distortion_model;
mod lens;
mod projection;

use std::f64::consts::FRAC_PI_2;

use glam::{DMat3, DVec2, DVec3};

pub use self::distortion::Distortion;
pub use self::distortion_model::DistortionModel;
pub use self::lens::Lens;
use crate::error::require;
use crate::scene::Similarity;
use crate::{Error, Extent, Result};

/// A camera. Its axes are x right, y down and z forward, and pixel centres are at +0.5.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The name of the dataset image, or empty.
    pub name: String,
    /// The centre of projection, in the scene file's coordinates.
    pub position: DVec3,
    /// The rotation whose columns are the camera's right, down and forward directions.
    pub world_from_camera: DMat3,
    /// The width of the image, in pixels.
    pub width: u32,
    /// The height of the image, in pixels.
    pub height: u32,
    /// The focal lengths (fx, fy), in pixels.
    pub focal: DVec2,
    /// The principal point (cx, cy), in pixels.
    pub principal_point: DVec2,
    /// How directions are projected onto the image.
    pub lens: Lens,
    /// The distortion of a pinhole or a fisheye lens.
    pub distortion: Distortion,
}

impl Camera {
    /// The vertical field of view when none is given, in degrees.
    pub const DEFAULT_FOV: f64 = 60.0;

    /// A pinhole camera at `eye` that faces `target`, with a vertical field of view of `fov` degrees.
    ///
    /// For another lens, follow with [`with_lens`](Self::with_lens) and [`with_fov`](Self::with_fov).
    pub fn look_at(eye: DVec3, target: DVec3, up: DVec3, fov: f64, [width, height]: [u32; 2]) -> Result<Self> {
        let invalid = |cause: &str| Error::Invalid(cause.into());
        let forward = (target - eye)
            .try_normalize()
            .ok_or_else(|| invalid("the eye and the target must be two different, finite points"))?;
        let right = forward
            .cross(up)
            .try_normalize()
            .ok_or_else(|| invalid("the up direction must be finite, not zero and not along the line of sight"))?;
        let camera = Self {
            name: String::new(),
            position: eye,
            world_from_camera: DMat3::from_cols(right, forward.cross(right), forward),
            width,
            height,
            focal: DVec2::ONE,
            principal_point: 0.5 * DVec2::new(width.into(), height.into()),
            lens: Lens::Pinhole,
            distortion: Distortion::default(),
        };
        camera.with_fov(fov)
    }

    /// An upright pinhole camera that sees all of `extent` from a little above.
    pub fn framing(extent: Extent, up: DVec3, fov: f64, size: [u32; 2]) -> Result<Self> {
        const ELEVATION_DEGREES: f64 = 20.0;
        let up = up.normalize_or_zero();
        let ahead = if up.z.abs() < 0.9 { DVec3::Z } else { DVec3::Y };
        let level = ahead.reject_from_normalized(up).normalize_or_zero();
        let (sin, cos) = ELEVATION_DEGREES.to_radians().sin_cos();
        Ok(Self::look_at(DVec3::ZERO, level * cos - up * sin, up, fov, size)?.moved_to_fit(extent))
    }

    /// The same camera, moved to where `extent` lies straight ahead and just fits the picture.
    pub(crate) fn moved_to_fit(self, extent: Extent) -> Self {
        let half_angle = self.half_fov().min_element().min(FRAC_PI_2);
        Self { position: extent.center - self.forward() * 1.1 * extent.radius / half_angle.sin(), ..self }
    }

    /// The direction in which the camera looks.
    pub fn forward(&self) -> DVec3 {
        self.world_from_camera.z_axis
    }

    /// The direction towards the top of the image.
    pub fn up(&self) -> DVec3 {
        -self.world_from_camera.y_axis
    }

    /// The width and the height.
    pub(crate) fn size(&self) -> DVec2 {
        DVec2::new(self.width.into(), self.height.into())
    }

    /// The same view, scaled to an image of this width.
    #[must_use]
    pub fn with_width(&self, width: u32) -> Self {
        let scale = f64::from(width) / f64::from(self.width);
        self.scaled(scale, [width, ((f64::from(self.height) * scale).round() as u32).max(1)])
    }

    /// The same view, scaled to the new height and kept centred in the new width. An equirect is stretched.
    #[must_use]
    pub fn with_size(&self, size: [u32; 2]) -> Self {
        self.scaled(f64::from(size[1]) / f64::from(self.height), size)
    }

    /// The same view, with each pixel cut into this many across and down.
    pub(crate) fn supersampled(&self, samples: u32) -> Self {
        self.scaled(samples.into(), [self.width, self.height].map(|side| side.saturating_mul(samples)))
    }

    fn scaled(&self, scale: f64, [width, height]: [u32; 2]) -> Self {
        let middle = |width: u32, height: u32| 0.5 * DVec2::new(width.into(), height.into());
        let off_center = self.principal_point - middle(self.width, self.height);
        let principal_point = middle(width, height) + off_center * scale;
        Self { width, height, focal: self.focal * scale, principal_point, ..self.clone() }
    }

    /// The camera that takes the same picture of a scene that has been transformed.
    pub(crate) fn transformed(&self, transform: Similarity) -> Self {
        if transform.is_identity() {
            return self.clone();
        }
        Self {
            position: transform.affine().transform_point3(self.position),
            world_from_camera: transform.rotation() * self.world_from_camera,
            focal: self.focal / if self.is_orthographic() { transform.scale } else { 1.0 },
            ..self.clone()
        }
    }

    /// Loose enough for matrices that were printed with three decimals.
    pub(crate) fn is_rotation(matrix: DMat3) -> bool {
        (matrix.transpose() * matrix).abs_diff_eq(DMat3::IDENTITY, 1e-2) && matrix.determinant() > 0.0
    }

    /// Checks that a picture can be taken with this camera.
    pub fn validate(&self) -> Result<()> {
        let Self { width, height, focal, principal_point, position, world_from_camera: rotation, .. } = *self;
        require!(width > 0 && height > 0, "the image must be at least 1x1 pixels, not {width}x{height}");
        require!(
            focal.as_vec2().is_finite() && focal.as_vec2().min_element() > 0.0,
            "the focal lengths must be finite and above 0, not {:?}",
            focal.to_array()
        );
        require!(
            principal_point.as_vec2().is_finite(),
            "the principal point must be finite, not {:?}",
            principal_point.to_array()
        );
        require!(self.distortion.is_finite(), "the lens's distortion coefficients must be finite numbers");
        self.distortion.model.validate()?;
        require!(position.as_vec3().is_finite(), "the camera's position must be finite, not {:?}", position.to_array());
        require!(
            Self::is_rotation(rotation),
            "the camera's rotation must be a rotation matrix, without scaling or mirroring"
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn camera() -> Camera {
        Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::NEG_Y, 90.0, [200, 100]).unwrap()
    }

    #[test]
    fn axes_are_right_down_forward() {
        assert_eq!(camera().world_from_camera, DMat3::IDENTITY);
        assert!(camera().ray(DVec2::new(200.0, 100.0)).unwrap().abs_diff_eq(DVec3::new(2.0, 1.0, 1.0), 1e-12));
    }

    #[test]
    fn resizing_keeps_the_vertical_fov_and_the_centre() {
        let camera = Camera { principal_point: DVec2::new(110.0, 50.0), ..camera() };
        let (narrow, small) = (camera.with_size([100, 200]), camera.with_width(100));
        assert_eq!(narrow.principal_point, DVec2::new(70.0, 100.0));
        assert_eq!((small.height, small.principal_point), (50, DVec2::new(55.0, 25.0)));
        assert!((narrow.fov() - 90.0).abs() < 1e-9 && (small.fov() - 90.0).abs() < 1e-9);
    }

    #[test]
    fn framing_is_upright_and_shows_the_whole_extent() {
        let extent = Extent { center: DVec3::new(5.0, 6.0, 7.0), radius: 2.0 };
        for up in [DVec3::NEG_Y, DVec3::Z, DVec3::X] {
            let camera = Camera::framing(extent, up, 60.0, [100, 300]).unwrap();
            let to_center = extent.center - camera.position;
            assert!(camera.up().dot(up) > 0.9 && to_center.normalize().abs_diff_eq(camera.forward(), 1e-12));
            assert!((extent.radius / to_center.length()).asin().tan() * camera.focal.x < 50.0);
        }
    }

    #[test]
    fn invalid_cameras_are_refused() {
        let look = |target, up, fov| Camera::look_at(DVec3::ZERO, target, up, fov, [8, 8]).unwrap_err().to_string();
        assert!(look(DVec3::ZERO, DVec3::Y, 60.0).contains("different"));
        assert!(look(DVec3::Y, DVec3::Y, 60.0).contains("line of sight"));
        assert!(look(DVec3::Z, DVec3::Y, 180.0).contains("field of view"));
        assert!(Camera { focal: DVec2::ZERO, ..camera() }.validate().is_err());
        assert!(Camera { world_from_camera: DMat3::IDENTITY * 2.0, ..camera() }.validate().is_err());
        let distortion = Distortion { tangential: [0.0, f64::NAN], ..Distortion::default() };
        assert!(Camera { distortion, ..camera() }.validate().unwrap_err().to_string().contains("distortion"));
        assert!(camera().with_width(0).validate().is_err());
    }
}
