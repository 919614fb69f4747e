//! The readers, against files that the tests write.

mod archive;
mod cameras;
mod compressed;
mod convert;
mod gltf;
mod http;
mod indices;
mod ksplat;
mod mesh;
mod ply;
mod report;
mod run;
mod samples;
pub(crate) mod server;
mod sog;
mod splat;
mod spz;
mod stored;
pub(crate) mod streamed;
mod writers;

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::select;
use tempfile::TempDir;

use super::{LoadOptions, Loaded, Progress, Request, load};
use crate::{Error, Result};

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }
}

fn open(path: &Path) -> Result<Loaded> {
    load(path, &Progress::default())
}

/// Loads a file whose name says nothing of its format.
fn open_bytes(bytes: impl AsRef<[u8]>) -> Result<Loaded> {
    open(&Folder::new().write("scene.bin", bytes))
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, expected: &str) {
    let Err(Error::File { cause, .. }) = result else { panic!("nothing was refused with {expected:?}") };
    assert!(cause.contains(expected) && !cause.contains(char::is_control), "{cause:?} lacks {expected:?}");
}

fn sh_of(loaded: &Loaded, index: usize) -> Vec<f32> {
    loaded.scene.sh(index).iter().map(|value| value.to_f32()).collect()
}

#[track_caller]
fn assert_warned(warnings: &[String], expected: &str) {
    assert!(warnings.iter().any(|warning| warning.contains(expected)), "{warnings:?} lacks {expected:?}");
}

#[track_caller]
fn assert_inferred(loaded: &Loaded, expected: &str) {
    assert_warned(&loaded.metadata.inferred, expected);
    assert_eq!(loaded.warnings, [""; 0]);
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zip<'a>(files: impl IntoIterator<Item = (&'a str, Vec<u8>)>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The file with the first `from` in it replaced.
fn replaced(file: &[u8], from: &str, to: &str) -> Vec<u8> {
    let at = file.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
    [&file[..at], to.as_bytes(), &file[at + from.len()..]].concat()
}

/// Every truncation must be refused, and mutations must do no harm.
fn assert_survives_damage(file: &[u8]) {
    assert_survives_damage_in(&Folder::new(), file);
}

/// The same, for a file that names others in this folder.
fn assert_survives_damage_in(folder: &Folder, file: &[u8]) {
    open(&folder.write("whole", file)).unwrap();
    for length in 0..file.len() {
        assert_refused(open(&folder.write("cut", &file[..length])), "");
    }
    assert_survives_mutation(folder, "mutated", file);
}

/// A mutation must be refused, or give a scene that can be drawn and reported on.
fn assert_survives_mutation(folder: &Folder, name: &str, file: &[u8]) {
    // Runs of zeros are padding, in which a change would test nothing.
    let offsets: Vec<_> = (0..file.len()).filter(|&at| file[at.saturating_sub(8)..=at] != [0; 9]).collect();
    let extremes = vec![0, u32::MAX, 1 << 31, f32::INFINITY.to_bits(), f32::MAX.to_bits()];
    let bytes = prop_oneof![
        any::<u8>().prop_map(|byte| vec![byte]),
        (b'0'..=b'9').prop_map(|digit| vec![digit]),
        select(extremes).prop_map(|word| word.to_le_bytes().to_vec()),
        Just(Vec::new()),
    ];
    let edits = prop::collection::vec((select(offsets), bytes), 1..4);
    proptest!(ProptestConfig { cases: 500, ..samples::seeded() }, |(edits in edits)| {
        let mut file = file.to_vec();
        for (at, bytes) in edits {
            // An empty replacement deletes one byte.
            let end = file.len().min(at + bytes.len().max(1));
            file.splice(at.min(end)..end, bytes);
        }
        match open(&folder.write(name, file)) {
            Ok(loaded) => {
                assert!(loaded.scene.splats().iter().all(|s| s.position.is_finite() && s.scale.is_finite()));
                assert!(loaded.report().rows().iter().all(|(_, value)| !value.contains(char::is_control)));
            }
            error => assert_refused(error, ""),
        }
    });
}

#[test]
fn other_kinds_of_file_are_refused_by_name() {
    for (name, bytes, cause) in [
        ("a.ply", &b""[..], "empty"),
        ("a.ply", b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "git lfs pull"),
        ("a.ply", b"<!DOCTYPE html>", "web page"),
        ("a.ply", b"\x89PNG\r\n", "a PNG picture"),
        ("a.ply", b"glTF\x02\0\0\0", "cut short"),
        ("a.SPZ", b"\x1f\x8b\x08", "cut short"),
        ("a.splat", b"{\0\0\0", "cut short"),
        ("a.ply", &[0; 64], "begins with zeros"),
        ("a.ply", b"v 0 0 0\n", "not a splat scene"),
        ("a.gltf", b"// a note\n{}", "not valid JSON"),
        ("a.json", b"[{}]", "--cameras"),
        ("a.json", b"{\"frames\": []}", "not a scene"),
    ] {
        assert_refused(open(&Folder::new().write(name, bytes)), cause);
    }
}

#[test]
fn padding_after_text_changes_nothing() {
    let folder = Folder::new();
    for padding in [&b"\0\0\0"[..], b"\r\n\x1a"] {
        let mesh = open_bytes([b"OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2", padding].concat());
        assert_eq!(mesh.unwrap().scene.triangles().len(), 1);
        let cameras = folder.write("cameras.json", [super::demo::CAMERAS, padding].concat());
        assert_eq!(super::read_cameras(&cameras).unwrap().len(), 6);
        assert_eq!(super::read_indices(&folder.write("list", [b"3 1", padding].concat())).unwrap().len(), 2);
    }
}

#[test]
fn a_folder_opens_only_when_it_holds_one_scene() {
    let folder = Folder::new();
    assert_refused(open(folder.path()), "holds no");
    folder.write("._only.PLY", "left by macOS");
    folder.write("only.PLY", ply::Ply::new(0).bytes());
    assert_eq!(open(folder.path()).unwrap().name, "only.PLY");
    folder.write("meta.json", r#"{"title": "a scan", "means": "a phone"}"#);
    assert_eq!(open(folder.path()).unwrap().name, "only.PLY");
    folder.write("meta.json", r#"{"version": 2, "means": {"files": ["#);
    assert_refused(open(folder.path()), "cut short");
    folder.write("meta.json", "{}");
    folder.write("second.sog", "");
    assert_refused(open(folder.path()), "2 scenes");
}

#[test]
fn a_training_run_opens_its_newest_iteration_with_its_cameras() {
    let folder = Folder::new();
    for (name, rows) in [("iteration_7000", 1), ("iteration_30000", 2)] {
        folder.write(&format!("run/point_cloud/{name}/point_cloud.ply"), ply::Ply::new(0).with_rows(rows).bytes());
    }
    folder.write("run/point_cloud/iteration_40000/notes.txt", "it was stopped before it saved");
    folder.write("run/input.ply", ply::Ply::new(0).with_rows(3).bytes());
    folder.write("run/cameras.json", super::demo::CAMERAS);
    let loaded = open(&folder.path().join("run")).unwrap();
    assert_eq!(
        (loaded.name.as_str(), loaded.scene.splats().len(), loaded.cameras.len()),
        ("run, iteration 30000", 2, 6)
    );
    assert!(loaded.up.y > 0.999 && loaded.file.unwrap().ends_with("iteration_30000/point_cloud.ply"));

    folder.write("run/point_cloud/ITERATION_50000/POINT_CLOUD.PLY", ply::Ply::new(0).bytes());
    assert_eq!(open(&folder.path().join("run")).unwrap().name, "run, iteration 50000");
    folder.write("run/point_cloud/iteration_60000/scene.ply", ply::Ply::new(0).bytes());
    assert_eq!(open(&folder.path().join("run")).unwrap().name, "run, iteration 60000");
}

#[test]
fn a_load_reports_completion_and_can_be_cancelled() {
    let (folder, samples) = (Folder::new(), samples::Samples::new(0, 20_000, 1));
    for bytes in [
        ply::file(&samples, "ascii"),
        compressed::file(&samples, true),
        splat::file(&samples),
        ksplat::file(&samples, 0, 0.0),
        spz::file(&samples, 4),
        sog::Sog::of(&samples, 2).bundle(),
        gltf::Gltf::new(&samples).glb(),
    ] {
        let (path, progress, cancelled) = (folder.write("scene", bytes), Progress::default(), Progress::default());
        load(&path, &progress).unwrap();
        assert_eq!(progress.fraction(), 1.0);
        cancelled.cancel();
        // Skip the check at the start of every load, so that the reader itself must notice.
        let request = Request::for_drawing(&LoadOptions::default(), &cancelled);
        let read = super::with_path(&path, || super::detect::format(&path)?.read(&path, &request));
        assert!(matches!(read, Err(Error::Cancelled)));
    }
}

#[test]
fn the_demo_is_complete_upright_and_deterministic() {
    let [demo, again] = [(); 2].map(|()| open(Path::new("demo")).unwrap());
    assert!((180_000..240_000).contains(&demo.scene.splats().len()), "{}", demo.scene.splats().len());
    assert!(demo.scene.splats() == again.scene.splats());
    assert_eq!((demo.warnings.len(), demo.cameras.len()), (0, 6));
    assert!(demo.up.y > 0.999);
}
