//! The menu bar, and the shortcuts that it shows.

use super::*;
use crate::viewer::files::{FileAction, SaveKind};
use crate::viewer::ui::actions;

#[test]
fn every_action_is_in_a_menu_that_fits_a_small_window_and_no_two_share_a_shortcut() {
    let (mut viewer, mut missing) = (viewer(), Vec::from_iter(actions::all().map(|it| format!("Menu: {}", it.name))));
    viewer.set_size(vec2(1000.0, 600.0));
    for menus in [
        &["File"][..],
        &["Edit", "Select"],
        &["Edit", "Transform"],
        &["View", "Measure"],
        &["View", "Viewpoint"],
        &["Path"],
        &["Help"],
    ] {
        menus.iter().for_each(|menu| click(&mut viewer, &format!("Menu: {menu}")));
        missing.retain(|name| !viewer.query_by_label(name).is_some_and(|entry| entry.rect().bottom() <= 600.0));
        press(&mut viewer, Key::Escape);
    }
    assert_eq!(missing, [""; 0]);
    let shortcuts = Vec::from_iter(actions::all().filter_map(|action| action.shortcut));
    assert!(shortcuts.iter().enumerate().all(|(at, shortcut)| !shortcuts[..at].contains(shortcut)));
}

#[test]
fn ctrl_s_saves_the_scene_and_with_shift_a_screenshot() {
    let mut viewer = viewer();
    for (modifiers, key, action) in [
        (Modifiers::COMMAND, Key::S, FileAction::Save(SaveKind::Scene)),
        (Modifiers::COMMAND | Modifiers::SHIFT, Key::S, FileAction::Save(SaveKind::Picture)),
        (Modifiers::COMMAND, Key::O, FileAction::Open(OpenKind::Scene)),
    ] {
        viewer.key_press_modifiers(modifiers, key);
        viewer.run();
        assert_eq!(viewer.state().dialogs.prompt.as_ref().map(|prompt| prompt.action), Some(action));
        press(&mut viewer, Key::Escape);
    }
    assert_eq!(camera(&viewer), dataset_camera(0.0));
}

#[test]
fn a_menu_entry_acts_unless_it_is_disabled() {
    let mut viewer = viewer();
    for label in ["Menu: View", "Menu: Exact order", "Menu: Edit"] {
        click(&mut viewer, label);
    }
    assert!(
        orders(&viewer) == [Order::Exact]
            && is_disabled(&viewer, "Menu: Undo")
            && !is_disabled(&viewer, "Menu: Copy command")
    );
}
