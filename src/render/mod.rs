//! The frame: cull, compact, project, sort, bin into tiles and rasterize, all on the GPU.

mod bands;
#[cfg(feature = "viewer")]
mod blit;
mod buffers;
mod frame;
mod gpu_scene;
mod kernels;
#[cfg(feature = "viewer")]
mod measure;
mod outcome;
mod pipeline;
mod renderer;
#[cfg(feature = "viewer")]
mod resolve;
#[cfg(test)]
mod tests;
mod timer;
mod uniforms;
mod variant;

pub use self::frame::Frame;
pub use self::gpu_scene::GpuScene;
pub use self::outcome::{FrameStats, Outcome};
pub use self::renderer::Renderer;
#[cfg(feature = "viewer")]
pub(crate) use self::{
    blit::Blit,
    measure::{Measure, Questions},
    resolve::{Download, Look, Mix, Resolve},
};
