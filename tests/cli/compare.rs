//! `compare`, against an order, a scene, a photo, or every queue.

use std::fs;

use image::{Rgb, RgbImage};
use serde_json::{Value, json};

use super::{VIEW, Workspace};

#[test]
fn on_the_demo_a_longer_queue_comes_nearer_to_exact() {
    let workspace = Workspace::new();
    let compare =
        |order: &str| workspace.json(&format!("compare demo --camera orb --width 96 --against exact {order}"));
    let [global, short, long] = ["--order global -o global.png", "--order queue:4", "--order queue"].map(compare);
    let [global_psnr, short_psnr, long_psnr] = [&global, &short, &long].map(|report| report["psnr"].as_f64().unwrap());
    assert!(global_psnr < short_psnr && short_psnr < long_psnr, "{global_psnr} {short_psnr} {long_psnr}");
    assert!(long["max_error"].as_u64().unwrap() > 16, "{long}");

    // A difference of 1 is drawn as 8.
    let differing = workspace.png("global.png").pixels().filter(|pixel| pixel.0.iter().any(|&value| value > 8)).count();
    assert_eq!(global["differing_pixels"], differing as f64 / (96.0 * 54.0));
}

#[test]
fn equal_pictures_have_no_psnr() {
    let report = Workspace::new().json(&format!("compare scene.ply {VIEW} --against queue:1"));
    assert_eq!(
        ["psnr", "max_error", "differing_pixels"].map(|key| &report[key]),
        [&json!(null), &json!(0), &json!(0.0)]
    );
}

/// Gives `scene.ply` the cameras `away`, which sees nothing, and `front`.
fn with_cameras() -> Workspace {
    let workspace = Workspace::new();
    let cameras = [("away", 4), ("front", -4)].map(|(name, z)| {
        let rotation = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
        json!({"img_name": name, "width": 32, "height": 16, "fx": 16, "fy": 16, "position": [0, 0, z], "rotation": rotation})
    });
    fs::write(workspace.path("cameras.json"), json!(cameras).to_string()).unwrap();
    workspace
}

#[test]
fn another_scene_is_drawn_with_the_same_camera_and_nothing_hidden() {
    let workspace = with_cameras();
    let same = workspace.json("compare scene.ply --camera front --background 1,0,1 --against-scene scene.ply");
    assert_eq!(["psnr", "ssim", "reference"].map(|key| &same[key]), [&json!(null), &json!(1.0), &json!("scene")]);

    let all = workspace.json("compare scene.ply --camera all --hide 0 --against-scene scene.ply");
    let [away, front] = [0, 1].map(|index| all["pictures"][index]["psnr"].as_f64());
    assert_eq!((away, &all["worst_camera"], all["least_psnr"].as_f64()), (None, &json!(1), front));
    // The same error, over twice the pixels.
    assert!((all["psnr"].as_f64().unwrap() - front.unwrap() - 10.0 * 2f64.log10()).abs() < 1e-9);
    let text = workspace.text("compare scene.ply --camera all --hide 0 --against-scene scene.ply");
    assert!(
        text.contains(&format!("1  front  {:.2} dB", front.unwrap())) && text.contains("at camera 1 front"),
        "{text}"
    );
    workspace.assert_fails("compare scene.ply --against scene.ply", "use --against-scene");
    workspace.assert_fails("compare scene.ply --against-scene absent.ply", "absent.ply");
}

#[test]
fn a_photo_gives_the_picture_its_size_unless_one_is_named() {
    let workspace = with_cameras();
    workspace.text("render scene.ply --camera front --width 16 -o half.png");
    let report = workspace.json("compare scene.ply --camera front --against-image half.png");
    assert_eq!(["psnr", "size", "reference"].map(|key| &report[key]), [&json!(null), &json!([16, 8]), &json!("image")]);

    RgbImage::from_pixel(64, 32, Rgb([51; 3])).save(workspace.path("grey.webp")).unwrap();
    let report = workspace.json("compare scene.ply --camera away --width 8 --against-image grey.webp");
    assert_eq!((&report["size"], &report["max_error"]), (&json!([8, 4]), &json!(51)));
    assert!((report["psnr"].as_f64().unwrap() - 20.0 * 5f64.log10()).abs() < 1e-9);
    assert!(
        workspace.text("compare scene.ply --against-image grey.webp").contains("distance from  the image grey.webp")
    );

    workspace.assert_fails("compare scene.ply --size 9x9 --against-image half.png", "half.png: the image is 16x8");
    workspace.assert_fails("compare scene.ply --against-image scene.ply", "cannot be read as PNG, JPEG or WebP");
    workspace.assert_fails("compare scene.ply --against-image half.png -o ./half.png", "would overwrite");
}

#[test]
fn each_camera_finds_its_photo_in_a_folder() {
    let workspace = with_cameras();
    workspace.text("render scene.ply --camera all -o photos");
    let line = "compare scene.ply --camera all --against-image photos";
    assert_eq!(workspace.json(&format!("{line} --min-psnr inf"))["passed"], true);
    workspace.assert_fails(&format!("{line} -o photos"), "would overwrite");
    workspace.assert_fails(&format!("{line}/away.png"), "name the folder");
    fs::remove_file(workspace.path("photos/front.png")).unwrap();
    workspace.assert_fails(line, "no image named after the camera \"front\"");
}

#[test]
fn one_picture_below_min_psnr_fails_the_test_with_status_1() {
    let workspace = with_cameras();
    let line = "compare scene.ply --camera all --hide 0 --against-scene scene.ply";
    let least = workspace.json(line)["least_psnr"].as_f64().unwrap();
    assert_eq!(workspace.json(&format!("{line} --min-psnr {least}"))["passed"], true);

    let output =
        workspace.command(&format!("{line} --json -o differences --min-psnr {}", least + 0.01)).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &report["passed"]), (Some(1), &json!(false)));
    assert!(String::from_utf8(output.stderr).unwrap().starts_with("failed: the PSNR at camera 1 front is"));
    assert!(workspace.path("differences/front.png").exists());

    workspace.assert_fails("compare scene.ply --against exact --min-psnr nan", "PSNR");
    workspace.assert_fails("compare scene.ply", "--against-image");
    workspace.assert_fails("compare scene.ply --sweep --against exact", "cannot be used with");
}

#[test]
fn empty_pictures_pass_no_test() {
    let workspace = with_cameras();
    workspace.text("render scene.ply --camera away -o black.png");
    for against in ["--against exact", "--against-scene scene.ply", "--against-image black.png"] {
        let line = format!("compare scene.ply --camera away {against} --min-psnr 30 --json");
        let output = workspace.command(&line).output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), &report["coverage"]), (Some(1), &json!(0.0)), "{against}");
        assert!(String::from_utf8(output.stderr).unwrap().contains("nothing to compare"));
    }
    let report = workspace.json("compare scene.ply --against exact --min-psnr 30");
    workspace.text("render scene.ply --show overdraw -o hits.npy");
    let covered = workspace.npy::<i32>("hits.npy").1.into_iter().filter(|&hits| hits > 0).count();
    assert!(covered > 0 && report["coverage"] == covered as f64 / 512.0, "{report}");
}

#[test]
fn every_command_names_the_files_that_it_chose() {
    let workspace = with_cameras();
    let lines = ["info", "render -o a.png", "compare --against exact", "inspect --pixel 0,0", "bench --frames 1"];
    for line in lines.map(|line| format!("{line} .")) {
        let (report, text) = (workspace.json(&line), workspace.text(&line));
        for (key, file) in [("file", "scene.ply"), ("cameras_file", "cameras.json")] {
            assert!(report[key].as_str().unwrap().ends_with(file) && text.contains(file), "{line}: {text}");
        }
    }
    assert!(workspace.text("convert . -o a.spz").contains("cameras.json"));
}

#[test]
#[ignore = "slow"]
fn a_sweep_lists_what_each_comparison_with_exact_gives() {
    let workspace = Workspace::new();
    let line = "compare demo --camera orb --width 48 --order queue:4";
    let (sweep, alone) =
        (workspace.json(&format!("{line} --sweep")), workspace.json(&format!("{line} --against exact")));
    let rows = sweep["sweep"].as_array().unwrap();
    assert_eq!([0, 2, 7].map(|row| &rows[row]["order"]), ["global", "queue:4", "exact"]);
    for key in ["psnr", "ssim", "max_error", "differing_pixels"] {
        assert!(alone[key].is_number() && [&sweep[key], &rows[2][key]] == [&alone[key]; 2], "{key}");
    }
    assert!(rows[7]["psnr"].is_null() && rows.iter().all(|row| row["frame_ms"].as_f64() > Some(0.0)));
}

#[test]
fn render_sets_two_pictures_side_by_side_or_wipes_between_them() {
    let workspace = Workspace::new();
    let line = "render demo --camera orb --size 40x24";
    let draw = |flags: &str| {
        workspace.text(&format!("{line} {flags} -o shown.png"));
        workspace.png("shown.png")
    };
    let [first, second] = ["--order global", "--order exact"].map(draw);
    assert_ne!(first, second);
    let beside = RgbImage::from_fn(80, 24, |x, y| if x < 40 { first[(x, y)] } else { second[(x - 40, y)] });
    assert_eq!(draw("--against exact"), beside);
    for (flags, edge) in [("--mode wipe", 20), ("--wipe 0.6", 24)] {
        let wiped = RgbImage::from_fn(40, 24, |x, y| if x < edge { first[(x, y)] } else { second[(x, y)] });
        assert_eq!(draw(&format!("--against exact {flags}")), wiped, "{flags}");
    }
    workspace.assert_fails(&format!("{line} --against exact --wipe 60 -o a.png"), "from 0 to 1");
    workspace.assert_fails(&format!("{line} --against exact --wipe 1 --mode flicker -o a.png"), "cannot be used with");
}
