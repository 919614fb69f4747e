//! The size of the picture, and where it lies in the window.

use glam::{UVec2, Vec2};

use crate::Camera;
use crate::detail::Resolution;

/// What decides the shape and the size of the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    /// The window does.
    Window,
    /// The camera keeps its aspect ratio, at the largest size that fits.
    Aspect,
    /// The camera keeps its resolution, and is scaled only on its way to the screen.
    Pixels,
}

/// The window, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Viewport {
    pub size: UVec2,
    /// The right edge of the panel. Pictures side by side keep clear of it.
    pub panel_edge: u32,
    pub pixels_per_point: f32,
    /// The largest texture dimension.
    pub largest_side: u32,
    /// winit does not report a dropped file on Wayland.
    pub takes_drops: bool,
}

impl Default for Viewport {
    fn default() -> Self {
        let largest_side = wgpu::Limits::default().max_texture_dimension_2d;
        Self { size: UVec2::ONE, panel_edge: 0, pixels_per_point: 1.0, largest_side, takes_drops: true }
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
}

impl Layout {
    /// `scale` is the size that is drawn over the size that is shown.
    pub(super) fn new(camera: &Camera, fit: Fit, scale: f32, side_by_side: bool, viewport: Viewport) -> Self {
        let (panes, left) = if side_by_side { (2, viewport.panel_edge.min(viewport.size.x / 2)) } else { (1, 0) };
        let space = UVec2::new((viewport.size.x - left) / panes, viewport.size.y).max(UVec2::ONE);
        let scale = scale.min(viewport.largest_side as f32 / (space.x * panes).max(space.y) as f32);
        let scaled = |size: UVec2, scale: f32| (size.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE);
        let fitted = camera.with_width(fitting(size_of(camera), space).x);
        let (camera, pane) = match fit {
            Fit::Window => (camera.with_size(scaled(space, scale).into()), space),
            Fit::Aspect => (camera.with_width(scaled(size_of(&fitted), scale).x), size_of(&fitted)),
            Fit::Pixels => (camera.clone(), scaled(size_of(camera), viewport.pixels_per_point).min(size_of(&fitted))),
        };
        let origin = UVec2::new(left, 0) + space.saturating_sub(pane) * UVec2::new(panes, 1) / 2;
        Self { camera, panes, origin, pane }
    }

    /// The size that all the panes take in the window.
    pub(super) fn extent(&self) -> UVec2 {
        self.pane * UVec2::new(self.panes, 1)
    }

    /// The origin and the size at which to show a picture. One from before the layout changed keeps its shape.
    pub(super) fn position_of(&self, picture: UVec2, window: UVec2) -> [UVec2; 2] {
        let size_at = |resolution: Resolution| size_of(&resolution.apply(&self.camera)) * UVec2::new(self.panes, 1);
        if Resolution::all().any(|resolution| size_at(resolution) == picture) {
            return [self.origin, self.extent()];
        }
        let size = fitting(picture, window);
        [(window - size) / 2, size]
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
        let viewport = Viewport { size: window.into(), panel_edge: 100, ..Viewport::default() };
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
    fn panes_side_by_side_clear_the_panel_and_share_their_pixels() {
        let (_, layout) = layout(Fit::Window, true, [900, 500]);
        assert_eq!([layout.origin, layout.extent()], [UVec2::new(100, 0), UVec2::new(800, 500)]);
        assert_eq!([0.25, 0.75, 1.0].map(|x| layout.pixel_at(Vec2::new(x, 0.5))), [[200, 250], [200, 250], [399, 250]]);
    }
}
