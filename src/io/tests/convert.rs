use std::fs;
use std::path::Path;

use glam::DVec3;
use proptest::prelude::*;

use super::gltf::Gltf;
use super::ply::{self, Ply};
use super::samples::{Samples, Tolerance, seeded};
use super::sog::Sog;
use super::{Folder, assert_refused, assert_warned, compressed, ksplat, open, replaced, sh_of, splat, spz};
use crate::document::Edit;
use crate::io::{Conversion, Converted, Loaded, Progress};
use crate::{Error, Result};
use std::sync::Arc;

const LITTLE: &str = "binary_little_endian";

impl Conversion {
    pub(crate) fn run(&self, source: &Path, target: &Path, progress: &Progress) -> Result<Converted> {
        self.read(source, target, progress)?.write(crate::detail::regions_of, progress)?.commit()
    }
}

fn convert_file(source: &Path, target: &Path, without: &[u32]) -> Result<Converted> {
    let conversion = Conversion { overwrite: false, ..replacing(without) };
    conversion.run(source, target, &Progress::default())
}

fn replacing(without: &[u32]) -> Conversion {
    Conversion {
        edits: vec![Edit::Hide(Arc::new(without.iter().copied().collect()))],
        overwrite: true,
        ..Conversion::default()
    }
}

/// The scene in the new file, and the warnings of the conversion.
fn converted(source: impl AsRef<[u8]>, target: &str, without: &[u32]) -> Result<(Loaded, Vec<String>)> {
    let folder = Folder::new();
    let (source, target) = (folder.write("source", source), folder.path().join(target));
    let Converted { splats, warnings, .. } = convert_file(&source, &target, without)?;
    let loaded = open(&target)?;
    assert_eq!(splats, loaded.scene.len_with_dropped());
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
        let with_extras = |samples: &Samples| {
            let file = replaced(&ply::file(samples, encoding), "ply\n", "ply\r\ncomment by café 7\r\n");
            [file, b"and more".into()].concat()
        };
        let (mut kept, folder) = (samples.clone(), Folder::new());
        let without: Vec<u32> = (1..samples.splats.len() as u32).step_by(every).collect();
        without.iter().rev().for_each(|&index| drop(kept.splats.remove(index as usize)));
        let target = folder.path().join("kept.ply");
        convert_file(&folder.write("all.ply", with_extras(&samples)), &target, &without).unwrap();
        assert!(fs::read(target).unwrap() == with_extras(&kept));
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
        assert_eq!((loaded.scene.splats().len(), loaded.up), (demo.scene.splats().len(), demo.up));
        assert_eq!(loaded.cameras, demo.cameras);
    }
}

#[test]
fn the_training_mode_and_up_survive() {
    let source = Ply::new(0).after("comment SplatRenderMode: mip\ncomment Vertical axis: z\n", b"").bytes();
    let spz = converted(source, "a.spz", &[]).unwrap().0;
    assert_eq!((spz.scene.antialiased, spz.scene.filter, spz.up), (true, 0.1, DVec3::Z));

    let comment = "comment SplatRenderMode: mip\nelement chunk";
    let source = replaced(&compressed::file(&Samples::new(0, 2, 1), true), "element chunk", comment);
    let ply = converted(source, "a.ply", &[]).unwrap().0;
    assert_eq!((ply.scene.antialiased, ply.scene.filter, ply.up), (true, 0.1, DVec3::NEG_Y));
}

#[test]
fn the_filter_the_background_and_the_primitive_survive_an_spz() {
    let settings = |Loaded { scene, .. }: Loaded| (scene.flat, scene.antialiased, scene.filter, scene.background);
    for source in [
        Ply::new(0).without("scale_2"),
        Ply::new(0).after("comment SplatRenderMode: 2dgs\ncomment kernel_size=0.3\n", b""),
        Ply::new(0).after("comment antialiased 1\ncomment background_color=1,0.5,0\n", b""),
        Ply::new(0).with("float", "filter_3D", 0.1),
    ] {
        let folder = Folder::new();
        let [first, spz] = [folder.write("a.ply", source.bytes()), folder.path().join("a.spz")];
        convert_file(&first, &spz, &[]).unwrap();
        assert_eq!(
            settings(converted(fs::read(spz).unwrap(), "b.ply", &[]).unwrap().0),
            settings(open(&first).unwrap())
        );
    }
}

#[test]
fn antialiasing_is_written_as_other_programs_read_it() {
    let folder = Folder::new();
    let source = folder.write("a.ply", Ply::new(0).after("comment antialiased 1\n", b"").bytes());
    convert_file(&source, &folder.path().join("b.ply"), &[]).unwrap();
    let written = fs::read(folder.path().join("b.ply")).unwrap();
    assert!(String::from_utf8_lossy(&written).contains("comment SplatRenderMode: mip\n"));
}

#[test]
fn linear_colours_are_encoded_for_a_file_that_cannot_name_them() {
    let mut samples = Samples::new(0, 1, 1);
    samples.splats[0].color = [0.0, 0.214_041, 1.0];
    let space = "/meshes/0/primitives/0/extensions/KHR_gaussian_splatting/colorSpace";
    let source = Gltf::new(&samples).with(space, "lin_rec709_display".into()).glb();
    let (loaded, warnings) = converted(source, "a.ply", &[]).unwrap();
    assert!(loaded.scene.splats()[0].color.abs_diff_eq(glam::Vec3::new(0.0, 0.5, 1.0), 1e-5));
    assert_warned(&warnings, "cannot hold linear colours");
}

#[test]
fn what_an_spz_cannot_hold_is_named() {
    for (name, value, warning) in [
        ("f_dc_0", 9.0, "2 of 2 splats have a colour outside"),
        ("scale_0", -12.0, "2 of 2 splats are thinner than"),
        ("scale_0", 7.0, "2 of 2 splats are larger than"),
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
    let with_outlier = |x: f32| {
        let mut samples = Samples::new(0, 50, 1);
        samples.splats[7].position[0] = x;
        ply::file(&samples, LITTLE)
    };
    for x in [2047.9999, -2048.0, 2048.0, -30_000.0] {
        let position = converted(with_outlier(x), "a.spz", &[]).unwrap().0.scene.splats()[7].position;
        assert!((position.x - f64::from(x)).abs() < 0.01, "{x} became {position}");
    }
    assert_refused(converted(with_outlier(1e7), "a.spz", &[]), "splat 7 is at");
    assert_eq!(converted(with_outlier(1e7), "a.spz", &[7]).unwrap().0.scene.splats().len(), 49);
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
fn an_error_leaves_every_file_as_it_was() {
    let folder = Folder::new();
    let (source, target) = (folder.write("a.ply", Ply::new(0).bytes()), folder.write("b.spz", "old"));
    let mesh = folder.write("mesh/c.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n");
    let cancelled = Progress::default();
    cancelled.cancel();
    for (result, cause) in [
        (convert_file(&source, &target, &[]), "b.spz: the file exists"),
        (replacing(&[2]).run(&source, &target, &Progress::default()), "index 2 is beyond"),
        (replacing(&[]).run(&mesh, &target, &Progress::default()), "is a mesh"),
        (convert_file(&source, &folder.path().join("b.obj"), &[]), "must end in .ply, .compressed.ply"),
        (convert_file(&source, &folder.path().join("mesh/../a.ply"), &[0]), "being read"),
        (replacing(&[]).run(&source, &target, &cancelled), &Error::Cancelled.to_string()),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!((fs::read(&source).unwrap(), fs::read(&target).unwrap()), (Ply::new(0).bytes(), b"old".into()));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);

    replacing(&[1]).run(&source, &source, &Progress::default()).unwrap();
    assert_eq!(fs::read(&source).unwrap(), Ply::new(0).with_rows(1).bytes());
}

#[test]
fn rows_are_not_removed_if_another_element_may_depend_on_them() {
    let source = Ply::new(0).after("element label 2\nproperty uchar a\n", b"ab").bytes();
    assert_refused(converted(&source, "a.ply", &[0]), "the element label may have a row for each splat");
    assert!(converted(&source, "a.ply", &[]).is_ok() && converted(&source, "a.spz", &[0]).is_ok());
}

#[test]
fn a_chosen_up_is_saved_and_beats_the_cameras() {
    let folder = Folder::new();
    convert_file(Path::new("demo"), &folder.path().join("demo.ply"), &[]).unwrap();
    let mut source = folder.path().join("demo.ply");
    for (name, up) in [("a.ply", DVec3::NEG_Y), ("b.ply", DVec3::X), ("c.spz", DVec3::NEG_X)] {
        let target = folder.path().join(name);
        Conversion { edits: vec![Edit::SetUp(Some(up))], ..Conversion::default() }
            .run(&source, &target, &Progress::default())
            .unwrap();
        let loaded = open(&target).unwrap();
        assert_eq!((loaded.up, loaded.cameras.len()), (up, 6), "{name}");
        source = target;
    }
    assert_eq!(converted(fs::read(source).unwrap(), "d.ply", &[]).unwrap().0.up, DVec3::NEG_X);
}

#[test]
fn cameras_are_written_only_where_the_new_file_would_lose_them() {
    let folder = Folder::new();
    let source = folder.path().join("source.ply");
    fs::rename(
        convert_file(Path::new("demo"), &source, &[]).unwrap().cameras_file.unwrap(),
        folder.path().join("cameras.json"),
    )
    .unwrap();
    assert_eq!(convert_file(&source, &folder.path().join("beside.ply"), &[]).unwrap().cameras_file, None);

    let taken = folder.write("away/a.ply.cameras.json", "precious");
    assert_refused(convert_file(&source, &folder.path().join("away/a.ply"), &[]), "the file exists");
    assert!(fs::read(taken).unwrap() == b"precious" && !folder.path().join("away/a.ply").exists());
}

#[test]
fn the_stored_forms_of_version_1_keep_their_meaning() {
    let folder = Folder::new();
    let mut plain = Vec::new();
    std::io::Read::read_to_end(
        &mut flate2::read::GzDecoder::new(&spz::file(&Samples::new(0, 50, 1), 3)[..]),
        &mut plain,
    )
    .unwrap();
    plain[14] |= 2;
    let settings = b"SplatRenderMode: mip\nChosen up: 1 0 0";
    let scene = folder.write("a.spz", [&plain[..], b"\x01\0SS", &[settings.len() as u8, 0, 0, 0], settings].concat());
    folder.write(
        "a.spz.cameras.json",
        r#"[{"img_name":"a","width":8.0,"height":4.0,"position":[0.0,0.0,-20.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],
        [0.0,0.0,1.0]],"fx":5.0,"fy":6.0,"cx":4.0,"cy":2.0,"model":"fisheye","radial":[0.1,0.0,0.0,0.0],
        "tangential":[0.0,0.0],"thin_prism":[0.0,0.0]}]"#,
    );
    let loaded = open(&scene).unwrap();
    assert_eq!((loaded.scene.filter, loaded.up, loaded.cameras[0].distortion.radial[0]), (0.1, DVec3::X, 0.1));
}
