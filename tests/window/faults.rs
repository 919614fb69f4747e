//! The real window, on a driver that fails.

use std::path::Path;

use super::*;

const DEVICE_LOST: i32 = -4;
const OUT_OF_DEVICE_MEMORY: i32 = -2;
const SURFACE_LOST: i32 = -1_000_000_000;
const OUT_OF_DATE: i32 = -1_000_001_004;
const UNKNOWN: i32 = -13;
const TIMEOUT: i32 = 2;

const OPTIONS: &str = "--eye 1,-0.5,-3 --alpha-threshold 0.1 --hide 5-60";

/// Builds the faulty loader in `folder`, and returns the environment that makes a program use it.
fn faulty_driver(folder: &TempDir) -> [(&'static str, String); 2] {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/window/faulty_vulkan.rs");
    let mut rustc = Command::new(Path::new(env!("CARGO")).with_file_name("rustc"));
    rustc.args(["--edition=2024", "--crate-type=cdylib", "-o"]).arg(folder.path().join("libvulkan.so.1")).arg(source);
    // It must stay loaded while there is no GPU, or the real one would take over its name.
    rustc.arg("-Clink-arg=-Wl,-z,nodelete");
    assert!(rustc.status().unwrap().success());

    // The real loader is the one that this process finds.
    let _gpu = splatscope::Gpu::new(&Default::default()).unwrap();
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let real = maps.split_whitespace().find(|word| word.contains("/libvulkan.so")).unwrap();
    [("LD_LIBRARY_PATH", folder.path().to_str().unwrap().into()), ("REAL_VULKAN", real.into())]
}

fn open_on_faulty_driver() -> Desktop {
    let folder = scene_folder();
    let environment = faulty_driver(&folder);
    let arguments = Vec::from_iter(["scene.ply"].into_iter().chain(OPTIONS.split(' ')));
    let mut desktop =
        Desktop::open(folder, &arguments, &environment.each_ref().map(|(name, value)| (*name, &**value)), SIZE);
    shows(&mut desktop, ALL_COLUMNS, OPTIONS);
    desktop
}

/// Presses a key that changes the order while `function` is about to fail. The window must go on to show that order.
fn survives(desktop: &mut Desktop, function: &str, code: i32, key: char) {
    let order = if key == '3' { "exact" } else { "global" };
    desktop.wait_until_idle();
    fs::write(desktop.folder().join(function), code.to_string()).unwrap();
    desktop.xdotool(&format!("key {key}"));
    desktop.wait_until(&format!("{function} fails"), |desktop| !desktop.folder().join(function).exists());
    let expected = render_at(desktop, PICTURE, &format!("{OPTIONS} --order {order}"));
    let is_shown = |desktop: &Desktop| has_picture(&desktop.screen(), &expected, &ALL_COLUMNS);
    desktop.wait_until(&format!("the window shows {order} after {function} gave {code}"), is_shown);
}

#[test]
fn a_lost_device_is_rebuilt_with_the_same_camera_settings_and_hidden_splats() {
    let desktop = &mut open_on_faulty_driver();
    desktop.wait_until_idle();
    let panel = desktop.screen();
    survives(desktop, "vkQueueSubmit", DEVICE_LOST, '3');
    survives(desktop, "vkGetSemaphoreCounterValue", DEVICE_LOST, '1');
    assert!(agree(&desktop.screen(), &panel, &(20..270), 25..300), "the panel is as it was");
    survives(desktop, "vkAcquireNextImageKHR", DEVICE_LOST, '3');
}

#[test]
#[ignore = "slow"]
fn a_driver_that_refuses_a_subgroup_shader_draws_every_picture_without_them() {
    let folder = scene_folder();
    // wgpu's own pipeline would otherwise be the first.
    let mut doctor = Command::new(env!("CARGO_BIN_EXE_splatscope"));
    doctor.args(["doctor", "--json"]).envs(faulty_driver(&folder)).env("WGPU_VALIDATION_INDIRECT_CALL", "0");
    fs::write(folder.path().join("vkCreateComputePipelines"), UNKNOWN.to_string()).unwrap();
    let output = doctor.current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(
        report["tier"] == "workgroup" && report["subgroups"].as_str().unwrap().contains("did not compile"),
        "{report}"
    );
}

#[test]
fn a_lost_outdated_or_slow_surface_is_tried_again() {
    let desktop = &mut open_on_faulty_driver();
    for (code, key) in [(SURFACE_LOST, '3'), (OUT_OF_DATE, '1'), (TIMEOUT, '3')] {
        survives(desktop, "vkAcquireNextImageKHR", code, key);
    }
    assert_eq!(desktop.stderr(), "");
}

#[test]
fn a_picture_for_which_there_is_no_memory_is_refused_and_the_window_goes_on() {
    let desktop = &mut open_on_faulty_driver();
    let always = desktop.folder().join("vkAllocateMemory.always");
    fs::write(&always, OUT_OF_DEVICE_MEMORY.to_string()).unwrap();
    let before = desktop.screen();
    desktop.resize([7000, 4000]);
    desktop.wait_until("the window draws without the memory", |desktop| desktop.screen() != before);
    desktop.wait_until_idle();
    fs::remove_file(always).unwrap();
    desktop.resize(SIZE);
    survives(desktop, "vkAcquireNextImageKHR", TIMEOUT, '3');
}

#[test]
fn a_change_of_display_scale_keeps_the_picture() {
    let desktop = &mut Desktop::open(scene_folder(), &["scene.ply"], &[("WINIT_X11_SCALE_FACTOR", "")], SIZE);
    for scale in [1, 2, 1] {
        desktop.set_dots_per_inch(96 * scale, SIZE);
        let size @ [width, height] = [0, 1].map(|axis| SIZE[axis] - scale * AROUND_PICTURE[axis]);
        let expected = render_at(desktop, size, "");
        desktop.wait_until(&format!("the picture is there at a scale of {scale}"), |desktop| {
            desktop.resize(SIZE);
            agree(&from_corner(&desktop.screen(), ORIGIN.map(|at| scale * at)), &expected, &(0..width), 0..height)
        });
    }
}
