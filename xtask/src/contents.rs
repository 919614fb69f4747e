//! What each system's archive holds.

use std::fs;

use anyhow::{Context, Result};
use editpe::constants::IMAGE_SUBSYSTEM_WINDOWS_GUI;

const ICON: &[u8] = include_bytes!("../../assets/icon.png");

pub struct Entry {
    pub path: String,
    pub bytes: Vec<u8>,
    pub is_program: bool,
}

impl Entry {
    fn program(path: &str, bytes: Vec<u8>) -> Self {
        Self { path: path.into(), bytes, is_program: true }
    }

    fn data(path: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), bytes: bytes.into(), is_program: false }
    }
}

pub fn for_target(target: &str, program: Vec<u8>, version: &str) -> Result<Vec<Entry>> {
    let mut entries = if target.contains("windows") {
        for_windows(program)?
    } else if target.contains("apple") {
        for_macos(program, version)
    } else {
        let menu_entry = Entry::data("splatscope.desktop", include_bytes!("../../assets/splatscope.desktop"));
        vec![Entry::program("splatscope", program), menu_entry, Entry::data("splatscope.png", ICON)]
    };
    for name in ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT"] {
        entries.push(Entry::data(name, fs::read(name).context(name)?));
    }
    Ok(entries)
}

/// A Windows program either always has a console or never has one. Explorer opens the `.exe`, which has none, and a
/// shell prefers the `.com` of the same name.
fn for_windows(program: Vec<u8>) -> Result<Vec<Entry>> {
    let mut executable = editpe::Image::parse(program)?;
    let mut resources = executable.resource_directory().cloned().unwrap_or_default();
    resources.set_main_icon(image::load_from_memory(ICON)?)?;
    executable.set_resource_directory(resources)?;
    let with_console = Entry::program("splatscope.com", executable.data().into());
    executable.set_subsystem(IMAGE_SUBSYSTEM_WINDOWS_GUI);
    Ok(vec![Entry::program("splatscope.exe", executable.data().into()), with_console])
}

fn for_macos(program: Vec<u8>, version: &str) -> Vec<Entry> {
    // An icon file is a chunk that holds chunks. `ic07` is a PNG of 128×128.
    let chunk = |tag: &[u8], body: &[u8]| [tag, &(8 + body.len() as u32).to_be_bytes(), body].concat();
    let info = include_str!("../../assets/Info.plist").replace("@VERSION@", version);
    vec![
        Entry::program("splatscope.app/Contents/MacOS/splatscope", program),
        Entry::data("splatscope.app/Contents/Info.plist", info),
        Entry::data("splatscope.app/Contents/Resources/splatscope.icns", chunk(b"icns", &chunk(b"ic07", ICON))),
    ]
}

#[test]
fn the_mac_bundle_has_the_files_that_its_plist_names() {
    let [program, info, icon] = &for_macos(vec![1], "2.3.4")[..] else { panic!("three files") };
    let info = str::from_utf8(&info.bytes).unwrap();
    for (key, entry) in [("CFBundleExecutable", program), ("CFBundleIconFile", icon)] {
        let name = entry.path.rsplit('/').next().unwrap();
        assert!(info.contains(&format!("<key>{key}</key><string>{name}</string>")), "{key}");
    }
    assert!(info.contains("<string>2.3.4</string>") && !info.contains('@') && program.is_program);
    assert_eq!(icon.bytes[4..8], (icon.bytes.len() as u32).to_be_bytes());
    assert_eq!(image::load_from_memory(&icon.bytes[16..]).unwrap().width(), 128);
}
