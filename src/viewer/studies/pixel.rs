//! One pixel in two compared pictures: its hits, and the colours around it.

use std::collections::HashMap;
use std::sync::Arc;

use glam::UVec2;

use crate::viewer::layout::size_of;
use crate::viewer::shot::{Second, Shot};
use crate::{Frame, Gpu, Hit, Order, Renderer, Result, TileMask};

/// The side of the square that the magnifier shows, in pixels.
const PATCH_SIDE: u32 = 15;

pub(in crate::viewer) struct PixelFinding {
    pub pixel: [u32; 2],
    /// The part of the picture that the columns' patches show.
    pub patch_origin: UVec2,
    pub patch_size: UVec2,
    pub columns: [Column; 2],
}

/// The pixel in one of the pictures.
pub(in crate::viewer) struct Column {
    /// `None` for a photo.
    pub order: Option<Order>,
    /// Whether the hits are those of the first scene.
    pub is_first_scene: bool,
    /// In rows from the top left.
    pub patch: Vec<[f32; 3]>,
    pub color: [f32; 3],
    /// In blend order.
    pub hits: Vec<Hit>,
    /// Each hit's place in the other column. Empty unless both are of one scene.
    pub places_in_other: Vec<usize>,
}

impl PixelFinding {
    pub(super) fn at(
        gpu: &Gpu,
        renderer: &mut Renderer,
        first: &Shot,
        second: &Second,
        pixel: [u32; 2],
    ) -> Result<Self> {
        let mask = Arc::new(mask_around(first, pixel));
        let masked = |shot: &Shot| shot.with(|options| options.mask = Some(Arc::clone(&mask)));
        let frames = [masked(first).draw(gpu, renderer)?, second.map(masked).draw(gpu, renderer)?];
        Self::in_frames(renderer, first, second, pixel, &frames)
    }

    /// At the pixel with the largest difference in any 8-bit channel. Of several, the one that differs most in all.
    pub(super) fn worst(gpu: &Gpu, renderer: &mut Renderer, first: &Shot, second: &Second) -> Result<Self> {
        let frames = [first.draw(gpu, renderer)?, second.draw(gpu, renderer)?];
        let [a, b] = [frames[0].read()?.to_rgb8(), frames[1].read()?.to_rgb8()];
        let errors = a.chunks_exact(3).zip(b.chunks_exact(3)).map(|(a, b)| {
            let errors = [0, 1, 2].map(|channel| u32::from(a[channel].abs_diff(b[channel])));
            (errors.into_iter().max(), errors.into_iter().sum::<u32>())
        });
        let at = errors.zip(0..).max().map_or(0, |(_, at)| at);
        Self::in_frames(renderer, first, second, [at % first.camera.width, at / first.camera.width], &frames)
    }

    fn in_frames(
        renderer: &mut Renderer,
        first: &Shot,
        second: &Second,
        pixel: [u32; 2],
        frames: &[Arc<Frame>; 2],
    ) -> Result<Self> {
        let report = renderer.inspect_pixel(&first.scene, &first.camera, &first.options, pixel)?;
        let (second_order, is_one_scene, second_hits) = match second {
            Second::Shot(shot) if shot.scene == first.scene => {
                (Some(shot.options.order), true, report.in_order(shot.options.order).hits)
            }
            Second::Shot(shot) => {
                let hits = renderer.inspect_pixel(&shot.scene, &shot.camera, &shot.options, pixel)?.hits;
                (Some(shot.options.order), false, hits)
            }
            Second::Photo(_) => (None, false, Vec::new()),
        };
        let (patch_origin, patch_size) = patch_around(first, pixel);
        let column = |frame: &Frame, order, is_first_scene, hits: &[Hit], other: &[Hit]| -> Result<Column> {
            let patch = frame.crop(patch_origin.into(), patch_size.into())?;
            let within = UVec2::from(pixel) - patch_origin;
            let color = patch[(within.y * patch_size.x + within.x) as usize];
            let places_in_other = if is_one_scene { places(hits, other) } else { Vec::new() };
            Ok(Column { order, is_first_scene, patch, color, hits: hits.to_vec(), places_in_other })
        };
        let columns = [
            column(&frames[0], Some(first.options.order), true, &report.hits, &second_hits)?,
            column(&frames[1], second_order, is_one_scene, &second_hits, &report.hits)?,
        ];
        Ok(Self { pixel, patch_origin, patch_size, columns })
    }
}

/// The origin and the size of the patch, which is moved in from the picture's edges.
fn patch_around(shot: &Shot, pixel: [u32; 2]) -> (UVec2, UVec2) {
    let picture = size_of(&shot.camera);
    let size = picture.min(UVec2::splat(PATCH_SIDE));
    (UVec2::from(pixel).saturating_sub(size / 2).min(picture - size), size)
}

fn mask_around(shot: &Shot, pixel: [u32; 2]) -> TileMask {
    let (origin, size) = patch_around(shot, pixel);
    let (first, last) = (origin / TileMask::TILE, (origin + size - 1) / TileMask::TILE);
    TileMask::from_tiles(size_of(&shot.camera).into(), |tile| {
        let tile = UVec2::from(tile);
        tile.clamp(first, last) == tile
            && shot.options.mask.as_ref().is_none_or(|mask| mask.draws((tile * TileMask::TILE).into()))
    })
}

/// Where each of `hits` is among the same hits in another order.
fn places(hits: &[Hit], reordered: &[Hit]) -> Vec<usize> {
    // The triangles of one polygon share an index.
    let key = |hit: &Hit| (hit.index, hit.depth.to_bits());
    let places: HashMap<_, _> = reordered.iter().map(key).zip(0..).collect();
    hits.iter().map(|hit| places[&key(hit)]).collect()
}
