//! The length, the frame rate and the size of a path, for its tab and for the export of a video.

use egui::Ui;

use super::output::Output;
use super::widgets::{self, field};
use crate::camera_path::CameraPath;
use crate::viewer::state::State;
use crate::viewer::timeline::{PathCommand, PathSetting};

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
