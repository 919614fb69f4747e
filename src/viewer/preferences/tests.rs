use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use glam::DVec3;

use super::{Change, MAX_RECENT, PanelLayout, Placement, Preferences, SettingsFile, ViewerPreferences};

const VERSION_1: &str = r#"{
  "version": 1,
  "window": {"size": [900, 600], "maximized": true, "fullscreen": false},
  "panel": {"hidden": true, "sections": {"Figures": false, "Lens": true}},
  "viewer": {"reload": false, "adaptive": true},
  "recent": ["/scenes/b.spz", "/scenes/a.ply"],
  "up": [{"file": "/scenes/a.ply", "direction": [0.0, 0.0, -1.0]}]
}"#;

fn changes_of_version_1() -> [Change; 6] {
    [
        Change::Window(Placement { size: Some([900, 600]), maximized: true, fullscreen: false }),
        Change::Panel(PanelLayout {
            hidden: true,
            tab: None,
            sections: [("Lens".into(), true), ("Figures".into(), false)].into(),
        }),
        Change::Viewer(ViewerPreferences { reload: false, adaptive: true }),
        opened("/scenes/a.ply"),
        opened("/scenes/b.spz"),
        Change::Up("/scenes/a.ply".into(), Some(DVec3::NEG_Z)),
    ]
}

fn opened(path: &str) -> Change {
    Change::Opened(path.into())
}

/// Runs a writer from start to end, and returns its warnings.
fn write(folder: &Path, changes: impl IntoIterator<Item = Change>) -> Vec<String> {
    let (warn, warnings) = mpsc::channel();
    let writer = SettingsFile::within(folder).start_writer(move |text| warn.send(text).unwrap());
    changes.into_iter().for_each(|change| writer.send(change));
    drop(writer);
    warnings.iter().collect()
}

fn read(text: &str) -> Preferences {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("settings.json"), text).unwrap();
    assert_eq!(write(folder.path(), []), [""; 0]);
    SettingsFile::within(folder.path()).peek()
}

#[test]
fn version_1_is_read_and_written_unchanged() {
    let mut expected = Preferences::default();
    changes_of_version_1().into_iter().for_each(|change| expected.apply(change));
    assert_eq!(read(VERSION_1), expected);
    assert_eq!(read(&format!("\u{feff}{VERSION_1}")), expected);

    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("not/there/yet");
    assert_eq!(write(&folder, changes_of_version_1()), [""; 0]);
    let written = fs::read_to_string(folder.join("settings.json")).unwrap();
    assert_eq!(String::from_iter(written.split_whitespace()), String::from_iter(VERSION_1.split_whitespace()));
}

#[test]
fn missing_keys_take_their_defaults_and_unknown_ones_are_kept() {
    assert_eq!(read(r#"{"version": 1}"#), Preferences::default());
    let sparse = read(r#"{"version": 1, "window": {"maximized": true}, "panel": {}, "viewer": {}}"#);
    assert!(sparse.window.maximized && sparse.window.size.is_none() && sparse.viewer.reload);
    assert_eq!(read(&VERSION_1.replace("-1.0", "0")).up_of("/scenes/a.ply".as_ref()), None);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.json");
    fs::write(&path, r#"{"version": 1, "theme": "light"}"#).unwrap();
    write(folder.path(), [opened("/a.ply")]);
    let written = fs::read_to_string(path).unwrap();
    assert!(written.contains("/a.ply") && written.contains(r#""theme": "light""#), "{written}");
}

#[test]
fn a_damaged_or_newer_file_is_kept_under_a_name_of_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let files: [(&[u8], _); 8] = [
        (&VERSION_1.as_bytes()[..100], "damaged-1"),
        (b"", "damaged-2"),
        (b"\xff\x00\x80", "damaged-3"),
        (b"{}", "damaged-4"),
        (br#"{"version": 0}"#, "damaged-5"),
        (br#"{"version": 1, "window": {"size": [-1, 5]}}"#, "damaged-6"),
        (br#"{"version": 2, "window": "another kind of value"}"#, "newer-1"),
        (br#"{"version": 2}"#, "newer-2"),
    ];
    let (file, aside) =
        (SettingsFile::within(folder.path()), |name| folder.path().join(format!("settings.{name}.json")));
    for (bytes, name) in files {
        fs::write(folder.path().join("settings.json"), bytes).unwrap();
        assert_eq!(file.peek(), Preferences::default());
        let warnings = write(folder.path(), [opened("/a.ply")]);
        assert!(warnings.len() == 1 && warnings[0].contains(aside(name).to_str().unwrap()), "{name}: {warnings:?}");
        assert_eq!(file.peek().recent, [Path::new("/a.ply")]);
    }
    for (bytes, name) in files {
        assert_eq!(fs::read(aside(name)).unwrap(), bytes);
    }
}

#[test]
fn a_failure_to_save_settings_is_reported_once_and_harms_nothing() {
    let home = tempfile::tempdir().unwrap();
    let [taken, read_only, unreadable] = ["taken", "read-only", "unreadable"].map(|name| home.path().join(name));
    fs::write(&taken, "a file in the folder's place").unwrap();
    fs::create_dir_all(unreadable.join("settings.json")).unwrap();
    write(&read_only, changes_of_version_1());
    let mut permissions = read_only.join("settings.json").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(read_only.join("settings.json"), permissions).unwrap();
    for folder in [&taken, &read_only, &unreadable] {
        let warnings = write(folder, [Change::ClearRecent]);
        assert!(warnings.len() == 1 && warnings[0].contains(folder.to_str().unwrap()), "{warnings:?}");
    }
    assert_eq!(SettingsFile::within(&read_only).peek(), read(VERSION_1));
    assert!(taken.is_file() && unreadable.join("settings.json").is_dir());
}

#[test]
fn windows_that_save_at_once_lose_nothing_of_each_other() {
    let folder = tempfile::tempdir().unwrap();
    let file = &SettingsFile::within(folder.path());
    let scene = |window, number| PathBuf::from(format!("/{window}/{number}.ply"));
    std::thread::scope(|scope| {
        for window in 0..4 {
            let ups = (0..10).map(move |number| Change::Up(scene(window, number), Some(DVec3::X)));
            let changes = ups.chain([Change::Opened(scene(window, 0))]);
            scope.spawn(move || changes.for_each(|change| file.update(&[change], |text| panic!("{text}")).unwrap()));
        }
    });
    let saved = file.peek();
    assert_eq!((saved.up.len(), saved.recent.len()), (40, 4));
}

#[test]
fn recent_files_are_few_and_each_is_listed_once() {
    let mut preferences = Preferences::default();
    (0..20).chain([15]).for_each(|number| preferences.apply(opened(&number.to_string())));
    let expected: [_; MAX_RECENT] = ["15", "19", "18", "17", "16", "14", "13", "12"].map(Path::new);
    assert_eq!(preferences.recent, expected);
}

#[test]
#[cfg(unix)]
fn a_path_that_is_not_utf_8_is_left_out() {
    use std::os::unix::ffi::OsStrExt;
    let (folder, path) = (tempfile::tempdir().unwrap(), Path::new(std::ffi::OsStr::from_bytes(b"/caf\xe9.ply")));
    let changes = [Change::Opened(path.into()), Change::Up(path.into(), Some(DVec3::X)), opened("/café.ply")];
    assert_eq!(write(folder.path(), changes), [""; 0]);
    let saved = SettingsFile::within(folder.path()).peek();
    assert!(saved.recent == [Path::new("/café.ply")] && saved.up.is_empty());
}
