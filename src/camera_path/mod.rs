//! A camera in motion, and the frames that it takes.

mod hermite;
mod keyframes;
mod pose;
mod spline;
#[cfg(test)]
mod tests;
mod track;

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::Arc;

use by_address::ByAddress;
use glam::{DMat3, DVec2, DVec3};

pub(crate) use self::keyframes::{Keyframe, Keyframes};
pub(crate) use self::pose::Pose;
use self::spline::Spline;
pub(crate) use self::track::{Repeat, Track, TrackKey};
use crate::error::require;
use crate::scene::Similarity;
use crate::{Camera, Lens, Result};

#[derive(Clone, Debug, PartialEq)]
enum Motion {
    Spline(ByAddress<Arc<Spline>>),
    Track(ByAddress<Arc<Track>>),
    /// A pose for each frame.
    Baked(ByAddress<Arc<[Pose]>>),
}

/// Frames are made when they are asked for, so a long path takes no more memory than a short one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CameraPath {
    motion: Motion,
    seconds: f64,
    fps: f64,
    /// Each frame has this camera's size, lens, principal point and distortion.
    pub template: Camera,
    /// Whether it has that camera's focal lengths too, in place of the path's zoom.
    pub keeps_focal: bool,
}

impl CameraPath {
    pub(crate) const DEFAULT_SECONDS: f64 = 10.0;
    pub(crate) const DEFAULT_FPS: f64 = 30.0;
    pub(crate) const DEFAULT_SIZE: [u32; 2] = [1280, 720];
    pub(crate) const SECONDS: RangeInclusive<f64> = 1e-3..=86_400.0;
    pub(crate) const FPS: RangeInclusive<f64> = 0.01..=1000.0;
    pub(crate) const MAX_FRAMES: usize = 1_000_000;
    pub(crate) const MAX_KEYFRAMES: usize = 100_000;

    fn new(motion: Motion, template: Camera) -> Self {
        Self { motion, seconds: Self::DEFAULT_SECONDS, fps: Self::DEFAULT_FPS, template, keeps_focal: false }
    }

    pub(crate) fn through(keyframes: Keyframes, template: Camera) -> Self {
        Self::new(Motion::Spline(Arc::new(Spline::new(keyframes)).into()), template)
    }

    pub(crate) fn of_track(track: Track, fps: Option<f64>) -> Result<Self> {
        let (seconds, template) = (track.seconds(), Self::plain_template(Self::DEFAULT_SIZE, Lens::Pinhole));
        Self::new(Motion::Track(Arc::new(track).into()), template).with_timing(Some(seconds), fps)
    }

    /// There must be a pose.
    pub(crate) fn baked(poses: Vec<Pose>, template: Camera) -> Self {
        let seconds = poses.len() as f64 / Self::DEFAULT_FPS;
        Self { seconds, ..Self::new(Motion::Baked(ByAddress(poses.into())), template) }
    }

    /// One frame, which is this camera.
    pub(crate) fn still(camera: &Camera) -> Self {
        Self { keeps_focal: true, ..Self::baked(vec![Pose::of(camera)], camera.clone()) }
    }

    /// A full circle from `start`, with its lens.
    pub(crate) fn orbit(start: &Camera, center: DVec3, up: DVec3) -> Self {
        Self { keeps_focal: true, ..Self::through(Keyframes::orbit(Pose::of(start), center, up), start.clone()) }
    }

    /// Through the cameras in their order, with the lens of the first.
    pub(crate) fn tour(cameras: &[Camera], up: DVec3) -> Result<Self> {
        require!(!cameras.is_empty(), "a tour needs the dataset's cameras, and none were found beside the scene");
        let zoom = Pose::of(&cameras[0]).zoom;
        let poses = cameras.iter().map(|camera| Pose { zoom, ..Pose::of(camera) });
        Ok(Self { keeps_focal: true, ..Self::through(Keyframes::through(poses, false, Some(up)), cameras[0].clone()) })
    }

    pub(crate) fn plain_template([width, height]: [u32; 2], lens: Lens) -> Camera {
        Camera {
            name: String::new(),
            position: DVec3::ZERO,
            world_from_camera: DMat3::IDENTITY,
            width,
            height,
            focal: DVec2::splat(height.into()),
            principal_point: 0.5 * DVec2::new(width.into(), height.into()),
            lens,
            distortion: Default::default(),
        }
    }

    /// The same motion, stretched to this length or at this rate. A baked path keeps its frames, so its rate decides.
    pub(crate) fn with_timing(&self, seconds: Option<f64>, fps: Option<f64>) -> Result<Self> {
        let (seconds, fps) = match (&self.motion, seconds, fps) {
            (Motion::Baked(poses), Some(seconds), None) => (seconds, poses.len() as f64 / seconds),
            (Motion::Baked(poses), _, Some(fps)) => (poses.len() as f64 / fps, fps),
            _ => (seconds.unwrap_or(self.seconds), fps.unwrap_or(self.fps)),
        };
        let [(slowest, fastest), (shortest, longest)] = [Self::FPS, Self::SECONDS].map(RangeInclusive::into_inner);
        require!(Self::FPS.contains(&fps), "the frame rate must be from {slowest} to {fastest}, not {fps}");
        require!(Self::SECONDS.contains(&seconds), "a path lasts from {shortest} to {longest} seconds, not {seconds}");
        let path = Self { seconds, fps, ..self.clone() };
        require!(
            path.len() <= Self::MAX_FRAMES,
            "{seconds} seconds at {fps} frames a second are more than the limit of {} frames",
            Self::MAX_FRAMES
        );
        Ok(path)
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.seconds
    }

    pub(crate) fn fps(&self) -> f64 {
        self.fps
    }

    pub(crate) fn size(&self) -> [u32; 2] {
        [self.template.width, self.template.height]
    }

    pub(crate) fn is_baked(&self) -> bool {
        matches!(self.motion, Motion::Baked(_))
    }

    pub(crate) fn loops(&self) -> bool {
        match &self.motion {
            Motion::Spline(spline) => spline.keyframes.loops,
            Motion::Track(track) => track.repeat != Repeat::Never,
            Motion::Baked(_) => false,
        }
    }

    /// The number of frames, which is at least 1.
    pub(crate) fn len(&self) -> usize {
        ((self.seconds * self.fps).round() as usize).max(1)
    }

    /// The steps from frame 0 to the path's end. An open path's last frame is its end, and a loop's is a step before it.
    fn steps(&self) -> f64 {
        let shows_end = !self.loops() && !matches!(self.motion, Motion::Track(_));
        (self.len() - usize::from(shows_end)).max(1) as f64
    }

    /// As a fraction of the duration.
    pub(crate) fn time_of(&self, frame: usize) -> f64 {
        frame as f64 / self.steps()
    }

    pub(crate) fn frame_at(&self, time: f64) -> usize {
        ((time * self.steps()).round() as usize).min(self.len() - 1)
    }

    pub(crate) fn pose(&self, time: f64) -> Pose {
        let pose = match &self.motion {
            Motion::Spline(spline) => spline.pose(time),
            Motion::Track(track) => track.pose(time, self.template.size().x / self.template.size().y),
            Motion::Baked(poses) => poses[self.frame_at(time)],
        };
        if self.keeps_focal { Pose { zoom: Pose::of(&self.template).zoom, ..pose } } else { pose }
    }

    pub(crate) fn camera(&self, pose: Pose) -> Camera {
        let camera = pose.camera(&self.template);
        if self.keeps_focal { Camera { focal: self.template.focal, ..camera } } else { camera }
    }

    /// It is named after its number, with enough zeros to sort by name.
    pub(crate) fn frame(&self, index: usize) -> Camera {
        let digits = (self.len() - 1).to_string().len().max(5);
        Camera { name: format!("{index:0digits$}"), ..self.camera(self.pose(self.time_of(index))) }
    }

    pub(crate) fn frames(&self) -> impl ExactSizeIterator<Item = Camera> {
        (0..self.len()).map(|index| self.frame(index))
    }

    /// Its own or, for another tool's path, keyframes that come close to it.
    pub(crate) fn keyframes(&self) -> Cow<'_, Keyframes> {
        const PER_SECOND: f64 = 2.0;
        const MAX_SAMPLES: f64 = 1000.0;
        let (mut times, up): (Vec<f64>, _) = match &self.motion {
            Motion::Spline(spline) => return Cow::Borrowed(&spline.keyframes),
            Motion::Track(track) => {
                let there = track.keys.iter().map(|key| (key.time / track.seconds()).clamp(0.0, 1.0));
                let back = there.clone().rev().map(|time| 1.0 - time).filter(|_| track.repeat == Repeat::Backwards);
                (there.chain(back).collect(), Some(Track::UP))
            }
            Motion::Baked(poses) => {
                let steps = (PER_SECOND * self.seconds).ceil().min(MAX_SAMPLES).min(poses.len() as f64) as u32;
                let frames = (0..=steps).map(|step| self.frame_at(f64::from(step) / f64::from(steps)));
                (frames.map(|frame| self.time_of(frame)).collect(), None)
            }
        };
        times.dedup_by(|later, earlier| later <= earlier);
        let list = times.into_iter().map(|time| Keyframe { time, pose: self.pose(time) }).collect();
        let mut keyframes = Keyframes { list, loops: false, even_speed: false, up };
        if self.loops() && keyframes.list.len() > 1 {
            keyframes.list.pop_if(|last| last.time >= 1.0);
        }
        keyframes.loops = self.loops();
        Cow::Owned(keyframes)
    }

    /// The same flight through a scene that has been transformed.
    pub(crate) fn transformed(&self, transform: Similarity) -> Self {
        self.edited(|keyframes| {
            keyframes.up = keyframes.up.map(|up| transform.rotation() * up);
            for keyframe in &mut keyframes.list {
                keyframe.pose = Pose::of(&self.camera(keyframe.pose).transformed(transform));
            }
        })
    }

    /// The same motion with this camera's lens. What lies at `depth` keeps its size.
    pub(crate) fn with_lens_of(&self, camera: &Camera, depth: f64) -> Self {
        let factor = self.template.with_lens_at(camera.lens, depth).focal.y / self.template.focal.y;
        let mut path = match factor {
            1.0 => self.clone(),
            _ => self.edited(|keyframes| keyframes.list.iter_mut().for_each(|keyframe| keyframe.pose.zoom *= factor)),
        };
        (path.template.lens, path.template.distortion) = (camera.lens, camera.distortion);
        path
    }

    /// The path that a file of ours can hold, with `change` made to its keyframes.
    pub(crate) fn edited(&self, change: impl FnOnce(&mut Keyframes)) -> Self {
        let mut keyframes = self.keyframes().into_owned();
        if self.keeps_focal {
            keyframes.list.iter_mut().for_each(|keyframe| keyframe.pose.zoom = Pose::of(&self.template).zoom);
        }
        change(&mut keyframes);
        let template =
            Camera { distortion: self.template.distortion, ..Self::plain_template(self.size(), self.template.lens) };
        Self { seconds: self.seconds, fps: self.fps, ..Self::through(keyframes, template) }
    }
}
