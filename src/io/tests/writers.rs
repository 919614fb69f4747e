//! Each format that is written, read back.

use std::fs;

use glam::{DMat3, DVec3};
use proptest::prelude::*;

use super::ply::{self, Ply};
use super::samples::{HALF_STEP, Samples, Tolerance, seeded};
use super::{Folder, assert_refused, assert_warned, open, open_bytes, sh_of};
use crate::document::Edit;
use crate::io::{Conversion, Converted, Encoding, LoadOptions, Loaded, OutputFormat, Progress, load_with};
use crate::scene::Similarity;
use crate::{Camera, Options, Order, Result, SortKey, reference};

fn written(source: &[u8], format: OutputFormat, conversion: &Conversion) -> Result<(Loaded, Converted)> {
    let folder = Folder::new();
    let target = folder.path().join(format.file_name("new"));
    let converted = conversion.run(&folder.write("source", source), &target, &Progress::default())?;
    Ok((open(&target)?, converted))
}

fn file_of(samples: &Samples) -> Vec<u8> {
    ply::file(samples, "binary_little_endian")
}

/// With +Y up, so that no format turns it.
fn upright() -> Conversion {
    Conversion { edits: vec![Edit::SetUp(Some(DVec3::Y))], ..Conversion::default() }
}

/// The samples in the order that a format has put them in.
fn reordered(samples: &Samples, loaded: &Loaded) -> Samples {
    let nearest = |at: DVec3| {
        let distance = |position: [f32; 3]| glam::Vec3::from(position).as_dvec3().distance(at);
        samples.splats.iter().min_by(|a, b| distance(a.position).total_cmp(&distance(b.position))).unwrap().clone()
    };
    Samples { splats: loaded.scene.splats().iter().map(|splat| nearest(splat.position)).collect(), ..*samples }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, ..seeded() })]

    #[test]
    fn each_format_loses_only_its_rounding(mut samples in Samples::up_to(3)) {
        // A palette has up to half as few entries as there are splats.
        let colors = Vec::from_iter(samples.splats.iter().take(samples.splats.len().div_ceil(2)).map(|it| it.sh.clone()));
        samples.splats.iter_mut().zip(colors.iter().cycle()).for_each(|(splat, sh)| splat.sh.clone_from(sh));
        let bytes = Tolerance { opacity: HALF_STEP, color: HALF_STEP, ..Tolerance::default() };
        let sog = Tolerance { position: 3.1e-4, log_scale: 0.06, rotation: 0.009, color: 0.008, sh: 0.012, ..bytes };
        let compressed = Tolerance { position: 8.0 / 1023.0, log_scale: 3.0 / 1023.0, rotation: 0.0021, sh: 1.0 / 64.0, ..bytes };
        for (format, tolerance) in [
            (OutputFormat::Glb, Tolerance::default()),
            (OutputFormat::CompressedPly, compressed),
            (OutputFormat::Sog, sog),
            (OutputFormat::StreamedSog, sog),
        ] {
            let (loaded, converted) = written(&file_of(&samples), format, &upright()).unwrap();
            assert_eq!((converted.splats, loaded.scene.len(), loaded.up), (samples.splats.len(), converted.splats, DVec3::Y));
            reordered(&samples, &loaded).assert_loaded(&loaded, tolerance);
        }
        let (loaded, _) = written(&file_of(&samples), OutputFormat::Splat, &upright()).unwrap();
        Samples { sh_degree: 0, ..samples }.assert_loaded(&loaded, Tolerance { rotation: 0.01, ..bytes });
    }
}

#[test]
fn a_transformed_scene_looks_the_same_from_its_transformed_cameras_in_every_format() {
    let (folder, source) = (Folder::new(), file_of(&Samples::new(3, 256, 1)));
    let camera = Camera::look_at(DVec3::new(3.0, -4.0, -20.0), DVec3::ZERO, DVec3::NEG_Y, 50.0, [48, 48]).unwrap();
    crate::io::save(&folder.path().join("cameras.json"), |out| crate::io::cameras::write(&[camera], out)).unwrap();
    let source = folder.write("source.ply", source);
    let draw = |Loaded { scene, cameras, .. }: Loaded, sh_degree| {
        let options = Options { sort_key: Some(SortKey::Z), order: Order::Exact, sh_degree, ..Options::default() };
        reference::render(&scene, &cameras[0], &options).unwrap()
    };
    let transform =
        Similarity { scale: 2.5, rotate: DVec3::new(30.0, -50.0, 110.0), translate: DVec3::new(5.0, -2.0, 1.0) };
    for format in OutputFormat::ALL {
        let encoding = Encoding { niantic_frame: format == OutputFormat::Spz, ..Encoding::default() };
        let conversion = Conversion { edits: vec![Edit::SetTransform(transform)], encoding, ..Conversion::default() };
        let target = folder.path().join(format.file_name("moved"));
        conversion.run(&source, &target, &Progress::default()).unwrap();
        let (before, after) = (open(&source).unwrap(), open(&target).unwrap());
        assert!(after.up.dot(after.cameras[0].up()) > 0.9);
        let pictures = [before, after].map(|loaded| draw(loaded, Some(format.max_sh_degree())));
        let psnr = crate::Difference::between(&pictures[0], &pictures[1]).unwrap().psnr.unwrap_or(f64::MAX);
        assert!(
            psnr > if matches!(format, OutputFormat::Ply | OutputFormat::Glb) { 60.0 } else { 35.0 },
            "{format:?}: {psnr}"
        );
    }
}

#[test]
fn the_settings_survive_or_their_loss_is_named() {
    let settings = |Loaded { scene, .. }: &Loaded| (scene.flat, scene.antialiased, scene.filter, scene.background);
    for source in [
        Ply::new(0).without("scale_2").bytes(),
        Ply::new(1).after("comment antialiased 1\ncomment background_color=1,0.5,0\n", b"").bytes(),
    ] {
        for format in OutputFormat::ALL {
            let (loaded, converted) = written(&source, format, &Conversion::default()).unwrap();
            match format {
                OutputFormat::Splat => assert_warned(&converted.warnings, "records no settings"),
                _ => assert_eq!(settings(&loaded), settings(&open_bytes(&source).unwrap()), "{format:?}"),
            }
        }
    }
}

#[test]
fn our_settings_of_version_1_keep_their_meaning_in_a_sog_and_in_a_gltf() {
    let (samples, own) =
        (Samples::new(0, 3, 1), serde_json::json!({"version": 1, "settings": ["kernel_size=0.2", "Chosen up: 1 0 0"]}));
    let mut sog = super::sog::Sog::of(&samples, 2);
    sog.meta["splatscope"] = own.clone();
    let mut gltf = super::gltf::Gltf::new(&samples);
    gltf.json["extras"] = serde_json::json!({"splatscope": own});
    for loaded in [sog.bundle(), gltf.glb()].map(|file| open_bytes(file).unwrap()) {
        assert_eq!((loaded.scene.filter, loaded.up), (0.2, DVec3::X));
    }
}

#[test]
fn fewer_sh_degrees_are_written_on_request_or_with_a_warning() {
    let samples = Samples::new(4, 4, 1);
    let first =
        Conversion { encoding: Encoding { sh_degree: Some(1), ..Encoding::default() }, ..Conversion::default() };
    let (loaded, converted) = written(&file_of(&samples), OutputFormat::Ply, &first).unwrap();
    assert_eq!(
        (sh_of(&loaded, 2), converted.warnings),
        (sh_of(&open_bytes(file_of(&samples)).unwrap(), 2)[..9].into(), vec![])
    );
    let (loaded, converted) = written(&file_of(&samples), OutputFormat::Sog, &Conversion::default()).unwrap();
    assert_eq!(loaded.scene.sh_degree(), 3);
    assert_warned(&converted.warnings, "SH up to degree 3");
}

#[test]
fn an_spz_takes_niantics_precision_and_frame() {
    let source = file_of(&Samples::new(2, 200, 1));
    let niantic = Conversion {
        encoding: Encoding { sh_degree: None, niantic_sh: true, niantic_frame: true },
        ..Conversion::default()
    };
    let [(plain, large), (turned, small)] =
        [&Conversion::default(), &niantic].map(|it| written(&source, OutputFormat::Spz, it).unwrap());
    let half_turn = DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0));
    assert_eq!(
        (turned.scene.splats()[0].position, turned.up),
        (half_turn * plain.scene.splats()[0].position, DVec3::Y)
    );
    let steps = sh_of(&turned, 0).into_iter().enumerate().map(|(at, value)| value * if at < 9 { 16.0 } else { 8.0 });
    // The largest byte stands for a little less than 1.
    assert!(steps.into_iter().all(|steps| steps.fract() == 0.0 || steps == 8.0 * 127.0 / 128.0));
    assert!(small.bytes < large.bytes * 9 / 10, "{} and {}", small.bytes, large.bytes);
    assert!(written(&source, OutputFormat::Sog, &niantic).unwrap_err().to_string().contains("choices of SPZ"));
}

#[test]
fn a_format_that_cannot_hold_the_scene_says_why() {
    let source = file_of(&Samples::new(0, 20, 1));
    let with = |edit| Conversion { edits: vec![edit], ..Conversion::default() };
    let moved =
        |scale, x| with(Edit::SetTransform(Similarity { scale, translate: DVec3::X * x, ..Similarity::default() }));
    for format in [
        OutputFormat::CompressedPly,
        OutputFormat::Sog,
        OutputFormat::StreamedSog,
        OutputFormat::Glb,
        OutputFormat::Splat,
    ] {
        assert_refused(written(&source, format, &with(Edit::ShowOnly(Default::default()))), "no splat is left");
        assert_refused(written(&source, format, &moved(1.0, 6e6)), "too far from its origin");
    }
    assert_refused(written(&source, OutputFormat::Ply, &moved(1e20, 1e39)), "beyond the numbers");
}

#[test]
fn a_streamed_sog_has_regions_at_every_level() {
    let folder = Folder::new();
    let (source, target) =
        (folder.write("a.ply", file_of(&Samples::new(0, 20_000, 1))), folder.path().join("site/lod-meta.json"));
    let (replacing, progress) = (Conversion { overwrite: true, ..Conversion::default() }, &Progress::default());
    drop(replacing.read(&source, &target, progress).unwrap().write(crate::detail::regions_of, progress).unwrap());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

    replacing.run(&source, &target, progress).unwrap();
    let level =
        |level| load_with(&target, &LoadOptions { level: Some(level), cameras: None }, progress).unwrap().scene.len();
    let lens = [0, 1, 2, 3].map(level);
    assert!(lens[0] == 20_000 && lens.windows(2).all(|it| (it[0] * 2 / 5..it[0] * 2 / 3).contains(&it[1])), "{lens:?}");
    let input = crate::io::Input::find(&target, &LoadOptions::default(), progress).unwrap();
    assert_eq!(input.streamed.unwrap().regions(None, progress).unwrap().list.len(), 2);
}

#[test]
fn replacing_a_streamed_sog_removes_the_old_chunks_and_nothing_else() {
    let (folder, progress) = (Folder::new(), &Progress::default());
    let (source, target) =
        (folder.write("a.ply", file_of(&Samples::new(0, 100, 1))), folder.path().join("site/lod-meta.json"));
    let hiding_five = Conversion {
        edits: vec![Edit::Hide(std::sync::Arc::new((0..5).collect()))],
        overwrite: true,
        ..Conversion::default()
    };
    let len =
        |index: &str| load_with(&folder.path().join(index), &LoadOptions::default(), progress).unwrap().scene.len();
    let names_in = |name: &str| {
        let entries = fs::read_dir(folder.path().join(name)).unwrap();
        std::collections::BTreeSet::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()))
    };
    hiding_five.run(&source, &target, progress).unwrap();
    folder.write("site/0_0/notes.txt", "mine");
    hiding_five.run(&target, &target, progress).unwrap();
    assert_eq!((len("site"), names_in("site/0_0")), (90, ["notes.txt".to_owned()].into()));

    hiding_five.run(&target, &target, progress).unwrap();
    assert!(len("site") == 85 && !names_in("site").iter().any(|name| name.ends_with("-2")), "{:?}", names_in("site"));

    fs::copy(&target, folder.path().join("site/backup.json")).unwrap();
    hiding_five.run(&target, &target, progress).unwrap();
    assert_eq!([len("site"), len("site/backup.json")], [80, 85]);
}
