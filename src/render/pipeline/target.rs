//! What a frame is drawn into.

/// The textures that a frame is drawn into, and the buffers that say what to draw.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Target {
    /// The part of the picture that the textures hold, which is all of it unless it is too large for them.
    pub(crate) origin: [u32; 2],
    pub(crate) size: [u32; 2],
    pub(crate) color: wgpu::TextureView,
    pub(crate) values: wgpu::TextureView,
    /// A bit for each tile, which says whether to draw it when there is a mask.
    pub(crate) mask: wgpu::Buffer,
    /// See `shaders/common/marks.wgsl`.
    pub(crate) marks: wgpu::Buffer,
    /// The list of the pages to draw.
    pub(crate) pages: wgpu::Buffer,
    /// The same picture in exact order, when `values` is to be the difference from it.
    pub(crate) exact: Option<wgpu::TextureView>,
}
