//! A picture in GPU memory, and the draws into it that have not yet reported back.

use std::collections::VecDeque;
use std::sync::Arc;

use by_address::ByAddress;
use wgpu::TextureFormat::Rgba32Float;

use super::pipeline::bands::{Bands, TileRange};
use super::pipeline::target::Target;
use super::store::GpuScene;
use super::store::page_list::PageList;
use super::submit::draw::Draw;
use crate::gpu::Readback;
use crate::options::Resolved;
use crate::{Error, Gpu, IndexSet, Picture, Result, TileMask, View};

/// The most that is copied to the host at a time, which keeps a large picture within the limit on buffers.
const STRIP_BYTES: u32 = 64 << 20;
pub(super) const TEXEL_BYTES: u32 = 16;

/// The textures that [`Renderer::draw`](super::Renderer::draw) draws into. They take the size of each camera.
#[derive(Debug)]
pub struct Frame {
    pub(super) gpu: Gpu,
    view: View,
    pub(super) target: Target,
    pub(super) bands: Bands,
    /// The hidden and the tinted splats that the target's marks were last made from.
    marked: [Option<ByAddress<Arc<IndexSet>>>; 2],
    page_list: PageList,
    /// Of the latest draw that was completed.
    pub(super) drawn_splats: u64,
    /// Oldest first.
    pub(super) draws: VecDeque<Draw>,
}

impl Frame {
    /// A frame of one black pixel.
    pub fn new(gpu: &Gpu) -> Self {
        let page_list = PageList::new(gpu);
        let ([color, values], pages) = ([(); 2].map(|()| new_texture(gpu, [1, 1])), page_list.buffer.clone());
        let [mask, marks] = ["mask", "marks"].map(|label| gpu.storage(label, 0));
        let target = Target { origin: [0, 0], size: [1, 1], color, values, mask, marks, pages, exact: None };
        Self {
            gpu: gpu.clone(),
            view: View::Color,
            target,
            bands: Bands::new(TileRange::covering([0, 0, 1, 1])),
            marked: [None, None],
            page_list,
            drawn_splats: 0,
            draws: VecDeque::new(),
        }
    }

    /// The colour over the background, and alpha, as `Rgba32Float`.
    pub fn color(&self) -> &wgpu::TextureView {
        &self.target.color
    }

    /// The values of the view that was drawn, as `Rgba32Float`: in red, or in red, green and blue.
    /// [`View::LastSplat`] is red + 65536 × green − 1, and a normal is 0.5 + n/2.
    /// After [`View::Color`] neither they nor their size mean anything.
    pub(crate) fn values(&self) -> &wgpu::TextureView {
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

    /// How far the latest draw has come, from 0 to 1, if it is so heavy that its pieces are submitted one by one.
    /// Another draw would supersede it.
    pub fn progress(&self) -> Option<f32> {
        self.draws.back()?.progress()
    }

    /// The GPU memory that the textures take, in bytes.
    pub fn gpu_bytes(&self) -> u64 {
        let Target { color, values, exact, .. } = &self.target;
        let textures = [color, values].into_iter().chain(exact).map(wgpu::TextureView::texture);
        textures.map(|texture| u64::from(texture.width()) * u64::from(texture.height() * TEXEL_BYTES)).sum()
    }

    /// The target of a draw that reports on a picture without drawing it.
    pub(super) fn target_without_picture(scene: &GpuScene, size: [u32; 2], options: &Resolved) -> Result<Target> {
        check_picture_size(size)?;
        let mut frame = Self::new(&scene.gpu);
        frame.target.size = size;
        frame.write_inputs(scene, options)?;
        Ok(frame.target)
    }

    /// Makes the textures for the pixels `[x, y, width, height]`, and the buffers for drawing `tiles` of them.
    pub(super) fn prepare(
        &mut self,
        scene: &GpuScene,
        [x, y, width, height]: [u32; 4],
        tiles: TileRange,
        options: &Resolved,
    ) -> Result<()> {
        self.resize([width, height], options.view)?;
        self.target.origin = [x, y];
        if tiles != self.bands.whole {
            self.bands = Bands::new(tiles);
        }
        self.write_inputs(scene, options)
    }

    pub(super) fn resize(&mut self, size: [u32; 2], view: View) -> Result<()> {
        check_size(&self.gpu, size)?;
        let mut target = self.target.clone();
        let (needs_exact, needs_values) = (matches!(view, View::OrderError | View::QueueNeeded), view != View::Color);
        let new_texture =
            || self.gpu.allocate(format_args!("a picture of {}x{}", size[0], size[1]), || new_texture(&self.gpu, size));
        if size != target.size {
            let values = self::new_texture(&self.gpu, [1, 1]);
            target = Target { size, color: new_texture()?, values, exact: None, ..target };
        }
        target.exact = needs_exact.then(|| target.exact.take().map_or_else(new_texture, Ok)).transpose()?;
        if needs_values && target.values.texture().size() != target.color.texture().size() {
            target.values = new_texture()?;
        }
        (self.target, self.view) = (target, view);
        Ok(())
    }

    fn write_inputs(&mut self, scene: &GpuScene, options: &Resolved) -> Result<()> {
        self.page_list.update(&self.gpu, scene)?;
        self.target.pages.clone_from(&self.page_list.buffer);
        if let Some(mask) = &options.mask {
            self.write_mask(mask);
        }
        let marked = [&options.hidden, &options.tinted].map(|set| set.clone().map(ByAddress));
        if marked != self.marked {
            let words = Vec::from_iter(marked.iter().flatten().flat_map(|set| set.words()));
            let bytes = 4 * words.len() as u64;
            if bytes > self.target.marks.size() {
                self.target.marks = self.gpu.allocate("the hidden splats", || self.gpu.storage("marks", bytes))?;
            }
            self.gpu.queue().write_buffer(&self.target.marks, 0, bytemuck::cast_slice(&words));
            self.marked = marked;
        }
        Ok(())
    }

    fn write_mask(&mut self, mask: &TileMask) {
        let word = |tiles: &[bool]| tiles.iter().rfold(0, |word, &drawn| word << 1 | u32::from(drawn));
        let words: Vec<u32> = mask.tiles().chunks(32).map(word).collect();
        if 4 * words.len() as u64 > self.target.mask.size() {
            self.target.mask = self.gpu.storage("mask", 4 * words.len() as u64);
        }
        self.gpu.queue().write_buffer(&self.target.mask, 0, bytemuck::cast_slice(&words));
    }

    /// Copies the picture to the host, and waits for it. It is whole if the last outcome was
    /// [`Complete`](super::Outcome::Complete) and no draw is in flight.
    pub fn read(&self) -> Result<Picture> {
        let mut picture = Picture::blank(self.size(), self.view)?;
        self.read_into(&mut picture, [0, 0])?;
        Ok(picture)
    }

    /// Copies the textures into a part of a picture of the same view.
    pub(super) fn read_into(&self, picture: &mut Picture, [left, top]: [u32; 2]) -> Result<()> {
        let (size @ [width, height], view, stride) = (self.size(), self.view, picture.width as usize);
        let pixels = || {
            (top..top + height).flat_map(move |y| (left..left + width).map(move |x| y as usize * stride + x as usize))
        };
        picture.drawn_splats = self.drawn_splats;
        let mut indices = pixels();
        self.read_texels(self.color(), [0, 0], size, |[red, green, blue, alpha]| {
            indices
                .next()
                .into_iter()
                .for_each(|index| (picture.color[index], picture.alpha[index]) = ([red, green, blue], alpha));
        })?;
        if view != View::Color {
            let (mut indices, channels) = (pixels(), view.channels());
            self.read_texels(self.values(), [0, 0], size, |texel| {
                let copy = |index: usize| {
                    picture.values[index * channels..][..channels].copy_from_slice(&decode(view, texel)[..channels])
                };
                indices.next().into_iter().for_each(copy);
            })?;
        }
        Ok(())
    }

    pub(super) fn read_texels(
        &self,
        view: &wgpu::TextureView,
        [x, top]: [u32; 2],
        [width, height]: [u32; 2],
        mut take: impl FnMut([f32; 4]),
    ) -> Result<()> {
        let texture = view.texture();
        let row_bytes = (width * TEXEL_BYTES).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let strip_rows = STRIP_BYTES / row_bytes;
        for y in (top..top + height).step_by(strip_rows as usize) {
            let rows = strip_rows.min(top + height - y);
            let strip: Vec<[f32; 4]> = Readback::fetch(&self.gpu, (rows * row_bytes).into(), |encoder, buffer| {
                let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
                encoder.copy_texture_to_buffer(
                    wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() },
                    wgpu::TexelCopyBufferInfo { buffer, layout },
                    wgpu::Extent3d { width, height: rows, depth_or_array_layers: 1 },
                );
            })?;
            let texels = strip.chunks((row_bytes / TEXEL_BYTES) as usize).flat_map(|row| &row[..width as usize]);
            texels.copied().for_each(&mut take);
        }
        Ok(())
    }
}

/// The channels of a view, from a texel of [`Frame::values`]. Those that the view lacks are zero.
pub(super) fn decode(view: View, texel: [f32; 4]) -> [f64; 3] {
    let [red, green, blue, _] = texel.map(f64::from);
    match view {
        View::LastSplat => [red + 65536.0 * green - 1.0, 0.0, 0.0],
        View::Normal => [red, green, blue].map(|channel| 2.0 * channel - 1.0),
        _ if view.channels() == 1 => [red, 0.0, 0.0],
        _ => [red, green, blue],
    }
}

pub(crate) fn check_size(gpu: &Gpu, [width, height]: [u32; 2]) -> Result<()> {
    let limit = gpu.device().limits().max_texture_dimension_2d;
    if width.max(height) > limit {
        return Err(Error::TooLarge(format!(
            "a picture of {width}x{height} is too large; a frame on this GPU has up to {limit} pixels each way"
        )));
    }
    Ok(())
}

/// The limit of a picture in host memory, which may be drawn in pieces.
pub(crate) fn check_picture_size([width, height]: [u32; 2]) -> Result<()> {
    const MAX_SIDE: u32 = 1 << 16;
    const MAX_PIXELS: u64 = 1 << 30;
    if width.max(height) > MAX_SIDE || u64::from(width) * u64::from(height) > MAX_PIXELS {
        let limits = format!("{MAX_SIDE} pixels each way, and {MAX_PIXELS} in all");
        return Err(Error::TooLarge(format!("a picture of {width}x{height} is too large; the limits are {limits}")));
    }
    Ok(())
}

fn new_texture(gpu: &Gpu, [width, height]: [u32; 2]) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usage;
    let descriptor = wgpu::TextureDescriptor {
        label: Some("frame"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: Rgba32Float,
        usage: Usage::STORAGE_BINDING | Usage::TEXTURE_BINDING | Usage::COPY_SRC | Usage::COPY_DST,
        view_formats: &[],
    };
    gpu.device().create_texture(&descriptor).create_view(&Default::default())
}
