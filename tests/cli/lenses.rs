//! Lenses, meshes, every output, masks and many cameras.

use std::fs;

use image::{GrayImage, Luma};
use serde_json::{Value, json};
use splatscope::{Heatmap, View};

use super::{VIEW, Workspace};

const CENTER: usize = 12 * 33 + 16;
/// Half-transparent walls 3 and 6 ahead of `VIEW`: red, and blue. The view's axis meets them at their centroids.
const WALLS: &str = "OFF\n6 2 0\n-90 -50 -1\n90 -50 -1\n0 100 -1\n-90 -50 2\n90 -50 2\n0 100 2\n\
                     3 0 1 2 1.0 0.0 0.0 0.5\n3 3 4 5 0.0 0.0 1.0 0.5\n";

fn with_walls() -> Workspace {
    let workspace = Workspace::new();
    fs::write(workspace.path("walls.off"), WALLS).unwrap();
    workspace
}

/// Writes cameras at the position of `VIEW`, each with its own changes.
fn write_cameras(workspace: &Workspace, changes: &[Value]) {
    let camera = |changes: &Value| {
        let rotation = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
        let mut camera =
            json!({"width": 33, "height": 25, "fx": 12.5, "fy": 12.5, "position": [0, 0, -4], "rotation": rotation});
        camera.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        camera
    };
    fs::write(workspace.path("cameras.json"), Value::from_iter(changes.iter().map(camera)).to_string()).unwrap();
}

fn names_in(workspace: &Workspace, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(workspace.path(folder)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn every_view_of_a_mesh_is_saved_raw_and_as_a_heatmap() {
    let workspace = with_walls();
    for (view, expected) in [
        ("alpha", &[0.75][..]),
        ("depth", &[4.0]),
        ("distortion", &[9.0 / 8.0]),
        ("depth-moment", &[4.5 + 9.0]),
        ("color-distortion", &[0.125, 0.0, 0.125]),
        ("color-moment", &[0.5, 0.0, 0.25]),
        ("color --background transparent", &[0.5, 0.0, 0.25, 0.75]),
    ] {
        workspace.text(&format!("render walls.off {VIEW} --show {view} -o raw.npy"));
        let (shape, values) = workspace.npy::<f32>("raw.npy");
        assert_eq!(shape, [25, 33, expected.len() as u64][..if expected.len() == 1 { 2 } else { 3 }]);
        let pixel = values.chunks(expected.len()).nth(CENTER).unwrap();
        assert!(
            pixel.iter().zip(expected).all(|(got, want)| (got - want).abs() < 5e-3 * want + 1e-6),
            "{view}: {pixel:?}"
        );
    }
    workspace.text(&format!("render scene.ply {VIEW} --show last-splat -o ids.npy"));
    let (shape, ids) = workspace.npy::<i64>("ids.npy");
    assert_eq!((shape, ids[0], ids[CENTER]), (vec![25, 33], -1, 0));

    let report = workspace.json(&format!("render walls.off {VIEW} --show depth --range 3,7.1 -o depth.png"));
    assert_eq!([&report["range_start"], &report["range"]], [3.0, 7.1]);
    assert_eq!(workspace.png("depth.png")[(16, 12)].0[..], Heatmap::new(View::Depth, 3.0..=7.1).to_rgb8(&[4.0]));
}

#[test]
fn each_lens_sends_a_pixels_ray_its_own_way() {
    let workspace = with_walls();
    // Five pixels right of the centre. The walls' mean depth is 4 along the axis.
    let equirect = "--eye 0,0,-4 --target 0,0,0 --size 33x25 --lens equirect";
    for (camera, degrees) in [(VIEW, 0.0), (&format!("{VIEW} --lens fisheye"), 18.0), (equirect, 5.0 * 360.0 / 33.0)] {
        workspace.text(&format!("render walls.off {camera} --show depth -o depth.npy"));
        let depth = workspace.npy::<f32>("depth.npy").1[CENTER + 5];
        assert!((depth * f32::to_radians(degrees).cos() - 4.0).abs() < 0.01, "{camera}: {depth}");
    }
}

#[test]
fn footprint_and_hardness_give_the_analytic_alpha() {
    let workspace = with_walls();
    // The far splat and the far wall, under the ray (0.16, 0, 1). It passes the splat at a distance of 0.79.
    let by_ray = 0.5 * f32::exp(-0.5 * 0.64 / 1.0256 * f32::exp(2.0));
    for (arguments, expected) in
        [("scene.ply --footprint ray --filter 0", by_ray), ("walls.off --hardness 0", 0.5 * (1.0 - 3.0 * 0.96 / 180.0))]
    {
        workspace.text(&format!("render {arguments} {VIEW} --near 4.5 --show alpha -o alpha.npy"));
        let alpha = workspace.npy::<f32>("alpha.npy").1[CENTER + 2];
        assert!((alpha - expected).abs() < 1e-3, "{arguments}: {alpha}");
    }
}

#[test]
fn the_sort_key_decides_which_splat_is_last() {
    let workspace = Workspace::new();
    // From here the blue splat, the file's first, has the lesser z and the greater distance.
    let view = "--eye -4,0,0.2 --target 0,0,-0.2 --size 33x25 --show last-splat -o last.npy";
    for (key, last) in [("z", 1), ("distance", 0)] {
        workspace.text(&format!("render scene.ply {view} --sort-key {key}"));
        assert_eq!(workspace.npy::<i64>("last.npy").1[CENTER], last, "{key}");
    }
}

#[test]
fn a_transparent_png_has_straight_alpha_and_masked_tiles_are_empty() {
    let workspace = with_walls();
    GrayImage::from_fn(33, 25, |x, y| Luma([u8::from((x, y) == (31, 0))])).save(workspace.path("mask.png")).unwrap();
    workspace.text(&format!("render walls.off {VIEW} --background transparent --mask mask.png -o clear.png"));
    for (x, y, pixel) in image::open(workspace.path("clear.png")).unwrap().into_rgba8().enumerate_pixels() {
        assert_eq!(pixel.0, if (x / 16, y / 16) == (1, 0) { [170, 0, 85, 191] } else { [0; 4] }, "{x}, {y}");
    }
}

#[test]
fn all_cameras_go_to_a_folder_each_as_it_would_alone() {
    let workspace = Workspace::new();
    let wide = json!({"img_name": "../a.jpg", "model": "equirect", "width": 40, "height": 20});
    write_cameras(&workspace, &[json!({"img_name": "front.jpg"}), wide]);
    let report = workspace.json("render scene.ply --camera all -o all");
    assert_eq!(names_in(&workspace, "all"), ["_a.png", "front.png"]);
    for (index, picture) in report["pictures"].as_array().unwrap().iter().enumerate() {
        workspace.text(&format!("render scene.ply --camera {index} -o one.png"));
        assert!(workspace.png(picture["output"].as_str().unwrap()) == workspace.png("one.png"));
    }
    workspace.text("render scene.ply --camera all --format npy -o all");
    assert_eq!(workspace.npy::<f32>("all/_a.npy").0, [20, 40, 3]);

    let report = workspace.json("compare scene.ply --camera all --against queue:1 -o differences");
    assert_eq!((&report["pictures"][1]["name"], &report["pictures"][1]["max_error"]), (&json!("../a.jpg"), &json!(0)));
    assert_eq!(names_in(&workspace, "differences"), ["_a.png", "front.png"]);
}

#[test]
fn one_impossible_camera_leaves_nothing_behind() {
    let workspace = Workspace::new();
    workspace.assert_fails("render scene.ply --camera all -o all", "--cameras");
    write_cameras(&workspace, &[json!({}), json!({"model": "fisheye"})]);
    workspace.assert_fails("render scene.ply --camera all -o all --footprint screen", "camera 1: the screen footprint");
    write_cameras(&workspace, &[json!({}), json!({"model": "fisheye", "width": 1_000_000})]);
    workspace.assert_fails("render scene.ply --camera all -o all", "camera 1: a picture of 1000000x25");
    workspace.assert_fails("compare scene.ply --camera all --against exact -o all", "1000000x25");
    assert_eq!(names_in(&workspace, "."), ["cameras.json", "scene.ply"]);
}

#[test]
fn options_that_cannot_work_together_are_refused() {
    let workspace = with_walls();
    GrayImage::new(3, 2).save(workspace.path("mask.png")).unwrap();
    fs::write(workspace.path("bad.off"), WALLS.replace("3 4 5", "3 4 6")).unwrap();
    for (arguments, cause) in [
        ("scene.ply --lens fisheye --footprint screen", "use the ray footprint"),
        ("scene.ply --fov 200", "a fisheye sees more"),
        ("scene.ply --lens equirect --fov 90", "whole sphere"),
        ("scene.ply --mask mask.png", "the mask is 3x2 and the picture is 1280x720"),
        ("bad.off", "bad.off: face 1 names the missing vertex 6"),
    ] {
        workspace.assert_fails(&format!("render {arguments} -o a.png"), cause);
    }
}

#[test]
fn info_counts_triangles() {
    let report = with_walls().json("info walls.off");
    assert_eq!(json!(["format", "triangles", "splats"].map(|key| &report[key])), json!(["OFF", 2, 0]));
}
