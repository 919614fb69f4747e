//! Turns the camera options, in any combination, into cameras.

use std::path::Path;

use glam::DVec3;

use super::args::Viewpoint;
use crate::error::require;
use crate::io::{self, Loaded};
use crate::{Camera, Error, Extent, Lens, Result};

const DEFAULT_SIZE: [u32; 2] = [1280, 720];
/// What `--camera` takes for every camera.
const ALL: &str = "all";

impl Viewpoint {
    /// Reads `--cameras`, if it was given.
    pub(super) fn read_cameras(&self) -> Result<Option<Vec<Camera>>> {
        self.cameras.as_deref().map(io::read_cameras).transpose()
    }

    /// Puts the cameras of `--cameras` and the direction of `--up` in place of the scene's own.
    pub(super) fn apply(&self, cameras: Option<Vec<Camera>>, loaded: &mut Loaded) {
        if let Some(cameras) = cameras {
            loaded.set_cameras(cameras);
        }
        loaded.up = self.up.unwrap_or(loaded.up);
    }

    pub(super) fn wants_all(&self) -> bool {
        self.camera.as_deref() == Some(ALL)
    }

    /// The one view that the options ask for, or the first of all.
    pub(super) fn camera(&self, loaded: &Loaded) -> Result<Camera> {
        let dataset_camera = match &self.camera {
            Some(wanted) => Some(find(&loaded.cameras, if self.wants_all() { "0" } else { wanted })?),
            // An eye of its own makes a new camera, which owes nothing to the dataset's first.
            None => loaded.cameras.first().filter(|_| self.eye.is_none()),
        };
        match dataset_camera {
            Some(camera) => self.adjust(camera, loaded.up),
            None => self.automatic(loaded.scene.extent(), loaded.up),
        }
    }

    /// The one view that the options ask for, unless they ask for all.
    pub(super) fn cameras(&self, loaded: &Loaded) -> Result<Vec<Camera>> {
        if self.wants_all() { self.all_cameras(loaded) } else { Ok(vec![self.camera(loaded)?]) }
    }

    /// Every dataset camera, unless the options ask for one view.
    pub(super) fn all_cameras(&self, loaded: &Loaded) -> Result<Vec<Camera>> {
        if loaded.cameras.is_empty() || (!self.wants_all() && (self.camera.is_some() || self.eye.is_some())) {
            return Ok(vec![self.camera(loaded)?]);
        }
        loaded.cameras.iter().map(|camera| self.adjust(camera, loaded.up)).collect()
    }

    /// The size that the options give a picture with no dataset camera, if they give one.
    pub(super) fn chosen_size(&self) -> Option<[u32; 2]> {
        let aspect = f64::from(DEFAULT_SIZE[1]) / f64::from(DEFAULT_SIZE[0]);
        self.size.or(self.width.map(|width| [width, (f64::from(width) * aspect).round() as u32]))
    }

    fn automatic(&self, subject: Extent, up: DVec3) -> Result<Camera> {
        let (fov, size) = (Camera::DEFAULT_FOV, self.chosen_size().unwrap_or(DEFAULT_SIZE));
        let subject = Extent { center: self.target.unwrap_or(subject.center), ..subject };
        let pinhole = match self.eye {
            Some(eye) => Camera::look_at(eye, subject.center, self.up_facing(subject.center - eye, up), fov, size)?,
            None => Camera::framing(subject, up, fov, size)?,
        };
        let camera = pinhole.with_lens(self.lens.unwrap_or_default());
        let fov = self.fov.or((camera.lens != Lens::Equirect).then_some(fov));
        let camera = fov.map_or(Ok(camera.clone()), |fov| camera.with_fov(fov))?;
        Ok(if self.eye.is_some() { camera } else { camera.taking_in(subject) })
    }

    /// A dataset camera, with only those things changed that the options name.
    fn adjust(&self, camera: &Camera, up: DVec3) -> Result<Camera> {
        let mut camera = match (self.size, self.width) {
            (Some(size), _) => camera.with_size(size),
            (None, Some(width)) => camera.with_width(width),
            (None, None) => camera.clone(),
        };
        camera.position = self.eye.unwrap_or(camera.position);
        let size = [camera.width, camera.height];
        if self.target.is_some() || self.up.is_some() {
            let forward = self.target.map_or(camera.forward(), |target| target - camera.position);
            let turned = Camera::look_at(DVec3::ZERO, forward, self.up_facing(forward, up), Camera::DEFAULT_FOV, size)?;
            camera.world_from_camera = turned.world_from_camera;
        }
        camera = camera.with_lens(self.lens.unwrap_or(camera.lens));
        if let Some(fov) = self.fov {
            camera = camera.with_fov(fov)?;
        }
        camera.validate()?;
        Ok(camera)
    }

    /// The scene's up cannot orient a view straight up or down. That is an error only if `--up` gave it.
    fn up_facing(&self, forward: DVec3, up: DVec3) -> DVec3 {
        let is_vertical = forward.normalize_or_zero().cross(up).length() < 1e-9;
        if is_vertical && self.up.is_none() { up.any_orthonormal_vector() } else { up }
    }
}

/// The camera at this place in the list, else the one of this name, with or without its extension.
fn find<'a>(cameras: &'a [Camera], wanted: &str) -> Result<&'a Camera> {
    require!(!cameras.is_empty(), "there is no cameras.json beside the scene; give one with --cameras");
    // Images are often named 00001, which must not be taken for an index.
    let index = wanted.parse::<usize>().ok();
    let at_index = index.and_then(|index| cameras.get(index));
    let stem = |name: &str| Path::new(name).with_extension("");
    let found = (at_index.filter(|_| index.is_some_and(|index| index.to_string() == wanted)))
        .or_else(|| cameras.iter().find(|camera| camera.name == wanted))
        .or_else(|| cameras.iter().find(|camera| stem(&camera.name) == *wanted || stem(wanted) == *camera.name))
        .or(at_index);
    found.ok_or_else(|| {
        let (last, name) = (cameras.len() - 1, &cameras[0].name);
        Error::Invalid(format!(
            "there is no camera {wanted:?}; give an index from 0 to {last}, or a name like {name:?}"
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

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

        let turned = view(Viewpoint { target: Some(point), ..none() });
        assert!(faces(&turned, point) && (turned.position, turned.focal) == (orb.position, orb.focal));
        let wide = view(Viewpoint { fov: Some(90.0), width: Some(64), ..none() });
        assert!((wide.focal.y - 18.0).abs() < 1e-9 && wide.world_from_camera == orb.world_from_camera);
        assert_eq!(
            view(Viewpoint { lens: Some(Lens::Fisheye), ..none() }),
            Camera { lens: Lens::Fisheye, ..orb.clone() }
        );
    }

    #[test]
    fn the_automatic_view_holds_the_subject_under_every_lens() {
        let subject = Extent { center: DVec3::ONE, radius: 2.0 };
        // The subject fills the field, or the half of the sphere that lies ahead.
        for (lens, fov, expected_fov, distance) in [
            (Lens::Pinhole, None, 60.0, 4.4),
            (Lens::Fisheye, None, 60.0, 4.4),
            (Lens::Fisheye, Some(360.0), 360.0, 2.2),
            (Lens::Equirect, None, 180.0, 2.2),
        ] {
            let camera =
                Viewpoint { lens: Some(lens), fov, ..Viewpoint::default() }.automatic(subject, DVec3::Y).unwrap();
            assert!(
                camera.lens == lens && faces(&camera, subject.center) && (camera.fov() - expected_fov).abs() < 1e-9
            );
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
        for (wanted, name) in [("1", "002.jpg"), ("001", "001.jpg"), ("900", "900"), ("900.png", "900")] {
            assert_eq!(find(&cameras, wanted).unwrap().name, name);
        }
        assert!(find(&cameras, "3").unwrap_err().to_string().contains("0 to 2"));
    }
}
