//! The window's tables and curves as CSV. Numbers have all of their digits, and no separators.

use std::io::Write;
use std::sync::Arc;

use super::measurements::{Measured, Stats, TableKind};
use super::state::State;
use crate::analysis::{Inspection, Popping, Ranking, Savings, SweepPoint};
use crate::{Camera, Hit, SplatCost};

type Row = Vec<String>;

macro_rules! row {
    ($($cell:expr),+) => { vec![$($cell.to_string()),+] };
}

/// It shares the measurement that it is of, and makes its rows only when it is written. There may be millions.
pub(super) struct Table {
    /// Separated by commas.
    header: &'static str,
    rows: Box<dyn Iterator<Item = Row> + Send>,
}

impl Table {
    /// `None` unless it has been measured, and is up to date.
    pub(super) fn of(state: &State, kind: TableKind) -> Option<Self> {
        let results = &state.results;
        match kind {
            TableKind::Hits | TableKind::TileList | TableKind::Ranking => inspection(state, kind),
            TableKind::Sweep => Some(sweep(fresh(&results.sweep)?)),
            TableKind::Comparison => comparison(state),
            TableKind::ListLengths => {
                let tiles = fresh(&results.tiles)?;
                let runs = std::iter::once(tiles).flat_map(|tiles| {
                    Vec::from_iter(tiles.lengths.chunk_by(u32::eq).map(|run| row![run[0], run.len()]))
                });
                Some(Self::new("list_length,tiles", runs))
            }
            TableKind::Figures => figures(state),
            TableKind::FrameTimes => {
                let times = Some(state.stats.frame_times.clone()).filter(|times| !times.is_empty())?;
                let rows =
                    times.into_iter().zip(0..).map(|((ms, quality), at)| row![at, ms, quality.resolution().fraction()]);
                Some(Self::new("frame,milliseconds,resolution", rows))
            }
            TableKind::Popping => Some(popping(fresh(&results.popping)?)),
            TableKind::Cameras => cameras(&state.scene.as_ref()?.cameras),
        }
    }

    fn new(header: &'static str, rows: impl Iterator<Item = Row> + Send + 'static) -> Self {
        Self { header, rows: Box::new(rows) }
    }

    pub(super) fn write(mut self, out: impl Write) -> anyhow::Result<()> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(self.header.split(','))?;
        self.rows.try_for_each(|row| writer.write_record(row))?;
        Ok(writer.flush()?)
    }
}

fn fresh<T>(measured: &Measured<T>) -> Option<Arc<T>> {
    measured.fresh().and(measured.value.as_deref()).cloned()
}

/// A name from a file, which a spreadsheet must not take for a formula.
fn text(name: &str) -> String {
    if name.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name.into() }
}

fn psnr(psnr: Option<f64>) -> f64 {
    psnr.unwrap_or(f64::INFINITY)
}

fn inspection(state: &State, kind: TableKind) -> Option<Table> {
    let (result, ranking) = (fresh(&state.results.inspection)?, state.settings.ranking);
    let (header, len) = match (&result.1, kind) {
        (Inspection::Pixel(pixel), TableKind::Hits) => (
            "picture,order,position,index,depth,alpha,transmittance,weight,red,green,blue,blended,swapped",
            pixel.columns.iter().map(|column| column.hits.len()).sum(),
        ),
        (Inspection::Tile(tile), TableKind::TileList) => ("position,index,used", tile.splats.len()),
        (Inspection::Region(region), TableKind::Ranking) => {
            ("rank,index,cost,contribution", region.ranked(ranking).len())
        }
        _ => return None,
    };
    Some(Table::new(header, (0..len).map(move |at| inspection_row(&result.1, ranking, at))))
}

fn inspection_row(inspection: &Inspection, ranking: Ranking, at: usize) -> Row {
    match inspection {
        Inspection::Pixel(pixel) => {
            let (side, at) = at.checked_sub(pixel.columns[0].hits.len()).map_or((0, at), |at| (1, at));
            let column = &pixel.columns[side];
            let Hit { index, depth, alpha, transmittance, weight, color: [red, green, blue], blended, .. } =
                column.hits[at];
            let order = column.order.map(|order| order.to_string()).unwrap_or_default();
            let swapped = column.positions_in_other.get(at).is_some_and(|&other| other != at);
            row![side + 1, order, at, index, depth, alpha, transmittance, weight, red, green, blue, blended, swapped]
        }
        Inspection::Tile(tile) => row![at, tile.splats[at], at < tile.used],
        Inspection::Region(region) => {
            let SplatCost { index, cost, contribution } = region.ranked(ranking)[at];
            row![at + 1, index, cost, contribution]
        }
    }
}

fn sweep(points: Arc<Vec<SweepPoint>>) -> Table {
    let rows = (0..points.len()).map(move |at| {
        let (point, difference) = (&points[at], points[at].difference());
        row![
            point.order,
            psnr(difference.psnr),
            difference.max_error,
            difference.differing_pixels,
            point.milliseconds(),
            point.noise.map(|noise| noise.to_string()).unwrap_or_default()
        ]
    });
    Table::new("order,psnr,max_error,differing_fraction,milliseconds,noise_ms", rows)
}

fn popping(curves: Arc<Vec<Popping>>) -> Table {
    let (orders, frames) = (curves.len(), curves[0].frames.len());
    let rows = (0..orders * frames).map(move |at| {
        let (curve, frame) = (&curves[at / frames], at % frames);
        let difference = curve.frames[frame];
        row![curve.order, frame + 1, psnr(difference.psnr), difference.max_error, difference.differing_pixels]
    });
    Table::new("order,frame,psnr,max_error,differing_fraction", rows)
}

fn comparison(state: &State) -> Option<Table> {
    let ([first, second], difference) = (state.side_names()?.map(|name| text(&name)), state.stats.difference?);
    let (ssim, detail) = (state.results.ssim.fresh()?, state.stats.reduced_to.unwrap_or(1.0));
    let row =
        row![first, second, psnr(difference.psnr), ssim, difference.max_error, difference.differing_pixels, detail];
    Some(Table::new("first,second,psnr,ssim,max_error,differing_fraction,detail", [row].into_iter()))
}

fn figures(state: &State) -> Option<Table> {
    let (open, stats @ Stats { quality, reduced_to, .. }) = (state.scene.as_ref()?, &state.stats);
    let mut rows = vec![
        row!["loaded", "", open.scene().total_len()],
        row!["hidden", "", open.document.hidden().len()],
        row!["resolution", "", quality.resolution().fraction()],
        row!["detail", "", reduced_to.unwrap_or(1.0)],
        row!["scene_bytes", "", stats.scene_bytes],
        row!["frame_bytes", "", stats.frame_bytes],
        row!["frame_ms", "", stats.frame_times.back()?.0],
    ];
    for side in &stats.sides {
        let counts =
            [("drawn", side.drawn_splats), ("visible", side.visible_splats), ("tile_entries", side.tile_entries)];
        rows.extend(counts.map(|(name, count)| row![name, side.order, count]));
        rows.extend(side.stages.iter().map(|(stage, time)| row![format!("{stage}_ms"), side.order, time]));
    }
    if let Some(tiles) = state.results.tiles.fresh() {
        rows.extend([row!["median_list", "", tiles.median()], row!["longest_list", "", tiles.longest()]]);
    }
    if let Some((_, Inspection::Tile(tile))) = state.results.inspection.fresh() {
        rows.push(row!["tile_mean_tested", state.settings.first_order(), tile.mean_tested]);
    }
    for (over, savings) in [("view", &state.results.savings), ("dataset", &state.results.dataset_savings)] {
        let Some(&Savings { milliseconds, noise, tile_entries, worst, worst_shot }) = savings.fresh() else { continue };
        let mut named = vec![
            ("before_ms", milliseconds[0]),
            ("after_ms", milliseconds[1]),
            ("noise_ms", noise),
            ("before_tile_entries", tile_entries[0] as f64),
            ("after_tile_entries", tile_entries[1] as f64),
            ("least_psnr", psnr(worst.psnr)),
        ];
        named.extend(worst.psnr.filter(|_| over == "dataset").map(|_| ("least_psnr_camera", worst_shot as f64)));
        let order = state.settings.first_order();
        rows.extend(named.into_iter().map(|(name, value)| row![format!("{over}_{name}"), order, value]));
    }
    Some(Table::new("figure,order,value", rows.into_iter()))
}

fn cameras(cameras: &[Camera]) -> Option<Table> {
    let row = |(index, Camera { name, width, height, lens, position, .. }): (usize, Camera)| {
        row![index, text(&name), width, height, lens, position.x, position.y, position.z]
    };
    let cameras = Some(cameras.to_vec()).filter(|cameras| !cameras.is_empty())?;
    Some(Table::new("camera,name,width,height,lens,x,y,z", cameras.into_iter().enumerate().map(row)))
}
