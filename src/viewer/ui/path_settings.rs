//! The length, the frame rate and the size of a path, for its tab and for the export of a video.

use std::ops::RangeInclusive;

use egui::{DragValue, Ui};

use super::output::Output;
use super::widgets::{self, Explained};
use crate::camera_path::CameraPath;
use crate::viewer::state::State;
use crate::viewer::timeline::{PathCommand, PathSetting};

/// Returns the new value, if the user changes it.
pub(super) fn field(
    ui: &mut Ui,
    (name, meaning): (&str, &str),
    now: f64,
    range: RangeInclusive<f64>,
    suffix: &str,
) -> Option<f64> {
    let (mut value, max) = (now, *range.end());
    let field = DragValue::new(&mut value)
        .range(range)
        .clamp_existing_to_range(false)
        .speed(0.01 * now.max(1.0))
        .suffix(suffix);
    ui.add(widgets::number_field(field, now, max)).accessible_name(name).explained(meaning);
    Some(value).filter(|&value| value != now)
}

pub(super) fn format(ui: &mut Ui, path: &CameraPath, state: &State, out: &mut Output) {
    let (size @ [width, height], sides) = (path.size(), 1.0..=f64::from(state.viewport.largest_side));
    let rows = [
        widgets::row(ui, "Length", |ui| {
            let meaning = "How long the flight takes. A change stretches all of it";
            field(ui, ("Path length", meaning), path.seconds(), CameraPath::SECONDS, " s").map(PathSetting::Seconds)
        }),
        widgets::row(ui, "Frame rate", |ui| {
            field(ui, ("Path frame rate", "Frames a second"), path.fps(), CameraPath::FPS, " fps").map(PathSetting::Fps)
        }),
        widgets::row(ui, "Size", |ui| {
            let meaning = "The size of a frame, in the video and where popping is measured";
            let [new_height, new_width] = [("Path height", height), ("Path width", width)].map(|(name, side)| {
                field(ui, (name, meaning), side.into(), sides.clone(), " px").map_or(side, |it| it.round() as u32)
            });
            Some([new_width, new_height]).filter(|&new| new != size).map(PathSetting::Size)
        }),
    ];
    rows.into_iter().flatten().for_each(|setting| out.path(PathCommand::Set(setting)));
}
