//! The editing tool in use, and its settings.

use std::ops::Range;

use glam::DVec3;

use crate::selection::{Area, Attribute, Combine, Volume};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tool {
    Rectangle,
    Lasso,
    Brush,
    Box,
    Sphere,
    Histogram,
    Floaters,
    Prune,
    Measure,
    Level,
    Origin,
}

impl Tool {
    /// Whether a drag over the picture selects.
    pub(super) fn draws(self) -> bool {
        matches!(self, Self::Rectangle | Self::Lasso | Self::Brush)
    }

    /// How many points it needs picked on the scene.
    pub(super) fn points(self) -> usize {
        match self {
            Self::Origin => 1,
            Self::Measure => 2,
            Self::Level => 3,
            _ => 0,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tools {
    pub tool: Option<Tool>,
    pub combine: Combine,
    /// Whether a drawn shape takes only what shows in it, and not all that lies behind.
    pub only_visible: bool,
    /// In points.
    pub brush_radius: f32,
    pub volume: Option<Volume>,
    pub attribute: Attribute,
    pub bins: Option<Range<usize>>,
    pub kept_percent: f64,
    pub points: Vec<DVec3>,
}

impl Default for Tools {
    fn default() -> Self {
        Self {
            tool: None,
            combine: Combine::Replace,
            only_visible: true,
            brush_radius: 24.0,
            volume: None,
            attribute: Attribute::default(),
            bins: None,
            kept_percent: 75.0,
            points: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum ToolCommand {
    Set(Tools),
    SelectArea(Area, Combine),
    SelectAll,
    Invert,
    /// On the surface seen here, from 0 to 1 across and down the picture.
    PickPoint(glam::Vec2),
}
