//! The comments in which trainers record how a scene is meant to be drawn.

use glam::DVec3;
use serde::Deserialize;
use serde_json::{Value, json};

use super::decoded::UpSource;
use super::{Decoded, Metadata, Up};
use crate::Scene;

enum Setting {
    Model {
        mip: bool,
        flat: bool,
    },
    Antialiased(bool),
    Filter(f32),
    Background([f32; 3]),
    Up(DVec3),
    ChosenUp(DVec3),
    /// A known key with an invalid value.
    Invalid,
}

/// Our key in a format of JSON, for the settings that the format has no place for. It holds what a PLY's comments do.
#[derive(Deserialize)]
pub(super) struct OwnSettings {
    version: u32,
    #[serde(default)]
    settings: Vec<String>,
}

impl OwnSettings {
    const VERSION: u32 = 1;

    pub(super) fn add_to(object: &mut Value, settings: Vec<String>) {
        if !settings.is_empty() {
            object["splatscope"] = json!({"version": Self::VERSION, "settings": settings});
        }
    }

    /// It must come before any splat is pushed.
    pub(super) fn apply(&self, decoded: &mut Decoded) {
        match self.version {
            Self::VERSION => apply(&self.settings, decoded),
            other => decoded.warn(format!("splatscope's settings in this file have version {other}, and were ignored")),
        }
    }
}

/// Applies the comments of a PLY. Where two disagree, the last one wins.
pub(super) fn apply(comments: &[String], decoded: &mut Decoded) {
    let mut flat_source = None;
    for (comment, setting) in parse_settings(comments) {
        let quoted = format!("the comment \"{comment:.60}\"");
        match setting {
            Some(Setting::Model { mip, flat }) => {
                flat_source = flat.then(|| quoted.clone());
                decoded.set_antialiased(mip, quoted);
                decoded.set_default_filter(if mip { Scene::MIP_FILTER } else { Scene::DEFAULT_FILTER });
                decoded.metadata.has_external_settings = false;
            }
            Some(Setting::Antialiased(antialiased)) => {
                decoded.set_antialiased(antialiased, quoted);
                let is_widely_read = comment.to_ascii_lowercase().starts_with("postshot");
                decoded.metadata.has_external_settings = antialiased && !is_widely_read;
            }
            Some(Setting::Filter(filter)) => decoded.set_filter(filter),
            Some(Setting::Background(color)) => decoded.set_background(color, "a comment"),
            Some(Setting::Invalid) => decoded.warn(format!("{quoted} is not understood, and was ignored")),
            Some(Setting::Up(_) | Setting::ChosenUp(_)) | None => {}
        }
    }
    flat_source.inspect(|by| decoded.set_flat(by));
    keep(comments, &mut decoded.metadata);
}

/// Takes only the vertical axis from the comments, and keeps the unrecognised ones.
pub(super) fn keep(comments: &[String], metadata: &mut Metadata) {
    for (comment, setting) in parse_settings(comments) {
        match setting {
            Some(Setting::Up(up)) if !metadata.up.is_chosen() => {
                metadata.up = Up::new(up, "the comment \"Vertical axis\"")
            }
            Some(Setting::ChosenUp(up)) => metadata.up = Up::chosen(up),
            Some(_) => {}
            None => metadata.comments.push(comment.clone()),
        }
    }
}

/// The comments from which [`apply`] restores the scene's settings. Other programs read `SplatRenderMode`.
pub(super) fn from_settings(scene: &Scene, up: &Up) -> Vec<String> {
    let (mode, mode_filter) = match (scene.flat, scene.antialiased) {
        (true, _) => (Some("2dgs"), Scene::FLAT_FILTER),
        (false, true) => (Some("mip"), Scene::MIP_FILTER),
        (false, false) => (None, Scene::DEFAULT_FILTER),
    };
    let [red, green, blue] = scene.background;
    let is_up_default = up.direction == Up::DEFAULT.direction && up.source == UpSource::Convention;
    let vector = up.direction.as_vec3().to_array().map(|part| (part + 0.0).to_string()).join(" ");
    let comments = [
        mode.map(|mode| format!("SplatRenderMode: {mode}")),
        (scene.filter != mode_filter).then(|| format!("kernel_size={}", scene.filter)),
        (scene.background != [0.0; 3]).then(|| format!("background_color={red},{green},{blue}")),
        (!is_up_default).then(|| format!("Vertical axis: {vector}")),
        up.is_chosen().then(|| format!("Chosen up: {vector}")),
    ];
    comments.into_iter().flatten().collect()
}

/// Whether [`from_settings`] writes a comment that replaces this one.
pub(super) fn is_setting(comment: &str) -> bool {
    parse_setting(comment, false).is_some_and(|setting| !matches!(setting, Setting::Invalid))
}

fn parse_settings(comments: &[String]) -> impl Iterator<Item = (&String, Option<Setting>)> {
    let from_brush = comments.iter().any(|comment| comment.eq_ignore_ascii_case("Exported from Brush"));
    comments.iter().map(move |comment| (comment, parse_setting(comment, from_brush)))
}

fn parse_setting(comment: &str, from_brush: bool) -> Option<Setting> {
    let comment = comment.to_ascii_lowercase();
    let words: Vec<&str> = comment.split([' ', '\t', ':', '=', ',']).filter(|word| !word.is_empty()).take(6).collect();
    let numbers = |words: [&str; 3]| words.map(|word| word.parse().unwrap_or(f64::NAN));
    let setting = match words[..] {
        ["splatrendermode", mode @ ("default" | "mip" | "2dgs")] => {
            Some(Setting::Model { mip: mode == "mip", flat: mode == "2dgs" })
        }
        ["antialiased" | "postshot.anti_aliasing" | "mip", value @ ("0" | "1" | "false" | "true")] => {
            Some(Setting::Antialiased(matches!(value, "1" | "true")))
        }
        ["kernel_size", size] => size.parse().ok().filter(|size| (0.0..=100.0).contains(size)).map(Setting::Filter),
        ["background_color", red, green, blue] => {
            let color = numbers([red, green, blue]).map(|channel| channel as f32);
            color.iter().all(|channel| (0.0..=1.0).contains(channel)).then_some(Setting::Background(color))
        }
        // The letters have no agreed sign. Brush writes y for −Y and reads z as −Z; nerfstudio writes z for +Z.
        ["vertical", "axis", "x"] => Some(Setting::Up(DVec3::X)),
        ["vertical", "axis", "y"] => Some(Setting::Up(DVec3::NEG_Y)),
        ["vertical", "axis", "z"] => Some(Setting::Up(if from_brush { DVec3::NEG_Z } else { DVec3::Z })),
        ["vertical", "axis", x, y, z, ..] => DVec3::from(numbers([x, y, z])).try_normalize().map(Setting::Up),
        ["chosen", "up", x, y, z] => DVec3::from(numbers([x, y, z])).try_normalize().map(Setting::ChosenUp),
        ["splatrendermode" | "kernel_size" | "background_color", ..] => None,
        _ => return None,
    };
    Some(setting.unwrap_or(Setting::Invalid))
}
