//! `convert`, and the options that choose splats.

use std::fs;

use serde_json::json;

use super::{VIEW, Workspace};

#[test]
#[ignore = "slow"]
fn hiding_splats_equals_drawing_the_file_that_is_saved_without_them() {
    let workspace = Workspace::new();
    workspace.text("convert demo -o whole.ply");
    let view = "--eye 0,1,3 --up 0,1,0 --target 0,0,0 --size 64x40";
    let costly =
        workspace.text(&format!("inspect whole.ply {view} --rect 16,10,32,20 --by contribution --top 50 --json"));
    fs::write(workspace.path("costly.json"), costly).unwrap();
    let report = workspace.json("convert whole.ply --without costly.json -o less.ply");
    let whole = workspace.json("info whole.ply")["splats"].as_u64().unwrap();
    assert_eq!((&report["splats"], &report["left_out"]), (&json!(whole - 50), &json!(50)));
    assert_eq!(report["bytes"], workspace.path("less.ply").metadata().unwrap().len());

    for order in ["global", "queue:4", "exact"] {
        let colors = |scene: &str| {
            workspace.text(&format!("render {scene} {view} --order {order} -o color.npy"));
            workspace.npy::<f32>("color.npy").1
        };
        let hidden = colors("whole.ply --without costly.json");
        let [saved, whole] = ["less.ply", "whole.ply"]
            .map(|scene| colors(scene).iter().zip(&hidden).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max));
        // Positions are rounded to f32 about each scene's own centre, so the last bits differ.
        assert!(saved < 1.0 / 255.0 && whole > 0.25, "{order}: {saved}, {whole}");
    }
}

#[test]
fn the_surviving_rows_of_a_ply_are_kept_and_the_source_is_replaced_only_on_request() {
    let workspace = Workspace::new();
    let source = fs::read(workspace.path("scene.ply")).unwrap();
    fs::write(workspace.path("list.txt"), "# the blue one\r\n0\r\n").unwrap();
    workspace.assert_fails("convert scene.ply --without list.txt -o ./scene.ply", "--overwrite");
    workspace.assert_fails("convert . --without list.txt -o scene.ply", "being read");
    assert_eq!(fs::read(workspace.path("scene.ply")).unwrap(), source);

    assert_eq!(workspace.json("convert scene.ply --without list.txt --hide 1 -o none.ply")["splats"], 0);
    workspace.text("convert scene.ply --without list.txt -o scene.ply --overwrite");
    let (header, rows) = source.split_at(source.len() - 2 * 56);
    let header = str::from_utf8(header).unwrap().replace("vertex 2", "vertex 1");
    assert_eq!(fs::read(workspace.path("scene.ply")).unwrap(), [header.as_bytes(), &rows[56..]].concat());
}

#[test]
#[cfg(unix)]
fn a_list_may_come_through_a_pipe_but_not_from_a_program_that_printed_nothing() {
    let workspace = Workspace::new();
    let with_input = |list: &str| {
        let (reader, mut writer) = std::io::pipe().unwrap();
        std::io::Write::write_all(&mut writer, list.as_bytes()).unwrap();
        let mut command = workspace.command("convert scene.ply --without /dev/stdin -o none.ply");
        command.stdin(reader);
        command
    };
    super::assert_command_fails(with_input(""), "empty");
    assert!(with_input("0-1").output().unwrap().status.success());
    assert_eq!(workspace.json("info none.ply")["splats"], 0);
}

#[test]
fn a_round_trip_does_not_replace_the_trained_scene() {
    let workspace = Workspace::new();
    let trained = fs::read(workspace.path("scene.ply")).unwrap();
    workspace.text("convert scene.ply -o scene.spz");
    workspace.assert_fails("convert scene.spz -o scene.ply", "--overwrite");
    assert_eq!(fs::read(workspace.path("scene.ply")).unwrap(), trained);
}

#[test]
fn what_inspect_found_applies_only_to_the_scene_that_it_was_found_in() {
    let workspace = Workspace::new();
    let found = workspace.text(&format!("inspect scene.ply {VIEW} --pixel 16,12 --json"));
    fs::write(workspace.path("found.json"), found).unwrap();
    let mut other = fs::read(workspace.path("scene.ply")).unwrap();
    let rows = other.len() - 2 * 56;
    other[rows..].rotate_left(56);
    fs::write(workspace.path("other.ply"), other).unwrap();
    for scene in ["demo", "other.ply"] {
        workspace.assert_fails(&format!("convert {scene} --without found.json -o new.ply"), "were chosen in");
        workspace.assert_fails(&format!("render {scene} --without found.json -o new.png"), "were chosen in");
    }
    assert_eq!(workspace.json("convert scene.ply --without found.json -o new.ply")["splats"], 0);
}

#[test]
fn hide_adds_to_what_a_view_hides() {
    let workspace = Workspace::new();
    let rotation = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
    let camera = json!({"eye": [0, 0, -4], "rotation": rotation, "size": [8, 8], "intrinsics": [8, 8, 4, 4]});
    fs::write(workspace.path("view.json"), json!({"version": 1, "camera": camera, "hide": "0"}).to_string()).unwrap();
    assert_eq!(workspace.json("convert scene.ply --view view.json --hide 1 -o new.ply")["left_out"], 2);
}

#[test]
fn an_spz_draws_like_its_source_and_options_without_effect_are_named() {
    let workspace = Workspace::new();
    let report = workspace.json("convert scene.ply -o scene.SPZ --portable --sh-degree 0");
    assert!(report["warnings"].to_string().contains("--sh-degree changes pictures"), "{report}");
    assert!(workspace.json("info scene.SPZ")["format"].as_str().unwrap().starts_with("SPZ"));
    workspace.text(&format!("compare scene.SPZ {VIEW} --against-scene scene.ply --min-psnr 45"));
}

#[test]
fn a_bad_list_level_or_name_is_refused_and_nothing_is_written() {
    let workspace = Workspace::new();
    fs::write(workspace.path("far.txt"), "0, 2").unwrap();
    fs::write(workspace.path("words.txt"), "0\nred").unwrap();
    for (line, cause) in [
        ("convert scene.ply -o new.obj", "must end in .ply, .compressed.ply"),
        ("convert scene.ply -o new.ply --without far.txt", "index 2 is beyond the scene"),
        ("convert scene.ply -o new.ply --without words.txt", "words.txt: line 2"),
        ("convert scene.ply -o new.ply --without absent.txt", "absent.txt"),
        ("convert scene.ply -o new.ply --level 1", "no level 1"),
        ("convert scene.ply new.ply", "--output <FILE>"),
        ("convert absent.ply -o new.ply", "absent.ply"),
        ("render scene.ply -o new.png --without far.txt", "index 2 is beyond the scene"),
        ("render scene.ply -o new.png --level 1", "no level 1"),
    ] {
        workspace.assert_fails(line, cause);
    }
    assert_eq!(fs::read_dir(&workspace.0).unwrap().count(), 3);
}
