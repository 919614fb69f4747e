//! What each splat adds to pictures, for selecting what is visible and for pruning.

use super::shot::Shot;
use crate::io::Progress;
use crate::selection::{Area, Importance, Shown};
use crate::{IndexSet, Renderer, Result};

/// A splat is visible if it adds this much in all, which is one step of one pixel.
const MIN_VISIBLE: f32 = 1.0 / 255.0;

/// The splats whose centres are within `area`, and that show in the pixels around it.
pub(crate) fn visible_in(renderer: &mut Renderer, shot: &Shot, shown: &Shown, area: &Area) -> Result<IndexSet> {
    let Some(region) = area.bounds(&shot.camera) else { return Ok(IndexSet::default()) };
    let mut sums = vec![0.0; shown.file_rows()];
    add_contributions(renderer, shot, region, 1.0, &mut sums)?;
    Ok(shown.in_area(&shot.camera, area, |index| sums[index as usize] >= MIN_VISIBLE))
}

/// Ranks the splats by their mean contribution to these pictures.
pub(crate) fn importance(
    renderer: &mut Renderer,
    shots: &[Shot],
    shown: &Shown,
    progress: &Progress,
) -> Result<Importance> {
    let mut sums = vec![0.0; shown.file_rows()];
    for (done, shot) in shots.iter().enumerate() {
        progress.advance(done as f32 / shots.len() as f32)?;
        let whole = [0, 0, shot.camera.width, shot.camera.height];
        add_contributions(renderer, shot, whole, (shots.len() as f64).recip(), &mut sums)?;
    }
    Ok(Importance::new(shown, sums))
}

fn add_contributions(
    renderer: &mut Renderer,
    shot: &Shot,
    region: [u32; 4],
    weight: f64,
    sums: &mut [f32],
) -> Result<()> {
    for splat in renderer.costs_in(&shot.scene, &shot.camera, &shot.options, region)? {
        sums[splat.index as usize] += (weight * splat.contribution) as f32;
    }
    Ok(())
}
