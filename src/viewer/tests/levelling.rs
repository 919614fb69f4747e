//! Orthographic views, and the scene's scale, level and origin.

use glam::DVec3;

use super::*;
use crate::Lens;
use crate::viewer::files::SaveKind;
use crate::viewer::ui::NUMBER_PAD;

const NORMAL: DVec3 = DVec3::new(0.0, -0.6, -0.8);

/// On one large disc through the origin, which faces [`NORMAL`].
fn on_a_slope() -> Viewer {
    let viewer = Viewer::open();
    let header = ply(1).split_inclusive("end_header\n").next().unwrap().replace("vertex 80", "vertex 1");
    let [x, y, z, w] = glam::DQuat::from_rotation_arc(DVec3::Z, NORMAL).to_array();
    std::fs::write(viewer.path("scene.ply"), format!("{header}0 0 0 1 1 1 9 0 0 -9 {w} {x} {y} {z}\n")).unwrap();
    viewer.reopen(|_| {})
}

fn click_pixel(viewer: &mut Viewer, pixel: [u32; 2]) {
    viewer.drag(pixel, pixel);
}

#[test]
fn the_number_pad_and_the_gizmo_give_orthographic_views_of_the_pivot() {
    let viewer = &mut Viewer::open();
    let (first, pivot) = (viewer.camera(), viewer.state().scene.as_ref().unwrap().navigation.pivot());
    viewer.press(NUMBER_PAD[2].0);
    assert!(viewer.camera().lens == Lens::Orthographic && viewer.is_showing("scene.ply"));
    viewer.press(NUMBER_PAD[2].0);
    assert!(
        viewer.camera().position.abs_diff_eq(first.position, 1e-9)
            && viewer.camera().focal.abs_diff_eq(first.focal, 1e-9)
    );

    for (key, forward) in [(3, DVec3::Y), (1, DVec3::NEG_X), (0, DVec3::Z)] {
        viewer.press(NUMBER_PAD[key].0);
        let camera = viewer.camera();
        assert!(camera.forward().abs_diff_eq(forward, 1e-9) && camera.is_orthographic());
        assert!(camera.projector()(pivot).unwrap().abs_diff_eq(camera.principal_point, 1e-6));
    }
    viewer.click("Axis +X");
    assert!(viewer.camera().forward().abs_diff_eq(DVec3::NEG_X, 1e-9));
}

#[test]
fn levelling_scaling_and_the_origin_reach_the_saved_file_and_outlast_a_crash() {
    let mut viewer = on_a_slope();
    viewer.menu(&["Edit", "Transform", "Level"]);
    [[80, 70], [100, 70], [120, 70]].into_iter().for_each(|pixel| click_pixel(&mut viewer, pixel));
    viewer.wait_for("nearly in a line");
    [[80, 60], [120, 60], [100, 95]].into_iter().for_each(|pixel| click_pixel(&mut viewer, pixel));
    assert!(viewer.document().up().unwrap().abs_diff_eq(NORMAL, 0.01) && viewer.state().settings.ground_grid);

    viewer.press(Key::M);
    [[90, 75], [110, 75]].into_iter().for_each(|pixel| click_pixel(&mut viewer, pixel));
    let [a, b] = viewer.state().tools.points[..] else { panic!("two points were picked") };
    viewer.harness.get_by_role_and_label(egui::accesskit::Role::SpinButton, "Length").click();
    viewer.settle();
    viewer.harness.event(egui::Event::Text("3".into()));
    viewer.press(Key::Enter);
    viewer.click("Set the origin");
    click_pixel(&mut viewer, [90, 75]);
    let transform = viewer.document().transform();
    let [a, b] = [a, b].map(|point| transform.affine().transform_point3(point));
    assert!(a.length() < 1e-9 && (b.length() - 3.0).abs() < 1e-9 && b.y.abs() < 0.03, "{a} {b}");

    let mut viewer = viewer.reopen(|_| {});
    viewer.wait_for("origin was not saved");
    viewer.apply(Command::Close);
    viewer.wait_for("has not been saved");
    viewer.click("Cancel");
    viewer.apply(Command::Save(SaveKind::Scene, viewer.path("level.ply")));
    viewer.settle();
    let (old, new) = (viewer.load("scene.ply"), viewer.load("level.ply"));
    assert!(
        new.up.abs_diff_eq(DVec3::NEG_Y, 1e-6) && new.scene.splats()[0].position.abs_diff_eq(transform.translate, 1e-5)
    );
    assert!(new.cameras[1] == old.cameras[1].transformed(transform) && viewer.document().unsaved().is_empty());
}

#[test]
fn a_transform_that_is_saved_over_its_own_scene_is_not_applied_again() {
    let mut viewer = Viewer::open();
    let transform = crate::scene::Similarity { scale: 2.0, rotate: DVec3::new(0.0, 0.0, 30.0), translate: DVec3::X };
    viewer.apply(Command::Edit(Edit::Level(transform)));
    viewer.press(Key::K);
    let (camera, frame) = (viewer.camera(), viewer.state().path().unwrap().frame(0));
    viewer.apply(Command::Save(SaveKind::Scene, viewer.path("scene.ply")));
    viewer.apply(Command::Confirm(true));
    viewer.wait_until(|viewer| viewer.document().transform().is_identity());
    let now = [viewer.camera(), viewer.state().path().unwrap().frame(0)];
    assert!(
        now.iter()
            .zip([camera, frame])
            .all(|(now, old)| now.position.abs_diff_eq(old.transformed(transform).position, 1e-9))
    );
    let viewer = viewer.reopen(|_| {});
    assert!(viewer.state().scene.as_ref().unwrap().navigation.up().abs_diff_eq(DVec3::NEG_Y, 1e-6));
}
