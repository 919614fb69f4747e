//! `splatscope info`

use anyhow::Result;
use glam::DVec3;
use indicatif::HumanCount;
use serde_json::json;

use super::job::Job;
use super::terminal::{Report, decimal};
use crate::io::Loaded;

pub(super) fn run(job: &Job) -> Result<Report> {
    let loaded = job.load()?;
    let view = job.viewpoint.camera(&loaded)?;
    let Loaded { name, scene, cameras, up, format, warnings, .. } = loaded;
    let extent = scene.extent();
    let count = |count: usize| HumanCount(count as u64).to_string();
    let mut lines = vec![("scene", name.clone()), ("format", format.clone())];
    if scene.is_mesh() {
        lines.extend([("triangles", count(scene.triangles().len())), ("dropped", count(scene.dropped()))]);
    } else {
        lines.extend([
            ("splats", count(scene.splats().len())),
            ("dropped", count(scene.dropped())),
            ("SH degree", scene.sh_degree().to_string()),
            ("antialiased", if scene.antialiased { "yes" } else { "no" }.into()),
            ("filter", format!("{} px²", scene.filter)),
        ]);
    }
    lines.extend([
        ("subject", format!("within {:.3} of {}", extent.radius, as_option(extent.center))),
        ("up", as_option(up)),
        ("cameras", cameras.len().to_string()),
        (
            "view",
            format!(
                "{}x{}, {}, {:.1}° high, from {} along {}",
                view.width,
                view.height,
                view.lens,
                view.fov(),
                as_option(view.position),
                as_option(view.forward())
            ),
        ),
    ]);
    let json = json!({
        "name": name,
        "format": format,
        "splats": scene.splats().len(),
        "triangles": scene.triangles().len(),
        "dropped": scene.dropped(),
        "sh_degree": scene.sh_degree(),
        "antialiased": scene.antialiased,
        "filter": decimal(scene.filter),
        "center": extent.center.to_array(),
        "radius": extent.radius,
        "up": up.to_array(),
        "cameras": cameras.len(),
        "warnings": warnings,
    });
    Ok(Report { json, lines })
}

/// A vector as `--eye` and `--up` take it.
fn as_option(vector: DVec3) -> String {
    // Adding zero turns −0 into 0.
    let DVec3 { x, y, z } = (vector * 1e3).round() / 1e3 + 0.0;
    format!("{x},{y},{z}")
}
