use glam::{DVec3, Vec3};

use super::{assert_refused, assert_survives_damage, open_bytes, sh_of};
use crate::io::encodings::sh_coefficients;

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

    fn with(mut self, scalar: &'static str, name: &str, value: f64) -> Self {
        self = self.without(name);
        self.properties.insert(0, (scalar, name.into(), value));
        self
    }

    fn without(mut self, prefix: &str) -> Self {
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
fn rows_stay_whole_across_blocks() {
    let loaded = open_bytes(Ply { rows: 10_001, ..Ply::new(0) }.bytes()).unwrap();
    assert!(loaded.scene.splats().iter().map(|splat| splat.position.x).eq((1..=10_001).map(f64::from)));
}

#[test]
fn untidy_files_give_the_same_splats() {
    // The body begins with a line feed.
    let ply = Ply::new(1).with("uchar", "unused", 10.0);
    let clean = open_bytes(ply.bytes()).unwrap();
    for bytes in [
        ply.with_header_edit("\n", "\r\n"),
        ply.with_header_edit("\nproperty ", "  \n\n\tproperty   "),
        ply.with_header_edit("ply\n", "\u{feff}ply\ncomment end_header\n"),
        [b"ply\ncomment caf\xe9", &ply.bytes()[3..], b"trailing bytes"].concat(),
        Ply { preamble: ("element extra 2\nproperty short a\n", b"1234"), ..ply.clone() }.bytes(),
        ply.with_header_edit("end_header", "element face 0\nproperty list uchar int vertex_indices\nend_header"),
    ] {
        assert_eq!(open_bytes(bytes).unwrap().scene.splats(), clean.scene.splats());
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
        let scene = open_bytes(Ply { preamble: (comments, b""), ..Ply::new(0) }.bytes()).unwrap().scene;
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
        (ply().with_header_edit("float y", "list uchar int y"), "list"),
        (ply().with_header_edit("f_rest_8", "f_rest_9"), "\"f_rest_8\" is missing"),
        (ply().with_header_edit("end_header", "element face 1\nend_header"), "mesh"),
        (ply().with_header_edit("vertex", "point"), "no vertex"),
        (ply().without("f_rest_8").bytes(), "8 f_rest"),
        (ply().without("opacity").bytes(), "\"opacity\" is missing"),
    ] {
        assert_refused(open_bytes(bytes), cause);
    }
}

#[test]
fn damage_causes_no_panic() {
    assert_survives_damage(&Ply::new(1).bytes());
}
