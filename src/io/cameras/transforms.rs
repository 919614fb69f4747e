//! The `transforms.json` of nerfstudio, Instant NGP and the Blender datasets.

use std::f64::consts::PI;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glam::{DMat3, DVec2};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::dataparser::{self, Rows, Similarity};
use super::pixels;
use super::poses::{self, PosedCameras, parse_each};
use crate::io::{folder_of, json, printable, stays_inside};
use crate::{Camera, Distortion, Lens};

#[derive(Deserialize)]
struct Transforms {
    frames: Vec<Map<String, Value>>,
    applied_transform: Option<Rows>,
    applied_scale: Option<f64>,
    #[serde(flatten)]
    shared: Map<String, Value>,
}

/// A frame's own keys, which override those at the top level of the file.
#[derive(Deserialize)]
struct Frame {
    #[serde(default)]
    file_path: String,
    /// Camera to world, with the camera's axes right, up and back.
    transform_matrix: Vec<[Option<f64>; 4]>,
    w: Option<f64>,
    h: Option<f64>,
    fl_x: Option<f64>,
    fl_y: Option<f64>,
    camera_angle_x: Option<f64>,
    camera_angle_y: Option<f64>,
    cx: Option<f64>,
    cy: Option<f64>,
    camera_model: Option<String>,
    is_fisheye: Option<bool>,
    /// k1 to k4, p1 and p2.
    distortion_params: Option<[f64; 6]>,
    k1: Option<f64>,
    k2: Option<f64>,
    k3: Option<f64>,
    k4: Option<f64>,
    p1: Option<f64>,
    p2: Option<f64>,
}

/// The keys of [`Frame`] that may appear at the top level.
const SHARED_KEYS: &str = "w h fl_x fl_y camera_angle_x camera_angle_y cx cy camera_model is_fisheye \
                           distortion_params k1 k2 k3 k4 p1 p2";
/// Keys that ask for a lens, or for terms of one, that cannot be drawn.
const UNSUPPORTED_KEYS: &[&str] = &["k5", "k6", "ftheta_p0", "latlong", "equirectangular", "orthographic"];

pub(super) fn read(bytes: &[u8], file: &Path, trained_from_original: Option<Similarity>) -> Result<PosedCameras> {
    let Transforms { frames, applied_transform, applied_scale, shared } = json::parse(bytes, "a transforms.json")?;
    let mut posed = parse_each(frames, |mut keys| {
        for &key in UNSUPPORTED_KEYS {
            let is_set = |value: &Value| value == true || value.as_f64().is_some_and(|term| term != 0.0);
            ensure!(
                !keys.get(key).or(shared.get(key)).is_some_and(is_set),
                "a lens with {key} cannot be drawn exactly"
            );
        }
        for (key, value) in SHARED_KEYS.split(' ').filter_map(|key| shared.get_key_value(key)) {
            keys.entry(key).or_insert_with(|| value.clone());
        }
        Frame::deserialize(keys)?.camera(folder_of(file))
    })?;
    drop_common_folders(&mut posed.cameras);

    if let Some(trained_from_original) = trained_from_original {
        // Before nerfstudio recorded what it did to a COLMAP model, it always mapped (x, y, z) to (y, x, −z).
        let legacy = vec![[0.0, 1.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [0.0, 0.0, -1.0, 0.0]];
        let applied_transform =
            applied_transform.or(folder_of(file).join("colmap/sparse/0").is_dir().then_some(legacy));
        let applied = Similarity::new(applied_transform.as_ref(), applied_scale.unwrap_or(1.0));
        return trained_from_original
            .after_undoing(applied.context("applied_transform or applied_scale")?)
            .apply(posed);
    }
    Ok(posed)
}

impl Frame {
    fn camera(self, folder: &Path) -> Result<Camera> {
        let rows = self.transform_matrix.iter().map(|row| row.map(|value| value.unwrap_or(f64::NAN)));
        let pose = dataparser::affine(&rows.collect())?;
        // A camera object in Blender may be scaled, which does not affect its view.
        let [right, up, back] = [pose.x_axis, pose.y_axis, pose.z_axis].map(|axis| axis.normalize_or_zero());
        let world_from_camera = DMat3::from_cols(right, -up, -back);
        poses::check(pose.translation, world_from_camera)?;

        let (lens, name) = (self.lens()?, self.file_path.replace('\\', "/"));
        let (width, height) = match (self.w, self.h) {
            (Some(width), Some(height)) => (pixels("width", width)?, pixels("height", height)?),
            _ => image_size(folder, &name).context("there is no w and h, so the size must come from the image")?,
        };
        let size = DVec2::new(width.into(), height.into());
        let from_angle = |side: f64, angle: Option<f64>| angle.map(|angle| 0.5 * side / (0.5 * angle).tan());
        let fx = self.fl_x.or(from_angle(size.x, self.camera_angle_x));
        let fy = self.fl_y.or(from_angle(size.y, self.camera_angle_y));
        let focal = match fx.or(fy).zip(fy.or(fx)) {
            _ if lens == Lens::Equirect => DVec2::splat(size.y / PI),
            Some(focal) => focal.into(),
            None => bail!("there is neither fl_x nor camera_angle_x"),
        };
        let named_terms = [self.k1, self.k2, self.k3, self.k4, self.p1, self.p2].map(Option::unwrap_or_default);
        let [k1, k2, k3, k4, p1, p2] = self.distortion_params.unwrap_or(named_terms);
        let distortion = Distortion { radial: [k1, k2, k3, k4], tangential: [p1, p2], ..Distortion::default() };
        // nerfstudio leaves an equirect's terms in the file, and ignores them.
        let distortion = if lens == Lens::Equirect { Distortion::default() } else { distortion };
        let camera = Camera {
            name: printable(&name),
            position: pose.translation,
            world_from_camera,
            width,
            height,
            focal,
            principal_point: DVec2::new(self.cx.unwrap_or(0.5 * size.x), self.cy.unwrap_or(0.5 * size.y)),
            lens,
            distortion,
        };
        camera.validate()?;
        Ok(camera)
    }

    fn lens(&self) -> Result<Lens> {
        Ok(match self.camera_model.as_deref().map(str::to_ascii_uppercase).as_deref() {
            None if self.is_fisheye == Some(true) => Lens::Fisheye,
            None | Some("OPENCV" | "PINHOLE" | "SIMPLE_PINHOLE" | "RADIAL" | "SIMPLE_RADIAL") => Lens::Pinhole,
            Some("OPENCV_FISHEYE" | "RADIAL_FISHEYE" | "SIMPLE_RADIAL_FISHEYE") => Lens::Fisheye,
            Some("EQUIRECTANGULAR") => Lens::Equirect,
            Some(model) => bail!("the lens model {model:.40} cannot be drawn exactly; undistort the dataset first"),
        })
    }
}

/// The Blender datasets leave `.png` off their paths. For a path from another machine, the longest suffix that
/// exists in this folder is used.
fn image_size(folder: &Path, name: &str) -> Result<(u32, u32)> {
    let tails = std::iter::once(name).chain(name.match_indices('/').map(|(slash, _)| &name[slash + 1..]));
    let names = tails.filter(|tail| stays_inside(tail.as_ref())).flat_map(|tail| [tail.into(), format!("{tail}.png")]);
    let file = names.map(|name| folder.join(name)).find(|file| file.is_file());
    let file = file.with_context(|| format!("{name:.200} is missing from the file's folder"))?;
    let size = image::ImageReader::open(&file)?.with_guessed_format()?.into_dimensions();
    size.with_context(|| file.display().to_string())
}

/// Removes the folders that all names share: `images/0001.jpg` becomes `0001.jpg`.
fn drop_common_folders(cameras: &mut [Camera]) {
    let first = cameras[0].name.clone();
    let mut folders = first.rmatch_indices('/').map(|(slash, _)| &first[..=slash]);
    if let Some(common) = folders.find(|folder| cameras.iter().all(|camera| camera.name.starts_with(folder))) {
        cameras.iter_mut().for_each(|camera| camera.name.replace_range(..common.len(), ""));
    }
}
