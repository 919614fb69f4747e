//! One pixel in two compared pictures: its hits, and the colours around it.

use std::sync::Arc;

use glam::UVec2;

use super::compare::worst_pixel;
use super::shot::{Reference, Shot};
use crate::{Frame, Hit, Order, Renderer, Result, TileMask};

/// The side of the square that the magnifier shows, in pixels.
const PATCH_SIDE: u32 = 15;

pub(crate) struct PixelInspection {
    pub pixel: [u32; 2],
    /// The part of the picture that the columns' patches show.
    pub patch_origin: UVec2,
    pub patch_size: UVec2,
    pub columns: [Column; 2],
    /// The two splats whose swap changes the colour most.
    pub largest_swap: Option<[u32; 2]>,
}

/// The pixel in one of the pictures.
pub(crate) struct Column {
    /// `None` for a photo.
    pub order: Option<Order>,
    /// Whether the hits are those of the first scene.
    pub is_first_scene: bool,
    /// In rows from the top left.
    pub patch: Vec<[f32; 3]>,
    pub color: [f32; 3],
    /// In blend order.
    pub hits: Vec<Hit>,
    /// Each hit's position in the other column. Empty unless both are of one scene.
    pub positions_in_other: Vec<usize>,
}

impl PixelInspection {
    pub(super) fn at(renderer: &mut Renderer, first: &Shot, second: &Reference, pixel: [u32; 2]) -> Result<Self> {
        let mask = Arc::new(mask_around(first, pixel));
        let masked = |shot: &Shot| shot.with(|options| options.mask = Some(Arc::clone(&mask)));
        let frames = [masked(first).draw(renderer)?, second.map(masked).draw(renderer)?];
        Self::in_frames(renderer, first, second, pixel, &frames)
    }

    pub(super) fn worst(renderer: &mut Renderer, first: &Shot, second: &Reference) -> Result<Self> {
        let frames = [first.draw(renderer)?, second.draw(renderer)?];
        Self::in_frames(renderer, first, second, worst_pixel(&frames[0].read()?, &frames[1].read()?), &frames)
    }

    fn in_frames(
        renderer: &mut Renderer,
        first: &Shot,
        second: &Reference,
        pixel: [u32; 2],
        frames: &[Arc<Frame>; 2],
    ) -> Result<Self> {
        let report = renderer.inspect_pixel(&first.scene, &first.camera, &first.options, pixel)?;
        let (second_order, is_one_scene, second_hits) = match second {
            Reference::Shot(shot) if shot.scene == first.scene && shot.options.sort_from == first.options.sort_from => {
                (Some(shot.options.order), true, report.in_order(shot.options.order).hits)
            }
            Reference::Shot(shot) => {
                let hits = renderer.inspect_pixel(&shot.scene, &shot.camera, &shot.options, pixel)?.hits;
                (Some(shot.options.order), shot.scene == first.scene, hits)
            }
            Reference::Photo(_) => (None, false, Vec::new()),
        };
        let (patch_origin, patch_size) = patch_around(first, pixel);
        let column = |frame: &Frame, order, is_first_scene, hits: &[Hit], other: &[Hit]| -> Result<Column> {
            let patch = frame.crop(patch_origin.into(), patch_size.into())?;
            let within = UVec2::from(pixel) - patch_origin;
            let color = patch[(within.y * patch_size.x + within.x) as usize];
            let positions_in_other = if is_one_scene { Hit::positions(hits, other) } else { Vec::new() };
            Ok(Column { order, is_first_scene, patch, color, hits: hits.to_vec(), positions_in_other })
        };
        let columns = [
            column(&frames[0], Some(first.options.order), true, &report.hits, &second_hits)?,
            column(&frames[1], second_order, is_one_scene, &second_hits, &report.hits)?,
        ];
        let largest_swap = is_one_scene.then(|| Hit::largest_swap(&report.hits, &second_hits)).flatten();
        Ok(Self { pixel, patch_origin, patch_size, columns, largest_swap })
    }
}

/// The origin and the size of the patch, which is moved in from the picture's edges.
fn patch_around(shot: &Shot, pixel: [u32; 2]) -> (UVec2, UVec2) {
    let picture = shot.camera.size().as_uvec2();
    let size = picture.min(UVec2::splat(PATCH_SIDE));
    (UVec2::from(pixel).saturating_sub(size / 2).min(picture - size), size)
}

fn mask_around(shot: &Shot, pixel: [u32; 2]) -> TileMask {
    let (origin, size) = patch_around(shot, pixel);
    let (first, last) = (origin / TileMask::TILE, (origin + size - 1) / TileMask::TILE);
    TileMask::from_tiles([shot.camera.width, shot.camera.height], |tile| {
        let tile = UVec2::from(tile);
        tile.clamp(first, last) == tile
            && shot.options.mask.as_ref().is_none_or(|mask| mask.draws((tile * TileMask::TILE).into()))
    })
}
