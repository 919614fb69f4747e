//! `splatscope info`

use anyhow::Result;

use super::job::Job;
use super::terminal::Report;

pub(super) fn run(job: &Job) -> Result<Report> {
    let loaded = job.load()?;
    let (report, view) = (loaded.report(), job.viewpoint.camera(&loaded)?);
    let mut lines = report.rows();
    lines.push(("view", format!("{}x{}, {}, {:.1}° high", view.width, view.height, view.lens, view.fov())));
    Ok(Report { json: serde_json::to_value(report)?, lines })
}
