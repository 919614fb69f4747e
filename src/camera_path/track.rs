//! The motion of a SuperSplat animation: an eye, a target and a field of view, each on a cubic Hermite spline.

use glam::{DMat3, DVec3};

use super::hermite::hermite;
use super::pose::Pose;

#[derive(Clone, Copy, Debug)]
pub(crate) struct TrackKey {
    /// In seconds.
    pub time: f64,
    pub eye: DVec3,
    pub target: DVec3,
    /// In degrees, across the picture's longer side.
    pub fov: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Repeat {
    Never,
    /// The keys come again after this many seconds.
    After(f64),
    /// The track is played forwards and then backwards.
    Backwards,
}

#[derive(Debug)]
pub(crate) struct Track {
    /// At least one, in ascending order of time.
    pub keys: Vec<TrackKey>,
    /// Of the way there, in seconds.
    pub duration: f64,
    pub repeat: Repeat,
    /// What the tangents are multiplied by. `None` holds each key until the next.
    pub smoothness: Option<f64>,
}

impl Track {
    pub(crate) const UP: DVec3 = DVec3::NEG_Y;

    pub(crate) fn seconds(&self) -> f64 {
        self.duration * if self.repeat == Repeat::Backwards { 2.0 } else { 1.0 }
    }

    /// `time` is a fraction of [`Self::seconds`], and `aspect` the picture's width over its height.
    pub(super) fn pose(&self, time: f64, aspect: f64) -> Pose {
        let time = (time * self.seconds()).min(2.0 * self.duration - time * self.seconds());
        let at = self.keys.partition_point(|key| key.time <= time).cast_signed() - 1;
        let four @ [_, from, to, _] = [-1, 0, 1, 2].map(|offset| self.key(at + offset));
        let (span, smoothness) = (to.time - from.time, self.smoothness.unwrap_or(0.0));
        let fraction = if span > 0.0 && self.smoothness.is_some() { (time - from.time) / span } else { 0.0 };
        let mix = |value: fn(TrackKey) -> DVec3| {
            let tangent = |before: TrackKey, after: TrackKey| {
                (value(after) - value(before)) * (smoothness * span / (after.time - before.time).max(f64::MIN_POSITIVE))
            };
            hermite([value(from), value(to)], [tangent(four[0], to), tangent(from, four[3])], fraction)
        };
        let (position, fov) = (mix(|key| key.eye), mix(|key| DVec3::splat(key.fov)).x.clamp(0.01, 179.0));
        let forward = (mix(|key| key.target) - position).normalize_or((from.target - from.eye).normalize());
        let right = forward.cross(Self::UP).normalize_or(DVec3::NEG_X);
        let world_from_camera = DMat3::from_cols(right, forward.cross(right), forward);
        Pose { position, world_from_camera, zoom: 0.5 * aspect.max(1.0) / (0.5 * fov).to_radians().tan() }
    }

    /// Beyond the ends, a loop's keys come again, and any other's first and last stay.
    fn key(&self, index: isize) -> TrackKey {
        let len = self.keys.len().cast_signed();
        let Repeat::After(period) = self.repeat else { return self.keys[index.clamp(0, len - 1) as usize] };
        let key = self.keys[index.rem_euclid(len) as usize];
        TrackKey { time: key.time + period * index.div_euclid(len) as f64, ..key }
    }
}
