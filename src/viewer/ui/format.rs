//! Numbers as the window prints them.

use crate::View;

/// A whole number with its thousands set apart.
pub(super) fn count(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

pub(super) fn bytes(bytes: u64) -> String {
    indicatif::HumanBytes(bytes).to_string()
}

pub(super) fn milliseconds(time: f64) -> String {
    let decimals = if time < 10.0 { 2 } else { usize::from(time < 100.0) };
    format!("{time:.decimals$} ms")
}

/// A value of a heatmap.
pub(super) fn value(view: View, value: f32) -> String {
    if view.is_count() && value.fract() == 0.0 {
        count(value as u64)
    } else {
        egui::emath::format_with_decimals_in_range(value.into(), 0..=4)
    }
}
