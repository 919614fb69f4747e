//! The `cameras.json` that trainers write.

use std::f64::consts::PI;

use anyhow::{Result, bail, ensure};
use glam::{DMat3, DVec2};
use serde::Deserialize;

use super::{each_camera, pixels};
use crate::io::{json, printable};
use crate::{Camera, Distortion, Lens};

pub(in crate::io) fn parse(bytes: &[u8]) -> Result<Vec<Camera>> {
    each_camera(json::parse(bytes, "a list of cameras")?, Entry::camera)
}

#[derive(Deserialize)]
#[serde(expecting = "a camera")]
struct Entry {
    img_name: Option<String>,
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
    fn camera(self) -> Result<Camera> {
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
fn padded<const N: usize>(name: &str, terms: Option<Vec<f64>>) -> Result<[f64; N]> {
    let terms = terms.unwrap_or_default();
    ensure!(terms.iter().skip(N).all(|&term| term == 0.0), "{name} takes up to {N} numbers, not {}", terms.len());
    Ok(std::array::from_fn(|index| terms.get(index).copied().unwrap_or(0.0)))
}
