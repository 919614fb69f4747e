//! What one run leaves for the next.

use egui::Key;
use glam::DVec3;

use super::{Viewer, ply};
use crate::Options;
use crate::viewer::commands::Command;

fn up(viewer: &Viewer) -> DVec3 {
    viewer.state().scene.as_ref().unwrap().navigation.up()
}

#[test]
fn the_panel_and_the_preferences_come_back_but_not_the_picture_s_options() {
    let mut viewer = Viewer::open();
    for label in [
        "Order: queue",
        "Lower the detail while moving",
        "Tab: Scene",
        "Reload a scene when its file changes",
        "Tab: Profile",
        "Figures",
    ] {
        viewer.click(label);
    }
    [Key::V, Key::Tab].into_iter().for_each(|key| viewer.press(key));

    let mut viewer = viewer.reopen(|_| {});
    assert!(!viewer.shows("Tab: Profile"));
    viewer.press(Key::Tab);
    assert!(viewer.shows("Median list") && !viewer.shows("Tile entries"));
    assert!(!viewer.state().preferences.viewer.reload && !viewer.state().preferences.viewer.adaptive);
    assert!(viewer.state().sides() == [Options::default()]);
    viewer.click("Figures");
    assert!(viewer.reopen(|_| {}).shows("Tile entries"));
}

#[test]
fn each_file_keeps_its_up_unless_the_command_line_places_the_camera() {
    let mut viewer = Viewer::open();
    let own = up(&viewer);
    viewer.press(Key::U);
    let flipped = viewer.camera();
    let viewer = viewer.reopen(|launch| launch.places_camera = true);
    assert_eq!(up(&viewer), own);
    let mut viewer = viewer.reopen(|_| {});
    assert!(up(&viewer) == -own && viewer.camera() == flipped);
    viewer.press(Key::Home);
    assert_eq!(viewer.camera(), flipped);
    viewer.press(Key::U);
    assert_eq!(viewer.state().preferences.up, [], "a file's own up needs no entry");

    viewer.click("Tab: Scene");
    viewer.click("Up: +X");
    for (command, expected) in
        [(Command::Undo, own), (Command::Undo, -own), (Command::Redo, own), (Command::Redo, DVec3::X)]
    {
        viewer.apply(command);
        assert_eq!(up(&viewer), expected);
    }
    let viewer = viewer.reopen(|_| {});
    assert!(up(&viewer) == DVec3::X && viewer.camera().up().abs_diff_eq(DVec3::X, 1e-9));

    std::fs::remove_file(viewer.path("cameras.json")).unwrap();
    let viewer = viewer.reopen(|launch| launch.scene = launch.scene.with_file_name("configuration/../scene.ply"));
    let mut loaded = viewer.load("scene.ply");
    loaded.up = DVec3::X;
    assert!(viewer.camera().position == loaded.first_view([1, 1]).unwrap().position && viewer.shows("your choice"));

    std::fs::write(viewer.path("other.ply"), ply(2)).unwrap();
    assert_eq!(up(&viewer.reopen(|launch| launch.scene.set_file_name("other.ply"))), DVec3::NEG_Y);
}

#[test]
fn recent_files_are_offered_and_a_missing_one_is_an_error() {
    let viewer = Viewer::open();
    std::fs::write(viewer.path("other.ply"), ply(2)).unwrap();
    let viewer = viewer.reopen(|launch| launch.scene.set_file_name("other.ply"));
    let mut viewer = viewer.reopen(|launch| launch.scene = "missing.ply".into());
    let [scene, other] = ["scene.ply", "other.ply"].map(|name| format!("Recent: {}", viewer.path(name).display()));
    assert_eq!(viewer.labels("Recent: "), [&*other, &*scene]);
    viewer.click(&scene);
    assert!(viewer.is_showing("scene.ply"));

    std::fs::remove_file(viewer.path("other.ply")).unwrap();
    viewer.menu(&["File", "Open recent"]);
    assert_eq!(viewer.labels("Recent: "), [&*scene, &*other]);
    viewer.click(&other);
    assert!(viewer.shows("other.ply: ") && viewer.shows("Error") && viewer.is_showing("scene.ply"));
    viewer.menu(&["File", "Open recent"]);
    viewer.click("Clear the recent files");
    assert!(viewer.reopen(|launch| launch.scene = "missing.ply".into()).labels("Recent: ").is_empty());
}

#[test]
fn the_warning_of_a_damaged_file_survives_the_opening_of_a_scene() {
    let mut viewer = Viewer::open().reopen(|launch| {
        std::fs::write(launch.scene.with_file_name("configuration/settings.json"), "{").unwrap();
    });
    viewer.wait_for("settings.damaged-1.json");
    viewer.menu(&["File", "Open recent"]);
    viewer.click(&format!("Recent: {}", viewer.path("scene.ply").display()));
    assert!(viewer.shows("The settings file is damaged"));
}
