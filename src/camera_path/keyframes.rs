//! The keyframes of a path, and the edits that the timeline makes to them.

use std::f64::consts::TAU;

use glam::{DMat3, DVec3};

use super::pose::Pose;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Keyframe {
    /// As a fraction of the path's duration.
    pub time: f64,
    pub pose: Pose,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Keyframes {
    /// At least one, in ascending order of time.
    pub list: Vec<Keyframe>,
    /// Whether the camera goes on from the last keyframe to the first.
    pub loops: bool,
    /// Whether the times follow from the distances.
    pub even_speed: bool,
    /// Between level keyframes, the horizon stays level about this unit vector.
    pub up: Option<DVec3>,
}

impl Keyframes {
    /// The least time between two keyframes that are moved together.
    const MIN_GAP: f64 = 1e-4;

    /// At an even speed.
    pub(crate) fn through(poses: impl ExactSizeIterator<Item = Pose>, loops: bool, up: Option<DVec3>) -> Self {
        let count = poses.len() as f64;
        let list = poses.zip(0..).map(|(pose, index)| Keyframe { time: f64::from(index) / count, pose }).collect();
        Self { list, loops, even_speed: true, up }
    }

    /// A full circle from `start`, about the line through `center` along `up`.
    pub(crate) fn orbit(start: Pose, center: DVec3, up: DVec3) -> Self {
        /// The curve through this many strays from the circle by under a thousandth of its radius.
        const STEPS: u32 = 16;
        let turned = |step: u32| {
            let turn = DMat3::from_axis_angle(up, TAU * f64::from(step) / f64::from(STEPS));
            let position = if step == 0 { start.position } else { center + turn * (start.position - center) };
            Pose { position, world_from_camera: turn * start.world_from_camera, ..start }
        };
        Self::through((0..STEPS).map(turned), true, Some(up))
    }

    /// Puts a keyframe after this one. The path grows by `added` times its duration, which the new one takes.
    pub(crate) fn insert_after(&mut self, index: usize, pose: Pose, added: f64) {
        self.list.insert(index + 1, Keyframe { pose, ..self.list[index] });
        for (at, keyframe) in self.list.iter_mut().enumerate() {
            keyframe.time = (keyframe.time + if at > index { added } else { 0.0 }) / (1.0 + added);
        }
    }

    /// Gives a keyframe a time of its own, which may put it past others. Returns its new index.
    pub(crate) fn retime(&mut self, index: usize, time: f64) -> usize {
        let time = time.clamp(0.0, if self.loops { 1.0 - Self::MIN_GAP } else { 1.0 });
        let is_taken = |(at, other): (usize, &Keyframe)| at != index && (other.time - time).abs() < Self::MIN_GAP;
        if self.list.iter().enumerate().any(is_taken) {
            return index;
        }
        let Keyframe { pose, .. } = self.list.remove(index);
        let index = self.list.partition_point(|other| other.time < time);
        self.list.insert(index, Keyframe { time, pose });
        self.even_speed = false;
        index
    }

    /// The two take each other's time.
    pub(crate) fn swap(&mut self, a: usize, b: usize) {
        (self.list[a].pose, self.list[b].pose) = (self.list[b].pose, self.list[a].pose);
    }

    /// A loop needs time for the way back.
    pub(crate) fn set_loops(&mut self, loops: bool) {
        let (count, last) = (self.list.len() as f64, self.list[self.list.len() - 1].time);
        if loops && !self.loops && last > (count - 1.0) / count {
            self.list.iter_mut().for_each(|keyframe| keyframe.time *= (count - 1.0) / count / last);
        }
        self.loops = loops;
    }
}
