use std::fs;
use std::path::Path;
use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::command::quote_for_windows;
use super::{CompareMode, NamedFile, SavedComparison, SecondPicture, ViewFile};
use crate::options::{Origin, Runs};
use crate::{Camera, Distortion, Footprint, IndexSet, Lens, Options, Order, Result, SortKey, TileMask, View};

/// Never edit this: users have files like it.
const VERSION_1: &str = r#"{
  "version": 1,
  "camera": {
    "name": "café", "eye": [1.0, -2.5, 3000000.1], "rotation": [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]],
    "size": [33, 17], "lens": "fisheye", "intrinsics": [20.0, 21.0, 16.25, 8.0],
    "distortion": [0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08]
  },
  "order": "queue:8", "sort_key": "z", "footprint": "ray", "show": "depth", "range": [0.1, 2.5],
  "alpha_threshold": 0.01, "alpha_cap": 0.9, "filter": 0.1, "near": 0.2, "antialiased": true, "sh_degree": 1,
  "hardness": 0.5, "background": [0.1, 0.2, 0.3], "transparent": true, "skip_tiles": "0,2-4", "hide": "3,7-9",
  "hide_of": 12
}"#;

pub(crate) fn version_1() -> ViewFile {
    let is_drawn: Vec<bool> = (0..33 * 17).map(|pixel| pixel == 16 || pixel == 33 * 17 - 1).collect();
    let camera = Camera {
        name: "café".into(),
        position: DVec3::new(1.0, -2.5, 3_000_000.1),
        world_from_camera: DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
        width: 33,
        height: 17,
        focal: DVec2::new(20.0, 21.0),
        principal_point: DVec2::new(16.25, 8.0),
        lens: Lens::Fisheye,
        distortion: Distortion {
            radial: [0.01, 0.02, 0.03, 0.04],
            tangential: [0.05, 0.06],
            thin_prism: [0.07, 0.08],
            ..Distortion::default()
        },
    };
    let hidden = IndexSet::from_iter([3, 7, 8, 9]).with_origin(Origin { rows: Some(12), checksum: None });
    let options = Options {
        order: Order::Queue(8),
        sort_key: Some(SortKey::Z),
        footprint: Some(Footprint::Ray),
        view: View::Depth,
        alpha_threshold: 0.01,
        alpha_cap: 0.9,
        filter: Some(0.1),
        near: Some(0.2),
        antialiased: Some(true),
        sh_degree: Some(1),
        hardness: 0.5,
        tinted: None,
        sort_from: None,
        background: Some([0.1, 0.2, 0.3]),
        transparent: true,
        mask: Some(Arc::new(TileMask::from_pixels([33, 17], &is_drawn).unwrap())),
        hidden: Some(Arc::new(hidden)),
        budget: None,
    };
    ViewFile { camera, options, range: Some(0.1..=2.5), scene: None, level: None, comparison: None }
}

fn read(bytes: impl AsRef<[u8]>) -> Result<ViewFile> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    ViewFile::read(file.path())
}

fn written(view: &ViewFile) -> String {
    let folder = tempfile::tempdir().unwrap();
    view.write(&folder.path().join("view.json")).unwrap();
    fs::read_to_string(folder.path().join("view.json")).unwrap()
}

#[test]
fn version_1_is_read_and_written_with_only_its_version_changed() {
    assert_eq!(read(VERSION_1).unwrap(), version_1());
    assert_eq!(read(VERSION_1).unwrap().options.hidden.unwrap().origin().rows, Some(12));
    let with_checksum = read(VERSION_1.replace(r#""hide_of""#, r#""hide_checksum": 7, "hide_of""#)).unwrap();
    assert_eq!(read(written(&with_checksum)).unwrap().options.hidden.unwrap().origin().checksum, Some(7));
    let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    assert_eq!(parsed(&written(&version_1())), parsed(&VERSION_1.replace(r#""version": 1"#, r#""version": 2"#)));

    let with_bom = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    assert_eq!(read(&with_bom).unwrap(), version_1());
    assert_eq!(read(with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>()).unwrap(), version_1());
}

#[test]
fn counts_may_have_a_point_and_names_any_letter_case() {
    let respelled =
        VERSION_1.replace(": 1,", ": 1.0,").replace("[33, 17]", "[33.0, 1.7e1]").replace("fisheye", " Fisheye");
    assert_eq!(read(respelled).unwrap(), version_1());
}

#[test]
fn keys_that_are_left_out_take_their_defaults() {
    let camera =
        r#"{"eye": [0, 0, 0], "rotation": [[1,0,0], [0,1,0], [0,0,1]], "size": [8, 4], "intrinsics": [2, 2, 4, 2]}"#;
    let view = read(format!(r#"{{"version": 1, "camera": {camera}}}"#)).unwrap();
    assert!(view.camera.is_plain_pinhole());
    assert_eq!((view.options, view.range), (Options::default(), None));
}

#[test]
fn errors_name_the_bad_value() {
    for (key, value, cause) in [
        ("/version", json!(3), "has version 3"),
        ("/version", json!(null), "not a view file"),
        ("/order", json!("queue:65"), "order: the queue size"),
        ("/show", json!("\u{1b}[2J"), "is not a view"),
        ("/filter", json!("wide"), "filter: invalid type"),
        ("/near", json!(0), "near distance"),
        ("/range", json!([2, 1]), "ascending"),
        ("/hide", json!("9-7"), "hide: \"9-7\" is not an index"),
        ("/hide", json!("0-4294967295"), "more than the limit"),
        ("/skip_tiles", json!("6"), "no tile 6"),
        ("/camera/size", json!([4_000_000_000u32, 4_000_000_000u32]), "too large"),
        ("/camera/size", json!([0, 17]), "tile"),
        ("/camera/size/0", json!(33.5), "`33.5`, expected u32"),
        ("/camera/rotation/0/0", json!(2), "rotation"),
        ("/camera/intrinsics", json!([1, 2]), "length 4"),
    ] {
        let mut file: Value = serde_json::from_str(VERSION_1).unwrap();
        *file.pointer_mut(key).unwrap() = value;
        let message = read(file.to_string()).unwrap_err().to_string();
        assert!(message.contains(cause) && !message.contains(char::is_control), "{key}: {message}");
    }
    assert!(read(VERSION_1.replace("near", "naer")).unwrap_err().to_string().contains("unknown field `naer`"));
    assert!(read("[]").unwrap_err().to_string().contains("not a view file"));
}

#[test]
fn a_view_that_could_not_be_read_back_is_not_written() {
    let (folder, mut view) = (tempfile::tempdir().unwrap(), version_1());
    let path = folder.path().join("kept.json");
    fs::write(&path, "old").unwrap();
    view.camera.width += 1;
    assert!(view.write(&path).unwrap_err().to_string().contains("one size"));
    assert_eq!((fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (b"old".into(), 1));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn numbers_round_trip_exactly(wide in -1e30..1e30, narrow in prop::num::f32::POSITIVE | prop::num::f32::NORMAL, hidden: Vec<u32>) {
        let mut view = version_1();
        (view.camera.position.x, view.camera.principal_point.y, view.options.near) = (wide, wide * 1e-45, Some(narrow));
        view.options.hidden = Some(Arc::new(hidden.into_iter().collect()));
        view.camera.distortion.model = crate::DistortionModel::Division(wide);
        prop_assert_eq!(read(written(&view)).unwrap(), view);
    }

    #[test]
    fn damage_is_refused_or_gives_a_view_that_can_be_drawn(at in 0..VERSION_1.len(), byte in prop_oneof![0u8.., b'0'..=b'9']) {
        let mut bytes = VERSION_1.as_bytes().to_vec();
        prop_assert!(read(&bytes[..at]).is_err());
        bytes[at] = byte;
        if let Ok(ViewFile { camera, options, .. }) = read(bytes) {
            prop_assert!(camera.validate().and(options.validate()).is_ok());
        }
    }
}

#[test]
fn a_command_that_cannot_be_typed_is_refused() {
    let of = |scene: &str| ViewFile { scene: Some(NamedFile::new(scene.as_ref())), level: Some(2), ..version_1() };
    assert!(of("a\nb.ply").picture_command().unwrap_err().to_string().contains("rename"));
    let mut view = of("demo");
    assert!(view.picture_command().unwrap().starts_with("splatscope render demo -o picture.png --level 2 "));
    view.options.hidden = Some(Arc::new((0..100_000).map(|index| 2 * index).collect()));
    assert!(view.picture_command().unwrap_err().to_string().contains("save a view file"));
}

/// Never edit this either.
const VERSION_2: &str = r#"{
  "version": 2, "scene": "./scenes/a.ply", "level": 1,
  "compare": {"against_scene": "./b.spz", "mode": "side-by-side", "wipe": 0.25, "gain": 4.0},
  "camera": {"eye": [0, 0, 0], "rotation": [[1,0,0], [0,1,0], [0,0,1]], "size": [8, 4], "intrinsics": [2, 2, 4, 2]}
}"#;

#[test]
fn version_2_names_its_files_from_its_own_folder_and_keeps_them_when_it_is_saved_elsewhere() {
    let folder = tempfile::tempdir().unwrap();
    let [path, scene, second] = ["kept.json", "scenes/a.ply", "b.spz"].map(|name| folder.path().join(name));
    fs::write(&path, VERSION_2).unwrap();
    let (view, against) = (ViewFile::read(&path).unwrap(), SecondPicture::Scene(NamedFile::new(&second)));
    assert!(ViewFile::is_at(&path) && (&view.scene, view.level) == (&Some(NamedFile::new(&scene)), Some(1)));
    assert_eq!(
        view.comparison,
        Some(SavedComparison { against, mode: CompareMode::SideBySide, wipe: 0.25, gain: 4.0 })
    );
    assert_eq!(read(written(&view)).unwrap(), view);
    view.write(&path).unwrap();
    assert!(fs::read_to_string(&path).unwrap().contains(r#""./scenes/a.ply""#));

    for (old, new, cause) in [
        (r#""mode""#, r#""against": "exact", "mode""#, "needs one of"),
        ("side-by-side", "blend", "not a way to compare"),
        ("0.25", "2", "the wipe must"),
        ("4.0", "0", "the gain must"),
    ] {
        assert!(read(VERSION_2.replace(old, new)).unwrap_err().to_string().contains(cause), "{new}");
    }
    fs::write(&path, r#"{"version": 2, "count": 3}"#).unwrap();
    assert!(!ViewFile::is_at(&path), "a SOG's index has a version too");
}

#[test]
fn a_view_file_does_not_lead_to_another_machine() {
    let scene = |name: &str| read(VERSION_2.replace("./scenes/a.ply", name)).unwrap().scene.unwrap();
    for name in ["https://example.invalid/lod-meta.json", r"\\\\host\\share\\a.ply", "//host/share/a.ply"] {
        assert!(scene(name).local().unwrap_err().to_string().contains("on another machine"), "{name}");
    }
    assert_eq!(scene("demo").local().unwrap(), Path::new("demo"));
}

#[test]
fn words_are_quoted_for_windows() {
    for (word, quoted) in [
        (r"C:\scenes\a.ply", r"C:\scenes\a.ply"),
        (r"C:\R&D scenes\it's.ply", r#""C:\R&D scenes\it's.ply""#),
        ("-1.5,2,3", "\"-1.5,2,3\""),
        (r"\\host\c$\it's.ply", r"'\\host\c$\it''s.ply'"),
    ] {
        assert_eq!(quote_for_windows(word).unwrap(), quoted);
    }
}

#[test]
fn runs_reach_the_last_index() {
    let indices = [0, 1, 5, u32::MAX - 1, u32::MAX];
    let text = Runs::of(indices.into_iter()).to_string();
    assert_eq!(text, "0-1,5,4294967294-4294967295");
    assert!(text.parse::<Runs>().unwrap().indices().eq(indices));
}
