//! Camera paths, their videos, and their popping.

use egui::Modifiers;
use glam::DVec3;

use super::*;
use crate::camera_path::CameraPath;
use crate::viewer::commands::CameraCommand;
use crate::viewer::timeline::{PathCommand, PathSetting};
use crate::{Difference, Order};

impl Viewer {
    fn camera_path(&self) -> &CameraPath {
        self.state().path().unwrap()
    }

    /// The x of each keyframe.
    fn keyframes(&self) -> Vec<f64> {
        self.camera_path().keyframes().list.iter().map(|keyframe| keyframe.pose.position.x).collect()
    }

    fn stand_at(&mut self, x: f64) {
        let camera = Camera::look_at(DVec3::new(x, 0.0, -4.0), DVec3::ZERO, DVec3::NEG_Y, 50.0, PICTURE).unwrap();
        self.apply(Command::Camera(CameraCommand::GoTo(camera.into())));
    }

    /// With a path of 12 small frames.
    fn with_path() -> Self {
        let mut viewer = Self::open();
        for x in [-2.0, 0.0, 3.0] {
            viewer.stand_at(x);
            viewer.press(Key::K);
        }
        for setting in [PathSetting::Fps(2.0), PathSetting::Size([64, 48])] {
            viewer.apply(Command::Path(PathCommand::Set(setting)));
        }
        viewer.settle();
        viewer
    }

    fn drag_between(&mut self, points: &[Pos2]) {
        self.harness.hover_at(points[0]);
        self.harness.drag_at(points[0]);
        points.iter().for_each(|&point| self.harness.hover_at(point));
        self.harness.drop_at(points[points.len() - 1]);
        self.settle();
    }
}

#[test]
fn keyframes_are_added_reordered_retimed_and_deleted_and_each_step_is_undone() {
    let viewer = &mut Viewer::with_path();
    assert!(viewer.keyframes() == [-2.0, 0.0, 3.0] && viewer.camera_path().seconds() == 6.0);
    viewer.click("Earlier");
    assert_eq!(viewer.keyframes(), [-2.0, 3.0, 0.0]);

    let [track, marker] = ["Timeline", "Keyframe marker 1"].map(|label| viewer.harness.get_by_label(label).rect());
    let along = |fraction: f32| Pos2::new(egui::lerp(track.x_range(), fraction), marker.center().y);
    viewer.drag_between(&[marker.center(), along(0.2), along(0.5), along(0.9), along(0.95)]);
    assert!(viewer.keyframes() == [3.0, -2.0, 0.0] && !viewer.camera_path().keyframes().even_speed);
    assert!((viewer.camera_path().keyframes().list[1].time - 0.95).abs() < 0.01);
    viewer.click("Delete the keyframe");
    assert_eq!(viewer.keyframes(), [3.0, 0.0]);

    for expected in [[3.0, -2.0, 0.0], [-2.0, 3.0, 0.0], [-2.0, 0.0, 3.0]] {
        viewer.harness.key_press_modifiers(Modifiers::COMMAND, Key::Z);
        viewer.settle();
        assert_eq!(viewer.keyframes(), expected);
    }
}

#[test]
fn the_path_is_scrubbed_played_and_drawn_in_the_scene() {
    let viewer = &mut Viewer::with_path();
    let track = viewer.harness.get_by_label("Timeline").rect();
    viewer.drag_between(&[track.lerp_inside([0.1, 0.2]), track.lerp_inside([0.64, 0.2])]);
    assert!(viewer.shows("frame 7 of 12") && viewer.camera().position == viewer.camera_path().frame(7).position);
    viewer.press(Key::Space);
    assert!(viewer.shows("frame 11 of 12") && viewer.camera().position.x == 3.0 && !viewer.shows("Keyframe frustum"));

    viewer.click("Loop");
    viewer.harness.key_press(Key::Space);
    (0..200).for_each(|_| _ = viewer.step());
    assert!(viewer.state().scene.as_ref().unwrap().is_moving());
    let afar = Camera::look_at(-20.0 * DVec3::Z, DVec3::ZERO, DVec3::NEG_Y, 50.0, PICTURE).unwrap();
    viewer.apply(Command::Camera(CameraCommand::GoTo(afar.into())));
    viewer.settle();
    viewer.click("Keyframe frustum 1");
    assert_eq!(viewer.camera().position.x, -2.0);
}

#[test]
fn a_path_is_never_lost_without_a_question() {
    let mut viewer = Viewer::with_path();
    viewer.click("Close the path");
    viewer.wait_for("Your camera path has not been saved");
    viewer.click("Cancel");
    std::fs::write(viewer.path("scene.ply"), ply(2)).unwrap();
    viewer.wait_for("Loaded scene.ply again");

    let mut viewer = viewer.reopen(|_| {});
    viewer.wait_for("so it is back");
    viewer.apply(Command::Close);
    viewer.settle();
    viewer.click("Save first…");
    viewer.enter("flight");
    viewer.menu(&["Path", "Orbit"]);
    assert!(viewer.keyframes().len() == 16 && !viewer.shows("has not been saved"));
    viewer.menu(&["Path", "Open a path…"]);
    viewer.enter("flight.path.json");
    assert!(viewer.keyframes() == [-2.0, 0.0, 3.0] && viewer.camera_path().size() == [64, 48]);
}

#[test]
fn a_video_is_exported_and_a_cancelled_one_leaves_nothing() {
    let viewer = &mut Viewer::with_path();
    viewer.press(Key::V);
    viewer.click("Export video…");
    viewer.enter("flight");
    viewer.wait_for("Saved ");
    let probe = "-count_frames -show_entries stream=width,nb_read_frames -of csv=p=0".split(' ');
    let probed = std::process::Command::new("ffprobe").args(probe).arg(viewer.path("flight.mp4")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&probed.stdout).trim(), "64,12");

    viewer.apply(Command::Path(PathCommand::Set(PathSetting::Seconds(80_000.0))));
    let files = || std::fs::read_dir(viewer.folder.path()).unwrap().count();
    let before = files();
    viewer.apply(Command::Save(crate::viewer::files::SaveKind::Video, viewer.path("long.gif")));
    while !viewer.shows("exporting the video") {
        viewer.step();
    }
    viewer.click("Cancel the video");
    assert!(viewer.state().notices.shows("The export was cancelled."));
    assert_eq!(std::fs::read_dir(viewer.folder.path()).unwrap().count(), before);
}

#[test]
fn the_sort_can_be_frozen() {
    let viewer = &mut Viewer::open();
    viewer.stand_at(-3.0);
    viewer.press(Key::L);
    let frozen = Options { sort_from: Some((&viewer.camera()).into()), ..Options::default() };
    viewer.stand_at(3.0);
    viewer.wait_for("the sort is frozen");
    assert!(*viewer.shown() == *viewer.render("scene.ply", &frozen).to_rgb8() && !viewer.is_showing("scene.ply"));
    viewer.menu(&["Edit", "Copy command"]);
    assert!(viewer.copied().contains("--sort-from '-3.0,0.0,-4.0,"));
    viewer.menu(&["View", "Freeze the sort"]);
    assert!(viewer.is_showing("scene.ply"));
}

#[test]
fn a_click_on_the_curve_flickers_the_worst_pop_and_names_the_splats_that_swapped() {
    let viewer = &mut Viewer::with_path();
    viewer.click("Measure popping");
    let curves = viewer.state().results.popping.fresh().unwrap().clone();
    let (frame, measured) = curves[0].worst().unwrap();
    assert!(curves[1].order == Order::Exact && viewer.shows("exact does not pop"));
    assert!(viewer.shows(&format!("global pops most at frame {frame}")));

    let plot = viewer.harness.get_by_label("Popping curve").rect().shrink2(vec2(8.0, 0.0));
    viewer.drag_between(&[plot.lerp_inside([frame as f32 / 11.0, 0.9])]);
    viewer.wait_for("Swapped splat");
    assert!(viewer.shows("Picture: sorted a frame earlier") && viewer.labels("Swapped splat").len() == 2);
    let sort_from = Some((&viewer.camera_path().frame(frame - 1)).into());
    let [own, stale] =
        [None, sort_from].map(|sort_from| viewer.render("scene.ply", &Options { sort_from, ..Options::default() }));
    assert_eq!([viewer.state().stats.difference, Difference::between(&own, &stale).ok()], [Some(measured); 2]);
    viewer.menu(&["Edit", "Copy command"]);
    assert!(viewer.copied().contains(" --popping "));

    viewer.click("Copy the popping as CSV");
    assert_eq!(viewer.copied().lines().count(), 1 + 2 * 11);
    viewer.click("Tab: Path");
    viewer.click("Loop");
    assert!(viewer.shows("Measure again"));
}
