use std::path::Path;

use super::*;
use crate::io;

fn demo() -> Loaded {
    io::load(Path::new(io::DEMO), &io::Progress::default()).unwrap()
}

fn faces(camera: &Camera, point: DVec3) -> bool {
    camera.forward().abs_diff_eq((point - camera.position).normalize(), 1e-9)
}

#[test]
fn options_change_only_what_they_name_of_a_dataset_camera() {
    let (loaded, point) = (demo(), DVec3::new(-1.0, 2.0, 3.0));
    let view = |viewpoint| Viewpoint { camera: Some("orb".into()), ..viewpoint }.camera(&loaded).unwrap();
    let (orb, none) = (&loaded.cameras[1], Viewpoint::default);
    assert_eq!(&view(none()), orb);
    assert_eq!(view(Viewpoint { eye: Some(point), ..none() }), Camera { position: point, ..orb.clone() });

    let rotated = view(Viewpoint { target: Some(point), ..none() });
    assert!(faces(&rotated, point) && (rotated.position, rotated.focal) == (orb.position, orb.focal));
    let wide = view(Viewpoint { fov: Some(90.0), width: Some(64), ..none() });
    assert!((wide.focal.y - 18.0).abs() < 1e-9 && wide.world_from_camera == orb.world_from_camera);
    assert_eq!(view(Viewpoint { lens: Some(Lens::Fisheye), ..none() }), Camera { lens: Lens::Fisheye, ..orb.clone() });
}

#[test]
fn a_view_of_a_target_holds_the_subject_under_every_lens() {
    let mut scene = Scene::new(0).unwrap();
    scene.push(crate::Splat::new(DVec3::ZERO, glam::Vec3::splat(2.0), glam::Quat::IDENTITY, 1.0, glam::Vec3::ONE), &[]);
    let (subject, target) = (Extent { center: DVec3::ONE, radius: 2.0 }, Some(DVec3::ONE));
    // The subject fills the field, or the half of the sphere that lies ahead.
    for (lens, fov, expected_fov, distance) in [
        (Lens::Pinhole, None, 60.0, 4.4),
        (Lens::Fisheye, None, 60.0, 4.4),
        (Lens::Fisheye, Some(360.0), 360.0, 2.2),
        (Lens::Equirect, None, 180.0, 2.2),
    ] {
        let camera =
            Viewpoint { lens: Some(lens), fov, target, ..Viewpoint::default() }.automatic(&scene, DVec3::Y).unwrap();
        assert!(camera.lens == lens && faces(&camera, subject.center) && (camera.fov() - expected_fov).abs() < 1e-9);
        assert!((camera.position.distance(subject.center) - distance).abs() < 1e-9, "{lens}");
    }
}

#[test]
fn an_eye_alone_faces_the_subject_even_from_straight_above() {
    let loaded = demo();
    let center = loaded.scene.extent().center;
    for offset in [DVec3::X, loaded.up] {
        let viewpoint = Viewpoint { eye: Some(center + offset), ..Viewpoint::default() };
        let [camera] = &viewpoint.all_cameras(&loaded).unwrap()[..] else { panic!("one view was asked for") };
        assert!(faces(camera, center) && (camera.fov() - 60.0).abs() < 1e-9);
        assert_eq!([camera.width, camera.height], DEFAULT_SIZE);
    }
}

#[test]
fn numbered_images_are_not_mistaken_for_indices() {
    let camera = Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::Y, 60.0, [8, 8]).unwrap();
    let cameras = ["001.jpg", "002.jpg", "900"].map(|name| Camera { name: name.into(), ..camera.clone() });
    for (query, name) in [("1", "002.jpg"), ("001", "001.jpg"), ("900", "900"), ("900.png", "900")] {
        assert_eq!(cameras[find(&cameras, query).unwrap()].name, name);
    }
    assert!(find(&cameras, "3").unwrap_err().to_string().contains("0 to 2"));
    assert!(find(&cameras, "000").is_err());
}

#[test]
fn only_a_pictures_extension_is_left_off_a_name() {
    let camera = Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::Y, 60.0, [8, 8]).unwrap();
    let cameras = ["shot", "shot.009.png", "a.jpg", "a.png"].map(|name| Camera { name: name.into(), ..camera.clone() });
    let found = ["shot.009", "SHOT.009.jpg", "shot.png", "a.png", "shot.010", "a"].map(|it| find(&cameras, it).ok());
    assert_eq!(found, [Some(1), Some(1), Some(0), Some(3), None, None]);
}
