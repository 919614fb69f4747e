//! A camera and every picture option, kept as a file or as a command line. Either gives the same picture again.

mod command;
mod saved;
#[cfg(test)]
pub(crate) mod tests;

use std::ops::RangeInclusive;

use crate::error::require;
use crate::{Camera, Options, Result};

/// Everything that determines a picture, besides the scene.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ViewFile {
    pub(crate) camera: Camera,
    /// Any mask has the camera's size.
    pub(crate) options: Options,
    /// The range of the view's heatmap, or of the difference if the view has none. `None` fits it to the picture.
    pub(crate) range: Option<RangeInclusive<f32>>,
}

impl ViewFile {
    fn validate(&self) -> Result<()> {
        let Self { camera, options, range } = self;
        camera.validate()?;
        options.validate()?;
        require!(
            options.mask.as_ref().is_none_or(|mask| mask.size() == [camera.width, camera.height]),
            "the mask and the camera must have one size"
        );
        require!(range.as_ref().is_none_or(is_valid_range), "the range must be two ascending numbers from 0 up");
        Ok(())
    }
}

/// Whether a heatmap's colours can be spread over this range.
pub(crate) fn is_valid_range(range: &RangeInclusive<f32>) -> bool {
    let (min, max) = (*range.start(), *range.end());
    0.0 <= min && min < max && (max - min).is_normal()
}
