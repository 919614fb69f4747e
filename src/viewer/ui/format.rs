//! Numbers as the window prints them.

use crate::{Difference, View};

/// A whole number with thousands separators.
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

pub(super) fn percent(fraction: f64) -> String {
    if fraction > 0.0 && fraction < 5e-5 { "<0.01%".into() } else { format!("{:.2}%", 100.0 * fraction) }
}

pub(super) fn psnr(difference: Difference) -> String {
    difference.psnr.map_or("identical".into(), |psnr| format!("{psnr:.2} dB"))
}

/// A value of a heatmap.
pub(super) fn value(view: View, value: f64) -> String {
    match view {
        View::LastSplat if value < 0.0 => "none".into(),
        // Without separators, as other tools take it.
        View::LastSplat => value.to_string(),
        _ if view.is_count() && value.fract() == 0.0 => count(value as u64),
        _ => number(value),
    }
}

/// Four significant digits with their zeros, so that a column lines up.
pub(super) fn digits(value: f64) -> String {
    let decimals = (3.0 - value.abs().log10().floor()).clamp(0.0, 4.0) as usize;
    if (0.01..1e5).contains(&value.abs()) { format!("{value:.decimals$}") } else { format!("{value:.1e}") }
}

/// Four significant digits at most, since squared depths can have any size.
pub(super) fn number(value: f64) -> String {
    let rounded = format!("{value:.3e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded) { rounded.to_string() } else { format!("{rounded:e}") }
}

pub(super) fn detail(share: f32) -> String {
    format!("{:.*}% detail", usize::from(share < 0.095), (100.0 * share).max(0.1))
}
