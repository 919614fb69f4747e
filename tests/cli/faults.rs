//! System failures. None may leave a partial or a temporary file, harm an old one, or end in a panic.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use serde_json::json;

use super::{Workspace, assert_command_fails};

/// Each way to save, into the folder `out`.
const SAVES: [&str; 8] = [
    "render demo --width 64 -o out/old.png",
    "render demo --width 64 -o out/new.npy",
    "render demo --width 64 --camera all -o out",
    "render demo --width 64 --camera all -o out/new",
    "compare demo --width 64 --camera orb --against exact --range 0.01 -o out/old.png",
    "convert demo -o out/new.ply",
    "convert demo -o out/old.spz --overwrite",
    "render demo --width 64 --path orbit -o out/old.mp4",
];
const OLD_FILES: [&str; 4] = ["old.mp4", "old.png", "old.spz", "photo.png"];
const MANY_PICTURES: &str = "scene.ply --cameras many.json --camera all";
const LONG_FILM: &str = "render scene.ply --size 64x64 --path orbit --seconds 200";

/// With `many.json`, and the folder `out`, which holds the old files.
fn workspace() -> Workspace {
    let workspace = Workspace::new();
    let rotation = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
    let camera = json!({"width": 64, "height": 64, "fx": 64, "fy": 64, "position": [0, 0, -4], "rotation": rotation});
    fs::write(workspace.path("many.json"), json!(vec![camera; 10_000]).to_string()).unwrap();
    fs::create_dir(workspace.path("out")).unwrap();
    OLD_FILES.iter().for_each(|name| fs::write(workspace.path("out").join(name), "old").unwrap());
    workspace
}

fn listing(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

#[track_caller]
fn assert_untouched(workspace: &Workspace, line: &str) {
    let old_files = OLD_FILES.map(|name| workspace.path("out").join(name));
    assert_eq!(listing(&workspace.path("out")), old_files, "{line}");
    assert!(old_files.iter().all(|file| fs::read(file).unwrap() == b"old"), "{line}");
}

/// `command`, started by another program.
fn through(wrapper: &[&str], command: Command) -> Command {
    let mut outer = Command::new(wrapper[0]);
    outer.args(&wrapper[1..]).arg(command.get_program()).args(command.get_args());
    outer.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    outer.current_dir(command.get_current_dir().unwrap());
    outer
}

/// The number of new files, whole or in part, in this folder and those inside it.
fn new_files(folder: &Path) -> usize {
    let is_new = |path: &PathBuf| path.metadata().is_ok_and(|file| file.len() > "old".len() as u64);
    listing(folder).iter().map(|path| if path.is_dir() { new_files(path) } else { is_new(path).into() }).sum()
}

/// Starts `command`, and runs `fault` with its process id at the end once it has created `files` files.
fn run_with_fault(workspace: &Workspace, command: Command, files: usize, fault: &str) -> Output {
    // The tests themselves may be running under `nohup`.
    let mut child = through(&["env", "--default-signal"], command).stderr(Stdio::piped()).spawn().unwrap();
    while new_files(&workspace.path("out")) < files {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(1));
    }
    assert!(Command::new("sh").args(["-c", &format!("{fault} {}", child.id())]).status().unwrap().success());
    child.wait_with_output().unwrap()
}

#[test]
fn a_disk_that_fills_up_during_a_save_loses_nothing() {
    let workspace = workspace();
    for line in ["convert demo -o out/new.ply", "convert demo -o out/old.spz --overwrite"] {
        assert_command_fails(through(&["prlimit", "--fsize=9999"], workspace.command(line)), "File too large");
        assert_untouched(&workspace, line);
    }
    // A software driver keeps its memory in a file, so the limit must wait until that has grown.
    for command in ["render -o out", "render --format npy -o out/new", "compare --against exact -o out"] {
        let line = format!("{command} {MANY_PICTURES}");
        let Output { status, stderr, .. } =
            run_with_fault(&workspace, workspace.command(&line), 10, "prlimit --fsize=9 --pid");
        let printed = String::from_utf8(stderr).unwrap();
        let names_the_file = printed.starts_with("error: out/") && !printed.contains(".splatscope");
        assert!(
            status.code() == Some(2) && names_the_file && printed.contains("File too large"),
            "{line}: {status} {printed}"
        );
        assert_untouched(&workspace, &line);
    }
}

#[test]
#[ignore = "slow"]
fn an_encoder_that_dies_or_fills_the_disk_loses_nothing() {
    let workspace = workspace();
    for fault in ["kill -9", "prlimit --fsize=9 --pid"] {
        let (line, on_child) =
            (format!("{LONG_FILM} -o out/old.mp4"), format!("f() {{ {fault} $(cat /proc/$1/task/*/children); }}; f"));
        let Output { status, stderr, .. } = run_with_fault(&workspace, workspace.command(&line), 1, &on_child);
        let printed = String::from_utf8(stderr).unwrap();
        assert!(status.code() == Some(2) && printed.contains("out/old.mp4: ffmpeg failed"), "{status} {printed}");
        assert_untouched(&workspace, &line);
    }
}

#[test]
fn a_disk_that_fills_up_while_levels_are_built_is_an_error_that_leaves_nothing() {
    let workspace = workspace();
    workspace.text("convert demo -o demo.ply");
    let command = workspace.command_with_cache("render demo.ply --host-memory 2M -o new.png", "out/cache");
    let Output { status, stderr, .. } = run_with_fault(&workspace, command, 1, "prlimit --fsize=9 --pid");
    let printed = String::from_utf8(stderr).unwrap();
    assert!(status.code() == Some(2) && printed.contains("free some space, or raise --host-memory"), "{printed}");
    assert!(listing(&workspace.path("out/cache/splatscope/levels")).is_empty());
}

#[test]
fn a_result_that_cannot_be_printed_is_an_error_but_a_closed_pipe_is_none() {
    let workspace = Workspace::new();
    let full = || File::options().write(true).open("/dev/full").unwrap();
    let closed = || std::io::pipe().unwrap().1;
    for line in ["info scene.ply", "inspect scene.ply --pixel 0,0 --json", "completions bash", "--help", "--version"] {
        let mut command = workspace.command(line);
        let output = command.stdout(closed()).output().unwrap();
        assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0), "{line}");
        command.stdout(full());
        assert_command_fails(command, "could not be printed: No space left");
    }
    for (line, status) in [("info absent.ply", 2), ("compare scene.ply --hide 0 --against-scene . --min-psnr inf", 1)] {
        let ended = workspace.command(line).stdout(closed()).stderr(closed()).status().unwrap();
        assert_eq!(ended.code(), Some(status), "{line}");
    }
}

#[test]
fn an_unwritable_folder_is_refused() {
    let workspace = workspace();
    let set_mode = |mode| fs::set_permissions(workspace.path("out"), Permissions::from_mode(mode)).unwrap();
    set_mode(0o555);
    // Root writes anywhere, unless it gives up that right.
    let is_root = tempfile::tempfile_in(workspace.path("out")).is_ok();
    let wrapper: &[&str] = if is_root { &["setpriv", "--bounding-set=-dac_override"] } else { &["env"] };
    for line in SAVES {
        assert_command_fails(through(wrapper, workspace.command(line)), "nothing can be written in this folder");
        assert_untouched(&workspace, line);
    }
    set_mode(0o755);
}

#[test]
fn ctrl_c_or_a_closed_terminal_during_a_save_leaves_nothing_behind() {
    let workspace = workspace();
    // Saving it takes far longer than a signal does.
    let small = fs::read(workspace.path("scene.ply")).unwrap();
    let (header, rows) = small.split_at(small.len() - 2 * 56);
    let header = str::from_utf8(header).unwrap().replace("vertex 2", "vertex 4000000");
    fs::write(workspace.path("large.ply"), [header.into_bytes(), rows.repeat(2_000_000)].concat()).unwrap();

    for (signal, line) in [
        (2, "convert large.ply -o out/new.ply".into()),
        (2, format!("render {MANY_PICTURES} -o out")),
        (1, "convert large.ply -o out/new.spz".into()),
        (1, format!("render {MANY_PICTURES} -o out")),
        (15, format!("render {MANY_PICTURES} -o out/new")),
        (2, format!("{LONG_FILM} -o out/old.mp4")),
        (15, format!("{LONG_FILM} -o out/new.gif")),
    ] {
        let output = run_with_fault(&workspace, workspace.command(&line), 1, &format!("kill -{signal}"));
        assert_eq!((output.status.signal(), output.stderr.len()), (Some(signal), 0), "{line}");
        assert_untouched(&workspace, &line);
    }
}

#[test]
fn under_nohup_a_closed_terminal_changes_nothing() {
    let workspace = workspace();
    let mut command = through(&["nohup"], workspace.command(&format!("render {MANY_PICTURES} -o out")));
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    for (files, signal) in [(1, "-1"), (50, "-15")] {
        while new_files(&workspace.path("out")) < files {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(1));
        }
        assert!(Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap().success());
    }
    assert_eq!(child.wait().unwrap().signal(), Some(15));
}

#[test]
fn without_an_adapter_it_says_what_to_install_and_what_needs_none_still_works() {
    let workspace = workspace();
    let without_drivers = |line: &str| {
        let mut command = workspace.command(line);
        command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, workspace.path("no-driver.json"))));
        command
    };
    for line in [SAVES[0], SAVES[2], SAVES[4], "inspect demo --pixel 0,0", "bench demo", "bench --primitives"] {
        assert!(
            assert_command_fails(without_drivers(line), "no GPU was found").contains("mesa-vulkan-drivers"),
            "{line}"
        );
        assert_untouched(&workspace, line);
    }
    for line in ["info scene.ply", "convert scene.ply -o scene.spz"] {
        assert!(without_drivers(line).output().unwrap().status.success(), "{line}");
    }
}
