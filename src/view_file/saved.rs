//! A view file's JSON. Its keys are named after the options of the command line.

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use glam::{DMat3, DVec2};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{CompareMode, NamedFile, SavedComparison, SecondPicture, ViewFile};
use crate::io::{self, json, printable, text};
use crate::options::{Origin, Overrides, Runs};
use crate::{Camera, Distortion, Error, IndexSet, Options, Order, SortPose};

const VERSION: u32 = 2;

/// A key that is missing or null takes its default. An unknown one is refused, since it would change the picture.
#[derive(Serialize, Deserialize)]
struct Saved<T> {
    version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    scene: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    compare: Option<Compare>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    sort_from: Option<SortPose>,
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

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Compare {
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<Order>,
    #[serde(skip_serializing_if = "Option::is_none")]
    against_scene: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    against_image: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    against_sort: Option<SortPose>,
    mode: Option<CompareMode>,
    wipe: Option<f32>,
    gain: Option<f32>,
}

impl Compare {
    fn of(&SavedComparison { ref against, mode, wipe, gain }: &SavedComparison, folder: &Path) -> Result<Self> {
        let shown = Self { mode: Some(mode), wipe: Some(wipe), gain: Some(gain), ..Self::default() };
        let text =
            |file: &NamedFile| file.to_text(folder).context("the compared file's name is not Unicode; rename it");
        Ok(match against {
            SecondPicture::Order(order) => Self { against: Some(*order), ..shown },
            SecondPicture::Sort(pose) => Self { against_sort: Some(*pose), ..shown },
            SecondPicture::Scene(file) => Self { against_scene: Some(text(file)?), ..shown },
            SecondPicture::Image(file) => Self { against_image: Some(text(file)?), ..shown },
        })
    }

    fn into_comparison(self, folder: &Path) -> Result<SavedComparison> {
        let against = match (self.against, self.against_scene, self.against_image, self.against_sort) {
            (Some(order), None, None, None) => SecondPicture::Order(order),
            (None, Some(scene), None, None) => SecondPicture::Scene(NamedFile::from_text(&scene, folder)),
            (None, None, None, Some(pose)) => SecondPicture::Sort(pose),
            (None, None, Some(image), None) => SecondPicture::Image(NamedFile::from_text(&image, folder)),
            _ => {
                bail!("\"compare\" needs one of \"against\", \"against_scene\", \"against_image\" and \"against_sort\"")
            }
        };
        Ok(SavedComparison {
            against,
            mode: self.mode.unwrap_or_default(),
            wipe: self.wipe.unwrap_or(SavedComparison::DEFAULT_WIPE),
            gain: self.gain.unwrap_or(SavedComparison::DEFAULT_GAIN),
        })
    }
}

impl ViewFile {
    pub(crate) const ENDING: &str = ".view.json";

    /// Whether a path that could be a scene's is a view file's.
    pub(crate) fn is_at(path: &Path) -> bool {
        const MAX_BYTES_TO_PEEK: u64 = 16 << 20;
        let name = path.to_string_lossy().to_lowercase();
        let is_small = || path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BYTES_TO_PEEK);
        let has_camera =
            |bytes: Vec<u8>| json::parse::<Value>(&bytes, "").is_ok_and(|it| it["camera"]["eye"].is_array());
        name.ends_with(Self::ENDING)
            || (name.ends_with(".json") && is_small() && json::read(path).is_ok_and(has_camera))
    }

    pub(crate) fn read(path: &Path) -> crate::Result<Self> {
        io::with_path(path, || Saved::parse(&io::json::read(path)?)?.into_view(io::folder_of(path)))
    }

    /// Writes the file atomically.
    pub(crate) fn write(&self, path: &Path) -> crate::Result<()> {
        let saved = || Saved::of(self, io::folder_of(path));
        io::save(path, |out| Ok(writeln!(out, "{}", serde_json::to_string_pretty(&saved()?)?)?))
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

    fn into_view(self, folder: &Path) -> Result<ViewFile> {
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
            sort_from: self.sort_from,
            ..Options::default()
        };
        // One at a time, so that an error names its key.
        for (key, value) in self.options {
            let alone = json::with_integers(Value::from_iter([(&key, value)]));
            options = serde_json::from_value::<Overrides>(alone).context(key)?.over(options);
        }
        let view = ViewFile {
            camera,
            options,
            range: self.range.map(|[min, max]| min..=max),
            scene: self.scene.map(|scene| NamedFile::from_text(&scene, folder)),
            level: self.level,
            comparison: self.compare.map(|compare| compare.into_comparison(folder)).transpose()?,
        };
        view.validate()?;
        Ok(view)
    }
}

impl Saved<Overrides> {
    fn of(view: &ViewFile, folder: &Path) -> Result<Self> {
        view.validate()?;
        let Options { background, transparent, mask, hidden, .. } = view.options.clone();
        let camera = &view.camera;
        Ok(Self {
            version: VERSION,
            scene: view.scene.as_ref().and_then(|scene| scene.to_text(folder)),
            level: view.level,
            compare: view.comparison.as_ref().map(|comparison| Compare::of(comparison, folder)).transpose()?,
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
            sort_from: view.options.sort_from,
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
