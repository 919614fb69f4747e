//! The Windows archive under Wine, on Vulkan. `./dev test-windows` builds it and runs these.

use std::path::PathBuf;

use super::*;

const FOLDER: &str = "Mes scènes 場面";

/// Unpacks the archive, and returns one of its programs.
fn unpack(folder: &TempDir, program: &str) -> PathBuf {
    let archive = PathBuf::from(std::env::var_os("WINDOWS_ARCHIVE").expect("this test is run by ./dev test-windows"));
    zip::ZipArchive::new(fs::File::open(&archive).unwrap()).unwrap().extract(folder).unwrap();
    folder.path().join(archive.file_stem().unwrap()).join(program)
}

/// A desktop with the Windows viewer on it. Wine finds no GPU without a display, so commands need one too.
fn open() -> Desktop {
    let folder = scene_folder();
    let mut viewer = Command::new("wine");
    viewer.arg(unpack(&folder, "splatscope.exe")).arg("scene.ply").env("LC_ALL", "C.UTF-8");
    Desktop::run(viewer, folder, &[], SIZE)
}

#[test]
#[ignore = "./dev test-windows runs it"]
fn the_windows_build_draws_what_the_linux_one_does_in_its_window_and_to_a_file() {
    let desktop = &mut open();
    shows(desktop, ALL_COLUMNS, "");
    step(desktop, keys("3"), ALL_COLUMNS, "--order exact");
    let (size, expected) = ([900, 520], render_at(desktop, picture_in([900, 520]), "--order exact"));
    desktop.resize(size);
    desktop.wait_until("the picture fills the resized window", |desktop| {
        has_picture(&desktop.screen(), &expected, &(0..expected.width()))
    });

    let (programs, far) = (tempfile::tempdir().unwrap(), desktop.folder().join(FOLDER));
    fs::create_dir(&far).unwrap();
    fs::copy(desktop.folder().join("scene.ply"), far.join("été 1.ply")).unwrap();
    fs::copy(desktop.folder().join("cameras.json"), far.join("cameras.json")).unwrap();
    let console = unpack(&programs, "splatscope.com");
    for options in ["--order global", "--order queue:8 --portable", "--order exact --lens fisheye"] {
        let mut render = Command::new("wine");
        render.arg(&console).args(["render", &format!("{FOLDER}\\été 1.ply"), "-o", &format!("{FOLDER}\\図 1.png")]);
        render.args(["--size", "200x120", "--json"]).args(options.split(' ')).env("LC_ALL", "C.UTF-8");
        let output = render.env("DISPLAY", desktop.display()).current_dir(desktop.folder()).output().unwrap();
        assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains("été 1.ply"), "{output:?}");
        let drawn = image::open(far.join("図 1.png")).unwrap().into_rgb8();
        assert!(drawn == render_at(desktop, [200, 120], options), "{options}");
    }
}

#[test]
#[ignore = "./dev test-windows runs it"]
fn only_the_program_for_shells_has_a_console_and_both_have_an_icon() {
    let folder = tempfile::tempdir().unwrap();
    for (program, subsystem) in [("splatscope.exe", "(Windows GUI)"), ("splatscope.com", "(Windows CUI)")] {
        let headers = Command::new("x86_64-w64-mingw32-objdump").arg("-p").arg(unpack(&folder, program)).output();
        let headers = String::from_utf8(headers.unwrap().stdout).unwrap();
        let resources = headers.lines().find(|line| line.contains("Resource Directory [")).unwrap();
        assert!(headers.contains(subsystem) && !resources.contains(" 00000000 "), "{program}: {resources}");
    }
}
