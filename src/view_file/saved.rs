//! A view file's JSON. Its keys are named after the options of the command line.

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{DMat3, DVec2};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::ViewFile;
use crate::io::{self, json, printable, text};
use crate::options::{Origin, Overrides, Runs};
use crate::{Camera, Distortion, Error, IndexSet, Options};

const VERSION: u32 = 1;

/// A key that is missing or null takes its default. An unknown one is refused, since it would change the picture.
#[derive(Serialize, Deserialize)]
struct Saved<T> {
    version: u32,
    camera: SavedCamera,
    #[serde(flatten)]
    options: T,
    range: Option<[f32; 2]>,
    background: Option<[f32; 3]>,
    transparent: Option<bool>,
    skip_tiles: Option<String>,
    hide: Option<String>,
    /// The number of rows in the scene that `hide` is meant for, and its checksum.
    hide_of: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hide_checksum: Option<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedCamera {
    name: Option<String>,
    eye: [f64; 3],
    /// Rows of the camera-to-world rotation.
    rotation: [[f64; 3]; 3],
    size: [u32; 2],
    lens: Option<String>,
    /// fx, fy, cx and cy.
    intrinsics: [f64; 4],
    distortion: Option<[f64; 8]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distortion_model: Option<String>,
}

impl ViewFile {
    pub(crate) fn read(path: &Path) -> crate::Result<Self> {
        io::with_path(path, || Saved::parse(&io::json::read(path)?)?.into_view())
    }

    /// Writes the file atomically.
    pub(crate) fn write(&self, path: &Path) -> crate::Result<()> {
        io::save(path, |out| Ok(writeln!(out, "{}", serde_json::to_string_pretty(&Saved::of(self)?)?)?))
    }
}

impl Saved<Map<String, Value>> {
    fn parse(bytes: &[u8]) -> Result<Self> {
        const WHAT: &str = "a view file";
        // The version is read first, since another may have other keys.
        let version = json::parse::<Value>(bytes, WHAT)?["version"].as_f64().and_then(text::whole);
        let version = version.filter(|&version| version > 0);
        let version = version.context("this is not a view file, which has a number as its \"version\"")?;
        ensure!(
            version <= VERSION,
            "this view file has version {version}, and this splatscope reads up to {}; update it",
            VERSION
        );
        json::parse(bytes, WHAT)
    }

    fn into_view(self) -> Result<ViewFile> {
        let SavedCamera { name, eye, rotation, size, lens, intrinsics: [fx, fy, cx, cy], distortion, distortion_model } =
            self.camera;
        let model = parsed("distortion_model", distortion_model)?.unwrap_or_default();
        let camera = Camera {
            name: printable(&name.unwrap_or_default()),
            position: eye.into(),
            world_from_camera: DMat3::from_cols_array_2d(&rotation).transpose(),
            width: size[0],
            height: size[1],
            focal: DVec2::new(fx, fy),
            principal_point: DVec2::new(cx, cy),
            lens: parsed("lens", lens)?.unwrap_or_default(),
            distortion: Distortion { model, ..Distortion::from_terms(distortion.unwrap_or_default()) },
        };
        let mask = parsed::<Runs>("skip_tiles", self.skip_tiles)?.map(|tiles| tiles.to_mask(size)).transpose()?;
        let origin = Origin { rows: self.hide_of, checksum: self.hide_checksum };
        let hidden =
            parsed::<Runs>("hide", self.hide)?.map(|runs| IndexSet::from_iter(runs.indices()).with_origin(origin));
        let mut options = Options {
            background: self.background,
            transparent: self.transparent.unwrap_or_default(),
            mask: mask.map(Arc::new),
            hidden: hidden.map(Arc::new),
            ..Options::default()
        };
        // One at a time, so that an error names its key.
        for (key, value) in self.options {
            let alone = json::with_integers(Value::from_iter([(&key, value)]));
            options = serde_json::from_value::<Overrides>(alone).context(key)?.over(options);
        }
        let view = ViewFile { camera, options, range: self.range.map(|[min, max]| min..=max) };
        view.validate()?;
        Ok(view)
    }
}

impl Saved<Overrides> {
    fn of(view: &ViewFile) -> Result<Self> {
        view.validate()?;
        let Options { background, transparent, mask, hidden, .. } = view.options.clone();
        let camera = &view.camera;
        Ok(Self {
            version: VERSION,
            camera: SavedCamera {
                name: Some(camera.name.clone()),
                eye: camera.position.into(),
                rotation: camera.world_from_camera.transpose().to_cols_array_2d(),
                size: [camera.width, camera.height],
                lens: Some(camera.lens.to_string()),
                intrinsics: [camera.focal.x, camera.focal.y, camera.principal_point.x, camera.principal_point.y],
                distortion: Some(camera.distortion.terms()),
                distortion_model: camera.distortion.model.text(),
            },
            options: Overrides::of(&view.options),
            range: view.range.clone().map(|range| range.into_inner().into()),
            background,
            transparent: Some(transparent),
            skip_tiles: mask.map(|mask| Runs::of_skipped_tiles(&mask).to_string()),
            hide_of: hidden.as_ref().and_then(|hidden| hidden.origin().rows),
            hide_checksum: hidden.as_ref().and_then(|hidden| hidden.origin().checksum),
            hide: hidden.map(|hidden| Runs::of(hidden.iter()).to_string()),
        })
    }
}

fn parsed<T: FromStr<Err = Error>>(key: &'static str, text: Option<String>) -> Result<Option<T>> {
    text.map(|text| text.parse()).transpose().context(key)
}
