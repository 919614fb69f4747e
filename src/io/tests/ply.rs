use glam::{DVec3, Vec3};
use proptest::prelude::*;

use super::samples::{Samples, Tolerance, seeded};
use super::{assert_inferred, assert_refused, assert_survives_damage, assert_warned, open_bytes, replaced, sh_of};
use crate::scene::sh_coefficients;

pub(super) const ENCODINGS: [&str; 3] = ["ascii", "binary_little_endian", "binary_big_endian"];

pub(super) fn file(samples: &Samples, encoding: &str) -> Vec<u8> {
    let header = Ply::new(samples.sh_degree).with_rows(samples.splats.len()).header();
    let mut file = header.replace("binary_little_endian", encoding).into_bytes();
    for splat in &samples.splats {
        let fixed = [&splat.position[..], &splat.dc(), &[splat.logit()], &splat.log_scale, &splat.wxyz].concat();
        let values = fixed.into_iter().chain(splat.sh_by_channel());
        match encoding {
            "ascii" => {
                file.extend((values.map(|value| value.to_string()).collect::<Vec<_>>().join(" ") + "\n").bytes())
            }
            "binary_big_endian" => file.extend(values.flat_map(f32::to_be_bytes)),
            _ => file.extend(values.flat_map(f32::to_le_bytes)),
        }
    }
    file
}

/// A file of `rows` splats that differ only in x, which counts up from 1.
#[derive(Clone)]
pub(super) struct Ply {
    /// Each property's type, name and value.
    properties: Vec<(&'static str, String, f64)>,
    rows: usize,
    big_endian: bool,
    /// Header lines before the vertex element, and the bytes of any element among them.
    preamble: (&'static str, &'static [u8]),
}

impl Ply {
    pub(super) fn new(sh_degree: u32) -> Self {
        let names = "x y z f_dc_0 f_dc_1 f_dc_2 opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3".split(' ');
        let values = [1.0, 2.0, 3.0, 1.0, 0.0, -1.0, 1.0, 0.0, -1.0, -2.0, 8.0, 2.0, 4.0, 4.0];
        let rest = (0..3 * sh_coefficients(sh_degree)).map(|index| (format!("f_rest_{index}"), index as f64));
        let properties = names.map(String::from).zip(values).chain(rest).map(|(name, value)| ("float", name, value));
        Self { properties: properties.collect(), rows: 2, big_endian: false, preamble: ("", b"") }
    }

    pub(super) fn with_rows(self, rows: usize) -> Self {
        Self { rows, ..self }
    }

    pub(super) fn after(self, header_lines: &'static str, bytes: &'static [u8]) -> Self {
        Self { preamble: (header_lines, bytes), ..self }
    }

    pub(super) fn with(mut self, scalar: &'static str, name: &str, value: f64) -> Self {
        self = self.without(name);
        self.properties.insert(0, (scalar, name.into(), value));
        self
    }

    pub(super) fn without(mut self, prefix: &str) -> Self {
        self.properties.retain(|property| !property.1.starts_with(prefix));
        self
    }

    fn header(&self) -> String {
        let (order, preamble) = (if self.big_endian { "big" } else { "little" }, self.preamble.0);
        let properties = self.properties.iter().map(|(scalar, name, _)| format!("property {scalar} {name}\n"));
        let (rows, properties) = (self.rows, properties.collect::<String>());
        format!("ply\nformat binary_{order}_endian 1.0\n{preamble}element vertex {rows}\n{properties}end_header\n")
    }

    fn body(&self) -> Vec<u8> {
        let mut body = self.preamble.1.to_vec();
        for row in 0..self.rows {
            for (scalar, name, value) in &self.properties {
                let value = if name == "x" { value + row as f64 } else { *value };
                let mut bytes = match *scalar {
                    "char" | "uchar" => (value as i64).to_le_bytes()[..1].to_vec(),
                    "short" | "uint16" => (value as i64).to_le_bytes()[..2].to_vec(),
                    "int32" | "uint" => (value as i64).to_le_bytes()[..4].to_vec(),
                    "float" => (value as f32).to_le_bytes().to_vec(),
                    _ => value.to_le_bytes().to_vec(),
                };
                if self.big_endian {
                    bytes.reverse();
                }
                body.extend(bytes);
            }
        }
        body
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
        [self.header().into_bytes(), self.body()].concat()
    }

    fn with_header_edit(&self, from: &str, to: &str) -> Vec<u8> {
        [self.header().replace(from, to).into_bytes(), self.body()].concat()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn splats_round_trip_in_every_encoding(samples in Samples::up_to(4)) {
        for encoding in ENCODINGS {
            samples.assert_loaded(&open_bytes(file(&samples, encoding)).unwrap(), Tolerance::default());
        }
    }
}

#[test]
fn fields_have_the_values_that_trainers_mean() {
    let loaded = open_bytes(Ply::new(0).bytes()).unwrap();
    let splat = loaded.scene.splats()[1];
    assert_eq!((splat.position, splat.rotation), (DVec3::new(2.0, 2.0, 3.0), [0.2, 0.4, 0.4, 0.8]));
    assert!(splat.scale.abs_diff_eq(Vec3::new(1.0, 0.367_879, 0.135_335), 1e-6));
    assert!(splat.color.abs_diff_eq(Vec3::new(0.782_095, 0.5, 0.217_905), 1e-6));
    assert!((splat.opacity - 0.731_059).abs() < 1e-6);
    assert_eq!((loaded.format.as_str(), loaded.up, loaded.warnings.len()), ("PLY", DVec3::NEG_Y, 0));
}

#[test]
fn coefficients_are_regrouped_from_channels_at_every_degree() {
    for (degree, per_channel) in [(0, 0), (1, 3), (2, 8), (3, 15), (4, 24)] {
        let mut ply = Ply::new(degree);
        // Alphabetical order puts f_rest_10 before f_rest_2.
        ply.properties.sort_by(|a, b| a.1.cmp(&b.1));
        let loaded = open_bytes(ply.bytes()).unwrap();
        let expected = (0..per_channel).flat_map(|k| [k, per_channel + k, 2 * per_channel + k].map(|v| v as f32));
        assert_eq!((loaded.scene.sh_degree(), sh_of(&loaded, 1)), (degree, expected.collect()));
    }
}

#[test]
fn every_scalar_type_is_read_in_both_byte_orders() {
    let values = [
        ("char", -100.0),
        ("uchar", 200.0),
        ("short", -30e3),
        ("uint16", 60e3),
        ("int32", -2e9),
        ("uint", 4e9),
        ("float", 0.25),
        ("double", 6_000_000.001),
    ];
    for (big_endian, (scalar, y)) in [false, true].into_iter().flat_map(|order| values.map(|value| (order, value))) {
        let ply = Ply { big_endian, ..Ply::new(0) }.with(scalar, "y", y).with("uchar", "unused", 9.0);
        assert_eq!(open_bytes(ply.bytes()).unwrap().scene.splats()[1].position, DVec3::new(2.0, y, 3.0), "{scalar}");
    }
}

#[test]
fn rows_are_read_correctly_across_blocks() {
    let loaded = open_bytes(Ply::new(0).with_rows(10_001).bytes()).unwrap();
    assert!(loaded.scene.splats().iter().map(|splat| splat.position.x).eq((1..=10_001).map(f64::from)));
}

#[test]
fn untidy_files_give_the_same_splats() {
    // The body begins with a line feed.
    let ply = Ply::new(1).with("uchar", "unused", 10.0);
    let clean = open_bytes(ply.bytes()).unwrap();
    for bytes in [
        ply.with_header_edit("\n", "\r\n"),
        ply.with_header_edit("\n", "\r"),
        ply.with_header_edit("\nproperty ", "  \n\n\tproperty   "),
        ply.with_header_edit("ply\n", "\u{feff}ply\ncomment end_header\n"),
        [b"ply\ncomment caf\xe9", &ply.bytes()[3..], b"trailing bytes"].concat(),
        ply.with_header_edit("ply\n", &format!("ply\ncomment {}\nobj_info a\n", "long ".repeat(100_000))),
        ply.with_header_edit("unused", "Intensity_(dB)"),
        ply.with_header_edit("float opacity", "float32 scalar_Opacity"),
        ply.clone().after("element extra 2\nproperty short a\n", b"1234").bytes(),
        ply.clone().after("element extra 2\nproperty list uchar uchar a\n", b"\x01a\x02bc").bytes(),
        ply.clone().with("uchar", "list", 0.0).with_header_edit("uchar list", "list uchar int list"),
        [ply.with_header_edit("end_header", "element version 3\nproperty uchar version\nend_header"), vec![1; 3]]
            .concat(),
        ply.with_header_edit("end_header", "element face 0\nproperty list uchar int vertex_indices\nend_header"),
    ] {
        assert_eq!(open_bytes(bytes).unwrap().scene.splats(), clean.scene.splats());
    }
}

#[test]
fn text_gives_the_same_splats_however_it_was_saved() {
    let samples = Samples::new(1, 3, 1);
    let text = String::from_utf8(file(&samples, "ascii")).unwrap();
    for bytes in [
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into(),
        text.replace('\n', "\r\r\n").into(),
        text.replace('\n', " \n\n  ").into(),
        text.replace(' ', "\t").into(),
        text.trim_end().into(),
        format!("\u{feff}{text}").into(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        let loaded = open_bytes(bytes).unwrap();
        samples.assert_loaded(&loaded, Tolerance::default());
        assert_eq!(loaded.warnings, [""; 0]);
    }
}

#[test]
fn bytes_may_stand_in_for_the_dc_coefficients() {
    let ply = Ply::new(0).without("f_dc").with("uchar", "red", 255.0).with("uchar", "green", 51.0);
    let loaded = open_bytes(ply.with("uchar", "blue", 0.0).bytes()).unwrap();
    assert_eq!(loaded.scene.splats()[0].color, Vec3::new(1.0, 0.2, 0.0));
}

#[test]
fn two_scales_make_a_splat_flat_and_one_makes_it_round() {
    for flat in [Ply::new(0).without("scale_2"), Ply::new(0).after("comment SplatRenderMode: 2dgs\n", b"")] {
        let loaded = open_bytes(flat.bytes()).unwrap();
        assert_eq!(loaded.scene.splats()[0].scale, Vec3::new(1.0, (-1f32).exp(), 0.0));
        assert_eq!((loaded.scene.flat, loaded.scene.filter), (true, 0.5));
        assert_inferred(&loaded, "2D Gaussians");
    }
    let round = open_bytes(Ply::new(0).without("scale_1").without("scale_2").bytes()).unwrap();
    assert_eq!((round.scene.splats()[0].scale, round.warnings.len()), (Vec3::ONE, 0));
}

#[test]
fn a_point_cloud_becomes_splats_that_just_touch() {
    let points = Ply::new(0).with_rows(9).without("scale").without("rot").without("opacity").without("f_dc");
    let colored =
        |scalar, level| ["red", "green", "blue"].iter().fold(points.clone(), |ply, c| ply.with(scalar, c, level));
    for ply in [points.clone(), colored("uchar", 204.0), colored("float", 0.8), colored("float", 204.0)] {
        let loaded = open_bytes(ply.bytes()).unwrap();
        let splat = loaded.scene.splats()[8];
        assert_eq!((splat.position.x, splat.scale, splat.opacity), (9.0, Vec3::splat(0.5), 1.0));
        assert!(splat.color.abs_diff_eq(Vec3::splat(0.8), 1e-6));
        assert_warned(&loaded.warnings, "not a trained scene");
    }
}

#[test]
fn suspicious_data_gets_a_warning() {
    for (bytes, warning) in [
        (Ply::new(0).with("float", "opacity_linear", 1.5).bytes(), "2 of 2 splats have an opacity above 1"),
        (Ply::new(0).after("comment kernel_size=-1\n", b"").bytes(), "not understood"),
        ([Ply::new(0).bytes(), vec![7; 57]].concat(), "57 bytes after the end"),
        (Ply::new(0).with_rows(5).with_header_edit("vertex 5", "vertex 2"), "has 5 rows, and its header counts 2"),
        (Ply::new(0).with_rows(0).bytes(), "no splats"),
    ] {
        assert_warned(&open_bytes(bytes).unwrap().warnings, warning);
    }
}

#[test]
fn a_comment_sets_the_up_direction() {
    for (comments, up) in [
        ("comment Vertical Axis: z\n", DVec3::Z),
        ("comment Exported from Brush\ncomment Vertical axis: z\n", DVec3::NEG_Z),
        ("comment Vertical axis: x\ncomment vertical axis: Y\n", DVec3::NEG_Y),
        ("comment Vertical axis: 0 2 0 (measured)\n", DVec3::Y),
    ] {
        assert_eq!(open_bytes(Ply::new(0).after(comments, b"").bytes()).unwrap().up, up, "{comments}");
    }
}

#[test]
fn comments_give_the_antialiasing_mode() {
    for (comments, antialiased, filter) in [
        ("comment not antialiased 1\n", false, 0.3),
        ("comment SplatRenderMode: MIP\n", true, 0.1),
        ("comment SplatRenderMode: mip\ncomment SplatRenderMode: default\n", false, 0.3),
        ("comment postshot.anti_aliasing=1\n", true, 0.3),
        ("comment antialiased 1\ncomment antialiased 0\n", false, 0.3),
        ("comment kernel_size=0.2\ncomment mip=true\n", true, 0.2),
    ] {
        let scene = open_bytes(Ply::new(0).after(comments, b"").bytes()).unwrap().scene;
        assert_eq!((scene.antialiased, scene.filter), (antialiased, filter), "{comments}");
    }
}

#[test]
fn infinite_logs_are_valid_and_nan_is_dropped_with_a_warning() {
    let open_with = |name, value| open_bytes(Ply::new(0).with("float", name, value).bytes()).unwrap();
    assert_eq!(open_with("opacity", f64::INFINITY).scene.splats()[0].opacity, 1.0);
    assert_eq!(open_with("opacity_linear", 0.25).scene.splats()[0].opacity, 0.25);
    assert_eq!(open_with("scale_1", f64::NEG_INFINITY).scene.splats()[0].scale.y, 0.0);
    assert!(open_with("z", f64::NAN).warnings[0].starts_with("2 of 2 splats were dropped"));
}

#[test]
fn nan_and_infinity_may_be_spelled_as_on_windows() {
    let header = Ply::new(0).with_rows(5).header().replace("binary_little_endian 1.0", "ascii 1");
    let row = |opacity: &str| format!("0 0 0 0 0 0 {opacity} -1 -1 -1 1 0 0 0\r\n");
    let loaded = open_bytes(header + &["-nan(ind)", "1.#INF00", "1.#QNAN", "-1.#INF", "-1.#IND"].map(row).concat());
    let scene = loaded.unwrap().scene;
    let kept: Vec<_> = scene.splats().iter().map(|splat| (splat.file_index(), splat.opacity)).collect();
    assert_eq!((kept, scene.dropped()), (vec![(1, 1.0), (3, 0.0)], 3));
}

#[test]
fn sizes_and_opacities_are_distinguished_from_logarithms_and_logits() {
    let samples = Samples::new(0, 200, 1);
    for (has_sizes, has_opacities) in [(true, false), (false, true), (true, true)] {
        let mut stored = samples.clone();
        for splat in &mut stored.splats {
            splat.log_scale = splat.log_scale.map(|log| if has_sizes { log.exp() } else { log });
            // The file gets this one's logit.
            splat.opacity = if has_opacities { 1.0 / (1.0 + (-splat.opacity).exp()) } else { splat.opacity };
        }
        // One negative outlier does not change the detection.
        stored.splats[7].log_scale[0] = -stored.splats[7].log_scale[0].abs();
        let loaded = open_bytes(file(&stored, "ascii")).unwrap();
        samples.assert_loaded(&loaded, Tolerance::default());
        assert_inferred(&loaded, if has_sizes { "sizes in place of" } else { "opacities in place of" });
    }
}

#[test]
fn large_splats_at_the_start_of_a_sorted_file_are_not_taken_for_sizes() {
    let mut samples = Samples::new(0, 6000, 1);
    samples.splats[..5000].iter_mut().for_each(|splat| splat.log_scale = [0.5; 3]);
    samples.assert_loaded(&open_bytes(file(&samples, ENCODINGS[1])).unwrap(), Tolerance::default());
}

#[test]
fn unsigned_shorts_are_half_floats() {
    let floats = Ply::new(1).with_rows(1);
    for big_endian in [false, true] {
        let mut halves = Ply { big_endian, ..floats.clone() };
        for (scalar, _, value) in &mut halves.properties {
            (*scalar, *value) = ("uint16", half::f16::from_f64(*value).to_bits().into());
        }
        let [loaded, expected] = [&halves, &floats].map(|ply| open_bytes(ply.bytes()).unwrap());
        assert_eq!((loaded.scene.splats(), sh_of(&loaded, 0)), (expected.scene.splats(), sh_of(&expected, 0)));
        assert_inferred(&loaded, "half floats");
    }
}

#[test]
fn the_3d_filter_widens_a_splat_and_preserves_its_integral() {
    let [plain, loaded] =
        [Ply::new(0), Ply::new(0).with("float", "filter_3D", 0.75)].map(|ply| open_bytes(ply.bytes()).unwrap());
    let [before, after] = [&plain, &loaded].map(|loaded| loaded.scene.splats()[0]);
    assert!(after.scale.abs_diff_eq(Vec3::new(1.25, 0.835_365, 0.762_113), 1e-6));
    let integral = |splat: crate::Splat| splat.opacity * splat.scale.element_product();
    assert!((integral(after) / integral(before) - 1.0).abs() < 1e-6);
    assert_eq!((loaded.scene.antialiased, loaded.scene.filter), (true, 0.1));
    assert_inferred(&loaded, "3D filter");
}

#[test]
fn an_embedded_camera_is_the_first_view() {
    let elements = "element extrinsic 16\nproperty float extrinsic\nelement intrinsic 9\nproperty float intrinsic\n\
                    element image_size 2\nproperty uint image_size\nend_header";
    let matrices = [0, -1, 0, 2, 1, 0, 0, -1, 0, 0, 1, 5, 0, 0, 0, 1, 80, 0, 32, 0, 90, 24, 0, 0, 1];
    let mut file = Ply::new(0).with_header_edit("end_header", elements);
    file.extend(matrices.map(|value| (value as f32).to_le_bytes()).concat());
    file.extend([64, 48].map(u32::to_le_bytes).concat());
    let loaded = open_bytes(file).unwrap();
    let camera = loaded.first_view([8, 8]).unwrap();
    assert_eq!((camera.position, camera.forward(), camera.up()), (DVec3::new(1.0, 2.0, -5.0), DVec3::Z, DVec3::NEG_X));
    assert_eq!((camera.width, camera.height, camera.focal.y, camera.principal_point.x), (64, 48, 90.0, 32.0));
    assert_inferred(&loaded, "a camera");
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let ply = || Ply::new(1);
    for (bytes, cause) in [
        (ply().with_header_edit("vertex 2", "vertex 3"), "cut short"),
        (ply().with_header_edit("vertex 2", "vertex 4000000000"), "cut short"),
        (ply().with_header_edit("vertex 2", "vertex 99999999999999999999999"), "count"),
        (ply().with_header_edit("vertex 2", "vertex -1"), "count"),
        (ply().with_header_edit("1.0", "99999999999999999999999.0"), "version"),
        (ply().with_header_edit("float y", "float x"), "(property float x): this name is declared twice"),
        (ply().with_header_edit("float y", "half \x1b[2J"), "line 5"),
        (ply().with_header_edit("float y", "float y z"), "a name of one word"),
        (ply().with_header_edit("float y", "list uchar int y"), "list"),
        (ply().with_header_edit("f_rest_8", "f_rest_9"), "\"f_rest_8\" is missing"),
        (ply().with_header_edit("end_header", "element face 1\nend_header"), "mesh"),
        (ply().with_header_edit("vertex", "point"), "no vertex"),
        (ply().with_header_edit("ply\n", &format!("ply\ncomment {}", "a".repeat(16 << 20))), "limit of 16 MiB"),
        (replaced(&file(&Samples::new(0, 2, 1), "ascii"), "end_header\n", "end_header\na"), "is not a number"),
        (replaced(&file(&Samples::new(0, 2, 1), "ascii"), "vertex 2", "vertex 3"), "cut short"),
        (ply().without("f_dc").with("float", "f_anchor_feat_0", 0.0).bytes(), "Scaffold-GS"),
        (ply().with("float", "trbf_center", 0.5).bytes(), "move in time"),
        (ply().with("float", "scale_t", 0.5).bytes(), "move in time"),
        (ply().without("f_rest_8").bytes(), "8 f_rest"),
        (ply().without("opacity").bytes(), "\"opacity\" is missing"),
    ] {
        assert_refused(open_bytes(bytes), cause);
    }
}

#[test]
fn damage_causes_no_panic() {
    assert_survives_damage(&Ply::new(1).bytes());
    // Text that is cut within its last number cannot be told from a whole file, so that one is a single digit.
    let mut samples = Samples::new(0, 2, 1);
    samples.splats[1].wxyz[3] = 0.0;
    assert_survives_damage(file(&samples, "ascii").trim_ascii_end());
}
