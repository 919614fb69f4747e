//! The frame: project, compact, bin, sort, list the tiles and rasterize, all on the GPU.
//!
//! `store` holds a scene on the GPU. `pipeline` binds the stages of a frame, and `submit` runs them within a budget of work.
//! The `renderer` joins those to draw into a `frame`. `inspect` asks about its splats, and `display` shows it.
//! A scene that is streamed is drawn exactly in `passes`, or in real time by `live` with the help of a `streamer`.

mod display;
mod frame;
mod inspect;
mod live;
mod many;
mod passes;
mod pipeline;
mod renderer;
mod store;
mod streamer;
mod submit;
#[cfg(test)]
mod tests;

pub(crate) use self::display::Display;
pub(crate) use self::display::resolve::{Mix, ResolveSettings};
pub(crate) use self::display::{blit::Blit, measure::Measure, resolve::Resolve, transfer::Download};
pub use self::frame::Frame;
pub(crate) use self::frame::{check_picture_size, check_size};
pub use self::inspect::{Hit, PixelReport, SplatCost, TileReport};
pub(crate) use self::live::{LiveScene, Pace};
pub(crate) use self::pipeline::commands::Timing;
pub use self::renderer::Renderer;
pub use self::store::GpuScene;
pub use self::submit::outcome::{FrameStats, Outcome};
