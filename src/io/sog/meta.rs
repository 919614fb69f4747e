//! A SOG's `meta.json`.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use crate::io::json;

#[derive(Deserialize)]
pub(super) struct Meta {
    pub(super) count: u32,
    #[serde(default)]
    pub(super) model: Model,
    pub(super) means: Means,
    pub(super) scales: Quantised,
    pub(super) quats: Quats,
    pub(super) sh0: Quantised,
    #[serde(rename = "shN")]
    pub(super) palette: Option<Palette>,
}

#[derive(Deserialize)]
pub(super) struct Means {
    pub(super) mins: [f64; 3],
    pub(super) maxs: [f64; 3],
    /// The low bytes, then the high.
    pub(super) files: [String; 2],
}

#[derive(Deserialize)]
pub(super) struct Quantised {
    pub(super) codebook: Codebook,
    pub(super) files: [String; 1],
}

#[derive(Deserialize)]
pub(super) struct Quats {
    pub(super) files: [String; 1],
}

/// Sets of higher SH coefficients, of which each splat names one.
#[derive(Deserialize)]
pub(super) struct Palette {
    pub(super) bands: u32,
    pub(super) codebook: Codebook,
    /// The sets, then each splat's label.
    pub(super) files: [String; 2],
}

impl Meta {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        const WHAT: &str = "a SOG's meta.json";
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<u32>,
        }

        let version = json::parse::<Versioned>(bytes, WHAT)?.version.unwrap_or(1);
        ensure!(version == 2, "SOG version {version} is not supported yet; only version 2 is");
        let meta: Self = json::parse(bytes, WHAT)?;
        meta.model.check()?;
        if let Some(Palette { bands, .. }) = meta.palette {
            ensure!((1..=3).contains(&bands), "shN must have 1 to 3 bands, not {bands}");
        }
        Ok(meta)
    }

    pub(super) fn sh_degree(&self) -> u32 {
        self.palette.as_ref().map_or(0, |palette| palette.bands)
    }
}

/// How the scene was trained, if the file says.
#[derive(Default, Deserialize)]
pub(super) struct Model(pub(super) Option<String>);

impl Model {
    pub(super) fn check(&self) -> Result<()> {
        match self.0.as_deref() {
            None | Some("default" | "antialiased") => Ok(()),
            Some(model) => bail!("the model {model:?} is not supported yet"),
        }
    }

    pub(super) fn is_antialiased(&self) -> bool {
        self.0.as_deref() == Some("antialiased")
    }
}

/// The value of each byte.
#[derive(Deserialize)]
#[serde(try_from = "Vec<Option<f32>>")]
pub(super) struct Codebook(pub(super) [f32; 256]);

impl TryFrom<Vec<Option<f32>>> for Codebook {
    type Error = anyhow::Error;

    fn try_from(mut entries: Vec<Option<f32>>) -> Result<Self> {
        // JSON has no −∞, so some writers left a null. PlayCanvas draws it one mean step below the next entry.
        if let [first @ None, Some(second), .., Some(last)] = &mut entries[..] {
            *first = Some(*second + (*second - *last) / 255.0);
        }
        let values: Option<Vec<f32>> = entries.into_iter().collect();
        values.and_then(|values| values.try_into().ok()).map(Self).context("a codebook must hold 256 numbers")
    }
}
