//! Moves pictures between the GPU and the host, for the window.

use image::RgbaImage;

use crate::gpu::{Fetch, Gpu, Readback};
use crate::render::Frame;
use crate::render::frame::TEXEL_BYTES;
use crate::{Result, View};

/// A picture on its way to the host.
pub(crate) struct Download {
    fetch: Result<Fetch>,
    size: [u32; 2],
}

impl Download {
    /// Starts copying an `Rgba8Unorm` picture.
    pub(crate) fn of(gpu: &Gpu, picture: &wgpu::TextureView) -> Self {
        Self::reusing(None, gpu, picture)
    }

    /// The same, in the buffer of an earlier picture.
    pub(crate) fn reusing(spare: Option<Readback>, gpu: &Gpu, picture: &wgpu::TextureView) -> Self {
        let texture = picture.texture();
        let size @ [width, height] = [texture.width(), texture.height()];
        let row_bytes = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = u64::from(row_bytes) * u64::from(height);
        let fetch = Readback::start_in(spare, gpu, bytes, |encoder, buffer| {
            let layout =
                wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
            let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        });
        Self { fetch, size }
    }

    /// Waits for the picture.
    pub(crate) fn wait(self) -> Result<RgbaImage> {
        let mut image = RgbaImage::default();
        self.read_into(&mut image)?;
        Ok(image)
    }

    /// Waits for the picture, and returns its buffer for another.
    pub(crate) fn read_into(self, image: &mut RgbaImage) -> Result<Readback> {
        let [width, height] = self.size;
        if image.dimensions() != (width, height) {
            *image = RgbaImage::new(width, height);
        }
        let copy = |padded: &[u8]| {
            let rows = image.chunks_exact_mut(4 * width as usize).zip(padded.chunks(padded.len() / height as usize));
            rows.for_each(|(row, padded)| row.copy_from_slice(&padded[..row.len()]));
        };
        Ok(self.fetch?.read(copy)?.1)
    }
}

impl Frame {
    /// A frame of these R, G, B bytes, to compare with drawn ones. It has no values.
    pub(crate) fn from_rgb8(gpu: &Gpu, size @ [width, _]: [u32; 2], rgb8: &[u8]) -> Result<Self> {
        let mut frame = Self::new(gpu);
        frame.resize(size, View::Color)?;
        let texel = |rgb: &[u8]| [rgb[0], rgb[1], rgb[2], 255].map(|byte| f32::from(byte) / 255.0);
        let texels: Vec<[f32; 4]> = rgb8.chunks_exact(3).map(texel).collect();
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(width * TEXEL_BYTES), ..Default::default() };
        let texture = frame.color().texture();
        gpu.queue().write_texture(texture.as_image_copy(), bytemuck::cast_slice(&texels), layout, texture.size());
        gpu.queue().submit([]);
        gpu.check()?;
        Ok(frame)
    }

    /// Waits for the colours of a part, which must lie inside.
    pub(crate) fn crop(&self, origin: [u32; 2], size: [u32; 2]) -> Result<Vec<[f32; 3]>> {
        let mut colors = Vec::new();
        self.read_texels(self.color(), origin, size, |[red, green, blue, _]| colors.push([red, green, blue]))?;
        Ok(colors)
    }
}
