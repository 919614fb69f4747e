//! Levels of detail, and scenes that do not fit.

use super::*;
use crate::analysis::{Inspection, Target};
use crate::detail::tests::scenes::{small_limits, wall, write_ply};
use crate::viewer::commands::Subject;
use crate::viewer::files::{OpenKind, SaveKind};
use crate::viewer::measurements::{Cameras, Inspected};
use crate::{SplatBudget, View};

/// On a wall of 22,500 splats that is all in view.
fn on_a_wall(adjust: impl FnOnce(&mut Launch, &std::path::Path)) -> Viewer {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_owned();
    write_ply(&path.join("scene.ply"), wall(150, 2.0));
    Viewer::start(folder, Gpu::shared(), |launch| {
        launch.first_view = Box::new(|_| {
            Camera::look_at(glam::DVec3::ZERO, glam::DVec3::Z, glam::DVec3::NEG_Y, 60.0, PICTURE).map(Into::into)
        });
        adjust(launch, &path);
    })
}

fn brightest(picture: &RgbImage, columns: std::ops::Range<u32>) -> u8 {
    picture.enumerate_pixels().filter(|(x, ..)| columns.contains(x)).flat_map(|(.., pixel)| pixel.0).max().unwrap()
}

#[test]
fn a_budget_is_shown_in_the_status_line_and_beside_measurements_and_hiding_holds_under_it() {
    let mut viewer = on_a_wall(|launch, _| launch.options.budget = Some(SplatBudget::AtMost(2500)));
    viewer.wait_for("% detail");
    assert!((2000..=2500).contains(&viewer.state().stats.sides[0].drawn_splats) && !viewer.is_showing("scene.ply"));
    viewer.click("View: overdraw");
    assert!(viewer.shows("measured at 1"));
    viewer.click("View: color");

    let left_half = (0..150 * 150).filter(|index| index % 150 < 75);
    assert!(brightest(&viewer.shown(), 0..90) > 100);
    viewer.apply(Command::Edit(Edit::Hide(Arc::new(left_half.collect()))));
    viewer.settle();
    assert!(brightest(&viewer.shown(), 0..90) == 0 && brightest(&viewer.shown(), 110..200) > 100);

    viewer.apply(Command::Undo);
    viewer.state_mut().settings.options.budget = None;
    viewer.settle();
    assert!(viewer.is_showing("scene.ply") && !viewer.shows("% detail"));
}

#[test]
fn a_scene_larger_than_both_memories_is_streamed_and_is_inspected_and_saved_at_full_detail() {
    let mut viewer =
        on_a_wall(|launch, folder| launch.limits = Limits { gpu_memory: Some(600 << 10), ..small_limits(folder) });
    viewer.wait_for("% detail");
    assert!(viewer.state().stats.scene_bytes <= 600 << 10 && viewer.state().notices.list.is_empty());

    let (camera, whole) = (viewer.camera(), GpuScene::upload(&viewer.gpu, &viewer.load("scene.ply").scene).unwrap());
    viewer
        .apply(Command::Inspect(Some(Box::new(Inspected { camera: camera.clone(), target: Target::Pixel([90, 70]) }))));
    viewer.apply(Command::Save(SaveKind::Picture, viewer.path("saved.png")));
    viewer.settle();
    let Some((_, Inspection::Pixel(pixel))) = viewer.state().results.inspection.fresh() else {
        panic!("{:?}", viewer.state().notices)
    };
    let expected = Renderer::new(&viewer.gpu).inspect_pixel(&whole, &camera, &Options::default(), [90, 70]).unwrap();
    assert!(pixel.columns[0].hits.iter().map(|hit| hit.index).eq(expected.hits.iter().map(|hit| hit.index)));
    let saved = Picture::from_rgb8(PICTURE, &image::open(viewer.path("saved.png")).unwrap().into_rgb8());
    assert!(
        crate::Difference::between(&saved, &viewer.render("scene.ply", &Options::default())).unwrap().max_error <= 1
    );

    viewer.apply(Command::PickPivot(glam::Vec2::new(0.4, 0.5)));
    viewer.wait_until(|viewer| viewer.state().scene.as_ref().unwrap().navigation.pivot().x < -0.2);
    assert!((viewer.state().scene.as_ref().unwrap().navigation.pivot().z - 2.0).abs() < 0.05);

    viewer.state_mut().settings.options.view = View::Level;
    viewer.wait_for("level of detail (0: full)");
}

#[test]
#[ignore = "slow"]
fn a_preview_is_shown_while_a_large_scene_loads_and_cancelling_brings_back_the_old_scene() {
    let mut viewer = Viewer::open();
    let large = write_ply(&viewer.path("large.ply"), wall(1100, 2.0));
    viewer.state_mut().limits.host_memory = 64 << 20;
    let open_until_preview = |viewer: &mut Viewer| {
        viewer.apply(Command::Open(OpenKind::Scene, large.clone()));
        while !viewer.state().scene.as_ref().unwrap().is_preview {
            assert!(viewer.state().loading[0].is_some(), "there was no preview");
            viewer.harness.state_mut().poll();
        }
    };
    open_until_preview(&mut viewer);
    viewer.apply(Command::CancelLoad);
    viewer.settle();
    assert!(viewer.is_showing("scene.ply"));

    open_until_preview(&mut viewer);
    let moved = Camera::look_at(glam::DVec3::Z * 1.9, glam::DVec3::Z * 2.0, glam::DVec3::NEG_Y, 60.0, PICTURE).unwrap();
    viewer.apply(Command::Camera(crate::viewer::commands::CameraCommand::GoTo(moved.clone().into())));
    viewer.settle();
    let open = viewer.state().scene.as_ref().unwrap();
    assert!(!open.is_preview && open.scene().total_len() == 1_210_000 && viewer.camera().position == moved.position);
}

#[test]
fn a_budget_restarts_a_build_that_was_cancelled_and_is_left_out_of_a_sweep_s_command() {
    let mut viewer = on_a_wall(|_, _| {});
    // As after a cancellation.
    viewer.state_mut().scene.as_mut().unwrap().levels.built = None;
    viewer.click("Splat budget");
    viewer.click("20,000 splats");
    viewer.wait_for("% detail");

    viewer.state_mut().requests.sweep = Some(Cameras::One(viewer.camera().into()));
    for (subject, has_budget) in [(Subject::Picture, true), (Subject::Sweep, false)] {
        viewer.apply(Command::CopyCommandLine(subject));
        assert_eq!(viewer.copied().contains("--budget"), has_budget);
    }
}
