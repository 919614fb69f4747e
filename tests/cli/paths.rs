//! Camera paths, videos and popping.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::{VIEW, Workspace, assert_command_fails};

/// A turn about the two splats, in ten frames.
const ORBIT: &str = "scene.ply --eye 0,0,-4 --target 0,0,0.5 --up -y --size 33x25 --path orbit --fps 10 --seconds 1";

fn output_of(workspace: &Workspace, program: &str, line: &str) -> Vec<u8> {
    let output = Command::new(program).args(line.split(' ')).current_dir(workspace.path("")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn psnr(a: &[u8], b: &[u8]) -> f64 {
    assert_eq!(a.len(), b.len());
    let squares: f64 = a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum();
    10.0 * (255.0 * 255.0 * a.len() as f64 / squares).log10()
}

#[test]
#[ignore = "slow"]
fn a_video_has_the_frames_of_the_folder_in_the_form_that_players_need() {
    let workspace = Workspace::new();
    let flight = "render demo --path orbit --seconds 0.5 --fps 8 --size 481x271";
    assert_eq!(workspace.json(&format!("{flight} -o frames"))["frames"], 4);
    let frames = Vec::from_iter((0..4).map(|index| workspace.png(&format!("frames/{index:05}.png")).into_raw()));
    workspace.text(&format!("{flight} --camera 2 -o still.png"));
    assert!(*workspace.png("still.png") == frames[2] && psnr(&frames[1], &frames[2]) < 25.0);

    for name in ["a.mp4", "a.WEBM", "a.gif"] {
        assert_eq!(workspace.json(&format!("{flight} -o {name}"))["frames"], 4);
        let filter = "scale=flags=lanczos+accurate_rnd+full_chroma_int,format=rgb24,crop=481:271:0:0";
        let decoded =
            output_of(&workspace, "ffmpeg", &format!("-i {name} -vf {filter} -fps_mode passthrough -f rawvideo -"));
        assert_eq!(decoded.len(), 4 * frames[0].len(), "{name}");
        for (decoded, frame) in decoded.chunks(frames[0].len()).zip(&frames) {
            assert!(psnr(decoded, frame) >= 35.0, "{name}: {} dB", psnr(decoded, frame));
        }
    }
    let probed: Value =
        serde_json::from_slice(&output_of(&workspace, "ffprobe", "-show_streams -of json a.mp4")).unwrap();
    let keys = "codec_name pix_fmt color_space color_transfer color_primaries color_range avg_frame_rate width height";
    let stream = Value::from_iter(keys.split(' ').map(|key| probed["streams"][0][key].clone()));
    assert_eq!(stream, json!(["h264", "yuv420p", "bt709", "bt709", "bt709", "tv", "8/1", 482, 272]));
    let bytes = fs::read(workspace.path("a.mp4")).unwrap();
    let [index, data] = [b"moov", b"mdat"].map(|name| bytes.windows(4).position(|it| it == name).unwrap());
    assert!(index < data && fs::read_dir(workspace.path("")).unwrap().count() == 6);
}

#[cfg(unix)]
#[test]
fn a_name_is_never_an_option_or_a_protocol() {
    let workspace = Workspace::new();
    for folder in ["-i", "pipe:1", "concat:a|b%d"] {
        fs::create_dir(workspace.path(folder)).unwrap();
        for name in ["-y.mp4", "file:%03d.gif"] {
            workspace.text(&format!("render {ORBIT} --output={folder}/{name}"));
            assert!(workspace.path(folder).join(name).metadata().unwrap().len() > 100);
        }
        assert_eq!(fs::read_dir(workspace.path(folder)).unwrap().count(), 2);
    }
}

#[test]
fn without_ffmpeg_it_says_how_to_get_it_before_the_scene_is_read() {
    let workspace = Workspace::new();
    let mut command = workspace.command("render absent.ply --path orbit -o a.mp4");
    command.env("PATH", workspace.path(""));
    assert!(assert_command_fails(command, "needs ffmpeg").contains("install ffmpeg"));
}

#[test]
fn a_heatmap_has_one_range_and_a_comparison_both_pictures() {
    let workspace = Workspace::new();
    let report = workspace.json(&format!("render {ORBIT} --show depth -o depths"));
    let range = format!("{},{}", report["range_start"], report["range"]);
    for frame in [0, 3] {
        workspace.text(&format!("render {ORBIT} --show depth --range {range} --camera {frame} -o one.png"));
        assert_eq!(workspace.png("one.png"), workspace.png(&format!("depths/{frame:05}.png")));
    }
    assert_eq!(workspace.json(&format!("render {ORBIT} --popping -o both"))["size"], json!([66, 25]));
    for (left, sort) in [(0, ""), (33, " --sort-from 2")] {
        workspace.text(&format!("render {ORBIT} --camera 3{sort} -o one.png"));
        assert_eq!(
            image::imageops::crop_imm(&workspace.png("both/00003.png"), left, 0, 33, 25).to_image(),
            workspace.png("one.png")
        );
    }
}

#[test]
fn supersampling_averages_a_larger_picture_in_stills_and_in_films() {
    let workspace = Workspace::new();
    let view = |size| VIEW.replace("33x25", size);
    workspace.text(&format!("render scene.ply {} -o large.png", view("33x27")));
    workspace.text(&format!("render scene.ply {} --supersample 3 -o still.png", view("11x9")));
    workspace.text(&format!("render scene.ply {} --supersample 3 --path orbit --seconds 0.01 -o film", view("11x9")));
    let large = workspace.png("large.png");
    for name in ["still.png", "film/00000.png"] {
        for (x, y, pixel) in workspace.png(name).enumerate_pixels() {
            let sum: f64 = (0..9).map(|at| f64::from(large[(3 * x + at % 3, 3 * y + at / 3)][0])).sum();
            assert!((sum / 9.0 - f64::from(pixel[0])).abs() <= 1.0, "{name} at {x},{y}");
        }
        assert!(workspace.png(name)[(5, 4)][0] > 50);
    }
}

#[test]
fn popping_is_found_in_the_frame_where_two_splats_change_places() {
    let workspace = Workspace::new();
    // They are large enough to overlap from the side, where they swap between frames 2 and 3, and 7 and 8.
    let report = workspace.json(&format!("compare {ORBIT} --popping"));
    let pictures = report["pictures"].as_array().unwrap();
    let popping = Vec::from_iter(pictures.iter().filter(|it| it["psnr"].is_number()).map(|it| it["camera"].clone()));
    assert_eq!((pictures.len(), &popping[..]), (9, &[json!(3), json!(8)][..]));
    let (worst, least) = (&report["worst_camera"], &report["least_psnr"]);
    let alone = workspace.json(&format!("compare {ORBIT} --popping --camera {worst}"));
    assert!(popping.contains(worst) && alone["psnr"] == *least);
    let [x, y] = [0, 1].map(|axis| &alone["worst_pixel"][axis]);
    let pixel = workspace.json(&format!("inspect {ORBIT} --popping --camera 3 --pixel {x},{y}"));
    assert_eq!(pixel["largest_swap"], json!([0, 1]));

    let status =
        |order| workspace.command(&format!("compare {ORBIT} --popping --min-psnr 99 --order {order}")).output();
    assert_eq!(["global", "exact"].map(|order| status(order).unwrap().status.code()), [Some(1), Some(0)]);
}

#[test]
#[ignore = "slow"]
fn a_sweep_gives_the_popping_of_each_order_beside_its_time() {
    let workspace = Workspace::new();
    let [plain, swept] = ["", " --sweep"].map(|flag| workspace.json(&format!("compare {ORBIT} --popping{flag}")));
    for key in ["psnr", "least_psnr", "worst_camera"] {
        assert!(plain[key] == swept[key] && plain[key] == swept["sweep"][0]["popping"][key], "{key}: {swept}");
    }
    assert!(swept["sweep"][1]["popping"]["psnr"].is_null() && swept["sweep"][1]["frame_ms"].is_number());
}

#[test]
fn the_frames_of_a_path_are_the_cameras_of_bench() {
    let workspace = Workspace::new();
    assert_eq!(workspace.json(&format!("bench {ORBIT}"))["camera_ms"].as_array().unwrap().len(), 10);
    assert_eq!(workspace.json(&format!("bench {ORBIT} --video"))["frames"], 10);
    workspace.text("render demo --path cameras --seconds 3600 --camera 107999 --width 64 -o last.png");
    workspace.text("render demo --path CAMERAS --camera 0 --width 64 -o first.png");
    workspace.text("render demo --camera 0 --width 64 -o own.png");
    assert!(
        workspace.png("first.png") == workspace.png("own.png") && workspace.png("last.png") != workspace.png("own.png")
    );
}

#[test]
fn what_cannot_be_filmed_is_refused() {
    let workspace = Workspace::new();
    fs::write(workspace.path("broken.json"), r#"{"version": 1, "keyframes": [{"eye": [0, 0]}]}"#).unwrap();
    for (line, cause) in [
        ("render absent.ply --path broken.json -o a.mp4", "broken.json: this cannot be read as a camera path"),
        ("render absent.ply -o a.mp4", "needs --path"),
        ("render absent.ply --path orbit -o a.png", "--camera N"),
        ("render absent.ply --path orbit --background transparent -o a.mp4", "cannot be transparent"),
        ("render absent.ply --supersample 2 --show depth -o a.npy", "cannot be averaged"),
        ("render absent.ply --supersample 0 -o a.png", "1..=8"),
        ("render scene.ply --path orbit --camera 300 -o a.png", "0 to 299"),
        ("render scene.ply --path orbit --seconds 86400 -o a.mp4", "limit of 1000000 frames"),
        ("render scene.ply --path orbit --size 8000x8000 --supersample 4 -o a.mp4", "too large"),
        ("render scene.ply --path cameras -o a.mp4", "none were found"),
        ("render scene.ply --seconds 3 -o a.png", "needs --path"),
        ("render demo --sort-from 99 -o a.png", "--sort-from: there is no camera"),
        ("compare demo --popping --camera 0", "no camera comes before"),
        ("compare scene.ply --popping --path orbit --seconds 0.01", "at least two"),
    ] {
        workspace.assert_fails(line, cause);
    }
    assert_eq!(fs::read_dir(workspace.path("")).unwrap().count(), 2);
}
