//! A camera and every picture option, kept as a file or as a command line. Either gives the same picture again.

mod command;
mod named_file;
mod saved;
#[cfg(test)]
pub(crate) mod tests;

use std::ops::RangeInclusive;

pub(crate) use self::command::convert_command;
pub(crate) use self::named_file::NamedFile;
use crate::error::require;
use crate::names::named;
use crate::render::Mix;
use crate::{Camera, Options, Order, Result, SortPose};

/// Everything that determines a picture.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ViewFile {
    pub(crate) camera: Camera,
    /// Any mask has the camera's size.
    pub(crate) options: Options,
    /// The range of the view's heatmap, or of the difference if the view has none. `None` fits it to the picture.
    pub(crate) range: Option<RangeInclusive<f32>>,
    pub(crate) scene: Option<NamedFile>,
    /// Of a streamed scene.
    pub(crate) level: Option<u32>,
    pub(crate) comparison: Option<SavedComparison>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SavedComparison {
    pub(crate) against: SecondPicture,
    pub(crate) mode: CompareMode,
    /// The divider's position, from 0 at the left edge to 1 at the right.
    pub(crate) wipe: f32,
    /// The factor by which differences are amplified.
    pub(crate) gain: f32,
}

impl SavedComparison {
    pub(crate) const DEFAULT_WIPE: f32 = 0.5;
    pub(crate) const DEFAULT_GAIN: f32 = 8.0;
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SecondPicture {
    Order(Order),
    Scene(NamedFile),
    Image(NamedFile),
    /// The same picture, sorted from here.
    Sort(SortPose),
}

/// How two pictures share the window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum CompareMode {
    #[default]
    Wipe,
    Flicker,
    Difference,
    SideBySide,
}

named!(CompareMode, "a way to compare", {
    Wipe => "wipe",
    Flicker => "flicker",
    Difference => "difference",
    SideBySide => "side-by-side",
});

impl CompareMode {
    /// A flicker is a wipe that jumps from end to end.
    pub(crate) fn mix(self, wipe: f32, gain: f32) -> Mix {
        match self {
            Self::Wipe | Self::Flicker => Mix::Split(wipe),
            Self::Difference => Mix::Difference(gain),
            Self::SideBySide => Mix::Beside,
        }
    }
}

impl ViewFile {
    fn validate(&self) -> Result<()> {
        let Self { camera, options, range, comparison, .. } = self;
        camera.validate()?;
        options.validate()?;
        require!(
            options.mask.as_ref().is_none_or(|mask| mask.size() == [camera.width, camera.height]),
            "the mask and the camera must have one size"
        );
        require!(range.as_ref().is_none_or(is_valid_range), "the range must be two ascending numbers from 0 up");
        if let Some(SavedComparison { wipe, gain, .. }) = comparison {
            require!((0.0..=1.0).contains(wipe), "the wipe must be from 0 to 1");
            require!(is_valid_range(&(0.0..=gain.recip())), "the gain must be above 0");
        }
        Ok(())
    }
}

/// Whether a heatmap's colours can be spread over this range.
pub(crate) fn is_valid_range(range: &RangeInclusive<f32>) -> bool {
    let (min, max) = (*range.start(), *range.end());
    0.0 <= min && min < max && (max - min).is_normal()
}
