//! A streamed scene's own levels. The tree is built over the coarsest, and the finer ones are read a chunk at a time.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::build::{Builder, Item, Leaves, Subtree};
use super::storage::lock;
use super::tree::{NO_NODE, Node, PageId, SAMPLES, Sample};
use crate::io::{Progress, Region, Regions, Run, StreamedSog};
use crate::page::{Bounds, PAGE_LEN, Packing, Page};
use crate::{Result, Scene, Splat};

/// A region at one level, and where its pages are.
struct Piece {
    run: Run,
    first_page: PageId,
    /// The file indices of the region at full detail.
    finest: Range<u32>,
    /// Known once its chunk has been read.
    pages: OnceLock<Vec<(Bounds, u32)>>,
}

type Chunk = BTreeMap<PageId, Page>;

/// Reads the pages of the finer levels, and keeps the chunks that were used last.
pub(super) struct OwnLevels {
    sog: Arc<StreamedSog>,
    regions: Arc<Regions>,
    packing: Packing,
    origin: DVec3,
    /// In the order of their pages.
    pieces: Vec<Piece>,
    /// The numbers below are those of the tree's merged pages.
    pub first_page: PageId,
    pub page_end: PageId,
    /// By their files, the latest last.
    chunks: Mutex<VecDeque<(usize, Arc<Chunk>)>>,
    max_bytes: u64,
}

/// Both levels are in the order of a Morton curve, so this is a splat near the one at `at` of `len`.
fn file_index_for(finest: &Range<u32>, at: u32, len: u32) -> u32 {
    finest.start + (u64::from(at) * finest.len() as u64 / u64::from(len.max(1))) as u32
}

/// The indices into a scene of the splats that have these file indices.
fn indices_of(scene: &Scene, rows: Range<u32>) -> Range<usize> {
    let [start, end] = [rows.start, rows.end].map(|row| scene.splats().partition_point(|it| it.file_index < row));
    start..end
}

impl OwnLevels {
    pub(super) fn new(
        sog: Arc<StreamedSog>,
        regions: Arc<Regions>,
        packing: Packing,
        origin: DVec3,
        first_page: PageId,
        max_bytes: u64,
    ) -> Self {
        let (pieces, chunks) = Default::default();
        Self { sog, regions, packing, origin, pieces, first_page, page_end: first_page, chunks, max_bytes }
    }

    fn rows_of(&self, run: Option<Run>) -> Range<u32> {
        run.map_or(0..0, |run| {
            let start = self.regions.chunks[&run.file][0] + run.offset;
            start..start + run.count
        })
    }

    /// The tree over the `coarsest` level and the environment that follows it.
    pub(super) fn build(&mut self, builder: &Builder<'_>, coarsest: &Scene) -> Result<Subtree> {
        let regions = Arc::clone(&self.regions);
        let top = regions.level_lens.len() - 1;
        let of_region = |region: &Region| {
            self.subtree(builder, coarsest, self.rows_of(region.runs[top]), self.rows_of(region.runs[0]), top as u32)
        };
        let mut subtrees: Vec<_> = regions.list.par_iter().map(of_region).collect::<Result<_>>()?;
        let sampled: Vec<_> = regions.list.iter().map(|it| indices_of(coarsest, self.rows_of(it.runs[top]))).collect();
        for ((region, subtree), sampled) in regions.list.iter().zip(&mut subtrees).zip(sampled) {
            self.add_own_levels(builder, region, subtree, &coarsest.splats()[sampled]);
        }
        let environment = regions.level_lens[top]..coarsest.len_with_dropped() as u32;
        if !environment.is_empty() {
            let finest = regions.level_lens[0]..regions.level_lens[0] + environment.len() as u32;
            subtrees.push(self.subtree(builder, coarsest, environment, finest, 0)?);
        }
        builder.join(subtrees)
    }

    fn subtree(
        &self,
        builder: &Builder<'_>,
        scene: &Scene,
        rows: Range<u32>,
        finest: Range<u32>,
        level: u32,
    ) -> Result<Subtree> {
        let item = |index: usize| ((scene.splats()[index].position - self.origin).as_vec3(), index as u32);
        let page_of = &|items: &[Item]| self.page(scene, items.iter().map(|item| item.1 as usize), &rows, &finest);
        let leaves = Leaves { level, finest_per_splat: finest.len() as f32 / rows.len().max(1) as f32, page_of };
        builder.subtree(&mut Vec::from_iter(indices_of(scene, rows.clone()).map(item)), &leaves)
    }

    /// The splats at `indices`, which are among `rows`, under file indices of the finest level.
    fn page(
        &self,
        scene: &Scene,
        indices: impl Iterator<Item = usize>,
        rows: &Range<u32>,
        finest: &Range<u32>,
    ) -> Page {
        let mut page = Page::new(self.packing);
        for index in indices {
            let mut splat = scene.splats()[index];
            splat.position -= self.origin;
            splat.file_index = file_index_for(finest, splat.file_index - rows.start, rows.len() as u32);
            page.push(&splat, scene.sh(index));
        }
        page
    }

    fn add_own_levels(&mut self, builder: &Builder<'_>, region: &Region, subtree: &mut Subtree, coarsest: &[Splat]) {
        let corners = region.corners.map(|corner| corner - self.origin);
        let bounds = Bounds::around(corners.map(|corner| (corner, 0.5 * corners[0].distance(corners[1]) as f32)));
        let estimate = self.estimate_error(bounds, subtree, coarsest);
        let (finest, mut finer) = (self.rows_of(region.runs[0]), NO_NODE);
        for (level, &run) in region.runs.iter().enumerate() {
            let (len, first_page) = (run.map_or(0, |run| run.count), self.page_end);
            let fineness = (2.0 * len.max(1) as f32 / coarsest.len().max(1) as f32).sqrt();
            let (error, spacing) = (estimate.error / fineness, estimate.spacing / fineness);
            let (children, level, finest_len) = ([finer, NO_NODE], level as u32, finest.len() as f32);
            let node = Node { len, first_page, level, finest_len, children, error, spacing, ..estimate };
            self.pieces.extend(run.map(|run| Piece {
                run,
                first_page,
                finest: finest.clone(),
                pages: OnceLock::new(),
            }));
            (finer, self.page_end) = (builder.add(node), node.pages().end);
        }
        let root = &mut subtree.root;
        let own_bounds = Bounds { largest_scale: root.bounds.largest_scale, ..bounds };
        root.bounds = if coarsest.is_empty() { own_bounds } else { root.bounds.union(own_bounds) };
        (root.own_levels, root.finest_len) = (finer, finest.len() as f32);
    }

    /// An empty node with the error of a level that has half the splats of the `coarsest`.
    ///
    /// A file does not say how far its levels are from each other. They are often trained apart, and then differ far more
    /// than merged ones do. So this lies between the error of the first merges and all the area that the splats cover.
    fn estimate_error(&self, bounds: Bounds, subtree: &Subtree, coarsest: &[Splat]) -> Node {
        let faces = |size: Vec3| size * Vec3::new(size.y, size.z, size.x);
        let area_of = |splat: &Splat| f64::from(splat.opacity * faces(splat.scale).length());
        let sample =
            |it: &Splat| Sample { center: (it.position - self.origin).as_vec3(), size: it.scale.max_element() };
        let (whole, face) =
            (Sample { center: bounds.center, size: bounds.largest_scale }, faces(2.0 * bounds.half_size).max_element());
        let (merge_error, spacing) = subtree.first_merges.unwrap_or((0.01 * face, (face / PAGE_LEN as f32).sqrt()));
        let covered = (coarsest.iter().map(area_of).sum::<f64>() as f32).max(1e-3 * face);
        let samples = Sample::spread_over(coarsest, area_of, sample).unwrap_or([whole; SAMPLES]);
        Node {
            error: 18.0 * merge_error.powf(0.6) * covered.powf(0.4),
            spacing,
            samples,
            ..Node::leaf(bounds, 0, 0, 0)
        }
    }

    fn piece_of(&self, page: PageId) -> Option<&Piece> {
        self.pieces[..self.pieces.partition_point(|piece| piece.first_page <= page)].last()
    }

    /// The chunk that has to be read before this page can be.
    pub(super) fn missing_chunk(&self, page: PageId) -> Option<usize> {
        Some(self.piece_of(page)?.run.file).filter(|own| lock(&self.chunks).iter().all(|(file, _)| file != own))
    }

    pub(super) fn read(&self, page: PageId) -> Result<Page> {
        let chunk = self.piece_of(page).map(|piece| self.chunk(piece.run.file, &Progress::default())).transpose()?;
        Ok(chunk.and_then(|chunk| chunk.get(&page).cloned()).unwrap_or_else(|| Page::new(self.packing)))
    }

    /// A page's bounds and length.
    pub(super) fn describe(&self, page: PageId) -> Result<(Bounds, u32)> {
        let Some(piece) = self.piece_of(page) else { return Ok(Default::default()) };
        if piece.pages.get().is_none() {
            self.chunk(piece.run.file, &Progress::default())?;
        }
        Ok(piece
            .pages
            .get()
            .and_then(|pages| pages.get((page - piece.first_page) as usize))
            .copied()
            .unwrap_or_default())
    }

    pub(super) fn chunk(&self, file: usize, progress: &Progress) -> Result<Arc<Chunk>> {
        let held = {
            let mut chunks = lock(&self.chunks);
            let held = chunks.iter().position(|(own, _)| *own == file).and_then(|at| chunks.remove(at));
            chunks.extend(held.clone());
            held
        };
        if let Some((_, chunk)) = held {
            return Ok(chunk);
        }
        let chunk = Arc::new(self.decode(file, progress)?);
        let mut chunks = lock(&self.chunks);
        chunks.push_back((file, Arc::clone(&chunk)));
        let max_pages = (self.max_bytes / self.packing.page_bytes()) as usize;
        while chunks.len() > 1 && chunks.iter().map(|(_, chunk)| chunk.len()).sum::<usize>() > max_pages {
            chunks.pop_front();
        }
        Ok(chunk)
    }

    fn decode(&self, file: usize, progress: &Progress) -> Result<Chunk> {
        let scene = self.sog.read_chunk(file, self.regions.chunks[&file][1], self.packing.sh_degree, progress)?;
        let mut chunk = Chunk::new();
        for piece in self.pieces.iter().filter(|piece| piece.run.file == file) {
            let rows = piece.run.offset..piece.run.offset + piece.run.count;
            let indices = indices_of(&scene, rows.clone());
            let page = |start: usize| self.page(&scene, start..indices.end.min(start + PAGE_LEN), &rows, &piece.finest);
            let pages = Vec::from_iter(indices.clone().step_by(PAGE_LEN).map(page));
            piece.pages.get_or_init(|| pages.iter().map(|page| (page.bounds(), page.len as u32)).collect());
            chunk.extend((piece.first_page..).zip(pages));
        }
        Ok(chunk)
    }
}
