use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DVec3, Vec3};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::samples::{HALF_STEP, Sample, Samples, Tolerance, byte, floats, patched, seeded};
use super::{
    Folder, assert_inferred, assert_refused, assert_survives_damage, assert_warned, open, open_bytes, sh_of, spz,
};
use crate::SortKey;

const SPZ: &str = "KHR_gaussian_splatting_compression_spz_2";
const PRIMITIVE: &str = "/meshes/0/primitives/0";
const SPLATTING: &str = "/meshes/0/primitives/0/extensions/KHR_gaussian_splatting";

/// One node with one primitive. Accessor 0 holds its positions.
pub(super) struct Gltf {
    pub(super) json: Value,
    buffer: Vec<u8>,
}

impl Gltf {
    pub(super) fn new(samples: &Samples) -> Self {
        let splatting = json!({"kernel": "ellipse", "colorSpace": "srgb_rec709_display"});
        let primitive = json!({"mode": 0, "attributes": {}, "extensions": {"KHR_gaussian_splatting": splatting}});
        let json = json!({
            "asset": {"version": "2.0"},
            "extensionsRequired": [],
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [primitive]}],
            "accessors": [],
            "bufferViews": [],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        let mut add = |name: &str, shape: &str, values: &dyn Fn(&Sample) -> Vec<f32>| {
            let elements = samples.splats.iter().map(|splat| floats(values(splat)).collect());
            gltf.set_attribute(name, json!({"type": shape, "componentType": 5126}), elements.collect());
        };
        add("POSITION", "VEC3", &|splat| splat.position.into());
        add("ROTATION", "VEC4", &|splat| splat.xyzw().into());
        add("SCALE", "VEC3", &|splat| splat.log_scale.map(f32::exp).into());
        add("OPACITY", "SCALAR", &|splat| vec![splat.opacity]);
        add("SH_DEGREE_0_COEF_0", "VEC3", &|splat| splat.dc().into());
        for (k, (l, n)) in (1..=samples.sh_degree).flat_map(|l| (0..=2 * l).map(move |n| (l, n))).enumerate() {
            add(&format!("SH_DEGREE_{l}_COEF_{n}"), "VEC3", &|splat| splat.sh[3 * k..][..3].into());
        }
        gltf
    }

    /// The elements have a stride and an offset, as interleaved ones do.
    fn set_attribute(&mut self, name: &str, mut accessor: Value, elements: Vec<Vec<u8>>) {
        let stride = elements[0].len().next_multiple_of(4) + 4;
        let view = self.add_view(elements.iter().flat_map(|element| patched(vec![0xff; stride], 4, element)).collect());
        self.json["bufferViews"][view]["byteStride"] = stride.into();
        for (key, value) in [("bufferView", view), ("byteOffset", 4), ("count", elements.len())] {
            accessor[key] = value.into();
        }
        let name = if name == "POSITION" { name.into() } else { format!("KHR_gaussian_splatting:{name}") };
        self.json["meshes"][0]["primitives"][0]["attributes"][name] = self.append("accessors", accessor).into();
    }

    fn add_view(&mut self, bytes: Vec<u8>) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        self.append("bufferViews", view)
    }

    fn append(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub(super) fn with(mut self, pointer: &str, value: Value) -> Self {
        *self.json.pointer_mut(pointer).unwrap() = value;
        self
    }

    pub(super) fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let head = [*b"glTF", word(2), word(28 + text.len() + self.buffer.len()), word(text.len()), *b"JSON"];
        [head.concat(), text, [word(self.buffer.len()), *b"BIN\0"].concat(), self.buffer.clone()].concat()
    }

    fn text(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = uri.into();
        json.to_string()
    }

    fn embedded(&self) -> String {
        self.text(&format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&self.buffer)))
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn splats_round_trip_in_every_container(samples in Samples::up_to(3)) {
        let (gltf, folder) = (Gltf::new(&samples), Folder::new());
        folder.write("data/my scene.bin", &gltf.buffer);
        let with_bom = format!("\u{feff}{}", gltf.text("data/my%20scene.bin"));
        for file in [gltf.glb(), gltf.embedded().into(), with_bom.into()] {
            let loaded = open(&folder.write("scene", file)).unwrap();
            samples.assert_loaded(&loaded, Tolerance::default());
            assert_eq!((loaded.up, loaded.scene.sort_key, loaded.warnings), (DVec3::Y, SortKey::Distance, vec![]));
        }
    }

    #[test]
    fn normalised_integers_are_scaled(samples in Samples::up_to(0)) {
        let mut gltf = Gltf::new(&samples);
        let mut set = |name, shape: &str, component: u32, bytes: fn(&Sample) -> Vec<u8>| {
            let accessor = json!({"type": shape, "componentType": component, "normalized": true});
            gltf.set_attribute(name, accessor, samples.splats.iter().map(bytes).collect());
        };
        set("ROTATION", "VEC4", 5120, |splat| splat.xyzw().map(|value| (value * 127.0).round() as i8 as u8).into());
        set("OPACITY", "SCALAR", 5121, |splat| vec![byte(splat.opacity, 0.0, 1.0)]);
        set("SCALE", "VEC3", 5123, |splat| {
            splat.log_scale.map(|log| ((log.exp() * 65535.0).round() as u16).to_le_bytes()).concat()
        });
        let within = Tolerance { rotation: 1.0 / 127.0, opacity: HALF_STEP, log_scale: 0.0031, ..Default::default() };
        samples.assert_loaded(&open_bytes(gltf.glb()).unwrap(), within);
    }
}

#[test]
fn an_integer_may_have_a_decimal_point() {
    let samples = Samples::new(0, 2, 1);
    let with_count = |count: f64| open_bytes(Gltf::new(&samples).with("/accessors/0/count", count.into()).glb());
    samples.assert_loaded(&with_count(2.0).unwrap(), Tolerance::default());
    assert_refused(with_count(1.5), "floating point `1.5`");
}

#[test]
fn a_sparse_accessor_overrides_some_elements() {
    let mut samples = Samples::new(0, 5, 1);
    let mut gltf = Gltf::new(&samples);
    let (values, indices) = (gltf.add_view(floats([1.0; 6]).collect()), gltf.add_view(vec![1, 0, 4, 0]));
    gltf.json["accessors"][0]["sparse"] = json!({
        "count": 2,
        "indices": {"bufferView": indices, "componentType": 5123},
        "values": {"bufferView": values},
    });
    (samples.splats[1].position, samples.splats[4].position) = ([1.0; 3], [1.0; 3]);
    samples.assert_loaded(&open_bytes(gltf.glb()).unwrap(), Tolerance::default());
}

#[test]
fn nodes_transform_their_splats_and_load_in_node_order() {
    let mut samples = Samples::new(1, 1, 1);
    let splat = &mut samples.splats[0];
    (splat.position, splat.wxyz, splat.log_scale) = ([1.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [0.0, -1.0, -2.0]);
    // Red grows along −X.
    splat.sh = vec![0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0];
    let nodes = json!([
        {"mesh": 0, "rotation": [0, 0, 0.5_f64.sqrt(), 0.5_f64.sqrt()], "scale": [2, 2, 2]},
        {"mesh": 0, "children": [0], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 6_000_000.25, 0, 0, 1]},
        {"mesh": 0, "name": "in no scene"},
    ]);
    let loaded = open_bytes(Gltf::new(&samples).with("/nodes", nodes).with("/scenes/0/nodes/0", 1.into()).glb());
    let loaded = loaded.unwrap();
    let [rotated, moved] = loaded.scene.splats() else { panic!("two nodes are in the scene") };
    assert_eq!(moved.position, DVec3::new(6_000_001.25, 0.0, 0.0));
    assert!(rotated.position.abs_diff_eq(DVec3::new(6_000_000.25, 2.0, 0.0), 1e-6));
    let longest = glam::Quat::from_array(rotated.rotation) * Vec3::X * rotated.scale.x;
    assert!(longest.abs().abs_diff_eq(Vec3::new(0.0, 2.0, 0.0), 1e-6));
    // It now grows along −Y.
    assert_eq!(sh_of(&loaded, 0), [0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
}

#[test]
fn negative_scales_are_read_as_logarithms() {
    let samples = Samples::new(0, 20, 1);
    let mut gltf = Gltf::new(&samples);
    let logs = samples.splats.iter().map(|splat| floats(splat.log_scale).collect()).collect();
    gltf.set_attribute("SCALE", json!({"type": "VEC3", "componentType": 5126}), logs);
    let loaded = open_bytes(gltf.glb()).unwrap();
    samples.assert_loaded(&loaded, Tolerance::default());
    assert_inferred(&loaded, "logarithms in place of sizes");
}

#[test]
fn linear_colours_stay_linear_unless_they_are_mixed_with_others() {
    let mut samples = Samples::new(0, 1, 1);
    samples.splats[0].color = [0.0, 0.214_041, 1.0];
    let linear = Gltf::new(&samples).with(&format!("{SPLATTING}/colorSpace"), "lin_rec709_display".into());
    let loaded = open_bytes(linear.glb()).unwrap();
    assert!(loaded.scene.linear && (loaded.scene.splats()[0].color.y - 0.214_041).abs() < 1e-5);
    assert_inferred(&loaded, "linear colours");

    let [first, second] = [&linear, &Gltf::new(&samples)].map(|gltf| gltf.json.pointer(PRIMITIVE).cloned());
    let mesh = json!({"attributes": {"POSITION": 0}});
    let loaded = open_bytes(linear.with("/meshes/0/primitives", json!([first, second, mesh])).glb()).unwrap();
    assert!(!loaded.scene.linear && (loaded.scene.splats()[0].color.y - 0.214_041).abs() < 1e-5);
    assert_warned(&loaded.warnings, "mixes linear and sRGB");
    assert_warned(&loaded.warnings, "1 of 3 primitives are not splats");
}

#[test]
fn indices_choose_the_points() {
    let mut samples = Samples::new(1, 5, 1);
    let with_indices = |indices: Vec<u8>| {
        let (mut gltf, count) = (Gltf::new(&samples), indices.len());
        let view = gltf.add_view(indices);
        let accessor = json!({"bufferView": view, "count": count, "type": "SCALAR", "componentType": 5121});
        gltf.json["meshes"][0]["primitives"][0]["indices"] = gltf.append("accessors", accessor).into();
        open_bytes(gltf.glb())
    };
    assert_refused(with_indices(vec![1, 5]), "its indices name point 5 of 5");
    let loaded = with_indices(vec![4, 1]).unwrap();
    samples.splats = vec![samples.splats[4].clone(), samples.splats[1].clone()];
    samples.assert_loaded(&loaded, Tolerance::default());
}

#[test]
fn an_embedded_spz_opens_under_either_name() {
    let samples = Samples::new(2, 9, 1);
    let mut gltf = Gltf::new(&Samples::new(0, 1, 2)).with("/extensionsRequired", json!([SPZ]));
    let spz = json!({"bufferView": gltf.add_view(spz::file(&samples, 3))});
    for extensions in [
        json!({"KHR_gaussian_splatting": {"extensions": {SPZ: spz}}}),
        json!({"KHR_spz_gaussian_splats_compression": spz}),
    ] {
        gltf = gltf.with(&format!("{PRIMITIVE}/extensions"), extensions);
        samples.assert_loaded(&open_bytes(gltf.glb()).unwrap(), spz::ROUNDING);
    }
    assert_survives_damage(&gltf.glb());
}

#[test]
fn a_buffer_must_be_a_file_in_the_scenes_folder() {
    let (gltf, folder) = (Gltf::new(&Samples::new(0, 2, 1)), Folder::new());
    let outside = folder.write("outside.bin", &gltf.buffer);
    folder.write("scene/short.bin", &gltf.buffer[..9]);
    for (uri, cause) in [
        ("../outside.bin", "outside the scene's folder"),
        ("%2e%2e%2foutside.bin", "outside the scene's folder"),
        ("..\\outside.bin", "outside the scene's folder"),
        (outside.to_str().unwrap(), "outside the scene's folder"),
        (&format!("file://{}", outside.display()), "none is fetched"),
        ("gone.bin", "gone.bin: the file is missing"),
        ("short.bin", "short.bin: the file is cut short"),
    ] {
        assert_refused(open(&folder.write("scene/a.gltf", gltf.text(uri))), cause);
    }
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let gltf = || Gltf::new(&Samples::new(1, 2, 1));
    for (pointer, value, cause) in [
        ("/asset/version", json!("3.0"), "glTF version 3.0"),
        (SPLATTING, json!({"extensions": {SPZ: {"bufferView": 99}}}), "its SPZ: its buffer view is missing"),
        (SPLATTING, json!({"extensions": {SPZ: {"bufferView": 0}}}), "its SPZ"),
        ("/extensionsRequired", json!(["EXT_meshopt_compression"]), "EXT_meshopt_compression"),
        (&format!("{SPLATTING}/kernel"), json!("cone\u{1b}[2J"), "kernel \"cone"),
        (&format!("{PRIMITIVE}/extensions"), json!({}), "no splats"),
        (&format!("{PRIMITIVE}/attributes"), json!({"POSITION": 0}), "ROTATION is missing"),
        (&format!("{PRIMITIVE}/attributes/POSITION"), json!(99), "accessor is missing"),
        ("/nodes/0", json!({"children": [0]}), "is its own"),
        ("/accessors/0/count", json!(4_000_000_000_u32), "too short"),
        ("/accessors/1/count", json!(1), "POSITION has 2"),
        ("/accessors/1/type", json!("VEC3"), "needs 4"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "too short"),
    ] {
        assert_refused(open_bytes(gltf().with(pointer, value).glb()), cause);
    }
    assert_refused(open_bytes(patched(gltf().glb(), 4, [1])), "GLB version 1");
}

#[test]
fn damage_causes_no_panic() {
    let gltf = Gltf::new(&Samples::new(0, 2, 1));
    assert_survives_damage(&gltf.glb());
    assert_survives_damage(gltf.embedded().as_bytes());
}
