//! Maps a click on the picture to a pixel or a tile to inspect, and a drag to a region.

use egui::{CursorIcon, PointerButton, Pos2, Rect, Response, Shape, Stroke, StrokeKind, Ui};

use super::output::Output;
use super::picture_area::{PictureArea, with_halo};
use super::theme;
use crate::TileMask;
use crate::analysis::Target;
use crate::viewer::commands::{Command, Pointer};
use crate::viewer::measurements::Inspected;
use crate::viewer::state::State;

#[derive(Default)]
pub(super) struct Picking {
    /// The pane in which a region is being dragged, and where the drag began.
    drag: Option<(Rect, Pos2)>,
    /// A click that may yet be half of a double click, and when that will be known.
    click: Option<(Inspected, f64)>,
}

impl Picking {
    /// Returns whether the drag is selecting a region.
    pub(super) fn show(
        &mut self,
        ui: &Ui,
        scene: &Response,
        area: &PictureArea,
        state: &State,
        out: &mut Output,
    ) -> bool {
        let position = scene.hover_pos().and_then(|pointer| area.fraction_at(pointer));
        let pointer = Pointer { position, is_down: ui.input(|input| input.pointer.any_down()) };
        out.commands.extend((pointer != state.pointer).then_some(Command::SetPointer(pointer)));
        if state.tools.tool.is_some_and(|tool| tool.draws() || tool.points() > 0) {
            *self = Self::default();
            return false;
        }
        self.click(ui, scene, area, state, out);
        self.drag(ui, scene, area, out)
    }

    fn click(&mut self, ui: &Ui, scene: &Response, area: &PictureArea, state: &State, out: &mut Output) {
        let pointer = scene.interact_pointer_pos();
        if scene.double_clicked() {
            self.click = None;
            out.commands.extend(pointer.and_then(|pointer| area.fraction_at(pointer)).map(Command::PickPivot));
        } else if let Some(pointer) = pointer.filter(|_| scene.clicked())
            && let Some(pane) = area.pane_at(pointer)
        {
            let pixel = area.pixel_at(pane, pointer);
            let target = match state.settings.tile_grid {
                true => Target::Tile((pixel / TileMask::TILE).into()),
                false => Target::Pixel(pixel.into()),
            };
            // A double click must not open the inspector. Once that is open, there is no need to wait.
            let delay = ui.options(|options| options.input_options.max_double_click_delay);
            let due = ui.time() + if state.requests.inspected.is_some() { 0.0 } else { delay };
            self.click = Some((Inspected { camera: area.camera.clone(), target }, due));
        }
        if let Some((inspected, _)) = self.click.take_if(|(_, due)| *due <= ui.time()) {
            out.send(Command::Inspect(Some(inspected.into())));
        } else if let Some((_, due)) = &self.click {
            ui.request_repaint_after_secs((due - ui.time()) as f32);
        }
    }

    fn drag(&mut self, ui: &Ui, scene: &Response, area: &PictureArea, out: &mut Output) -> bool {
        let is_armed = out.modes.wants_region || ui.input(|input| input.modifiers.command);
        if self.drag.is_some() || (is_armed && scene.hovered()) {
            ui.set_cursor_icon(CursorIcon::Crosshair);
        }
        if is_armed && scene.drag_started_by(PointerButton::Primary) {
            let inside = area.rect().shrink((0.25 * area.rect().size().min_elem()).min(1.0));
            let start = ui.input(|input| input.pointer.press_origin()).map(|start| inside.clamp(start));
            self.drag = start.and_then(|start| Some((area.pane_at(start)?, start)));
        }
        let Some((pane, start)) = self.drag else { return false };
        let end = ui.input(|input| input.pointer.latest_pos()).unwrap_or(start);
        if scene.dragged() {
            let outline =
                |stroke| Shape::rect_stroke(Rect::from_two_pos(start, pane.clamp(end)), 0, stroke, StrokeKind::Middle);
            ui.painter().add(with_halo(Stroke::new(1.5, theme::BRIGHT), outline));
        } else {
            let [a, b] = [start, end].map(|corner| area.pixel_at(pane, corner));
            let (origin, size) = (a.min(b), a.max(b) - a.min(b) + 1);
            let target = Target::Region([origin.x, origin.y, size.x, size.y]);
            out.send(Command::Inspect(Some(Inspected { camera: area.camera.clone(), target }.into())));
            (*self, out.modes.wants_region) = Default::default();
        }
        true
    }
}
