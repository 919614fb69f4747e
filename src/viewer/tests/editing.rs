//! Selecting and removing splats, and saving the rest.

use egui::Modifiers;

use super::*;
use crate::viewer::files::SaveKind;

/// The opaque stack that the first camera looks down.
const STACK: std::ops::Range<u32> = 60..80;

impl Viewer {
    fn selected(&self) -> Vec<u32> {
        self.document().selected().iter().collect()
    }

    /// Presses the button at the first point, and releases it at the last.
    fn stroke(&mut self, points: &[Pos2], modifiers: Modifiers) {
        let button =
            |pos, pressed| egui::Event::PointerButton { pos, button: egui::PointerButton::Primary, pressed, modifiers };
        self.harness.event(egui::Event::ModifiersChanged(modifiers));
        self.harness.hover_at(points[0]);
        self.harness.event(button(points[0], true));
        points[1..].iter().for_each(|&point| self.harness.hover_at(point));
        self.harness.event(button(points[points.len() - 1], false));
        self.settle();
        self.harness.event(egui::Event::ModifiersChanged(Modifiers::NONE));
    }

    fn draw_through(&mut self, pixels: &[[u32; 2]], modifiers: Modifiers) {
        self.stroke(&Vec::from_iter(pixels.iter().map(|&pixel| self.position_of(pixel))), modifiers);
    }

    fn centers_where(&self, test: impl Fn(glam::DVec2) -> bool) -> Vec<u32> {
        let camera = self.camera();
        let inside =
            self.document().scene().splats().iter().filter(|it| camera.projector()(it.position).is_some_and(&test));
        inside.map(|splat| splat.file_index()).collect()
    }
}

#[test]
fn a_drawn_shape_selects_what_is_visible_or_all_and_each_is_a_step() {
    let viewer = &mut Viewer::open();
    let camera = viewer.camera();
    viewer.press(Key::R);
    viewer.draw_through(&[[60, 40], [140, 110]], Modifiers::NONE);
    // The corners are the centres of those pixels, and round up.
    let (visible, all) =
        (viewer.selected(), viewer.centers_where(|at| (61.0..141.0).contains(&at.x) && (41.0..111.0).contains(&at.y)));
    let mut heaviest = [0f64; 80];
    for pixel in (61..141).flat_map(|x| (41..111).map(move |y| [x, y])) {
        for (index, weight) in crate::reference::weights(viewer.document().scene(), &camera, &Options::default(), pixel)
        {
            heaviest[index as usize] = weight.max(heaviest[index as usize]);
        }
    }
    let shows = |index: &u32| heaviest[*index as usize] >= 1.0 / 255.0;
    assert_eq!(visible, Vec::from_iter(all.iter().copied().filter(shows)));
    let tinted = Options { tinted: Some(Arc::clone(viewer.document().selected())), ..Options::default() };
    assert!(*viewer.shown() == *viewer.render("scene.ply", &tinted).to_rgb8() && !viewer.is_showing("scene.ply"));

    viewer.draw_through(&[[97, 72], [103, 78]], Modifiers::NONE);
    assert!(!viewer.selected().contains(&(STACK.end - 1)) && all.contains(&(STACK.end - 1)));

    viewer.click("Depth: all the way through");
    viewer.draw_through(&[[60, 40], [140, 110]], Modifiers::NONE);
    assert_eq!((viewer.selected(), viewer.camera()), (all.clone(), camera));
    viewer.click("Brush");
    viewer.draw_through(&[[98, 75], [100, 75], [102, 75]], Modifiers::COMMAND);
    assert!(viewer.selected().iter().all(|it| !STACK.contains(it)) && !viewer.selected().is_empty());
    viewer.click("Lasso");
    viewer.draw_through(&[[90, 70], [110, 70], [100, 85]], Modifiers::SHIFT);
    assert!(viewer.selected().ends_with(&Vec::from_iter(STACK)));
    (0..4).for_each(|_| viewer.apply(Command::Undo));
    assert_eq!(viewer.selected(), visible);

    viewer.settle();
    viewer.click("Invert");
    assert_eq!(viewer.selected().len(), 80 - visible.len());
    viewer.draw_through(&[[1, 1], [4, 1], [4, 4]], Modifiers::NONE);
    viewer.wait_for("No splat has its centre there");
    viewer.press(Key::H);
    viewer.wait_for("Nothing is selected");
}

#[test]
fn the_handles_of_a_box_and_a_sphere_change_the_selection() {
    let viewer = &mut Viewer::open();
    viewer.click("Tab: Edit");
    for (tool, handle) in [("Box", "Handle: right"), ("Sphere", "Handle: radius")] {
        viewer.click(tool);
        let (before, from) = (viewer.selected().len(), viewer.harness.get_by_label(handle).rect().center());
        viewer.stroke(&[from, from - vec2(40.0, 0.0), from - vec2(200.0, 0.0)], Modifiers::NONE);
        let volume = viewer.state().tools.volume.unwrap();
        let inside = viewer.document().scene().splats().iter().filter(|splat| volume.contains(splat.position));
        assert!(
            inside.map(|splat| splat.file_index()).eq(viewer.selected()) && viewer.selected().len() < before,
            "{tool}"
        );
    }
    viewer.click("Invert");
    assert_eq!(viewer.state().tools.tool, None);
    let kept = viewer.selected().len();
    viewer.click("Show only selected");
    assert_eq!((viewer.document().hidden().len(), viewer.state().tools.tool), (80 - kept, None));
}

#[test]
fn a_range_of_the_histogram_is_selected() {
    let viewer = &mut Viewer::open();
    viewer.menu(&["Edit", "Select", "Histogram"]);
    let plot = viewer.harness.get_by_label("Histogram of the splats").rect();
    viewer.stroke(&[plot.lerp_inside([0.8, 0.5]), plot.right_center() + vec2(30.0, 0.0)], Modifiers::NONE);
    assert_eq!(viewer.selected(), Vec::from_iter(STACK));
    viewer.click("Attribute: contribution");
    let plot = viewer.harness.get_by_label("Histogram of the splats").rect();
    viewer.stroke(&[plot.center(), plot.left_center()], Modifiers::NONE);
    let (selected, ranks) = (viewer.document().selected(), viewer.state().results.editing.importance.fresh().unwrap());
    let shown = crate::selection::Shown::new(viewer.document().scene(), &Default::default()).unwrap();
    assert!((1..80).contains(&selected.len()) && **selected == shown.least_important(ranks, 80 - selected.len()));
}

#[test]
fn pruning_shows_its_cost_before_it_hides_and_does_not_go_on_by_itself() {
    let viewer = &mut Viewer::open();
    viewer.menu(&["Edit", "Select", "Prune"]);
    assert!(viewer.selected().len() == 20 && viewer.selected().ends_with(&Vec::from_iter(65..80)));
    assert!(viewer.shows("Without the selection") && viewer.shows("60 of 80"));
    let psnr = |viewer: &Viewer| viewer.state().results.editing.damage.fresh().unwrap().pooled.psnr.unwrap();
    let mild = psnr(viewer);
    viewer.state_mut().tools.kept_percent = 25.0;
    viewer.settle();
    let harsh = psnr(viewer);
    viewer.click("Hide selected");
    assert!(viewer.selected().is_empty() && viewer.shows("20 of 80") && psnr(viewer) == harsh && harsh < mild - 5.0);

    let (_, worst, _) = viewer.state().results.editing.damage.fresh().unwrap().worst.clone().unwrap();
    viewer.drag([20, 20], [90, 20]);
    viewer.click("Go to the worst view");
    assert_eq!(viewer.camera().position, worst.position);
}

#[test]
fn the_dialog_measures_each_format_before_anything_is_written() {
    let viewer = &mut Viewer::open();
    viewer.hide(0..10);
    viewer.menu(&["File", "Save the scene…"]);
    viewer.click("Save as: SOG");
    viewer.wait_for("PSNR from the source");
    let bytes = viewer.state().results.editing.trial.fresh().unwrap().as_ref().unwrap().bytes;
    viewer.click("Copy save command");
    let line = viewer.copied();
    assert!(line.contains("scene-edited.sog --hide 0-9") && !viewer.path("scene-edited.sog").exists(), "{line}");
    viewer.click("Save");
    assert_eq!(
        (viewer.path("scene-edited.sog").metadata().unwrap().len(), viewer.load("scene-edited.sog").scene.len()),
        (bytes, 70)
    );

    viewer.menu(&["File", "Save the scene…"]);
    viewer.click("Save as: streamed SOG");
    viewer.enter("site");
    assert_eq!(viewer.load("site").levels, 4);

    viewer.hide(0..80);
    viewer.wait_for("Nothing is left of the scene");
    viewer.apply(Command::Save(SaveKind::Scene, viewer.path("none.ply")));
    viewer.wait_for("nothing to save");
}

#[test]
fn a_mesh_is_told_why_it_has_no_tools() {
    let viewer = Viewer::open();
    std::fs::write(viewer.path("mesh.off"), "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n").unwrap();
    let viewer = &mut viewer.reopen(|launch| launch.scene.set_file_name("mesh.off"));
    viewer.press(Key::R);
    assert!(viewer.shows("this is a mesh") && viewer.state().tools.tool.is_none());
}
