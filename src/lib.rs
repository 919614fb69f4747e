//! Draws Gaussian splat scenes on the GPU, in global, queue-sorted or exact per-pixel order.

mod camera;
mod error;
pub mod io;
mod options;
mod picture;
mod scene;

pub use camera::Camera;
pub use error::{Error, Result};
pub use glam;
pub use options::{Options, Order, View};
pub use picture::{Difference, Heatmap, Picture};
pub use scene::{Extent, Scene, Splat};
pub use wgpu;
