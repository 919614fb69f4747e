use std::io::Write;

use glam::{DMat3, DVec3};
use serde_json::{Value, json};

use super::*;
use crate::{Camera, Lens};

/// As it was first released. It must open for good.
const VERSION_1: &str = r#"{"version":1,"seconds":4.0,"fps":10.0,"loop":true,"even_speed":false,"size":[64,48],"lens":"fisheye","distortion":[0.1,0.0,0.0,0.0,0.0,0.0,0.0,0.0],"up":[0.0,-1.0,0.0],"keyframes":[
{"time":0.0,"eye":[0.0,0.0,-4.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]],"fov":180.0},
{"time":1.0,"eye":[4.0,0.0,0.0],"rotation":[[0.0,0.0,-1.0],[0.0,1.0,0.0],[1.0,0.0,0.0]],"fov":90.0}
]}
"#;

fn read(text: impl ToString) -> Result<CameraPath> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text.to_string()).unwrap();
    Ok(read_path(file.path())?.0)
}

fn with(mut file: Value, pointer: &str, value: Value) -> Value {
    *file.pointer_mut(pointer).unwrap() = value;
    file
}

fn nerfstudio() -> Value {
    let frame = |x| json!({"camera_to_world": [1, 0, 0, x, 0, -1, 0, 2, 0, 0, -1, 3, 0, 0, 0, 1], "fov": 90});
    json!({"render_width": 40.0, "render_height": 20, "seconds": 2, "camera_type": "perspective", "camera_path": [frame(0), frame(1), frame(5)]})
}

fn supersplat() -> Value {
    let values =
        json!({"position": [0, 0, 0, 4, 2, 0, 4, 2, 8], "target": [0, 0, 20, 4, 2, 20, 4, 2, 20], "fov": [90, 90, 90]});
    let track = json!({"name": "a", "duration": 3, "frameRate": 10, "loopMode": "none", "interpolation": "spline", "smoothness": 1, "keyframes": {"times": [0, 10, 20], "values": values}});
    json!({"version": 2, "animTracks": [track]})
}

#[test]
fn version_1_is_read_and_written_for_good() {
    let path = read(VERSION_1).unwrap();
    let Camera { position, lens, distortion, width, .. } = path.frame(10);
    assert_eq!((path.len(), position, lens, distortion.radial[0], width), (40, 4.0 * DVec3::X, Lens::Fisheye, 0.1, 64));
    assert!(path.frame(10).forward() == DVec3::NEG_X && (path.frame(10).fov() - 90.0).abs() < 1e-9);
    let file = tempfile::NamedTempFile::new().unwrap();
    save_path(file.path(), &path).unwrap();
    assert_eq!(std::fs::read_to_string(&file).unwrap(), VERSION_1);
}

#[test]
fn a_typed_path_needs_only_its_keyframes() {
    let keyframe = |z| json!({"eye": [0, 0, z], "rotation": DMat3::IDENTITY.to_cols_array_2d()});
    let path = read(json!({"version": 1, "keyframes": [keyframe(0), keyframe(1), keyframe(299)]})).unwrap();
    assert_eq!((path.len(), path.size()), (300, [1280, 720]));
    assert!((path.frame(100).position.z - 100.0).abs() < 0.01);
}

#[test]
fn nerfstudio_keeps_its_frames_and_a_pinholes_focal_length() {
    let path = read(with(nerfstudio(), "/camera_type", "Fisheye".into())).unwrap();
    let frame = path.frame(2);
    assert_eq!((path.len(), path.fps(), frame.lens, frame.width), (3, 1.5, Lens::Fisheye, 40));
    assert_eq!((frame.position, frame.world_from_camera), (DVec3::new(5.0, 2.0, 3.0), DMat3::IDENTITY));
    assert!((frame.focal.x - 10.0).abs() < 1e-9);
    assert_eq!(path.with_timing(Some(9.0), Some(6.0)).map(|it| (it.len(), it.seconds())).unwrap(), (3, 0.5));
}

#[test]
fn supersplat_follows_its_own_spline_in_each_mode() {
    let track = |key: &str, value: Value| read(with(supersplat(), &format!("/animTracks/0/{key}"), value)).unwrap();
    let plain = read(supersplat()).unwrap();
    // Half way, a Hermite curve is off its chord by an eighth of the difference of its tangents.
    for (path, frame, position) in [
        (plain.clone(), 5, [-2.25, -1.125, -0.5]),
        (plain.clone(), 25, [-4.0, -2.0, 8.0]),
        (track("smoothness", 0.into()), 5, [-2.0, -1.0, 0.0]),
        (track("interpolation", "step".into()), 19, [-4.0, -2.0, 0.0]),
        (track("loopMode", "repeat".into()), 25, [-1.75, -0.875, 4.5]),
        (track("loopMode", "pingpong".into()), 55, [-2.25, -1.125, -0.5]),
    ] {
        assert!(path.frame(frame).position.abs_diff_eq(position.into(), 1e-9), "{}", path.frame(frame).position);
        path.edited(|_| {}).frames().for_each(|frame| frame.validate().unwrap());
    }
    assert!(plain.len() == 30 && (plain.frame(0).focal.x - 640.0).abs() < 1e-9 && plain.frame(0).up() == DVec3::NEG_Y);
    let skyward = track("keyframes/values/target", json!([0, 9, 0, 4, 9, 0, 4, 9, 8]));
    skyward.frames().for_each(|frame| frame.validate().unwrap());
}

#[test]
fn a_supersplat_project_gives_its_timeline() {
    let pose = |frame, z| json!({"frame": frame, "position": [1, 0, z], "target": [1, 0, 9]});
    let document = json!({"poseSets": [{"poses": [pose(6, 2), pose(0, 0), pose(50, 7)]}], "timeline": {"frames": 12, "frameRate": 6}});
    let file = tempfile::Builder::new().suffix(".SSPROJ").tempfile().unwrap();
    let mut archive = zip::ZipWriter::new(file.as_file());
    archive.start_file("document.json", zip::write::SimpleFileOptions::default()).unwrap();
    write!(archive, "{document}").unwrap();
    archive.finish().unwrap();
    let (path, _) = read_path(file.path()).unwrap();
    assert_eq!((path.len(), path.loops(), path.frame(6).position), (12, true, DVec3::new(-1.0, 0.0, 2.0)));
}

#[test]
fn a_broken_file_names_the_place_and_the_cause() {
    let own = |pointer, value| with(serde_json::from_str(VERSION_1).unwrap(), pointer, value).to_string();
    let track = |key: &str, value| with(supersplat(), &format!("/animTracks/0/{key}"), value).to_string();
    let baked = |pointer, value| with(nerfstudio(), pointer, value).to_string();
    for (text, message) in [
        (VERSION_1[..200].into(), "cut short at line 2"),
        (VERSION_1.replace("\"fov\":90.0", "\"fob\":90.0"), "`fov`, `span` at line 3"),
        ("[]".into(), "--path cameras"),
        ("{}".into(), "not a camera path"),
        (own("/version", 2.into()), "version 2"),
        (own("/keyframes", json!([])), "this has 0"),
        (own("/keyframes/1/time", 0.into()), "keyframe 2: its time is not after"),
        (own("/keyframes/1/time", 4.into()), "keyframe 2: it leaves the loop no time"),
        (own("/keyframes/1/time", 5.into()), "keyframe 2: its time, 5, is outside"),
        (own("/keyframes/0/rotation/0/0", 2.into()), "keyframe 1: its rotation"),
        (own("/keyframes/0/eye/0", 1e300.into()), "keyframe 1: its eye"),
        (own("/lens", "pinhole".into()), "keyframe 1: its fov"),
        (own("/size/0", 0.into()), "at least 1x1"),
        (own("/fps", 0.into()), "frame rate"),
        (track("keyframes/values/fov", json!([90])), "track \"a\": its 3 times need 3 numbers in fov"),
        (track("keyframes/values/target/2", 0.into()), "keyframe 1: its position and its target"),
        (track("keyframes/times/2", 10.into()), "keyframe 3: its time"),
        (track("duration", 1e9.into()), "86400"),
        (baked("/camera_path/1/fov", 180.into()), "frame 1: it needs a fov"),
        (baked("/camera_path/2/camera_to_world/0", (-1).into()), "frame 2: its camera_to_world"),
        (baked("/camera_type", "vr180".into()), "vr180"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
