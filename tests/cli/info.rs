//! `info`, the cameras that it reports, and text from files.

use std::fs;

use serde_json::{Value, json};

use super::Workspace;

#[test]
fn info_needs_no_gpu_and_passes_warnings_on() {
    let workspace = Workspace::new();
    fs::write(workspace.path("cameras.json"), "[]").unwrap();
    let output = workspace.command("info . --json --adapter no-such-card").output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let values = ["format", "splats", "dropped", "sh_degree", "antialiased"].map(|key| report[key].clone());
    assert_eq!(json!(values), json!(["PLY", 2, 0, 0, false]));
    assert_eq!(report["bounds"], json!({"min": [0.0, 0.0, 0.0], "max": [0.0, 0.0, 1.0]}));
    assert_eq!(
        String::from_utf8_lossy(&output.stderr),
        format!("warning: {}\n", report["warnings"][0].as_str().unwrap())
    );
}

#[test]
fn named_cameras_go_through_the_dataparser_transform_beside_the_scene() {
    let workspace = Workspace::new();
    let frame = json!({"file_path": "a.jpg", "transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 4]]});
    let transforms = json!({"camera_model": "OPENCV", "w": 8, "h": 8, "fl_x": 8, "frames": [frame]});
    fs::create_dir(workspace.path("data")).unwrap();
    fs::write(workspace.path("data/transforms.json"), transforms.to_string()).unwrap();
    let report = workspace.json("info scene.ply --cameras data");
    assert!(report["cameras_file"].as_str().unwrap().ends_with("transforms.json"));
    assert_eq!(report["up"], json!([0.0, 1.0, 0.0]));

    let transform = json!({"transform": [[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0]], "scale": 1});
    fs::write(workspace.path("dataparser_transforms.json"), transform.to_string()).unwrap();
    let report = workspace.json("info scene.ply --cameras data");
    assert_eq!((&report["warnings"], &report["up"]), (&json!([]), &json!([0.0, 0.0, 1.0])));
}

/// Other systems allow no such names.
#[cfg(unix)]
#[test]
fn control_characters_from_a_file_or_its_name_never_reach_the_terminal() {
    const CONTROLS: [char; 4] = ['\u{1b}', '\u{9b}', '\u{202e}', '\r'];
    let (workspace, text) = (Workspace::new(), String::from_iter(CONTROLS) + "\nforged");
    let rotation = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
    let camera = json!({"img_name": text, "width": 8, "height": 8, "fx": 8, "fy": 8, "position": [0, 0, -4], "rotation": rotation});
    fs::write(workspace.path("cameras.json"), json!([camera]).to_string()).unwrap();
    fs::rename(workspace.path("scene.ply"), workspace.path(&format!("{text}.ply"))).unwrap();
    fs::create_dir(workspace.path("bad")).unwrap();
    fs::write(workspace.path(&format!("bad/{text}.ply")), format!("ply\nformat {text}\nend_header\n")).unwrap();
    let against_it = format!("compare . --against-scene {text}.ply");
    for line in ["info .", "info bad", "info . --camera 9", "render . --camera all -o all", &against_it] {
        for format in ["", " --json"] {
            let output = workspace.command(&format!("{line}{format}")).output().unwrap();
            let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            assert!(
                printed.contains("forged") && !printed.contains(CONTROLS) && !printed.contains("\nforged"),
                "{line}: {printed:?}"
            );
        }
    }
    assert_eq!(workspace.json(&against_it)["against"], format!("{text}.ply"));
}

#[test]
#[ignore = "slow"]
fn the_doctor_names_the_gpu_and_tests_every_primitive_in_every_order() {
    let report = Workspace::new().json("doctor");
    assert_eq!(report["adapter"], splatscope::Gpu::new(&Default::default()).unwrap().name());
    let tests = report["tests"].as_array().unwrap();
    assert!(
        report["passed"] == true && tests.len() == 12 && tests.iter().all(|test| test["passed"] == true),
        "{report}"
    );
    Workspace::new().assert_fails("doctor --adapter nonesuch", "choose from");
}
