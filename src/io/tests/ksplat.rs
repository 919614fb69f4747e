use proptest::prelude::*;

use super::samples::{
    HALF_PRECISION, HALF_STEP, Sample, Samples, Tolerance, byte, floats, halves, patched, seeded, step,
};
use super::{Folder, assert_refused, assert_survives_damage, open, open_bytes};

const BUCKET_SIZE: usize = 4;
/// Any sample lies within half of this from any other.
const BLOCK_SIZE: f32 = 32.0;
const SECTION: usize = 4096;

/// The splats in one or two sections. An `sh_range` of zero stands for ±1.5.
pub(super) fn file(samples: &Samples, level: u8, sh_range: f32) -> Vec<u8> {
    let sections: Vec<_> = samples.splats.chunks(samples.splats.len().div_ceil(2).max(7)).collect();
    let mut file = patched(vec![0; 4096], 0, [0, 1, 0, 0, sections.len() as u8, 0, 0, 0, sections.len() as u8]);
    file = patched(patched(file, 20, [level]), 36, Vec::from_iter(floats([-sh_range, sh_range])));
    let mut bodies = Vec::new();
    for splats in sections {
        let (count, bucketed) = (splats.len(), if level == 0 { &[][..] } else { splats });
        let (full, rest) = (bucketed.len() / BUCKET_SIZE, bucketed.len() % BUCKET_SIZE);
        let (partial, block_size) = (usize::from(rest > 0), BLOCK_SIZE.to_bits() as usize);
        let degree = samples.sh_degree as usize;
        let words = [count, count, BUCKET_SIZE, full + partial, block_size, 12, 0, 0, full, partial, degree];
        file.extend(patched(vec![0; 1024], 0, words.map(|word| (word as u32).to_le_bytes()).concat()));

        bodies.extend((rest as u32).to_le_bytes().repeat(partial));
        bodies.extend(bucketed.chunks(BUCKET_SIZE).flat_map(|bucket| floats(bucket[0].position)));
        for bucket in splats.chunks(BUCKET_SIZE) {
            let sh_range = if sh_range == 0.0 { 1.5 } else { sh_range };
            bodies.extend(bucket.iter().flat_map(|splat| record(splat, bucket[0].position, level, sh_range)));
        }
    }
    [file, bodies].concat()
}

fn record(splat: &Sample, center: [f32; 3], level: u8, sh_range: f32) -> Vec<u8> {
    let shape = splat.log_scale.map(f32::exp).into_iter().chain(splat.wxyz);
    let (first, second) = splat.sh.split_at(splat.sh.len().min(9));
    let sh = [first, second].into_iter().flat_map(|band| (0..3).flat_map(|c| band.iter().skip(c).step_by(3).copied()));
    if level == 0 {
        return floats(splat.position).chain(floats(shape)).chain(splat.rgba()).chain(floats(sh)).collect();
    }
    let offset = |axis: usize| step(splat.position[axis] - center[axis], -BLOCK_SIZE / 2.0, BLOCK_SIZE / 2.0, 65534);
    let position = (0..3).flat_map(|axis| (offset(axis) as u16).to_le_bytes());
    let sh: Vec<u8> =
        if level == 1 { halves(sh).collect() } else { sh.map(|value| byte(value, -sh_range, sh_range)).collect() };
    position.chain(halves(shape)).chain(splat.rgba()).chain(sh).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn splats_round_trip_at_every_level(samples in Samples::up_to(2), level in 0..3u8, sh_range in 0..2u8) {
        let mut within = Tolerance { opacity: HALF_STEP, color: HALF_STEP, ..Default::default() };
        if level > 0 {
            within.position = 0.5 * BLOCK_SIZE / 65534.0;
            (within.log_scale, within.rotation) = (2.0 * HALF_PRECISION, 2.0 * HALF_PRECISION);
            within.sh = if level == 2 { 3.0 * HALF_STEP } else { 0.0 };
        }
        samples.assert_loaded(&open_bytes(file(&samples, level, sh_range.into())).unwrap(), within);
    }
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    for (at, bytes, cause) in [
        (0, &[1, 0][..], "version 1.0"),
        (20, &[3], "level 3"),
        (4, &[255; 4], "cut short"),
        (SECTION, &[9], "room for 5"),
        (SECTION + 4, &[255; 4], "cut short"),
        (SECTION + 32, &[0], "none of the buckets"),
        (SECTION + 40, &[3], "not 3"),
    ] {
        let bad = patched(file(&Samples::new(1, 5, 1), 1, 0.0), at, bytes);
        assert_refused(open(&Folder::new().write("a.ksplat", bad)), cause);
    }
}

#[test]
fn damage_causes_no_panic() {
    assert_survives_damage(&file(&Samples::new(2, 5, 1), 2, 0.0));
}
