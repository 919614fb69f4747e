//! Draws a streamed scene whose pages do not fit the GPU at once, one part of the picture after another.
//!
//! A pass has every page that reaches its tiles, so its pixels are the same in any order of blending.

use glam::UVec2;
use indicatif::HumanBytes;

use super::GpuScene;
use super::pipeline::bands::{TILE, TileRange};
use super::store::pool::{Loaded, Pool};
use crate::detail::{Node, Selection};
use crate::options::Resolved;
use crate::page::{Bounds, Page, Visibility};
use crate::{Camera, Error, Result, SplatBudget};

struct Passes<'a> {
    scene: &'a GpuScene,
    pool: &'a Pool,
    camera: &'a Camera,
    options: &'a Resolved,
}

impl GpuScene {
    /// Calls `draw` with scenes that are all on the GPU, each with the part of `tiles` that it is for. Returns the number
    /// of splats that they were taken from.
    pub(super) fn in_passes(
        &self,
        camera: &Camera,
        options: &Resolved,
        tiles: TileRange,
        draw: &mut dyn FnMut(&Self, TileRange) -> Result<()>,
    ) -> Result<u64> {
        let Some(pool) = self.pool() else { return draw(self, tiles).map(|()| self.len() as u64) };
        let (levels, passes) = (&*pool.levels, Passes { scene: self, pool, camera, options });
        let select = |budget| Selection::new(levels, camera, options, budget).run(&mut |_| true);
        let cut = SplatBudget::below(options.budget, levels.len).map(select).transpose()?;
        let nodes = cut.as_ref().map_or(&levels.finest, |cut| &cut.in_view);
        let _turn = pool.wait_for_other_passes();
        passes.draw(&levels.pages_in_view(nodes, &passes.visibility(tiles))?, tiles, draw)?;
        Ok(cut.map_or(levels.len, |cut| cut.splats))
    }
}

impl Passes<'_> {
    fn visibility(&self, tiles: TileRange) -> Visibility {
        Visibility::new(self.camera, self.options, self.scene.extent.center, tiles.corners())
    }

    fn is_masked(&self, TileRange { origin, size }: TileRange) -> bool {
        let mut tiles = (0..size.y).flat_map(|y| (0..size.x).map(move |x| origin + UVec2::new(x, y)));
        self.options.mask.as_ref().is_some_and(|mask| tiles.all(|tile| !mask.draws((tile * TILE).into())))
    }

    fn draw(
        &self,
        pages: &[Node],
        tiles: TileRange,
        draw: &mut dyn FnMut(&GpuScene, TileRange) -> Result<()>,
    ) -> Result<()> {
        let pages = if self.is_masked(tiles) { &[] } else { pages };
        let loaded = self.pool.lock().load(pages)?;
        match loaded {
            Some(loaded) => draw(&self.scene.chosen(loaded), tiles),
            None if tiles.size == UVec2::ONE => draw(&self.scene.chosen(self.load_splats(pages, tiles)?), tiles),
            None => tiles.cut(2).into_iter().try_for_each(|half| {
                let visibility = self.visibility(half);
                self.draw(
                    &Vec::from_iter(pages.iter().filter(|it| visibility.may_see(&it.bounds)).copied()),
                    half,
                    draw,
                )
            }),
        }
    }

    /// Loads only those splats of the pages that reach one tile.
    fn load_splats(&self, nodes: &[Node], tile: TileRange) -> Result<Loaded> {
        let (visibility, packing) = (self.visibility(tile), self.scene.packing());
        let (mut pages, mut nodes) = (Vec::<(Page, u32)>::new(), nodes.to_vec());
        nodes.sort_unstable_by_key(|node| (node.level, node.first_page));
        let too_many = |pages: usize| {
            let (needed, at) = (HumanBytes(pages as u64 * packing.page_bytes()), tile.origin * TILE);
            Error::OutOfMemory(format!(
                "what falls in the tile at pixel {at} needs {needed} of GPU memory or more; raise --gpu-memory, draw a \
                 larger picture, or move closer"
            ))
        };
        for node in &nodes {
            if packing.is_mesh || pages.len() > self.pool.capacity() {
                return Err(too_many(if packing.is_mesh { nodes.len() } else { pages.len() }));
            }
            let page = self.pool.levels.read(node.first_page)?;
            let reaches =
                |(center, largest_scale)| visibility.may_see(&Bounds { center, largest_scale, ..Bounds::default() });
            for at in (0..page.len).filter(|&at| reaches(page.sphere(at))) {
                let suits = |(last, level): &(Page, u32)| {
                    !last.is_full() && (*level, last.max_opacity) == (node.level, page.max_opacity)
                };
                if !pages.last().is_some_and(suits) {
                    pages.push((Page { max_opacity: page.max_opacity, ..Page::new(packing) }, node.level));
                }
                pages.last_mut().into_iter().for_each(|(last, _)| last.push_from(&page, at));
            }
        }
        let count = pages.len();
        self.pool.lock().load_pages(pages)?.ok_or_else(|| too_many(count))
    }
}
