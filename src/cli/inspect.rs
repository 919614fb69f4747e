//! `splatscope inspect`

use std::sync::Arc;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::args::{RankingArgs, TargetArgs, Tile};
use super::invocation::{InputFiles, Invocation, Start};
use super::terminal::{self, Report, joined};
use crate::analysis::{Reference, RegionInspection, Shot, TileCounts, TileInspection};
use crate::io::text::decimal;
use crate::options::Origin;
use crate::{Hit, Order, PixelReport, Renderer, SplatCost};

/// A region can hold a million splats, which is a list for programs.
const DEFAULT_TEXT_ROWS: usize = 20;

pub(super) fn run(
    invocation: &Invocation,
    target: &TargetArgs,
    against: Option<Order>,
    popping: bool,
    ranking: &RankingArgs,
) -> Result<Report> {
    ensure!(!invocation.viewpoint.wants_all(), "inspect looks at one picture; name one camera with --camera");
    let Start { gpu, loaded, source, mut cameras, mut options } = invocation.start()?;
    let before = popping.then(|| invocation.viewpoint.poses_before(&loaded, &mut cameras)).transpose()?;
    options.sort_from.take_if(|_| popping);
    let (camera, origin, files) = (cameras.remove(0), Origin::of(&loaded.scene), InputFiles::of(&loaded));
    let on_host = Arc::new(loaded.scene);
    let scene = invocation.upload(&gpu, Arc::clone(&on_host), &source, &options)?;
    let (mut renderer, order, shot) = (Renderer::new(&gpu), options.order, Shot::new(&scene, &camera, &options));
    let Report { json, mut lines } = match (target.rect, target.tile, target.pixel.unwrap_or_default()) {
        (Some(rect), ..) => {
            let occluded = ranking.occluded.then_some(&*on_host);
            of_region(&RegionInspection::of(&mut renderer, &shot, occluded, rect)?, ranking)
        }
        (_, Some(tile), _) => {
            let counts = TileCounts::of(&mut renderer, &shot)?;
            let inspection = match tile {
                Tile::At(tile) => TileInspection::at(&mut renderer, &shot, tile)?,
                Tile::Worst => TileInspection::worst(&mut renderer, &shot)?,
            };
            of_tile(&inspection, &counts)
        }
        (.., pixel) => {
            let against = against.unwrap_or(if popping { order } else { Reference::default_order(order) });
            let own = renderer.inspect_pixel(&scene, &camera, &options, pixel)?;
            let other = match before {
                Some((poses, _)) => {
                    renderer.inspect_pixel(&scene, &camera, &shot.sorted_from(poses[0]).options, pixel)?
                }
                None => own.in_order(against),
            };
            of_pixel(pixel, [&own, &other], [order, against])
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
    Ok(files.prepend_to(Report { json: joined(drawn, json), lines }))
}

fn of_pixel([x, y]: [u32; 2], [own, other]: [&PixelReport; 2], [order, against]: [Order; 2]) -> Report {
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
        ("right", format!("{against}: {}", summary(other))),
    ]);
    let swap = Hit::largest_swap(&own.hits, &other.hits);
    lines.extend(swap.map(|[near, far]| {
        ("largest swap", format!("{near} comes before {far} on the left, and after it on the right"))
    }));

    let against = joined(json!({"order": against.to_string()}), pixel_json(other, own));
    Report {
        json: joined(
            joined(json!({"pixel": [x, y], "largest_swap": swap}), pixel_json(own, other)),
            json!({"against": against}),
        ),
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

fn of_tile(
    TileInspection { tile: tile @ [column, row], splats, used, mean_tested }: &TileInspection,
    counts: &TileCounts,
) -> Report {
    let (median, longest) = (counts.median(), counts.longest());
    let lines = vec![
        ("tile", format!("{column},{row}")),
        ("list", format!("{} splats, of which {used} were read before the tile was opaque", splats.len())),
        ("tested", format!("{mean_tested:.1} splats at each pixel, on average")),
        (
            "all lists",
            format!("median {median}, longest {longest} at tile {},{}", counts.longest_at[0], counts.longest_at[1]),
        ),
    ];
    let json = json!({
        "tile": tile,
        "splats": splats,
        "used": used,
        "mean_tested": mean_tested,
        "median_list": median,
        "longest_list": longest,
        "list_lengths": counts.lengths,
    });
    Report { json, lines }
}

fn of_region(inspection: &RegionInspection, ranking: &RankingArgs) -> Report {
    let &RegionInspection {
        region: rect @ [x, y, width, height],
        total_cost: cost,
        total_contribution: contribution,
        ..
    } = inspection;
    let ranked = inspection.ranked(ranking.by.unwrap_or_default());
    let count = ranked.len();
    let splats = &ranked[..ranking.top.map_or(count, |top| count.min(top as usize))];
    let shown = if ranking.top.is_some() { splats.len() } else { count.min(DEFAULT_TEXT_ROWS) };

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
