use serde_json::json;

use super::ply::{self, Ply};
use super::samples::Samples;
use super::{Folder, open, open_bytes};

#[test]
fn the_report_gives_each_fact_with_its_source() {
    let ply = Ply::new(1).with("float", "label", 0.0).after("comment antialiased 1\ncomment Vertical axis: z\n", b"");
    let mut loaded = open(&Folder::new().write("a.ply", ply.bytes())).unwrap();
    let json = serde_json::to_value(loaded.report()).unwrap();
    for (key, value) in [
        ("format", json!("PLY")),
        ("splats", json!(2)),
        ("dropped", json!(0)),
        ("sh_degree", json!(1)),
        ("antialiased", json!(true)),
        ("filter", json!(0.3)),
        ("bounds", json!({"min": [1.0, 2.0, 3.0], "max": [2.0, 2.0, 3.0]})),
        ("memory_bytes", json!(2 * (size_of::<crate::Splat>() + 18))),
        ("warnings", json!([])),
    ] {
        assert_eq!(json[key], value, "{key}");
    }
    let rows = loaded.report().rows();
    for (label, value) in [
        ("format", "PLY (binary, little-endian)"),
        ("antialiased", "yes (from the comment \"antialiased 1\")"),
        ("up", "+Z (from the comment \"Vertical axis\")"),
        ("bounds", "1,2,3 to 2,2,3"),
        ("not used", "label"),
    ] {
        assert!(rows.contains(&(label, value.into())), "{label} in {rows:?}");
    }
    loaded.up = -loaded.up;
    assert!(loaded.report().rows().contains(&("up", "-Z (from your choice)".into())));
}

#[test]
fn dropped_rows_are_counted_by_cause_and_the_rest_keep_their_indices() {
    let mut samples = Samples::new(0, 6, 1);
    samples.splats[0].color[1] = f32::NAN;
    samples.splats[2].position[0] = f32::NEG_INFINITY;
    samples.splats[3].log_scale[2] = f32::INFINITY;
    samples.splats[4].wxyz = [0.0; 4];
    for encoding in ply::ENCODINGS {
        let loaded = open_bytes(ply::file(&samples, encoding)).unwrap();
        assert!(loaded.scene.splats().iter().map(|splat| splat.file_index()).eq([1, 5]));
        let json = serde_json::to_value(loaded.report()).unwrap();
        assert_eq!(json["dropped_by_cause"], json!({"nan": 1, "infinite": 2, "zero_rotation": 1}));
    }
}

#[test]
fn text_from_a_file_cannot_inject_terminal_escapes() {
    let ply = Ply::new(0).with("float", "a\x1b[2J", 0.0).after("comment kernel_size=\x1b[2J\u{9b}\u{202e}\n", b"");
    let loaded = open_bytes(ply.bytes()).unwrap();
    let shown: String = loaded.report().rows().into_iter().map(|row| row.1).chain(loaded.warnings).collect();
    assert!(shown.contains("kernel_size=") && !shown.contains(['\x1b', '\u{9b}', '\u{202e}']), "{shown:?}");
}
