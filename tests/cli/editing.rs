//! What `convert` leaves out, how it moves the rest, and what it measures.

use std::fs;

use serde_json::json;

use super::{VIEW, Workspace};

#[test]
fn each_filter_judges_the_splats_before_they_move() {
    let workspace = Workspace::new();
    for (filter, kept_z) in [("--crop-box 1,1,2,-1,-1,1", 1.0), ("--crop-sphere -0.1,0,0,0.5", 0.0)] {
        let line =
            format!("convert scene.ply {filter} --scale 2 --rotate 0,90,0 --translate -1,0,0 -o new.ply --overwrite");
        assert_eq!(workspace.json(&line)["left_out"], 1);
        let center = &workspace.json("info new.ply")["center"];
        assert!((center[0].as_f64().unwrap() - (2.0 * kept_z - 1.0)).abs() < 1e-6, "{center}");
    }
    assert_eq!(workspace.json("convert scene.ply --min-opacity 0.5 --max-size 0.4 --floaters -o all.glb")["splats"], 2);
    for (options, cause) in [
        ("--min-opacity 0.6", "--min-opacity leaves none of the 2"),
        ("--max-size 0.3", "--max-size leaves none"),
        ("--crop-sphere 9,9,9,1", "--crop-sphere leaves none"),
        ("--keep 10% --width 16", "--keep leaves none"),
        ("--crop-sphere 0,0,0,-1", "radius"),
        ("--keep 101%", "share up to 100%"),
        ("--scale -1", "above 0"),
        ("--rotate 1,2", "three finite numbers"),
    ] {
        workspace.assert_fails(&format!("convert scene.ply {options} -o none.sog"), cause);
    }
    assert_eq!(fs::read_dir(&workspace.0).unwrap().count(), 3);
}

#[test]
fn pruning_keeps_what_the_cameras_see_most_of() {
    let workspace = Workspace::new();
    for (eye, kept_z) in [("0,0,-4", 0.0), ("0,0,5", 1.0)] {
        workspace
            .text(&format!("convert scene.ply --eye {eye} --up -y --size 40x30 --keep 50% -o new.ply --overwrite"));
        assert_eq!(workspace.json("info new.ply")["center"], json!([0.0, 0.0, kept_z]));
    }
    assert_eq!(workspace.json("convert scene.ply --keep 1 --width 32 -o one.ply")["splats"], 1);
}

#[test]
fn a_filter_takes_the_undrawable_rows_too_and_old_cameras_are_named() {
    let workspace = Workspace::new();
    let mut file = fs::read(workspace.path("scene.ply")).unwrap();
    let last_row = file.len() - 56;
    file[last_row..][..4].copy_from_slice(&f32::NAN.to_le_bytes());
    fs::write(workspace.path("broken.ply"), file).unwrap();
    fs::write(workspace.path("new.ply.cameras.json"), "[]").unwrap();
    let report = workspace.json("convert broken.ply --max-size 9 -o new.ply");
    assert!(report["splats"] == 1 && report["warnings"].to_string().contains("new.ply.cameras.json"), "{report}");
}

#[test]
fn measuring_gives_what_compare_does_and_can_refuse_to_write() {
    let workspace = Workspace::new();
    let measured = workspace.json(&format!("convert scene.ply {VIEW} --hide 0 --measure -o new.sog"));
    let compared = workspace.json(&format!("compare scene.ply {VIEW} --against-scene new.sog"));
    assert!(
        measured["psnr"] == compared["psnr"] && measured["least_psnr"] == compared["psnr"] && measured["psnr"].is_f64()
    );
    let moved =
        workspace.json("convert scene.ply --scale 0.001 --rotate 10,20,30 --width 32 --measure --dry-run -o new.ply");
    assert!(moved["psnr"].as_f64().is_none_or(|psnr| psnr > 60.0) && moved["views"] == 12, "{moved}");

    let before = fs::read(workspace.path("new.sog")).unwrap();
    let refused =
        workspace.command(&format!("convert scene.ply {VIEW} --hide 1 --min-psnr 60 -o new.sog --overwrite")).output();
    assert_eq!((refused.unwrap().status.code(), fs::read(workspace.path("new.sog")).unwrap()), (Some(1), before));
    assert_eq!(fs::read_dir(&workspace.0).unwrap().count(), 2);
}

#[test]
fn an_orthographic_span_is_the_pictures_height() {
    let workspace = Workspace::new();
    let red_at = |row: usize| {
        workspace.text(&format!("render scene.ply {VIEW} --hide 0 --filter 0 --lens orthographic -o a.npy"));
        workspace.npy::<f32>("a.npy").1[3 * (33 * row + 16)]
    };
    // The pinhole sees 8 units at the target, so a pixel is 0.32 of them.
    assert!(
        (red_at(12) - 0.5).abs() < 2e-3 && (red_at(13) - 0.5 * (-0.5 * (0.32 * 1f32.exp()).powi(2)).exp()).abs() < 2e-3
    );
    let view = "--eye 0,0,-4 --target 0,0,0 --size 33x25 --hide 0 --filter 0";
    workspace.text(&format!("render scene.ply {view} --lens orthographic --span {} -o a.npy", 5.0 / 1f64.exp()));
    assert!((workspace.npy::<f32>("a.npy").1[3 * (33 * 17 + 16)] - 0.3033).abs() < 2e-3);
    workspace.assert_fails("render scene.ply --span 2 -o a.png", "--span needs --lens orthographic");
}

#[test]
#[ignore = "slow"]
fn the_benchmark_of_editing_reports_every_edit() {
    let report = Workspace::new().json(&format!("bench scene.ply {VIEW} --editing --frames 1"));
    let splats = |name: &str| {
        report["edits"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()["splats"].clone()
    };
    assert_eq!(["rectangle", "rectangle, visible", "hide", "undo"].map(splats), [2, 2, 1, 0].map(|count| json!(count)));
}
