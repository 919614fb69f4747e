//! `splatscope inspect`

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::args::{Place, RankingArgs};
use super::invocation::{Chosen, Invocation, Start};
use super::terminal::{self, Report, joined};
use crate::io::text::decimal;
use crate::options::Origin;
use crate::{Hit, Order, PixelReport, Renderer, SplatCost};

/// A region can hold a million splats, which is a list for programs.
const SPLATS_FOR_PEOPLE: usize = 20;

pub(super) fn run(
    invocation: &Invocation,
    place: &Place,
    against: Option<Order>,
    ranking: &RankingArgs,
) -> Result<Report> {
    ensure!(!invocation.viewpoint.wants_all(), "inspect looks at one picture; name one camera");
    let Start { gpu, loaded, mut cameras } = invocation.start()?;
    let (camera, origin) = (cameras.remove(0), Origin::of(&loaded.scene));
    let (chosen, scene) = (Chosen::of(&loaded), invocation.upload(&gpu, loaded)?);
    let (mut renderer, order) = (Renderer::new(&gpu), invocation.options.order);
    let Report { json, mut lines } = match (place.rect, place.pixel.unwrap_or_default()) {
        (Some(rect), _) => of_region(rect, renderer.rank_region(&scene, &camera, &invocation.options, rect)?, ranking),
        (None, pixel) => {
            let against = against.unwrap_or(if order == Order::Exact { Order::Global } else { Order::Exact });
            of_pixel(pixel, &renderer.inspect_pixel(&scene, &camera, &invocation.options, pixel)?, [order, against])
        }
    };
    lines.insert(0, ("picture", format!("{order}, {}x{}", camera.width, camera.height)));
    let drawn = json!({
        "order": order.to_string(),
        "size": [camera.width, camera.height],
        "adapter": gpu.name(),
        "scene_rows": origin.rows,
        "scene_checksum": origin.checksum,
    });
    Ok(chosen.head(Report { json: joined(drawn, json), lines }))
}

fn of_pixel([x, y]: [u32; 2], own: &PixelReport, [order, against]: [Order; 2]) -> Report {
    let other = own.in_order(against);
    let summary = |pixel: &PixelReport| {
        let blended = pixel.hits.iter().filter(|hit| hit.blended).count();
        format!(
            "colour {}, alpha {:.5}; {blended} of {} hits blended",
            channels(pixel.color, 5),
            pixel.alpha,
            pixel.hits.len()
        )
    };
    let titles = [
        "index",
        "colour",
        "depth",
        "alpha",
        "transmittance",
        "weight",
        "swap",
        "index",
        "depth",
        "transmittance",
        "weight",
    ];
    let row = |(left, right): (&Hit, &Hit)| {
        let weight = |hit: &Hit| if hit.blended { format!("{:.5}", hit.weight) } else { "-".into() };
        // Six digits, whatever the scene's scale.
        let depth =
            |hit: &Hit| format!("{:.*}", (5.0 - hit.depth.log10().floor()).clamp(0.0, 12.0) as usize, hit.depth);
        [
            left.index.to_string(),
            channels(left.color, 3),
            depth(left),
            format!("{:.5}", left.alpha),
            format!("{:.5}", left.transmittance),
            weight(left),
            if left.index == right.index { "" } else { "*" }.into(),
            right.index.to_string(),
            depth(right),
            format!("{:.5}", right.transmittance),
            weight(right),
        ]
    };
    let mut lines = terminal::table(titles, own.hits.iter().zip(&other.hits).map(row));
    // Last, where thousands of hits cannot scroll it away.
    lines.extend([
        ("pixel", format!("{x},{y}")),
        ("left", format!("{order}: {}", summary(own))),
        ("right", format!("{against}: {}", summary(&other))),
    ]);

    let against = joined(json!({"order": against.to_string()}), pixel_json(&other, own));
    Report {
        json: joined(joined(json!({"pixel": [x, y]}), pixel_json(own, &other)), json!({"against": against})),
        lines,
    }
}

fn pixel_json(pixel: &PixelReport, in_other_order: &PixelReport) -> Value {
    let hit = |(hit, other): (&Hit, &Hit)| {
        json!({
            "index": hit.index,
            "color": hit.color.map(decimal),
            "depth": decimal(hit.depth),
            "alpha": decimal(hit.alpha),
            "transmittance": decimal(hit.transmittance),
            "weight": decimal(hit.weight),
            "blended": hit.blended,
            "swapped": hit.index != other.index,
        })
    };
    let hits: Vec<_> = pixel.hits.iter().zip(&in_other_order.hits).map(hit).collect();
    json!({"color": pixel.color.map(decimal), "alpha": decimal(pixel.alpha), "hits": hits})
}

fn channels(color: [f32; 3], decimals: usize) -> String {
    color.map(|channel| format!("{channel:.decimals$}")).join(",")
}

fn of_region(rect @ [x, y, width, height]: [u32; 4], splats: Vec<SplatCost>, ranking: &RankingArgs) -> Report {
    let mut splats = ranking.by.unwrap_or_default().sorted(splats);
    let (count, cost) = (splats.len(), splats.iter().map(|splat| splat.cost).sum::<u64>());
    let contribution = splats.iter().fold(0.0, |sum, splat| sum + splat.contribution);
    splats.truncate(ranking.top.map_or(count, |top| top as usize));
    let shown = if ranking.top.is_some() { splats.len() } else { count.min(SPLATS_FOR_PEOPLE) };

    let mut lines = vec![
        ("region", format!("{width}x{height} at {x},{y}")),
        ("splats", count.to_string() + if shown < count { "; --top N lists more" } else { "" }),
        ("cost", format!("{cost} tests of a splat at a pixel")),
        ("contribution", format!("{contribution:.3} pixels' worth of weight")),
    ];
    let row =
        |splat: &SplatCost| [splat.index.to_string(), splat.cost.to_string(), format!("{:.3}", splat.contribution)];
    lines.extend(terminal::table(["index", "cost", "contribution"], splats[..shown].iter().map(row)));
    let entry =
        |splat: &SplatCost| json!({"index": splat.index, "cost": splat.cost, "contribution": splat.contribution});
    let splats: Vec<_> = splats.iter().map(entry).collect();
    let totals = json!({"rect": rect, "total_splats": count, "total_cost": cost, "total_contribution": contribution});
    Report { json: joined(totals, Value::from_iter([("splats", splats)])), lines }
}
