//! `splatscope convert`

use std::path::Path;

use anyhow::{Context, Result, ensure};
use indicatif::{HumanBytes, HumanCount};
use serde_json::json;

use super::job::Job;
use super::terminal::{self, Report};
use crate::io::{self, Converted};

pub(super) fn run(job: &Job, target: &Path, overwrite: bool) -> Result<Report> {
    let shown = target.display();
    ensure!(
        overwrite || !io::is_same_file(&job.scene, target),
        "{shown}: this is the scene that is being read; choose another name, or add --overwrite"
    );
    let without = job.options.hidden.clone().unwrap_or_default();
    let convert = if overwrite { io::convert_overwriting } else { io::convert };
    let Converted { splats, mut warnings } =
        terminal::watch("Converting", |progress| convert(&job.scene, target, &job.loading, &without, progress))?;
    warnings.extend(options_without_effect(job).map(|flag| format!("{flag} changes pictures, not the new file")));
    warnings.iter().for_each(|warning| terminal::warn(warning));

    let bytes = target.metadata().with_context(|| shown.to_string())?.len();
    let mut lines =
        vec![("wrote", format!("{shown} ({})", HumanBytes(bytes))), ("splats", HumanCount(splats as u64).to_string())];
    if job.options.hidden.is_some() {
        lines.push(("left out", HumanCount(without.len() as u64).to_string()));
    }
    let json = json!({
        "output": target.to_string_lossy(),
        "splats": splats,
        "left_out": without.len(),
        "bytes": bytes,
        "warnings": warnings,
    });
    Ok(Report { json, lines })
}

/// Those that were given, of the options that stand for something that a file can hold.
fn options_without_effect(Job { options, viewpoint, .. }: &Job) -> impl Iterator<Item = &'static str> {
    let flags = [
        options.sh_degree.map(|_| "--sh-degree"),
        options.antialiased.map(|_| "--antialiased"),
        options.filter.map(|_| "--filter"),
        viewpoint.up.map(|_| "--up"),
    ];
    flags.into_iter().flatten()
}
