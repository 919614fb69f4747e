//! Turns a click on the picture into a pixel or a tile to study, and a drag into a region.

use egui::{CursorIcon, PointerButton, Pos2, Rect, Response, Shape, Stroke, StrokeKind, Ui};

use super::stage::{Stage, edged};
use super::theme;
use crate::TileMask;
use crate::viewer::commands::Command;
use crate::viewer::state::State;
use crate::viewer::studies::{Focus, Subject};

#[derive(Default)]
pub(super) struct Picking {
    /// Whether the next drag chooses a region even without Ctrl.
    pub wants_region: bool,
    /// The pane in which a region is being dragged, and where the drag began.
    drag: Option<(Rect, Pos2)>,
    /// A click that may yet be half of a double click, and when that will be known.
    click: Option<(Focus, f64)>,
}

impl Picking {
    /// Returns whether the pointer's drag is taken.
    pub(super) fn show(&mut self, ui: &Ui, scene: &Response, stage: &Stage, state: &mut State) -> bool {
        state.cursor = scene.hover_pos().and_then(|pointer| stage.share(pointer));
        state.dragging = ui.input(|input| input.pointer.any_down());
        self.click(ui, scene, stage, state);
        self.drag(ui, scene, stage, state)
    }

    fn click(&mut self, ui: &Ui, scene: &Response, stage: &Stage, state: &mut State) {
        let pointer = scene.interact_pointer_pos();
        if scene.double_clicked() {
            self.click = None;
            state.commands.extend(pointer.and_then(|pointer| stage.share(pointer)).map(Command::PickPivot));
        } else if let Some(pointer) = pointer.filter(|_| scene.clicked())
            && let Some(pane) = stage.pane_at(pointer)
        {
            let pixel = stage.pixel_at(pane, pointer);
            let subject = match state.settings.tile_grid {
                true => Subject::Tile((pixel / TileMask::TILE).into()),
                false => Subject::Pixel(pixel.into()),
            };
            // Once the card is open, a double click has nothing to flash up.
            let delay = ui.options(|options| options.input_options.max_double_click_delay);
            let due = ui.time() + if state.studies.focus.is_some() { 0.0 } else { delay };
            self.click = Some((Focus { camera: stage.camera.clone(), subject }, due));
        }
        if let Some((focus, _)) = self.click.take_if(|(_, due)| *due <= ui.time()) {
            state.studies.focus = Some(focus);
        } else if let Some((_, due)) = &self.click {
            ui.request_repaint_after_secs((due - ui.time()) as f32);
        }
    }

    fn drag(&mut self, ui: &Ui, scene: &Response, stage: &Stage, state: &mut State) -> bool {
        let is_armed = self.wants_region || ui.input(|input| input.modifiers.command);
        if self.drag.is_some() || (is_armed && scene.hovered()) {
            ui.set_cursor_icon(CursorIcon::Crosshair);
        }
        if is_armed && scene.drag_started_by(PointerButton::Primary) {
            let inside = stage.rect().shrink((0.25 * stage.rect().size().min_elem()).min(1.0));
            let start = ui.input(|input| input.pointer.press_origin()).map(|start| inside.clamp(start));
            self.drag = start.and_then(|start| Some((stage.pane_at(start)?, start)));
        }
        let Some((pane, start)) = self.drag else { return false };
        let end = ui.input(|input| input.pointer.latest_pos()).unwrap_or(start);
        if scene.dragged() {
            let outline =
                |stroke| Shape::rect_stroke(Rect::from_two_pos(start, pane.clamp(end)), 0, stroke, StrokeKind::Middle);
            ui.painter().add(edged(Stroke::new(1.5, theme::BRIGHT), outline));
        } else {
            let [a, b] = [start, end].map(|corner| stage.pixel_at(pane, corner));
            let (origin, size) = (a.min(b), a.max(b) - a.min(b) + 1);
            let subject = Subject::Region([origin.x, origin.y, size.x, size.y]);
            state.studies.focus = Some(Focus { camera: stage.camera.clone(), subject });
            *self = Self::default();
        }
        true
    }
}
