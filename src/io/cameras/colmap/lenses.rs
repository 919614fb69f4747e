//! COLMAP's camera models, as lenses.

use std::f64::consts::PI;

use anyhow::Result;
use glam::{DMat3, DVec2, DVec3};

use crate::DistortionModel::{Division, Eucm, Fov, RadTanThinPrism, Rational};
use crate::Lens::{Equirect, Fisheye, Pinhole};
use crate::io::cameras::pixels;
use crate::{Camera, Distortion, DistortionModel, Lens};

pub(super) struct Model {
    pub(super) name: &'static str,
    lens: Lens,
    /// Named as in [`Distortion`], or `m` for the next term of `distortion`. `_` has no effect.
    parameters: &'static str,
    distortion: fn(&[f64]) -> DistortionModel,
}

const fn model(name: &'static str, lens: Lens, parameters: &'static str) -> Model {
    Model { name, lens, parameters, distortion: |_| DistortionModel::Polynomial }
}

/// In the order of their ids.
pub(super) const MODELS: &[Model] = &[
    model("SIMPLE_PINHOLE", Pinhole, "f cx cy"),
    model("PINHOLE", Pinhole, "fx fy cx cy"),
    model("SIMPLE_RADIAL", Pinhole, "f cx cy k1"),
    model("RADIAL", Pinhole, "f cx cy k1 k2"),
    model("OPENCV", Pinhole, "fx fy cx cy k1 k2 p1 p2"),
    model("OPENCV_FISHEYE", Fisheye, "fx fy cx cy k1 k2 k3 k4"),
    model("FULL_OPENCV", Pinhole, "fx fy cx cy k1 k2 p1 p2 k3 m m m").with(|m| Rational([m[0], m[1], m[2]])),
    model("FOV", Pinhole, "fx fy cx cy m").with(|m| Fov(m[0])),
    model("SIMPLE_RADIAL_FISHEYE", Fisheye, "f cx cy k1"),
    model("RADIAL_FISHEYE", Fisheye, "f cx cy k1 k2"),
    model("THIN_PRISM_FISHEYE", Fisheye, "fx fy cx cy k1 k2 p1 p2 k3 k4 s1 s2"),
    model("RAD_TAN_THIN_PRISM_FISHEYE", Fisheye, "fx fy cx cy k1 k2 k3 k4 m m p2 p1 s1 m s2 m")
        .with(|m| RadTanThinPrism([m[0], m[1], m[2], m[3]])),
    model("SIMPLE_DIVISION", Pinhole, "f cx cy m").with(|m| Division(m[0])),
    model("DIVISION", Pinhole, "fx fy cx cy m").with(|m| Division(m[0])),
    model("SIMPLE_FISHEYE", Fisheye, "f cx cy"),
    model("FISHEYE", Fisheye, "fx fy cx cy"),
    model("EUCM", Fisheye, "fx fy cx cy m m").with(|m| Eucm([m[0], m[1]])),
    model("EQUIRECTANGULAR", Equirect, "_ _"),
];

impl Model {
    const fn with(self, distortion: fn(&[f64]) -> DistortionModel) -> Self {
        Self { distortion, ..self }
    }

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
        let get = |name: &str| terms().find(|term| term.0 == name).map(|term| term.1);
        let term = |name| get(name).unwrap_or(0.0);
        let model_terms: Vec<f64> = terms().filter(|term| term.0 == "m").map(|term| term.1).collect();
        // A model that reduces to a simpler one is replaced by it, which renders faster.
        let (lens, distortion_model) = match (model.distortion)(&model_terms) {
            Eucm([0.0, _]) => (Pinhole, DistortionModel::Polynomial),
            Rational([0.0, 0.0, 0.0]) | Fov(0.0) | Division(0.0) => (Pinhole, DistortionModel::Polynomial),
            RadTanThinPrism(_) if self.parameters[8..].iter().all(|&term| term == 0.0) => {
                (Fisheye, DistortionModel::Polynomial)
            }
            other => (model.lens, other),
        };
        let camera = Camera {
            name: String::new(),
            position: DVec3::ZERO,
            world_from_camera: DMat3::IDENTITY,
            width: pixels("width", size.x)?,
            height: pixels("height", size.y)?,
            // An equirect has no focal length. This one is used if the lens is changed.
            focal: ["fx", "fy"].map(|name| get(name).or(get("f")).unwrap_or(size.y / PI)).into(),
            principal_point: get("cx").zip(get("cy")).map_or(0.5 * size, DVec2::from),
            lens,
            distortion: Distortion {
                radial: ["k1", "k2", "k3", "k4"].map(term),
                tangential: ["p1", "p2"].map(term),
                thin_prism: ["s1", "s2"].map(term),
                model: distortion_model,
            },
        };
        camera.validate()?;
        Ok(camera)
    }
}
