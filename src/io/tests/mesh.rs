use glam::DVec3;

use super::{Folder, assert_refused, assert_survives_damage, open, open_bytes};
use crate::Triangle;

const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 1.5, 0.0], [0.0, 1.5, 0.0]];
const VERTICES: &str = "0 0 0\n2 0 0\n2 1.5 0\n0 1.5 0\n";
const XYZ: &str = "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n";
const INDICES: &str = "property list uchar int vertex_indices\n";
const ORANGE: [f32; 4] = [1.0, 0.2, 0.0, 1.0];

fn triangle(corners: [usize; 3], color: [f32; 4], face: u32) -> Triangle {
    Triangle::new(corners.map(|corner| CORNERS[corner].map(f64::from).into()), [color; 3], face)
}

fn triangles(file: impl AsRef<[u8]>) -> Vec<Triangle> {
    open_bytes(file).unwrap().scene.triangles().to_vec()
}

fn ascii_ply(faces: &str) -> String {
    format!("ply\nformat ascii 1.0\n{XYZ}element face 1\n{INDICES}end_header\n{VERTICES}{faces}\n")
}

/// One orange quadrilateral. Its face comes first, and an element of another kind last.
fn binary_ply(endian: &str) -> Vec<u8> {
    let word = |bits: u32| if endian == "big" { bits.to_be_bytes() } else { bits.to_le_bytes() };
    let colors = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
    let extra = "element note 1\nproperty list uchar uchar text\n";
    let header =
        format!("ply\nformat binary_{endian}_endian 1.0\nelement face 1\n{INDICES}{XYZ}{colors}{extra}end_header\n");
    let face = [4].into_iter().chain((0..4).flat_map(word));
    let vertices = CORNERS.iter().flat_map(|corner| corner.iter().flat_map(|x| word(x.to_bits())).chain([255, 51, 0]));
    header.bytes().chain(face).chain(vertices).chain([2, b'h', b'i']).collect()
}

#[test]
fn every_encoding_of_a_quadrilateral_gives_the_same_fan() {
    let floats = "property float red\nproperty float green\nproperty float blue\nend_header";
    let off = format!("OFF\n4 1 0\n{VERTICES}4 0 1 2 3 255 51 0\n");
    for file in [
        binary_ply("little"),
        binary_ply("big"),
        ascii_ply("\n4 0 1 2 3 1 0.2 0")
            .replace("end_header", floats)
            .replace("indices", "index")
            .replace('\n', "\r\n")
            .into(),
        format!("\u{feff}# a note\n\n{}", off.replace('\n', " # more\r\n")).into(),
        off.replace("OFF\n", "OFF").into(),
        off.replace('\n', "\r").into(),
        off.replace("255 51 0", "1 0.2 0").into(),
        off.replace("255 51 0", "255 51 0 1.0").into(),
        format!("COFF 4 1\n{}4 0 1 2 3", VERTICES.replace('\n', " 255 51 0 255\n")).into(),
        off.replace(VERTICES, &VERTICES.replace('\n', " 0 0 255\n")).into(),
    ] {
        let expected = [triangle([0, 1, 2], ORANGE, 0), triangle([0, 2, 3], ORANGE, 0)];
        assert_eq!(triangles(&file), expected, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn each_corner_keeps_its_own_colour_and_opacity() {
    let alpha = "property uchar alpha\nproperty uchar blue\nproperty uchar green\nproperty uchar red\nelement face";
    let file = ascii_ply("3 2 1 0").replace("element face", alpha);
    let file = file.replace(VERTICES, "0 0 0 51 0 0 255\n2 0 0 102 0 255 0\n2 1.5 0 255 255 0 0\n0 1.5 0 0 0 0 0\n");
    assert_eq!(triangles(file)[0].colors, [[0.0, 0.0, 1.0, 1.0], [0.0, 1.0, 0.0, 0.4], [1.0, 0.0, 0.0, 0.2]]);
}

#[test]
fn faces_without_colour_are_shaded_by_their_normal_and_keep_their_file_indices() {
    let faces = "3 0 1 2\n2 0 1\n3 0 1 5\n3 2 1 0\n3 0 1 4\n";
    let loaded = open_bytes(format!("OFF\n6 5 0\n{VERTICES}0 0 1\nnan 0 0\n{faces}")).unwrap();
    let [front, back, floor] = loaded.scene.triangles() else { panic!("three can be drawn") };
    assert_eq!([front, back, floor].map(|triangle| triangle.file_index), [0, 3, 4]);
    let [grey, _, _, _] = front.colors[0];
    assert_eq!([front.colors, back.colors], [[[grey, grey, grey, 1.0]; 3]; 2]);
    assert!(floor.colors[0][0] > grey + 0.1);
    assert!(loaded.warnings[0].starts_with("1 of 4 triangles") && loaded.up == DVec3::Y);
}

#[test]
fn bad_meshes_are_refused_with_the_cause() {
    let off = |faces| format!("OFF\n4 1 0\n{VERTICES}{faces}");
    for (file, cause) in [
        (off("3 0 1 4"), "face 0 names the missing vertex 4; there are 4 vertices"),
        (off("3 0 1 -1"), "missing vertex -1"),
        (off("3 0 1 1.5"), "whole number"),
        (off("3 0 1"), "line 7, a face: it needs 3 indices"),
        (off("3 0 1 2 7"), "3 or 4 values"),
        (off("3 0 1 2 256 0 0"), "out of range"),
        (off("3 0 1 2 1.5 0 0"), "out of range"),
        (off(""), "cut short"),
        (off("3 0 1 2\n3 0 2 3"), "line 8 is beyond"),
        (off("3 0 1 2").replace("1.5", "1,5"), "line 5, a vertex: \"1,5\" is not a number"),
        (off("3 0 1 2").replace("4 1 0", "4000000000 4000000000 0"), "line 7"),
        (off("3 0 1 2").replace("4 1 0", "four"), "counts"),
        (off("3 0 1 2").replace("OFF", "NOFF"), "only OFF and COFF"),
        (ascii_ply("3 0 1 9"), "missing vertex 9"),
        (ascii_ply("3 0 1"), "face 0 of 1: its line is cut short"),
        (ascii_ply("3 0 1 2 3"), "more values"),
        (ascii_ply("3 0 1 2\n3 0 2 3"), "more lines"),
        (ascii_ply("-3 0 1 2"), "list cannot"),
        (ascii_ply("3 0 1 2").replace("face 1", "face 4000000000000"), "cut short"),
        (ascii_ply("3 0 1 2").replace("vertex_indices", "corners"), "vertex_indices"),
        (ascii_ply("3 0 1 2").replace("float z", "float red"), "\"z\" is missing"),
    ] {
        assert_refused(open_bytes(file), cause);
    }
}

#[test]
fn damage_causes_no_panic() {
    assert_survives_damage(&binary_ply("little"));
    assert_survives_damage(format!("OFF\n4 1 0\n{VERTICES}3 0 1 2").as_bytes());
    assert_refused(open(&Folder::new().write("notes.off", "# only a note")), "cut short");
}
