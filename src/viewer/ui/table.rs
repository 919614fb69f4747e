//! Rows of figures that can be hovered and selected.

use std::ops::Range;

use egui::{Align2, Color32, Response, ScrollArea, Sense, TextStyle, Ui, pos2, vec2};

use super::theme;
use super::widgets::Explained;

pub(super) const ROW_HEIGHT: f32 = 17.0;

/// A column's title, what it means, and its least width in points.
pub(super) type Column = (&'static str, &'static str, f32);

pub(super) struct Table {
    /// Each with its right edge, from the table's left.
    columns: Vec<(Column, f32)>,
    width: f32,
}

impl Table {
    /// With as many of the first columns as fit, spread over the width.
    pub(super) fn new(columns: &[Column], width: f32) -> Self {
        /// For the scroll bar.
        const MARGIN: f32 = 8.0;
        let edges = columns.iter().scan(0.0, |edge, &column| {
            *edge += column.2;
            Some((column, *edge))
        });
        let mut columns = Vec::from_iter(edges.take_while(|&(_, edge)| edge <= width - MARGIN));
        let spread = (width - MARGIN) / columns.last().map_or(1.0, |&(_, edge)| edge);
        columns.iter_mut().for_each(|(_, edge)| *edge *= spread);
        Self { columns, width }
    }

    pub(super) fn header(&self, ui: &mut Ui) {
        let (header, mut left) = (self.allocate(ui, Sense::hover()), 0.0);
        self.paint(
            ui,
            &header,
            &Vec::from_iter(self.columns.iter().map(|((title, ..), _)| title.to_string())),
            theme::WEAK,
        );
        for &((title, meaning, _), edge) in &self.columns {
            let cell = header.rect.with_min_x(header.rect.left() + left).with_max_x(header.rect.left() + edge);
            ui.interact(cell, header.id.with(title), Sense::hover())
                .named(format!("Column: {title}"))
                .explained(meaning);
            left = edge;
        }
    }

    /// `name` is what a screen reader says ahead of the cells.
    pub(super) fn row(&self, ui: &mut Ui, name: &str, cells: &[String], color: Color32, is_selected: bool) -> Response {
        let row = self.allocate(ui, Sense::click()).accessible_name(format!("{name}: {}", cells.join(", ")));
        if is_selected || row.hovered() {
            let fill =
                if is_selected { theme::SELECTED.gamma_multiply(0.6) } else { ui.visuals().widgets.hovered.bg_fill };
            ui.painter().rect_filled(row.rect.shrink2(vec2(0.0, 0.5)), 3, fill);
        }
        self.paint(ui, &row, cells, color);
        row
    }

    /// The space of a row, with nothing in it.
    pub(super) fn blank(&self, ui: &mut Ui) {
        self.allocate(ui, Sense::hover());
    }

    fn allocate(&self, ui: &mut Ui, sense: Sense) -> Response {
        ui.allocate_response(vec2(self.width, ROW_HEIGHT), sense)
    }

    fn paint(&self, ui: &Ui, row: &Response, cells: &[String], color: Color32) {
        for (cell, (_, edge)) in cells.iter().zip(&self.columns) {
            let at = pos2(row.rect.left() + edge, row.rect.center().y);
            ui.painter().text(at, Align2::RIGHT_CENTER, cell, TextStyle::Small.resolve(ui.style()), color);
        }
    }
}

/// A list of any length, in at most `height`. Only the rows in view are laid out.
pub(super) fn scrolled(ui: &mut Ui, rows: usize, height: f32, show: impl FnOnce(&mut Ui, Range<usize>)) {
    scrolled_to(ui, rows, height, None, show);
}

/// The same, with a jump that centres the row `sought`.
pub(super) fn scrolled_to(
    ui: &mut Ui,
    rows: usize,
    height: f32,
    sought: Option<usize>,
    show: impl FnOnce(&mut Ui, Range<usize>),
) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        let height = height.max(4.0 * ROW_HEIGHT);
        let mut area = ScrollArea::vertical().auto_shrink([false, true]).max_height(height).min_scrolled_height(height);
        if let Some(row) = sought {
            area = area.vertical_scroll_offset(((row as f32 + 0.5) * ROW_HEIGHT - 0.5 * height).max(0.0));
        }
        area.show_rows(ui, ROW_HEIGHT, rows, show);
    });
}
