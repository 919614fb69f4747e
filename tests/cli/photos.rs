//! A dataset's photos, and the other inputs, are safe from every command's pictures.

use std::fs;

use image::{Rgb, RgbImage};
use serde_json::json;

use super::Workspace;

/// A dataset whose cameras have these names, with a grey photo of each in `folder`.
fn dataset(names: &[&str], folder: &str) -> Workspace {
    let workspace = Workspace::new();
    let camera = |(name, x): (&&str, i32)| {
        let rotation = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
        json!({"img_name": name, "width": 16, "height": 8, "fx": 8, "fy": 8, "position": [x, 0, -4], "rotation": rotation})
    };
    let cameras: Vec<_> = names.iter().zip(0..).map(camera).collect();
    fs::write(workspace.path("cameras.json"), json!(cameras).to_string()).unwrap();
    for name in names.iter().filter(|_| !folder.is_empty()) {
        fs::create_dir_all(workspace.path(folder).join(name).parent().unwrap()).unwrap();
        RgbImage::from_pixel(16, 8, Rgb([128; 3])).save(workspace.path(folder).join(name)).unwrap();
    }
    workspace
}

#[test]
fn nothing_is_written_over_or_among_a_datasets_photos() {
    for (names, folder) in
        [(["a.png", "b.png"], "images"), (["a.JPG", "b.jpg"], "rgb"), (["l/a.jpg", "r/a.jpg"], "images")]
    {
        let workspace = dataset(&names, folder);
        let listing = || fs::read_dir(workspace.path(folder)).unwrap().count();
        for line in
            ["render . --camera all -o F", "compare . --camera all --against exact -o F", "render . -o F/new.png"]
        {
            workspace.assert_fails(&line.replace('F', folder), "dataset");
        }
        assert!(listing() == 2 && workspace.png(&format!("{folder}/{}", names[0]))[(8, 4)].0[0] > 120);
    }
}

#[test]
fn all_cameras_replace_only_what_splatscope_wrote() {
    let workspace = dataset(&["a.png", "b.png", "c.png"], "");
    for line in ["render . --camera all -o out", "render . --camera ALL --format NPY -o out"].repeat(2) {
        workspace.text(line);
    }
    let numpy = b"\x93NUMPY\x01\0v\0{'descr': '<f4', 'fortran_order': False, 'shape': (8, 16, 3), }";
    for (name, bytes, format) in [("a.png", &b"mine"[..], "png"), ("B.jpg", b"mine", "png"), ("c.npy", numpy, "npy")] {
        let path = workspace.path("out").join(name);
        fs::write(&path, bytes).unwrap();
        workspace.assert_fails(&format!("render . --camera all --format {format} -o out"), "did not write");
        assert_eq!(fs::read(&path).unwrap(), bytes);
        fs::remove_file(path).unwrap();
    }
}

#[test]
fn no_input_is_written_over() {
    let workspace = dataset(&["a.png"], "");
    workspace.text("render . --background white -o mask.png");
    workspace.assert_fails("render . --mask mask.png -o ./mask.png", "an input");
    fs::rename(workspace.path("scene.ply"), workspace.path("scene.png")).unwrap();
    workspace.assert_fails("render scene.png -o scene.png", "an input");
    workspace.assert_fails("compare demo --against-scene scene.png -o scene.png", "an input");
}

#[test]
fn compare_finds_the_pictures_that_render_saved_under_other_names() {
    for names in [&["left/1.jpg", "right eye.jpg"][..], &["a.jpg", "A.png", ""], &["shot", "shot.009"]] {
        let workspace = dataset(names, "");
        workspace.text("render . --camera all -o out");
        for camera in ["all", "1"] {
            workspace.text(&format!("compare . --camera {camera} --against-image out --min-psnr inf"));
        }
    }
}
