//! A picture in GPU memory, and the draws into it that have not yet reported back.

use std::collections::VecDeque;

use wgpu::TextureFormat::{R32Float, Rgba32Float};

use super::bands::Bands;
use super::outcome::Submission;
use super::pipeline::Target;
use crate::gpu::Readback;
use crate::{Error, Gpu, Picture, Result, View};

/// The most that is copied to the host at a time, which keeps a large picture within the limit on buffers.
const STRIP_BYTES: u32 = 64 << 20;

/// The textures that [`Renderer::draw`](super::Renderer::draw) draws into. They take the size of each camera.
#[derive(Debug)]
pub struct Frame {
    gpu: Gpu,
    pub(super) target: Target,
    pub(super) bands: Bands,
    /// Oldest first. A draw has a submission for each band.
    pub(super) draws: VecDeque<Vec<Submission>>,
}

impl Frame {
    /// A frame of one black pixel.
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), target: new_target(gpu, [1, 1]), bands: Bands::fewest([1, 1]), draws: VecDeque::new() }
    }

    /// The colour over the background, and alpha, as `Rgba32Float`.
    pub fn color(&self) -> &wgpu::TextureView {
        &self.target.color
    }

    /// The values of the view that was drawn, in the red channel of a 32-bit float texture.
    /// [`View::Color`] leaves them as they were.
    pub fn values(&self) -> &wgpu::TextureView {
        &self.target.values
    }

    /// The width and height of the textures.
    pub fn size(&self) -> [u32; 2] {
        self.target.size
    }

    /// How many draws have outcomes that are yet to be collected.
    pub fn in_flight(&self) -> usize {
        self.draws.len()
    }

    /// The GPU memory that the textures take, in bytes.
    pub fn gpu_bytes(&self) -> u64 {
        let Target { size: [width, height], color, values, exact } = &self.target;
        let pixel_bytes: u32 = [color, values].into_iter().chain(exact).map(|view| texel_bytes(view.texture())).sum();
        u64::from(*width) * u64::from(*height) * u64::from(pixel_bytes)
    }

    /// Makes the textures that a draw of this size and view needs.
    pub(super) fn prepare(&mut self, size: [u32; 2], view: View) -> Result<()> {
        check_size(&self.gpu, size)?;
        let mut target = if size == self.size() { self.target.clone() } else { new_target(&self.gpu, size) };
        target.exact = (view == View::OrderError)
            .then(|| target.exact.take().unwrap_or_else(|| new_texture(&self.gpu, size, Rgba32Float)));
        // Keep the old textures if there was no memory for the new.
        self.gpu.check()?;
        if size != self.size() {
            self.bands = Bands::fewest(size);
        }
        self.target = target;
        Ok(())
    }

    /// Copies the picture to the host, and waits for it.
    pub(super) fn read(&self, view: View) -> Result<Picture> {
        let [width, height] = self.size();
        let texels =
            self.read_texels(self.color(), |[red, green, blue, alpha]: [f32; 4]| ([red, green, blue], alpha))?;
        let (color, alpha) = texels.into_iter().unzip();
        let values =
            if view == View::Color { Vec::new() } else { self.read_texels(self.values(), |value: f32| value.into())? };
        Ok(Picture { width, height, color, alpha, view, values })
    }

    fn read_texels<T: bytemuck::Pod, U>(&self, view: &wgpu::TextureView, convert: fn(T) -> U) -> Result<Vec<U>> {
        let ([width, height], texture) = (self.size(), view.texture());
        let row_bytes = (width * texel_bytes(texture)).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let strip_rows = STRIP_BYTES / row_bytes;
        let mut pixels = Vec::with_capacity(width as usize * height as usize);
        for y in (0..height).step_by(strip_rows as usize) {
            let rows = strip_rows.min(height - y);
            let strip: Vec<T> = Readback::fetch(&self.gpu, (rows * row_bytes).into(), |encoder, buffer| {
                let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
                encoder.copy_texture_to_buffer(
                    wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y, z: 0 }, ..texture.as_image_copy() },
                    wgpu::TexelCopyBufferInfo { buffer, layout },
                    wgpu::Extent3d { width, height: rows, depth_or_array_layers: 1 },
                );
            })?;
            let texels = strip.chunks(row_bytes as usize / size_of::<T>()).flat_map(|row| &row[..width as usize]);
            pixels.extend(texels.copied().map(convert));
        }
        Ok(pixels)
    }
}

pub(super) fn check_size(gpu: &Gpu, [width, height]: [u32; 2]) -> Result<()> {
    let limit = gpu.device().limits().max_texture_dimension_2d;
    if width.max(height) > limit {
        return Err(Error::TooLarge(format!(
            "a picture of {width}x{height} is too large; this GPU draws up to {limit} pixels each way"
        )));
    }
    Ok(())
}

fn texel_bytes(texture: &wgpu::Texture) -> u32 {
    texture.format().block_copy_size(None).expect("a colour format has a size")
}

fn new_target(gpu: &Gpu, size: [u32; 2]) -> Target {
    Target { size, color: new_texture(gpu, size, Rgba32Float), values: new_texture(gpu, size, R32Float), exact: None }
}

fn new_texture(gpu: &Gpu, [width, height]: [u32; 2], format: wgpu::TextureFormat) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usage;
    let descriptor = wgpu::TextureDescriptor {
        label: Some("frame"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usage::STORAGE_BINDING | Usage::TEXTURE_BINDING | Usage::COPY_SRC | Usage::COPY_DST,
        view_formats: &[],
    };
    gpu.device().create_texture(&descriptor).create_view(&Default::default())
}
