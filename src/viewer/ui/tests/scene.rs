//! The load report, and the choices that belong to a scene.

use egui::Key;
use egui_kittest::kittest::Queryable;
use glam::DVec3;

use super::{camera, click, press, viewer};
use crate::viewer::commands::Command;
use crate::viewer::notices::Severity;

#[test]
fn the_report_is_shown_and_any_axis_or_level_can_be_chosen() {
    let mut viewer = viewer();
    let source = &mut viewer.state_mut().scene.as_mut().unwrap().source;
    (source.report, source.warnings) = (vec![("format", "SOG 2".into())], vec!["3 splats were dropped".into()]);
    (source.level, source.levels) = (1, 3);
    click(&mut viewer, "Tab: Scene");
    for text in ["SOG 2", "3 splats were dropped"] {
        viewer.get_by_label(text);
    }
    for (label, up) in [("Up: +Y", DVec3::Y), ("Up: −Z", DVec3::NEG_Z), ("Up: +X", DVec3::X)] {
        click(&mut viewer, label);
        assert!(camera(&viewer).up().abs_diff_eq(up, 1e-9), "{label}");
    }
    press(&mut viewer, Key::U);
    assert!(camera(&viewer).up().abs_diff_eq(DVec3::NEG_X, 1e-9));
    click(&mut viewer, "Level of detail");
    click(&mut viewer, "level 2");
    assert_eq!(viewer.state().commands, [Command::Reload(Some(2))]);
}

#[test]
fn home_depends_on_the_up_and_not_on_the_way_to_it() {
    for has_cameras in [true, false] {
        let mut viewer = viewer();
        viewer.state_mut().scene.as_mut().unwrap().cameras.retain(|_| has_cameras);
        let first = camera(&viewer);
        for label in ["Tab: Scene", "Up: +X", "Up: +Y", "Up: −Y", "Tab: Cameras", "First view"] {
            click(&mut viewer, label);
        }
        assert_eq!(camera(&viewer), first);
    }
}

#[test]
fn text_from_a_file_stays_plain() {
    let mut viewer = viewer();
    // As in the window, a letter that the font lacks is a box.
    viewer.ctx.set_missing_glyph_policy(egui::MissingGlyphPolicy::Tofu);
    viewer.state_mut().notices.add(Severity::Error, "<b>a</b>\n\u{1b}[2J\u{202e}.ply");
    viewer.run();
    viewer.get_by_label("<b>a</b>\u{fffd}\u{fffd}[2J\u{fffd}.ply");
}
