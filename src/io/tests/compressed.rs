use proptest::prelude::*;

use super::samples::{HALF_STEP, Sample, Samples, Tolerance, byte, floats, seeded, smallest_three, step};
use super::{assert_refused, assert_survives_damage, open_bytes, replaced, sh_of};

/// Each chunk's ranges are wider than the last one's by this fraction, so that mixing them up shows.
const GROWTH: f32 = 0.125;

/// Older files have no ranges for colour.
pub(super) fn file(samples: &Samples, has_color_ranges: bool) -> Vec<u8> {
    let (count, chunks) = (samples.splats.len(), samples.splats.chunks(256));
    let mut fields = vec![(["x", "y", "z"], 8.0), (["scale_x", "scale_y", "scale_z"], 6.0)];
    fields.extend(has_color_ranges.then_some((["r", "g", "b"], 1.0)));
    let mut header = format!("ply\nformat binary_little_endian 1.0\nelement chunk {}\n", chunks.len());
    for (names, end) in fields.iter().flat_map(|(names, _)| [(names, "min"), (names, "max")]) {
        header.extend(names.map(|name| format!("property float {end}_{name}\n")));
    }
    header += &format!("element vertex {count}\n");
    header.extend(["position", "rotation", "scale", "color"].map(|name| format!("property uint packed_{name}\n")));
    header.extend((samples.sh_degree > 0).then(|| format!("element sh {count}\n")));
    header.extend((0..samples.sh_len()).map(|index| format!("property uchar f_rest_{index}\n")));

    let (mut file, mut vertices) = ((header + "end_header\n").into_bytes(), Vec::new());
    for (index, chunk) in chunks.enumerate() {
        let wider = 1.0 + GROWTH * index as f32;
        file.extend(fields.iter().flat_map(|&(_, bound)| floats([[-bound * wider; 3], [bound * wider; 3]].concat())));
        vertices
            .extend(chunk.iter().flat_map(|splat| words(splat, wider, has_color_ranges)).flat_map(u32::to_le_bytes));
    }
    let sh = samples.splats.iter().flat_map(Sample::sh_by_channel).map(|value| (value * 32.0 + 128.0) as u8);
    file.into_iter().chain(vertices).chain(sh).collect()
}

fn words(splat: &Sample, wider: f32, has_color_ranges: bool) -> [u32; 4] {
    let pack = |[x, y, z]: [f32; 3], bound: f32| {
        step(x, -bound, bound, 2047) << 21 | step(y, -bound, bound, 1023) << 11 | step(z, -bound, bound, 2047)
    };
    let (largest, others) = smallest_three(splat.wxyz);
    let mut color = splat.rgba();
    if has_color_ranges {
        color[..3].copy_from_slice(&splat.color.map(|channel| byte(channel, -wider, wider)));
    }
    [
        pack(splat.position, 8.0 * wider),
        others.into_iter().fold(largest, |word, value| word << 10 | step(value, -1.0, 1.0, 1023)),
        pack(splat.log_scale, 6.0 * wider),
        u32::from_be_bytes(color),
    ]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn splats_round_trip_in_old_and_new_files(samples in Samples::up_to(3), has_color_ranges: bool) {
        let widest = 1.0 + 2.0 * GROWTH;
        let within = Tolerance {
            position: 8.0 * widest / 1023.0,
            log_scale: 6.0 * widest / 1023.0,
            rotation: 0.0021,
            opacity: HALF_STEP,
            color: 2.0 * widest * HALF_STEP,
            sh: 1.0 / 64.0,
        };
        samples.assert_loaded(&open_bytes(file(&samples, has_color_ranges)).unwrap(), within);
    }
}

#[test]
fn the_outermost_sh_bytes_are_the_ends_of_the_range() {
    let mut samples = Samples::new(1, 1, 1);
    samples.splats[0].sh[..2].copy_from_slice(&[-9.0, 9.0]);
    assert_eq!(sh_of(&open_bytes(file(&samples, true)).unwrap(), 0)[..2], [-4.0, 4.0]);
}

#[test]
fn a_splat_of_zero_size_does_not_corrupt_its_chunk() {
    let mut samples = Samples::new(0, 3, 1);
    [samples.splats[0].log_scale[0], samples.splats[1].log_scale[0], samples.splats[2].log_scale[0]] = [-6.0, 0.0, 6.0];
    let mut file = file(&samples, false);
    // After the chunk's six bounds of positions comes the minimum logarithm of the first size.
    let at = file.len() - 3 * 16 - 6 * 4;
    file[at..at + 4].copy_from_slice(&f32::NEG_INFINITY.to_le_bytes());
    let logs: Vec<_> = open_bytes(file).unwrap().scene.splats().iter().map(|it| it.scale.x.ln().round()).collect();
    assert_eq!(logs, [f32::NEG_INFINITY, -7.0, 6.0]);
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    for (from, to, cause) in [
        ("chunk 2", "chunk 1", "too few"),
        ("element chunk", "element block", "no chunk element"),
        ("sh 300", "sh 299", "299 rows of sh"),
        ("vertex 300", "vertex 4000000000", "cut short"),
        ("max_scale_y", "other", "\"max_scale_y\" is missing"),
    ] {
        assert_refused(open_bytes(replaced(&file(&Samples::new(1, 300, 1), true), from, to)), cause);
    }
}

#[test]
fn damage_causes_no_panic() {
    assert_survives_damage(&file(&Samples::new(1, 3, 1), true));
}
