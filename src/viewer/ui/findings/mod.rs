//! The card that tells what was found in a pixel, a tile or a region, and hides what the user chooses there.

mod pixel;
mod region;
mod tile;

use std::collections::BTreeSet;

use egui::{Align2, Button, Rect, RichText, ScrollArea, Sides, Stroke, Ui, vec2};

use super::marks::Outline;
use super::stage::Stage;
use super::{format, theme, widgets};
use crate::viewer::layout::Framing;
use crate::viewer::open_scene::{OpenScene, same_pose};
use crate::viewer::state::State;
use crate::viewer::studies::{Finding, Focus, Ranking, Subject};

/// More would hide the picture, and slow the window.
const MOST_OUTLINES: usize = 200;
const NARROW: f32 = 280.0;
/// What the buttons under a list take.
const FOOTER_HEIGHT: f32 = 32.0;

pub(super) struct Findings {
    ranking: Ranking,
    /// How many of a ranking's first splats are chosen.
    top: usize,
    /// File indices whose rows were clicked, which takes them into the choice or out of it.
    toggled: BTreeSet<u32>,
    /// The finding that those rows belong to.
    serial: u64,
    sums: Option<region::Sums>,
    /// The splat whose row is under the pointer, and whether it is of the first scene.
    hovered: Option<(u32, bool)>,
}

impl Default for Findings {
    fn default() -> Self {
        Self { ranking: Ranking::default(), top: 10, toggled: BTreeSet::new(), serial: 0, sums: None, hovered: None }
    }
}

impl Findings {
    /// Shows the card within `free`, above `readouts` and off its subject. Returns what is still free at the top.
    pub(super) fn show(&mut self, ui: &Ui, stage: &Stage, state: &mut State, free: Rect, readouts: Rect) -> Rect {
        let hovered_before = self.hovered.take();
        let Some(focus) = state.studies.focus.clone() else {
            // Another scene counts its findings from the start.
            self.sums = None;
            return free;
        };
        if std::mem::replace(&mut self.serial, state.studies.finding.serial) != self.serial {
            self.toggled.clear();
        }
        let width =
            if matches!(focus.subject, Subject::Pixel(_) | Subject::WorstPixel) { pixel::WIDTH } else { NARROW };
        let margins = theme::card().total_margin().sum();
        let taken = width + margins.x + 2.0 * theme::GAP;
        let subject_left =
            focus.corners().map(|[min, _]| stage.panes[0].lerp_inside([(min / focus.camera.size()).x as f32, 0.0]).x);
        let is_left = subject_left.is_some_and(|x| x > (free.right() - taken).max(free.left() + taken - theme::GAP));
        let (corner, offset, floor) = if is_left {
            (Align2::LEFT_TOP, free.left() + theme::GAP, readouts.bottom())
        } else {
            (Align2::RIGHT_TOP, -theme::GAP, readouts.top() - if readouts.height() > 0.0 { theme::GAP } else { 0.0 })
        };
        let height = (floor - theme::GAP - margins.y).max(0.0);
        let card = widgets::floating(ui, "findings", corner, vec2(offset, theme::GAP), |ui| {
            theme::card().show(ui, |ui| {
                ui.set_width(width);
                ui.set_max_height(height);
                ScrollArea::vertical().auto_shrink([false, true]).show(ui, |ui| {
                    let floor = ui.cursor().top() + height - FOOTER_HEIGHT;
                    self.contents(ui, state, &focus, floor, hovered_before);
                });
            });
        });
        if self.hovered != hovered_before {
            ui.request_repaint();
        }
        if is_left { free.with_min_x(card.right()) } else { free.with_max_x(card.left()) }
    }

    /// A list may reach down to `floor`.
    fn contents(&mut self, ui: &mut Ui, state: &mut State, focus: &Focus, floor: f32, hovered: Option<(u32, bool)>) {
        let Some(open) = &mut state.scene else { return };
        let is_closed = header(ui, open, focus, state.studies.finding.progress.is_some());
        let names = pixel::names(state);
        let (Some(open), answer) = (&mut state.scene, &state.studies.finding) else { return };
        let mut moved_to = None;
        match answer.value.as_ref().filter(|finding| finding.subject().is_like(focus.subject)) {
            None => _ = ui.weak("Measuring…"),
            Some(finding) => {
                match finding {
                    Finding::Pixel(found) => moved_to = self.pixel(ui, found, &names, floor, hovered),
                    Finding::Tile(found) => self.tile(ui, found, floor),
                    Finding::Region(found) => self.region(ui, found, floor),
                }
                ui.add_enabled_ui(answer.fresh().is_some(), |ui| self.footer(ui, open, finding));
            }
        }
        if is_closed {
            state.studies.focus = None;
        } else if let Some(pixel) = moved_to {
            state.studies.focus = Some(Focus { subject: Subject::Pixel(pixel), ..focus.clone() });
        }
    }

    fn footer(&self, ui: &mut Ui, open: &mut OpenScene, finding: &Finding) {
        let count = self.chosen(finding).count();
        ui.horizontal(|ui| {
            if ui.add_enabled(count > 0, Button::new("Hide chosen")).clicked() {
                open.hiding.hide(self.chosen(finding));
            }
            if ui.add_enabled(count > 0, Button::new("Show only chosen")).clicked() {
                open.hiding.show_only(self.chosen(finding), &open.splats);
            }
            ui.weak(if count > 0 { format::count(count as u64) } else { "Click rows".into() });
        });
    }

    /// The file indices that the buttons act on.
    fn chosen<'a>(&'a self, finding: &'a Finding) -> Box<dyn Iterator<Item = u32> + 'a> {
        match finding {
            Finding::Pixel(_) => Box::new(self.toggled.iter().copied()),
            Finding::Tile(found) => {
                Box::new(found.splats.iter().copied().filter(|index| !self.toggled.contains(index)))
            }
            Finding::Region(found) => {
                let ranked = found.ranked(self.ranking);
                let top = ranked.iter().take(self.top).map(|splat| splat.index);
                let mut added = self.toggled.clone();
                top.clone().for_each(|index| _ = added.remove(&index));
                Box::new(top.filter(|index| !self.toggled.contains(index)).chain(added))
            }
        }
    }

    /// Notes what the pointer does with a splat's row.
    fn watch(&mut self, row: &egui::Response, index: u32, is_first_scene: bool) {
        if row.hovered() {
            self.hovered = Some((index, is_first_scene));
        }
        if row.clicked() && is_first_scene && !self.toggled.remove(&index) {
            self.toggled.insert(index);
        }
    }

    /// The splats to draw a line around, the topmost last.
    pub(super) fn outlined(&self, state: &State) -> Vec<Outline> {
        let (Some(_), Some(finding)) = (&state.studies.focus, &state.studies.finding.value) else { return Vec::new() };
        let thin = |index, color| Outline { index, is_first_scene: true, stroke: Stroke::new(1.0, color) };
        let mut outlines: Vec<_> = match finding {
            // From its own camera, they all lie on the tile and would hide it.
            Finding::Tile(_) if state.scene.as_ref().is_none_or(|open| open.frozen().is_none()) => Vec::new(),
            Finding::Tile(found) => {
                let spread = found.splats.iter().enumerate().step_by(found.splats.len().div_ceil(MOST_OUTLINES).max(1));
                let color = |place| if place < found.used { theme::ACCENT } else { theme::WARNING };
                spread.rev().map(|(place, &index)| thin(index, color(place).gamma_multiply(0.7))).collect()
            }
            _ => self.chosen(finding).take(MOST_OUTLINES).map(|index| thin(index, theme::ACCENT)).collect(),
        };
        let stroke = Stroke::new(2.0, theme::BRIGHT);
        outlines.extend(self.hovered.map(|(index, is_first_scene)| Outline { index, is_first_scene, stroke }));
        outlines
    }
}

/// Returns whether the card was closed.
fn header(ui: &mut Ui, open: &mut OpenScene, Focus { camera, subject }: &Focus, is_busy: bool) -> bool {
    let title = match subject {
        Subject::Pixel([x, y]) => format!("Pixel {x},{y}"),
        Subject::Tile([column, row]) => format!("Tile {column},{row}"),
        Subject::Region([x, y, width, height]) => format!("Region {x},{y},{width},{height}"),
        Subject::WorstPixel => "The worst pixel".into(),
        Subject::WorstTile => "The worst tile".into(),
    };
    let title = |ui: &mut Ui| {
        ui.label(RichText::new(title).color(theme::BRIGHT));
        if is_busy {
            ui.label(RichText::new("…").color(theme::ACCENT));
        }
    };
    let buttons = |ui: &mut Ui| {
        let close = ui.button("Close").on_hover_text("Escape");
        let has_left = open.frozen().is_none() && !same_pose(open.navigation.camera(), camera);
        if has_left && ui.button("Go back").on_hover_text("To the view that this was measured in").clicked() {
            open.take_view(camera, Framing::Fill);
        }
        close.clicked()
    };
    Sides::new().height(22.0).show(ui, title, buttons).1
}
