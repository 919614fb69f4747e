//! The built-in scene: a lotus pond at dusk, under an orb of crossing glass. Up is +Y.

mod canvas;
mod lotus;
mod orb;
mod shore;
mod sky;
mod water;

use self::canvas::Canvas;
use crate::{Result, Scene};

pub(super) const CAMERAS: &[u8] = include_bytes!("../../../assets/demo-cameras.json");

pub(super) fn scene() -> Result<Scene> {
    let mut canvas = Canvas::new()?;
    for paint in [sky::paint, water::paint, lotus::paint, shore::paint, orb::paint] {
        paint(&mut canvas);
    }
    Ok(canvas.finish())
}
