use glam::{DVec2, DVec3};
use serde_json::{Value, json};

use super::{POSE, assert_pose, assert_refused, find_for, folder_of, read, write};
use crate::io::read_cameras;
use crate::{Camera, Distortion, Lens, Result};

/// Its poses were rotated by (x, y, z) → (x, z, −y), and scaled by 2.
pub(super) const NERFSTUDIO: &str = r#"{
    "camera_model": "OPENCV", "w": 200, "h": 100.0, "fl_x": 80, "fl_y": 90, "cx": 101, "cy": 49, "k1": 0.1, "p2": 0.004,
    "applied_transform": [[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0]], "applied_scale": 2,
    "frames": [
        {"file_path": "./images/left/1.jpg", "transform_matrix": [[1, 0, 0, 1], [0, 0, -1, 2], [0, 1, 0, 3], [0, 0, 0, 1]]},
        {"file_path": ".\\images\\right\\1.jpg", "w": 64, "fl_x": 70, "distortion_params": [1, 2, 3, 4, 5, 6],
         "transform_matrix": [[3, 0, 0, 0], [0, 3, 0, 0], [0, 0, 3, 0]]}
    ]}"#;
/// (x, y, z) → (10 − y, x, z) / 2.
pub(super) const DATAPARSER: &str = r#"{"transform": [[0, -1, 0, 10], [1, 0, 0, 0], [0, 0, 1, 0]], "scale": 0.5}"#;

fn changed(changes: Value) -> Result<Vec<Camera>> {
    let mut file: Value = serde_json::from_str(NERFSTUDIO).unwrap();
    file["frames"].as_array_mut().unwrap().truncate(1);
    file.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    read(&[("transforms.json", file.to_string())])
}

#[test]
fn cameras_look_down_their_negative_z_and_a_frames_own_keys_win() {
    let [first, second] = &read(&[("transforms.json", NERFSTUDIO)]).unwrap()[..] else { panic!("there are two") };
    assert_pose(first, POSE);
    assert_pose(second, [DVec3::ZERO, DVec3::NEG_Z, DVec3::Y]);
    assert_eq!([&first.name, &second.name], ["left/1.jpg", "right/1.jpg"]);
    assert_eq!(
        (first.width, first.focal, first.principal_point),
        (200, DVec2::new(80.0, 90.0), DVec2::new(101.0, 49.0))
    );
    assert_eq!((second.width, second.height, second.focal), (64, 100, DVec2::new(70.0, 90.0)));
    assert_eq!(first.distortion, Distortion::from_terms([0.1, 0.0, 0.0, 0.0, 0.0, 0.004, 0.0, 0.0]));
    assert_eq!(second.distortion, Distortion::from_terms([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0, 0.0]));
}

#[test]
fn the_dataparser_transform_undoes_the_applied_one() {
    let folder = folder_of(&[("transforms.json", NERFSTUDIO)]);
    let scene = folder.path().join("scene.ply");
    write(&folder, "dataparser_transforms.json", DATAPARSER);
    let found = find_for(&scene).0;
    // With that undone, it is at (1, −3, 2) and looks along +Z with −Y up. Both scales act last, after the translation.
    assert_pose(&found.cameras[0], [DVec3::new(3.25, 0.25, 0.5), DVec3::Z, DVec3::X]);

    for (from, to, cause) in [("0.5", "0", "the scale must be above 0"), ("-1", "-2", "the transform may only rotate")]
    {
        write(&folder, "dataparser_transforms.json", DATAPARSER.replace(from, to));
        assert_refused(read_cameras(folder.path()), &format!("dataparser_transforms.json: {cause}"));
    }
}

#[test]
fn an_older_dataset_made_from_colmap_gets_the_legacy_applied_transform() {
    let (applied, legacy) =
        ("[[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0]]", "[[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, -1, 0]]");
    let cameras = |applied_transform: &str, beside: &str| {
        let file = NERFSTUDIO.replace(applied, applied_transform);
        read(&[("transforms.json", &*file), ("dataparser_transforms.json", DATAPARSER), (beside, "")]).unwrap()
    };
    assert_eq!(cameras("null", "colmap/sparse/0/a"), cameras(legacy, "a"));
    assert_ne!(cameras("null", "a"), cameras(legacy, "a"));
    assert_eq!(cameras(applied, "colmap/sparse/0/a"), cameras(applied, "a"));
}

#[test]
fn a_blender_camera_takes_its_size_from_its_image() {
    let file = |path: &str| {
        let frame = json!({"file_path": path, "transform_matrix": [[1, 0, 0, 1], [0, 0, -1, 2], [0, 1, 0, 3]]});
        json!({"camera_angle_x": std::f64::consts::FRAC_PI_2, "frames": [frame]}).to_string()
    };
    let folder = folder_of(&[("transforms_train.json", file("./train/r_0"))]);
    assert_refused(read_cameras(folder.path()), "./train/r_0 is missing");
    let image = write(&folder, "train/r_0.png", "");
    assert_refused(read_cameras(folder.path()), "r_0.png");
    image::RgbImage::new(20, 10).save(&image).unwrap();
    let found = find_for(&folder.path().join("scene.ply")).0;
    let camera = &found.cameras[0];
    assert_eq!((camera.name.as_str(), camera.principal_point), ("r_0", DVec2::new(10.0, 5.0)));
    assert!(camera.focal.abs_diff_eq(DVec2::splat(10.0), 1e-12));

    for path in [r"C:\Users\data\train\r_0.png", "/home/data/train/r_0"] {
        assert_eq!(read_cameras(&write(&folder, "moved.json", file(path))).unwrap()[0].width, 20, "{path}");
    }
    for path in ["../train/r_0", image.to_str().unwrap()] {
        let inner = write(&folder, "inner/transforms.json", file(path));
        assert_refused(read_cameras(&inner), "is missing from the file's folder");
    }
}

#[test]
fn a_lens_is_supported_exactly_or_refused() {
    for (changes, lens) in [
        (json!({"camera_model": "opencv_fisheye"}), Lens::Fisheye),
        (json!({"camera_model": null, "is_fisheye": true}), Lens::Fisheye),
        (json!({"camera_model": "EQUIRECTANGULAR", "fl_x": null}), Lens::Equirect),
        (json!({"k5": 0, "latlong": false}), Lens::Pinhole),
    ] {
        assert_eq!(changed(changes).unwrap()[0].lens, lens);
    }
    for (changes, cause) in [
        (json!({"camera_model": "FISHEYE624"}), "camera 0: the lens model FISHEYE624 cannot be drawn exactly"),
        (json!({"k5": 0.1}), "a lens with k5"),
        (json!({"fl_x": null, "fl_y": null}), "neither fl_x nor camera_angle_x"),
        (json!({"w": 0.5}), "width"),
        (json!({"frames": []}), "empty"),
        (json!({"frames": [{}]}), "transform_matrix"),
        (json!({"frames": [{"transform_matrix": [[1, 0, 0, 0]]}]}), "3 or 4 rows"),
        (json!({"frames": [{"transform_matrix": [[-1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]}]}), "mirroring"),
    ] {
        assert_refused(changed(changes), cause);
    }
}
