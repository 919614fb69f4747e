//! The controls of the lens, and the legends of the views that are not counts.

use egui::Key;
use egui_kittest::kittest::Queryable;
use glam::DVec3;

use super::{IN_THE_SCENE, Viewer, camera, click, dataset_camera, is_disabled, open, press, side, slide, viewer};
use crate::{Footprint, Heatmap, Lens, Order, Scene, SortKey, Triangle, View};

fn type_into(viewer: &mut Viewer, field: &str, text: &str) {
    click(viewer, field);
    viewer.get_by_label(field).type_text(text);
    press(viewer, Key::Enter);
}

/// The footprint and the sort key that would be drawn with.
fn effective(viewer: &Viewer) -> (Footprint, SortKey) {
    let (camera, scene) = (camera(viewer), viewer.state().scene.as_ref().unwrap().scene().properties());
    let options = viewer.state().settings.options.adapted_to(&camera);
    (options.footprint_for(&camera), options.resolve(&camera, scene).unwrap().sort_key)
}

#[test]
fn the_footprint_falls_back_while_the_lens_cannot_have_it() {
    let mut viewer = viewer();
    for label in ["Footprint: ray", "Footprint: screen", "Tab: Cameras", "Lens: fisheye", "Tab: Render"] {
        click(&mut viewer, label);
    }
    assert!(is_disabled(&viewer, "Footprint: screen"));
    click(&mut viewer, "Tab: Cameras");
    assert_eq!(effective(&viewer), (Footprint::Ray, SortKey::Distance));
    slide(&mut viewer, "Field of view", 1.0);
    assert!((camera(&viewer).fov() - 360.0).abs() < 1e-9);
    click(&mut viewer, "Lens: equirect");
    assert!(is_disabled(&viewer, "Field of view value") && is_disabled(&viewer, "k1"));

    click(&mut viewer, "Lens: pinhole");
    assert_eq!(effective(&viewer), (Footprint::Screen, SortKey::Z));
    ["Tab: Render", "Sort key: distance", "Tab: Cameras"].into_iter().for_each(|label| click(&mut viewer, label));
    type_into(&mut viewer, "p2", "0,25");
    assert_eq!(camera(&viewer).distortion.tangential, [0.0, 0.25]);
    assert_eq!(effective(&viewer), (Footprint::Ray, SortKey::Distance));
    click(&mut viewer, "Clear");
    assert_eq!(effective(&viewer), (Footprint::Screen, SortKey::Distance));
}

#[test]
fn a_mesh_has_hardness_in_place_of_a_footprint_and_cameras_bring_their_lens() {
    let mut viewer = viewer();
    let mesh = Scene::mesh([Triangle::new(DVec3::AXES, [[1.0; 4]; 3], 0)]);
    let cameras = vec![dataset_camera(0.0), dataset_camera(1.0).with_lens(Lens::Equirect)];
    viewer.state_mut().scene = open(mesh, cameras);
    viewer.run();
    slide(&mut viewer, "Hardness", 0.0);
    assert_eq!(viewer.state().settings.options.hardness, 0.0);
    assert!(viewer.query_by_label("Footprint").is_none());
    click(&mut viewer, "Tab: Profile");
    viewer.get_by_label("Triangles loaded");
    press(&mut viewer, Key::CloseBracket);
    assert_eq!(camera(&viewer).lens, Lens::Equirect);
}

#[test]
fn each_kind_of_view_has_its_legend() {
    let mut viewer = viewer();
    viewer.state_mut().stats.sides = vec![side(Order::Global)];
    for (view, value, texts) in [
        (View::LastSplat, [16_777_217.0, 0.0, 0.0], &["16777217"][..]),
        (View::Distortion, [1.234_56e-9, 0.0, 0.0], &["distortion, in scene units²", "1.235e-9"]),
        (View::ColorMoment, [0.125, 0.375, 0.625], &["0.1250, 0.3750, 0.6250", "Legend: 0 to 4+"]),
        (View::Depth, [2.75, 0.0, 0.0], &["depth, in scene units", "2.750"]),
    ] {
        click(&mut viewer, "More views");
        click(&mut viewer, &format!("View: {view}"));
        assert_eq!(viewer.state().settings.options.view, view);
        let stats = &mut viewer.state_mut().stats;
        (stats.fitted, stats.value_at_cursor) = (Some(Heatmap::new(view, 0.0..=4.0)), Some((view, value)));
        viewer.hover_at(IN_THE_SCENE);
        viewer.run();
        for text in texts {
            viewer.get_by_label(text);
        }
    }
    type_into(&mut viewer, "Range start", "9");
    type_into(&mut viewer, "Range start", "1.5");
    assert_eq!(viewer.state().heatmap(), Some(Heatmap::new(View::Depth, 1.5..=4.0)));
}

#[test]
fn the_queue_needed_has_swatches_and_a_difference_its_own_scale() {
    let mut viewer = viewer();
    let stats = &mut viewer.state_mut().stats;
    (stats.sides, stats.fitted) =
        (vec![side(Order::Global), side(Order::Exact)], Some(Heatmap::new(View::QueueNeeded, 0.0..=64.0)));
    viewer.run();
    for size in ["1", "2", "4", "8", "16", "32", "64", ">64"] {
        viewer.get_by_label(&format!("Swatch: {size}"));
    }
    for label in ["Tab: Compare", "Compare with: an order", "Compare by: difference"] {
        click(&mut viewer, label);
    }
    assert!(viewer.query_by_label("Swatch: 1").is_none() && viewer.query_by_label("Legend: 0 to 31.88+").is_some());
}
