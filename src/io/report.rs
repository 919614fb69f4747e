//! The load report, which `info` prints and the window shows.

use std::path::Path;

use glam::DVec3;
use indicatif::{HumanBytes, HumanCount};
use serde::Serialize;

use super::Loaded;
use super::text::{decimal, printable};
use crate::scene::{Dropped, Held};

/// What was loaded. The fields' names are the keys of `info --json`.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct LoadReport {
    name: String,
    file: Option<String>,
    format: String,
    variant: Option<String>,
    splats: usize,
    triangles: usize,
    dropped: usize,
    dropped_by_cause: Dropped,
    sh_degree: u32,
    antialiased: bool,
    antialiased_from: Option<String>,
    filter: f64,
    flat: bool,
    background: [f64; 3],
    level: u32,
    levels: u32,
    up: [f64; 3],
    up_from: String,
    cameras: usize,
    cameras_file: Option<String>,
    center: [f64; 3],
    radius: f64,
    bounds: Option<Bounds>,
    memory_bytes: usize,
    inferred: Vec<String>,
    unread: Vec<String>,
    warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Bounds {
    min: [f64; 3],
    max: [f64; 3],
}

impl Loaded {
    /// What `info` prints. It visits every splat, so cache it rather than call this in each frame.
    pub(crate) fn report(&self) -> LoadReport {
        let (scene, metadata, extent) = (&self.scene, &self.metadata, self.scene.extent());
        let text = |path: &Path| printable(&path.to_string_lossy());
        LoadReport {
            name: self.name.clone(),
            file: self.file.as_deref().map(text),
            format: self.format.clone(),
            variant: metadata.variant.clone(),
            splats: scene.total_len() - scene.triangles().len(),
            triangles: scene.triangles().len(),
            dropped: scene.dropped(),
            dropped_by_cause: *scene.dropped_by_cause(),
            sh_degree: scene.sh_degree(),
            antialiased: scene.antialiased,
            antialiased_from: metadata.antialiased_from.as_deref().map(printable),
            filter: decimal(scene.filter),
            flat: scene.flat,
            background: scene.background.map(decimal),
            level: self.level,
            levels: self.levels,
            up: self.up.to_array(),
            up_from: if self.up == self.loaded_up.direction { &self.loaded_up.reason } else { "your choice" }.into(),
            cameras: self.cameras.len(),
            cameras_file: self.cameras_file().map(text),
            center: extent.center.to_array(),
            radius: extent.radius,
            bounds: scene
                .bounds()
                .filter(|_| scene.held() == Held::All)
                .map(|[min, max]| Bounds { min: min.to_array(), max: max.to_array() }),
            memory_bytes: scene.bytes(),
            inferred: metadata.inferred.iter().map(|text| printable(text)).collect(),
            unread: metadata.unread.iter().map(|name| printable(name)).collect(),
            warnings: self.warnings.clone(),
        }
    }
}

impl LoadReport {
    /// Labels and values to display, without the warnings.
    pub(crate) fn rows(&self) -> Vec<(&'static str, String)> {
        let count = |count: usize| HumanCount(count as u64).to_string();
        let with = |value: String, note: Option<String>| note.map_or(value.clone(), |note| format!("{value} ({note})"));
        let from = |source: &str| format!("from {source}");
        // Three digits of the subject's size, so that a tiny scene does not print as zeros.
        let decimals = (2.0 - self.radius.log10().floor()).clamp(0.0, 15.0) as usize;

        let mut rows = vec![("scene", self.name.clone())];
        rows.extend(self.file.clone().filter(|file| *file != self.name).map(|file| ("file", file)));
        rows.push(("format", with(self.format.clone(), self.variant.clone())));
        if self.levels > 1 {
            rows.push(("level", format!("{} of 0 (finest) to {}", self.level, self.levels - 1)));
        }
        let is_mesh = self.triangles > 0;
        rows.push(if is_mesh { ("triangles", count(self.triangles)) } else { ("splats", count(self.splats)) });
        let causes = (self.dropped > 0).then(|| self.dropped_by_cause.to_string());
        rows.push(("dropped", with(count(self.dropped), causes)));
        if !is_mesh {
            let source = self.antialiased_from.as_deref().map_or("the file does not say".into(), from);
            rows.extend([
                ("SH degree", self.sh_degree.to_string()),
                ("antialiased", with(if self.antialiased { "yes" } else { "no" }.into(), Some(source))),
                ("filter", format!("{} px²", self.filter)),
            ]);
        }
        rows.extend([
            ("up", with(axis(self.up.into()), Some(from(&self.up_from)))),
            ("cameras", with(count(self.cameras), self.cameras_file.as_deref().map(from))),
            ("subject", format!("within {:.decimals$} of {}", self.radius, vector(self.center, decimals))),
        ]);
        if let Some(Bounds { min, max }) = self.bounds {
            rows.push(("bounds", format!("{} to {}", vector(min, decimals), vector(max, decimals))));
        }
        rows.push(("memory", format!("{} of RAM", HumanBytes(self.memory_bytes as u64))));
        rows.extend(self.inferred.iter().map(|conclusion| ("inferred", conclusion.clone())));
        if !self.unread.is_empty() {
            rows.push(("not used", abbreviated_list(&self.unread)));
        }
        rows
    }
}

/// The first few of some names from a file.
pub(super) fn abbreviated_list(names: &[String]) -> String {
    const SHOWN: usize = 4;
    let shown = names.iter().take(SHOWN).map(|name| format!("{name:.40}")).collect::<Vec<_>>().join(", ");
    if names.len() > SHOWN { format!("{shown} and {} more", names.len() - SHOWN) } else { shown }
}

/// An axis by its name, and any other direction as a vector.
fn axis(direction: DVec3) -> String {
    let along = direction.abs().max_position();
    match direction[along] {
        1.0 => format!("+{}", ["X", "Y", "Z"][along]),
        -1.0 => format!("-{}", ["X", "Y", "Z"][along]),
        _ => vector(direction.to_array(), 3),
    }
}

/// A vector as `--eye` and `--up` take it.
fn vector(values: [f64; 3], decimals: usize) -> String {
    let number = |value: f64| {
        // Adding zero turns −0 into 0.
        let rounded = format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0;
        if rounded.abs() < 1e12 { rounded.to_string() } else { format!("{rounded:.2e}") }
    };
    values.map(number).join(",")
}
