//! Builds cameras from the camera options, in any combination.

mod path;
#[cfg(test)]
mod tests;

use glam::{DMat3, DVec2, DVec3};

use super::args::Viewpoint;
use crate::error::require;
use crate::framing::ViewSet;
use crate::io::{Loaded, picture_stem};
use crate::{Camera, Distortion, Error, Extent, Lens, Result, Scene, framing};

const DEFAULT_SIZE: [u32; 2] = [1280, 720];
/// What `--camera` takes for every camera.
const ALL: &str = "all";

impl Viewpoint {
    /// Replaces the scene's up direction with `--up`.
    pub(super) fn apply(&self, loaded: &mut Loaded) {
        loaded.up = self.up.unwrap_or(loaded.up);
    }

    /// Whether the options affect the camera's position or orientation.
    pub(super) fn places_camera(&self) -> bool {
        let is_named = self.cameras.is_some() || self.camera.is_some() || self.saved.is_some();
        is_named || self.path.is_some() || self.eye.or(self.target).or(self.up).is_some() || self.rotation.is_some()
    }

    pub(super) fn wants_all(&self) -> bool {
        self.camera.as_deref().map_or(self.path.is_some(), |query| query.eq_ignore_ascii_case(ALL))
    }

    /// Unless the options name a camera.
    pub(super) fn prefer_all(&mut self) {
        self.camera.get_or_insert(ALL.into());
    }

    /// The index of the dataset camera that the view starts from.
    pub(super) fn dataset_index(&self, loaded: &Loaded) -> Result<Option<usize>> {
        Ok(match self.camera.as_ref().filter(|_| self.path.is_none()) {
            Some(query) => Some(find(&loaded.cameras, if self.wants_all() { "0" } else { query })?),
            // `--eye` makes a new camera, independent of the dataset's first.
            None => loaded.first_camera().filter(|_| self.eye.is_none() && self.saved.is_none()),
        })
    }

    /// The one view that the options ask for, or the first of all.
    pub(super) fn camera(&self, loaded: &Loaded) -> Result<Camera> {
        match self.camera_path(loaded)? {
            Some(path) => Ok(path.frame(self.frame_index(&path)?)),
            None => self.camera_without_path(loaded),
        }
    }

    fn camera_without_path(&self, loaded: &Loaded) -> Result<Camera> {
        match self.dataset_index(loaded)?.map(|index| &loaded.cameras[index]).or(self.saved.as_ref()) {
            Some(camera) => self.adjust(camera, loaded),
            None => self.automatic(&loaded.scene, loaded.up),
        }
    }

    /// The one view that the options ask for, unless they ask for all.
    pub(super) fn cameras(&self, loaded: &Loaded) -> Result<Vec<Camera>> {
        if self.wants_all() { self.all_cameras(loaded) } else { Ok(vec![self.camera(loaded)?]) }
    }

    /// Every frame or dataset camera, unless the options ask for one view.
    pub(super) fn all_cameras(&self, loaded: &Loaded) -> Result<Vec<Camera>> {
        if let Some(path) = self.camera_path(loaded)?.filter(|_| self.wants_all()) {
            return Ok(path.frames().collect());
        }
        let names_one = self.camera.is_some() || self.eye.is_some() || self.saved.is_some();
        if loaded.cameras.is_empty() || (names_one && !self.wants_all()) {
            return Ok(vec![self.camera(loaded)?]);
        }
        self.dataset_cameras(loaded)
    }

    /// The views that the options name, or else those that `view_set` chooses.
    pub(super) fn views_of(&self, loaded: &Loaded, view_set: ViewSet) -> Result<Vec<Camera>> {
        if self.path.is_some() || self.camera.is_some() || self.eye.is_some() {
            return self.cameras(loaded);
        }
        Ok(view_set.cameras(&loaded.cameras, &loaded.scene, loaded.up)?.iter().map(|it| self.resized(it)).collect())
    }

    fn dataset_cameras(&self, loaded: &Loaded) -> Result<Vec<Camera>> {
        loaded.cameras.iter().map(|camera| self.adjust(camera, loaded)).collect()
    }

    /// The size that the options give a picture with no dataset camera, if they give one.
    pub(super) fn chosen_size(&self) -> Option<[u32; 2]> {
        if let Some(saved) = &self.saved {
            let camera = self.resized(saved);
            return Some([camera.width, camera.height]);
        }
        let aspect = f64::from(DEFAULT_SIZE[1]) / f64::from(DEFAULT_SIZE[0]);
        self.size.or(self.width.map(|width| [width, (f64::from(width) * aspect).round() as u32]))
    }

    fn automatic(&self, scene: &Scene, up: DVec3) -> Result<Camera> {
        let (fov, size) = (Camera::DEFAULT_FOV, self.chosen_size().unwrap_or(DEFAULT_SIZE));
        let subject = Extent { center: self.target.unwrap_or(scene.extent().center), ..scene.extent() };
        let pinhole = match self.eye {
            // The eye may then be anywhere, even in the middle of the subject.
            Some(eye) if self.rotation.is_some() => {
                Camera { position: eye, ..Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::Y, fov, size)? }
            }
            Some(eye) => Camera::look_at(eye, subject.center, self.up_facing(subject.center - eye, up), fov, size)?,
            None => Camera::framing(subject, up, fov, size)?,
        };
        // An orthographic camera is placed as a pinhole would be.
        let is_orthographic = self.lens == Some(Lens::Orthographic);
        let camera = pinhole.with_lens(self.lens.filter(|_| !is_orthographic).unwrap_or_default());
        let fov = self.fov.or((camera.lens != Lens::Equirect).then_some(fov));
        let camera = self.with_exact_numbers(fov.map_or(Ok(camera.clone()), |fov| camera.with_fov(fov))?)?;
        let placed = match (self.eye, self.target.is_some() || self.rotation.is_some()) {
            (Some(_), _) => camera,
            (None, true) => camera.moved_to_fit(subject),
            (None, false) => framing::first_view(scene, up, camera)?,
        };
        if is_orthographic || self.span.is_some() { self.with_lens_options(placed, scene) } else { Ok(placed) }
    }

    /// A dataset's or a saved camera, with only those things changed that the options name.
    fn adjust(&self, camera: &Camera, &Loaded { ref scene, up, .. }: &Loaded) -> Result<Camera> {
        let mut camera = self.resized(camera);
        camera.position = self.eye.unwrap_or(camera.position);
        let size = [camera.width, camera.height];
        if self.target.is_some() || self.up.is_some() {
            let forward = self.target.map_or(camera.forward(), |target| target - camera.position);
            let rotated =
                Camera::look_at(DVec3::ZERO, forward, self.up_facing(forward, up), Camera::DEFAULT_FOV, size)?;
            camera.world_from_camera = rotated.world_from_camera;
        }
        self.with_lens_options(camera, scene)
    }

    fn with_lens_options(&self, mut camera: Camera, scene: &Scene) -> Result<Camera> {
        let Extent { center, radius } = scene.extent();
        let depth = (self.target.unwrap_or(center) - camera.position).dot(camera.forward());
        let depth = if self.target.is_some() && depth > 0.0 { depth } else { depth.max(0.25 * radius) };
        let (lens, mut fov) = (self.lens.unwrap_or(camera.lens), self.fov);
        // An orthographic lens spans what the old one would see with this field of view.
        if let Some(fov) = fov.take_if(|_| lens == Lens::Orthographic && camera.lens.has_fov()) {
            camera = camera.with_fov(fov)?;
        }
        camera = camera.with_lens_at(lens, depth);
        if let Some(span) = self.span {
            require!(camera.is_orthographic(), "--span needs --lens orthographic");
            camera = camera.with_span(span)?;
        }
        if let Some(fov) = fov {
            camera = camera.with_fov(fov)?;
        }
        self.with_exact_numbers(camera)
    }

    fn resized(&self, camera: &Camera) -> Camera {
        match (self.size, self.width) {
            (Some(size), _) => camera.with_size(size),
            (None, Some(width)) => camera.with_width(width),
            (None, None) => camera.clone(),
        }
    }

    fn with_exact_numbers(&self, mut camera: Camera) -> Result<Camera> {
        if let Some(rows) = &self.rotation {
            camera.world_from_camera = DMat3::from_cols_array(rows).transpose();
        }
        if let Some([fx, fy, cx, cy]) = self.intrinsics {
            (camera.focal, camera.principal_point) = (DVec2::new(fx, fy), DVec2::new(cx, cy));
        }
        if self.distortion.is_some() || self.distortion_model.is_some() {
            let model = self.distortion_model.unwrap_or_default();
            camera.distortion = Distortion { model, ..Distortion::from_terms(self.distortion.unwrap_or_default()) };
            require!(
                camera.lens.has_fov() || camera.distortion.is_none(),
                "an {} lens takes no distortion",
                camera.lens
            );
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

/// The index that is given, or that of the camera of this name, with or without its extension.
fn find(cameras: &[Camera], query: &str) -> Result<usize> {
    require!(!cameras.is_empty(), "no cameras were found beside the scene; name them with --cameras");
    let index = query.parse::<usize>().ok().filter(|&index| index < cameras.len());
    // Images are often named 00001, which must not be taken for an index.
    let has_numbered_names = cameras.iter().any(|camera| picture_stem(&camera.name).parse::<usize>().is_ok());
    if let Some(index) = index.filter(|index| index.to_string() == query || !has_numbered_names) {
        return Ok(index);
    }
    let closest_first: [fn(&str, &str) -> bool; 3] = [
        |name, query| name == query,
        |name, query| picture_stem(name) == picture_stem(query),
        |name, query| picture_stem(name).to_lowercase() == picture_stem(query).to_lowercase(),
    ];
    for matches in closest_first {
        let mut found = (0..cameras.len()).filter(|&index| matches(&cameras[index].name, query));
        match (found.next(), found.next()) {
            (Some(only), None) => return Ok(only),
            (Some(a), Some(b)) => {
                return Err(Error::Invalid(format!("cameras {a} and {b} are both named {query:?}; give an index")));
            }
            (None, _) => {}
        }
    }
    let (last, name) = (cameras.len() - 1, &cameras[0].name);
    Err(Error::Invalid(format!(
        "there is no camera {query:?}; give an index from 0 to {last}, or a name like {name:?}"
    )))
}
