//! View files.

use super::*;
use crate::Order;
use crate::view_file::{CompareMode, ViewFile};

fn save_view(viewer: &mut Viewer) -> ViewFile {
    viewer.menu(&["File", "Save a view file…"]);
    viewer.enter("kept");
    ViewFile::read(&viewer.path("kept.view.json")).unwrap()
}

#[test]
#[ignore = "slow"]
fn a_saved_view_comes_back_whatever_was_changed_since() {
    let viewer = &mut Viewer::open();
    viewer.drag([100, 70], [110, 75]);
    viewer.hide(3..30);
    viewer.click("Order: exact");
    viewer.click("View: overdraw");
    let (view, shown) = (save_view(viewer), viewer.shown());
    assert!(view.camera == viewer.camera() && view.options.order == Order::Exact && view.options.hidden.is_some());

    [Key::U, Key::CloseBracket, Key::Num1, Key::V, Key::C].into_iter().for_each(|key| viewer.press(key));
    viewer.menu(&["Edit", "Show all"]);
    viewer.menu(&["File", "Apply a view file…"]);
    viewer.enter("kept.view.json");
    viewer.wait_until(|viewer| viewer.camera() == view.camera);
    assert!(viewer.shown() == shown);
}

#[test]
fn a_view_brings_its_scene_and_its_comparison() {
    let mut viewer = Viewer::open();
    std::fs::write(viewer.path("other.ply"), ply(2)).unwrap();
    viewer.drag([100, 70], [110, 75]);
    let camera = viewer.camera();
    viewer.compare_with_scene("other.ply");
    viewer.click("Compare by: side by side");
    let (view, shown) = (save_view(&mut viewer), viewer.shown());
    assert!(view.camera == camera && view.comparison.as_ref().unwrap().mode == CompareMode::SideBySide);

    let mut viewer = viewer.reopen(|launch| launch.scene.set_file_name("other.ply"));
    viewer.menu(&["File", "Open…"]);
    viewer.enter("kept.view.json");
    viewer.wait_until(|viewer| viewer.shown() == shown);
    assert!(viewer.shows("Picture: scene.ply") && viewer.shows("Picture: other.ply"));

    let mut viewer = viewer.reopen(|launch| {
        (launch.comparison, launch.keeps_size) = (view.comparison, true);
        launch.first_view = Box::new(move |_| Ok(camera.clone().into()));
    });
    viewer.wait_until(|viewer| viewer.shown() == shown);
}
