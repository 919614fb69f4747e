//! Numbers as the window prints them: whole ones with thousands separators, and others with four significant digits.
//! An index is a name, so it has no separators.

use crate::{Difference, View};

pub(super) fn count(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

pub(super) fn number(value: impl Into<f64>) -> String {
    let value = value.into();
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    let sign = if value < 0.0 { "-" } else { "" };
    match rounded.abs() {
        size if size < 1e15 && (size >= 1000.0 || value.fract() == 0.0) => {
            format!("{sign}{}", count(value.abs().round() as u64))
        }
        size if (1e-3..1000.0).contains(&size) => format!("{rounded:.*}", (3.0 - size.log10().floor()) as usize),
        _ => format!("{value:.3e}"),
    }
}

/// A comma separates thousands only where [`number`] would put it, and gives at most `max`. Any other is a decimal comma.
pub(super) fn parse(text: &str, max: f64) -> Option<f64> {
    let text = text.trim().replace('−', "-");
    let grouped = text.replace(',', "").parse().ok().filter(|&value: &f64| number(value) == text && value.abs() <= max);
    grouped.or_else(|| text.replace(',', ".").parse().ok()).filter(|value| value.is_finite())
}

pub(super) fn bytes(bytes: u64) -> String {
    let power = (bytes.max(1).ilog2() / 10).min(3);
    format!("{} {}", number(bytes as f64 / f64::from(1 << (10 * power))), ["B", "KiB", "MiB", "GiB"][power as usize])
}

pub(super) fn milliseconds(time: f64) -> String {
    format!("{} ms", number(time))
}

pub(super) fn percent(fraction: f64) -> String {
    if fraction > 0.0 && fraction < 1e-5 { "<0.001%".into() } else { format!("{}%", number(100.0 * fraction)) }
}

pub(super) fn psnr(difference: Difference) -> String {
    difference.psnr.map_or("identical".into(), |psnr| format!("{} dB", number(psnr)))
}

/// A value of a heatmap.
pub(super) fn value(view: View, value: f64) -> String {
    match view {
        View::LastSplat if value < 0.0 => "none".into(),
        View::LastSplat => value.to_string(),
        View::QueueNeeded if value > 64.0 => ">64".into(),
        _ => number(value),
    }
}

/// It changes with each frame in flight, so it is rounded further.
pub(super) fn detail(share: f32) -> String {
    format!("{:.*}% detail", usize::from(share < 0.095), (100.0 * share).max(0.1))
}

#[test]
fn numbers_have_one_format() {
    let values = [0.0, 7.0, 0.5, -0.003_921_57, 9.999_96, 999.96, 1_234_567.8, 1.234_56e-9, f64::INFINITY];
    assert_eq!(values.map(number), ["0", "7", "0.5000", "-0.003922", "10.00", "1,000", "1,234,568", "1.235e-9", "inf"]);
    assert_eq!([bytes(0), bytes(1536), percent(0.5), milliseconds(12.3)], ["0 B", "1.500 KiB", "50%", "12.30 ms"]);
}

#[test]
fn a_typed_comma_is_decimal_unless_it_separates_thousands() {
    let typed =
        [("12,000", 1e6), ("1,250", 2.0), ("-0,125", 1e6), (",125", 1e6), ("1,5e3", 1e6), (" 2.5 ", 9.0), ("nan", 9.0)];
    let meant = [Some(12_000.0), Some(1.25), Some(-0.125), Some(0.125), Some(1500.0), Some(2.5), None];
    assert_eq!(typed.map(|(text, max)| parse(text, max)), meant);
}
