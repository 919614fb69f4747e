//! COLMAP's camera models, as the lenses that can be drawn.

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use glam::{DMat3, DVec2, DVec3};

use crate::Lens::{Equirect, Fisheye, Pinhole};
use crate::io::cameras::pixels;
use crate::{Camera, Distortion, Lens};

pub(super) struct Model {
    pub(super) name: &'static str,
    lens: Lens,
    /// Named as in [`Distortion`]. One with `!` has no like there, so it must be zero. `_` has no effect.
    parameters: &'static str,
}

const fn model(name: &'static str, lens: Lens, parameters: &'static str) -> Model {
    Model { name, lens, parameters }
}

/// In the order of their ids.
pub(super) const MODELS: &[Model] = &[
    model("SIMPLE_PINHOLE", Pinhole, "f cx cy"),
    model("PINHOLE", Pinhole, "fx fy cx cy"),
    model("SIMPLE_RADIAL", Pinhole, "f cx cy k1"),
    model("RADIAL", Pinhole, "f cx cy k1 k2"),
    model("OPENCV", Pinhole, "fx fy cx cy k1 k2 p1 p2"),
    model("OPENCV_FISHEYE", Fisheye, "fx fy cx cy k1 k2 k3 k4"),
    // Its k4 to k6 divide.
    model("FULL_OPENCV", Pinhole, "fx fy cx cy k1 k2 p1 p2 k3 !k4 !k5 !k6"),
    model("FOV", Pinhole, "fx fy cx cy !omega"),
    model("SIMPLE_RADIAL_FISHEYE", Fisheye, "f cx cy k1"),
    model("RADIAL_FISHEYE", Fisheye, "f cx cy k1 k2"),
    model("THIN_PRISM_FISHEYE", Fisheye, "fx fy cx cy k1 k2 p1 p2 k3 k4 s1 s2"),
    // Its tangential and prism terms act after the radial ones, not beside them.
    model("RAD_TAN_THIN_PRISM_FISHEYE", Fisheye, "fx fy cx cy k1 k2 k3 k4 !k4 !k5 !p0 !p1 !s0 !s1 !s2 !s3"),
    model("SIMPLE_DIVISION", Pinhole, "f cx cy !k"),
    model("DIVISION", Pinhole, "fx fy cx cy !k"),
    model("SIMPLE_FISHEYE", Fisheye, "f cx cy"),
    model("FISHEYE", Fisheye, "fx fy cx cy"),
    model("EUCM", Pinhole, "fx fy cx cy !alpha _"),
    model("EQUIRECTANGULAR", Equirect, "_ _"),
];

impl Model {
    pub(super) fn parameter_count(&self) -> usize {
        self.parameters.split(' ').count()
    }
}

/// What COLMAP calls a camera.
pub(super) struct Intrinsics {
    pub(super) id: u32,
    pub(super) model: &'static Model,
    pub(super) size: DVec2,
    pub(super) parameters: Vec<f64>,
}

impl Intrinsics {
    /// A camera with this lens, at the origin.
    pub(super) fn camera(&self) -> Result<Camera> {
        let Self { model, size, .. } = self;
        let terms = || model.parameters.split(' ').zip(self.parameters.iter().copied());
        for (term, value) in terms().filter_map(|(term, value)| Some((term.strip_prefix('!')?, value))) {
            ensure!(
                value == 0.0,
                "the lens model {} with {term} = {value:?} cannot be drawn exactly; run `colmap image_undistorter` first",
                model.name
            );
        }
        let get = |name: &str| terms().find(|term| term.0 == name).map(|term| term.1);
        let term = |name| get(name).unwrap_or(0.0);
        let camera = Camera {
            name: String::new(),
            position: DVec3::ZERO,
            world_from_camera: DMat3::IDENTITY,
            width: pixels("width", size.x)?,
            height: pixels("height", size.y)?,
            // An equirect has none. This one serves if it is given another lens.
            focal: ["fx", "fy"].map(|name| get(name).or(get("f")).unwrap_or(size.y / PI)).into(),
            principal_point: get("cx").zip(get("cy")).map_or(0.5 * size, DVec2::from),
            lens: model.lens,
            distortion: Distortion {
                radial: ["k1", "k2", "k3", "k4"].map(term),
                tangential: ["p1", "p2"].map(term),
                thin_prism: ["s1", "s2"].map(term),
            },
        };
        camera.validate()?;
        Ok(camera)
    }
}
