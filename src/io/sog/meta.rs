//! A SOG's `meta.json`, with the differences between its versions converted to tables.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::io::comments::OwnSettings;
use crate::io::encodings::{color_from_dc, opacity_from_logit};
use crate::io::json;

/// The value of each byte.
pub(super) type Table = [f32; 256];

pub(super) struct Meta {
    pub(super) version: u32,
    pub(super) count: u32,
    pub(super) model: Option<Model>,
    /// The minimum and maximum of sign(x)·ln(1 + |x|) on each axis.
    pub(super) position_ranges: [[f64; 2]; 3],
    pub(super) scales: [Table; 3],
    pub(super) colors: [Table; 3],
    pub(super) opacities: Table,
    /// Low and high position bytes, scales, rotations and colours.
    pub(super) images: [String; 5],
    pub(super) palette: Option<Palette>,
    pub(super) comments: Vec<String>,
    pub(super) own_settings: Option<OwnSettings>,
    pub(super) unread: Vec<String>,
}

/// Sets of higher SH coefficients, of which each splat names one.
pub(super) struct Palette {
    /// Older files imply it by the width of the first image.
    pub(super) bands: Option<u32>,
    pub(super) coefficients: Table,
    /// The sets, then each splat's label.
    pub(super) images: [String; 2],
}

/// How the scene was trained.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
pub(super) enum Model {
    #[serde(rename = "default")]
    Default,
    #[serde(rename = "antialiased")]
    Antialiased,
    #[serde(rename = "2dgs")]
    Flat,
    #[serde(other)]
    Unknown,
}

impl Meta {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        const WHAT: &str = "a SOG's meta.json";
        let version = version(bytes, WHAT)?;
        ensure!((1..=3).contains(&version), "SOG version {version} is not supported; only versions 1 to 3 are");
        json::parse::<RawMeta>(bytes, WHAT)?.resolve(version)
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &String> {
        self.images.iter().chain(self.palette.iter().flat_map(|palette| &palette.images))
    }
}

/// The version is read on its own, since the rest of an unknown one may have any shape. The first had no number.
pub(super) fn version(bytes: &[u8], what: &str) -> Result<u32> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<u32>,
    }

    Ok(json::parse::<Versioned>(bytes, what)?.version.unwrap_or(1))
}

#[derive(Deserialize)]
struct RawMeta {
    count: Option<u32>,
    model: Option<Model>,
    /// What early files of version 2 have in place of a model.
    antialias: Option<bool>,
    means: Field<2>,
    scales: Field<1>,
    quats: Field<1>,
    sh0: Field<1>,
    #[serde(rename = "shN")]
    palette: Option<Field<2>>,
    #[serde(default)]
    comments: Vec<String>,
    splatscope: Option<OwnSettings>,
    extras: Option<IgnoredAny>,
    blind: Option<Vec<IgnoredAny>>,
}

/// One attribute of the splats, stored in `IMAGES` images.
#[derive(Deserialize)]
#[serde(bound = "[String; IMAGES]: Deserialize<'de>")]
struct Field<const IMAGES: usize> {
    files: [String; IMAGES],
    #[serde(default)]
    shape: Vec<u32>,
    mins: Option<Bound>,
    maxs: Option<Bound>,
    codebook: Option<Vec<Option<f32>>>,
    bands: Option<u32>,
    encoding: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "mins and maxs must be numbers")]
enum Bound {
    Shared(f64),
    PerChannel(Vec<f64>),
}

impl RawMeta {
    fn resolve(self, version: u32) -> Result<Meta> {
        let is_packed = match &self.quats.encoding {
            Some(encoding) => encoding == "quaternion_packed",
            None => self.quats.mins.is_none(),
        };
        ensure!(is_packed || version > 1, "this early SOG 1 does not have packed quaternions, and is not supported");
        let tables = |field: &Field<1>, value: fn(f32) -> f32| -> Result<[Table; 3]> {
            let table = |channel| Ok::<_, anyhow::Error>(field.table(version, channel)?.map(value));
            Ok([table(0)?, table(1)?, table(2)?])
        };
        let opacities = match version {
            1 => self.sh0.table(version, 3).context("sh0")?.map(opacity_from_logit),
            2 => std::array::from_fn(|byte| byte as f32 / 255.0),
            _ => std::array::from_fn(|byte| (byte as f32 / 204.0).powi(2)),
        };
        let range = |axis| self.means.range(axis).context("means");
        let unread = [(self.extras.is_some(), "extras"), (self.blind.is_some_and(|blind| !blind.is_empty()), "blind")];
        let ([low, high], [scales], [quats], [colors]) =
            (&self.means.files, &self.scales.files, &self.quats.files, &self.sh0.files);
        Ok(Meta {
            version,
            count: self.count.or(self.means.shape.first().copied()).context("the count of splats is missing")?,
            model: self.model.or(self.antialias.map(|on| if on { Model::Antialiased } else { Model::Default })),
            position_ranges: [range(0)?, range(1)?, range(2)?],
            scales: tables(&self.scales, f32::exp).context("scales")?,
            colors: tables(&self.sh0, color_from_dc).context("sh0")?,
            opacities,
            images: [low, high, scales, quats, colors].map(String::clone),
            palette: self.palette.map(|palette| palette.into_palette(version)).transpose().context("shN")?,
            comments: self.comments,
            own_settings: self.splatscope,
            unread: unread.into_iter().filter(|(present, _)| *present).map(|(_, name)| name.into()).collect(),
        })
    }
}

impl<const IMAGES: usize> Field<IMAGES> {
    fn range(&self, channel: usize) -> Result<[f64; 2]> {
        let end = |bound: &Option<Bound>| match bound.as_ref()? {
            Bound::Shared(value) => Some(*value),
            Bound::PerChannel(values) => values.get(channel).copied(),
        };
        end(&self.mins).zip(end(&self.maxs)).map(Into::into).context("mins and maxs need a number for each channel")
    }

    /// Even steps in version 1, and a codebook after it.
    fn table(&self, version: u32, channel: usize) -> Result<Table> {
        if version == 1 {
            let [min, max] = self.range(channel)?;
            return Ok(std::array::from_fn(|byte| (min + (max - min) * byte as f64 / 255.0) as f32));
        }
        let mut entries = self.codebook.clone().unwrap_or_default();
        // JSON has no −∞, so some writers left a null. PlayCanvas draws it one mean step below the next entry.
        if let [first @ None, Some(second), .., Some(last)] = &mut entries[..] {
            *first = Some(*second + (*second - *last) / 255.0);
        }
        let values: Option<Vec<f32>> = entries.into_iter().collect();
        values.and_then(|values| values.try_into().ok()).context("a codebook must hold 256 numbers")
    }
}

impl Field<2> {
    fn into_palette(self, version: u32) -> Result<Palette> {
        let max_bands = if version < 3 { 3 } else { 4 };
        if let Some(bands) = self.bands {
            ensure!((1..=max_bands).contains(&bands), "there must be 1 to {max_bands} bands, not {bands}");
        }
        Ok(Palette { bands: self.bands, coefficients: self.table(version, 0)?, images: self.files })
    }
}
