//! The values of options, from their text.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use glam::DVec3;

use crate::camera_path::CameraPath;
use crate::{Order, view_file};

type Parsed<T> = Result<T, &'static str>;

fn list<T: FromStr, const N: usize>(text: &str) -> Option<[T; N]> {
    let words: Vec<_> = if text.contains(',') { text.split(',').collect() } else { text.split_whitespace().collect() };
    words.iter().map(|word| word.trim().parse().ok()).collect::<Option<Vec<T>>>()?.try_into().ok()
}

pub(super) fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let numbers = list(text).filter(|numbers: &[f64; N]| numbers.iter().all(|number| number.is_finite()));
    numbers.ok_or_else(|| format!("give {N} finite numbers with commas between"))
}

pub(super) fn vector(text: &str) -> Parsed<DVec3> {
    numbers(text).map(DVec3::from_array).or(Err("give three finite numbers with commas between, such as 0,0.5,1"))
}

/// In powers of 1024, whether it is written 2G, 2GB or 2GiB.
pub(super) fn bytes_or_zero(text: &str) -> Parsed<u64> {
    let lower = text.trim().to_ascii_lowercase();
    let bare = lower.strip_suffix("ib").or(lower.strip_suffix('b')).unwrap_or(&lower);
    let with_unit =
        |(unit, power)| Some(bare.strip_suffix(unit)?.trim_end().parse::<f64>().ok()? * 1024f64.powi(power));
    let bytes = ["", "k", "m", "g", "t"].into_iter().zip(0..).find_map(with_unit);
    // A bare number that small was meant in another unit.
    let bytes = bytes.filter(|&bytes| bytes == 0.0 || (65536.0..1e18).contains(&bytes));
    bytes.map(|bytes| bytes as u64).ok_or(SIZE_HELP)
}

pub(super) fn bytes(text: &str) -> Parsed<u64> {
    bytes_or_zero(text).ok().filter(|&bytes| bytes > 0).ok_or(SIZE_HELP)
}

const SIZE_HELP: &str = "give a size of at least 64K with its unit, such as 512M or 2G";

pub(super) fn seconds(text: &str) -> Parsed<f64> {
    let seconds = text.trim().parse().ok().filter(|seconds| CameraPath::SECONDS.contains(seconds));
    seconds.ok_or("give a number of seconds from 0.001 to 86400")
}

pub(super) fn frame_rate(text: &str) -> Parsed<f64> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    let rate = frames.trim().parse::<f64>().ok().zip(seconds.trim().parse::<f64>().ok()).map(|(a, b)| a / b);
    rate.filter(|rate| CameraPath::FPS.contains(rate)).ok_or("give a rate from 0.01 to 1000, such as 30 or 30000/1001")
}

#[derive(Clone, PartialEq)]
pub(in crate::cli) enum PathChoice {
    Orbit,
    Cameras,
    File(PathBuf),
}

impl From<OsString> for PathChoice {
    fn from(text: OsString) -> Self {
        match text.to_ascii_lowercase().to_str() {
            Some("orbit") => Self::Orbit,
            Some("cameras") => Self::Cameras,
            _ => Self::File(text.into()),
        }
    }
}

pub(super) fn pixel(text: &str) -> Parsed<[u32; 2]> {
    list(text).ok_or("give a column and a row inside the image, counted from 0, such as 640,360")
}

#[derive(Clone, Copy)]
pub(in crate::cli) enum Tile {
    At([u32; 2]),
    Worst,
}

pub(super) fn tile(text: &str) -> Parsed<Tile> {
    let worst = text.trim().eq_ignore_ascii_case("worst").then_some(Tile::Worst);
    worst.or(list(text).map(Tile::At)).ok_or("give a tile's column and row, counted from 0, such as 40,22, or `worst`")
}

pub(super) fn rect(text: &str) -> Parsed<[u32; 4]> {
    let rect = list(text).filter(|&[_, _, width, height]| width > 0 && height > 0);
    rect.ok_or("give a pixel inside the image and a size of at least 1, such as 600,300,80,40")
}

pub(super) fn other_order(text: &str) -> Result<Order, String> {
    text.parse().map_err(|error| format!("{error}; for a file, use --against-scene or --against-image"))
}

pub(super) fn fraction(text: &str) -> Result<f32, &'static str> {
    text.trim().parse().ok().filter(|it| (0.0..=1.0).contains(it)).ok_or("give a number from 0 to 1, such as 0.5")
}

pub(super) fn decibels(text: &str) -> Parsed<f64> {
    text.parse()
        .ok()
        .filter(|&psnr| psnr >= 0.0)
        .ok_or("give a PSNR of 0 or more, such as 40, or inf for equal pictures")
}

pub(super) fn background(text: &str) -> Parsed<Background> {
    const ADVICE: &str = "give a colour such as white, '#ff8000', 255,128,0 or 1,0.5,0, or the word transparent";
    let text = text.trim();
    if let Some(channels) = list::<f32, 3>(text) {
        let are_bytes = channels.iter().any(|&it| it > 1.0) && channels.iter().all(|it| it.fract() == 0.0);
        let color = channels.map(|channel| if are_bytes { channel / 255.0 } else { channel });
        return color.iter().all(|it| (0.0..=1.0).contains(it)).then_some(Background::Color(color)).ok_or(ADVICE);
    }
    // A lone 128 would pass for #112288.
    let is_one_number = text.len() < 6 && text.parse::<u32>().is_ok();
    match csscolorparser::parse(text).ok().filter(|_| !is_one_number).map(|color| color.to_array()) {
        Some([red, green, blue, 1.0]) => Ok(Background::Color([red, green, blue].map(|it| it.clamp(0.0, 1.0)))),
        Some([.., 0.0]) => Ok(Background::Transparent),
        _ if text.eq_ignore_ascii_case("none") => Ok(Background::Transparent),
        _ => Err(ADVICE),
    }
}

pub(super) fn direction(text: &str) -> Parsed<DVec3> {
    let text = text.trim();
    let (sign, letter) = text.strip_prefix(['-', '−']).map_or((1.0, text.trim_start_matches('+')), |rest| (-1.0, rest));
    match ["x", "y", "z"].iter().position(|axis| letter.eq_ignore_ascii_case(axis)) {
        // Adding zero turns −0 into 0.
        Some(axis) => Ok(sign * DVec3::AXES[axis] + 0.0),
        None => vector(text)
            .or(Err("give an axis, such as z or -y, or three finite numbers with commas between"))?
            .try_normalize()
            .ok_or("a direction cannot be zero"),
    }
}

pub(super) fn field_of_view(text: &str) -> Parsed<f64> {
    text.parse()
        .ok()
        .filter(|&fov| fov > 0.0 && fov <= 360.0)
        .ok_or("give an angle between 0 and 180 degrees, or up to 360 for a fisheye")
}

pub(super) fn range(text: &str) -> Parsed<RangeInclusive<f32>> {
    let (min, max) = text.split_once(',').unwrap_or(("0", text));
    match (min.trim().parse::<f32>(), max.trim().parse::<f32>()) {
        (Ok(min), Ok(max)) if view_file::is_valid_range(&(min..=max)) => Ok(min..=max),
        _ => Err("give a finite number above 0, or two ascending ones from 0 up, such as 2,5"),
    }
}

pub(super) fn above_zero(text: &str) -> Parsed<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|value| (1e-20..=1e20).contains(value))
        .ok_or("give a number above 0, from 1e-20 to 1e20")
}

pub(super) fn at_least_one(text: &str) -> Parsed<u32> {
    text.trim().parse().ok().filter(|&count| count > 0).ok_or("give a whole number, at least 1")
}

pub(super) fn size(text: &str) -> Parsed<[u32; 2]> {
    let sides = text.split_once(['x', 'X', '×']);
    let size = sides.and_then(|(width, height)| Some([at_least_one(width).ok()?, at_least_one(height).ok()?]));
    size.ok_or("give a width and a height of at least 1 pixel, such as 1920x1080")
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::cli) enum Background {
    Color([f32; 3]),
    Transparent,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_background_is_read_however_it_is_typed() {
        for text in ["white", "WHITE", "#ffffff", "#FFF", "ffffff", "255,255,255", "255 255 255", "1, 1, 1"] {
            assert!(background(text) == Ok(Background::Color([1.0; 3])), "{text}");
        }
        assert!(background("51,0,1") == Ok(Background::Color([0.2, 0.0, 1.0 / 255.0])));
        assert!(["Transparent", "none"].iter().all(|text| background(text) == Ok(Background::Transparent)));
        for text in ["128", "256,0,0", "1.5,0,0", "255,0.5,0", "-1,0,0", "nan,0,0", "#ffffff80", "clear", ""] {
            assert!(background(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_size_is_read_as_people_type_it() {
        assert_eq!(["2G", "2gb", " 2 GiB", "2048M", "0.001953125T", "2147483648"].map(bytes), [Ok(2 << 30); 6]);
        assert_eq!((bytes_or_zero("0"), bytes("1.5M")), (Ok(0), Ok(3 << 19)));
        for text in ["0", "2", "512", "-1G", "1,5G", "nanG", "inf", "G", "", "2X"] {
            assert!(bytes(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_direction_is_an_axis_or_a_vector() {
        let expected = [DVec3::Z, DVec3::NEG_Y, DVec3::X, DVec3::NEG_Z].map(Ok);
        assert_eq!(["z", "-y", "+X", "0,0,-2"].map(direction), expected);
        assert!(["w", "--y", "0,0,0"].iter().all(|text| direction(text).is_err()));
    }
}
