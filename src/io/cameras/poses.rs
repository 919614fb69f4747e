//! Trackers write NaN or zeros as the pose of a frame where tracking failed. Only that camera is skipped.

use anyhow::{Context, Result, ensure};
use glam::{DMat3, DVec3};

use crate::Camera;
use crate::io::text;

/// The cameras that have a pose, and a warning if others have none.
pub(in crate::io) struct PosedCameras {
    pub(in crate::io) cameras: Vec<Camera>,
    pub(super) pose_warning: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("the pose must be a finite position and a rotation, without scaling or mirroring")]
struct InvalidPose;

/// Fails on an invalid pose, with an error that makes [`parse_each`] skip the camera.
pub(super) fn check(position: DVec3, world_from_camera: DMat3) -> Result<()> {
    ensure!(position.as_vec3().is_finite() && Camera::is_rotation(world_from_camera), InvalidPose);
    Ok(())
}

/// Converts each entry to a camera. An error names the entry's index.
pub(super) fn parse_each<T>(entries: Vec<T>, camera: impl Fn(T) -> Result<Camera>) -> Result<PosedCameras> {
    let (count, mut cameras, mut first_invalid) = (entries.len(), Vec::new(), None);
    for (index, entry) in entries.into_iter().enumerate() {
        match camera(entry) {
            Err(error) if error.is::<InvalidPose>() => _ = first_invalid.get_or_insert((index, error)),
            camera => cameras.push(camera.with_context(|| format!("camera {index}"))?),
        }
    }
    let pose_warning = match first_invalid {
        Some((index, error)) if cameras.is_empty() => return Err(error.context(format!("camera {index}"))),
        Some((index, _)) => Some(format!(
            "{} of {count} cameras have no valid pose and were left out, so indices change from camera {index} on",
            count - cameras.len()
        )),
        None => None,
    };
    ensure!(!cameras.is_empty(), "the list of cameras is empty");
    Ok(PosedCameras { cameras, pose_warning })
}

/// Replaces the NaN and Infinity that Python writes with null, to make valid JSON.
pub(super) fn with_null_for_non_finite(json: &str) -> Vec<u8> {
    let (mut rest, mut strict, mut is_quoted) = (json.as_bytes(), Vec::with_capacity(json.len()), false);
    while let [first, ..] = rest {
        let word =
            ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| !is_quoted && rest.starts_with(word.as_bytes()));
        let length = word.map_or(if *first == b'\\' { rest.len().min(2) } else { 1 }, str::len);
        strict.extend(if word.is_some() { b"null" } else { &rest[..length] });
        is_quoted ^= *first == b'"';
        rest = &rest[length..];
    }
    strict
}

/// An image's width or height as an integer.
pub(super) fn pixels(side: &str, value: f64) -> anyhow::Result<u32> {
    text::whole(value).with_context(|| format!("the {side} must be a whole number of pixels, not {value:?}"))
}
