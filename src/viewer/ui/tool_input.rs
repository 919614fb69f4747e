//! What the pointer does in the picture while an editing tool is in use.

use egui::{
    Align2, Color32, CursorIcon, PointerButton, Pos2, Rect, Response, Shape, Stroke, StrokeKind, TextStyle, Ui,
};
use glam::DVec2;

use super::output::Output;
use super::picture_area::{PictureArea, with_halo};
use super::{format, handles, theme};
use crate::selection::{Area, Combine};
use crate::viewer::state::State;
use crate::viewer::tools::{Tool, ToolCommand};

const LINE: Stroke = Stroke { width: 1.5, color: theme::BRIGHT };

#[derive(Default)]
pub(super) struct ToolInput {
    /// The pane that a shape is being drawn in, and the pointer's way so far.
    stroke: Option<(Rect, Vec<Pos2>)>,
}

impl ToolInput {
    /// Returns whether the tool has the pointer's drag.
    pub(super) fn show(
        &mut self,
        ui: &Ui,
        scene: &Response,
        area: &PictureArea,
        state: &State,
        out: &mut Output,
    ) -> bool {
        self.stroke.take_if(|_| !state.tools.tool.is_some_and(Tool::draws));
        match state.tools.tool {
            Some(tool) if tool.draws() => return self.draw(ui, scene, area, tool, out),
            Some(tool) if tool.points() > 0 => pick(ui, scene, area, state, out),
            Some(_) => out.tools.volume.iter_mut().for_each(|volume| handles::show(ui, area, volume)),
            None => {}
        }
        false
    }

    fn draw(&mut self, ui: &Ui, scene: &Response, area: &PictureArea, tool: Tool, out: &mut Output) -> bool {
        let (modifiers, origin, pointer) =
            ui.input(|it| (it.modifiers, it.pointer.press_origin(), it.pointer.latest_pos()));
        let (radius, is_dab) = (out.tools.brush_radius, tool == Tool::Brush && scene.clicked());
        if !modifiers.alt && (scene.drag_started_by(PointerButton::Primary) || is_dab) {
            let start = origin.or(pointer);
            self.stroke = start.map(|start| (area.pane_at(start).unwrap_or(area.panes[0]), vec![start]));
        }
        if let Some(at) = pointer.filter(|_| self.stroke.is_some() || (scene.hovered() && !modifiers.alt)) {
            ui.set_cursor_icon(CursorIcon::Crosshair);
            (tool == Tool::Brush)
                .then(|| ui.painter().add(with_halo(LINE, |line| Shape::circle_stroke(at, radius, line))));
        }
        let Some((pane, points)) = &mut self.stroke else { return false };
        points.extend(pointer.filter(|at| points.last() != Some(at)));
        let ends = [points[0], points[points.len() - 1]];
        if scene.dragged() {
            ui.painter().add(match tool {
                Tool::Rectangle => with_halo(LINE, |line| {
                    Shape::rect_stroke(Rect::from_two_pos(ends[0], ends[1]), 0, line, StrokeKind::Middle)
                }),
                Tool::Lasso => with_halo(LINE, |line| Shape::closed_line(points.clone(), line)),
                _ => Shape::line(points.clone(), Stroke::new(2.0 * radius, Color32::from_white_alpha(48))),
            });
            return true;
        }
        let scale = area.camera.size().y / f64::from(pane.height());
        let pixel = |at: Pos2| scale * DVec2::new((at.x - pane.left()).into(), (at.y - pane.top()).into());
        let way = points.iter().copied().map(pixel).collect();
        let shape = match tool {
            Tool::Rectangle => Area::Rectangle(ends.map(pixel)),
            Tool::Lasso => Area::Lasso(way),
            _ => Area::Brush(way, scale * f64::from(radius)),
        };
        let held =
            [(modifiers.command, Combine::Subtract), (modifiers.shift, Combine::Add)].into_iter().find(|it| it.0);
        out.tool(ToolCommand::SelectArea(shape, held.map_or(out.tools.combine, |(_, combine)| combine)));
        self.stroke = None;
        true
    }
}

fn pick(ui: &Ui, scene: &Response, area: &PictureArea, state: &State, out: &mut Output) {
    if scene.hovered() {
        ui.set_cursor_icon(CursorIcon::Crosshair);
    }
    let clicked =
        scene.interact_pointer_pos().filter(|_| scene.clicked()).and_then(|pointer| area.fraction_at(pointer));
    clicked.into_iter().for_each(|position| out.tool(ToolCommand::PickPoint(position)));

    let (points, stroke) = (&state.tools.points, Stroke::new(2.0, theme::WARNING));
    area.polyline(ui, points, stroke);
    for at in points.iter().filter_map(|&point| area.project(point)) {
        area.paint(ui, &with_halo(stroke, |stroke| Shape::circle_stroke(at, 4.0, stroke)));
    }
    if let (Some(Tool::Measure), &[a, b], Some(open)) = (state.tools.tool, &points[..], &state.scene)
        && let Some(middle) = area.project(a.midpoint(b))
    {
        let length = format::number(open.document.transform().scale * a.distance(b));
        let text = ui.painter().layout_no_wrap(length, TextStyle::Body.resolve(ui.style()), theme::BRIGHT);
        let rect = Align2::CENTER_BOTTOM.anchor_size(middle - egui::vec2(0.0, 8.0), text.size());
        ui.painter().rect_filled(rect.expand(3.0), 4, theme::CARD);
        ui.painter().galley(rect.min, text, theme::BRIGHT);
    }
}
