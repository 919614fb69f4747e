//! `inspect`, of a pixel, a tile and a region, and the other measurements that the window shares with the commands.

use serde_json::{Value, json};

use super::{VIEW, Workspace};

fn column(list: &Value, key: &str) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|item| item[key].as_f64().unwrap()).collect()
}

#[track_caller]
fn assert_near(got: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = got.len() == expected.len() && got.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near, "{got:?} is not {expected:?}");
}

#[test]
fn a_pixels_hits_match_the_analytic_values() {
    let workspace = Workspace::new();
    let report = workspace.json(&format!("inspect scene.ply {VIEW} --pixel 16,12 --background 0,1,0"));
    for (key, expected) in [
        ("index", [1.0, 0.0]),
        ("depth", [4.0, 5.0]),
        ("alpha", [0.5, 0.5]),
        ("transmittance", [1.0, 0.5]),
        ("weight", [0.5, 0.25]),
    ] {
        assert_near(&column(&report["hits"], key), &expected, 2e-3);
    }
    assert_near(&serde_json::from_value::<Vec<f64>>(report["color"].clone()).unwrap(), &[0.5, 0.25, 0.25], 2e-3);
    assert_eq!(workspace.json(&format!("inspect scene.ply {VIEW} --pixel 0,0"))["hits"], json!([]));
}

#[test]
fn the_second_order_is_the_same_pixel_with_its_swaps_marked() {
    let workspace = Workspace::new();
    let line = "inspect demo --camera orb --width 48 --pixel 24,13";
    let (global, exact) = (workspace.json(line), workspace.json(&format!("{line} --order exact")));
    assert_eq!((&global["against"]["hits"], &exact["against"]["hits"]), (&exact["hits"], &global["hits"]));
    assert!(column(&exact["hits"], "depth").is_sorted() && !column(&global["hits"], "depth").is_sorted());

    let swaps = global["hits"].as_array().unwrap().iter().filter(|hit| hit["swapped"] == true).count();
    assert!(swaps > 0 && workspace.text(line).matches('*').count() == swaps);
}

#[test]
fn a_regions_ranking_adds_up_to_its_heatmaps() {
    let workspace = Workspace::new();
    let line = format!("inspect scene.ply {VIEW} --rect 0,10,33,5");
    let splats = &workspace.json(&format!("{line} --by contribution"))["splats"];
    assert_eq!(column(splats, "index"), [1.0, 0.0]);

    workspace.text(&format!("render scene.ply {VIEW} --show tested -o tested.npy"));
    workspace.text(&format!("render scene.ply {VIEW} --show alpha -o alpha.npy"));
    let tested: i32 = workspace.npy::<i32>("tested.npy").1[10 * 33..15 * 33].iter().sum();
    let alpha: f32 = workspace.npy::<f32>("alpha.npy").1[10 * 33..15 * 33].iter().sum();
    let sums = ["cost", "contribution"].map(|key| column(splats, key).iter().sum());
    assert_near(&sums, &[tested.into(), alpha.into()], 1e-2);

    let top = workspace.json(&format!("{line} --top 1"));
    assert_eq!(
        (column(&top["splats"], "cost").len(), &top["total_splats"], &top["total_cost"]),
        (1, &json!(2), &json!(tested))
    );
}

#[test]
#[ignore = "slow"]
fn the_benchmark_times_the_same_answers_for_each_camera() {
    let workspace = Workspace::new();
    let report = workspace.json("bench demo --inspect --width 32 --frames 2");
    let cameras = &report["cameras"];
    assert_eq!((column(cameras, "hits").len(), &cameras[1]["name"]), (6, &json!("orb")));
    for key in ["pixel_ms", "quarter_ms", "whole_ms"] {
        let times = column(cameras, key);
        assert!(times.iter().all(|&ms| ms > 0.0) && report[key] == times.into_iter().fold(0.0, f64::max), "{key}");
    }
    for (key, target, list) in [
        ("hits", "--pixel 16,9", "hits"),
        ("quarter_splats", "--rect 8,4,16,9", "splats"),
        ("whole_splats", "--rect 0,0,32,18", "splats"),
    ] {
        let answer = workspace.json(&format!("inspect demo --camera orb --width 32 {target}"));
        assert_eq!(cameras[1][key], answer[list].as_array().unwrap().len(), "{key}");
    }
    workspace.assert_fails("bench demo --inspect --primitives", "cannot be used with");
}

#[test]
fn a_target_outside_the_image_or_an_index_beyond_the_scene_is_refused() {
    let workspace = Workspace::new();
    for (arguments, cause) in [
        ("--pixel 33,0", "33x25"),
        ("--pixel -1,0", "inside the image"),
        ("--rect 30,0,4,1", "33x25"),
        ("--rect 4294967295,0,2,1", "33x25"),
        ("--rect 0,0,0,1", "at least 1"),
        ("--pixel 0,0 --rect 0,0,1,1", "cannot be used with"),
        ("--pixel 0,0 --hide 2", "index 2 is beyond the scene"),
        ("--pixel 0,0 --camera all", "one camera"),
        ("--json", "--pixel"),
    ] {
        workspace.assert_fails(&format!("inspect scene.ply {VIEW} {arguments}"), cause);
    }
}

#[test]
fn a_tile_is_listed_and_the_worst_has_the_most_tests() {
    let (workspace, view) = (Workspace::new(), "demo --camera orb --width 64");
    workspace.text(&format!("render {view} --show tiles -o tiles.npy"));
    let (_, lengths) = workspace.npy::<i32>("tiles.npy");
    let worst = workspace.json(&format!("inspect {view} --tile Worst"));
    let [column, row]: [usize; 2] = serde_json::from_value(worst["tile"].clone()).unwrap();
    let (longest, listed) = (*lengths.iter().max().unwrap(), worst["splats"].as_array().unwrap().len());
    assert_eq!((lengths[16 * (64 * row + column)], &worst["longest_list"]), (listed as i32, &json!(longest)));
    workspace.text(&format!("render {view} --show tested -o tested.npy"));
    let mut sums = [0; 12];
    for (pixel, tests) in workspace.npy::<i32>("tested.npy").1.into_iter().enumerate() {
        sums[pixel / 64 / 16 * 4 + pixel % 64 / 16] += tests;
    }
    assert_eq!(sums.iter().max(), Some(&sums[4 * row + column]));
    let pixels = 16 * (36 - 16 * row).min(16);
    assert_eq!(worst["mean_tested"], json!(f64::from(sums[4 * row + column]) / pixels as f64));
    assert_eq!(workspace.json(&format!("inspect {view} --tile {column},{row}")), worst);
    workspace.assert_fails(&format!("inspect {view} --tile 4,0"), "tile 4,0 is outside the picture, which has 4x3");
}

#[test]
fn occluded_splats_are_listed_on_request_at_no_cost() {
    let (workspace, line) = (Workspace::new(), "inspect demo --camera orb --width 64 --rect 24,12,16,12");
    let [tested, all] =
        ["", " --occluded"].map(|flag| column(&workspace.json(&format!("{line}{flag}"))["splats"], "cost"));
    let (reached, occluded) = all.split_at(tested.len());
    assert!(reached == tested && !occluded.is_empty() && occluded.iter().all(|&cost| cost == 0.0));
}

#[test]
fn the_worst_pixel_of_a_comparison_has_its_largest_error() {
    let (workspace, view) = (Workspace::new(), "demo --camera orb --width 48");
    let report = workspace.json(&format!("compare {view} --against exact --range 1 -o difference.png"));
    let [x, y]: [u32; 2] = serde_json::from_value(report["worst_pixel"].clone()).unwrap();
    let error = workspace.png("difference.png")[(x, y)].0.into_iter().max().unwrap();
    assert!(error > 1 && report["max_error"] == error, "{report}");
}

#[test]
fn the_savings_of_hiding_have_the_psnr_of_the_pictures() {
    let workspace = Workspace::new();
    let savings = workspace.json(&format!("bench scene.ply {VIEW} --savings --hide 1"));
    let compared = workspace.json(&format!("compare scene.ply {VIEW} --hide 1 --against-scene scene.ply"));
    assert!(savings["least_psnr"].is_f64() && savings["least_psnr"] == compared["psnr"], "{savings}");
    workspace.assert_fails("bench scene.ply --savings", "add --hide or --without");
}
