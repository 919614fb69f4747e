//! The values of options, from their text.

use std::ops::RangeInclusive;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use glam::DVec3;

use super::Background;
use crate::{Error, Order, view_file};

type Parsed<T> = Result<T, &'static str>;

pub(super) fn one_of<T>(all: &[T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = Error> + Copy + Send + Sync + 'static,
{
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(|name| name.parse())
}

pub(super) fn switch() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["on", "off"]).map(|word| word == "on")
}

fn list<T: FromStr, const N: usize>(text: &str) -> Option<[T; N]> {
    let items: Option<Vec<T>> = text.split(',').map(|item| item.trim().parse().ok()).collect();
    items?.try_into().ok()
}

pub(super) fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let numbers = list(text).filter(|numbers: &[f64; N]| numbers.iter().all(|number| number.is_finite()));
    numbers.ok_or_else(|| format!("give {N} finite numbers with commas between"))
}

pub(super) fn fraction(text: &str) -> Parsed<f32> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let parts = above.trim().parse::<f32>().ok().zip(below.trim().parse::<f32>().ok());
    parts.map(|(above, below)| above / below).ok_or("give a number or a fraction, such as 0.5 or 1/255")
}

pub(super) fn vector(text: &str) -> Parsed<DVec3> {
    numbers(text).map(DVec3::from_array).or(Err("give three finite numbers with commas between, such as 0,0.5,1"))
}

pub(super) fn pixel(text: &str) -> Parsed<[u32; 2]> {
    list(text).ok_or("give a column and a row inside the image, counted from 0, such as 640,360")
}

pub(super) fn rect(text: &str) -> Parsed<[u32; 4]> {
    let rect = list(text).filter(|&[_, _, width, height]| width > 0 && height > 0);
    rect.ok_or("give a pixel inside the image and a size of at least 1, such as 600,300,80,40")
}

pub(super) fn other_order(text: &str) -> Result<Order, String> {
    text.parse().map_err(|error| format!("{error}; for a file, use --against-scene or --against-image"))
}

pub(super) fn decibels(text: &str) -> Parsed<f64> {
    text.parse()
        .ok()
        .filter(|&psnr| psnr >= 0.0)
        .ok_or("give a PSNR of 0 or more, such as 40, or inf for equal pictures")
}

pub(super) fn background(text: &str) -> Parsed<Background> {
    if text == "transparent" {
        return Ok(Background::Transparent);
    }
    let color = vector(text).or(Err("give three numbers from 0 to 1, such as 1,0.5,0, or the word transparent"))?;
    Ok(Background::Color(color.as_vec3().into()))
}

pub(super) fn direction(text: &str) -> Parsed<DVec3> {
    vector(text)?.try_normalize().ok_or("a direction cannot be zero")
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
        (Ok(min), Ok(max)) if view_file::is_drawable(&(min..=max)) => Ok(min..=max),
        _ => Err("give a finite number above 0, or two rising ones from 0 up, such as 2,5"),
    }
}

pub(super) fn at_least_one(text: &str) -> Parsed<u32> {
    text.parse().ok().filter(|&count| count > 0).ok_or("give a whole number, at least 1")
}

pub(super) fn size(text: &str) -> Parsed<[u32; 2]> {
    let sides = text.split_once(['x', 'X', '×']);
    let size = sides.and_then(|(width, height)| Some([at_least_one(width).ok()?, at_least_one(height).ok()?]));
    size.ok_or("give a width and a height of at least 1 pixel, such as 1920x1080")
}
