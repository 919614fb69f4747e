//! The views over which a scene is pruned, and over which the damage is measured.

use std::f64::consts::TAU;

use glam::{DMat3, DQuat, DVec3};

use super::first_view::first_view;
use super::inside;
use super::sample::{SURROUNDINGS, Sample};
use crate::{Camera, Result, Scene};

/// Cameras that see much of a scene, each no wider than a limit.
#[derive(Clone, Copy)]
pub(crate) struct ViewSet {
    /// The most that are taken from a dataset, and how many are made up without one.
    of_dataset: usize,
    pub(crate) count: usize,
    pub(crate) width: u32,
    /// Moves each of a dataset's views by this fraction of the way to its nearest other camera. Measured from where it
    /// was pruned, a scene would seem to have lost almost nothing.
    shift: f64,
    /// Where the spiral of made-up views starts, in turns, for the same reason.
    first_turn: f64,
}

impl ViewSet {
    pub(crate) const PRUNING: Self = Self { of_dataset: 512, count: 48, width: 960, shift: 0.0, first_turn: 0.0 };
    pub(crate) const MEASURING: Self = Self { of_dataset: 12, count: 12, width: 640, shift: 0.4, first_turn: 0.13 };

    /// An even sample of the dataset's cameras or, without any, views of its own.
    pub(crate) fn cameras(self, dataset: &[Camera], scene: &Scene, up: DVec3) -> Result<Vec<Camera>> {
        if dataset.is_empty() {
            return self.own_views(scene, up);
        }
        let count = dataset.len().min(self.of_dataset);
        let sample = (0..count).map(|number| self.shifted(dataset, number * dataset.len() / count));
        Ok(sample
            .map(|camera| if camera.width > self.width { camera.with_width(self.width) } else { camera })
            .collect())
    }

    fn shifted(self, dataset: &[Camera], index: usize) -> Camera {
        let own = &dataset[index];
        if self.shift == 0.0 {
            return own.clone();
        }
        let pose = |camera: &Camera| (camera.position, camera.world_from_camera);
        let distance = |other: &usize| dataset[*other].position.distance(own.position);
        let others = (0..dataset.len()).filter(|&other| pose(&dataset[other]) != pose(own));
        let Some(nearest) = others.min_by(|a, b| distance(a).total_cmp(&distance(b))) else { return own.clone() };
        let name = format!("between cameras {index} and {nearest}");
        Camera { name, ..on_the_way(own, &dataset[nearest], self.shift) }
    }

    /// On a spiral: from around an object, or from the middle of a room to all of its sides.
    fn own_views(self, scene: &Scene, up: DVec3) -> Result<Vec<Camera>> {
        const GOLDEN_TURN: f64 = 0.381_966;
        let (size, sample, up) = ([self.width, self.width * 3 / 4], Sample::of(scene), up.normalize());
        let lens = Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::Y, Camera::DEFAULT_FOV, size)?;
        let (first, (across, along)) = (first_view(scene, up, lens)?, up.any_orthonormal_pair());
        let (center, offset) = (sample.extent.center, first.position - sample.extent.center);
        let is_room = inside::is_interior(&sample.within(SURROUNDINGS), up);
        let direction = |turns: f64, height: f64| {
            let (sin, cos) = (TAU * turns).sin_cos();
            (cos * across + sin * along) * (1.0 - height * height).sqrt() + height * up
        };
        let view = |number: usize| {
            let (turns, fraction) =
                (self.first_turn + GOLDEN_TURN * number as f64, (number as f64 + 0.5) / self.count as f64);
            let (eye, forward) = match is_room {
                true => {
                    let step = 0.3 * sample.extent.radius * direction(3.0 * turns, 0.0);
                    (center + offset.project_onto_normalized(up) + step, direction(turns, 1.5 * fraction - 0.8))
                }
                false => {
                    let outwards = direction(turns, 1.35 * fraction - 0.4);
                    (center + offset.length() * outwards, -outwards)
                }
            };
            Ok(Camera { position: eye, ..Camera::look_at(DVec3::ZERO, forward, up, Camera::DEFAULT_FOV, size)? })
        };
        (0..self.count).map(view).collect()
    }
}

/// By a screw motion, so that a view between two that face an object stays as far from it.
fn on_the_way(from: &Camera, to: &Camera, fraction: f64) -> Camera {
    let turn = DQuat::from_mat3(&(to.world_from_camera * from.world_from_camera.transpose())).normalize();
    let (axis, angle) = if turn.w < 0.0 { -turn } else { turn }.to_axis_angle();
    let turned = |fraction: f64| DMat3::from_axis_angle(axis, fraction * angle);
    let chord = if angle > 0.0 { (fraction * angle / 2.0).sin() / (angle / 2.0).sin() } else { fraction };
    let step = to.position - from.position;
    let along = step.project_onto_normalized(axis);
    let position = from.position + fraction * along + turned((fraction - 1.0) / 2.0) * (chord * (step - along));
    Camera { position, world_from_camera: turned(fraction) * from.world_from_camera, ..from.clone() }
}
