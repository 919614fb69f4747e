//! Framing, the pivot, and the dataset's cameras.

use glam::DVec3;

use super::*;

fn pivot(viewer: &Viewer) -> DVec3 {
    viewer.state().scene.as_ref().unwrap().navigation.pivot()
}

#[test]
fn a_key_frames_the_subject_or_the_selection() {
    let viewer = &mut Viewer::open();
    let (scene, forward) = (viewer.load("scene.ply").scene, viewer.camera().forward());
    let half_angle = (0.5 * viewer.camera().fov()).to_radians();
    viewer.press(Key::Period);
    let expected = scene.extent().center - forward * scene.extent().radius / half_angle.sin();
    assert!(viewer.camera().position.abs_diff_eq(expected, 1e-6) && pivot(viewer) == scene.extent().center);

    viewer.apply(Command::Edit(Edit::Select(Arc::new([7].into_iter().collect()))));
    viewer.menu(&["View", "Frame"]);
    let (splat, camera) = (scene.splats()[7].position, viewer.camera());
    assert!(
        pivot(viewer).abs_diff_eq(splat, 1e-6) && camera.forward() == forward && camera.position.distance(splat) < 4.0
    );
}

#[test]
fn after_a_flight_the_orbit_is_about_the_surface_in_the_middle_and_its_pivot_shows() {
    let viewer = &mut Viewer::open();
    viewer.hide(0..60);
    viewer.hold(Key::S, true);
    (0..3).for_each(|_| _ = viewer.step());
    viewer.hold(Key::S, false);
    viewer.settle();
    // The first of the opaque stack.
    assert!(viewer.camera().position.z < -4.5 && pivot(viewer).abs_diff_eq(DVec3::Z * 2.0, 0.1), "{}", pivot(viewer));

    let (from, to, around) = (viewer.position_of([50, 70]), viewer.position_of([60, 70]), pivot(viewer));
    viewer.harness.hover_at(from);
    viewer.harness.drag_at(from);
    viewer.harness.hover_at(to);
    viewer.settle();
    assert!(viewer.harness.get_by_label("Pivot").rect().contains(viewer.position_of([100, 75])));
    viewer.harness.drop_at(to);
    viewer.settle();
    assert!(
        !viewer.shows("Pivot") && pivot(viewer).abs_diff_eq(around, 1e-9) && viewer.camera().position.x.abs() > 0.5
    );
}

#[test]
fn cameras_are_named_loaded_and_clicked() {
    let viewer = &mut Viewer::open();
    viewer.press(Key::CloseBracket);
    assert!(viewer.shows("camera 1: right"));

    let rotation = glam::DMat3::IDENTITY.to_cols_array_2d();
    let camera = |(name, z)| serde_json::json!({"img_name": name, "width": 64, "height": 48, "fx": 60, "fy": 60, "position": [0, 0, z], "rotation": rotation});
    for (name, cameras) in [("other.json", vec![("far", -20.0), ("near", -8.0)]), ("beyond.json", vec![("away", 50.0)])]
    {
        std::fs::write(viewer.path(name), serde_json::Value::from_iter(cameras.into_iter().map(camera)).to_string())
            .unwrap();
    }
    viewer.menu(&["File", "Load cameras…"]);
    viewer.enter("beyond.json");
    assert!(viewer.shows("none of these cameras sees the scene"));
    viewer.enter("other.json");
    assert!(viewer.shows("Camera 1: near") && viewer.shows("camera 0: far") && !viewer.shows("Frustum"));
    viewer.click("Show the cameras");
    viewer.click("Frustum 1");
    assert!(
        viewer.camera().position.z == -8.0
            && viewer.shows("camera 1: near")
            && viewer.state().requests.inspected.is_none()
    );
    viewer.drag([50, 50], [60, 50]);
    assert!(!viewer.shows("camera 1: near"));
}

#[test]
fn a_click_on_the_first_camera_s_name_gives_the_picture_its_shape() {
    let viewer = &mut Viewer::open();
    let (name, own) = (viewer.labels("in the window's shape").remove(0), viewer.load("scene.ply").cameras.remove(0));
    let has_shape = |shown: crate::Camera| shown.width * own.height == shown.height * own.width;
    assert!(!has_shape(viewer.camera()));
    viewer.click(&name);
    assert!(has_shape(viewer.camera()) && !viewer.shows("in the window's shape"));
}
