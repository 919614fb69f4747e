//! The built-in scene: a lotus pond at night, under an orb of crossing glass. Up is +Y.

mod canvas;
mod orb;
mod water;

use self::canvas::Canvas;
use crate::{Result, Scene};

pub(super) const CAMERAS: &[u8] = include_bytes!("../../../assets/demo-cameras.json");

pub(super) fn scene() -> Result<Scene> {
    let mut canvas = Canvas::new()?;
    water::paint(&mut canvas);
    orb::paint(&mut canvas);
    Ok(canvas.finish())
}
