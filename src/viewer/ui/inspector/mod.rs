//! The pane at the right that shows the inspected pixel, tile or region, and selects and hides its splats.

mod pixel;
mod region;
mod rows;
mod tile;

use std::mem::discriminant;
use std::sync::Arc;

use egui::{Frame, Margin, Panel, RichText, ScrollArea, Sides, Stroke, Ui};

use self::region::RegionList;
use self::rows::Rows;
use super::output::Output;
use super::overlay::Outline;
use super::widgets::Explained;
use super::{actions, export, format, theme, widgets};
use crate::analysis::{Inspection, Target};
use crate::document::Edit;
use crate::viewer::commands::{CameraCommand, Command, Subject};
use crate::viewer::measurements::{Inspected, TableKind};
use crate::viewer::open_scene::{OpenScene, same_pose};
use crate::viewer::state::State;

/// More would hide the picture, and slow the window.
const MAX_OUTLINES: usize = 200;
/// In points.
const MIN_WIDTH: f32 = 360.0;
const MIN_PICTURE_WIDTH: f32 = 120.0;

#[derive(Default)]
pub(super) struct Inspector {
    region: RegionList,
    /// What the selection was last started for. Measuring the same again leaves the selection alone.
    started: Option<Inspected>,
    /// The splat whose row is under the pointer, and whether it is of the first scene.
    hovered: Option<(u32, bool)>,
}

impl Inspector {
    pub(super) fn show(&mut self, ui: &mut Ui, state: &State, out: &mut Output) {
        let Some((open, inspected)) = state.scene.as_ref().zip(state.requests.inspected.as_ref()) else {
            (self.started, self.hovered) = (None, None);
            return;
        };
        let widest = (ui.available_width() - MIN_PICTURE_WIDTH).max(MIN_WIDTH);
        let pane = Panel::right("inspector").resizable(true).size_range(MIN_WIDTH..=widest);
        let mut rows = Rows::new(open.document.selected(), self.hovered);
        let pane = pane.default_size((0.37 * ui.content_rect().width()).min(580.0)).frame(theme::bar(Margin::same(10)));
        let pane = pane.show(ui, |ui| {
            header(ui, open, inspected, state, out);
            let bottom = Panel::bottom("selection").resizable(false).show_separator_line(false);
            bottom
                .frame(Frame::NONE.inner_margin(Margin { top: 8, ..Margin::ZERO }))
                .show(ui, |ui| footer(ui, open, state, out));
            rows.bottom = ui.available_rect_before_wrap().bottom();
            // So that each subject's list starts at its top.
            ui.push_id(inspected.target, |ui| {
                let contents = |ui: &mut Ui| self.contents(ui, state, out, inspected, &mut rows);
                ScrollArea::vertical().auto_shrink(false).show(ui, contents);
            });
        });
        pane.response.named("Inspector");
        if std::mem::replace(&mut self.hovered, rows.hovered) != rows.hovered {
            ui.request_repaint();
        }
        out.commands.extend(rows.new_selection.map(|selection| Command::Edit(Edit::Select(Arc::new(selection)))));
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
            Inspection::Region(region) => self.region.show(ui, region, latest, is_new, &mut out.settings.ranking, rows),
        }
    }

    /// The splats to draw a line around, the topmost last.
    pub(super) fn outlined(&self, state: &State) -> Vec<Outline> {
        let Some(open) = &state.scene else { return Vec::new() };
        let thin = |index, color| Outline { index, is_first_scene: true, stroke: Stroke::new(1.0, color) };
        let mut outlines: Vec<_> = match state.results.inspection.latest() {
            _ if sees_tile_head_on(open, state) => Vec::new(),
            Some((_, Inspection::Tile(tile))) => {
                let spread = tile.splats.iter().enumerate().step_by(tile.splats.len().div_ceil(MAX_OUTLINES).max(1));
                let color = |position| if position < tile.used { theme::ACCENT } else { theme::WARNING };
                spread.rev().map(|(position, &index)| thin(index, color(position).gamma_multiply(0.7))).collect()
            }
            _ => {
                let selected = open.document.selected();
                let spread = selected.iter().step_by(selected.len().div_ceil(MAX_OUTLINES).max(1));
                spread.map(|index| thin(index, theme::ACCENT)).collect()
            }
        };
        let stroke = Stroke::new(2.0, theme::BRIGHT);
        outlines.extend(self.hovered.map(|(index, is_first_scene)| Outline { index, is_first_scene, stroke }));
        outlines
    }
}

/// From a tile's own camera, the outlines of its splats would all lie on it and hide it.
fn sees_tile_head_on(open: &OpenScene, state: &State) -> bool {
    matches!(state.results.inspection.latest(), Some((_, Inspection::Tile(_)))) && open.frozen().is_none()
}

fn footer(ui: &mut Ui, open: &OpenScene, state: &State, out: &mut Output) {
    let is_sample = open.document.selected().len() > MAX_OUTLINES;
    ui.horizontal(|ui| {
        actions::HIDE_SELECTED.button(ui, state, out);
        actions::SHOW_ONLY_SELECTED.button(ui, state, out);
        let count = ui.weak(format!("{} selected", format::count(open.document.selected().len() as u64)));
        count.explained("Click a row to select its splat, or to take it out of the selection");
    });
    let outlined = match (state.results.inspection.latest(), is_sample) {
        (Some((_, Inspection::Tile(tile))), _) if tile.splats.is_empty() => return,
        _ if sees_tile_head_on(open, state) => "Hover over a row to outline it".into(),
        (Some((_, Inspection::Tile(_))), _) => {
            format!("Up to {MAX_OUTLINES} of its list are outlined: blue ones were used, and amber ones never reached")
        }
        (_, true) => format!("Only {MAX_OUTLINES} are outlined"),
        _ => "Selected splats are outlined".into(),
    };
    widgets::hint(ui, &format!("{outlined}. The period key frames the selection."));
}

fn header(ui: &mut Ui, open: &OpenScene, Inspected { camera, target }: &Inspected, state: &State, out: &mut Output) {
    let (title, table) = match target {
        Target::Pixel([x, y]) => (format!("Pixel {x},{y}"), TableKind::Hits),
        Target::Tile([column, row]) => (format!("Tile {column},{row}"), TableKind::TileList),
        Target::Region([x, y, width, height]) => (format!("Region {width}×{height} at {x},{y}"), TableKind::Ranking),
        Target::WorstPixel => ("The worst pixel".into(), TableKind::Hits),
        Target::WorstTile => ("The worst tile".into(), TableKind::TileList),
    };
    let title = |ui: &mut Ui| {
        ui.label(RichText::new(title).color(theme::BRIGHT))
            .explained("Counted across and down from 0,0 at the top left");
        if state.results.inspection.progress.is_some() {
            ui.label(RichText::new("…").color(theme::ACCENT));
        }
    };
    let has_left = open.frozen().is_none() && !same_pose(open.navigation.camera(), camera);
    let buttons = |ui: &mut Ui| {
        let close = ui.button("Close").accessible_name(actions::CLOSE_INSPECTOR.name);
        if close.explained("Close the inspector, and clear the selection (Escape)").clicked() {
            out.send(Command::Inspect(None));
        }
        if has_left && ui.button("Go back").explained("To the view that this was measured in").clicked() {
            out.camera(CameraCommand::GoTo(camera.clone().into()));
        }
    };
    Sides::new().height(22.0).show(ui, title, buttons);
    ui.horizontal(|ui| {
        export::buttons(ui, table, Some(Subject::Inspection), state, out);
        if has_left {
            ui.label(RichText::new("of an earlier view").small().color(theme::WARNING));
        }
    });
}
