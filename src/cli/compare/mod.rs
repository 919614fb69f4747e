//! `splatscope compare`

mod pairs;
mod sweep;

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::args::Against;
use super::job::Job;
use super::terminal::{Report, joined};
use crate::analysis::Score;
use crate::{Camera, Difference};

/// A PSNR below `--min-psnr`, which has an exit status of its own.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct FailedTest(String);

/// What a comparison found, with each camera's score in the order of `--order`.
pub(super) struct Compared {
    report: Report,
    cameras: Vec<Camera>,
    scores: Vec<Score>,
}

pub(super) fn run(job: &Job, against: &Against, output: Option<&Path>) -> Result<Compared> {
    if against.sweep { sweep::run(job) } else { pairs::run(job, against, output) }
}

impl Compared {
    /// Prints the report, and then fails if any picture is below `min_psnr`.
    pub(super) fn print(mut self, min_psnr: Option<f64>, as_json: bool) -> Result<()> {
        let failure = Score::worst(&self.scores).zip(min_psnr).filter(|((_, psnr), least)| psnr < least);
        self.report.json["passed"] = min_psnr.map(|_| failure.is_none()).into();
        self.report.print(as_json)?;
        let Some(((index, psnr), least)) = failure else { return Ok(()) };
        let place =
            if self.cameras.len() > 1 { format!(" at {}", camera_label(&self.cameras, index)) } else { String::new() };
        Err(FailedTest(format!("the PSNR{place} is {psnr:.3} dB, below the {least} dB of --min-psnr")).into())
    }
}

fn camera_label(cameras: &[Camera], index: usize) -> String {
    format!("camera {index} {}", cameras[index].name).trim_end().into()
}

fn figures(&Score { difference: Difference { psnr, max_error, differing_pixels }, ssim }: &Score) -> Value {
    json!({"psnr": psnr, "ssim": ssim, "max_error": max_error, "differing_pixels": differing_pixels})
}

/// The same figures, for a table.
fn cells(&Score { difference: Difference { psnr, max_error, differing_pixels }, ssim }: &Score) -> [String; 4] {
    [decibels(psnr), format!("{ssim:.5}"), max_error.to_string(), format!("{:.2}%", 100.0 * differing_pixels)]
}

/// The figures of several cameras together.
fn pooled_figures(scores: &[Score]) -> Value {
    let worst = Score::worst(scores);
    let more = json!({
        "mean_psnr": mean_psnr(scores),
        "least_psnr": worst.map(|worst| worst.1),
        "worst_camera": worst.map(|worst| worst.0),
    });
    joined(figures(&Score::pooled(scores)), more)
}

/// The mean in dB, as papers give it. `None` if it is infinite.
fn mean_psnr(scores: &[Score]) -> Option<f64> {
    scores.iter().map(|score| score.difference.psnr).sum::<Option<f64>>().map(|sum| sum / scores.len() as f64)
}

fn decibels(psnr: Option<f64>) -> String {
    psnr.map_or("infinite".into(), |psnr| format!("{psnr:.2} dB"))
}
