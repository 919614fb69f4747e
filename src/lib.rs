//! Draws Gaussian splat scenes on the GPU, in global, queue-sorted or exact per-pixel order.

mod analysis;
mod camera;
mod cli;
mod error;
mod gpu;
pub mod io;
mod options;
pub mod parallel;
mod picture;
pub mod reference;
mod render;
mod scene;
#[cfg(feature = "viewer")]
mod viewer;

pub use camera::Camera;
#[doc(hidden)]
pub use cli::run_command_line;
pub use error::{Error, Result};
pub use glam;
pub use gpu::{Gpu, GpuOptions};
pub use options::{Options, Order, View};
pub use picture::{Difference, Heatmap, Picture};
pub use render::{Frame, FrameStats, GpuScene, Outcome, Renderer};
pub use scene::{Extent, Scene, Splat};
pub use wgpu;
