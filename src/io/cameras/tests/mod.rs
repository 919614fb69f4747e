//! The formats besides `cameras.json`, and the search for them.

mod colmap;
mod transforms;

use std::fs;
use std::path::{Path, PathBuf};

use glam::DVec3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use super::{FoundCameras, read_cameras, search};
use crate::{Camera, Error, Result, Scene};

const LIST: &str = r#"[{"img_name": "listed", "width": 200, "height": 100, "fx": 80, "fy": 90, "position": [1, 2, 3],
    "rotation": [[1, 0, 0], [0, 0, 1], [0, -1, 0]]}]"#;

fn write(folder: &TempDir, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

fn folder_of(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, bytes)| drop(write(&folder, name, bytes)));
    folder
}

/// Searches for the cameras of an empty scene, which accepts any cameras.
fn find_for(scene: &Path) -> (FoundCameras, Vec<String>) {
    search(scene, &Scene::new(0).unwrap(), None)
}

fn read(files: &[(&str, impl AsRef<[u8]>)]) -> Result<Vec<Camera>> {
    read_cameras(folder_of(files).path())
}

/// `expected` may begin with the end of the file's name.
#[track_caller]
fn assert_refused(result: Result<Vec<Camera>>, expected: &str) {
    let Err(error @ Error::File { .. }) = result else { panic!("nothing was refused with {expected:?}") };
    let message = error.to_string();
    assert!(message.contains(expected) && !message.contains(char::is_control), "{message:?} lacks {expected:?}");
}

#[track_caller]
fn assert_pose(camera: &Camera, expected: [DVec3; 3]) {
    let pose = [camera.position, camera.forward(), camera.up()];
    assert!(pose.iter().zip(expected).all(|(got, want)| got.abs_diff_eq(want, 1e-12)), "{pose:?}");
}

/// Where every fixture's first camera is, and its forward and up directions.
const POSE: [DVec3; 3] = [DVec3::new(1.0, 2.0, 3.0), DVec3::Y, DVec3::Z];

#[test]
fn a_scene_takes_the_best_cameras_of_its_training_run_and_none_from_outside_it() {
    let folder = folder_of(&[("cameras.json", LIST)]);
    let scene = write(&folder, "run/point_cloud/iteration_7/point_cloud.ply", "");
    assert!(find_for(&scene).0.file.is_none());
    write(&folder, "run/sparse/0/cameras.txt", colmap::CAMERAS);
    for (name, text) in [
        ("run/sparse/0/images.txt", colmap::IMAGES),
        ("run/transforms_train.json", transforms::NERFSTUDIO),
        ("run/Cameras.JSON", LIST),
        ("run/point_cloud/iteration_7/transforms.json", transforms::NERFSTUDIO),
        ("run/point_cloud/iteration_7/point_cloud.ply.cameras.json", LIST),
    ] {
        write(&folder, name, text);
        let found = find_for(&scene).0;
        assert!(found.file.unwrap().ends_with(name), "{name}");
        assert_pose(&found.cameras[0], POSE);
    }
}

#[test]
fn a_broken_file_is_reported_and_the_next_one_is_used() {
    let folder = folder_of(&[("cameras.json", "[{"), ("cameras.txt", colmap::CAMERAS), ("images.txt", colmap::IMAGES)]);
    let (found, warnings) = find_for(&folder.path().join("scene.ply"));
    assert!(found.cameras.len() == 2 && warnings[0].contains("cameras.json: the file is cut short"));
    assert!(find_for(Path::new("no/such/folder/scene.ply")).0.cameras.is_empty());
}

#[test]
fn an_invalid_pose_drops_only_its_own_camera() {
    let list = |pose: &str| {
        let invalid = LIST.replace("[1, 2, 3]", pose).replace("listed", "NaN");
        format!("{},{}", &invalid[..invalid.len() - 1], &LIST[1..])
    };
    for (name, text) in [
        ("images.txt", colmap::IMAGES.replace("1 1 0.0", "1 0 0.0")),
        ("images.txt", colmap::IMAGES.replace("4.0 2", "-nan 2")),
        ("transforms.json", transforms::NERFSTUDIO.replace("[3, 0", "[NaN, -Infinity")),
        ("transforms.json", transforms::NERFSTUDIO.replace("[3, 0", "[0, 0")),
        ("cameras.json", list("[NaN, null, Infinity]")),
    ] {
        let folder = folder_of(&[("cameras.txt", colmap::CAMERAS), (name, &text)]);
        let found = find_for(&folder.path().join("scene.ply")).0;
        assert!(
            found.cameras.len() == 1 && found.pose_warning.unwrap().contains("1 of 2 cameras have no valid pose"),
            "{text}"
        );
        assert_pose(&found.cameras[0], POSE);
    }
    assert_eq!(read(&[("cameras.json", LIST.replace("listed", r#"\" NaN"#))]).unwrap()[0].name, "\" NaN");
    assert_refused(read(&[("cameras.json", LIST.replace("[1, 2, 3]", "[NaN, 2, 3]"))]), "camera 0: the pose");
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let folder = folder_of(&[("cameras.txt", colmap::CAMERAS), ("images.txt", "not read"), ("a.json", "not read")]);
    for (name, bytes) in [("images.txt", 1 << 32), ("a.json", 1 << 28)] {
        let path = folder.path().join(name);
        fs::File::options().write(true).open(&path).unwrap().set_len(bytes + 1).unwrap();
        assert_refused(read_cameras(&path), &format!("limit of {} MiB", bytes >> 20));
    }
}

#[test]
fn json_is_detected_by_content_and_other_files_are_refused() {
    let folder = folder_of(&[("a.txt", LIST), ("b", transforms::NERFSTUDIO), ("c.json", "ply\n"), ("d.json", "")]);
    let named = |name: &str| read_cameras(&folder.path().join(name));
    assert_eq!(["a.txt", "b"].map(|name| named(name).unwrap().remove(0).name), ["listed", "left/1.jpg"]);
    assert_refused(named("c.json"), "this is not a cameras.json");
    assert_refused(named("d.json"), "empty");
    assert_refused(named(""), "holds no cameras.json");
    assert_refused(named("absent"), "absent");
}

/// Names and contents.
type Files = Vec<(&'static str, Vec<u8>)>;

/// Each dataset's first file is the one to damage. The flag says whether every truncation is detectable.
fn datasets() -> Vec<(bool, Files)> {
    let text = [("cameras.txt", colmap::CAMERAS.into()), ("images.txt", colmap::IMAGES.into())];
    let json = [("transforms.json", transforms::NERFSTUDIO), ("dataparser_transforms.json", transforms::DATAPARSER)];
    let pairs = [(false, text), (true, colmap::binary()), (true, json.map(|(name, text)| (name, text.into())))];
    let both_ways =
        pairs.into_iter().flat_map(|(flag, [a, b])| [(flag, vec![a.clone(), b.clone()]), (flag, vec![b, a])]);
    both_ways.chain([(true, vec![("cameras.json", LIST.into())])]).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_truncated_file_is_refused_if_the_format_can_detect_it(length: prop::sample::Index) {
        for (must_detect, mut files) in datasets() {
            let bytes = &mut files[0].1;
            bytes.truncate(length.index(bytes.len()));
            match read(&files) {
                Ok(cameras) => prop_assert!(!must_detect && cameras.iter().all(|camera| camera.validate().is_ok())),
                error => assert_refused(error, ""),
            }
        }
    }

    #[test]
    fn a_mutated_file_is_refused_or_gives_cameras_that_can_be_drawn(
        changes in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![0u8.., b'0'..=b'9']), 1..4),
    ) {
        for (_, mut files) in datasets() {
            changes.iter().for_each(|(at, byte)| *at.get_mut(&mut files[0].1) = *byte);
            match read(&files) {
                Ok(cameras) => {
                    let is_good = |camera: &Camera| camera.validate().is_ok() && !camera.name.contains(char::is_control);
                    prop_assert!(!cameras.is_empty() && cameras.iter().all(is_good));
                }
                error => assert_refused(error, ""),
            }
        }
    }
}
