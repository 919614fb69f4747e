//! Finds the scene in a folder, and tells a file's format by its content.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::{Decoded, Progress, off, ply, sog};

type Reader = fn(&Path, &Progress) -> Result<Decoded>;

/// Formats without a reader are among these, so that they are refused by name rather than overlooked.
const SCENE_EXTENSIONS: &[&str] = &["ply", "sog", "spz", "splat", "ksplat", "glb", "gltf", "off"];
const SIGNATURE_BYTES: u64 = 1024;
const WHAT_OPENS: &str = "splatscope opens splats as binary PLY or SOG 2, and meshes as PLY or OFF";

/// `path` itself, or the one scene in that folder.
pub(super) fn scene_file(path: &Path) -> Result<PathBuf> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_dir() {
        ensure!(metadata.is_file(), "this is a pipe or a device; save the scene to a file first");
        return Ok(path.into());
    }
    if let Some(index) = sog::INDEX_NAMES.iter().map(|name| path.join(name)).find(|index| index.is_file()) {
        return Ok(index);
    }
    let mut scenes = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        // macOS leaves a hidden `._name` beside each file that it copies.
        let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !hidden && SCENE_EXTENSIONS.contains(&extension(&entry.path()).as_str()) && entry.path().is_file() {
            scenes.push(entry.path());
        }
    }
    scenes.sort();
    match &scenes[..] {
        [scene] => Ok(scene.clone()),
        [] => bail!("the folder holds no lod-meta.json, meta.json, .ply, .sog or .off file; name the scene's file"),
        [first, ..] => bail!("the folder holds {} scenes; name one, such as {}", scenes.len(), first.display()),
    }
}

/// The reader for the format of this file.
pub(super) fn reader(path: &Path) -> Result<Reader> {
    let mut start = Vec::new();
    File::open(path)?.take(SIGNATURE_BYTES).read_to_end(&mut start)?;
    refuse_stand_ins(&start)?;
    let text = encoding_rs::UTF_8.decode(&start).0;
    let format = match (&start[..], text.trim_start().as_bytes(), extension(path).as_str()) {
        (_, [b'p', b'l', b'y', b'\n' | b'\r' | b' ' | b'\t', ..], _) => return Ok(ply::read),
        ([b'P', b'K', 3, 4, ..], ..) => return Ok(sog::read_bundle),
        ([b'g', b'l', b'T', b'F', ..], ..) | (.., "gltf") => "glTF",
        ([b'N', b'G', b'S', b'P', ..], ..) | (.., "spz") => "SPZ",
        // These two have no signature, and may begin with any bytes.
        (.., "splat") => "the .splat format",
        (.., "ksplat") => "the .ksplat format",
        _ if off::has_signature(&text) => return Ok(off::read),
        (_, [b'{', ..], _) => return Ok(sog::read_index),
        (_, [b'[', ..], _) => bail!("this is a JSON list, not a scene; if it lists cameras, give it to --cameras"),
        (_, [b'<', ..], _) => bail!("this is a web page or XML, not a scene; download the raw file"),
        ([0x1f, 0x8b, ..], ..) => bail!("this file is compressed with gzip; unpack it first"),
        // Comments may fill all that was read.
        (.., "off") => return Ok(off::read),
        _ => bail!("this is not a splat scene; {WHAT_OPENS}"),
    };
    bail!("{format} is not supported yet; {WHAT_OPENS}")
}

/// Fails on what a broken download or clone leaves in the place of a file.
pub(super) fn refuse_stand_ins(start: &[u8]) -> Result<()> {
    ensure!(!start.is_empty(), "the file is empty; copy or download it again");
    ensure!(
        !start.starts_with(b"version https://git-lfs"),
        "this is a Git LFS pointer, not the file itself; run `git lfs pull` in its repository"
    );
    Ok(())
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
