use glam::{DVec2, DVec3};
use serde_json::{Value, json};

use super::ply::Ply;
use super::{Folder, assert_refused, open};
use crate::io::{LoadOptions, Loaded, load_with, read_cameras};
use crate::{Camera, Distortion, Lens, Result};

/// One camera that looks along +Y with +Z up, with `changes` made to it.
fn file(changes: Value) -> String {
    let mut camera = json!({
        "id": 0, "img_name": "café", "width": 200, "height": 100.0, "fx": 80, "fy": 90,
        "position": [1, 2, 3], "rotation": [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
    });
    camera.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    json!([camera]).to_string()
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Camera> {
    Ok(read_cameras(&Folder::new().write("cameras.json", bytes))?.remove(0))
}

#[test]
fn the_rotation_is_camera_to_world_and_the_principal_point_is_honoured() {
    let camera = read(file(json!({}))).unwrap();
    assert_eq!((camera.forward(), camera.up(), camera.position), (DVec3::Y, DVec3::Z, DVec3::new(1.0, 2.0, 3.0)));
    assert_eq!((camera.focal, camera.principal_point), (DVec2::new(80.0, 90.0), DVec2::new(100.0, 50.0)));
    let shifted = read(file(json!({"cx": 90.5, "cy": 40, "model": "PINHOLE", "radial": [0, 0]}))).unwrap();
    assert_eq!(shifted.principal_point, DVec2::new(90.5, 40.0));
}

#[test]
fn the_lens_keys_are_read() {
    let keys = json!({"model": "Fisheye", "radial": [1, 2], "tangential": [3, 4], "thin_prism": [5, 6, 0, 0]});
    let Camera { lens, distortion, .. } = read(file(keys)).unwrap();
    assert_eq!(lens, Lens::Fisheye);
    assert_eq!(
        distortion,
        Distortion {
            radial: [1.0, 2.0, 0.0, 0.0],
            tangential: [3.0, 4.0],
            thin_prism: [5.0, 6.0],
            ..Distortion::default()
        }
    );
    let model = read(file(json!({"distortion_model": "Division: -0.1"}))).unwrap().distortion.model;
    assert_eq!(model, crate::DistortionModel::Division(-0.1));
    for focal in [json!(null), json!(0)] {
        assert_eq!(read(file(json!({"model": "equirect", "fx": focal, "fy": focal}))).unwrap().lens, Lens::Equirect);
    }
}

#[test]
fn a_byte_order_mark_decides_the_encoding() {
    let text = format!("\u{feff}{}", file(json!({})));
    assert_eq!(read(&text).unwrap().name, "café");
    assert_eq!(read(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap().name, "café");
}

#[test]
fn cameras_that_cannot_be_drawn_are_refused_by_name() {
    for (changes, cause) in [
        (json!({"model": "opencv"}), "camera 0: \"opencv\" is not a lens; use one of pinhole, fisheye, equirect"),
        (json!({"model": "equirect", "radial": [0.1]}), "no distortion"),
        (json!({"model": "fisheye", "fy": null}), "fx and fy"),
        (json!({"radial": [1e300]}), "finite"),
        (json!({"radial": [0, 0, 0, 0, 0.1]}), "radial takes up to 4"),
        (json!({"tangential": [0, 0, 0.1]}), "tangential"),
        (json!({"thin_prism": [0, 0, 0.1, 0]}), "thin_prism"),
        (json!({"fx": 0}), "focal"),
        (json!({"width": -1}), "width"),
        (json!({"rotation": [[2, 0, 0], [0, 1, 0], [0, 0, 1]]}), "rotation"),
    ] {
        assert_refused(read(file(changes)), cause);
    }
    assert_refused(read(file(json!({})).replace("80", "NaN")), "fx and fy");
    assert_refused(read("[]"), "empty");
    assert_refused(read("{\"a\": []}"), "missing field `frames`");
    assert_refused(read(&file(json!({}))[..40]), "cut short");
}

#[test]
fn cameras_beside_a_scene_give_its_up_and_first_view_and_bad_ones_only_a_warning() {
    let folder = Folder::new();
    let scene = folder.write("scene.ply", Ply::new(0).bytes());
    folder.write("cameras.json", file(json!({"position": [1, -9, 3]})));
    let loaded = open(&scene).unwrap();
    assert!(loaded.up.abs_diff_eq(DVec3::Z, 1e-12));
    assert_eq!(loaded.first_view([8, 8]).unwrap(), loaded.cameras[0]);

    folder.write("cameras.json", "[{");
    let loaded = open(&scene).unwrap();
    assert!(loaded.cameras.is_empty() && loaded.warnings[0].contains("cameras.json: the file is cut short"));
    assert!(loaded.first_view([8, 8]).unwrap().up().y < -0.9);
}

/// Loads a scene with these comments twice: with the cameras found by search, and with them named explicitly.
fn found_and_named(folder: &Folder, scene: &str, comments: &'static str) -> (Loaded, Result<Loaded>) {
    let scene = folder.write(scene, Ply::new(0).after(comments, b"").bytes());
    let named = LoadOptions { cameras: Some(folder.path().into()), ..LoadOptions::default() };
    (open(&scene).unwrap(), load_with(&scene, &named, &Default::default()))
}

#[test]
fn cameras_that_do_not_look_at_the_scene_are_not_used() {
    let folder = Folder::new();
    let with_cameras_at = |ys: &[f64]| {
        let entry = |y| serde_json::from_str::<Value>(&file(json!({"position": [1, y, 3]}))).unwrap()[0].clone();
        folder.write("cameras.json", Value::from_iter(ys.iter().map(entry)).to_string());
        found_and_named(&folder, "scene.ply", "")
    };
    let (found, named) = with_cameras_at(&[50.0]);
    assert!(found.cameras.is_empty() && found.up == DVec3::NEG_Y && found.warnings[0].contains("none of these"));
    assert_refused(named, "none of these cameras sees the scene");

    for ys in [&[-1e6][..], &[50.0, 60.0, -9.0]] {
        let (found, named) = with_cameras_at(ys);
        assert!(found.cameras.is_empty() && found.warnings[0].contains("most do not look at the scene"));
        assert_eq!(named.unwrap().first_view([8, 8]).unwrap().position.y, ys[ys.len() - 1]);
    }
}

#[test]
fn a_datasets_cameras_are_not_used_for_a_scene_that_its_trainer_moved() {
    let folder = Folder::new();
    folder.write("sparse/0/cameras.txt", "1 SIMPLE_PINHOLE 64 64 64 32 32");
    folder.write("sparse/0/images.txt", "1 1 0 0 0 -1 -2 9 1 a.jpg");
    for (setting, comment, cause) in [
        ("false", "", None),
        ("True", "", Some("gsplat's trainer")),
        ("false", "comment Generated by Nerfstudio 1.1.5\n", Some("dataparser_transforms.json")),
    ] {
        folder
            .write("cfg.yml", format!("eval_steps: !!python/tuple\r\n- 7000\r\nnormalize_world_space: {setting}\r\n"));
        let (found, named) = found_and_named(&folder, "ply/point_cloud_99.ply", comment);
        assert_eq!((found.cameras.len(), named.is_ok()), (cause.is_none().into(), cause.is_none()));
        if let Some(cause) = cause {
            assert_refused(named, cause);
        }
    }
}
