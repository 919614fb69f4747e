//! The `cameras.json` that trainers write.

use std::f64::consts::PI;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use glam::{DMat3, DVec2, DVec3};
use serde::Deserialize;

use super::{blaming, json, printable};
use crate::{Camera, Distortion, Lens, Result};

/// Reads a `cameras.json`, which holds at least one camera.
pub fn read_cameras(path: &Path) -> Result<Vec<Camera>> {
    blaming(path, || {
        ensure!(!path.is_dir(), "this is a folder; name a cameras.json (COLMAP models are not supported yet)");
        parse(&json::read(path)?)
    })
}

pub(super) fn parse(bytes: &[u8]) -> anyhow::Result<Vec<Camera>> {
    let entries: Vec<Entry> = json::parse(bytes, "a list of cameras")?;
    ensure!(!entries.is_empty(), "the list of cameras is empty");
    let camera = |(index, entry): (usize, Entry)| entry.camera().with_context(|| format!("camera {index}"));
    entries.into_iter().enumerate().map(camera).collect()
}

#[derive(Deserialize)]
#[serde(expecting = "a camera")]
struct Entry {
    img_name: Option<String>,
    // Floats, because some exporters write 1920.0.
    width: f64,
    height: f64,
    position: [f64; 3],
    /// Rows of the camera-to-world rotation.
    rotation: [[f64; 3]; 3],
    fx: Option<f64>,
    fy: Option<f64>,
    cx: Option<f64>,
    cy: Option<f64>,
    model: Option<String>,
    radial: Option<Vec<f64>>,
    tangential: Option<Vec<f64>>,
    thin_prism: Option<Vec<f64>>,
}

impl Entry {
    fn camera(self) -> anyhow::Result<Camera> {
        let lens = self.model.map_or(Ok(Lens::Pinhole), |model| model.to_ascii_lowercase().parse())?;
        let distortion = Distortion {
            radial: padded("radial", self.radial)?,
            tangential: padded("tangential", self.tangential)?,
            thin_prism: padded("thin_prism", self.thin_prism)?,
        };
        ensure!(lens != Lens::Equirect || distortion.is_none(), "an equirect lens takes no distortion");
        let focal = match (self.fx, self.fy) {
            (Some(fx), Some(fy)) if lens != Lens::Equirect || fx.min(fy) > 0.0 => DVec2::new(fx, fy),
            // An equirect needs none. These serve if it is given another lens.
            _ if lens == Lens::Equirect => DVec2::splat(self.height / PI),
            _ => bail!("a {lens} lens needs the focal lengths fx and fy"),
        };
        let pixels = |name: &str, value: f64| {
            ensure!(f64::from(value as u32) == value, "the {name} must be a whole number of pixels, not {value}");
            Ok(value as u32)
        };
        let camera = Camera {
            name: printable(&self.img_name.unwrap_or_default()),
            position: self.position.into(),
            world_from_camera: DMat3::from_cols_array_2d(&self.rotation).transpose(),
            width: pixels("width", self.width)?,
            height: pixels("height", self.height)?,
            focal,
            principal_point: DVec2::new(self.cx.unwrap_or(0.5 * self.width), self.cy.unwrap_or(0.5 * self.height)),
            lens,
            distortion,
        };
        camera.validate()?;
        Ok(camera)
    }
}

/// Coefficients, with zeros for those that were left out.
fn padded<const N: usize>(name: &str, terms: Option<Vec<f64>>) -> anyhow::Result<[f64; N]> {
    let terms = terms.unwrap_or_default();
    ensure!(terms.iter().skip(N).all(|&term| term == 0.0), "{name} takes up to {N} numbers, not {}", terms.len());
    Ok(std::array::from_fn(|index| terms.get(index).copied().unwrap_or(0.0)))
}

/// The direction that these cameras agree is up, if they do.
///
/// People tilt a camera but seldom roll it, so up is the direction most nearly perpendicular to
/// every camera's x axis. The mean of their own up directions gives its sign, and settles it when
/// they all face one way.
pub(super) fn common_up(cameras: &[Camera]) -> Option<DVec3> {
    const PULL_OF_THE_MEAN: f64 = 0.01;
    const LEAST_AGREEMENT: f64 = 0.1;
    let count = cameras.len() as f64;
    let mean = cameras.iter().map(Camera::up).sum::<DVec3>() / count;
    let outer_product = |v: DVec3| DMat3::from_cols(v * v.x, v * v.y, v * v.z);
    let spread = cameras.iter().map(|camera| outer_product(camera.world_from_camera.x_axis)).sum::<DMat3>() / count;
    (mean.length() > LEAST_AGREEMENT)
        .then(|| ((spread + DMat3::IDENTITY * PULL_OF_THE_MEAN).inverse() * mean).normalize())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn looking_down_from(degrees: f64, up: DVec3) -> Camera {
        let eye = DVec2::from_angle(degrees.to_radians()).extend(1.0);
        Camera::look_at(eye, DVec3::ZERO, up, 60.0, [8, 8]).unwrap()
    }

    #[test]
    fn up_is_not_misled_by_cameras_that_all_look_down_from_one_side() {
        let cameras = [0.0, 30.0, 60.0, 90.0].map(|degrees| looking_down_from(degrees, DVec3::Z));
        assert!(common_up(&cameras).unwrap().angle_between(DVec3::Z).to_degrees() < 2.0);
        assert!(common_up(&cameras[..1]).unwrap().abs_diff_eq(cameras[0].up(), 1e-9));
    }

    #[test]
    fn cameras_that_disagree_give_no_up() {
        assert_eq!(common_up(&[looking_down_from(0.0, DVec3::Z), looking_down_from(0.0, DVec3::NEG_Z)]), None);
        assert_eq!(common_up(&[]), None);
    }
}
