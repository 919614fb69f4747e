//! The command lines that the window copies.

use super::*;

fn copy(viewer: &mut Viewer) -> String {
    viewer.menu(&["Edit", "Copy command"]);
    let line = viewer.copied();
    assert!(line.contains(" --size 200x150 ") && line.contains(viewer.path("scene.ply").to_str().unwrap()), "{line}");
    line
}

/// `tests/window` runs such lines, and compares their results with the window's.
#[test]
#[ignore = "slow"]
fn the_copied_command_follows_what_is_shown() {
    let viewer = &mut Viewer::open();
    viewer.state_mut().settings.export.size = Some([400, 300]);
    viewer.press(Key::V);
    let mut check = |clicks: &[&str], parts: &[&str]| {
        clicks.iter().for_each(|label| viewer.click(label));
        let line = copy(viewer);
        assert!(parts.iter().all(|part| line.contains(part)), "{line}");
        assert_eq!(line.contains("--show"), line.starts_with("splatscope render"), "{line}");
    };
    check(&[], &["splatscope render ", "--show tiles", "--range '0.0,"]);
    check(&["Tab: Compare", "Compare with: an order"], &["splatscope compare ", "--against exact"]);
    check(&["Compare by: difference"], &["--range 0.125 -o difference.png"]);
    check(&["Inspect the worst pixel"], &["splatscope inspect ", "--pixel ", "--against exact"]);
    check(&["Tab: Profile", "Inspect the worst tile"], &["splatscope inspect ", "--tile "]);
    check(&["Rank the whole view", "Rank by: waste"], &["0,0,200,150", "--by waste --occluded"]);
    viewer.press(Key::Escape);
    viewer.compare_with_scene("scene.ply");
    assert!(copy(viewer).contains("--against-scene "));
}

#[test]
fn a_comparison_has_a_render_line_unless_it_flickers() {
    let viewer = &mut Viewer::open();
    viewer.click("Tab: Compare");
    viewer.press(Key::C);
    viewer.state_mut().settings.comparison.wipe = 0.25;
    for (mode, flags) in [
        ("wipe", "--wipe 0.25"),
        ("side by side", "--mode side-by-side"),
        ("difference", "--mode difference --range 0.125"),
    ] {
        viewer.click(&format!("Compare by: {mode}"));
        viewer.click("Copy render command");
        let (line, own) = (viewer.copied(), format!(" --against exact -o comparison.png {flags} "));
        assert!(line.starts_with("splatscope render ") && line.contains(&own) && line.contains("200x150"), "{line}");
    }
    viewer.state_mut().settings.comparison.mode = crate::view_file::CompareMode::Flicker;
    viewer.wait_until(|viewer| viewer.is_disabled("Copy render command"));
}
