use glam::{DVec2, DVec3};

use super::{POSE, assert_pose, assert_refused, folder_of, read, transforms};
use crate::io::read_cameras;
use crate::{Camera, Lens, Result};

pub(super) const CAMERAS: &str = "\
# CAMERA_ID, MODEL, WIDTH, HEIGHT, PARAMS[]
7 OPENCV 200 100 80 90 101 49 0.1 0.2 0.003 0.004
2 SIMPLE_PINHOLE 64 48 50 32 24
";
/// The second is a 90° rotation about X, in a quaternion that is not of unit length.
pub(super) const IMAGES: &str = "\
# Two lines for each image
1 1 0.0 0 0 0 0 4.0 2 z.png

5 1 1 0 0 -1 3 -2 7 a photo 1 2
10.5 20.5 -1 1 2 3 4 5 6 7 8 9 10 11 12
";

/// The same model as the text.
pub(super) fn binary() -> [(&'static str, Vec<u8>); 2] {
    let floats = |values: &[f64]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let (id, count) = (|id: u32| id.to_le_bytes().to_vec(), |count: u64| count.to_le_bytes().to_vec());
    let cameras = [
        count(2),
        [id(7), id(4), count(200), count(100), floats(&[80.0, 90.0, 101.0, 49.0, 0.1, 0.2, 0.003, 0.004])].concat(),
        [id(2), id(0), count(64), count(48), floats(&[50.0, 32.0, 24.0])].concat(),
    ];
    let images = [
        count(2),
        [id(1), floats(&[1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 4.0]), id(2), b"z.png\0".into(), count(1), vec![9; 24]].concat(),
        [id(5), floats(&[1.0, 1.0, 0.0, 0.0, -1.0, 3.0, -2.0]), id(7), b"a photo 1 2\0".into(), count(2)].concat(),
        vec![0xff; 48],
    ];
    [("cameras.bin", cameras.concat()), ("images.bin", images.concat())]
}

fn text(cameras: &str, images: &str) -> Result<Vec<Camera>> {
    read(&[("cameras.txt", cameras), ("images.txt", images)])
}

fn with_lens(line: &str) -> Result<Vec<Camera>> {
    let (model, parameters) = line.split_once(' ').unwrap();
    text(&format!("1 {model} 200 100 {parameters}"), "1 1 0 0 0 0 0 0 1 a.png")
}

#[test]
fn poses_are_world_to_camera_and_images_are_sorted_by_name() {
    let cameras = text(CAMERAS, IMAGES).unwrap();
    assert_eq!((cameras[0].name.as_str(), cameras[0].width, cameras[1].width), ("a photo 1 2", 200, 64));
    assert_pose(&cameras[0], POSE);
    assert_pose(&cameras[1], [DVec3::new(0.0, 0.0, -4.0), DVec3::Z, DVec3::NEG_Y]);
    assert_eq!(read(&binary()).unwrap(), cameras);

    let folder = folder_of(&[("Cameras.TXT", CAMERAS), ("IMAGES.txt", IMAGES), ("points3D.txt", "")]);
    for part in ["Cameras.TXT", "IMAGES.txt", "points3D.txt"] {
        assert_eq!(read_cameras(&folder.path().join(part)).unwrap(), cameras);
    }
}

#[test]
fn text_may_have_any_line_endings_and_spacing() {
    for (from, to) in
        [("\n", "\r\n"), ("\n", "\r"), ("\n\n", "\n"), ("\n", " \n\n\t"), ("1 0 0", "1\t0  0"), ("# ", "\u{feff}#")]
    {
        assert_eq!(
            text(&CAMERAS.replace(from, to), &IMAGES.replace(from, to)).unwrap(),
            text(CAMERAS, IMAGES).unwrap()
        );
    }
}

#[test]
fn each_models_parameters_map_to_the_right_fields() {
    use Lens::{Fisheye, Pinhole};
    for (line, lens, fy, terms) in [
        ("SIMPLE_PINHOLE 80 99 51", Pinhole, 80, [0; 8]),
        ("PINHOLE 80 90 99 51", Pinhole, 90, [0; 8]),
        ("SIMPLE_RADIAL 80 99 51 1", Pinhole, 80, [1, 0, 0, 0, 0, 0, 0, 0]),
        ("RADIAL 80 99 51 1 2", Pinhole, 80, [1, 2, 0, 0, 0, 0, 0, 0]),
        ("OPENCV 80 90 99 51 1 2 3 4", Pinhole, 90, [1, 2, 0, 0, 3, 4, 0, 0]),
        ("OPENCV_FISHEYE 80 90 99 51 1 2 3 4", Fisheye, 90, [1, 2, 3, 4, 0, 0, 0, 0]),
        ("FULL_OPENCV 80 90 99 51 1 2 3 4 5 0 0 0", Pinhole, 90, [1, 2, 5, 0, 3, 4, 0, 0]),
        ("FOV 80 90 99 51 0", Pinhole, 90, [0; 8]),
        ("SIMPLE_RADIAL_FISHEYE 80 99 51 1", Fisheye, 80, [1, 0, 0, 0, 0, 0, 0, 0]),
        ("RADIAL_FISHEYE 80 99 51 1 2", Fisheye, 80, [1, 2, 0, 0, 0, 0, 0, 0]),
        ("THIN_PRISM_FISHEYE 80 90 99 51 1 2 3 4 5 6 7 8", Fisheye, 90, [1, 2, 5, 6, 3, 4, 7, 8]),
        ("RAD_TAN_THIN_PRISM_FISHEYE 80 90 99 51 1 2 3 4 0 0 0 0 0 0 0 0", Fisheye, 90, [1, 2, 3, 4, 0, 0, 0, 0]),
        ("SIMPLE_DIVISION 80 99 51 0", Pinhole, 80, [0; 8]),
        ("DIVISION 80 90 99 51 0", Pinhole, 90, [0; 8]),
        ("SIMPLE_FISHEYE 80 99 51", Fisheye, 80, [0; 8]),
        ("fisheye 80 90 99 51", Fisheye, 90, [0; 8]),
        ("EUCM 80 90 99 51 0 1", Pinhole, 90, [0; 8]),
    ] {
        let camera = with_lens(line).unwrap().remove(0);
        let (focal, distortion) = (DVec2::new(80.0, fy.into()), crate::Distortion::from_terms(terms.map(f64::from)));
        assert_eq!((camera.lens, camera.focal, camera.distortion), (lens, focal, distortion), "{line}");
        assert_eq!(camera.principal_point, DVec2::new(99.0, 51.0), "{line}");
    }
    assert_eq!(with_lens("EQUIRECTANGULAR 200 100").unwrap()[0].lens, Lens::Equirect);
}

/// The expected points are COLMAP's formulas, before the focal lengths and the principal point.
#[test]
fn the_rarer_models_project_a_point_as_colmap_does() {
    let point = DVec3::new(0.6, -0.3, 1.5);
    let flat = point.truncate() / point.z;
    let (r, r2) = (flat.length(), flat.length_squared());
    let distorted = |line: &str| {
        let camera = with_lens(line).unwrap().remove(0);
        let pixel = camera.project(point).unwrap();
        assert!(camera.ray(pixel).unwrap().normalize().abs_diff_eq(point.normalize(), 1e-7), "{line}");
        (pixel - camera.principal_point) / camera.focal
    };
    let tangential = |at: DVec2, p1: f64, p2: f64| {
        let (q, xy) = (at.length_squared(), 2.0 * at.x * at.y);
        DVec2::new(p1 * xy + p2 * (q + 2.0 * at.x * at.x), p2 * xy + p1 * (q + 2.0 * at.y * at.y))
    };
    let series = |terms: &[f64], x: f64| 1.0 + (1..).zip(terms).map(|(power, term)| term * x.powi(power)).sum::<f64>();
    let rational = series(&[0.1, 0.2, 0.3], r2) / series(&[0.4, -0.5, 0.6], r2);
    let radial = flat / r * r.atan() * series(&[0.1, -0.2, 0.3, -0.4, 0.5, 0.6], r.atan().powi(2));
    let q = radial.length_squared();
    let prism = DVec2::new(0.03 * q + 0.04 * q * q, 0.05 * q + 0.06 * q * q);
    let unified = 0.6 * (1.2 * point.truncate().length_squared() + point.z * point.z).sqrt() + 0.4 * point.z;
    for (line, expected) in [
        ("FULL_OPENCV 80 90 99 51 0.1 0.2 0.01 0.02 0.3 0.4 -0.5 0.6", flat * rational + tangential(flat, 0.01, 0.02)),
        ("FOV 80 90 99 51 0.9", flat * (2.0 * r * 0.45f64.tan()).atan() / (0.9 * r)),
        ("EUCM 80 90 99 51 0.6 1.2", point.truncate() / unified),
        (
            "RAD_TAN_THIN_PRISM_FISHEYE 80 90 99 51 0.1 -0.2 0.3 -0.4 0.5 0.6 0.01 0.02 0.03 0.04 0.05 0.06",
            radial + tangential(radial, 0.02, 0.01) + prism,
        ),
    ] {
        assert!(distorted(line).abs_diff_eq(expected, 1e-12), "{line}");
    }
    for (line, k) in [("DIVISION 80 90 99 51 -0.3", -0.3), ("SIMPLE_DIVISION 80 99 51 0.2", 0.2)] {
        assert!((distorted(line) / (1.0 + k * distorted(line).length_squared())).abs_diff_eq(flat, 1e-12), "{line}");
    }
}

#[test]
fn an_invalid_lens_is_refused() {
    for (line, cause) in [
        ("SIMPLE_DIVISION 80 99 51 nan", "finite"),
        ("FOV 80 90 99 51 4", "between 0 and π"),
        ("EUCM 80 90 99 51 1.5 1", "α from 0 to 1"),
        ("WIDE\u{1b} 80", "is unknown"),
    ] {
        assert_refused(with_lens(line), cause);
    }
    // No image was taken through it.
    assert!(text(&format!("{CAMERAS}9 FOV 8 8 1 1 4 4 9"), IMAGES).is_ok());
}

#[test]
fn decimal_commas_are_read() {
    let commas = |text: &str| text.replace('.', ",").replace("z,png", "z.png");
    assert_eq!(text(&commas(CAMERAS), &commas(IMAGES)).unwrap(), text(CAMERAS, IMAGES).unwrap());
}

#[test]
fn a_bad_model_names_its_file_and_the_cause() {
    for (from, to, cause) in [
        ("50 32 24", "50 32", "cameras.txt: line 3: the lens model SIMPLE_PINHOLE takes 3 parameters, not 2"),
        ("0.003", "1,000.3", "cameras.txt: line 2: \"1,000.3\" is not a number"),
        ("64 48", "64.5 48", "cameras.txt: camera 2: the width"),
        ("2 SIMPLE", "7 SIMPLE", "cameras.txt: camera 7 is listed twice"),
        ("2 z.png", "3 z.png", "z.png has camera 3, which the model lacks"),
        (" z.png", "", "images.txt: line 2: the line ends before the image's name"),
    ] {
        assert_refused(text(&CAMERAS.replace(from, to), &IMAGES.replace(from, to)), cause);
    }
    assert_refused(text(CAMERAS, "# nothing"), "images.txt: the model has no images");
    assert_refused(
        read_cameras(&folder_of(&[("cameras.txt", CAMERAS)]).path().join("cameras.txt")),
        "needs its images.txt",
    );

    let pointer = b"version https://git-lfs.github.com/spec/v1\n";
    for (file, at, bytes, cause) in [
        (0, 0, &[0xff; 8][..], "cameras.bin: the file is cut short, or a count in it is false"),
        (0, 12, &[99], "unknown lens model number 99"),
        (1, 78, &[0xff; 8], "images.bin: the file is cut short"),
        (1, 0, pointer, "images.bin: this is a Git LFS pointer"),
    ] {
        let mut files = binary();
        files[file].1[at..][..bytes.len()].copy_from_slice(bytes);
        assert_refused(read(&files), cause);
    }
}

#[test]
fn the_dataparser_transform_starts_from_the_models_own_frame() {
    let files =
        [("cameras.txt", CAMERAS), ("images.txt", IMAGES), ("dataparser_transforms.json", transforms::DATAPARSER)];
    assert_pose(&read(&files).unwrap()[0], [DVec3::new(4.0, 0.5, 1.5), DVec3::NEG_X, DVec3::Z]);
}
