//! The readers, against files that the tests write.

mod cameras;
mod mesh;
mod ply;
mod sog;

use std::fs;
use std::path::{Path, PathBuf};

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

/// Every truncation must be refused. A mutation must be refused, or give splats that can be drawn.
fn assert_survives_damage(file: &[u8]) {
    let folder = Folder::new();
    for length in 0..file.len() {
        assert_refused(open(&folder.write("cut", &file[..length])), "");
    }
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..500 {
        let mut bytes = file.to_vec();
        for _ in 0..random.usize(1..4) {
            bytes[random.usize(..file.len())] = if random.bool() { random.u8(..) } else { random.u8(b'0'..=b'9') };
        }
        match open(&folder.write("mutated", bytes)) {
            Ok(loaded) => assert!(loaded.scene.splats().iter().all(|s| s.position.is_finite() && s.scale.is_finite())),
            refused => assert_refused(refused, ""),
        }
    }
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
        ("a.json", b"[{}]", "--cameras"),
        ("a.json", b"{\"frames\": []}", "not a scene"),
    ] {
        assert_refused(open(&Folder::new().write(name, bytes)), cause);
    }
}

#[test]
fn a_folder_opens_only_when_it_holds_one_scene() {
    let folder = Folder::new();
    assert_refused(open(folder.path()), "holds no");
    folder.write("._only.PLY", "left by macOS");
    folder.write("only.PLY", ply::Ply::new(0).bytes());
    assert_eq!(open(folder.path()).unwrap().name, "only.PLY");
    folder.write("second.sog", "");
    assert_refused(open(folder.path()), "2 scenes");
}

#[test]
fn a_load_reports_its_end_and_can_be_cancelled() {
    let (folder, progress) = (Folder::new(), Progress::default());
    for bytes in [ply::Ply::new(0).bytes(), sog::Sog::new(0.0, true).bundle()] {
        let (path, cancelled) = (folder.write("scene", bytes), Progress::default());
        load(&path, &progress).unwrap();
        assert_eq!(progress.fraction(), 1.0);
        cancelled.cancel();
        // Past the check with which every load begins, so that the reader itself has to notice.
        let request = Request::for_drawing(&LoadOptions::default(), &cancelled);
        assert!(matches!(super::decode(Some(&path), &request), Err(Error::Cancelled)));
    }
}

#[test]
fn the_demo_is_whole_upright_and_always_the_same() {
    let [demo, again] = [(); 2].map(|()| open(Path::new("demo")).unwrap());
    assert!((180_000..240_000).contains(&demo.scene.splats().len()), "{}", demo.scene.splats().len());
    assert!(demo.scene.splats() == again.scene.splats());
    assert_eq!((demo.warnings.len(), demo.cameras.len()), (0, 6));
    assert!(demo.up.y > 0.999);
}
