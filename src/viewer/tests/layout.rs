//! Where things lie in a small window.

use egui::Rect;
use egui::accesskit::Role;

use super::*;
use crate::viewer::notices::Severity;

const WINDOW: Rect = Rect::from_min_max(
    Pos2::new(HARNESS_MARGIN, HARNESS_MARGIN),
    Pos2::new(1000.0 + HARNESS_MARGIN, 600.0 + HARNESS_MARGIN),
);

fn small_viewer() -> Viewer {
    let mut viewer = Viewer::open();
    viewer.harness.set_size(WINDOW.expand(HARNESS_MARGIN).size());
    viewer.settle();
    viewer
}

impl Viewer {
    fn picture_rect(&self) -> Rect {
        let layout = self.state().layout().unwrap();
        let [origin, extent] = [layout.origin, layout.extent()].map(|it| vec2(it.x as f32, it.y as f32));
        Rect::from_min_size(origin.to_pos2(), extent)
    }

    /// Each control says what it does, and lies across the window. Those of the panel may need scrolling down to.
    fn check_controls(&self) {
        let roles = [Role::Button, Role::CheckBox, Role::Slider, Role::SpinButton, Role::ComboBox, Role::Link];
        let panel_edge = WINDOW.left() + crate::viewer::layout::PANEL_WIDTH;
        for node in roles.into_iter().flat_map(|role| self.harness.query_all_by_role(role)) {
            let (label, rect) = (node.accesskit_node().label().unwrap_or_default(), node.rect());
            assert!(
                label.starts_with("Menu: ") || node.accesskit_node().description().is_some(),
                "{label} has no tooltip"
            );
            let is_in_panel = rect.left() < panel_edge && !label.starts_with("Menu: ");
            let space = if is_in_panel { Rect::everything_left_of(panel_edge) } else { WINDOW };
            assert!(space.contains_rect(rect), "{label} at {rect}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn every_control_of_every_tab_and_inspector_fits_and_is_explained() {
    let viewer = &mut small_viewer();
    viewer.hide(3..6);
    [Key::C, Key::V].into_iter().for_each(|key| viewer.press(key));
    let measures = ["Inspect the worst pixel", "Inspect the worst tile", "Rank the whole view"].iter().cycle();
    for (tab, measure) in ["Render", "Edit", "Compare", "Profile", "Cameras", "Path", "Scene"].into_iter().zip(measures)
    {
        viewer.click(&format!("Tab: {tab}"));
        viewer.menu(&["View", "Measure", measure]);
        viewer.check_controls();
    }
    viewer.harness.get_by_label("SSIM").hover();
    viewer.wait_for("Structural similarity");
}

#[test]
fn every_control_of_every_tool_fits_and_is_explained() {
    let viewer = &mut small_viewer();
    viewer.hide(3..6);
    viewer.click("Tab: Edit");
    for tool in ["Rectangle", "Brush", "Box", "Histogram", "Find floaters", "Prune", "Measure a length", "Level"] {
        viewer.click(tool);
        viewer.check_controls();
    }
    viewer.press(Key::K);
    viewer.click("Tab: Path");
    viewer.check_controls();
}

#[test]
fn the_inspector_docks_beside_the_whole_picture_and_can_be_widened() {
    let viewer = &mut small_viewer();
    let (camera, space) = (viewer.camera(), viewer.picture_rect());
    assert_eq!(space, viewer.rect("Picture area"));
    viewer.drag([45, 30], [45, 30]);
    let mut widths = Vec::new();
    for _ in 0..2 {
        let (picture, inspector) = (viewer.picture_rect(), viewer.rect("Inspector"));
        assert!(
            picture.right() <= inspector.left() + 1.0
                && picture.center().distance(space.with_max_x(inspector.left()).center()) < 1.5
        );
        assert!(viewer.camera() == camera && (picture.aspect_ratio() - space.aspect_ratio()).abs() < 0.02);
        widths.push((inspector.width(), viewer.shows("Column: T")));
        let (from, to) = (inspector.left_center(), inspector.left_center() - vec2(220.0, 0.0));
        viewer.harness.hover_at(from);
        viewer.harness.drag_at(from);
        viewer.harness.hover_at(to);
        viewer.harness.drop_at(to);
        viewer.settle();
    }
    assert!(matches!(widths[..], [(narrow, false), (wide, true)] if wide > narrow + 200.0), "{widths:?}");
    viewer.click("Close inspector");
    assert_eq!(viewer.picture_rect(), space);
}

#[test]
fn the_blending_controls_stay_while_the_panel_scrolls_and_no_notice_covers_a_label() {
    let viewer = &mut small_viewer();
    let before = ["Order: exact", "Queue size value", "Alpha threshold value"].map(|label| viewer.rect(label));
    viewer.harness.get_by_label("Reset the settings").scroll_to_me();
    viewer.settle();
    assert!(WINDOW.contains_rect(viewer.rect("Reset the settings")));
    assert_eq!(["Order: exact", "Queue size value", "Alpha threshold value"].map(|label| viewer.rect(label)), before);

    viewer.press(Key::C);
    (0..4).for_each(|number| viewer.state_mut().notices.add(Severity::Warning, format!("Warning number {number}")));
    viewer.settle();
    let notices = viewer.harness.ctx.memory(|memory| memory.area_rect(egui::Id::unique("notices"))).unwrap();
    assert!(
        viewer.rect("Picture area").contains_rect(notices) && notices.top() > viewer.rect("Picture: exact").bottom()
    );
}

#[test]
fn the_list_of_controls_is_whole_and_labels_stand_clear_of_a_small_picture() {
    let viewer = &mut small_viewer();
    viewer.press(Key::F1);
    let dialog = viewer.harness.ctx.memory(|memory| memory.area_rect(egui::Id::unique("Controls"))).unwrap();
    let rows = dialog.with_max_y(viewer.rect("Close the controls").top());
    for label in ["Orbit", "View menu", "Freeze the camera and step outside", "F1"] {
        assert!(WINDOW.contains_rect(dialog) && rows.contains_rect(viewer.rect(label)), "{label} is not in {rows}");
    }
    viewer.press(Key::Escape);

    viewer.press(Key::C);
    viewer.menu(&["View", "Measure", "Inspect the worst pixel"]);
    assert!(viewer.rect("Picture: exact").bottom() < viewer.picture_rect().top() && viewer.shows(" for both pictures"));
}
