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
    [title, &format!("{:.2} dB", difference.psnr.unwrap()), &format!("{ssim:.4}")].iter().all(|text| viewer.shows(text))
}

#[test]
fn a_compressed_scene_is_shown_beside_its_source() {
    let viewer = &mut Viewer::open();
    io::Conversion::default().run(&viewer.path("scene.ply"), &viewer.path("small.spz"), &Default::default()).unwrap();
    viewer.click("Does it still look right?");
    viewer.click("Second scene…");
    viewer.enter("small.spz");
    viewer.click("Compare by: side by side");
    viewer.click("Camera 1: right");
    let (camera, dataset) = (viewer.camera(), &viewer.load("scene.ply").cameras[1]);
    let shape = |camera: &crate::Camera| camera.focal / f64::from(camera.width);
    assert!(camera.position == dataset.position && shape(&camera).abs_diff_eq(shape(dataset), 1e-12));
    assert!(camera.width.abs_diff(2 * camera.height) <= 1);

    let [source, small] = ["scene.ply", "small.spz"].map(|name| viewer.render(name, &Options::default()));
    for (picture, left) in [(&source, 0), (&small, camera.width)] {
        assert!(*viewer.shown().view(left, 0, camera.width, camera.height).to_image() == *picture.to_rgb8());
    }
    assert!(shows_score(viewer, "Distance from the second scene", &source, &small));
    viewer.click("Compare with: order");
    assert!(viewer.shows("Distance from exact"));
    viewer.click("Close the second scene");
    viewer.press(Key::C);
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
    viewer.click("Does it still look right?");
    viewer.click("Second scene…");
    viewer.enter("turned.ply");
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
    viewer.click("Does it still look right?");
    viewer.click("Photo…");
    viewer.enter("square.png");
    viewer.wait_for("square.png: the image is 9x9");
    viewer.click("Photo…");
    viewer.enter("right.png");
    for (name, shade, x) in [("right", 200, 0.5), ("left", 10, 0.0)] {
        viewer.wait_until(|viewer| viewer.shows(&format!("photo: {name}.png")) && viewer.shows("from the photo"));
        let (drawn, photo) = (viewer.render("scene.ply", &Options::default()), photo(shade));
        assert!(viewer.camera().position.x == x && viewer.shown()[(40, 7)] == photo[(40, 7)]);
        assert!(shows_score(viewer, "Distance from the photo", &drawn, &Picture::from_rgb8([48, 24], &photo)));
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
