//! The place from which the global order is sorted.

use std::fmt;
use std::str::FromStr;

use glam::DVec3;

use crate::error::require;
use crate::names::serde_as_text;
use crate::{Camera, Error, Result, SortKey};

/// All that the global order takes from a camera. As text, it is six numbers with commas between.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SortPose {
    /// Where the camera is.
    pub position: DVec3,
    /// The unit vector along which it looks.
    pub forward: DVec3,
}

impl SortPose {
    /// The key of a splat with this centre.
    pub(crate) fn key(self, kind: SortKey, center: DVec3) -> f64 {
        match kind {
            // Adding zero makes −0 tie with 0.
            SortKey::Z => self.forward.dot(center - self.position) + 0.0,
            SortKey::Distance => center.distance(self.position),
        }
    }

    pub(super) fn validate(self) -> Result<()> {
        let is_valid = self.position.as_vec3().is_finite() && (self.forward.length() - 1.0).abs() < 0.02;
        require!(is_valid, "a camera to sort from needs a finite position and a direction of length 1");
        Ok(())
    }
}

impl From<&Camera> for SortPose {
    fn from(camera: &Camera) -> Self {
        Self { position: camera.position, forward: camera.forward() }
    }
}

impl fmt::Display for SortPose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers = [self.position, self.forward].into_iter().flat_map(|it| it.to_array());
        f.write_str(&Vec::from_iter(numbers.map(|number| format!("{number:?}"))).join(","))
    }
}

impl FromStr for SortPose {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers: Option<Vec<f64>> = text.split(',').map(|word| word.trim().parse().ok()).collect();
        let Some([x, y, z, forward @ ..]) = numbers.and_then(|numbers| <[f64; 6]>::try_from(numbers).ok()) else {
            return Err(Error::Invalid("give a position and a direction, as X,Y,Z,DX,DY,DZ".into()));
        };
        let given = Self { position: DVec3::new(x, y, z), forward: forward.into() };
        // A camera's own direction keeps its last bits, which decide ties.
        let pose =
            if given.validate().is_ok() { given } else { Self { forward: given.forward.normalize_or_zero(), ..given } };
        pose.validate().map(|()| pose)
    }
}

serde_as_text!(SortPose);
