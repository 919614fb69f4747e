//! Where a point of the tree falls in a picture, and how large things are there.

use glam::{DVec3, Mat3, Vec2, Vec3};

use crate::Camera;

pub(super) struct Viewpoint<'a> {
    /// Relative to the origin of the pages.
    eye: Vec3,
    camera_from_world: Mat3,
    focal: Vec2,
    mean_focal: f32,
    principal_point: Vec2,
    pub size: Vec2,
    is_orthographic: bool,
    /// For any lens but a plain pinhole. It takes an offset from the eye.
    project: Option<Box<dyn Fn(Vec3) -> Option<Vec2> + 'a>>,
}

pub(super) struct Projected {
    /// From where its ray starts.
    pub offset: Vec3,
    pub distance: f32,
    pub pixels_per_unit: f32,
    /// It may lie outside the picture. `None` where the lens does not see.
    pub pixel: Option<Vec2>,
}

impl<'a> Viewpoint<'a> {
    pub(super) fn new(camera: &'a Camera, origin: DVec3) -> Self {
        let projector = camera.projector();
        let project = move |offset: Vec3| Some(projector(camera.position + offset.as_dvec3())?.as_vec2());
        Self {
            eye: (camera.position - origin).as_vec3(),
            camera_from_world: camera.world_from_camera.transpose().as_mat3(),
            focal: camera.focal.as_vec2(),
            mean_focal: camera.mean_focal() as f32,
            principal_point: camera.principal_point.as_vec2(),
            size: camera.size().as_vec2(),
            is_orthographic: camera.is_orthographic(),
            project: (!camera.is_plain_pinhole()).then(|| Box::new(project) as _),
        }
    }

    pub(super) fn project(&self, point: Vec3) -> Projected {
        let offset = point - self.eye;
        let distance = offset.length();
        if let Some(project) = &self.project {
            if self.is_orthographic {
                let (forward, pixel) = (self.camera_from_world.row(2), project(offset));
                let offset = offset.project_onto_normalized(forward);
                return Projected { offset, distance: offset.length(), pixels_per_unit: self.mean_focal, pixel };
            }
            return Projected { offset, distance, pixels_per_unit: self.mean_focal / distance, pixel: project(offset) };
        }
        let local = self.camera_from_world * offset;
        let pixel = (local.z > 0.0).then(|| self.focal * local.truncate() / local.z + self.principal_point);
        // A pinhole stretches what is near its edges.
        Projected { offset, distance, pixels_per_unit: self.mean_focal / local.z.max(0.5 * distance), pixel }
    }
}
