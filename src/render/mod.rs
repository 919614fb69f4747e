//! The frame: cull, compact, project, sort, bin into tiles and rasterize, all on the GPU.

mod bands;
#[cfg(feature = "viewer")]
mod blit;
mod buffers;
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "the benchmark needs only part of it"))]
mod display;
mod draw;
mod frame;
mod gpu_scene;
mod inspect;
mod kernels;
mod layers;
mod many;
mod measure;
mod outcome;
mod packing;
mod pipeline;
mod probe;
mod rank;
mod renderer;
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "the benchmark needs only part of it"))]
mod resolve;
mod room;
#[cfg(test)]
mod tests;
mod timer;
#[cfg(feature = "viewer")]
mod transfer;
mod uniforms;
mod variant;

pub use self::frame::Frame;
pub use self::gpu_scene::GpuScene;
pub use self::inspect::{Hit, PixelReport, TileReport};
pub use self::outcome::{FrameStats, Outcome};
pub use self::rank::SplatCost;
pub use self::renderer::Renderer;
#[cfg(feature = "viewer")]
pub(crate) use self::{blit::Blit, resolve::Resolve, transfer::Download};
pub(crate) use self::{
    display::Display,
    frame::check_size,
    resolve::{Look, Mix},
};
