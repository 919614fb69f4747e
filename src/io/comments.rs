//! The comments in which trainers record how a scene is meant to be drawn.

use glam::DVec3;

use super::decoded::Certainty;
use super::{Decoded, Facts, Up};
use crate::Scene;

enum Meaning {
    Model {
        mip: bool,
        flat: bool,
    },
    Antialiased(bool),
    Filter(f32),
    Background([f32; 3]),
    Up(DVec3),
    ChosenUp(DVec3),
    /// It has a known name, and a value that makes no sense.
    Unclear,
}

/// Acts on the comments of a PLY. Where two disagree, the last one wins.
pub(super) fn apply(comments: &[String], decoded: &mut Decoded) {
    let mut flat_by = None;
    for (comment, meaning) in meanings(comments) {
        let quoted = format!("the comment \"{comment:.60}\"");
        match meaning {
            Some(Meaning::Model { mip, flat }) => {
                flat_by = flat.then(|| quoted.clone());
                decoded.set_antialiased(mip, quoted);
                decoded.suggest_filter(if mip { Scene::MIP_FILTER } else { Scene::USUAL_FILTER });
                decoded.facts.has_unwritten_settings = false;
            }
            Some(Meaning::Antialiased(antialiased)) => {
                decoded.set_antialiased(antialiased, quoted);
                let is_widely_read = comment.to_ascii_lowercase().starts_with("postshot");
                decoded.facts.has_unwritten_settings = antialiased && !is_widely_read;
            }
            Some(Meaning::Filter(filter)) => decoded.set_filter(filter),
            Some(Meaning::Background(color)) => decoded.set_background(color, "a comment"),
            Some(Meaning::Unclear) => decoded.warn(format!("{quoted} is not understood, and was ignored")),
            Some(Meaning::Up(_) | Meaning::ChosenUp(_)) | None => {}
        }
    }
    flat_by.inspect(|by| decoded.set_flat(by));
    keep(comments, &mut decoded.facts);
}

/// Takes only the vertical axis from the comments, and keeps those that mean nothing to us.
pub(super) fn keep(comments: &[String], facts: &mut Facts) {
    for (comment, meaning) in meanings(comments) {
        match meaning {
            Some(Meaning::Up(up)) if !facts.up.is_chosen() => facts.up = Up::new(up, "the comment \"Vertical axis\""),
            Some(Meaning::ChosenUp(up)) => facts.up = Up::chosen(up),
            Some(_) => {}
            None => facts.comments.push(comment.clone()),
        }
    }
}

/// The comments with which [`apply`] would give the same scene again. `SplatRenderMode` is the one that others read.
pub(super) fn describing(scene: &Scene, up: &Up) -> Vec<String> {
    let (mode, its_filter) = match (scene.flat, scene.antialiased) {
        (true, _) => (Some("2dgs"), Scene::FLAT_FILTER),
        (false, true) => (Some("mip"), Scene::MIP_FILTER),
        (false, false) => (None, Scene::USUAL_FILTER),
    };
    let [red, green, blue] = scene.background;
    let is_up_usual = up.direction == Up::USUAL.direction && up.certainty == Certainty::Habit;
    let vector = up.direction.as_vec3().to_array().map(|part| (part + 0.0).to_string()).join(" ");
    let comments = [
        mode.map(|mode| format!("SplatRenderMode: {mode}")),
        (scene.filter != its_filter).then(|| format!("kernel_size={}", scene.filter)),
        (scene.background != [0.0; 3]).then(|| format!("background_color={red},{green},{blue}")),
        (!is_up_usual).then(|| format!("Vertical axis: {vector}")),
        up.is_chosen().then(|| format!("Chosen up: {vector}")),
    ];
    comments.into_iter().flatten().collect()
}

/// Whether [`describing`] gives a comment in the place of this one.
pub(super) fn is_setting(comment: &str) -> bool {
    meaning(comment, false).is_some_and(|meaning| !matches!(meaning, Meaning::Unclear))
}

fn meanings(comments: &[String]) -> impl Iterator<Item = (&String, Option<Meaning>)> {
    let from_brush = comments.iter().any(|comment| comment.eq_ignore_ascii_case("Exported from Brush"));
    comments.iter().map(move |comment| (comment, meaning(comment, from_brush)))
}

fn meaning(comment: &str, from_brush: bool) -> Option<Meaning> {
    let comment = comment.to_ascii_lowercase();
    let words: Vec<&str> = comment.split([' ', '\t', ':', '=', ',']).filter(|word| !word.is_empty()).take(6).collect();
    let numbers = |words: [&str; 3]| words.map(|word| word.parse().unwrap_or(f64::NAN));
    let meaning = match words[..] {
        ["splatrendermode", mode @ ("default" | "mip" | "2dgs")] => {
            Some(Meaning::Model { mip: mode == "mip", flat: mode == "2dgs" })
        }
        ["antialiased" | "postshot.anti_aliasing" | "mip", value @ ("0" | "1" | "false" | "true")] => {
            Some(Meaning::Antialiased(matches!(value, "1" | "true")))
        }
        ["kernel_size", size] => size.parse().ok().filter(|size| (0.0..=100.0).contains(size)).map(Meaning::Filter),
        ["background_color", red, green, blue] => {
            let color = numbers([red, green, blue]).map(|channel| channel as f32);
            color.iter().all(|channel| (0.0..=1.0).contains(channel)).then_some(Meaning::Background(color))
        }
        // The letters have no agreed sign. Brush writes y for −Y and reads z as −Z; nerfstudio writes z for +Z.
        ["vertical", "axis", "x"] => Some(Meaning::Up(DVec3::X)),
        ["vertical", "axis", "y"] => Some(Meaning::Up(DVec3::NEG_Y)),
        ["vertical", "axis", "z"] => Some(Meaning::Up(if from_brush { DVec3::NEG_Z } else { DVec3::Z })),
        ["vertical", "axis", x, y, z, ..] => DVec3::from(numbers([x, y, z])).try_normalize().map(Meaning::Up),
        ["chosen", "up", x, y, z] => DVec3::from(numbers([x, y, z])).try_normalize().map(Meaning::ChosenUp),
        ["splatrendermode" | "kernel_size" | "background_color", ..] => None,
        _ => return None,
    };
    Some(meaning.unwrap_or(Meaning::Unclear))
}
