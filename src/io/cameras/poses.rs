//! Trackers lose their way for a frame, and write NaN or zeros for its pose. That costs only that camera.

use anyhow::{Context, Result, ensure};
use glam::{DMat3, DVec3};

use crate::Camera;
use crate::io::text;

/// The cameras that have a pose, and a warning if others have none.
pub(in crate::io) struct Posed {
    pub(in crate::io) cameras: Vec<Camera>,
    pub(super) lost: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("the pose must be a finite position and a rotation, without scaling or mirroring")]
struct LostPose;

/// Fails in a way that [`each_camera`] forgives, unless this is a pose.
pub(super) fn check(position: DVec3, world_from_camera: DMat3) -> Result<()> {
    ensure!(position.as_vec3().is_finite() && Camera::is_rotation(world_from_camera), LostPose);
    Ok(())
}

/// Makes a camera of each entry, and says which one fails.
pub(super) fn each_camera<T>(entries: Vec<T>, camera: impl Fn(T) -> Result<Camera>) -> Result<Posed> {
    let (count, mut cameras, mut first_lost) = (entries.len(), Vec::new(), None);
    for (index, entry) in entries.into_iter().enumerate() {
        match camera(entry) {
            Err(error) if error.is::<LostPose>() => _ = first_lost.get_or_insert((index, error)),
            camera => cameras.push(camera.with_context(|| format!("camera {index}"))?),
        }
    }
    let lost = match first_lost {
        Some((index, error)) if cameras.is_empty() => return Err(error.context(format!("camera {index}"))),
        Some((index, _)) => Some(format!(
            "{} of {count} cameras have no valid pose and were left out, so indices change from camera {index} on",
            count - cameras.len()
        )),
        None => None,
    };
    ensure!(!cameras.is_empty(), "the list of cameras is empty");
    Ok(Posed { cameras, lost })
}

/// Makes JSON of what Python writes, which has NaN and Infinity.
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

/// A side of an image.
pub(super) fn pixels(side: &str, value: f64) -> anyhow::Result<u32> {
    text::whole(value).with_context(|| format!("the {side} must be a whole number of pixels, not {value:?}"))
}
