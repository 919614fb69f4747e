//! One triangle at one pixel.

use glam::{DMat3, DVec2, DVec3, DVec4, Vec4};

use super::order::Hit;
use super::primitive::{Cone, Primitive, Ray, RayBounds, facing, hit_alpha, to_camera};
use crate::options::Resolved;
use crate::{Camera, Scene};

/// A triangle in camera space. Rays intersect it there, so it needs no clipping and works with every lens.
pub(super) struct CameraTriangle {
    cone: Cone,
    corners: [DVec3; 3],
    colors: [DVec4; 3],
    normal: DVec3,
    file_index: u32,
}

impl Primitive for CameraTriangle {
    fn new(scene: &Scene, index: usize, camera: &Camera, _: &Resolved) -> Option<Self> {
        let triangle = &scene.triangles()[index];
        let corners = triangle.positions.map(|position| to_camera(camera, position));
        let centroid = to_camera(camera, triangle.centroid());
        let radius = corners.iter().map(|corner| corner.distance(centroid)).fold(0.0, f64::max);
        let colors = triangle.colors.map(|color| Vec4::from(color).as_dvec4());
        let [a, b, c] = triangle.positions;
        Some(Self {
            cone: Cone::around_ball(camera, centroid, radius),
            corners,
            colors,
            normal: facing(camera, a, (b - a).cross(c - a)),
            file_index: triangle.file_index,
        })
    }

    fn may_hit(&self, bounds: &RayBounds) -> bool {
        self.cone.overlaps(&bounds.cone)
    }

    fn hit(&self, ray: &Ray, options: &Resolved) -> Option<Hit> {
        // Seen along the ray, which is then the origin. Triangles that share a corner round it alike.
        let [a, b, c] = self.corners.map(|corner| DVec2::from(ray.across.map(|axis| axis.dot(corner - ray.origin))));
        let edges = [(b, c), (c, a), (a, b)];
        if edges.map(side).iter().sum::<i32>().abs() < 3 {
            return None;
        }
        let areas = DVec3::from(edges.map(|(from, to)| from.perp_dot(to)));
        let weights = areas / areas.element_sum();
        let point = DMat3::from_cols(self.corners[0], self.corners[1], self.corners[2]) * weights;
        let depth = point.dot(ray.direction) / ray.direction.length_squared();

        let color: DVec4 = (0..3).map(|corner| weights[corner] * self.colors[corner]).sum();
        let falloff = (3.0 * weights.min_element()).powf(1.0 - f64::from(options.hardness));
        let alpha = hit_alpha(color.w * falloff, options)?;
        let hit = Hit { depth, alpha, color: color.truncate(), normal: self.normal, file_index: self.file_index };
        (depth >= options.near.into()).then_some(hit)
    }
}

/// The side of an edge on which the origin lies: 1 or −1, and exactly the opposite for the edge reversed.
///
/// An origin on the edge counts as moved by (ε, ε²), so that one of the triangles that meet there contains it.
fn side((from, to): (DVec2, DVec2)) -> i32 {
    let terms = [from.perp_dot(to), from.y - to.y, to.x - from.x];
    terms.into_iter().find(|&term| term != 0.0).map_or(0, |term| term.signum() as i32)
}
