//! Our path file. Its keyframes name their cameras as a view file does.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use crate::camera_path::{CameraPath, Keyframe, Keyframes, Pose};
use crate::io::{self, json};
use crate::{Camera, Distortion, Lens};

pub(crate) const PATH_ENDING: &str = ".path.json";
const VERSION: u32 = 1;
const WHAT: &str = "a camera path";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    version: u32,
    seconds: Option<f64>,
    fps: Option<f64>,
    #[serde(default, rename = "loop")]
    loops: bool,
    even_speed: Option<bool>,
    size: Option<[u32; 2]>,
    lens: Option<Lens>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distortion: Option<[f64; 8]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distortion_model: Option<String>,
    up: Option<DVec3>,
    keyframes: Vec<SavedKeyframe>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedKeyframe {
    /// In seconds.
    time: Option<f64>,
    eye: DVec3,
    /// Rows of the camera-to-world rotation.
    rotation: [[f64; 3]; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    fov: Option<f64>,
    /// In its place, under an orthographic lens.
    #[serde(skip_serializing_if = "Option::is_none")]
    span: Option<f64>,
}

impl SavedKeyframe {
    fn pose(&self, lens: Lens) -> Result<Pose> {
        let (world_from_camera, fov) = (DMat3::from_cols_array_2d(&self.rotation).transpose(), self.fov);
        ensure!(self.eye.as_vec3().is_finite(), "its eye is too far out");
        ensure!(Camera::is_rotation(world_from_camera), "its rotation is not one, or has scaling or mirroring");
        if lens == Lens::Orthographic {
            let span = self.span.filter(|span| (1e-20..1e20).contains(span)).context("it needs a span above 0")?;
            return Ok(Pose { position: self.eye, world_from_camera, zoom: span.recip() });
        }
        let zoom = Pose::zoom_of(lens, fov.unwrap_or(Camera::DEFAULT_FOV));
        let zoom = zoom.context("its fov must be above 0 degrees, and below 180 unless the lens is a fisheye")?;
        Ok(Pose { position: self.eye, world_from_camera, zoom })
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<CameraPath> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    // The version is read first, since another may have other keys.
    let Versioned { version } = json::parse(bytes, WHAT)?;
    ensure!(version == VERSION, "this path has version {version}, and this splatscope reads version {VERSION}");
    let saved: Saved = json::parse(bytes, WHAT)?;
    let (count, limit, lens) = (saved.keyframes.len(), CameraPath::MAX_KEYFRAMES, saved.lens.unwrap_or_default());
    ensure!((1..=limit).contains(&count), "a path has from 1 to {limit} keyframes, and this has {count}");
    let last_time = saved.keyframes[count - 1].time;
    let even_speed = saved.even_speed.unwrap_or(saved.keyframes.iter().all(|it| it.time.is_none()));
    let seconds = saved.seconds.or(last_time.filter(|&time| time > 0.0 && !saved.loops));
    let seconds = seconds.unwrap_or(CameraPath::DEFAULT_SECONDS);
    ensure!(seconds > 0.0, "\"seconds\" must be above 0, not {seconds}");

    let mut list = Vec::<Keyframe>::new();
    for (index, keyframe) in saved.keyframes.iter().enumerate() {
        let checked = || -> Result<Keyframe> {
            let time =
                if even_speed { 0.0 } else { keyframe.time.context("it needs a time, unless even_speed is true")? };
            ensure!((0.0..=seconds).contains(&time), "its time, {time}, is outside the path's {seconds} seconds");
            let time = time / seconds;
            ensure!(
                even_speed || list.last().is_none_or(|last| last.time < time),
                "its time is not after the last one's"
            );
            let is_back_at_start = saved.loops && list.first().is_some_and(|first| time - first.time >= 1.0);
            ensure!(!is_back_at_start, "it leaves the loop no time to return; raise \"seconds\"");
            Ok(Keyframe { time, pose: keyframe.pose(lens)? })
        };
        list.push(checked().with_context(|| format!("keyframe {}", index + 1))?);
    }
    let up = saved.up.map(|up| up.try_normalize().context("\"up\" cannot be zero")).transpose()?;
    let model = saved.distortion_model.map(|text| text.parse()).transpose().context("distortion_model")?;
    let distortion =
        Distortion { model: model.unwrap_or_default(), ..Distortion::from_terms(saved.distortion.unwrap_or_default()) };
    let template =
        Camera { distortion, ..CameraPath::plain_template(saved.size.unwrap_or(CameraPath::DEFAULT_SIZE), lens) };
    template.validate()?;
    let path = CameraPath::through(Keyframes { list, loops: saved.loops, even_speed, up }, template);
    Ok(path.with_timing(Some(seconds), saved.fps)?)
}

/// Writes the file atomically, with a line for each keyframe.
pub(crate) fn save_path(file: &Path, path: &CameraPath) -> crate::Result<()> {
    let path = path.edited(|_| {});
    let (keyframes, Camera { lens, distortion, .. }) = (path.keyframes(), path.template.clone());
    let saved = Saved {
        version: VERSION,
        seconds: Some(path.seconds()),
        fps: Some(path.fps()),
        loops: keyframes.loops,
        even_speed: Some(keyframes.even_speed),
        size: Some(path.size()),
        lens: Some(lens),
        distortion: (!distortion.is_none()).then(|| distortion.terms()),
        distortion_model: distortion.model.text(),
        up: keyframes.up,
        keyframes: Vec::new(),
    };
    let line = |&Keyframe { time, pose }: &Keyframe| {
        serde_json::to_string(&SavedKeyframe {
            time: Some(time * path.seconds()),
            eye: pose.position,
            rotation: pose.world_from_camera.transpose().to_cols_array_2d(),
            fov: (lens != Lens::Orthographic).then(|| pose.fov(lens)),
            span: (lens == Lens::Orthographic).then(|| pose.zoom.recip()),
        })
    };
    io::save(file, |out| {
        let (head, lines) = (serde_json::to_string(&saved)?, keyframes.list.iter().map(line));
        let lines = lines.collect::<Result<Vec<_>, _>>()?.join(",\n");
        Ok(writeln!(out, "{}\n{lines}\n]}}", head.trim_end_matches([']', '}']))?)
    })
}
