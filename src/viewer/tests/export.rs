//! Saving pictures, scenes and views, and opening views again.

use egui::Key;

use super::Viewer;
use crate::document::Edit;
use crate::view_file::ViewFile;
use crate::viewer::commands::{Command, Effect};
use crate::{Gpu, GpuScene, Options, Order, Renderer, View};

fn save(viewer: &mut Viewer, clicks: &[&str], name: &str) {
    viewer.click("Save…");
    clicks.iter().for_each(|label| viewer.click(label));
    viewer.enter(name);
}

#[test]
fn pictures_keep_their_alpha_at_any_size_and_take_a_legend_when_asked() {
    let viewer = &mut Viewer::open();
    viewer.state_mut().settings.options.transparent = true;
    save(viewer, &["2×"], "large.png");
    let (scene, options) =
        (GpuScene::upload(&viewer.gpu, &viewer.load("scene.ply").scene).unwrap(), viewer.state().sides());
    let large = Renderer::new(&viewer.gpu).render(&scene, &viewer.camera().with_size([400, 300]), &options[0]).unwrap();
    let saved = image::open(viewer.path("large.png")).unwrap().into_rgba8();
    assert!(saved.dimensions() == (400, 300) && saved.iter().zip(large.to_rgba8()).all(|(a, b)| a.abs_diff(b) <= 1));
    assert!([0, 255].iter().all(|&alpha| saved.pixels().any(|pixel| pixel[3] == alpha)));

    viewer.click("View: overdraw");
    save(viewer, &[], "plain.png");
    save(viewer, &["With the legend and labels"], "keyed.png");
    let [plain, keyed] = ["plain.png", "keyed.png"].map(|name| image::open(viewer.path(name)).unwrap().into_rgb8());
    let changed: Vec<_> = plain.enumerate_pixels().filter(|&(x, y, &pixel)| pixel != keyed[(x, y)]).collect();
    assert!(changed.len() > 10_000 && changed.iter().all(|&(x, y, _)| x > 130 && y > 200));

    save(viewer, &["Save: raw values", "1×"], "counts.npy");
    let counts = npyz::NpyFile::new(std::fs::File::open(viewer.path("counts.npy")).unwrap()).unwrap();
    let expected = viewer.render("scene.ply", &Options { view: View::Overdraw, ..Options::default() }).values;
    assert!(counts.into_vec::<i32>().unwrap().into_iter().map(f64::from).eq(expected));
    save(viewer, &[], "wrong.jpg");
    assert!(viewer.shows("must end in .png") && !viewer.path("wrong.jpg").exists());
}

#[test]
fn a_saved_view_comes_back_whatever_was_changed_since() {
    let viewer = &mut Viewer::open();
    viewer.drag([100, 70], [110, 75]);
    viewer.hide(3..30);
    viewer.click("Order: exact");
    viewer.click("View: overdraw");
    save(viewer, &["Save: view file"], "kept.view.json");
    let (shown, view) = (viewer.shown(), ViewFile::read(&viewer.path("kept.view.json")).unwrap());
    assert!(view.camera == viewer.camera() && view.options.order == Order::Exact && view.options.hidden.is_some());

    viewer.click("Save…");
    viewer.click("Copy as command");
    let command = view.command(&viewer.path("scene.ply"), None).unwrap();
    assert_eq!(viewer.harness.state_mut().take_effects(), [Effect::Copy(command)]);

    [Key::U, Key::CloseBracket, Key::Num1, Key::V, Key::C].into_iter().for_each(|key| viewer.press(key));
    viewer.apply(Command::Edit(Edit::SetHidden(Default::default())));
    viewer.click("Open…");
    viewer.click("View…");
    viewer.enter("kept.view.json");
    viewer.wait_until(|viewer| viewer.camera() == view.camera);
    assert!(viewer.shown() == shown);
}

#[test]
fn a_save_that_fails_keeps_the_hiding_unsaved() {
    let viewer = &mut Viewer::open();
    viewer.hide(3..6);
    std::fs::create_dir(viewer.path("folder.ply")).unwrap();
    viewer.click("Why is it slow here?");
    for (name, cause) in [("absent/left.ply", "there is no folder"), ("folder.ply", "this is a folder")] {
        viewer.click("Save what is left…");
        viewer.enter(name);
        assert!(viewer.shows(cause) && viewer.document().unsaved().is_some());
    }
}

#[test]
fn a_scene_that_is_saved_elsewhere_keeps_its_cameras_and_stays_flipped() {
    let mut viewer = Viewer::open();
    viewer.press(Key::U);
    let (camera, cameras, saved) = (viewer.camera(), viewer.load("scene.ply").cameras, viewer.path("away/turned.ply"));
    std::fs::create_dir(viewer.path("away")).unwrap();
    viewer.click("Scene and load report");
    viewer.click("Save this way up…");
    viewer.enter("away/turned.ply");

    let viewer = viewer.reopen(|launch| launch.scene = saved);
    assert_eq!(viewer.state().scene.as_ref().unwrap().cameras, cameras);
    assert!(viewer.camera().world_from_camera.abs_diff_eq(camera.world_from_camera, 1e-6) && camera.up().y > 0.9);
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_dialog_that_gives_nothing_leads_to_the_path_field_and_says_what_to_install() {
    use egui_kittest::kittest::Queryable;

    use crate::viewer::files::{FileAction, OpenKind};
    use crate::viewer::messages::Message;
    let viewer = &mut Viewer::open();
    assert!(!viewer.shows("zenity"));
    viewer.harness.state_mut().receive(Message::FileChosen(FileAction::Open(OpenKind::Scene), None));
    viewer.settle();
    assert!(viewer.harness.get_by_label("Path").is_focused() && viewer.shows("install xdg-desktop-portal or zenity"));
}

#[test]
fn new_graphics_on_a_new_device_rebuild_the_picture_from_the_state() {
    let viewer = &mut Viewer::open();
    viewer.hide(0..30);
    viewer.click("Does it still look right?");
    viewer.click("Second scene…");
    viewer.enter("scene.ply");
    viewer.click("View: overdraw");
    let shown = viewer.shown();

    viewer.gpu = Gpu::new(&Default::default()).unwrap();
    let engine = viewer.harness.state_mut();
    engine.resume_on(&viewer.gpu);
    engine.state_mut().stats.sides.clear();
    viewer.wait_until(|viewer| viewer.state().stats.sides.len() == 2);
    assert!(viewer.shown() == shown);
}

#[test]
fn the_window_hides_unsupported_file_drops_and_reports_failed_subgroups() {
    let viewer = &mut Viewer::open();
    viewer.click("Open…");
    assert!(viewer.shows("drop a file") && !viewer.shows("workgroup tier"));
    viewer.state_mut().viewport.takes_drops = false;
    viewer.gpu = Gpu::new(&crate::GpuOptions { portable: true, ..Default::default() }).unwrap();
    let refused = crate::parallel::Tier::Subgroup.shader("parallel/test_scan");
    crate::gpu::Kernel::new(&viewer.gpu, &refused, "main");
    viewer.harness.state_mut().resume_on(&viewer.gpu);
    viewer.wait_for("using the workgroup tier");
    viewer.press(Key::F1);
    assert!(!viewer.shows("rop a file"));
}

#[test]
fn a_blank_window_says_that_its_first_picture_is_coming_unless_that_failed() {
    let viewer = &mut Viewer::open();
    assert!(!viewer.shows("the first picture"));
    // Its first draw fails.
    viewer.state_mut().settings.options.alpha_cap = 0.0;
    viewer.harness.state_mut().resume_on(&viewer.gpu);
    viewer.step();
    assert!(viewer.shows("the first picture"));
    viewer.wait_for("the alpha cap must");
    assert!(!viewer.shows("the first picture"));
}
