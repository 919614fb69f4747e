//! Reads the values of options from the command line.

use std::ffi::OsStr;
use std::str::FromStr;

use clap::builder::{PossibleValue, TypedValueParser};

use crate::Error;

/// Takes every spelling that the type does, and lists the usual ones in the help.
#[derive(Clone)]
pub(crate) struct OneOf<T: 'static>(pub &'static [T], pub fn(T) -> &'static str);

impl<T: FromStr<Err = Error> + Copy + Send + Sync> TypedValueParser for OneOf<T> {
    type Value = T;

    fn parse_ref(&self, command: &clap::Command, option: Option<&clap::Arg>, text: &OsStr) -> Result<T, clap::Error> {
        T::from_str.parse_ref(command, option, text)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().copied().map(self.1).map(PossibleValue::new)))
    }
}

pub(super) fn fraction(text: &str) -> Result<f32, &'static str> {
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    let parts = numerator.trim().parse::<f32>().ok().zip(denominator.trim().parse::<f32>().ok());
    parts
        .map(|(numerator, denominator)| numerator / denominator)
        .ok_or("give a number or a fraction, such as 0.5 or 1/255")
}
