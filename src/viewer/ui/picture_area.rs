//! Where the picture lies in the window, and where a point of the scene lies in the picture.

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, Ui, vec2};
use glam::{DVec2, DVec3, UVec2, Vec2};

use crate::Camera;
use crate::viewer::layout::size_of;
use crate::viewer::state::State;

/// In picture sizes. Lines are cut off beyond this, since a pinhole projection is unbounded.
const CLIP_LIMIT: f64 = 20.0;

/// The segments that a line is cut into, so that a lens can bend it and a camera can stand beside it.
pub(super) const SEGMENTS: u32 = 16;

pub(super) struct PictureArea {
    pub camera: Camera,
    /// One, or two side by side, in points.
    pub panes: Vec<Rect>,
    pixels_per_point: f32,
}

impl PictureArea {
    pub(super) fn of(state: &State) -> Option<Self> {
        let (layout, pixels_per_point) = (state.layout()?, state.viewport.pixels_per_point);
        let points = |pixels: UVec2| vec2(pixels.x as f32, pixels.y as f32) / pixels_per_point;
        let pane = |index| {
            let origin = layout.origin + layout.pane * UVec2::new(index, 0);
            Rect::from_min_size(points(origin).to_pos2(), points(layout.pane))
        };
        Some(Self { panes: (0..layout.panes).map(pane).collect(), camera: layout.camera, pixels_per_point })
    }

    /// All of the panes.
    pub(super) fn rect(&self) -> Rect {
        self.panes[0].union(self.panes[self.panes.len() - 1])
    }

    /// The pointer's position from 0 to 1 across and down all the panes, if it is over them.
    pub(super) fn fraction_at(&self, pointer: Pos2) -> Option<Vec2> {
        let (rect, center) = (self.rect(), self.center_of(pointer));
        rect.contains(center).then(|| Vec2::from_array(((center - rect.min) / rect.size()).into()))
    }

    pub(super) fn pane_at(&self, pointer: Pos2) -> Option<Rect> {
        self.panes.iter().copied().find(|pane| pane.contains(self.center_of(pointer)))
    }

    /// The pixel of this pane that is nearest to the pointer.
    pub(super) fn pixel_at(&self, pane: Rect, pointer: Pos2) -> UVec2 {
        let (fraction, size) = ((self.center_of(pointer) - pane.min) / pane.size(), size_of(&self.camera));
        (Vec2::from_array(fraction.into()) * size.as_vec2()).as_uvec2().min(size - 1)
    }

    /// The pointer's position is the corner of a pixel; its centre cannot round to a neighbour.
    fn center_of(&self, pointer: Pos2) -> Pos2 {
        pointer + egui::Vec2::splat(0.5 / self.pixels_per_point)
    }

    /// Where a point of the picture lies in the first pane.
    pub(super) fn position_of(&self, pixel: DVec2) -> Pos2 {
        self.panes[0].lerp_inside((pixel / self.camera.size()).as_vec2().to_array())
    }

    /// Where a point of the scene lies in the first pane, if the lens can see that way.
    pub(super) fn project(&self, point: DVec3) -> Option<Pos2> {
        let camera = &self.camera;
        let pixel = camera.project(camera.world_from_camera.transpose() * (point - camera.position))?;
        ((pixel / camera.size()).abs().max_element() < CLIP_LIMIT).then(|| self.position_of(pixel))
    }

    /// Paints, in each pane, a shape that was laid out in the first.
    pub(super) fn paint(&self, ui: &Ui, shape: &Shape) {
        for pane in &self.panes {
            let mut moved = shape.clone();
            moved.translate(pane.min - self.panes[0].min);
            Painter::with_clip_rect(ui.painter(), *pane).add(moved);
        }
    }

    /// Paints straight lines from each point of the scene to the next.
    pub(super) fn polyline(&self, ui: &Ui, corners: &[DVec3], stroke: Stroke) {
        self.line(ui, along(corners, SEGMENTS, DVec3::lerp), stroke);
    }

    /// Paints a line through points of the scene, with a dark edge that sets it off from any picture.
    pub(super) fn line(&self, ui: &Ui, points: impl Iterator<Item = DVec3>, stroke: Stroke) {
        let positions: Vec<_> = points.map(|point| self.project(point)).collect();
        let wraps = |a: Pos2, b: Pos2| !self.camera.lens.is_planar() && a.distance(b) > 0.5 * self.panes[0].height();
        let runs = positions.chunk_by(|a, b| a.zip(*b).is_some_and(|(a, b)| !wraps(a, b))).filter(|run| run.len() > 1);
        for run in runs {
            let run: Vec<Pos2> = run.iter().flatten().copied().collect();
            self.paint(ui, &with_halo(stroke, |stroke| Shape::line(run.clone(), stroke)));
        }
    }
}

/// A shape in this stroke, over the same in a wider and darker one.
pub(super) fn with_halo(stroke: Stroke, shape: impl Fn(Stroke) -> Shape) -> Shape {
    let edge = Stroke::new(2.0 * stroke.width + 0.5, Color32::from_black_alpha(stroke.color.a() / 4 * 3));
    Shape::Vec(vec![shape(edge), shape(stroke)])
}

/// Points along straight lines from each corner to the next.
pub(super) fn along<P: Copy>(corners: &[P], segments: u32, mix: fn(P, P, f64) -> P) -> impl Iterator<Item = P> {
    let steps = move |ends: &[P]| {
        let (from, to) = (ends[0], ends[1]);
        (1..=segments).map(move |step| mix(from, to, f64::from(step) / f64::from(segments)))
    };
    corners.first().copied().into_iter().chain(corners.windows(2).flat_map(steps))
}
