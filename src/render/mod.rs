//! The frame: project, compact, bin, sort, list the tiles and rasterize, all on the GPU.
//!
//! `store` holds a scene on the GPU. `pipeline` binds the stages of a frame, and `submit` runs them within a budget.
//! The `renderer` joins those to draw into a `frame`. `inspect` asks about its splats, and `display` shows it.

mod display;
mod frame;
mod inspect;
mod many;
mod pipeline;
mod renderer;
mod store;
mod submit;
#[cfg(test)]
mod tests;

pub(crate) use self::display::Display;
pub(crate) use self::display::resolve::{Mix, ResolveSettings};
pub(crate) use self::display::{blit::Blit, resolve::Resolve, transfer::Download};
pub use self::frame::Frame;
pub(crate) use self::frame::{check_picture_size, check_size};
pub use self::inspect::{Hit, PixelReport, SplatCost, TileReport};
pub(crate) use self::pipeline::commands::Timing;
pub use self::renderer::Renderer;
pub use self::store::GpuScene;
pub use self::store::pages::Pages;
pub use self::submit::outcome::{FrameStats, Outcome};
