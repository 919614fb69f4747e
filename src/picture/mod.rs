//! Finished pictures in host memory, their heatmaps and their differences.

mod difference;
mod heatmap;

pub use self::difference::Difference;
pub use self::heatmap::Heatmap;
use crate::View;

/// A drawn picture. Pixels run in rows from the top left.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// The width, in pixels.
    pub width: u32,
    /// The height, in pixels.
    pub height: u32,
    /// Each pixel's colour over the background, neither clamped nor rounded.
    pub color: Vec<[f32; 3]>,
    /// What `values` measures.
    pub view: View,
    /// Each pixel's value in that view. Empty for [`View::Color`].
    pub values: Vec<f32>,
}

impl Picture {
    /// The colours as R, G, B bytes, with no gamma conversion.
    pub fn to_rgb8(&self) -> Vec<u8> {
        self.color.as_flattened().iter().map(|channel| (255.0 * channel.clamp(0.0, 1.0)).round() as u8).collect()
    }
}
