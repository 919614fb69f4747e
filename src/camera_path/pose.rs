//! Where a camera is, which way it faces, and how far it is zoomed in.

use glam::{DMat3, DVec2, DVec3};

use crate::{Camera, Lens};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pose {
    pub position: DVec3,
    pub world_from_camera: DMat3,
    /// The focal length over the picture's height, which means the same at any size. It is 1 over an orthographic span.
    pub zoom: f64,
}

impl Pose {
    pub(crate) fn of(camera: &Camera) -> Self {
        let Camera { position, world_from_camera, focal, height, .. } = *camera;
        Self { position, world_from_camera, zoom: focal.y / f64::from(height) }
    }

    /// The zoom of a vertical field of view in degrees. An equirect has none, and counts as a pinhole.
    pub(crate) fn zoom_of(lens: Lens, fov: f64) -> Option<f64> {
        let half = (0.5 * fov).to_radians();
        let zoom = 0.5 / if lens == Lens::Fisheye { half } else { half.tan() };
        (fov >= 1e-6 && (fov < 180.0 || lens == Lens::Fisheye) && zoom > 0.0).then_some(zoom)
    }

    pub(crate) fn fov(self, lens: Lens) -> f64 {
        let half_height = 0.5 / self.zoom;
        2.0 * if lens == Lens::Fisheye { half_height } else { half_height.atan() }.to_degrees()
    }

    /// A camera here, with the size and the lens of `template`.
    pub(crate) fn camera(self, template: &Camera) -> Camera {
        let Self { position, world_from_camera, zoom } = self;
        let focal = DVec2::splat(zoom * f64::from(template.height));
        Camera { position, world_from_camera, focal, ..template.clone() }
    }
}
