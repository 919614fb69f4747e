//! Budgets, and limits on memory.

use super::*;

const DEMO: &str = "demo --camera orb --width 128";

#[test]
#[ignore = "slow"]
fn a_budget_limits_the_splats_gives_one_picture_and_is_kept_out_of_inspection() {
    let workspace = Workspace::new();
    let drawn = |options: &str| workspace.json(&format!("render {DEMO} {options}"))["drawn_splats"].as_u64().unwrap();
    let all = workspace.json("info demo")["splats"].as_u64().unwrap();
    assert_eq!(
        [drawn("-o full.png"), drawn("--budget ALL -o all.png"), drawn("--budget 1000M -o ample.png")],
        [all; 3]
    );
    assert!((4000..=5000).contains(&drawn("--budget 5k -o first.png")) && drawn("--budget 1 -o one.png") == 1);
    drawn("--budget 5000 -o second.png");
    assert!(
        workspace.png("first.png") == workspace.png("second.png")
            && workspace.png("first.png") != workspace.png("full.png")
    );

    let [less, more] =
        ["2k", "20k"].map(|budget| workspace.json(&format!("compare {DEMO} --budget {budget} --against-scene demo")));
    assert!(less["psnr"].as_f64().unwrap() + 3.0 < more["psnr"].as_f64().unwrap(), "{less} {more}");
    let inspect = |options: &str| workspace.json(&format!("inspect {DEMO} --pixel 64,36{options}"))["hits"].clone();
    assert_eq!(inspect(" --budget 100"), inspect(""));
    workspace.assert_fails("render demo --budget 0 -o x.png", "such as 500k");
    workspace.assert_fails("render demo --gpu-memory 2 -o x.png", "with its unit");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "slow"]
fn small_memories_give_the_same_picture() {
    let workspace = Workspace::new();
    workspace.text("convert demo -o demo.ply");
    let line = "render demo.ply --width 320 --host-memory 2M --gpu-memory 4M -o small.png";
    let cached = || fs::read_dir(workspace.path("cache/splatscope/levels")).unwrap().count();

    workspace.text("render demo.ply --width 320 -o whole.png");
    for _ in ["built", "cached"] {
        assert!(workspace.command_with_cache(line, "cache").output().unwrap().status.success());
        let [small, whole] = ["small.png", "whole.png"].map(|name| workspace.png(name));
        assert!(cached() == 1 && small.iter().zip(whole.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
    }
}

#[test]
fn a_flight_reports_its_times_and_its_memory() {
    let report = Workspace::new().json("bench demo --fly --width 64 --seconds 0.3 --budget 3k");
    let figure = |key: &str| report[key].as_f64().unwrap();
    assert!(0.0 < figure("first_picture_ms") && figure("first_picture_ms") <= figure("ready_ms"));
    assert!(0.0 < figure("frame_ms") && figure("frame_ms") <= figure("p99_ms") && figure("p99_ms") <= figure("max_ms"));
    assert!((1.0..=3000.0).contains(&figure("drawn_splats")) && figure("gpu_bytes") > 0.0);
    assert_eq!(report["host_bytes"].is_u64(), cfg!(target_os = "linux"));
}
