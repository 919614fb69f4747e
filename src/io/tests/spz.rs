use glam::DVec3;
use proptest::prelude::*;

use super::samples::{HALF_STEP, Sample, Samples, Tolerance, byte, halves, patched, seeded, smallest_three};
use super::{assert_refused, assert_survives_damage, assert_warned, gzip, open_bytes};

/// Of versions 3 and 4.
pub(super) const ROUNDING: Tolerance = Tolerance {
    position: 0.5 / 4096.0,
    log_scale: 1.0 / 32.0,
    rotation: 0.0021,
    opacity: HALF_STEP,
    color: HALF_STEP * 0.2821 / 0.15,
    sh: 1.0 / 256.0,
};

/// The file without the gzip that versions below 4 have around them. `extra` goes where extension records do.
fn content(samples: &Samples, version: u8, flags: u8, extra: &[u8]) -> Vec<u8> {
    let splats: Vec<_> = samples.splats.iter().map(|splat| fields(splat, version)).collect();
    let arrays = (0..6).map(|field| splats.iter().flat_map(|fields| fields[field].clone()).collect::<Vec<_>>());
    let arrays: Vec<_> = arrays.filter(|array| !array.is_empty()).collect();
    let streams = if version < 4 { 0 } else { arrays.len() as u8 };
    let settings = [samples.sh_degree as u8, 12, flags, streams];
    let header = [*b"NGSP", [version, 0, 0, 0], (splats.len() as u32).to_le_bytes(), settings].concat();
    if version < 4 {
        return [&header, &arrays.concat(), extra].concat();
    }
    let packed: Vec<_> = arrays.iter().map(|array| zstd::encode_all(&array[..], 1).unwrap()).collect();
    let sizes = packed.iter().zip(&arrays).flat_map(|(packed, array)| [packed.len(), array.len()]);
    let table: Vec<u8> = sizes.flat_map(|size| (size as u64).to_le_bytes()).collect();
    [&header[..], &(32 + extra.len() as u128).to_le_bytes(), extra, &table, &packed.concat()].concat()
}

fn fields(splat: &Sample, version: u8) -> [Vec<u8>; 6] {
    let fixed = |value: f32| ((value * 4096.0).round() as i32).to_le_bytes().into_iter().take(3);
    let position = match version {
        1 => halves(splat.position).collect(),
        _ => splat.position.into_iter().flat_map(fixed).collect(),
    };
    let (largest, others) = smallest_three(splat.xyzw());
    let field = |value: f32| u32::from(value < 0.0) * 512 + (value.abs() * 511.0).round() as u32;
    let rotation = match version {
        1 | 2 => splat.wxyz[1..].iter().map(|value| byte(value * splat.wxyz[0].signum(), -1.0, 1.0)).collect(),
        _ => others.into_iter().fold(largest, |word, value| word << 10 | field(value)).to_le_bytes().into(),
    };
    [
        position,
        vec![byte(splat.opacity, 0.0, 1.0)],
        splat.dc().map(|dc| byte(dc * 0.15, -0.5, 0.5)).into(),
        splat.log_scale.map(|log| ((log + 10.0) * 16.0).round() as u8).into(),
        rotation,
        splat.sh.iter().map(|value| (value * 128.0 + 128.0).round() as u8).collect(),
    ]
}

pub(super) fn file(samples: &Samples, version: u8) -> Vec<u8> {
    let content = content(samples, version, 0, &[]);
    if version < 4 { gzip(&content) } else { content }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn splats_round_trip_in_every_version(samples in Samples::up_to(4), version in 1..=4u8, is_bare: bool) {
        let bytes = if is_bare { content(&samples, version, 0, &[]) } else { file(&samples, version) };
        let loaded = open_bytes(bytes).unwrap();
        let position = if version == 1 { 1.0 / 512.0 } else { ROUNDING.position };
        // Before version 3, w comes from a square root, which magnifies the others' rounding where it is small.
        let rotation = if version < 3 { 0.12 } else { ROUNDING.rotation };
        samples.assert_loaded(&loaded, Tolerance { position, rotation, ..ROUNDING });
        assert_eq!((loaded.format, loaded.up, loaded.warnings), (format!("SPZ {version}"), DVec3::NEG_Y, vec![]));
    }
}

#[test]
fn the_flag_sets_antialiasing_and_a_record_sets_the_up_direction() {
    let open_in = |version, frame: u32| {
        let records = [0x1234_5678, 4, 1, 0xadbe_0003, 4, frame].map(u32::to_le_bytes).concat();
        open_bytes(content(&Samples::new(0, 2, 1), version, 0x03, &records)).unwrap()
    };
    for version in [2, 4] {
        for (frame, up) in [(0, DVec3::NEG_Y), (4, DVec3::Y), (6, DVec3::NEG_Y), (7, DVec3::Y), (12, DVec3::Z)] {
            let loaded = open_in(version, frame);
            assert_eq!((loaded.up, loaded.scene.antialiased, loaded.warnings), (up, true, vec![]), "{frame}");
        }
        let [plain, mirrored] = [7, 8].map(|frame| open_in(version, frame).scene.splats()[0].position);
        assert_eq!(mirrored, plain * DVec3::new(-1.0, 1.0, 1.0));
        assert_warned(&open_in(version, 17).warnings, "number 17, is unknown");
    }
}

#[test]
fn only_the_leaves_of_a_tree_are_drawn() {
    let mut samples = Samples::new(0, 3, 1);
    samples.splats[2].opacity = 0.2;
    let (children, first_children) = ([2, 0, 0, 0, 0, 0], [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    let loaded = open_bytes(content(&samples, 3, 0x80, &[&children[..], &first_children].concat())).unwrap();
    let [first, second] = loaded.scene.splats() else { panic!("there are two leaves") };
    assert_eq!((first.file_index(), second.file_index(), second.opacity), (1, 2, 0.4));
}

#[test]
fn bytes_after_the_end_change_nothing() {
    for version in [3, 4] {
        let file = file(&Samples::new(1, 5, 1), version);
        let [clean, padded] = [&b""[..], b"\0\0\r\n"].map(|tail| open_bytes([&file, tail].concat()).unwrap());
        assert_eq!(padded.scene.splats(), clean.scene.splats());
    }
}

#[test]
fn a_large_truncated_file_is_detected_by_its_gzip_trailer() {
    const COUNT: u32 = 750_000;
    let header = [*b"NGSP", [3, 0, 0, 0], COUNT.to_le_bytes(), [4, 12, 0x02, 0]].concat();
    let whole = |extra: usize| gzip(&[&header[..], &vec![128; 92 * COUNT as usize], &vec![0; extra]].concat());
    let with_a_record = whole(8);
    for file in [[&with_a_record[..], b"\0\0\r\n"].concat(), whole(8000)] {
        assert_eq!(open_bytes(file).unwrap().scene.splats().len(), COUNT as usize);
    }
    for length in [with_a_record.len() / 2, with_a_record.len() - 4] {
        assert_refused(open_bytes(&with_a_record[..length]), "cut short, or its count of splats is false");
    }
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let bad = |version, at, bytes: &[u8]| patched(content(&Samples::new(1, 5, 1), version, 0, &[]), at, bytes);
    for (file, cause) in [
        (gzip(&bad(3, 4, &[5])), "SPZ version 5"),
        (gzip(&bad(3, 8, &[6])), "cut short"),
        (gzip(&bad(3, 8, &[255; 4])), "over the limit"),
        (gzip(&bad(3, 12, &[5])), "not 5"),
        (gzip(&bad(3, 13, &[64])), "64 fractional bits"),
        (gzip(&content(&Samples::new(0, 1, 1), 3, 0, &vec![0; 17 << 20])), "unpacks to more than the limit"),
        (bad(4, 8, &[6]), "the count is false"),
        (bad(4, 15, &[5]), "lacks a stream"),
        (bad(4, 16, &[0]), "cannot begin"),
        (bad(4, 32, &[255; 8]), "cut short"),
    ] {
        assert_refused(open_bytes(file), cause);
    }
}

#[test]
fn damage_causes_no_panic() {
    let samples = Samples::new(1, 3, 1);
    assert_survives_damage(&file(&samples, 3));
    for version in 1..=4 {
        assert_survives_damage(&content(&samples, version, 0, &[]));
    }
}
