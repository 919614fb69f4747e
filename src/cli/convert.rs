//! `splatscope convert`

use std::path::Path;

use anyhow::{Context, Result};
use indicatif::{HumanBytes, HumanCount};
use serde_json::json;

use super::invocation::{InputFiles, Invocation};
use super::terminal::{self, Report};
use crate::io::{Conversion, Converted};

pub(super) fn run(invocation: &Invocation, target: &Path, overwrite: bool) -> Result<Report> {
    let shown = target.display();
    let conversion = Conversion { loading: invocation.loading.clone(), edits: invocation.edits(), overwrite };
    let Converted { source_file, source_cameras, splats, hidden, cameras_file, mut warnings } =
        terminal::watch("Converting", |progress| conversion.run(&invocation.scene, target, progress))?;
    warnings
        .extend(options_without_effect(invocation).map(|flag| format!("{flag} changes pictures, not the new file")));
    warnings.iter().for_each(|warning| terminal::warn(warning));

    let bytes = target.metadata().with_context(|| shown.to_string())?.len();
    let mut lines =
        vec![("wrote", format!("{shown} ({})", HumanBytes(bytes))), ("splats", HumanCount(splats as u64).to_string())];
    if invocation.hidden.is_some() {
        lines.push(("left out", HumanCount(hidden as u64).to_string()));
    }
    lines.extend(cameras_file.iter().map(|file| ("wrote", format!("{} (the cameras)", file.display()))));
    let json = json!({
        "output": target.to_string_lossy(),
        "cameras_output": cameras_file.as_ref().map(|file| file.to_string_lossy()),
        "splats": splats,
        "left_out": hidden,
        "bytes": bytes,
        "warnings": warnings,
    });
    Ok(InputFiles::new(source_file.as_deref(), source_cameras.as_deref()).prepend_to(Report { json, lines }))
}

/// The given options that look like file properties but affect only drawing.
fn options_without_effect(Invocation { options, .. }: &Invocation) -> impl Iterator<Item = &'static str> {
    let flags = [
        options.sh_degree.map(|_| "--sh-degree"),
        options.antialiased.map(|_| "--antialiased"),
        options.filter.map(|_| "--filter"),
    ];
    flags.into_iter().flatten()
}
