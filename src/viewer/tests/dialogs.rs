//! The dialog that asks for a file.

use super::*;
use crate::viewer::files::OpenKind;

fn is_asking(viewer: &Viewer) -> bool {
    viewer.harness.query_by_label("File name").is_some_and(|field| field.is_focused())
}

#[test]
fn a_dialog_offers_the_scene_s_folder_and_keeps_the_keys_to_itself() {
    let viewer = &mut Viewer::open();
    std::fs::create_dir(viewer.path("more")).unwrap();
    std::fs::write(viewer.path("more/other.PLY"), ply(2)).unwrap();
    std::fs::write(viewer.path("more/notes.txt"), "").unwrap();
    viewer.menu(&["File", "Open…"]);
    assert_eq!(viewer.harness.get_by_label("Folder path").value().unwrap(), viewer.folder.path().to_str().unwrap());
    let camera = viewer.camera();
    [Key::Num3, Key::CloseBracket, Key::W].into_iter().for_each(|key| viewer.press(key));
    assert!(is_asking(viewer) && viewer.camera() == camera && viewer.state().sides() == [Options::default()]);

    ["In the folder: more", "Parent folder", "In the folder: more"].into_iter().for_each(|label| viewer.click(label));
    assert_eq!(viewer.labels("In the folder: "), ["In the folder: other.PLY"]);
    viewer.click("In the folder: other.PLY");
    viewer.click("Open");
    assert!(!is_asking(viewer) && viewer.is_showing("more/other.PLY"));
}

#[test]
fn a_dialog_stays_open_on_a_bad_name_and_says_why_in_plain_words() {
    let viewer = &mut Viewer::open();
    std::fs::write(viewer.path("bad.ply"), "ply\nnonsense").unwrap();
    viewer.menu(&["File", "Open…"]);
    for (name, cause) in [("absent.ply", "there is no such file"), ("bad.ply", "bad.ply: ")] {
        viewer.enter(name);
        assert!(is_asking(viewer) && viewer.shows(cause) && viewer.state().notices.list.is_empty(), "{name}");
    }
    viewer.press(Key::Escape);

    viewer.menu(&["File", "Save a screenshot…"]);
    viewer.enter("wrong.jpg");
    assert!(is_asking(viewer) && viewer.shows("must end in .png") && !viewer.path("wrong.jpg").exists());
    viewer.enter("right");
    assert!(!viewer.shows("must end in") && viewer.path("right.png").exists());
}

#[test]
fn an_error_has_no_system_code_and_ends_when_the_same_succeeds() {
    let viewer = &mut Viewer::open();
    viewer.apply(Command::Open(OpenKind::SecondScene, viewer.path("absent.ply")));
    viewer.wait_for("absent.ply: ");
    assert!(!viewer.shows("os error"));
    viewer.compare_with_scene("scene.ply");
    assert!(!viewer.shows("absent.ply"));
}

#[test]
#[cfg(target_os = "linux")]
fn the_system_s_dialog_starts_in_the_folder_and_one_that_gives_nothing_says_what_to_install() {
    use crate::viewer::files::FileAction;
    use crate::viewer::messages::Message;

    let viewer = &mut Viewer::open();
    viewer.menu(&["File", "Open…"]);
    viewer.click("Browse…");
    assert!(
        matches!(&viewer.harness.state_mut().take_effects()[..], [Effect::Browse(it)] if it.folder() == viewer.folder.path())
    );
    let (action, other) = (FileAction::Open(OpenKind::Scene), viewer.path("other.ply"));
    viewer.harness.state_mut().receive(Message::FileChosen(action, None));
    viewer.wait_for("install xdg-desktop-portal or zenity");

    std::fs::write(&other, ply(2)).unwrap();
    viewer.harness.state_mut().receive(Message::FileChosen(action, Some(other)));
    viewer.settle();
    assert!(!is_asking(viewer) && viewer.is_showing("other.ply"));
}

#[test]
fn a_save_s_warnings_share_a_card_and_its_folder_is_offered_next() {
    let viewer = &mut Viewer::open();
    std::fs::create_dir(viewer.path("away")).unwrap();
    viewer.menu(&["File", "Save the scene…"]);
    viewer.wait_for(&format!(", where the source is {:.3} KiB", ply(1).len() as f64 / 1024.0));
    viewer.enter("away/small.spz");
    viewer.wait_for("Saved, with warnings");
    assert!(viewer.shows("small.spz, and its cameras as small.spz.cameras.json"));
    assert!(viewer.shows("SPZ rounds") && viewer.labels("Dismiss").len() == 1);
    viewer.click("Dismiss");
    assert!(viewer.state().notices.list.is_empty() && viewer.shows("last saved: small.spz"));

    viewer.click("Tab: Compare");
    viewer.click("Compare with: a scene");
    assert_eq!(viewer.labels("In the folder: "), ["In the folder: small.spz"]);
    viewer.click("Cancel");

    viewer.menu(&["File", "Save the scene…"]);
    viewer.enter("other.spz");
    viewer.wait_for("Saved, with warnings");
    viewer.compare_with_scene("other.spz");
    assert!(
        viewer.shows("PSNR from the second scene") && !viewer.shows("SPZ rounds"),
        "they would cover the comparison"
    );
    viewer.menu(&["File", "Save the scene…"]);
    viewer.enter("third.spz");
    viewer.wait_for("Saved, with warnings");
    viewer.click("Compare by: side by side");
    assert!(!viewer.shows("SPZ rounds"), "likewise when the comparison needs no dialog");
}

#[test]
fn a_tooltip_does_not_stay_over_a_dialog_that_a_key_opens() {
    let viewer = &mut Viewer::open();
    viewer.harness.get_by_label("Alpha threshold value").hover();
    viewer.wait_for("Click to type it");
    viewer.harness.key_press_modifiers(egui::Modifiers::COMMAND, Key::O);
    viewer.settle();
    assert!(is_asking(viewer) && !viewer.shows("Click to type it"));
}
