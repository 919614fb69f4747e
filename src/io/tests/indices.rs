use glam::{DVec3, Quat, Vec3};

use super::{Folder, assert_refused};
use crate::io::{read_indices, save_indices};
use crate::{IndexSet, Result, Scene, Splat};

fn read(text: &str) -> Result<IndexSet> {
    read_indices(&Folder::new().write("list", text))
}

fn row_of(xs: &[f64]) -> Scene {
    let mut scene = Scene::new(0).unwrap();
    xs.iter().for_each(|&x| scene.push(Splat::new(DVec3::X * x, Vec3::ONE, Quat::IDENTITY, 1.0, Vec3::ONE), &[]));
    scene
}

#[test]
fn indices_are_read_however_they_are_written() {
    for text in [
        "9\n3\n7\n8\n9\n",
        "3,7-9",
        "\u{feff}# floaters\r\n3, 7 # near\r\n\r\n8-9\r\n",
        "3, 7,\n8, 9",
        "3.000e+00\t7.0 8 0.9e+01",
        "Index\n3\n7\n8\n9",
        ",\"index\",cost\n0,3,0.5\n1,7,\n2,8,1\n3,9,1",
        "index  cost\n  3  10\n 7  2\n 8  1\n 9  1",
        "sep=;\nindex;cost\n3;1\n;\n7-9;2\n;\n",
        "[9, 3, 7, 8]",
        r#"{"hits": [{"index": 3}, {"index": 7}, {"index": 8}, {"index": 9}]}"#,
    ] {
        assert!(read(text).unwrap().iter().eq([3, 7, 8, 9]), "{text}");
    }
    assert!(read("0\n1").unwrap().iter().eq([0, 1]) && read(r#"{"splats": []}"#).unwrap().is_empty());
}

#[test]
fn an_invalid_list_of_indices_is_refused() {
    for (text, cause) in [
        ("", "empty"),
        ("# nothing\n\n", "lists no splats"),
        ("0\n1\n1\n0", "a mask"),
        ("[0, 0, 1]", "a mask"),
        ("3 120\n7 95\n", "a table of 2 columns"),
        ("1\n-2", "line 2"),
        ("9-7", "ascending"),
        ("1.5", "\"1.5\""),
        ("4294967296", "whole number"),
        ("0-4000000000", "limit"),
        ("{}", "no list"),
        ("# splatscope indices, version 2, rows 1, checksum 1\n0", "update"),
    ] {
        assert_refused(read(text), cause);
    }
}

#[test]
fn a_saved_list_of_version_1_applies_to_its_own_scene_alone() {
    const STORED: &str = "# splatscope indices, version 1, rows 2, checksum 2726768882\n1\n";
    let (folder, scene) = (Folder::new(), row_of(&[1.0, 2.0]));
    save_indices(&folder.path().join("list"), &[1].into_iter().collect(), &scene).unwrap();
    assert_eq!(std::fs::read_to_string(folder.path().join("list")).unwrap(), STORED);
    let list = read(STORED).unwrap();
    list.check_in(&scene).unwrap();
    assert!(list.check_in(&row_of(&[2.0, 1.0])).is_err() && list.check_in(&row_of(&[1.0, 2.0, 3.0])).is_err());
}
