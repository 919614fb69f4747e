//! Saving pictures and scenes.

use egui::Key;

use super::Viewer;
use crate::{Gpu, GpuScene, Options, Renderer, View};

fn save(viewer: &mut Viewer, entry: &str, clicks: &[&str], name: &str) {
    viewer.menu(&["File", entry]);
    clicks.iter().for_each(|label| viewer.click(label));
    viewer.enter(name);
}

const SCREENSHOT: &str = "Save a screenshot…";

#[test]
fn pictures_keep_their_alpha_at_any_size_and_have_a_legend_unless_it_is_turned_off() {
    let viewer = &mut Viewer::open();
    viewer.state_mut().settings.options.transparent = true;
    save(viewer, SCREENSHOT, &["2×"], "large.png");
    let (scene, options) =
        (GpuScene::upload(&viewer.gpu, &viewer.load("scene.ply").scene).unwrap(), viewer.state().sides());
    let large = Renderer::new(&viewer.gpu).render(&scene, &viewer.camera().with_size([400, 300]), &options[0]).unwrap();
    let saved = image::open(viewer.path("large.png")).unwrap().into_rgba8();
    assert!(saved.dimensions() == (400, 300) && saved.iter().zip(large.to_rgba8()).all(|(a, b)| a.abs_diff(b) <= 1));
    assert!([0, 255].iter().all(|&alpha| saved.pixels().any(|pixel| pixel[3] == alpha)));

    viewer.click("View: overdraw");
    save(viewer, SCREENSHOT, &[], "keyed.png");
    save(viewer, SCREENSHOT, &["With the legend and labels"], "plain.png");
    let [plain, keyed] = ["plain.png", "keyed.png"].map(|name| image::open(viewer.path(name)).unwrap().into_rgb8());
    let changed: Vec<_> = plain.enumerate_pixels().filter(|&(x, y, &pixel)| pixel != keyed[(x, y)]).collect();
    assert!(changed.len() > 10_000 && changed.iter().all(|&(x, y, _)| x > 130 && y > 200));

    save(viewer, "Save the raw values…", &["1×"], "counts.npy");
    let counts = npyz::NpyFile::new(std::fs::File::open(viewer.path("counts.npy")).unwrap()).unwrap();
    let expected = viewer.render("scene.ply", &Options { view: View::Overdraw, ..Options::default() }).values;
    assert!(counts.into_vec::<i32>().unwrap().into_iter().map(f64::from).eq(expected));
}

#[test]
fn a_screenshot_of_a_comparison_has_its_divider_its_labels_and_its_psnr() {
    let viewer = &mut Viewer::open();
    viewer.press(Key::C);
    viewer.state_mut().settings.comparison.wipe = 0.4;
    viewer.settle();
    save(viewer, SCREENSHOT, &[], "wipe.png");
    let (saved, plain) = (image::open(viewer.path("wipe.png")).unwrap().into_rgb8(), viewer.shown());
    let changed = |columns: std::ops::Range<u32>, y| columns.filter(|&x| saved[(x, y)] != plain[(x, y)]).count();
    assert!(
        (50..95)
            .all(|y| saved[(80, y)].0.iter().all(|&channel| channel > 150)
                && changed(0..77, y) + changed(84..200, y) == 0)
    );
    assert!(changed(0..77, 25) > 40 && changed(84..200, 25) > 40);
    assert!(changed(100..185, 125) > 80, "the PSNR's card");

    viewer.click("Tab: Compare");
    viewer.click("Compare by: side by side");
    viewer.menu(&["File", SCREENSHOT]);
    assert!(viewer.shows("the file is twice as wide"));
    viewer.enter("both.png");
    assert_eq!(image::image_dimensions(viewer.path("both.png")).unwrap(), (400, 150));
}

#[test]
fn a_save_that_fails_keeps_the_hiding_unsaved() {
    let viewer = &mut Viewer::open();
    viewer.hide(3..6);
    std::fs::create_dir(viewer.path("folder.ply")).unwrap();
    viewer.menu(&["File", "Save the scene…"]);
    for (name, cause) in [("absent/left.ply", "there is no folder"), ("folder.ply", "this is a folder")] {
        viewer.enter(name);
        assert!(viewer.shows(cause) && viewer.document().unsaved().hidden.is_some());
    }
}

#[test]
fn a_scene_is_offered_as_a_copy_until_it_is_edited() {
    let viewer = &mut Viewer::open();
    for (hidden, name) in [(0..0, "scene-copy.ply"), (3..6, "scene-edited.ply")] {
        viewer.hide(hidden);
        viewer.menu(&["File", "Save the scene…"]);
        assert_eq!(viewer.state().dialogs.prompt.as_ref().unwrap().name, name);
        viewer.press(Key::Escape);
    }
}

#[test]
fn saving_asks_before_it_replaces_the_cameras_beside_the_new_file() {
    let viewer = &mut Viewer::open();
    std::fs::write(viewer.path("new.ply.cameras.json"), "precious").unwrap();
    save(viewer, "Save the scene…", &[], "new.ply");
    assert!(viewer.shows("new.ply.cameras.json exists") && !viewer.path("new.ply").exists());
}

#[test]
fn a_scene_that_is_saved_elsewhere_keeps_its_cameras_and_stays_flipped() {
    let mut viewer = Viewer::open();
    viewer.press(Key::U);
    let (camera, cameras, saved) = (viewer.camera(), viewer.load("scene.ply").cameras, viewer.path("away/turned.ply"));
    std::fs::create_dir(viewer.path("away")).unwrap();
    viewer.harness.key_press_modifiers(egui::Modifiers::COMMAND, Key::S);
    viewer.settle();
    viewer.enter("away/turned.ply");

    let viewer = viewer.reopen(|launch| launch.scene = saved);
    assert_eq!(viewer.state().scene.as_ref().unwrap().cameras, cameras);
    assert!(viewer.camera().world_from_camera.abs_diff_eq(camera.world_from_camera, 1e-6) && camera.up().y > 0.9);
}

#[test]
fn new_graphics_on_a_new_device_rebuild_the_picture_from_the_state() {
    let viewer = &mut Viewer::open();
    viewer.hide(0..30);
    viewer.compare_with_scene("scene.ply");
    assert!(viewer.shows("Picture: scene.ply (30 hidden)") && viewer.shows("Hiding adds to the difference"));
    viewer.click("Tab: Render");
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
    viewer.press(Key::F1);
    assert!(viewer.shows("Drop a file") && !viewer.shows("workgroup tier"));
    viewer.state_mut().viewport.takes_drops = false;
    viewer.gpu = Gpu::new(&crate::GpuOptions { portable: true, ..Default::default() }).unwrap();
    let refused = crate::parallel::Tier::Subgroup.shader("parallel/test_scan");
    crate::gpu::Kernel::new(&viewer.gpu, &refused, "main");
    viewer.harness.state_mut().resume_on(&viewer.gpu);
    viewer.wait_for("using the workgroup tier");
    assert!(viewer.shows("Look around") && !viewer.shows("Drop a file"));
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
    viewer.state_mut().settings.options.alpha_cap = 0.5;
    viewer.settle();
    assert!(!viewer.shows("the alpha cap must"), "the error ends with its cause");
}
