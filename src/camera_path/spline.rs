//! Smooth motion through keyframes.
//!
//! The poses lie on a chordal Catmull–Rom curve. A monotone cubic maps time to the distance along it, so the speed has
//! no jumps, and is constant if the keyframes' times follow their distances.

use std::ops::{Add, Mul, Sub};

use glam::{DMat3, DQuat, DVec3, DVec4};

use super::hermite::hermite;
use super::keyframes::Keyframes;
use super::pose::Pose;

/// The straight pieces by which a segment's length is measured.
const PIECES: usize = 64;
/// A turn of one radian takes as long as this fraction of the mean distance between keyframes, unless moving takes longer.
const TURN_LENGTH: f64 = 0.25;
/// At an even speed, the camera rests between equal keyframes for this fraction of the mean segment's time.
const PAUSE: f64 = 0.5;

/// A pose as numbers that can be mixed.
#[derive(Clone, Copy, Debug, Default)]
struct Point {
    position: DVec3,
    rotation: DVec4,
    log_zoom: f64,
}

impl Point {
    fn of(pose: Pose) -> Self {
        let rotation = DQuat::from_mat3(&pose.world_from_camera).normalize().into();
        Self { position: pose.position, rotation, log_zoom: pose.zoom.ln() }
    }

    /// The same pose, with the quaternion from which `other` is the shorter turn.
    fn near(self, other: Self) -> Self {
        Self { rotation: self.rotation * 1f64.copysign(self.rotation.dot(other.rotation)), ..self }
    }

    fn distance(self, other: Self, turn_length: f64) -> f64 {
        let radians = 2.0 * self.rotation.normalize().distance(other.rotation.normalize());
        self.position.distance(other.position).max(turn_length * radians.hypot(self.log_zoom - other.log_zoom))
    }
}

/// The slope at the middle one of three values, which are these distances apart. What stands still on one side has none.
fn slope<T>([before, at, after]: [T; 3], [behind, ahead]: [f64; 2]) -> T
where
    T: Copy + Default + PartialEq + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>,
{
    if before == at || at == after {
        return T::default();
    }
    ((at - before) * (ahead / behind) + (after - at) * (behind / ahead)) * (behind + ahead).recip()
}

/// The way from one keyframe to the next.
#[derive(Debug)]
struct Segment {
    ends: [Point; 2],
    tangents: [Point; 2],
    /// From the start to the end of each piece.
    lengths: [f32; PIECES],
}

impl Segment {
    /// `before` and `after` are the neighbouring keyframes, where the path has them.
    fn new(before: Option<Point>, [from, to]: [Point; 2], after: Option<Point>, turn_length: f64) -> Self {
        let ends @ [_, to] = [from, to.near(from)];
        let chord = from.distance(to, turn_length);
        let tangent = |three: Option<[Point; 3]>| match three {
            None => Point {
                position: to.position - from.position,
                rotation: to.rotation - from.rotation,
                log_zoom: to.log_zoom - from.log_zoom,
            },
            Some(three) => {
                let gaps = [0, 1].map(|at| three[at].distance(three[at + 1], turn_length));
                if gaps.contains(&0.0) {
                    return Point::default();
                }
                Point {
                    position: slope(three.map(|it| it.position), gaps) * chord,
                    rotation: slope(three.map(|it| it.rotation), gaps) * chord,
                    log_zoom: slope(three.map(|it| it.log_zoom), gaps) * chord,
                }
            }
        };
        let tangents =
            [before.map(|it| [it.near(from), from, to]), after.map(|it| [from, to, it.near(to)])].map(tangent);
        let mut segment = Self { ends, tangents, lengths: [0.0; PIECES] };
        let (mut last, mut length) = (from, 0.0);
        segment.lengths = std::array::from_fn(|piece| {
            let point = segment.point((piece + 1) as f64 / PIECES as f64);
            // In units of a turn, so that an f32 holds it in a scene of any size.
            length += std::mem::replace(&mut last, point).distance(point, turn_length) / turn_length;
            length as f32
        });
        segment
    }

    fn length(&self) -> f64 {
        self.lengths[PIECES - 1].into()
    }

    fn point(&self, parameter: f64) -> Point {
        let Self { ends, tangents, .. } = self;
        Point {
            position: hermite(ends.map(|it| it.position), tangents.map(|it| it.position), parameter),
            rotation: hermite(ends.map(|it| it.rotation), tangents.map(|it| it.rotation), parameter),
            log_zoom: hermite(ends.map(|it| it.log_zoom), tangents.map(|it| it.log_zoom), parameter),
        }
    }

    fn parameter_at(&self, length: f64) -> f64 {
        let piece = self.lengths.partition_point(|&end| f64::from(end) < length).min(PIECES - 1);
        let start = piece.checked_sub(1).map_or(0.0, |before| self.lengths[before].into());
        let within = (length - start) / (f64::from(self.lengths[piece]) - start).max(f64::MIN_POSITIVE);
        (piece as f64 + within.clamp(0.0, 1.0)) / PIECES as f64
    }
}

#[derive(Debug)]
pub(super) struct Spline {
    pub keyframes: Keyframes,
    segments: Vec<Segment>,
}

impl Spline {
    pub(super) fn new(mut keyframes: Keyframes) -> Self {
        let points = Vec::from_iter(keyframes.list.iter().map(|keyframe| Point::of(keyframe.pose)));
        let (len, loops) = (points.len(), keyframes.loops);
        let count = len - usize::from(!loops);
        let travel: f64 = (0..count).map(|at| points[at].position.distance(points[(at + 1) % len].position)).sum();
        let turn_length = if travel > 0.0 { TURN_LENGTH * travel / count as f64 } else { 1.0 };
        let segment = |at: usize| {
            let before = (loops || at > 0).then(|| points[(at + len - 1) % len]);
            let after = (loops || at + 2 < len).then(|| points[(at + 2) % len]);
            Segment::new(before, [points[at], points[(at + 1) % len]], after, turn_length)
        };
        let segments = Vec::from_iter((0..count).map(segment));
        if keyframes.even_speed {
            let mean = segments.iter().map(Segment::length).sum::<f64>() / count as f64;
            let pause = if mean > 0.0 { PAUSE * mean } else { 1.0 };
            let share = |segment: &Segment| Some(segment.length()).filter(|&it| it > 1e-6 * mean).unwrap_or(pause);
            let (total, mut before) = (segments.iter().map(share).sum::<f64>().max(f64::MIN_POSITIVE), 0.0);
            for (at, keyframe) in keyframes.list.iter_mut().enumerate() {
                keyframe.time = before / total;
                before += segments.get(at).map_or(0.0, share);
            }
        }
        Self { keyframes, segments }
    }

    /// `time` is a fraction of the duration.
    pub(super) fn pose(&self, time: f64) -> Pose {
        let Keyframes { list, loops, up, .. } = &self.keyframes;
        let time = if *loops && time < list[0].time { time + 1.0 } else { time };
        let at = list.partition_point(|keyframe| keyframe.time <= time).saturating_sub(1);
        let Some(segment) = self.segments.get(at).filter(|it| it.length() > 0.0 && time > list[at].time) else {
            return list[at].pose;
        };
        let duration = self.duration_of(at);
        let tangents = [at, at + 1].map(|keyframe| self.speed_at(keyframe) * duration);
        let parameter =
            segment.parameter_at(hermite([0.0, segment.length()], tangents, (time - list[at].time) / duration));
        let Point { position, rotation, log_zoom } = segment.point(parameter);
        let mut rotation = DQuat::from_vec4(rotation).normalize();
        if let Some(up) = *up {
            let tilts = segment.ends.map(|end| (DQuat::from_vec4(end.rotation) * DVec3::X).dot(up));
            rotation = with_tilt(rotation, up, hermite(tilts, [0.0; 2], parameter));
        }
        Pose { position, world_from_camera: DMat3::from_quat(rotation), zoom: log_zoom.exp() }
    }

    fn duration_of(&self, segment: usize) -> f64 {
        let list = &self.keyframes.list;
        list.get(segment + 1).map_or(list[0].time + 1.0, |next| next.time) - list[segment].time
    }

    /// The harmonic mean of the speeds on either side, which never makes the camera run backwards.
    fn speed_at(&self, keyframe: usize) -> f64 {
        let count = self.segments.len();
        let sides = match self.keyframes.loops {
            true => [(keyframe + count - 1) % count, keyframe % count],
            false => [keyframe.saturating_sub(1), keyframe.min(count - 1)],
        };
        let [before, after] = sides.map(|at| self.segments[at].length() / self.duration_of(at));
        2.0 * before * after / (before + after).max(f64::MIN_POSITIVE)
    }
}

/// The least change to `rotation` after which its right axis has this component along `up`.
fn with_tilt(rotation: DQuat, up: DVec3, tilt: f64) -> DQuat {
    /// On its side, a camera has no horizon to keep level, so the correction fades out towards there.
    const LEVEL_UP_TO: f64 = 0.5;
    let right = rotation * DVec3::X;
    let heading = right.reject_from_normalized(up).normalize_or(right);
    let wanted = (heading * (1.0 - tilt * tilt).max(0.0).sqrt() + up * tilt).normalize_or(right);
    let strength = ((1.0 - right.dot(up).abs().max(tilt.abs())) / (1.0 - LEVEL_UP_TO)).clamp(0.0, 1.0);
    let axis = right.cross(wanted);
    DQuat::from_scaled_axis(axis.normalize_or_zero() * axis.length().atan2(right.dot(wanted)) * strength) * rotation
}
