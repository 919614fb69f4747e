//! The card that shows the inspected pixel, tile or region, and selects and hides its splats.

mod pixel;
mod region;
mod rows;
mod tile;

use std::mem::discriminant;
use std::sync::Arc;

use egui::{Align2, Button, Rect, RichText, ScrollArea, Sides, Stroke, Ui, vec2};

use self::region::RegionList;
use self::rows::Rows;
use super::output::Output;
use super::overlay::Outline;
use super::picture_area::PictureArea;
use super::{format, theme, widgets};
use crate::IndexSet;
use crate::analysis::{Inspection, Target};
use crate::document::Edit;
use crate::viewer::commands::{CameraCommand, Command};
use crate::viewer::measurements::Inspected;
use crate::viewer::open_scene::{OpenScene, same_pose};
use crate::viewer::state::State;

/// More would hide the picture, and slow the window.
const MAX_OUTLINES: usize = 200;
/// What the buttons under a list take.
const FOOTER_HEIGHT: f32 = 32.0;

#[derive(Default)]
pub(super) struct Inspector {
    region: RegionList,
    /// What the selection was last started for. Measuring the same again leaves the selection alone.
    started: Option<Inspected>,
    /// The splat whose row is under the pointer, and whether it is of the first scene.
    hovered: Option<(u32, bool)>,
}

impl Inspector {
    /// Shows the card within `free`, above `readouts` and off its target. Returns what is still free at the top.
    pub(super) fn show(
        &mut self,
        ui: &Ui,
        area: &PictureArea,
        state: &State,
        out: &mut Output,
        free: Rect,
        readouts: Rect,
    ) -> Rect {
        let Some((open, inspected)) = state.scene.as_ref().zip(state.requests.inspected.as_ref()) else {
            (self.started, self.hovered) = (None, None);
            return free;
        };
        let is_pixel = matches!(inspected.target, Target::Pixel(_) | Target::WorstPixel);
        let (width, margins) = (if is_pixel { pixel::WIDTH } else { rows::WIDTH }, theme::card().total_margin().sum());
        let taken = width + margins.x + 2.0 * theme::GAP;
        let target_left = inspected
            .corners()
            .map(|[min, _]| area.panes[0].lerp_inside([(min / inspected.camera.size()).x as f32, 0.0]).x);
        let is_left = target_left.is_some_and(|x| x > (free.right() - taken).max(free.left() + taken - theme::GAP));
        let (corner, offset, bottom) = if is_left {
            (Align2::LEFT_TOP, free.left() + theme::GAP, readouts.bottom())
        } else {
            (Align2::RIGHT_TOP, -theme::GAP, readouts.top() - if readouts.height() > 0.0 { theme::GAP } else { 0.0 })
        };
        let height = (bottom - theme::GAP - margins.y).max(0.0);
        let mut rows = Rows::new(open.document.selected(), self.hovered);
        let card = widgets::floating(ui, "inspector", corner, vec2(offset, theme::GAP), |ui| {
            theme::card().show(ui, |ui| {
                ui.set_width(width);
                ui.set_max_height(height);
                ScrollArea::vertical().auto_shrink([false, true]).show(ui, |ui| {
                    rows.bottom = ui.cursor().top() + height - FOOTER_HEIGHT;
                    header(ui, open, inspected, state.results.inspection.progress.is_some(), out);
                    self.contents(ui, state, out, inspected, &mut rows);
                });
            });
        });
        if std::mem::replace(&mut self.hovered, rows.hovered) != rows.hovered {
            ui.request_repaint();
        }
        out.commands.extend(rows.new_selection.map(|selection| Command::Edit(Edit::Select(Arc::new(selection)))));
        if is_left { free.with_min_x(card.right()) } else { free.with_max_x(card.left()) }
    }

    fn contents(&mut self, ui: &mut Ui, state: &State, out: &mut Output, inspected: &Inspected, rows: &mut Rows<'_>) {
        let result = &state.results.inspection;
        // An older result of the same kind is shown until the new one arrives.
        let latest = result.value.as_ref().filter(|it| discriminant(&it.1.target()) == discriminant(&inspected.target));
        let Some(latest) = latest else {
            ui.weak("Measuring…");
            return;
        };
        let (asked, inspection) = &***latest;
        let is_fresh = result.progress.is_none() && asked == inspected;
        let is_new = is_fresh && self.started.replace(inspected.clone()).as_ref() != Some(inspected);
        match inspection {
            Inspection::Pixel(pixel) => {
                rows.select_if(is_new, []);
                let clicked = pixel::show(ui, pixel, state, rows).map(Target::Pixel);
                out.commands.extend(
                    clicked.map(|target| Command::Inspect(Some(Inspected { target, ..inspected.clone() }.into()))),
                );
            }
            Inspection::Tile(tile) => {
                rows.select_if(is_new, tile.splats.iter().copied());
                tile::show(ui, tile, rows);
            }
            Inspection::Region(region) => self.region.show(ui, region, latest, is_new, rows),
        }
        footer(ui, rows.selected, is_fresh, out);
    }

    /// The splats to draw a line around, the topmost last.
    pub(super) fn outlined(&self, state: &State) -> Vec<Outline> {
        let Some(open) = &state.scene else { return Vec::new() };
        let thin = |index, color| Outline { index, is_first_scene: true, stroke: Stroke::new(1.0, color) };
        let mut outlines: Vec<_> = match state.results.inspection.latest() {
            // From its own camera, they all lie on the tile and would hide it.
            Some((_, Inspection::Tile(_))) if open.frozen().is_none() => Vec::new(),
            Some((_, Inspection::Tile(tile))) => {
                let spread = tile.splats.iter().enumerate().step_by(tile.splats.len().div_ceil(MAX_OUTLINES).max(1));
                let color = |position| if position < tile.used { theme::ACCENT } else { theme::WARNING };
                spread.rev().map(|(position, &index)| thin(index, color(position).gamma_multiply(0.7))).collect()
            }
            _ => open.document.selected().iter().take(MAX_OUTLINES).map(|index| thin(index, theme::ACCENT)).collect(),
        };
        let stroke = Stroke::new(2.0, theme::BRIGHT);
        outlines.extend(self.hovered.map(|(index, is_first_scene)| Outline { index, is_first_scene, stroke }));
        outlines
    }
}

fn footer(ui: &mut Ui, selected: &Arc<IndexSet>, is_fresh: bool, out: &mut Output) {
    ui.horizontal(|ui| {
        for (name, edit) in [("Hide selected", Edit::Hide as fn(_) -> _), ("Show only selected", Edit::ShowOnly)] {
            if ui.add_enabled(is_fresh && !selected.is_empty(), Button::new(name)).clicked() {
                out.send(Command::Edit(edit(Arc::clone(selected))));
            }
        }
        ui.weak(if selected.is_empty() { "none".into() } else { format::count(selected.len() as u64) });
    });
}

fn header(ui: &mut Ui, open: &OpenScene, Inspected { camera, target }: &Inspected, is_busy: bool, out: &mut Output) {
    let title = match target {
        Target::Pixel([x, y]) => format!("Pixel {x},{y}"),
        Target::Tile([column, row]) => format!("Tile {column},{row}"),
        Target::Region([x, y, width, height]) => format!("Region {x},{y},{width},{height}"),
        Target::WorstPixel => "The worst pixel".into(),
        Target::WorstTile => "The worst tile".into(),
    };
    let title = |ui: &mut Ui| {
        ui.label(RichText::new(title).color(theme::BRIGHT));
        if is_busy {
            ui.label(RichText::new("…").color(theme::ACCENT));
        }
    };
    let buttons = |ui: &mut Ui| {
        if ui.button("Close").accessible_name("Close inspector").on_hover_text("Escape").clicked() {
            out.send(Command::Inspect(None));
        }
        let has_left = open.frozen().is_none() && !same_pose(open.navigation.camera(), camera);
        if has_left && ui.button("Go back").on_hover_text("To the view that this was measured in").clicked() {
            out.camera(CameraCommand::GoTo(camera.clone().into()));
        }
    };
    Sides::new().height(22.0).show(ui, title, buttons);
}
