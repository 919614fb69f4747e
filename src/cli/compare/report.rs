//! The figures of a comparison, for people and for programs.

use anyhow::Result;
use serde_json::{Value, json};

use crate::analysis::Score;
use crate::cli::terminal::{FailedTest, Report, joined};
use crate::{Camera, Difference};

/// What a comparison found for `--order`.
pub(in crate::cli) struct Compared {
    pub(super) report: Report,
    pub(super) cameras: Vec<Camera>,
    /// The index of the first of those.
    pub(super) first: usize,
    /// For each of them.
    pub(super) differences: Vec<Difference>,
    pub(super) coverage: f64,
}

impl Compared {
    pub(super) fn new(report: Report, cameras: Vec<Camera>, first: usize, scores: &[Score]) -> Self {
        let differences = scores.iter().map(|score| score.difference).collect();
        Self { report, cameras, first, differences, coverage: Score::pooled(scores).coverage }
    }

    /// Prints the report, and then fails if the pictures do not pass `min_psnr`.
    pub(in crate::cli) fn print(mut self, min_psnr: Option<f64>, as_json: bool) -> Result<()> {
        let failure = min_psnr.and_then(|min| self.failure(min));
        self.report.json["passed"] = min_psnr.map(|_| failure.is_none()).into();
        self.report.print(as_json)?;
        failure.map_or(Ok(()), |failure| Err(FailedTest(failure).into()))
    }

    fn failure(&self, min: f64) -> Option<String> {
        if self.coverage == 0.0 {
            return Some("no scene shows in any picture, so there is nothing to compare; choose another camera".into());
        }
        let (index, psnr) = Difference::worst(self.differences.iter()).filter(|&(_, psnr)| psnr < min)?;
        let at_camera = if self.cameras.len() > 1 {
            format!(" at {}", camera_label(&self.cameras[index], self.first + index))
        } else {
            String::new()
        };
        Some(format!("the PSNR{at_camera} is {psnr:.3} dB, below the {min} dB of --min-psnr"))
    }
}

/// The line that says how much of the pictures was there to compare.
pub(super) fn coverage_line(scores: &[Score]) -> (&'static str, String) {
    let empty = scores.iter().filter(|score| score.coverage == 0.0).count();
    let note = match empty {
        0 => String::new(),
        _ if empty == scores.len() => ": there is nothing to compare".into(),
        _ => format!("; {empty} of {} pictures are empty", scores.len()),
    };
    ("covered", format!("{:.2}% of pixels{note}", 100.0 * Score::pooled(scores).coverage))
}

pub(super) fn camera_label(camera: &Camera, index: usize) -> String {
    // A frame is named after its number.
    let name = if camera.name.parse() == Ok(index) { "" } else { &camera.name };
    format!("camera {index} {name}").trim_end().into()
}

pub(super) fn figures(
    &Score { difference: Difference { psnr, max_error, differing_pixels }, ssim, coverage }: &Score,
) -> Value {
    json!({"psnr": psnr, "ssim": ssim, "max_error": max_error, "differing_pixels": differing_pixels, "coverage": coverage})
}

/// The same figures, for a table.
pub(super) fn cells(
    &Score { difference: Difference { psnr, max_error, differing_pixels }, ssim, .. }: &Score,
) -> [String; 4] {
    [decibels(psnr), format!("{ssim:.5}"), max_error.to_string(), format!("{:.2}%", 100.0 * differing_pixels)]
}

/// The figures of several cameras together, of which the first has this index.
pub(super) fn pooled_figures(scores: &[Score], first: usize) -> Value {
    let worst = Score::worst(scores);
    let more = json!({
        "mean_psnr": mean_psnr(scores),
        "least_psnr": worst.map(|worst| worst.1),
        "worst_camera": worst.map(|worst| first + worst.0),
    });
    joined(figures(&Score::pooled(scores)), more)
}

/// The mean in dB, as papers give it. `None` if it is infinite.
pub(super) fn mean_psnr(scores: &[Score]) -> Option<f64> {
    scores.iter().map(|score| score.difference.psnr).sum::<Option<f64>>().map(|sum| sum / scores.len() as f64)
}

pub(super) fn decibels(psnr: Option<f64>) -> String {
    psnr.map_or("infinite".into(), |psnr| format!("{psnr:.2} dB"))
}
