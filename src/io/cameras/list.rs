//! The `cameras.json` that trainers write.

use std::f64::consts::PI;
use std::io::Write;

use anyhow::{Result, bail, ensure};
use glam::{DMat3, DVec2};
use serde::{Deserialize, Serialize};

use super::pixels;
use super::poses::{self, PosedCameras, parse_each};
use crate::io::{json, printable};
use crate::{Camera, Distortion, Lens};

pub(in crate::io) fn parse(bytes: &[u8]) -> Result<PosedCameras> {
    parse_each(json::parse(bytes, "a list of cameras")?, Entry::camera)
}

/// Writes the list that [`parse`] reads back exactly, with a camera on each line.
pub(in crate::io) fn write(cameras: &[Camera], out: &mut dyn Write) -> Result<()> {
    for (index, camera) in cameras.iter().enumerate() {
        writeln!(out, "{}{}", if index == 0 { '[' } else { ',' }, serde_json::to_string(&Entry::of(camera))?)?;
    }
    Ok(writeln!(out, "]")?)
}

#[derive(Deserialize, Serialize)]
#[serde(expecting = "a camera")]
struct Entry {
    img_name: Option<String>,
    width: f64,
    height: f64,
    position: [Option<f64>; 3],
    /// Rows of the camera-to-world rotation.
    rotation: [[Option<f64>; 3]; 3],
    fx: Option<f64>,
    fy: Option<f64>,
    cx: Option<f64>,
    cy: Option<f64>,
    model: Option<String>,
    radial: Option<Vec<f64>>,
    tangential: Option<Vec<f64>>,
    thin_prism: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distortion_model: Option<String>,
}

impl Entry {
    fn of(camera: &Camera) -> Self {
        let Distortion { radial, tangential, thin_prism, model } = camera.distortion;
        Self {
            img_name: Some(camera.name.clone()),
            width: camera.width.into(),
            height: camera.height.into(),
            position: camera.position.to_array().map(Some),
            rotation: camera.world_from_camera.transpose().to_cols_array_2d().map(|row| row.map(Some)),
            fx: Some(camera.focal.x),
            fy: Some(camera.focal.y),
            cx: Some(camera.principal_point.x),
            cy: Some(camera.principal_point.y),
            model: Some(camera.lens.to_string()),
            radial: Some(radial.into()),
            tangential: Some(tangential.into()),
            thin_prism: Some(thin_prism.into()),
            distortion_model: model.text(),
        }
    }

    fn camera(self) -> Result<Camera> {
        let numbers = |values: [Option<f64>; 3]| values.map(|value| value.unwrap_or(f64::NAN));
        let position = numbers(self.position).into();
        let world_from_camera = DMat3::from_cols_array_2d(&self.rotation.map(numbers)).transpose();
        poses::check(position, world_from_camera)?;
        let lens = self.model.map_or(Ok(Lens::Pinhole), |model| model.parse())?;
        let distortion = Distortion {
            radial: padded("radial", self.radial)?,
            tangential: padded("tangential", self.tangential)?,
            thin_prism: padded("thin_prism", self.thin_prism)?,
            model: self.distortion_model.map(|model| model.parse()).transpose()?.unwrap_or_default(),
        };
        ensure!(lens.has_fov() || distortion.is_none(), "an {lens} lens takes no distortion");
        let focal = match (self.fx, self.fy) {
            (Some(fx), Some(fy)) if lens != Lens::Equirect || fx.min(fy) > 0.0 => DVec2::new(fx, fy),
            // An equirect needs no focal lengths. These are used if the lens is changed.
            _ if lens == Lens::Equirect => DVec2::splat(self.height / PI),
            _ => bail!("this {lens} lens needs the focal lengths fx and fy"),
        };
        let camera = Camera {
            name: printable(&self.img_name.unwrap_or_default()),
            position,
            world_from_camera,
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
fn padded<const N: usize>(name: &str, terms: Option<Vec<f64>>) -> Result<[f64; N]> {
    let terms = terms.unwrap_or_default();
    ensure!(terms.iter().skip(N).all(|&term| term == 0.0), "{name} takes up to {N} numbers, not {}", terms.len());
    Ok(std::array::from_fn(|index| terms.get(index).copied().unwrap_or(0.0)))
}
