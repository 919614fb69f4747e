use super::ply::Ply;
use super::samples::Samples;
use super::{Folder, assert_refused, assert_survives_mutation, gzip, open, open_bytes, splat, zip};
use crate::io::demo::CAMERAS;

#[test]
fn an_archived_scene_equals_the_original() {
    let (folder, ply, splat) = (Folder::new(), Ply::new(1).bytes(), splat::file(&Samples::new(0, 5, 1)));
    let junk = [("__MACOSX/a/._b.ply", vec![0; 9]), ("a/read me.txt", vec![b'a']), ("a/meta.json", b"{}".into())];
    for (name, packed, bare) in [
        ("b.ply.gz", gzip(&ply), &ply),
        ("b.ply", gzip(&ply), &ply),
        ("b.splat.gz", gzip(&splat), &splat),
        ("b.zip", zip([("b.splat", splat.clone())]), &splat),
        ("b.sog", zip([("a/b.PLY", ply.clone())].into_iter().chain(junk)), &ply),
    ] {
        let [packed, bare] =
            [folder.write(name, packed), folder.write("bare.splat", bare)].map(|it| open(&it).unwrap());
        assert_eq!((packed.scene.splats(), packed.warnings), (bare.scene.splats(), vec![]), "{name}");
    }
}

#[test]
fn an_archived_training_run_keeps_its_cameras_and_settings() {
    let loaded = open_bytes(zip([
        ("out/run/point_cloud/iteration_7/point_cloud.ply", Ply::new(0).bytes()),
        ("out/run/point_cloud/iteration_30/point_cloud.ply", Ply::new(0).with_rows(3).bytes()),
        ("out/run/cameras.json", CAMERAS.into()),
        ("out/run/cfg_args", "Namespace(white_background=True)".into()),
    ]))
    .unwrap();
    assert_eq!((loaded.scene.len(), loaded.cameras.len(), loaded.scene.background), (3, 6, [1.0; 3]));
}

#[test]
fn an_entry_is_never_unpacked_outside_the_temporary_folder() {
    let folder = Folder::new();
    let outside = folder.path().join("outside.ply");
    for name in [outside.display().to_string(), format!("{}{}", "../".repeat(12), outside.display())] {
        drop(open_bytes(zip([(name.as_str(), Ply::new(0).bytes())])));
        assert!(!outside.exists(), "{name}");
    }
}

#[test]
fn bad_archives_are_refused_with_the_cause() {
    let ply = || Ply::new(0).bytes();
    for (file, cause) in [
        (zip([("a.ply", ply()), ("b.ply", ply())]), "2 scenes"),
        (zip([("a.txt", vec![b'a']), ("b.txt", vec![b'b'])]), "holds no"),
        (zip([("a/b.ply", ply()[..40].into())]), "a/b.ply: the file is cut short"),
        (gzip(&gzip(&ply())), "holds another"),
        (gzip(&ply())[..60].into(), "cut short or damaged"),
        (gzip(&[&[b'a'; 257][..], b"ustar"].concat()), "a tar archive"),
        (zip([("a.ply", vec![1; 80 << 20])]), "more than the limit"),
    ] {
        assert_refused(open_bytes(file), cause);
    }
}

#[test]
fn damage_causes_no_panic() {
    for file in [gzip(&Ply::new(0).bytes()), zip([("a/b.ply", Ply::new(0).bytes())])] {
        assert_survives_mutation(&Folder::new(), "packed", &file);
    }
}
