//! The cubic curve between two values with given slopes.

use std::ops::{Add, Mul};

/// `fraction` runs from 0 to 1, and the tangents are changes over that whole range.
pub(super) fn hermite<T>([from, to]: [T; 2], [leaving, arriving]: [T; 2], fraction: f64) -> T
where
    T: Copy + Add<Output = T> + Mul<f64, Output = T>,
{
    let (t, rest) = (fraction, 1.0 - fraction);
    // As a change from the start, so that a value that stays the same stays exactly so.
    from + (to + from * -1.0) * (t * t * (3.0 - 2.0 * t)) + leaving * (t * rest * rest) + arriving * (-t * t * rest)
}
