//! The tree of levels of detail. A node's splats stand in for those of its children.

use std::ops::Range;

use glam::Vec3;

use crate::page::{Bounds, PAGE_LEN};

pub(crate) type NodeId = u32;
pub(crate) type PageId = u32;
pub(super) const NO_NODE: NodeId = NodeId::MAX;
pub(super) const SAMPLES: usize = 8;

/// It has one page, unless it is a streamed scene's region at one of that scene's own levels.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Node {
    /// Around its splats, and all that they stand in for.
    pub bounds: Bounds,
    pub len: u32,
    pub first_page: PageId,
    /// Zero at full detail.
    pub level: u32,
    /// How many splats of full detail it stands in for.
    pub finest_len: f32,
    pub(super) children: [NodeId; 2],
    /// At the root of a region, that region's coarsest own level. The finer ones follow as its only descendants.
    pub(super) own_levels: NodeId,
    /// The squared error that its children remove, as an area in the scene.
    pub(super) error: f32,
    /// The typical distance between its splats.
    pub(super) spacing: f32,
    pub(super) samples: [Sample; SAMPLES],
}

/// A splat that stands for an equal share of a node's error.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Sample {
    pub center: Vec3,
    /// The largest standard deviation.
    pub size: f32,
}

impl Sample {
    /// The items at even steps of their summed weight, if there are any.
    pub(super) fn spread_over<T>(
        items: &[T],
        weight: impl Fn(&T) -> f64,
        sample: impl Fn(&T) -> Self,
    ) -> Option<[Self; SAMPLES]> {
        let (total, mut at, mut before) = (items.iter().map(&weight).sum::<f64>(), 0, 0.0);
        let last = items.len().checked_sub(1)?;
        Some(std::array::from_fn(|number| {
            while at < last && before + weight(&items[at]) < total * (number as f64 + 0.5) / SAMPLES as f64 {
                (before, at) = (before + weight(&items[at]), at + 1);
            }
            sample(&items[at])
        }))
    }
}

impl Node {
    pub(super) fn leaf(bounds: Bounds, len: u32, first_page: PageId, level: u32) -> Self {
        let (children, own_levels, finest_len) = ([NO_NODE; 2], NO_NODE, len as f32);
        Self { bounds, len, first_page, level, finest_len, children, own_levels, ..bytemuck::Zeroable::zeroed() }
    }

    pub(crate) fn pages(&self) -> Range<PageId> {
        self.first_page..self.first_page + self.len.div_ceil(PAGE_LEN as u32)
    }

    pub(super) fn children(&self) -> impl Iterator<Item = NodeId> + use<> {
        self.children.into_iter().filter(|&child| child != NO_NODE)
    }
}
