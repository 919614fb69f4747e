//! `splatscope doctor`

use std::env::consts::{ARCH, OS};

use anyhow::{Result, ensure};
use serde_json::json;

use super::terminal::{self, FailedTest, Report};
use crate::analysis::{SelfTest, has_timestamps};
use crate::parallel::Tier;
use crate::{Gpu, GpuOptions};

pub(super) fn run(options: &GpuOptions, as_json: bool) -> Result<()> {
    let gpu = Gpu::new(options)?;
    let tests: Vec<_> = terminal::counted("Testing", SelfTest::run(&gpu)?).collect();
    let failures = tests.iter().filter(|test| !test.passed()).count();

    let (info, limits) = (gpu.adapter().get_info(), gpu.device().limits());
    let tier = match (Tier::best(&gpu), Tier::best_for_votes(&gpu)) {
        (scans, votes) if scans == votes => scans.name().into(),
        (scans, votes) => format!("{} for scans, {} for the rasterizer", scans.name(), votes.name()),
    };
    let mut lines = vec![
        ("version", env!("CARGO_PKG_VERSION").into()),
        ("system", format!("{OS} on {ARCH}")),
        ("adapter", info.name),
        ("kind", format!("{:?}, vendor {:04x}, device {:04x}", info.device_type, info.vendor, info.device)),
        ("backend", info.backend.to_string()),
        ("driver", format!("{} {}", info.driver, info.driver_info).trim().into()),
        ("tier", tier),
        (
            "subgroups",
            gpu.subgroup_error().map_or_else(
                || format!("{} to {} threads", info.subgroup_min_size, info.subgroup_max_size),
                |error| format!("given up: {error}"),
            ),
        ),
        ("timestamps", if has_timestamps(&gpu) { "yes" } else { "no" }.into()),
        (
            "limits",
            format!("{} MiB a buffer, {} pixels a side", gpu.max_binding() >> 20, limits.max_texture_dimension_2d),
        ),
    ];
    let mut json = serde_json::Value::from_iter(lines.iter().cloned());
    json["passed"] = (failures == 0).into();
    json["tests"] = (tests.iter())
        .map(|test @ SelfTest { primitive, order, outcome }| {
            let (psnr, error) = (outcome.as_ref().ok().and_then(|it| it.psnr), outcome.as_ref().err().map(ToString::to_string));
            json!({"primitive": primitive, "order": order.to_string(), "psnr": psnr, "error": error, "passed": test.passed()})
        })
        .collect();

    lines.push(("self-test", format!("against the CPU renderer; {} dB passes", SelfTest::MIN_PSNR)));
    lines.extend(tests.iter().map(|test| ("", describe(test))));
    Report { json, lines }.print(as_json)?;
    ensure!(failures == 0, FailedTest(format!("{failures} of {} pictures are wrong on this GPU", tests.len())));
    Ok(())
}

fn describe(test: &SelfTest) -> String {
    let figure = match &test.outcome {
        Ok(difference) => difference.psnr.map_or("equal".into(), |psnr| format!("{psnr:.1} dB")),
        Err(error) => error.to_string(),
    };
    let verdict = if test.passed() { "ok" } else { "FAILED" };
    format!("{verdict:6}  {:21}  {:7}  {figure}", test.primitive, test.order.to_string())
}
