//! The real window under a real Wayland compositor: sway, with no screen.

use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::time::Instant;

use super::desktop::{Process, TIMEOUT};
use super::*;
use std::time::Duration;

/// sway refuses to run as root.
const NOBODY: u32 = 65_534;

fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < TIMEOUT, "timed out waiting until {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn start_sway(runtime: &Path) -> Process {
    let configuration = runtime.join("sway.conf");
    fs::write(&configuration, "xwayland disable\ndefault_border none\noutput HEADLESS-1 resolution 800x480\n").unwrap();
    let mut sway = Command::new("sway");
    sway.arg("--config").arg(configuration).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    sway.envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman"), ("WLR_LIBINPUT_NO_DEVICES", "1")]);
    if runtime.metadata().unwrap().uid() == 0 {
        chown(runtime, Some(NOBODY), Some(NOBODY)).unwrap();
        sway.uid(NOBODY).gid(NOBODY);
    }
    Process(sway.env("XDG_RUNTIME_DIR", runtime).spawn().expect("sway must be installed"))
}

#[test]
#[ignore = "slow"]
fn the_window_opens_draws_resizes_and_closes_on_wayland() {
    let (folder, runtime) = (scene_folder(), tempfile::tempdir().unwrap());
    let _sway = start_sway(runtime.path());
    let socket = |start: &str| {
        let mut names = fs::read_dir(&runtime).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
        names.find(|name| name.starts_with(start) && !name.ends_with(".lock")).map(|name| runtime.path().join(name))
    };
    let [display, control] = ["wayland-", "sway-ipc"].map(|start| wait_for("sway listens", || socket(start)));
    let command = |program: &str, words: &str| {
        let mut command = Command::new(program);
        command.args(words.split(' ')).current_dir(&folder).env("XDG_CONFIG_HOME", folder.path());
        command.env("XDG_RUNTIME_DIR", runtime.path()).env("WAYLAND_DISPLAY", &display).env("SWAYSOCK", &control);
        // The system's driver, since the faster one that ./dev may have chosen is built without Wayland.
        command.env_remove("DISPLAY").env_remove("VK_DRIVER_FILES");
        command
    };
    let run =
        |program: &str, words: &str| assert!(command(program, words).output().unwrap().status.success(), "{words}");
    let picture = |name| image::open(folder.path().join(name)).unwrap().into_rgb8();

    let splatscope = env!("CARGO_BIN_EXE_splatscope");
    let mut viewer = Process(command(splatscope, "scene.ply").spawn().unwrap());
    for [width, height] in [SIZE, [920, 560]] {
        run("swaymsg", &format!("output HEADLESS-1 resolution {width}x{height}"));
        let [columns, rows] = picture_in([width, height]);
        run(splatscope, &format!("render scene.ply --size {columns}x{rows} -o expected.png"));
        wait_for(&format!("the window shows its picture at {width}x{height}"), || {
            assert_eq!(viewer.0.try_wait().unwrap(), None);
            run("grim", "shown.png");
            let shown = Some(picture("shown.png")).filter(|shown| shown.dimensions() == (width, height));
            shown.filter(|shown| has_picture(shown, &picture("expected.png"), &(0..columns)))
        });
    }
    run("swaymsg", "[app_id=splatscope] kill");
    assert!(wait_for("the window closes", || viewer.0.try_wait().unwrap()).success());
}
