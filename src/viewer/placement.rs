//! The window's size and state, as they are saved.

use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window, WindowAttributes};

use super::preferences::Placement;

const DEFAULT_SIZE: [u32; 2] = [1280, 800];
/// A window that opened smaller than this might not be found.
const SMALLEST_SIZE: [u32; 2] = [320, 240];

impl Placement {
    /// This placement, updated from the window's current state.
    pub(super) fn following(self, window: &Window) -> Self {
        let (maximized, fullscreen) = (window.is_maximized(), window.fullscreen().is_some());
        let size: [u32; 2] = window.inner_size().to_logical::<u32>(window.scale_factor()).into();
        // Some systems give a minimised window no size.
        if size.contains(&0) {
            return self;
        }
        Self { size: if maximized || fullscreen { self.size } else { Some(size) }, maximized, fullscreen }
    }

    /// The window attributes for this placement, unless a size in pixels is requested.
    pub(super) fn attributes(self, asked: Option<[u32; 2]>, event_loop: &ActiveEventLoop) -> WindowAttributes {
        let attributes = Window::default_attributes();
        if let Some(size) = asked {
            return attributes.with_inner_size(PhysicalSize::<u32>::from(size));
        }
        let screens = event_loop.available_monitors().map(|it| it.size().to_logical::<u32>(it.scale_factor()).into());
        attributes
            .with_inner_size(LogicalSize::<u32>::from(self.size.map_or(DEFAULT_SIZE, |size| fitted(size, screens))))
            .with_maximized(self.maximized)
            .with_fullscreen(self.fullscreen.then_some(Fullscreen::Borderless(None)))
    }
}

/// The screen that a size was saved on may be gone.
fn fitted(size: [u32; 2], screens: impl Iterator<Item = [u32; 2]>) -> [u32; 2] {
    let largest = screens.reduce(|a, b| [a[0].max(b[0]), a[1].max(b[1])]).unwrap_or(DEFAULT_SIZE);
    [0, 1].map(|axis| size[axis].min(largest[axis]).max(SMALLEST_SIZE[axis]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_size_is_kept_within_the_screens_and_large_enough_to_find() {
        let screens = || [[1920, 1080], [1200, 1600]].into_iter();
        assert_eq!(fitted([900, 1500], screens()), [900, 1500]);
        assert_eq!(fitted([u32::MAX, 0], screens()), [1920, 240]);
        assert_eq!(fitted([u32::MAX, 500], std::iter::empty()), [1280, 500]);
    }
}
