//! `splatscope info`

use anyhow::Result;

use super::invocation::Invocation;
use super::terminal::{self, Report};
use crate::io;

pub(super) fn run(invocation: &Invocation) -> Result<Report> {
    let mut loaded =
        terminal::watch("Loading", |progress| io::load_with(&invocation.scene, &invocation.loading, progress))?;
    invocation.apply_to(&mut loaded)?;
    let (report, view) = (loaded.report(), invocation.viewpoint.camera(&loaded)?);
    let mut lines = report.rows();
    let height =
        if view.is_orthographic() { format!("{:.4} units", view.span()) } else { format!("{:.1}°", view.fov()) };
    lines.push(("view", format!("{}x{}, {}, {height} high", view.width, view.height, view.lens)));
    Ok(Report { json: serde_json::to_value(report)?, lines })
}
