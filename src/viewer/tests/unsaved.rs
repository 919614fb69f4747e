//! Edits are the user's work, and nothing may lose them or apply them to other splats without asking.

use super::*;
use crate::viewer::files::{OpenKind, SaveKind};

impl Viewer {
    fn scene_name(&self) -> &str {
        &self.state().scene.as_ref().unwrap().name
    }
}

#[test]
fn what_is_hidden_while_another_scene_loads_is_asked_about() {
    let viewer = &mut Viewer::open();
    std::fs::write(viewer.path("other.ply"), ply(2)).unwrap();
    viewer.apply(Command::Open(OpenKind::Scene, viewer.path("other.ply")));
    viewer.hide(3..6);
    viewer.wait_for("Opening another scene discards it");
    assert_eq!(viewer.scene_name(), "scene.ply");
    viewer.click("Discard");
    assert!(viewer.scene_name() == "other.ply" && viewer.is_showing("other.ply"));
}

#[test]
fn a_reload_waits_for_a_dialog_and_leaves_only_the_indices_to_save() {
    let viewer = &mut Viewer::open();
    viewer.hide(3..6);
    std::fs::write(viewer.path("old.ply"), "old").unwrap();
    viewer.apply(Command::Save(SaveKind::Scene, viewer.path("old.ply")));
    std::fs::write(viewer.path("scene.ply"), ply(2)).unwrap();
    viewer.wait_until(|viewer| viewer.harness.state().has_reload_waiting());
    viewer.click("Replace");
    assert!(viewer.shows("its rows may not be those that you hid") && viewer.shows("loading it again discards it"));
    assert_eq!(std::fs::read(viewer.path("old.ply")).unwrap(), b"old");

    viewer.click("Save first…");
    viewer.enter("hidden.txt");
    viewer.wait_for("Loaded scene.ply again");
    assert!(io::read_indices(&viewer.path("hidden.txt")).unwrap().iter().eq(3..6));
    assert!(viewer.is_showing("scene.ply"));
}

#[test]
fn a_file_that_is_replaced_while_it_is_first_read_is_read_again() {
    let mut viewer = Viewer::open().reopen(|launch| {
        let file = launch.scene.clone();
        launch.first_view = Box::new(move |loaded| {
            std::fs::write(&file, ply(2)).unwrap();
            loaded.first_view([1, 1]).map(Into::into)
        });
    });
    viewer.wait_for("Loaded scene.ply again");
    assert!(viewer.is_showing("scene.ply"));
}

#[test]
fn a_view_does_not_hide_the_splats_of_another_scene() {
    let viewer = &mut Viewer::open();
    viewer.hide(3..6);
    for (output, name) in [(SaveKind::View, "kept.view.json"), (SaveKind::Scene, "left.ply")] {
        viewer.apply(Command::Save(output, viewer.path(name)));
        viewer.settle();
    }
    for (input, name) in [(OpenKind::Scene, "left.ply"), (OpenKind::View, "kept.view.json")] {
        viewer.apply(Command::Open(input, viewer.path(name)));
        viewer.settle();
    }
    viewer.wait_for("a scene that has 80, and this one has 77");
    assert_eq!(viewer.document().hidden().len(), 0);
}

#[test]
fn closing_waits_for_a_save_and_is_cancelled_if_that_fails() {
    let viewer = &mut Viewer::open();
    viewer.state_mut().settings.export.size = Some([u32::MAX >> 8, 1]);
    for (name, closes) in [("too-wide.png", false), ("fine.png", true)] {
        viewer.apply(Command::Save(SaveKind::Picture, viewer.path(name)));
        viewer.apply(Command::Close);
        assert!(!viewer.harness.state().is_closed());
        viewer.settle();
        assert_eq!((viewer.harness.state().is_closed(), viewer.path(name).exists()), (closes, closes));
        viewer.state_mut().settings.export.size = None;
    }
}

fn recovery_files(viewer: &Viewer) -> usize {
    let files = std::fs::read_dir(viewer.path("configuration/unsaved")).into_iter().flatten();
    files.filter(|file| file.as_ref().unwrap().path().extension().is_some_and(|it| it == "txt")).count()
}

#[test]
fn hiding_that_was_never_saved_comes_back_with_its_own_scene_until_it_is_discarded() {
    let mut viewer = Viewer::open();
    viewer.hide(3..6);
    viewer.settle();
    std::fs::write(viewer.path("other.ply"), ply(2)).unwrap();
    let mut viewer = viewer.reopen(|launch| launch.scene.set_file_name("other.ply"));
    assert_eq!((viewer.document().hidden().len(), recovery_files(&viewer)), (0, 1));

    viewer.apply(Command::Open(OpenKind::Scene, viewer.path("scene.ply")));
    viewer.wait_for("hidden again");
    assert!(viewer.document().unsaved().hidden.unwrap().iter().eq(3..6) && viewer.document().can_undo());

    viewer.apply(Command::Close);
    viewer.settle();
    viewer.click("Discard");
    let viewer = viewer.reopen(|_| {});
    assert_eq!((viewer.document().hidden().len(), recovery_files(&viewer)), (0, 0));
}

#[test]
fn two_windows_on_one_scene_keep_their_own_recovery_files_until_they_save() {
    let mut first = Viewer::open();
    first.hide(3..6);
    first.wait_until(|viewer| recovery_files(viewer) == 1);
    let mut second = Viewer::open().reopen(|launch| {
        launch.settings_file = Some(SettingsFile::within(&first.path("configuration")));
    });
    second.hide(9..10);
    second.wait_until(|_| recovery_files(&first) == 2);
    assert_eq!(second.document().hidden().len(), 1);
    first.apply(Command::Save(SaveKind::Indices, first.path("hidden.txt")));
    first.wait_until(|viewer| recovery_files(viewer) == 1);
}

#[test]
fn a_recovery_file_of_version_1_is_restored() {
    let viewer = Viewer::open();
    let (checksum, folder) = (viewer.load("scene.ply").scene.checksum(), viewer.path("configuration/unsaved"));
    std::fs::create_dir_all(&folder).unwrap();
    let list = format!("# splatscope indices, version 1, rows 80, checksum {checksum}\n7\n8\n");
    std::fs::write(folder.join(format!("{checksum:08x}-80-2.txt")), list).unwrap();
    let mut viewer = viewer.reopen(|_| {});
    viewer.wait_for("hidden again");
    assert!(viewer.document().unsaved().hidden.unwrap().iter().eq(7..9));
}
