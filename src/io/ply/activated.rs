//! Detects a PLY that holds sizes and opacities instead of the usual logarithms and logits.

use anyhow::Result;

use super::Body;
use super::table::{Column, Table};
use crate::io::Request;

/// The first rows are enough to recognise the usual encoding.
const FIRST_ROWS: usize = 4096;
/// Fewer rows could be in range by chance.
const MIN_ROWS: usize = 16;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Activated {
    pub(super) scales: bool,
    pub(super) opacity: bool,
}

/// Counts of rows.
#[derive(Default)]
struct RowCounts {
    all: usize,
    with_negative_scale: usize,
    with_scale_below_one: usize,
    with_opacity_out_of_range: usize,
    faint: usize,
    solid: usize,
}

impl Activated {
    pub(super) fn find(
        body: &mut Body,
        table: &Table,
        scales: &[Column; 3],
        opacity: Option<&Column>,
        request: &Request,
    ) -> Result<Self> {
        let mut classify_first = |rows| -> Result<Self> {
            let mut counts = RowCounts::default();
            body.for_first(rows, table, |index, row| {
                let min_scale = scales.iter().map(|column| column.f32(row)).fold(f32::INFINITY, f32::min);
                counts.add(min_scale, opacity.map_or(f32::INFINITY, |column| column.f32(row)));
                Ok(request.report_progress(index, usize::MAX)?)
            })?;
            Ok(counts.classify())
        };
        // Rows may be sorted, so an unusual encoding is confirmed on all of them.
        if classify_first(FIRST_ROWS)? == Self::default() { Ok(Self::default()) } else { classify_first(usize::MAX) }
    }
}

impl RowCounts {
    fn add(&mut self, min_scale: f32, opacity: f32) {
        self.all += 1;
        self.with_negative_scale += usize::from(min_scale < 0.0);
        self.with_scale_below_one += usize::from(0.0 < min_scale && min_scale < 1.0);
        self.with_opacity_out_of_range += usize::from(opacity.clamp(0.0, 1.0) != opacity && !opacity.is_nan());
        self.faint += usize::from(opacity < 0.25);
        self.solid += usize::from(opacity > 0.75);
    }

    /// Real logarithms are mostly negative, and real logits reach far beyond 0 to 1.
    fn classify(&self) -> Activated {
        let is_in_range = self.all >= MIN_ROWS && self.with_opacity_out_of_range == 0;
        let are_positive = self.all >= MIN_ROWS && 100 * self.with_negative_scale <= self.all;
        let is_spread = is_in_range && self.faint > 0 && self.solid > 0;
        let scales = are_positive && (is_spread || 2 * self.with_scale_below_one > self.all);
        Activated { scales, opacity: is_spread || (is_in_range && scales) }
    }
}
