//! Drives the real window under Xvfb, and compares what it shows with what `splatscope render` writes.
#![cfg(all(feature = "viewer", target_os = "linux"))]

mod desktop;
mod endurance;
mod faults;
mod faulty_vulkan;
mod wayland;
mod wine;

use std::fs;
use std::ops::Range;
use std::process::Command;

use desktop::Desktop;
use image::RgbImage;
use splatscope::View;
use tempfile::TempDir;

const SIZE: [u32; 2] = [800, 480];
/// Where the panel and the bars leave the picture, in points.
const ORIGIN: [u32; 2] = [280, 28];
const AROUND_PICTURE: [u32; 2] = [280, 100];
const PICTURE: [u32; 2] = picture_in(SIZE);
/// Of the picture: below a comparison's labels, and above a notice.
const CLEAR_ROWS: Range<u32> = 50..250;
const ALL_COLUMNS: Range<u32> = 0..PICTURE[0];

const fn picture_in(window: [u32; 2]) -> [u32; 2] {
    [window[0] - AROUND_PICTURE[0], window[1] - AROUND_PICTURE[1]]
}

fn ply_header(format: &str, splats: usize) -> String {
    let properties = "x y z f_dc_0 f_dc_1 f_dc_2 opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3";
    let properties: String = properties.split(' ').map(|name| format!("property float {name}\n")).collect();
    format!("ply\nformat {format} 1.0\nelement vertex {splats}\n{properties}end_header\n")
}

/// A folder with `scene.ply`, whose large flat splats cut through each other, and two cameras.
fn scene_folder() -> TempDir {
    const SPLATS: usize = 150;
    let folder = tempfile::tempdir().unwrap();
    let mut ply = ply_header("binary_little_endian", SPLATS).into_bytes();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..SPLATS {
        let reach = [3.0, 1.8, 0.3, 1.7, 1.7, 1.7, 2.0, 0.3, 0.3, 0.0, 0.0, 0.4, 0.4, 0.4];
        let middle = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -1.2, -1.2, -5.0, 1.0, 0.0, 0.0, 0.0];
        for (reach, middle) in reach.into_iter().zip(middle) {
            ply.extend(f32::to_le_bytes(middle + reach * (2.0 * random.f32() - 1.0)));
        }
    }
    fs::write(folder.path().join("scene.ply"), ply).unwrap();
    let cameras = [0.0, 0.5].map(|x| {
        serde_json::json!({
            "img_name": x.to_string(), "width": 640, "height": 400, "fx": 500, "fy": 480, "position": [x, 0, -4],
            "rotation": [[0.96, -0.28, 0], [0.28, 0.96, 0], [0, 0, 1]],
        })
    });
    fs::write(folder.path().join("cameras.json"), serde_json::to_string(&cameras).unwrap()).unwrap();
    folder
}

fn render_at(desktop: &Desktop, [width, height]: [u32; 2], options: &str) -> RgbImage {
    let command = format!("render scene.ply -o expected.png --size {width}x{height} {options}");
    let mut render = Command::new(env!("CARGO_BIN_EXE_splatscope"));
    let output = render.args(command.split_whitespace()).current_dir(desktop.folder()).output().unwrap();
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    image::open(desktop.folder().join("expected.png")).unwrap().into_rgb8()
}

fn agree(a: &RgbImage, b: &RgbImage, columns: &Range<u32>, mut rows: Range<u32>) -> bool {
    rows.all(|y| columns.clone().all(|x| a[(x, y)] == b[(x, y)]))
}

fn from_corner(screen: &RgbImage, [left, top]: [u32; 2]) -> RgbImage {
    image::imageops::crop_imm(screen, left, top, screen.width(), screen.height()).to_image()
}

fn has_picture(screen: &RgbImage, expected: &RgbImage, columns: &Range<u32>) -> bool {
    agree(&from_corner(screen, ORIGIN), expected, columns, CLEAR_ROWS)
}

/// Does `action`, which must change these columns of the picture to exactly what `render` draws with `options`.
fn step(desktop: &mut Desktop, action: impl FnOnce(&mut Desktop), columns: Range<u32>, options: &str) {
    let expected = render_at(desktop, PICTURE, options);
    let shown = |desktop: &Desktop| has_picture(&desktop.screen(), &expected, &columns);
    assert!(!shown(desktop), "the picture for `{options}` is already on the screen");
    action(desktop);
    desktop.wait_until(&format!("the window shows {options}"), shown);
}

fn shows(desktop: &mut Desktop, columns: Range<u32>, options: &str) {
    let expected = render_at(desktop, PICTURE, options);
    let what = format!("the window shows {options}");
    desktop.wait_until(&what, |desktop| has_picture(&desktop.screen(), &expected, &columns));
}

fn open_by_name(desktop: &mut Desktop, name: &str) {
    desktop.act("key ctrl+o");
    desktop.act(&format!("type {name}"));
    desktop.act("key Return");
}

fn keys(keys: &str) -> impl FnOnce(&mut Desktop) {
    move |desktop| drop(desktop.xdotool(&format!("key {keys}")))
}

/// The middle of a widget.
fn middle(desktop: &mut Desktop, role: &str, label: &str) -> [u32; 2] {
    desktop.wait_until_idle();
    let [left, top, right, bottom] = desktop.widget(role, label);
    [left.midpoint(right), top.midpoint(bottom)]
}

fn click(desktop: &mut Desktop, role: &str, label: &str) {
    let [x, y] = middle(desktop, role, label);
    desktop.act(&format!("mousemove {x} {y}"));
    desktop.act("click 1");
}

/// Drags from the middle of a widget, along its row, to a column of the window. Beyond a slider's ends, its value is
/// known exactly.
fn drag(role: &'static str, label: &'static str, to_x: u32) -> impl FnOnce(&mut Desktop) {
    move |desktop| {
        let [x, y] = middle(desktop, role, label);
        desktop.act(&format!("mousemove {x} {y}"));
        desktop.act("mousedown 1");
        desktop.act(&format!("mousemove {} {y}", x.midpoint(to_x)));
        desktop.act(&format!("mousemove {to_x} {y}"));
        desktop.act("mouseup 1");
    }
}

#[test]
#[ignore = "slow"]
fn flying_sliders_heatmaps_and_the_wipe_show_what_render_draws() {
    let desktop = &mut Desktop::open(scene_folder(), &["scene.ply"], &[], SIZE);
    shows(desktop, ALL_COLUMNS, "");
    assert_eq!(desktop.title(), "scene.ply — splatscope");

    let first_view = from_corner(&desktop.screen(), ORIGIN);
    desktop.xdotool("keydown s");
    desktop
        .wait_until("flying changes the picture", |desktop| !has_picture(&desktop.screen(), &first_view, &ALL_COLUMNS));
    desktop.xdotool("keyup s");
    desktop.wait_until_idle();
    // A dataset camera keeps its shape, in the middle of the window.
    let mut framed = RgbImage::new(PICTURE[0], PICTURE[1]);
    image::imageops::replace(&mut framed, &render_at(desktop, [520, 325], "--camera 1"), 0, 27);
    desktop.xdotool("key bracketright");
    desktop.wait_until("the window shows camera 1", |desktop| has_picture(&desktop.screen(), &framed, &ALL_COLUMNS));
    step(desktop, keys("Home"), ALL_COLUMNS, "");

    step(desktop, drag("Slider", "Alpha threshold", SIZE[0] - 1), ALL_COLUMNS, "--alpha-threshold 0.5");
    let faint = "--alpha-threshold 0.0001";
    step(desktop, drag("Slider", "Alpha threshold", 0), ALL_COLUMNS, faint);
    desktop.act("key 2");
    step(desktop, drag("Slider", "Queue size", 0), ALL_COLUMNS, &format!("{faint} --order queue:1"));
    step(desktop, drag("Slider", "Queue size", SIZE[0] - 1), ALL_COLUMNS, &format!("{faint} --order queue:64"));
    step(desktop, drag("Slider", "Queue size", 0), ALL_COLUMNS, &format!("{faint} --order queue:1"));

    for view in View::ALL[1..].iter().chain([&View::Color]) {
        step(desktop, keys("v"), ALL_COLUMNS, &format!("{faint} --order queue:1 --show {view}"));
    }

    let (exact, queue) = (&format!("{faint} --order exact"), &format!("{faint} --order queue:2"));
    step(desktop, keys("3"), ALL_COLUMNS, exact);
    step(desktop, keys("c"), 280..PICTURE[0], &format!("{faint} --order queue:1"));
    let type_size = |desktop: &mut Desktop| {
        click(desktop, "SpinButton", "Queue size value");
        desktop.act("key 2");
        desktop.act("key Return");
    };
    step(desktop, type_size, 280..PICTURE[0], queue);
    shows(desktop, 0..240, exact);
    step(desktop, drag("Unknown", "Divider handle", 680), 0..380, exact);
    shows(desktop, 420..PICTURE[0], queue);
    assert_eq!(desktop.stderr(), "");
}

#[test]
fn the_window_idles_resizes_and_saves_at_twice_the_display_scale() {
    let desktop =
        &mut Desktop::open(scene_folder(), &["scene.ply", "--portable"], &[("WINIT_X11_SCALE_FACTOR", "2")], SIZE);
    desktop.widget("Label", "camera 0");

    // With the panel hidden, only the bars are left.
    let size @ [width, height] = [1001, 703];
    let expected = render_at(desktop, [width, height - 2 * AROUND_PICTURE[1]], "--portable");
    let picture = |desktop: &Desktop| from_corner(&desktop.screen(), [0, 2 * ORIGIN[1]]);
    let shown = |desktop: &Desktop| agree(&picture(desktop), &expected, &(0..width), 0..expected.height());
    desktop.xdotool("key Tab");
    desktop.resize([1, 1]);
    desktop.resize(size);
    desktop.wait_until("the picture fills the resized window", shown);
    desktop.hide_and_show();
    desktop.wait_until("the picture is back", shown);

    desktop.wait_until_idle();
    desktop.scribble();
    desktop.xdotool("key F12");
    desktop.wait_until("input wakes the window", |desktop| !desktop.scribble_remains());
    desktop.wait_until("the picture is saved", |desktop| {
        image::open(desktop.folder().join("splatscope-001.png")).is_ok_and(|saved| saved.into_rgb8() == expected)
    });
}

#[test]
#[ignore = "slow"]
fn a_view_file_gives_the_same_pixels_in_the_window_and_in_render() {
    let options = "--eye 1,-0.5,-3 --lens fisheye --fov 110 --order queue:3 --show overdraw --range 30 --hide 5-60";
    let desktop = &mut Desktop::open(
        scene_folder(),
        &Vec::from_iter(["scene.ply"].into_iter().chain(options.split(' '))),
        &[],
        SIZE,
    );
    shows(desktop, ALL_COLUMNS, options);
    for input in ["mousemove 500 200", "mousedown 1", "mousemove 530 200", "mouseup 1"] {
        desktop.act(input);
    }
    click(desktop, "Button", "Menu: File");
    click(desktop, "Button", "Menu: Save a view file");
    desktop.act("key Return");
    desktop.wait_until("the view is saved", |desktop| desktop.folder().join("scene.view.json").exists());
    assert!(render_at(desktop, PICTURE, "--view scene.view.json") != render_at(desktop, PICTURE, options));
    shows(desktop, ALL_COLUMNS, "--view scene.view.json");

    let folder = scene_folder();
    fs::copy(desktop.folder().join("scene.view.json"), folder.path().join("kept.json")).unwrap();
    shows(&mut Desktop::open(folder, &["kept.json"], &[], SIZE), ALL_COLUMNS, "--view kept.json");
}

#[test]
fn a_failed_load_leaves_the_window_and_its_scene() {
    let folder = scene_folder();
    fs::write(folder.path().join("bad.ply"), "ply\nnonsense").unwrap();
    let desktop = &mut Desktop::open(folder, &["bad.ply"], &[], SIZE);
    desktop.wait_until("the error is printed", |desktop| desktop.stderr().contains("bad.ply"));
    open_by_name(desktop, "scene.ply");
    shows(desktop, ALL_COLUMNS, "");
    assert_eq!(desktop.find("Label", "Error"), None);

    open_by_name(desktop, "bad.ply");
    desktop.widget("Label", &desktop.folder().join("bad.ply: ").display().to_string());
    desktop.act("key Escape");
    shows(desktop, ALL_COLUMNS, "");
    assert_eq!(desktop.title(), "scene.ply — splatscope");
}

#[test]
#[ignore = "slow"]
fn a_copied_command_gives_the_figures_that_the_window_shows() {
    let desktop = &mut Desktop::open(scene_folder(), &["scene.ply", "--hide", "5-9"], &[], [1000, 600]);
    let run_copied = |desktop: &mut Desktop| -> serde_json::Value {
        desktop.act("key ctrl+c");
        let line = desktop.clipboard().replacen("splatscope", env!("CARGO_BIN_EXE_splatscope"), 1);
        let output = Command::new("sh").args(["-c", &format!("{line} --json")]).output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{line}: {output:?}"))
    };
    desktop.widget("Label", "camera 0");
    desktop.act("key c");
    let compared = run_copied(desktop);
    desktop.widget("Label", &format!("{:.2} dB", compared["psnr"].as_f64().unwrap()));

    click(desktop, "Link", &format!("{} of 255", compared["max_error"]));
    let pixel = run_copied(desktop);
    desktop.widget("Label", &format!("Pixel {},{}", pixel["pixel"][0], pixel["pixel"][1]));
    desktop.widget("Label", &format!("{} hits", pixel["hits"].as_array().unwrap().len()));

    click(desktop, "Button", "Tab: Profile");
    // The figures of the hidden splats push the next button out of this small window.
    desktop.act("mousemove 140 395 click --repeat 3 5");
    click(desktop, "Button", "Inspect the worst tile");
    let tile = run_copied(desktop);
    desktop.widget("Label", &format!("{} (", tile["used"]));
    click(desktop, "Button", "Rank the whole view");
    click(desktop, "Button", "Rank by: waste");
    let region = run_copied(desktop);
    desktop.widget("Unknown", &format!("Rank: 1, {}, ", region["splats"][0]["index"]));
}

#[test]
#[ignore = "slow"]
fn the_copied_convert_line_writes_the_file_that_the_window_saves() {
    let desktop = &mut Desktop::open(scene_folder(), &["scene.ply", "--hide", "5-9"], &[], [1000, 600]);
    desktop.widget("Label", "camera 0");
    click(desktop, "Button", "Tab: Edit");
    click(desktop, "Button", "Level");
    for at in ["600 200", "700 280", "580 330"] {
        desktop.act(&format!("mousemove {at} click 1"));
    }
    desktop.widget("Button", "Reset the transform");
    desktop.act("key KP_Home");
    desktop.widget("Unknown", "Projection: orthographic");

    desktop.act("key ctrl+s");
    click(desktop, "Button", "Save as: GLB");
    desktop.act("key Return");
    desktop.wait_until("the file", |desktop| desktop.folder().join("scene-edited.glb").exists());
    click(desktop, "Button", "Copy save command");
    let line = desktop.clipboard().replacen("splatscope", env!("CARGO_BIN_EXE_splatscope"), 1);
    let status = Command::new("sh").args(["-c", &line.replace("-edited.glb", "-again.glb")]).output().unwrap().status;
    let [saved, again] = ["scene-edited.glb", "scene-again.glb"].map(|name| fs::read(desktop.folder().join(name)).ok());
    assert!(status.success() && saved == again && line.contains("--rotate"), "{line}");
}

#[test]
#[ignore = "slow"]
fn the_window_responds_during_a_frame_that_takes_a_software_gpu_many_minutes() {
    let (folder, layers) = (scene_folder(), "0 0 0 1 0 -1 -5.3 4 4 -20 1 0 0 0\n".repeat(2000));
    fs::write(folder.path().join("scene.ply"), ply_header("ascii", 2000) + &layers).unwrap();
    let desktop = &mut Desktop::open(folder, &["scene.ply", "--order", "exact"], &[], SIZE);
    desktop.wait_until("the scene is open", |desktop| desktop.title().starts_with("scene.ply"));
    desktop.widget("Label", "drawing…");
    let shows_panel = |desktop: &Desktop| desktop.screen()[(4, 100)] != desktop.screen()[(300, 100)];
    desktop.wait_until("the panel shows", shows_panel);
    desktop.xdotool("key Tab");
    desktop.wait_until("the panel is hidden", |desktop| !shows_panel(desktop));
    desktop.xdotool("key Tab key 1");
    shows(desktop, ALL_COLUMNS, "");
}

#[test]
fn without_a_system_dialog_a_typed_name_opens() {
    let nothing = [("PATH", "/nowhere"), ("DBUS_SESSION_BUS_ADDRESS", "disabled:")];
    let desktop = &mut Desktop::open(scene_folder(), &["scene.ply"], &nothing, SIZE);
    shows(desktop, ALL_COLUMNS, "");
    assert_eq!(desktop.xdotool("search --onlyvisible --class ^splatscope$").lines().count(), 1);
    fs::copy(desktop.folder().join("scene.ply"), desktop.folder().join("other.ply")).unwrap();
    desktop.act("key ctrl+o");
    click(desktop, "Button", "Browse…");
    desktop.widget("Label", "If no file dialog came up");
    desktop.act("type other.ply");
    desktop.act("key Return");
    desktop.wait_until("the typed scene opens", |desktop| desktop.title().starts_with("other.ply"));
}

#[test]
fn a_missing_scene_or_display_is_an_error() {
    for (scene, cause) in [("no-such-scene.ply", "no-such-scene.ply"), ("demo", "no display")] {
        let mut viewer = Command::new(env!("CARGO_BIN_EXE_splatscope"));
        viewer.arg(scene).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        let output = viewer.output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}
