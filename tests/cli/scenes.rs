//! Scenes of any size and position, and their levels of detail.

use std::fs;

use image::{Rgba, RgbaImage};
use serde_json::json;

use super::{VIEW, Workspace};

#[test]
fn the_first_view_is_the_same_whatever_the_size_and_position_of_a_scene() {
    let workspace = Workspace::new();
    let picture = |unit: f64, origin: f64, options: &str| {
        let names = "x y z f_dc_0 f_dc_1 f_dc_2 opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3".split(' ');
        let properties: String = names.map(|name| format!("property double {name}\n")).collect();
        let row = |[x, y, z]: [f64; 3]| {
            let ([at_x, at_y, at_z], size) = ([x, y, z].map(|at| origin + unit * at), (0.3 * unit).ln());
            format!("{at_x} {at_y} {at_z} {x} {y} {z} 1 {size} {size} {size} 1 0 0 0\n")
        };
        let rows = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.5], [-1.0, 0.0, 1.0]].map(row).concat();
        let file = format!("ply\nformat ascii 1.0\nelement vertex 3\n{properties}end_header\n{rows}");
        fs::write(workspace.path("moved.ply"), file).unwrap();
        workspace.text(&format!("render moved.ply --size 32x24 -o color.npy{options}"));
        workspace.npy::<f32>("color.npy").1
    };
    let usual = picture(1.0, 0.0, "");
    assert!(usual.iter().any(|&value| value > 0.4));
    for (unit, origin) in [(1e-3, 0.0), (1e-6, 0.0), (1e6, 0.0), (1.0, 5e6)] {
        let error = picture(unit, origin, "").iter().zip(&usual).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(error < 1e-4, "{unit} at {origin}: {error}");
    }
    assert!(picture(1e-3, 0.0, " --near 0.01").iter().all(|&value| value == 0.0));
}

#[test]
fn every_command_loads_the_level_that_is_named() {
    let workspace = Workspace::new();
    // Each level has its splats at the origin: two red ones, or a blue one.
    for (level, count, color) in [(0, 2, [255, 0, 0, 255]), (1, 1, [0, 0, 255, 255])] {
        let folder = workspace.path(&format!("streamed/{level}"));
        fs::create_dir_all(&folder).unwrap();
        for (name, pixel) in [("zero.png", [0, 0, 0, 255]), ("quats.png", [128, 128, 128, 252]), ("sh0.png", color)] {
            RgbaImage::from_pixel(2, 1, Rgba(pixel)).save(folder.join(name)).unwrap();
        }
        let colors: Vec<f64> = (0..256).map(|byte| (f64::from(byte) / 255.0 - 0.5) / 0.282_094_8).collect();
        let meta = json!({
            "version": 2,
            "count": count,
            "means": {"mins": 0, "maxs": 0, "files": ["zero.png", "zero.png"]},
            "scales": {"codebook": vec![-1; 256], "files": ["zero.png"]},
            "quats": {"files": ["quats.png"]},
            "sh0": {"codebook": colors, "files": ["sh0.png"]},
        });
        fs::write(folder.join("meta.json"), meta.to_string()).unwrap();
    }
    let tree = json!({"lods": {"0": {"file": 1}, "1": {"file": 0}}});
    let index = json!({"filenames": ["1/meta.json", "0/meta.json"], "tree": tree});
    fs::write(workspace.path("streamed/lod-meta.json"), index.to_string()).unwrap();

    for (scene, level, splats, color) in [("streamed", 0, 2, [252, 0, 0]), ("streamed --level 1", 1, 1, [0, 0, 252])] {
        let info = workspace.json(&format!("info {scene}"));
        assert_eq!([&info["level"], &info["levels"], &info["splats"]], [level, 2, splats]);
        assert_eq!(workspace.json(&format!("convert {scene} -o level{level}.ply"))["splats"], splats);
        workspace.text(&format!("render {scene} {VIEW} -o color.png"));
        let drawn = workspace.png("color.png")[(16, 12)].0;
        assert!(drawn.iter().zip(color).all(|(got, want)| got.abs_diff(want) <= 3), "{scene}: {drawn:?}");
    }
    workspace.assert_fails("info streamed --level 2", "no level 2; choose from 0, 1");
}
