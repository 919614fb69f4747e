//! Camera path files: our own, nerfstudio's and SuperSplat's.

mod nerfstudio;
mod own;
mod supersplat;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, bail};
use serde::de::IgnoredAny;

pub(crate) use self::own::{PATH_ENDING, save_path};
use super::{json, paths, with_path};
use crate::Result;
use crate::camera_path::CameraPath;

/// Whether a file's name is that of a camera path.
pub(crate) fn is_named_like_path(file: &Path) -> bool {
    let name = file.to_string_lossy().to_lowercase();
    [PATH_ENDING, "camera_path.json", ".ssproj"].iter().any(|ending| name.ends_with(ending))
}

/// Also returns a warning, if the file asks for something that is not done.
pub(crate) fn read_path(file: &Path) -> Result<(CameraPath, Option<String>)> {
    with_path(file, || {
        if paths::extension(file) == "ssproj" {
            return supersplat::read_project(file);
        }
        let bytes = json::read(file)?;
        let keys = json::parse::<HashMap<String, IgnoredAny>>(&bytes, "a camera path");
        if super::text::decode(&bytes).trim_start().starts_with('[') {
            bail!(
                "this is a list, not a camera path; to fly through a cameras.json, use --cameras FILE --path cameras"
            );
        }
        let keys = keys?;
        let format =
            ["camera_path", "animTracks", "poseSets", "keyframes"].into_iter().find(|&key| keys.contains_key(key));
        match format.context("this is not a camera path: it has no \"keyframes\", \"camera_path\" or \"animTracks\"")? {
            "camera_path" => nerfstudio::parse(&bytes),
            "animTracks" => supersplat::parse_settings(&bytes),
            "poseSets" => supersplat::parse_document(&bytes),
            _ => Ok((own::parse(&bytes)?, None)),
        }
    })
}
