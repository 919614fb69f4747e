//! A box or a sphere in the scene.

use glam::{DMat3, DVec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Volume {
    /// Its corners are coordinates along the columns of `axes`, which are a rotation.
    Box {
        axes: DMat3,
        min: DVec3,
        max: DVec3,
    },
    Sphere {
        center: DVec3,
        radius: f64,
    },
}

impl Volume {
    /// Its surface counts as inside.
    pub(crate) fn contains(&self, point: DVec3) -> bool {
        match *self {
            Self::Box { axes, min, max } => {
                let local = axes.transpose() * point;
                local.cmpge(min).all() && local.cmple(max).all()
            }
            Self::Sphere { center, radius } => point.distance_squared(center) <= radius * radius,
        }
    }

    pub(crate) fn center(&self) -> DVec3 {
        match *self {
            Self::Box { axes, min, max } => axes * min.midpoint(max),
            Self::Sphere { center, .. } => center,
        }
    }

    pub(crate) fn moved(self, offset: DVec3) -> Self {
        match self {
            Self::Box { axes, min, max } => {
                let local = axes.transpose() * offset;
                Self::Box { axes, min: min + local, max: max + local }
            }
            Self::Sphere { center, radius } => Self::Sphere { center: center + offset, radius },
        }
    }
}
