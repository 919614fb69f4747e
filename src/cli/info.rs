//! `splatscope info`

use anyhow::Result;

use super::invocation::Invocation;
use super::terminal::Report;

pub(super) fn run(invocation: &Invocation) -> Result<Report> {
    let (loaded, _) = invocation.load()?;
    let (report, view) = (loaded.report(), invocation.viewpoint.camera(&loaded)?);
    let mut lines = report.rows();
    lines.push(("view", format!("{}x{}, {}, {:.1}° high", view.width, view.height, view.lens, view.fov())));
    Ok(Report { json: serde_json::to_value(report)?, lines })
}
