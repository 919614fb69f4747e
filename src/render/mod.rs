//! The frame: cull, compact, project, sort, bin into tiles and rasterize, all on the GPU.

mod bands;
mod buffers;
mod frame;
mod gpu_scene;
mod kernels;
mod outcome;
mod pipeline;
mod renderer;
#[cfg(test)]
mod tests;
mod timer;
mod uniforms;
mod variant;

pub use self::frame::Frame;
pub use self::gpu_scene::GpuScene;
pub use self::outcome::{FrameStats, Outcome};
pub use self::renderer::Renderer;
