//! The size of the picture, and where it lies in the window.

use glam::{UVec2, Vec2};

use crate::Camera;
use crate::detail::Resolution;

/// In points.
pub(super) const PANEL_WIDTH: f32 = 280.0;
pub(super) const MENU_BAR_HEIGHT: f32 = 28.0;
pub(super) const INFO_BAR_HEIGHT: f32 = 48.0;
pub(super) const STATUS_HEIGHT: f32 = 24.0;

pub(super) fn space_around_picture(is_panel_hidden: bool) -> Vec2 {
    Vec2::new(if is_panel_hidden { 0.0 } else { PANEL_WIDTH }, MENU_BAR_HEIGHT + INFO_BAR_HEIGHT + STATUS_HEIGHT)
}

/// What decides the shape and the size of the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    /// The viewport does.
    Window,
    /// The camera keeps its aspect ratio, at the largest size that fits.
    Aspect,
    /// The camera keeps its resolution, and is scaled only on its way to the screen.
    Pixels,
}

/// The space that the panel and the bars leave for the picture, in the window's pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Viewport {
    pub origin: UVec2,
    pub size: UVec2,
    /// How much of it the inspector takes at the right. That only scales the picture on its way to the screen, so that
    /// it stays the picture that was inspected.
    pub inspector_width: u32,
    pub pixels_per_point: f32,
    /// The largest texture dimension.
    pub largest_side: u32,
    /// winit does not report a dropped file on Wayland.
    pub takes_drops: bool,
}

impl Default for Viewport {
    fn default() -> Self {
        let largest_side = wgpu::Limits::default().max_texture_dimension_2d;
        let (origin, size) = (UVec2::ZERO, UVec2::ONE);
        Self { origin, size, inspector_width: 0, pixels_per_point: 1.0, largest_side, takes_drops: true }
    }
}

impl Viewport {
    /// The origin and the size of `panes` pictures in a row, centred beside the inspector and shrunk if need be.
    fn place(self, size: UVec2, panes: u32) -> [UVec2; 2] {
        let free = self.size.saturating_sub(UVec2::new(self.inspector_width, 0));
        let pane = size.min(fitting(size, free / UVec2::new(panes, 1)));
        [self.origin + free.saturating_sub(pane * UVec2::new(panes, 1)) / 2, pane]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Layout {
    /// With the size that is drawn.
    pub camera: Camera,
    /// 1, or 2 side by side.
    pub panes: u32,
    /// The top left corner of the first pane, in the window's pixels.
    pub origin: UVec2,
    /// The size of each pane there.
    pub pane: UVec2,
    /// The share of the viewport's height that the picture would take alone.
    pub height_share: f64,
}

impl Layout {
    /// `scale` is the size that is drawn over the size that is shown.
    pub(super) fn new(camera: &Camera, fit: Fit, scale: f32, side_by_side: bool, viewport: Viewport) -> Self {
        let (panes, space) = (1 + u32::from(side_by_side), viewport.size.max(UVec2::ONE));
        let scale = scale.min(viewport.largest_side as f32 / (space.x * panes).max(space.y) as f32);
        let scaled = |size: UVec2, scale: f32| (size.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE);
        let fitted = camera.with_width(fitting(size_of(camera), space).x);
        let (camera, alone) = match fit {
            Fit::Window => (camera.with_size(scaled(space, scale).into()), space),
            Fit::Aspect => (camera.with_width(scaled(size_of(&fitted), scale).x), size_of(&fitted)),
            Fit::Pixels => (camera.clone(), scaled(size_of(camera), viewport.pixels_per_point).min(size_of(&fitted))),
        };
        let [origin, pane] = viewport.place(alone, panes);
        Self { camera, panes, origin, pane, height_share: f64::from(alone.y) / f64::from(space.y) }
    }

    /// The size that all the panes take in the window.
    pub(super) fn extent(&self) -> UVec2 {
        self.pane * UVec2::new(self.panes, 1)
    }

    /// The origin and the size at which to show a picture. One from before the layout changed keeps its shape.
    pub(super) fn position_of(&self, picture: UVec2, viewport: Viewport) -> [UVec2; 2] {
        let size_at = |resolution: Resolution| size_of(&resolution.apply(&self.camera)) * UVec2::new(self.panes, 1);
        if Resolution::all().any(|resolution| size_at(resolution) == picture) {
            return [self.origin, self.extent()];
        }
        viewport.place(fitting(picture, viewport.size), 1)
    }

    /// The pixel at a position from 0 to 1 across and down all the panes.
    pub(super) fn pixel_at(&self, position: Vec2) -> [u32; 2] {
        let size = size_of(&self.camera);
        let all = size * UVec2::new(self.panes, 1);
        ((position * all.as_vec2()).as_uvec2().min(all - 1) % size).into()
    }
}

pub(super) fn size_of(camera: &Camera) -> UVec2 {
    UVec2::new(camera.width, camera.height)
}

/// The largest size with the aspect ratio of `size` that fits in `space`.
fn fitting(size: UVec2, space: UVec2) -> UVec2 {
    let scaled =
        |side: u32, to: u32, from: u32| (u64::from(side) * u64::from(to) / u64::from(from)).min(u32::MAX.into());
    space
        .min(UVec2::new(scaled(size.x, space.y, size.y) as u32, scaled(size.y, space.x, size.x) as u32))
        .max(UVec2::ONE)
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    fn layout(fit: Fit, side_by_side: bool, window: [u32; 2]) -> (Camera, Layout) {
        let camera = Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::Y, 60.0, [400, 200]).unwrap();
        let viewport = Viewport { size: window.into(), ..Viewport::default() };
        (camera.clone(), Layout::new(&camera, fit, 1.0, side_by_side, viewport))
    }

    #[test]
    fn a_camera_that_keeps_its_shape_is_whole_in_any_window() {
        for (window, origin, width) in [([300, 900], [0, 375], 300), ([1000, 100], [400, 0], 200), ([1, 1], [0, 0], 1)]
        {
            let (camera, layout) = layout(Fit::Aspect, false, window);
            assert_eq!((layout.origin, layout.pane), (origin.into(), size_of(&layout.camera)));
            assert_eq!(layout.camera, camera.with_width(width));
        }
    }

    #[test]
    fn a_camera_that_keeps_its_pixels_is_only_ever_shrunk() {
        for (window, pane) in [([1000, 1000], [400, 200]), ([200, 1000], [200, 100])] {
            let (camera, layout) = layout(Fit::Pixels, false, window);
            assert_eq!((layout.camera, layout.pane), (camera, pane.into()));
        }
    }

    #[test]
    fn panes_side_by_side_are_whole_and_share_the_pixels_of_the_single_picture() {
        let [(_, single), (_, both)] = [false, true].map(|side_by_side| layout(Fit::Window, side_by_side, [800, 500]));
        assert_eq!([both.origin, both.extent()], [UVec2::new(0, 125), UVec2::new(800, 250)]);
        assert_eq!([0.25, 0.75, 1.0].map(|x| both.pixel_at(Vec2::new(x, 0.5))), [[400, 250], [400, 250], [799, 250]]);
        assert_eq!(both.camera, single.camera);
    }
}
