//! Draws Gaussian splat scenes on the GPU, in global, queue-sorted or exact per-pixel order.
//!
//! ```
//! use splatscope::{Gpu, GpuOptions, GpuScene, Options, Order, Renderer, io};
//!
//! let loaded = io::load("demo".as_ref(), &io::Progress::default())?;
//! let camera = loaded.first_view([1280, 720])?.with_width(64);
//! let mut options = Options::default();
//! options.order = Order::Queue(8);
//!
//! let gpu = Gpu::new(&GpuOptions::default())?;
//! let scene = GpuScene::upload(&gpu, &loaded.scene)?;
//! let picture = Renderer::new(&gpu).render(&scene, &camera, &options)?;
//! assert_eq!(picture.to_rgb8().len(), 3 * 64 * camera.height as usize);
//! # Ok::<(), splatscope::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | read a scene, or cameras | [`io`] |
//! | build one | [`Scene`], [`Splat`], [`Triangle`] |
//! | draw it, once or from many cameras | [`Renderer::render`], [`Renderer::render_all`] |
//! | draw it within a budget of splats, or of GPU memory | [`Levels`], [`GpuScene::stream`], [`Options::budget`] |
//! | draw without waiting | [`Renderer::draw`], [`Frame`] |
//! | find the splats behind a pixel or a region | [`Renderer::inspect_pixel`], [`Renderer::rank_region`] |
//! | draw the same picture on the CPU | [`reference`](mod@reference) |
//! | scan, compact or sort on the GPU | [`parallel`] |
//!
//! Vectors are those of [`glam`], and buffers and textures those of [`wgpu`]. Take both from this crate, so that the
//! versions match.

// The window is the only user of some helpers. The default build still finds any that are dead.
#![cfg_attr(not(feature = "viewer"), allow(dead_code, unused_imports))]

mod analysis;
mod camera;
mod camera_path;
mod cli;
mod detail;
mod document;
mod error;
mod framing;
mod gpu;
pub mod io;
mod names;
mod options;
mod page;
pub mod parallel;
mod picture;
pub mod reference;
mod render;
mod scene;
mod selection;
mod view_file;
#[cfg(feature = "viewer")]
mod viewer;

pub use camera::{Camera, Distortion, DistortionModel, Lens};
#[doc(hidden)]
pub use cli::run_command_line;
pub use detail::Levels;
pub use error::{Error, Result};
pub use glam;
pub use gpu::{Gpu, GpuOptions};
pub use options::{Footprint, IndexSet, Options, Order, SortPose, SplatBudget, TileMask, View};
pub use picture::{Difference, Heatmap, Picture};
pub use render::{Frame, FrameStats, GpuScene, Hit, Outcome, PixelReport, Renderer, SplatCost, TileReport};
pub use scene::{Extent, Scene, SortKey, Splat, Triangle};
pub use wgpu;
