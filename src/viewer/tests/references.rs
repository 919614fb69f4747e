//! Does the other file still look right?

use egui::Key;
use image::{GenericImageView, RgbImage};

use super::{Viewer, ply};
use crate::analysis::Score;
use crate::viewer::commands::Command;
use crate::viewer::files::OpenKind;
use crate::{Options, Picture, io};

fn shows_score(viewer: &Viewer, title: &str, a: &Picture, b: &Picture) -> bool {
    let Score { difference, ssim, .. } = Score::between(a, b).unwrap();
    let shows = |value: f64, unit: &str| {
        let mut numbers = viewer.labels(".").into_iter().filter_map(|it| it.strip_suffix(unit)?.parse::<f64>().ok());
        numbers.any(|shown| (shown - value).abs() <= 5e-4 * value.abs())
    };
    viewer.shows(title) && shows(difference.psnr.unwrap(), " dB") && shows(ssim, "")
}

#[test]
fn a_compressed_scene_is_shown_beside_its_source() {
    let viewer = &mut Viewer::open();
    io::Conversion::default().run(&viewer.path("scene.ply"), &viewer.path("small.spz"), &Default::default()).unwrap();
    viewer.compare_with_scene("small.spz");
    let before = (viewer.camera(), viewer.state().stats.difference);
    viewer.click("Compare by: side by side");
    assert_eq!(
        (viewer.camera(), viewer.state().stats.difference),
        before,
        "it changes neither the view nor the figures"
    );
    ["Tab: Cameras", "Camera 1: right", "Tab: Compare"].into_iter().for_each(|label| viewer.click(label));
    let (camera, dataset) = (viewer.camera(), &viewer.load("scene.ply").cameras[1]);
    let shape = |camera: &crate::Camera| camera.focal / f64::from(camera.width);
    assert!(camera.position == dataset.position && shape(&camera).abs_diff_eq(shape(dataset), 1e-12));
    assert!(camera.width.abs_diff(2 * camera.height) <= 1);

    let [source, small] = ["scene.ply", "small.spz"].map(|name| viewer.render(name, &Options::default()));
    for (picture, left) in [(&source, 0), (&small, camera.width)] {
        assert!(*viewer.shown().view(left, 0, camera.width, camera.height).to_image() == *picture.to_rgb8());
    }
    assert!(shows_score(viewer, "PSNR from the second scene", &source, &small));
    viewer.click("Compare with: an order");
    assert!(viewer.shows("PSNR from exact"));
    viewer.click("Compare with: a scene");
    viewer.click("Close the second scene");
    assert!(viewer.is_showing("scene.ply"));
}

#[test]
fn a_second_scene_in_another_frame_is_rotated_to_match_whichever_is_first() {
    let viewer = &mut Viewer::open();
    // A 180° rotation about x takes the quaternion (w, x, y, z) to (−x, w, −z, y).
    let rotate = |line: &str| match line.split(' ').map(str::parse).collect::<Result<Vec<f32>, _>>().as_deref() {
        Ok(&[x, y, z, ref between @ .., qw, qx, qy, qz]) => {
            [&[x, -y, -z], between, &[-qx, qw, -qz, qy]].concat().iter().map(|value| format!("{value} ")).collect()
        }
        _ => line.to_owned(),
    };
    std::fs::write(viewer.path("turned.ply"), ply(1).lines().map(|line| rotate(line) + "\n").collect::<String>())
        .unwrap();
    viewer.compare_with_scene("turned.ply");
    let is_alike = |viewer: &Viewer| viewer.state().stats.difference.is_some_and(|it| it.max_error <= 1);
    assert!(viewer.shows("by 180° about X") && is_alike(viewer));

    let open = Command::Open(OpenKind::Scene, viewer.path("turned.ply"));
    viewer.apply(open);
    viewer.wait_until(|viewer| !viewer.shows("by 180° about X") && is_alike(viewer));
}

#[test]
fn photos_follow_their_cameras_and_one_of_another_shape_is_refused() {
    let viewer = &mut Viewer::open();
    let photo = |shade: u8| RgbImage::from_fn(48, 24, |x, y| [shade, x as u8, y as u8].into());
    for (name, image) in [("left.png", photo(10)), ("right.png", photo(200)), ("square.png", RgbImage::new(9, 9))] {
        image.save(viewer.path(name)).unwrap();
    }
    viewer.click("Tab: Compare");
    viewer.click("Compare with: a photo");
    viewer.enter("square.png");
    viewer.wait_for("square.png: the image is 9x9");
    viewer.enter("right.png");
    for (name, shade, x) in [("right", 200, 0.5), ("left", 10, 0.0)] {
        viewer.wait_until(|viewer| viewer.shows(&format!("Picture: {name}.png")) && viewer.shows("from the photo"));
        let (drawn, photo) = (viewer.render("scene.ply", &Options::default()), photo(shade));
        assert!(viewer.camera().position.x == x && viewer.shown()[(40, 7)] == photo[(40, 7)]);
        assert!(shows_score(viewer, "PSNR from the photo", &drawn, &Picture::from_rgb8([48, 24], &photo)));
        viewer.press(Key::CloseBracket);
    }
}

#[test]
fn a_changed_file_is_loaded_again_unless_it_is_half_written() {
    let viewer = &mut Viewer::open();
    viewer.drag([100, 70], [104, 72]);
    let (camera, before, newer) = (viewer.camera(), viewer.shown(), ply(2));
    std::fs::write(viewer.path("scene.ply"), &newer[..newer.len() / 2]).unwrap();
    viewer.wait_for("The scene in the window is as it was");
    assert!(viewer.shown() == before);
    std::fs::write(viewer.path("scene.ply"), newer).unwrap();
    viewer.wait_until(|viewer| viewer.shown() != before);
    assert!(viewer.is_showing("scene.ply") && viewer.camera() == camera && !viewer.shows("as it was"));
}
