//! The real binary: its output, its files and its exit statuses.

mod compare;
mod convert;
mod detail;
mod driver;
mod editing;
#[cfg(target_os = "linux")]
mod faults;
mod help;
mod info;
mod inspect;
mod lenses;
mod paths;
mod photos;
mod readers;
mod scenes;
mod views;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use image::RgbImage;
use serde_json::{Value, json};
use splatscope::{Heatmap, View};
use tempfile::TempDir;

/// Puts the origin at the centre of pixel (16, 12), with +X to the right and +Y down.
const VIEW: &str = "--eye 0,0,-4 --target 0,0,0 --up 0,-1,0 --fov 90 --size 33x25";

/// A folder with `scene.ply`: a half-transparent red splat at the origin, and a blue one behind it.
struct Workspace(TempDir);

impl Workspace {
    fn new() -> Self {
        let names = "x y z f_dc_0 f_dc_1 f_dc_2 opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3".split(' ');
        let properties: String = names.map(|name| format!("property float {name}\n")).collect();
        let header = format!("ply\nformat binary_little_endian 1.0\nelement vertex 2\n{properties}end_header\n");
        let (on, off) = (1.772_453_9, -1.772_453_9);
        let rows: [[f32; 14]; 2] = [
            [0.0, 0.0, 1.0, off, off, on, 0.0, -1.0, -1.0, -1.0, 1.0, 0.0, 0.0, 0.0],
            [0.0, 0.0, 0.0, on, off, off, 0.0, -1.0, -1.0, -1.0, 1.0, 0.0, 0.0, 0.0],
        ];
        let body = rows.as_flattened().iter().flat_map(|value| value.to_le_bytes());
        let workspace = Self(TempDir::new().unwrap());
        fs::write(workspace.path("scene.ply"), header.bytes().chain(body).collect::<Vec<_>>()).unwrap();
        workspace
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_splatscope"));
        // Without this variable, Mesa complains on standard error.
        command.args(line.split(' ')).current_dir(self.0.path()).env("XDG_RUNTIME_DIR", self.0.path());
        command.env("XDG_CONFIG_HOME", self.path("configuration"));
        command
    }

    /// On Linux, it keeps its levels of detail below `folder`.
    #[cfg(target_os = "linux")]
    fn command_with_cache(&self, line: &str, folder: &str) -> Command {
        // Mesa's own cache would move too.
        let shaders = std::env::var_os("MESA_SHADER_CACHE_DIR").unwrap_or(env!("CARGO_TARGET_TMPDIR").into());
        let mut command = self.command(line);
        command.env("XDG_CACHE_HOME", self.path(folder)).env("MESA_SHADER_CACHE_DIR", shaders);
        command
    }

    #[track_caller]
    fn text(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{line} --json"))).unwrap()
    }

    #[track_caller]
    fn assert_fails(&self, line: &str, cause: &str) {
        assert_command_fails(self.command(line), cause);
    }

    fn png(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    fn npy<T: npyz::Deserialize>(&self, name: &str) -> (Vec<u64>, Vec<T>) {
        let array = npyz::NpyFile::new(fs::File::open(self.path(name)).unwrap()).unwrap();
        (array.shape().to_vec(), array.into_vec().unwrap())
    }
}

/// Returns standard error.
#[track_caller]
fn assert_command_fails(mut command: Command, cause: &str) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let printed = String::from_utf8(stderr).unwrap();
    assert_eq!((status.code(), stdout.len()), (Some(2), 0), "{command:?}: {printed}");
    assert!(printed.contains(cause) && printed.lines().count() <= 2, "{command:?}: {printed}");
    printed
}

#[test]
fn render_gives_the_analytic_colour_under_each_option() {
    let workspace = Workspace::new();
    let center = 12 * 33 + 16;
    for (options, expected) in [
        ("--background 0,1,0", [0.5, 0.25, 0.25]),
        ("--alpha-cap 0.2 --order queue:2", [0.2, 0.0, 0.16]),
        ("--alpha-cap 1/5 --alpha-threshold 1/255", [0.2, 0.0, 0.16]),
        ("--background LIME --order EXACT --show Colour --antialiased False --lens Pinhole", [0.5, 0.25, 0.25]),
        ("--alpha-threshold 0.6", [0.0, 0.0, 0.0]),
        ("--near 4.5 --order exact --portable", [0.0, 0.0, 0.5]),
        // Blue's variance is (12.5·e⁻¹/5)² = 0.84585 px², so half of it is left.
        ("--near 4.5 --antialiased on --filter 0.84585", [0.0, 0.0, 0.25]),
    ] {
        workspace.text(&format!("render scene.ply {VIEW} {options} -o color.npy"));
        let (shape, values) = workspace.npy::<f32>("color.npy");
        let color = &values[3 * center..][..3];
        assert_eq!(shape, [25, 33, 3]);
        assert!(color.iter().zip(expected).all(|(got, want)| (got - want).abs() < 2e-3), "{options}: {color:?}");
    }
}

#[test]
fn render_saves_pictures_heatmaps_and_counts() {
    let workspace = Workspace::new();
    let report = workspace.json(&format!("render scene.ply {VIEW} --alpha-cap 0.2 --background 1,1,1 -o color.PNG"));
    assert_eq!((&report["size"], &report["range"]), (&json!([33, 25]), &Value::Null));
    assert_eq!([(16, 12), (0, 0)].map(|at| workspace.png("color.PNG")[at].0), [[214, 163, 204], [255; 3]]);

    workspace.text(&format!("render scene.ply {VIEW} --show overdraw -o overdraw.npy"));
    let (shape, counts) = workspace.npy::<i32>("overdraw.npy");
    assert_eq!((shape, counts[0], counts[12 * 33 + 16]), (vec![25, 33], 0, 2));

    let text = workspace.text(&format!("render scene.ply {VIEW} --show overdraw --range 2 -o overdraw.png"));
    assert!(text.contains("0 to 2 hits blended per pixel"), "{text}");
    assert_eq!(workspace.png("overdraw.png")[(16, 12)].0[..], Heatmap::new(View::Overdraw, 0.0..=1.0).to_rgb8(&[1.0]));
}

#[test]
fn bench_covers_every_camera_and_its_figures_add_up() {
    let workspace = Workspace::new();
    // The second camera has both splats behind it.
    let cameras = [-4, 4].map(|z| {
        let rotation = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
        json!({"width": 32, "height": 16, "fx": 16, "fy": 16, "position": [0, 0, z], "rotation": rotation})
    });
    fs::write(workspace.path("two.json"), json!(cameras).to_string()).unwrap();
    let report = workspace.json("bench scene.ply --cameras two.json --frames 3");
    let number = |key: &str| report.pointer(key).and_then(Value::as_f64).unwrap();
    assert_eq!(["/splats", "/visible_splats", "/tile_entries", "/size/0"].map(number), [2.0, 1.0, 2.0, 32.0]);
    assert_eq!(number("/bands"), 1.0);
    assert!((number("/frame_ms") - (number("/camera_ms/0") + number("/camera_ms/1")) / 2.0).abs() < 1e-9);
    assert_eq!(number("/gpu_bytes"), number("/scene_bytes") + number("/frame_bytes"));
    assert_eq!(report.get("gpu_ms").unwrap().is_number(), report.get("stages").unwrap().is_object());
    assert!(report["adapter"].is_string());
    assert_eq!(number("/bytes_per_splat"), number("/scene_bytes") / 2.0);
    assert!(number("/load_ms") > 0.0 && number("/upload_ms") > 0.0);
    assert_eq!(["against", "window_ms", "window_frames_ms"].map(|key| report.get(key)), [Some(&Value::Null); 3]);
}

#[test]
fn bench_times_the_window_for_a_heatmap_or_a_comparison() {
    let workspace = Workspace::new();
    for (options, against) in [("--show overdraw", json!(null)), ("--against queue:2", json!("queue:2"))] {
        let report = workspace.json(&format!("bench scene.ply {VIEW} --frames 1 {options}"));
        assert_eq!(report["against"], against);
        assert!(["window_ms", "window_frames_ms"].iter().all(|key| report[key].as_f64() > Some(0.0)), "{report}");
    }
}

#[test]
fn bench_times_the_primitives_without_a_scene() {
    let workspace = Workspace::new();
    let report = workspace.json("bench --primitives --portable --max-elements 300000 --frames 2");
    let rows = report["primitives"].as_array().unwrap();
    let tier = Some("workgroup");
    let tasks = [("copy", None), ("log-step scan", None), ("scan", tier), ("compaction", tier), ("sort", tier)];
    let listed: Vec<_> = rows.iter().map(|row| json!([[row["name"], row["tier"]], row["elements"]])).collect();
    assert_eq!(listed, [1 << 16, 1 << 18].map(|len| tasks.map(|task| json!([task, len]))).concat());
    let number = |row: usize, key: &str| rows[row][key].as_f64().unwrap();
    assert!((number(7, "copy_share") * number(7, "ms") / number(5, "ms") - 1.0).abs() < 1e-9);
    assert!((number(9, "elements_per_second") * number(9, "ms") / 262_144e3 - 1.0).abs() < 1e-9);
    assert!(rows[9]["copy_share"].is_null() && report["clock"].is_string());

    workspace.assert_fails("bench", "<SCENE>");
    workspace.assert_fails("bench scene.ply --max-elements 65536", "--primitives");
    workspace.assert_fails("bench --primitives --max-elements 65535", "65536");
    workspace.assert_fails("bench --primitives --against exact", "cannot be used with");
}

#[test]
fn a_bad_scene_is_named_and_the_old_output_is_kept() {
    let workspace = Workspace::new();
    let good = fs::read(workspace.path("scene.ply")).unwrap();
    let edited = |from, to| String::from_utf8_lossy(&good).replace(from, to).into_bytes();
    fs::write(workspace.path("old.png"), "old").unwrap();
    for (bytes, cause) in [
        (Vec::new(), "bad.ply: the file is empty"),
        (good[..good.len() - 1].to_vec(), "bad.ply: the file is cut short"),
        (edited("vertex 2", "vertex 4000000000"), "cut short"),
        (edited("float y", "float x"), "twice"),
        (b"version https://git-lfs.github.com/spec/v1\n".to_vec(), "Git LFS"),
        (b"PK\x03\x04".to_vec(), "cut short or damaged"),
        (b"a shopping list".to_vec(), "not a splat scene"),
    ] {
        fs::write(workspace.path("bad.ply"), bytes).unwrap();
        workspace.assert_fails("render bad.ply -o old.png", cause);
    }
    assert_eq!(fs::read(workspace.path("old.png")).unwrap(), b"old");
    assert_eq!(fs::read_dir(&workspace.0).unwrap().count(), 3);
}

#[test]
fn bad_arguments_are_refused_before_the_scene_is_read() {
    let workspace = Workspace::new();
    fs::create_dir(workspace.path("folder.png")).unwrap();
    for (arguments, cause) in [
        ("-o a.png", "absent.ply"),
        ("-o a.jpg", ".png or .npy"),
        ("-o nowhere/a.png", "no folder nowhere"),
        ("-o folder.png", "is a folder"),
        ("--json", "--output"),
        ("-o a.png --order queue:65", "1 to 64"),
        ("-o a.png --show depths", "overdraw"),
        ("-o a.png --alpha-threshold -1", "alpha threshold"),
        ("-o a.png --near nan", "near distance"),
        ("-o a.png --background 256,0,0", "give a colour"),
        ("-o a.png --eye -1,2", "three finite numbers"),
        ("-o a.png --up 0,0,0", "zero"),
        ("-o a.png --fov -5", "180"),
        ("-o a.png --lens wide", "fisheye"),
        ("-o a.png --hardness 2", "hardness"),
        ("-o a.png --background clear", "transparent"),
        ("-o a.png --range 5,2", "ascending"),
        ("-o a.png --mask absent.png", "absent.png"),
        ("-o a.png --mask scene.ply", "cannot be read as a PNG"),
        ("-o a.png --format npy", "must end in .npy"),
        ("-o a.png --camera all", "must be a folder"),
        ("-o nowhere/all --camera all", "no folder nowhere"),
        ("-o a.png --size 48000x32000", "too large"),
        ("-o a.png --size 0x5", "at least 1"),
        ("-o a.png --size 5x5 --width 5", "cannot be used with"),
        ("-o a.png --cameras absent.json", "absent.json"),
    ] {
        workspace.assert_fails(&format!("render absent.ply {arguments}"), cause);
    }
    workspace.assert_fails("info absent.ply --ordr exact", "found; a similar argument exists: '--order'");
    workspace.assert_fails("rendr scene.ply", "put a command first");
}

#[test]
fn impossible_pictures_are_refused() {
    let workspace = Workspace::new();
    workspace.assert_fails("render scene.ply -o a.png --camera 0", "--cameras");
    workspace.assert_fails("render demo -o a.png --camera 6", "0 to 5");
    workspace.assert_fails("render scene.ply -o a.png --eye -1,0,0 --target -1,0,0", "different");
    workspace.assert_fails("render scene.ply -o a.png --adapter no-such-card", "no-such-card");
    workspace.assert_fails("render scene.ply -o a.png --size 4000000000x4000000000", "4000000000");
    assert!(!workspace.path("a.png").exists());
}

#[cfg(not(feature = "viewer"))]
#[test]
fn a_build_without_the_viewer_says_so() {
    Workspace::new().assert_fails("scene.ply", "no viewer");
}
