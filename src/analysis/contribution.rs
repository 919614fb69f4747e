//! What each splat adds to pictures, for selecting what is visible and for pruning.

use super::shot::Shot;
use crate::io::Progress;
use crate::selection::{Area, Importance, Shown, has_bit};
use crate::{IndexSet, Renderer, Result};

/// The splats whose centres are within `area`, and that show in the pixels around it.
pub(crate) fn visible_in(renderer: &mut Renderer, shot: &Shot, shown: &Shown, area: &Area) -> Result<IndexSet> {
    let Some(region) = area.bounds(&shot.camera) else { return Ok(IndexSet::default()) };
    let visible = renderer.visible_bits(&shot.scene, &shot.camera, &shot.options, region)?;
    Ok(shown.in_area(&shot.camera, area, |index| has_bit(&visible, index)))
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
        for splat in renderer.costs_in(&shot.scene, &shot.camera, &shot.options, whole)? {
            sums[splat.index as usize] += (splat.contribution / shots.len() as f64) as f32;
        }
    }
    Ok(Importance::new(shown, sums))
}
