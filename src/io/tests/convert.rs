use std::fs;
use std::path::Path;

use glam::DVec3;
use proptest::prelude::*;

use super::gltf::Gltf;
use super::ply::{self, Ply};
use super::samples::{Samples, Tolerance, seeded};
use super::sog::Sog;
use super::{Folder, assert_refused, assert_warned, compressed, ksplat, open, replaced, sh_of, splat, spz};
use crate::io::{Converted, LoadOptions, Loaded, Progress, convert, convert_overwriting, read_indices};
use crate::{Error, Result};

const LITTLE: &str = "binary_little_endian";

fn convert_file(source: &Path, target: &Path, without: &[u32]) -> Result<Converted> {
    convert(source, target, &LoadOptions::default(), &without.iter().copied().collect(), &Progress::default())
}

/// The scene in the new file, and the warnings of the conversion.
fn converted(source: impl AsRef<[u8]>, target: &str, without: &[u32]) -> Result<(Loaded, Vec<String>)> {
    let folder = Folder::new();
    let (source, target) = (folder.write("source", source), folder.path().join(target));
    let Converted { splats, warnings } = convert_file(&source, &target, without)?;
    let loaded = open(&target)?;
    assert_eq!(splats, loaded.scene.offered());
    Ok((loaded, warnings))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_ply_loses_nothing_and_an_spz_only_its_rounding(samples in Samples::up_to(4)) {
        let source = Gltf::new(&samples).glb();
        samples.assert_loaded(&converted(&source, "a.PLY", &[]).unwrap().0, Tolerance::default());
        samples.assert_loaded(&converted(&source, "a.spz", &[]).unwrap().0, spz::ROUNDING);
    }

    #[test]
    fn a_ply_keeps_every_byte_of_the_other_rows(
        samples in Samples::up_to(1),
        encoding in prop::sample::select(&ply::ENCODINGS[..]),
        every in 2..9usize,
    ) {
        let dressed = |samples: &Samples| {
            let file = replaced(&ply::file(samples, encoding), "ply\n", "ply\r\ncomment by café 7\r\n");
            [file, b"and more".into()].concat()
        };
        let (mut kept, folder) = (samples.clone(), Folder::new());
        let without: Vec<u32> = (1..samples.splats.len() as u32).step_by(every).collect();
        without.iter().rev().for_each(|&index| drop(kept.splats.remove(index as usize)));
        let target = folder.path().join("kept.ply");
        convert_file(&folder.write("all.ply", dressed(&samples)), &target, &without).unwrap();
        assert!(fs::read(target).unwrap() == dressed(&kept));
    }
}

#[test]
fn a_ply_keeps_extra_properties_and_elements_and_undrawable_rows() {
    let ply = |rows| {
        let ply = Ply::new(0).with("uchar", "label", 7.0).with("float", "z", f64::NAN);
        ply.after("element extra 1\nproperty list uchar uchar a\n", b"\x02hi").with_rows(rows).bytes()
    };
    let folder = Folder::new();
    let target = folder.path().join("kept.ply");
    assert_eq!(convert_file(&folder.write("all.ply", ply(10)), &target, &[9, 9]).unwrap().splats, 9);
    assert_eq!(fs::read(target).unwrap(), ply(9));
}

#[test]
fn every_format_becomes_a_ply_that_draws_the_same() {
    let (samples, folder) = (Samples::new(2, 9, 1), Folder::new());
    for source in [
        compressed::file(&samples, true),
        splat::file(&samples),
        ksplat::file(&samples, 2, 0.0),
        spz::file(&samples, 4),
        Sog::of(&samples, 3).bundle(),
    ] {
        let (before, (after, _)) =
            (open(&folder.write("a", &source)).unwrap(), converted(source, "b.ply", &[0]).unwrap());
        assert_eq!((after.scene.splats().len(), after.up), (8, before.up));
        for (index, (old, new)) in before.scene.splats()[1..].iter().zip(after.scene.splats()).enumerate() {
            assert_eq!(
                (old.position.as_vec3(), sh_of(&before, index + 1)),
                (new.position.as_vec3(), sh_of(&after, index))
            );
            assert!(old.color.abs_diff_eq(new.color, 1e-6) && (old.opacity - new.opacity).abs() < 1e-6);
        }
    }
}

#[test]
fn the_demo_converts_and_stays_upright() {
    let (folder, demo) = (Folder::new(), open(Path::new("demo")).unwrap());
    for name in ["demo.ply", "demo.spz"] {
        let target = folder.path().join(name);
        convert_file(Path::new("demo"), &target, &[]).unwrap();
        let loaded = open(&target).unwrap();
        assert_eq!((loaded.scene.splats().len(), loaded.up), (demo.scene.splats().len(), DVec3::Y));
    }
}

#[test]
fn the_training_mode_and_up_survive_as_far_as_the_target_allows() {
    let source = Ply::new(0).after("comment SplatRenderMode: mip\ncomment Vertical axis: z\n", b"").bytes();
    let (spz, warnings) = converted(source, "a.spz", &[]).unwrap();
    assert_eq!((spz.scene.antialiased, spz.up), (true, DVec3::Z));
    assert_warned(&warnings, "cannot record the filter of 0.1");

    let comment = "comment SplatRenderMode: mip\nelement chunk";
    let source = replaced(&compressed::file(&Samples::new(0, 2, 1), true), "element chunk", comment);
    let ply = converted(source, "a.ply", &[]).unwrap().0;
    assert_eq!((ply.scene.antialiased, ply.scene.filter, ply.up), (true, 0.1, DVec3::NEG_Y));
}

#[test]
fn what_an_spz_cannot_hold_is_named() {
    for (name, value, warning) in [
        ("f_dc_0", 9.0, "2 of 2 splats have a colour outside"),
        ("scale_0", -12.0, "2 of 2 splats have a size outside"),
        ("opacity_linear", 1.5, "an opacity above 1"),
        ("label", 0.0, "left out: label"),
        ("z", f64::NAN, "2 with a NaN"),
    ] {
        assert_warned(&converted(Ply::new(0).with("float", name, value).bytes(), "a.spz", &[]).unwrap().1, warning);
    }
    assert_warned(&converted(Ply::new(1).bytes(), "a.spz", &[]).unwrap().1, "an SH coefficient outside");
}

#[test]
fn a_position_in_an_spz_never_wraps() {
    let with_stray = |x: f32| {
        let mut samples = Samples::new(0, 50, 1);
        samples.splats[7].position[0] = x;
        ply::file(&samples, LITTLE)
    };
    for x in [2047.9999, -2048.0, 2048.0, -30_000.0] {
        let position = converted(with_stray(x), "a.spz", &[]).unwrap().0.scene.splats()[7].position;
        assert!((position.x - f64::from(x)).abs() < 0.01, "{x} became {position}");
    }
    assert_refused(converted(with_stray(1e7), "a.spz", &[]), "splat 7 is at");
    assert_eq!(converted(with_stray(1e7), "a.spz", &[7]).unwrap().0.scene.splats().len(), 49);
}

#[test]
fn tiny_and_distant_scenes_keep_their_precision() {
    let mut tiny = Samples::new(0, 50, 1);
    for splat in &mut tiny.splats {
        (splat.position, splat.log_scale) = (splat.position.map(|value| value / 1000.0), [-9.0; 3]);
    }
    let loaded = converted(ply::file(&tiny, LITTLE), "a.spz", &[]).unwrap().0;
    tiny.assert_loaded(&loaded, Tolerance { position: 0.0, ..spz::ROUNDING });

    let samples = Samples::new(0, 5, 1);
    let node = serde_json::json!({"mesh": 0, "translation": [6e6, 0, 0]});
    let distant = Gltf::new(&samples).with("/nodes/0", node).glb();
    let (loaded, warnings) = converted(&distant, "a.ply", &[]).unwrap();
    assert_eq!(loaded.scene.splats()[0].position.x, 6e6 + f64::from(samples.splats[0].position[0]));
    assert_warned(&warnings, "positions are doubles");
    assert_refused(converted(&distant, "a.spz", &[]), "out of SPZ's range");
}

#[test]
fn a_refusal_leaves_every_file_as_it_was() {
    let folder = Folder::new();
    let (source, target) = (folder.write("a.ply", Ply::new(0).bytes()), folder.write("b.spz", "old"));
    let mesh = folder.write("mesh/c.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n");
    let cancelled = Progress::default();
    cancelled.cancel();
    for (result, cause) in [
        (convert_file(&source, &target, &[2]), "no splat 2"),
        (convert_file(&mesh, &target, &[]), "is a mesh"),
        (convert_file(&source, &folder.path().join("b.sog"), &[]), ".ply or .spz"),
        (convert_file(&source, &folder.path().join("mesh/../a.ply"), &[0]), "being read"),
        (
            convert(&source, &target, &LoadOptions::default(), &Default::default(), &cancelled),
            &Error::Cancelled.to_string(),
        ),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!((fs::read(&source).unwrap(), fs::read(&target).unwrap()), (Ply::new(0).bytes(), b"old".into()));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);

    convert_overwriting(&source, &source, &LoadOptions::default(), &[1].into_iter().collect(), &Progress::default())
        .unwrap();
    assert_eq!(fs::read(&source).unwrap(), Ply::new(0).with_rows(1).bytes());
}

#[test]
fn indices_are_read_however_they_are_written() {
    let read = |text: &str| read_indices(&Folder::new().write("list", text));
    for text in [
        "12\n3\n12\n",
        "\u{feff}# floaters\r\n3, 12 # near\r\n",
        "3.000e+00\t1.2e+01",
        "[12, 3]",
        r#"{"hits": [{"index": 3}, {"index": 12}]}"#,
        r#"{"splats": [{"index": 12}, {"index": 3}]}"#,
    ] {
        assert_eq!(read(text).unwrap(), [3, 12], "{text}");
    }
    assert!(read("").unwrap().is_empty());
    for (text, cause) in [("1\n-2", "line 2"), ("1.5", "\"1.5\""), ("4294967296", "whole number"), ("{}", "no list")] {
        assert_refused(read(text), cause);
    }
}
