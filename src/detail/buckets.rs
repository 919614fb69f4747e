//! Builds the tree of a scene that is too large to hold, by an external sort.
//!
//! Each batch is sorted along a Morton curve and written to a scratch file. A bucket is a stretch of that curve, and so
//! of each batch. It is small enough to build its subtree in memory.

use std::ops::Range;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::build::{Builder, Item, Leaves, Subtree};
use super::storage::PageFile;
use super::tree::PageId;
use crate::io::Batch;
use crate::page::{PAGE_LEN, Packing, Page, interleave};
use crate::{Extent, Result};

/// A Morton code of 32 bits an axis, and then the file index. No two are equal, so no bucket can be much too large.
type Key = u128;

pub(super) struct SortedBatches {
    scratch: PageFile,
    pub packing: Packing,
    /// That of the first batch, which is all that is known of the scene when its pages are packed.
    pub extent: Extent,
    /// The first key of each page, and the pages of each batch.
    first_keys: Vec<Key>,
    batches: Vec<Range<usize>>,
}

impl SortedBatches {
    pub(super) fn new(scratch: PageFile, packing: Packing, extent: Extent) -> Self {
        Self { scratch, packing, extent, first_keys: Vec::new(), batches: Vec::new() }
    }

    fn key(&self, position: Vec3, file_index: u32) -> Key {
        const CELLS_PER_RADIUS: f64 = 65536.0;
        let cell =
            (position.as_dvec3() * (CELLS_PER_RADIUS / self.extent.radius) + DVec3::splat(2f64.powi(31))).as_uvec3();
        Key::from(interleave(cell >> 16u32)) << 80 | Key::from(interleave(cell)) << 32 | Key::from(file_index)
    }

    pub(super) fn add(&mut self, Batch { scene, first }: &Batch) -> Result<()> {
        const PAGES_AT_ONCE: usize = 512;
        let keyed = |index: usize| {
            let splat = &scene.splats()[index];
            (self.key((splat.position - self.extent.center).as_vec3(), splat.file_index), index as u32)
        };
        let mut order: Vec<_> = (*first..scene.len()).into_par_iter().map(keyed).collect();
        order.par_sort_unstable();
        for part in order.chunks(PAGES_AT_ONCE * PAGE_LEN) {
            let pack =
                |part: &[(Key, u32)]| Page::of(self.packing, scene, self.extent.center, part.iter().map(|it| it.1));
            let pages: Vec<_> = part.par_chunks(PAGE_LEN).map(pack).collect();
            pages.iter().try_for_each(|page| self.scratch.add(page).map(drop))?;
        }
        let start = self.first_keys.len();
        self.first_keys.extend(order.iter().step_by(PAGE_LEN).map(|it| it.0));
        self.batches.push(start..self.first_keys.len());
        Ok(())
    }

    /// Holds buckets of at most about `max_bytes` in all.
    pub(super) fn build(&self, builder: &Builder<'_>, max_bytes: u64) -> Result<Subtree> {
        const MAX_BUCKET_PAGES: u64 = 1024;
        let max_pages = max_bytes / self.packing.page_bytes();
        let bucket_pages = (max_pages / 4).clamp(4, MAX_BUCKET_PAGES);
        let mut keys = self.first_keys.clone();
        keys.sort_unstable();
        let limits = Vec::from_iter(keys.into_iter().step_by(bucket_pages as usize).chain([Key::MAX]));
        let buckets = Vec::from_iter(limits.windows(2).map(|pair| pair[0]..pair[1]));
        let mut subtrees = Vec::new();
        for some in buckets.chunks((max_pages / bucket_pages).max(1) as usize) {
            let built: Result<Vec<_>> = some.par_iter().map(|bucket| self.build_bucket(builder, bucket)).collect();
            subtrees.extend(built?);
        }
        builder.join(subtrees)
    }

    fn build_bucket(&self, builder: &Builder<'_>, bucket: &Range<Key>) -> Result<Subtree> {
        let (mut pages, mut items) = (Vec::new(), Vec::new());
        for batch in &self.batches {
            let keys = &self.first_keys[batch.clone()];
            let first = keys.partition_point(|key| *key <= bucket.start).saturating_sub(1);
            for number in first..keys.partition_point(|key| *key < bucket.end) {
                let page = self.scratch.read((batch.start + number) as PageId)?;
                for at in (0..page.len).filter(|&at| bucket.contains(&self.key(page.sphere(at).0, page.ordinal(at)))) {
                    items.push((page.sphere(at).0, items.len() as u32));
                    Page::with_space(&mut pages, self.packing).push_from(&page, at);
                }
            }
        }
        let page_of = &|items: &[Item]| {
            let mut page = Page::new(self.packing);
            items.iter().for_each(|&(_, at)| page.push_from(&pages[at as usize / PAGE_LEN], at as usize % PAGE_LEN));
            page
        };
        builder.subtree(&mut items, &Leaves { level: 0, finest_per_splat: 1.0, page_of })
    }
}
