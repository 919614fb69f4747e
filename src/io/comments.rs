//! The comments in which trainers record how a scene is meant to be drawn.

use glam::DVec3;

use super::{Decoded, Facts, Up};
use crate::Scene;

/// The filter of Mip-Splatting and the trainers that follow it, in px².
const MIP_FILTER: f32 = 0.1;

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
    let mut kernel_size = None;
    for (comment, meaning) in meanings(comments) {
        let quoted = || format!("the comment \"{comment:.60}\"");
        match meaning {
            Some(Meaning::Model { mip, flat }) => {
                decoded.set_antialiased(mip, quoted());
                (decoded.scene.filter, decoded.facts.flat) = (if mip { MIP_FILTER } else { Scene::USUAL_FILTER }, flat);
            }
            Some(Meaning::Antialiased(antialiased)) => decoded.set_antialiased(antialiased, quoted()),
            Some(Meaning::Filter(filter)) => kernel_size = Some(filter),
            Some(Meaning::Background(color)) => decoded.facts.background = Some(color),
            Some(Meaning::Unclear) => decoded.warn(format!("{} is not understood, and was ignored", quoted())),
            Some(Meaning::Up(_) | Meaning::ChosenUp(_)) | None => {}
        }
    }
    decoded.scene.filter = kernel_size.unwrap_or(decoded.scene.filter);
    keep(comments, &mut decoded.facts);
}

/// Takes only the vertical axis from the comments, and keeps those that mean nothing to us.
pub(super) fn keep(comments: &[String], facts: &mut Facts) {
    for (comment, meaning) in meanings(comments) {
        match meaning {
            Some(Meaning::Up(up)) if !facts.up.is_chosen => facts.up = Up::new(up, "the comment \"Vertical axis\""),
            Some(Meaning::ChosenUp(up)) => facts.up = Up::chosen(up),
            Some(_) => {}
            None => facts.comments.push(comment.clone()),
        }
    }
}

/// The comments with which [`apply`] would give the same scene again.
pub(super) fn describing(scene: &Scene, facts: &Facts, up: &Up) -> Vec<String> {
    let is_mip = scene.antialiased && scene.filter == MIP_FILTER && !facts.flat;
    let vector = up.direction.as_vec3().to_array().map(|part| (part + 0.0).to_string()).join(" ");
    let comments = [
        facts.flat.then(|| "SplatRenderMode: 2dgs".into()),
        scene.antialiased.then(|| if is_mip { "SplatRenderMode: mip" } else { "antialiased 1" }.into()),
        (!is_mip && scene.filter != Scene::USUAL_FILTER).then(|| format!("kernel_size={}", scene.filter)),
        facts.background.map(|[red, green, blue]| format!("background_color={red},{green},{blue}")),
        (up.direction != Up::USUAL.direction).then(|| format!("Vertical axis: {vector}")),
        up.is_chosen.then(|| format!("Chosen up: {vector}")),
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
