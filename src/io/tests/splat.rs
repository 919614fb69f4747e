use proptest::prelude::*;

use super::samples::{HALF_STEP, Sample, Samples, Tolerance, floats, patched, seeded};
use super::{Folder, assert_refused, assert_survives_mutation, open, open_bytes};

pub(super) fn file(samples: &Samples) -> Vec<u8> {
    let record = |splat: &Sample| {
        let rotation = splat.wxyz.map(|value| (value * 128.0 + 128.0).round() as u8);
        floats(splat.position).chain(floats(splat.log_scale.map(f32::exp))).chain(splat.rgba()).chain(rotation)
    };
    samples.splats.iter().flat_map(record).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn splats_round_trip_within_rounding_error(samples in Samples::up_to(0)) {
        let within = Tolerance { rotation: 1.0 / 128.0, opacity: HALF_STEP, color: HALF_STEP, ..Default::default() };
        samples.assert_loaded(&open_bytes(file(&samples)).unwrap(), within);
    }

    #[test]
    fn truncation_within_a_splat_is_refused(length in 1..160usize) {
        let opened = open(&Folder::new().write("a.SPLAT", &file(&Samples::new(0, 5, 1))[..length]));
        match length % 32 {
            0 => assert_eq!(opened.unwrap().scene.splats().len(), length / 32),
            _ => assert_refused(opened, ""),
        }
    }
}

#[test]
fn a_file_may_begin_like_another_format_or_with_a_bad_splat() {
    for start in [&b"{"[..], b"[", b"<", b"\x1f\x8b\x08", b"PK\x03\x04", b"RIFF", b"\xff\xd8\xff\xe0"] {
        let loaded = open_bytes(patched(file(&Samples::new(0, 40, 1)), 0, start)).unwrap();
        assert_eq!((loaded.format.as_str(), loaded.scene.splats().len()), (".splat", 40));
    }
    let with_nan = patched(file(&Samples::new(0, 40, 1)), 0, f32::NAN.to_le_bytes());
    assert_eq!(open(&Folder::new().write("a.splat", with_nan)).unwrap().scene.splats()[0].file_index(), 1);
}

#[test]
fn other_data_with_the_splat_extension_is_refused() {
    let mut noise = vec![0; 3200];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    assert_refused(open(&Folder::new().write("a.splat", noise)), "not a .splat");
    assert_refused(open(&Folder::new().write("a.splat", "404: Not Found, and 32 bytes now")), "not a splat scene");
    assert_refused(open(&Folder::new().write("a.splat", &file(&Samples::new(0, 2, 1))[..50])), "cut short");
}

#[test]
fn damage_causes_no_panic() {
    assert_survives_mutation(&Folder::new(), "a.splat", &file(&Samples::new(0, 3, 1)));
}
