//! Orbiting and flying: the user's gestures in, a camera out.

use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec2, DVec3};

use crate::{Camera, Distortion, Extent, Lens};

/// The time constant for smoothing a drag or a scroll, in seconds.
const GESTURE_LAG: f64 = 0.04;
/// The same for reaching flying speed, and for stopping.
const FLIGHT_LAG: f64 = 0.08;
/// In scene radii a second.
const FLIGHT_SPEED: f64 = 0.8;
/// The camera stops this far short of looking straight up or down, where left and right would swap.
const POLE_MARGIN: f64 = 0.02;
/// In scene radii. A nearer pivot is pushed ahead, so that moving in never stalls.
const NEAREST_PIVOT: f64 = 0.02;
/// In scene radii. Moving out ends here, with the scene a dot.
const FARTHEST_PIVOT: f64 = 1e4;
pub(super) const PIVOT_FLASH_SECONDS: f64 = 0.8;

/// Movement asked for by the pointer. Drags run right and down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Gesture {
    /// Around the pivot, in radians.
    pub orbit: DVec2,
    /// Around the camera's position, in radians.
    pub look: DVec2,
    /// In heights of the picture.
    pub pan: DVec2,
    /// Each unit divides the distance to the pivot by e.
    pub approach: f64,
}

impl Gesture {
    fn plus(self, other: Self, weight: f64) -> Self {
        Self {
            orbit: self.orbit + weight * other.orbit,
            look: self.look + weight * other.look,
            pan: self.pan + weight * other.pan,
            approach: self.approach + weight * other.approach,
        }
    }

    fn size(self) -> f64 {
        self.orbit.length() + self.look.length() + self.pan.length() + self.approach.abs()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum PivotState {
    Placed,
    /// The camera has flown or turned, so the pivot no longer lies on anything.
    CarriedAlong,
    /// The surface in the middle of the view is being looked for.
    Sought,
}

/// The camera, and the motion that it has yet to finish.
#[derive(Clone, Debug)]
pub(super) struct Navigation {
    camera: Camera,
    pivot: DVec3,
    up: DVec3,
    first_up: DVec3,
    /// A flip and then this rotation take the first up to the one that was last set.
    is_flipped: bool,
    tilt: DQuat,
    extent: Extent,
    unfinished: Gesture,
    /// Right, up and forward, in units of the flying speed.
    velocity: DVec3,
    /// For how many more seconds a pivot that was just set is marked.
    pub pivot_flash: f64,
    pivot_state: PivotState,
    /// The focal length over the height that an orthographic camera goes back to.
    perspective_zoom: f64,
}

impl Navigation {
    pub(super) fn new(camera: &Camera, up: DVec3, extent: Extent) -> Self {
        let mut navigation = Self {
            camera: camera.clone(),
            pivot: extent.center,
            up: upright_for(camera, up),
            first_up: upright_for(camera, up),
            is_flipped: false,
            tilt: DQuat::IDENTITY,
            extent,
            unfinished: Gesture::default(),
            velocity: DVec3::ZERO,
            pivot_flash: 0.0,
            pivot_state: PivotState::Placed,
            perspective_zoom: 0.5 / (0.5 * Camera::DEFAULT_FOV).to_radians().tan(),
        };
        navigation.go_to(camera);
        navigation
    }

    pub(super) fn camera(&self) -> &Camera {
        &self.camera
    }

    pub(super) fn pivot(&self) -> DVec3 {
        self.pivot
    }

    pub(super) fn scene_radius(&self) -> f64 {
        self.extent.radius
    }

    pub(super) fn set_pivot(&mut self, pivot: DVec3) {
        (self.pivot, self.pivot_flash, self.pivot_state) = (pivot, PIVOT_FLASH_SECONDS, PivotState::Placed);
    }

    /// True once after each flight or turn, as that ends.
    pub(super) fn take_need_of_pivot(&mut self) -> bool {
        let is_steered = self.velocity.length() > 0.05 || self.unfinished.look.length() > 0.01;
        let is_needed = !is_steered && self.pivot_state == PivotState::CarriedAlong;
        self.pivot_state = if is_needed { PivotState::Sought } else { self.pivot_state };
        is_needed
    }

    pub(super) fn awaits_center(&self) -> bool {
        self.pivot_state == PivotState::Sought
    }

    /// Puts the pivot in the middle of the view, as far away as this surface, or else as the subject.
    pub(super) fn center_pivot(&mut self, surface: Option<DVec3>) {
        let distance = surface.map_or(self.subject_depth(), |point| point.distance(self.camera.position));
        (self.pivot, self.pivot_state) = (self.camera.position + self.camera.forward() * distance, PivotState::Placed);
    }

    fn subject_depth(&self) -> f64 {
        (self.extent.center - self.camera.position).dot(self.camera.forward()).max(0.25 * self.extent.radius)
    }

    /// How far ahead the pivot is.
    pub(super) fn pivot_depth(&self) -> f64 {
        (self.pivot - self.camera.position).dot(self.camera.forward()).max(NEAREST_PIVOT * self.extent.radius)
    }

    /// About how high the picture is at the pivot, in the scene's units.
    pub(super) fn span_at_pivot(&self) -> f64 {
        f64::from(self.camera.height) / self.camera.pixels_per_unit(self.pivot_depth())
    }

    /// Turns about the pivot to face it with this orientation.
    pub(super) fn face_pivot(&mut self, world_from_camera: DMat3) {
        let position = self.pivot - world_from_camera.z_axis * self.pivot_depth();
        (self.camera.position, self.camera.world_from_camera) = (position, world_from_camera);
        (self.unfinished, self.velocity) = Default::default();
    }

    /// Moves without turning, until the sphere just fits a view that reaches this angle from its middle. Under an
    /// orthographic lens, its tangent is how far the view reaches.
    pub(super) fn frame(&mut self, Extent { center, radius }: Extent, half_angle: f64) {
        let distance = if self.camera.is_orthographic() { 2.0 * radius } else { radius / half_angle.sin() };
        self.set_span(self.camera.span() * radius / half_angle.tan());
        self.camera.position = center - self.camera.forward() * distance;
        (self.unfinished, self.velocity) = Default::default();
        self.set_pivot(center);
    }

    /// Goes to this view, upside down if the scene is flipped.
    pub(super) fn go_to(&mut self, camera: &Camera) {
        self.set_camera(camera);
        if self.is_flipped {
            self.roll_180();
        }
    }

    /// Goes to exactly this view. Unless it is upright already, its up becomes the navigation's.
    pub(super) fn go_exactly_to(&mut self, camera: &Camera) {
        if !is_upright(camera, self.up) {
            let unflipped = if std::mem::take(&mut self.is_flipped) { -self.up } else { self.up };
            self.up = upright_for(camera, unflipped);
        }
        self.set_camera(camera);
    }

    /// Puts the pivot ahead, at the depth of the subject.
    fn set_camera(&mut self, camera: &Camera) {
        self.camera = camera.clone();
        self.center_pivot(None);
        (self.unfinished, self.velocity) = Default::default();
    }

    /// Goes to a view that was framed for the first up, rotated to the present one.
    pub(super) fn go_to_rotated(&mut self, camera: &Camera) {
        self.go_to(camera);
        if self.tilt != DQuat::IDENTITY {
            self.camera = rotated(&self.camera, self.tilt, self.pivot);
        }
    }

    pub(super) fn up(&self) -> DVec3 {
        self.up
    }

    /// Sets up to this unit vector, and rotates the camera with it. Opposite to the first up, it flips later views too.
    pub(super) fn set_up(&mut self, up: DVec3) {
        if up.dot(self.up) < -0.99 {
            self.up = -self.up;
            self.roll_180();
        }
        if !up.abs_diff_eq(self.up, 1e-9) {
            self.camera = rotated(&self.camera, DQuat::from_rotation_arc(self.up, up), self.pivot);
        }
        (self.up, self.is_flipped) = (up, up.dot(self.first_up) < -0.9);
        self.tilt = DQuat::from_rotation_arc(if self.is_flipped { -self.first_up } else { self.first_up }, up);
    }

    /// Moves back and to the side, until the old position is in view.
    pub(super) fn step_outside(&mut self) {
        self.perform(Gesture { orbit: DVec2::new(0.75, 0.25), approach: -0.7, ..Gesture::default() });
    }

    /// Makes the picture this many times as high about its middle, at the same scale.
    pub(super) fn scale_height(&mut self, factor: f64) {
        let height = (f64::from(self.camera.height) * factor).round();
        self.camera.principal_point.y += 0.5 * (height - f64::from(self.camera.height));
        self.camera.height = height as u32;
    }

    fn roll_180(&mut self) {
        self.camera.world_from_camera *= DMat3::from_diagonal(DVec3::new(-1.0, -1.0, 1.0));
    }

    /// Sets the vertical field of view in degrees, if the lens can have it.
    pub(super) fn set_fov(&mut self, fov: f64) {
        if let Ok(zoomed) = self.camera.with_fov(fov) {
            self.camera = zoomed;
        }
    }

    /// Zooms an orthographic lens.
    pub(super) fn set_span(&mut self, span: f64) {
        let span = span.clamp(1e-6 * self.extent.radius, FARTHEST_PIVOT * self.extent.radius);
        if let Ok(zoomed) = self.camera.with_span(span) {
            self.camera = zoomed;
        }
    }

    /// What lies at the pivot keeps its size.
    pub(super) fn set_lens(&mut self, lens: Lens) {
        let mut depth = self.pivot_depth();
        match (self.camera.is_orthographic(), lens == Lens::Orthographic) {
            (false, true) => self.perspective_zoom = self.camera.span().recip(),
            (true, false) => {
                let new_depth = self.perspective_zoom * self.camera.span();
                self.camera.position += self.camera.forward() * (std::mem::replace(&mut depth, new_depth) - new_depth);
            }
            _ => {}
        }
        self.camera = self.camera.with_lens_at(lens, depth);
    }

    pub(super) fn set_distortion(&mut self, distortion: Distortion) {
        if distortion.is_finite() {
            self.camera.distortion = distortion;
        }
    }

    pub(super) fn is_moving(&self) -> bool {
        self.unfinished != Gesture::default() || self.velocity != DVec3::ZERO
    }

    /// Moves on by `seconds`. `thrust` is right, up and forward, in units of the flying speed.
    pub(super) fn advance(&mut self, seconds: f64, gesture: Gesture, thrust: DVec3) {
        self.pivot_flash = (self.pivot_flash - seconds).max(0.0);
        if thrust != DVec3::ZERO || gesture.look != DVec2::ZERO {
            self.pivot_state = PivotState::CarriedAlong;
        }
        let asked = self.unfinished.plus(gesture, 1.0);
        let left = Gesture::default().plus(asked, (-seconds / GESTURE_LAG).exp());
        // Motion has to end for the window to go idle.
        self.unfinished = if left.size() < 1e-4 { Gesture::default() } else { left };
        self.perform(asked.plus(self.unfinished, -1.0));

        // The exact integral of an exponential approach to `thrust`, so that the frame rate does not matter.
        let (excess, decay) = (self.velocity - thrust, (-seconds / FLIGHT_LAG).exp());
        let flown = (thrust * seconds + excess * FLIGHT_LAG * (1.0 - decay)) * FLIGHT_SPEED * self.extent.radius;
        self.velocity = thrust + excess * decay;
        if thrust == DVec3::ZERO && self.velocity.length() < 2e-3 {
            self.velocity = DVec3::ZERO;
        }
        self.shift(
            self.camera.world_from_camera.x_axis * flown.x + self.up * flown.y + self.camera.forward() * flown.z,
        );
    }

    fn perform(&mut self, Gesture { orbit, look, pan, approach }: Gesture) {
        if orbit != DVec2::ZERO {
            self.rotate(orbit, self.pivot);
        }
        if look != DVec2::ZERO {
            self.rotate(look, self.camera.position);
        }
        if pan != DVec2::ZERO {
            self.shift(self.camera.world_from_camera * -self.slide(pan * f64::from(self.camera.height)));
        }
        if approach != 0.0 && self.camera.is_orthographic() {
            self.set_span(self.camera.span() * (-approach).exp());
        } else if approach != 0.0 {
            let (direction, distance) = (self.pivot - self.camera.position).normalize_and_length();
            let target = (distance * (-approach).exp()).min(distance.max(FARTHEST_PIVOT * self.extent.radius));
            self.camera.position += direction * (distance - target);
            self.pivot = self.camera.position + direction * target.max(NEAREST_PIVOT * self.extent.radius);
        }
    }

    /// The move, in camera axes, that takes whatever lies at the pivot this many pixels across the picture.
    fn slide(&self, pixels: DVec2) -> DVec3 {
        /// In pixels.
        const STEP: f64 = 0.01;
        let camera = &self.camera;
        if camera.is_orthographic() {
            return (pixels / camera.focal).extend(0.0);
        }
        let pivot = camera.world_from_camera.transpose() * (self.pivot - camera.position);
        let through_lens = || {
            let at = camera.project(pivot)?;
            let (ray, next) = (camera.ray(at)?, camera.ray(at + STEP * pixels.normalize_or_zero())?);
            Some((next - ray) / STEP * pixels.length() * pivot.length() / ray.length())
        };
        through_lens().unwrap_or_else(|| (pixels * pivot.length() / camera.mean_focal()).extend(0.0))
    }

    fn shift(&mut self, offset: DVec3) {
        self.camera.position += offset;
        self.pivot += offset;
    }

    /// Rotates the camera and the pivot about `center`, so that the view swings right and down by `angles`.
    fn rotate(&mut self, angles: DVec2, center: DVec3) {
        let forward = self.camera.forward().normalize();
        let from_zenith = forward.angle_between(self.up);
        let (min, max) = (POLE_MARGIN.min(from_zenith), (PI - POLE_MARGIN).max(from_zenith));
        let pitch = (from_zenith + angles.y).clamp(min, max) - from_zenith;
        let right = forward.cross(self.up).normalize_or(self.camera.world_from_camera.x_axis.normalize());
        // A photograph's slight roll decays as the user rotates, instead of jumping to zero.
        let unroll = roll(&self.camera, self.up) * (1.0 - (-4.0 * angles.length()).exp());
        let rotation = DQuat::from_axis_angle(self.up, -angles.x)
            * DQuat::from_axis_angle(right, -pitch)
            * DQuat::from_axis_angle(forward, unroll);
        self.camera = rotated(&self.camera, rotation, center);
        self.pivot = center + rotation * (self.pivot - center);
    }
}

fn rotated(camera: &Camera, rotation: DQuat, center: DVec3) -> Camera {
    let orientation = rotation * DQuat::from_mat3(&camera.world_from_camera);
    Camera {
        position: center + rotation * (camera.position - center),
        world_from_camera: DMat3::from_quat(orientation.normalize()),
        ..camera.clone()
    }
}

/// `up`, unless the camera is on its side or upside down. Such a view then defines what is upright.
fn upright_for(camera: &Camera, up: DVec3) -> DVec3 {
    up.try_normalize().filter(|&up| is_upright(camera, up)).unwrap_or(camera.up().normalize())
}

fn is_upright(camera: &Camera, up: DVec3) -> bool {
    roll(camera, up).abs() < PI / 4.0
}

/// The angle about its line of sight that would make the camera upright. Near a pole it is zero.
fn roll(camera: &Camera, up: DVec3) -> f64 {
    let in_picture = DVec2::new(up.dot(camera.up()), up.dot(camera.world_from_camera.x_axis));
    if in_picture.length() < 0.5 * POLE_MARGIN { 0.0 } else { in_picture.to_angle() }
}

#[cfg(test)]
mod tests;
