//! Finished pictures in host memory, their heatmaps and their differences.

mod difference;
mod heatmap;
mod ssim;

pub use self::difference::Difference;
pub use self::heatmap::Heatmap;
use crate::error::require;
use crate::{Result, View};
use bytemuck::allocation::try_zeroed_vec;
use glam::{Vec3, Vec4};
use rayon::prelude::*;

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
    /// The fraction of the background that each pixel hides, from 0 to 1.
    pub alpha: Vec<f32>,
    /// What `values` measures.
    pub view: View,
    /// Each pixel's [`channels`](View::channels) in that view. Empty for [`View::Color`].
    /// They are f64 so that every file index is exact.
    pub values: Vec<f64>,
    /// The splats that it was drawn from: all of the scene's, or those that a budget chose.
    pub drawn_splats: u64,
}

impl Picture {
    /// A picture of zeros, unless memory is short.
    pub(crate) fn blank([width, height]: [u32; 2], view: View) -> crate::Result<Self> {
        let pixels = width as usize * height as usize;
        let values = if view == View::Color { 0 } else { pixels * view.channels() };
        let allocate = || Ok((try_zeroed_vec(pixels)?, try_zeroed_vec(pixels)?, try_zeroed_vec(values)?));
        let (color, alpha, values) = allocate().map_err(|()| {
            crate::Error::OutOfMemory(format!("there is too little free memory for a picture of {width}x{height}"))
        })?;
        Ok(Self { width, height, color, alpha, view, values, drawn_splats: 0 })
    }

    /// An opaque picture of these R, G, B bytes.
    pub(crate) fn from_rgb8([width, height]: [u32; 2], rgb8: &[u8]) -> Self {
        let color: Vec<_> = rgb8.as_chunks().0.iter().map(|pixel| pixel.map(|byte| f32::from(byte) / 255.0)).collect();
        Self {
            width,
            height,
            alpha: vec![1.0; color.len()],
            color,
            view: View::Color,
            values: Vec::new(),
            drawn_splats: 0,
        }
    }

    /// The colours as R, G, B bytes, with no gamma conversion.
    pub fn to_rgb8(&self) -> Vec<u8> {
        self.color.as_flattened().iter().copied().map(to_byte).collect()
    }

    /// A picture that was drawn with a transparent background, as R, G, B, A bytes with straight alpha.
    pub fn to_rgba8(&self) -> Vec<u8> {
        let straight = |(color, &alpha): (&[f32; 3], &f32)| {
            let [red, green, blue] = color.map(|channel| if alpha > 0.0 { channel / alpha } else { 0.0 });
            [red, green, blue, alpha].map(to_byte)
        };
        self.color.iter().zip(&self.alpha).flat_map(straight).collect()
    }

    /// The colours, clamped and averaged over squares of this many pixels across.
    pub(crate) fn downsampled(self, samples: u32) -> Self {
        if samples == 1 {
            return self;
        }
        let (width, height) = (self.width / samples, self.height / samples);
        let average = |index: u32| {
            let [left, top] = [index % width, index / width].map(|at| at * samples);
            let at = |sample: u32| {
                (top + sample / samples) as usize * self.width as usize + (left + sample % samples) as usize
            };
            let texel = |at: usize| Vec3::from(self.color[at]).saturate().extend(self.alpha[at]);
            let mean = (0..samples * samples).map(at).map(texel).sum::<Vec4>() / (samples * samples) as f32;
            (mean.truncate().to_array(), mean.w)
        };
        let (color, alpha) = (0..width * height).into_par_iter().map(average).unzip();
        Self { width, height, color, alpha, view: View::Color, values: Vec::new(), drawn_splats: self.drawn_splats }
    }

    fn require_size_of(&self, other: &Self) -> Result<()> {
        let [own, others] = [self, other].map(|picture| format!("{}x{}", picture.width, picture.height));
        require!(own == others, "a picture of {own} cannot be compared with one of {others}");
        let is_complete = |it: &Self| it.color.len() as u64 == u64::from(it.width) * u64::from(it.height);
        require!(is_complete(self) && is_complete(other), "a picture of {own} must have a colour for each pixel");
        Ok(())
    }
}

fn to_byte(value: f32) -> u8 {
    (255.0 * value.clamp(0.0, 1.0)).round() as u8
}
