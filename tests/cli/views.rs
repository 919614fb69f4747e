//! View files, and the options that give a camera exactly.

use std::fs;

use serde_json::json;

use super::Workspace;

const CAMERA: &str = "--eye 0.5,0,-4 --rotation 0,1,0,-1,0,0,0,0,1 --size 33x25 --intrinsics 25,20,14.5,11 \
                      --distortion 0.1,0,0,0,0.01,0,0,0";

/// With `view.json`, which has the camera of `CAMERA`.
fn workspace() -> Workspace {
    let workspace = Workspace::new();
    let camera = json!({
        "eye": [0.5, 0, -4], "rotation": [[0, 1, 0], [-1, 0, 0], [0, 0, 1]], "size": [33, 25],
        "intrinsics": [25, 20, 14.5, 11], "distortion": [0.1, 0, 0, 0, 0.01, 0, 0, 0],
    });
    let view = json!({
        "version": 1, "camera": camera, "order": "exact", "show": "depth", "range": [1, 9], "alpha_cap": 0.4,
        "background": [0, 1, 0], "hide": "1",
    });
    fs::write(workspace.path("view.json"), view.to_string()).unwrap();
    workspace
}

#[test]
#[ignore = "slow"]
fn a_view_file_draws_what_its_options_do_and_other_options_override_it() {
    let workspace = workspace();
    let picture = |options: &str| {
        workspace.text(&format!("render scene.ply {options} -o picture.png"));
        workspace.png("picture.png")
    };
    let mut seen = Vec::new();
    for (overrides, options) in [
        ("", "--show depth --range 1,9 --alpha-cap 0.4 --hide 1"),
        // The saved range is of depths, so it is dropped.
        (" --show alpha", "--show alpha --alpha-cap 0.4 --hide 1"),
        (" --show color", "--alpha-cap 0.4 --background 0,1,0 --hide 1"),
        (" --show color --alpha-cap 0.99 --background 0,0,0", "--hide 1"),
        // What the view hides stays hidden.
        (" --show color --hide 0", "--background 0,1,0 --hide 0,1"),
        (" --size 33x25 --skip-tiles 0", "--show depth --range 1,9 --alpha-cap 0.4 --hide 1 --skip-tiles 0"),
    ] {
        let drawn = picture(&format!("--view view.json{overrides}"));
        assert!(drawn == picture(&format!("{CAMERA} --order exact {options}")) && !seen.contains(&drawn), "{options}");
        seen.push(drawn);
    }
    assert_eq!(picture("--view view.json --width 66").dimensions(), (66, 50));
}

#[test]
fn the_exact_camera_projects_a_splat_to_the_analytic_position() {
    // The red splat is at (0, −0.5, 4) in the camera's axes: 2.5 pixels above the principal point.
    let report = workspace().json(&format!("inspect scene.ply {CAMERA} --pixel 14,8"));
    assert!((report["hits"][0]["alpha"].as_f64().unwrap() - 0.5).abs() < 2e-3, "{report}");
}

#[test]
#[ignore = "slow"]
fn every_command_takes_a_view_file() {
    let workspace = workspace();
    for command in ["compare demo --against global", "inspect demo --pixel 0,0", "bench demo --frames 1 --show color"] {
        let report = workspace.json(&format!("{command} --view view.json"));
        assert_eq!((&report["size"], &report["order"]), (&json!([33, 25]), &json!("exact")), "{command}");
    }
    assert!(workspace.text("info demo --view view.json").contains("33x25"));
    assert!(workspace.text("info demo --view view.json --camera 0 --width 64").contains("64x36"));

    fs::write(workspace.path("newer.json"), r#"{"version": 3}"#).unwrap();
    workspace.assert_fails("render demo --view newer.json -o a.png", "newer.json: this view file has version 3");
    workspace.assert_fails("render demo --rotation 1,0,0,0,1,0,0,0,2 -o a.png", "rotation matrix");
    workspace.assert_fails("render demo --intrinsics 1,2,3 -o a.png", "4 finite numbers");
}

#[test]
fn a_view_file_that_names_its_scene_stands_for_it() {
    let workspace = Workspace::new();
    let rotation = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
    let camera = json!({"eye": [0, 0, -4], "rotation": rotation, "size": [32, 24], "intrinsics": [30, 30, 16, 12]});
    fs::create_dir(workspace.path("views")).unwrap();
    for (name, scene) in
        [("near", json!("../scene.ply")), ("far", json!("http://example.invalid/")), ("none", json!(null))]
    {
        let view = json!({"version": 2, "scene": scene, "camera": camera});
        fs::write(workspace.path(&format!("views/{name}.json")), view.to_string()).unwrap();
    }
    workspace.text("render views/near.json -o named.png");
    workspace.text("render scene.ply --view views/far.json -o given.png");
    assert!(
        workspace.png("named.png") == workspace.png("given.png") && workspace.png("named.png").iter().any(|&it| it > 0)
    );
    workspace.assert_fails("info views/far.json", "on another machine");
    workspace.assert_fails("info views/none.json", "names no scene");
}
