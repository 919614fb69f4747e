//! SuperSplat's animations: the tracks of its viewer's `settings.json`, and the timeline of a project.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glam::DVec3;
use serde::Deserialize;

use crate::camera_path::{CameraPath, Repeat, Track, TrackKey};
use crate::io::limits::read_up_to;
use crate::io::zip_file::open_zip;
use crate::io::{json, printable};

const DEFAULT_FOV: f64 = 60.0;
const MAX_DOCUMENT_BYTES: u64 = 64 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    anim_tracks: Vec<AnimTrack>,
    #[serde(default)]
    camera: SavedCamera,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SavedCamera {
    fov: Option<f64>,
    anim_track: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AnimTrack {
    name: Option<String>,
    duration: f64,
    /// Without it, times are seconds.
    frame_rate: Option<f64>,
    loop_mode: Option<String>,
    interpolation: Option<String>,
    smoothness: Option<f64>,
    keyframes: SavedKeyframes,
}

#[derive(Deserialize)]
struct SavedKeyframes {
    times: Vec<f64>,
    values: Values,
}

#[derive(Deserialize)]
struct Values {
    position: Vec<f64>,
    target: Vec<f64>,
    fov: Option<Vec<f64>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    pose_sets: Vec<PoseSet>,
    timeline: Timeline,
    #[serde(default)]
    camera: SavedCamera,
}

#[derive(Deserialize)]
struct PoseSet {
    poses: Vec<SavedPose>,
}

#[derive(Deserialize)]
struct SavedPose {
    frame: f64,
    position: [f64; 3],
    target: [f64; 3],
    fov: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Timeline {
    frames: f64,
    frame_rate: f64,
    smoothness: Option<f64>,
    #[serde(rename = "loop")]
    loops: Option<bool>,
}

pub(super) fn parse_settings(bytes: &[u8]) -> Result<(CameraPath, Option<String>)> {
    let Settings { anim_tracks: mut tracks, camera } = json::parse(bytes, "SuperSplat's settings")?;
    ensure!(!tracks.is_empty(), "these settings have no animation track; export them from SuperSplat with one");
    let track =
        tracks.remove(tracks.iter().position(|it| it.name.is_some() && it.name == camera.anim_track).unwrap_or(0));
    let name = printable(track.name.as_deref().unwrap_or_default());
    let warning = (!tracks.is_empty()).then(|| format!("of {} tracks, {name:?} is used", tracks.len() + 1));
    Ok((track.into_path(camera.fov).with_context(|| format!("track {name:?}"))?, warning))
}

pub(super) fn read_project(file: &Path) -> Result<(CameraPath, Option<String>)> {
    let mut archive = open_zip(file)?;
    let document = archive.by_name("document.json").ok().context("this project has no document.json")?;
    parse_document(&read_up_to(document, MAX_DOCUMENT_BYTES)?)
}

pub(super) fn parse_document(bytes: &[u8]) -> Result<(CameraPath, Option<String>)> {
    let Document { pose_sets, timeline, camera } = json::parse(bytes, "a SuperSplat project")?;
    let mut poses = pose_sets.into_iter().next().map(|set| set.poses).unwrap_or_default();
    // The editor keeps keys in the order that they were made, and those that a shorter timeline has cut off.
    poses.retain(|pose| pose.frame < timeline.frames);
    poses.sort_by(|a, b| a.frame.total_cmp(&b.frame));
    let values = Values {
        position: poses.iter().flat_map(|pose| pose.position).collect(),
        target: poses.iter().flat_map(|pose| pose.target).collect(),
        fov: Some(poses.iter().map(|pose| pose.fov.or(camera.fov).unwrap_or(DEFAULT_FOV)).collect()),
    };
    let track = AnimTrack {
        name: None,
        duration: timeline.frames / timeline.frame_rate,
        frame_rate: Some(timeline.frame_rate),
        loop_mode: timeline.loops.unwrap_or(true).then(|| "repeat".into()),
        interpolation: None,
        smoothness: timeline.smoothness,
        keyframes: SavedKeyframes { times: poses.iter().map(|pose| pose.frame).collect(), values },
    };
    Ok((track.into_path(None)?, None))
}

impl AnimTrack {
    fn into_path(self, default_fov: Option<f64>) -> Result<CameraPath> {
        let (rate, duration) = (self.frame_rate.unwrap_or(1.0), self.duration);
        ensure!(rate > 0.0 && duration > 0.0, "its duration and its frame rate must be above 0");
        let keys = self.keyframes.into_keys(rate, default_fov.unwrap_or(DEFAULT_FOV))?;
        let (first, last) = (keys[0].time, keys[keys.len() - 1].time);
        let word = |text: Option<String>| text.unwrap_or_default().trim().to_lowercase();
        let repeat = match word(self.loop_mode).as_str() {
            "" | "none" => Repeat::Never,
            // A last key at the very end gets a second to return in.
            "repeat" if last >= duration => Repeat::After(last + 1.0),
            "repeat" => Repeat::After(duration),
            "pingpong" => Repeat::Backwards,
            other => bail!("its loopMode is {other:.30?}, not none, repeat or pingpong"),
        };
        let smoothness = match word(self.interpolation).as_str() {
            "" | "spline" => Some(self.smoothness.unwrap_or(0.0)),
            "step" => None,
            other => bail!("its interpolation is {other:.30?}, not spline or step"),
        };
        ensure!(first >= 0.0, "its first keyframe comes before frame 0");
        ensure!(smoothness.is_none_or(|it| it.abs() <= 100.0), "its smoothness must be about 0 to 1");
        Ok(CameraPath::of_track(Track { keys, duration, repeat, smoothness }, self.frame_rate)?)
    }
}

impl SavedKeyframes {
    fn into_keys(self, rate: f64, default_fov: f64) -> Result<Vec<TrackKey>> {
        let (times, Values { position, target, fov }, limit) = (self.times, self.values, CameraPath::MAX_KEYFRAMES);
        let (count, fov) = (times.len(), fov.unwrap_or_else(|| vec![default_fov; times.len()]));
        ensure!((1..=limit).contains(&count), "a path has from 1 to {limit} keyframes, and this has {count}");
        for (name, len, each) in [("position", position.len(), 3), ("target", target.len(), 3), ("fov", fov.len(), 1)] {
            ensure!(len == each * count, "its {count} times need {} numbers in {name}, which has {len}", each * count);
        }
        let key = |index: usize| {
            // SuperSplat shows a file turned half way about z.
            let [eye, target] =
                [&position, &target].map(|it| DVec3::from_slice(&it[3 * index..]) * DVec3::new(-1.0, -1.0, 1.0));
            ensure!(index == 0 || times[index - 1] < times[index], "its time is not after the last one's");
            ensure!(eye.as_vec3().is_finite() && target.as_vec3().is_finite(), "it is too far out");
            ensure!((target - eye).try_normalize().is_some(), "its position and its target are one point");
            ensure!(fov[index] > 0.0 && fov[index] < 180.0, "its fov must be between 0 and 180 degrees");
            Ok(TrackKey { time: times[index] / rate, eye, target, fov: fov[index] })
        };
        (0..count).map(|index| key(index).with_context(|| format!("keyframe {}", index + 1))).collect()
    }
}
