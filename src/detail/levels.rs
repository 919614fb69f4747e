//! A scene as a tree of pages, wherever those are kept.

use std::sync::Arc;

use rayon::prelude::*;

use super::build::Builder;
use super::cache::DraftName;
use super::regions::OwnLevels;
use super::storage::Storage;
use super::tree::{NO_NODE, Node, NodeId, PageId};
use crate::error::require;
use crate::io::{Progress, Regions, StreamedSog};
use crate::page::{Bounds, MortonOrder, PAGE_LEN, Packing, Page, Visibility};
use crate::scene::SceneProperties;
use crate::{Extent, IndexSet, Result, Scene};

/// A scene's levels of detail, each with half the splats of the one below. They take twice the memory that the scene
/// takes on the GPU. [`GpuScene::stream`](crate::GpuScene::stream) draws them.
pub struct Levels {
    pub(super) nodes: Vec<Node>,
    /// `None` if there is only full detail.
    pub(crate) root: Option<NodeId>,
    /// The nodes of full detail.
    pub(crate) finest: Vec<NodeId>,
    source: Source,
    own: Option<OwnLevels>,
    pub(crate) packing: Packing,
    pub(crate) properties: SceneProperties,
    /// Its centre is the origin of the pages.
    pub(crate) extent: Extent,
    /// The number of splats at full detail.
    pub(crate) len: u64,
    /// One more than the largest ordinal, and than the largest file index.
    pub(crate) ordinals: u64,
    pub(crate) file_rows: u32,
    /// Declared last, so that the file is closed before it is deleted.
    pub(super) draft: Option<DraftName>,
}

enum Source {
    Stored(Storage),
    /// They are packed when they are read.
    Scene(Arc<Scene>, MortonOrder),
}

impl std::fmt::Debug for Levels {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Levels").field("len", &self.len).field("nodes", &self.nodes.len()).finish_non_exhaustive()
    }
}

impl Levels {
    /// Merges the splats of `scene`, on all cores. The same scene always gives the same levels.
    pub fn build(scene: &Scene, progress: &Progress) -> Result<Self> {
        Self::build_without(scene, None, progress)
    }

    /// The same, with no trace of the `hidden` splats above full detail.
    pub(crate) fn build_without(scene: &Scene, hidden: Option<&IndexSet>, progress: &Progress) -> Result<Self> {
        require!(!scene.is_mesh(), "only splats have levels of detail, and this is a mesh; leave out the budget");
        let storage = Storage::in_memory();
        let mut builder = Builder::new(&storage, scene, progress, 0.0..1.0);
        builder.hidden = hidden;
        let tree = builder.tree_of(scene)?;
        let nodes = builder.finish(tree)?;
        Ok(Self::of_tree(scene, nodes, storage))
    }

    /// Only full detail, which is quick.
    pub(crate) fn unmerged(scene: Arc<Scene>) -> Self {
        let (order, packing) = (MortonOrder::new(&scene), Packing::of(&scene));
        let leaf = |number: usize| {
            let page = order.page(packing.up_to(Some(0)), &scene, number);
            Node::leaf(page.bounds(), page.len as u32, number as PageId, 0)
        };
        let nodes = (0..order.page_count()).into_par_iter().map(leaf).collect();
        Self { root: None, ..Self::new(&scene, nodes, Source::Scene(Arc::clone(&scene), order)) }
    }

    /// The levels of a streamed `scene`, which may itself be only a stand-in.
    pub(super) fn of_regions(
        scene: &Scene,
        coarsest: &Scene,
        (sog, regions): (&Arc<StreamedSog>, &Arc<Regions>),
        max_bytes: u64,
        progress: &Progress,
    ) -> Result<Self> {
        let sh_degree = scene.sh_degree().max(regions.sh_degree);
        let (packing, storage) = (Packing { is_mesh: false, sh_degree }, Storage::in_memory());
        let builder = Builder::new(&storage, coarsest, progress, 0.0..1.0);
        // More than the pages of a tree with a leaf for each region, and of the levels above its root.
        let first_page = 2 * (coarsest.len() / PAGE_LEN + regions.list.len() + PAGE_LEN);
        let (sog, regions, origin) = (Arc::clone(sog), Arc::clone(regions), scene.extent().center);
        let mut own = OwnLevels::new(sog, regions, packing, origin, first_page as PageId, max_bytes);
        let tree = own.build(&builder, coarsest)?;
        let nodes = builder.finish(tree)?;
        let levels = Self::of_tree(scene, nodes, storage);
        Ok(Self { own: Some(own), packing, properties: SceneProperties { sh_degree, ..levels.properties }, ..levels })
    }

    pub(super) fn of_tree(scene: &Scene, nodes: Vec<Node>, storage: Storage) -> Self {
        Self::new(scene, nodes, Source::Stored(storage))
    }

    fn new(scene: &Scene, nodes: Vec<Node>, source: Source) -> Self {
        let is_finest = |&id: &NodeId| nodes[id as usize].level == 0 && nodes[id as usize].len > 0;
        Self {
            root: nodes.len().checked_sub(1).map(|root| root as NodeId),
            finest: (0..nodes.len() as NodeId).filter(is_finest).collect(),
            nodes,
            source,
            own: None,
            packing: Packing::of(scene),
            properties: scene.properties(),
            extent: scene.extent(),
            len: scene.total_len() as u64,
            ordinals: scene.len_with_dropped() as u64,
            file_rows: scene.file_rows(),
            draft: None,
        }
    }

    pub(crate) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    pub(super) fn linked(&self, id: NodeId) -> Option<&Node> {
        (id != NO_NODE).then(|| self.node(id))
    }

    /// One more than the largest page's number.
    pub(crate) fn page_end(&self) -> PageId {
        match (&self.own, &self.source) {
            (Some(own), _) => own.page_end,
            (None, Source::Stored(storage)) => storage.len(),
            (None, Source::Scene(_, order)) => order.page_count() as PageId,
        }
    }

    /// The pages of all levels.
    pub(crate) fn page_count(&self) -> u64 {
        self.nodes.iter().map(|node| node.pages().len() as u64).sum()
    }

    fn own_levels_with(&self, page: PageId) -> Option<&OwnLevels> {
        self.own.as_ref().filter(|own| page >= own.first_page)
    }

    /// Whether a node is one of a streamed scene's own levels.
    pub(super) fn is_own(&self, node: &Node) -> bool {
        self.own.as_ref().is_some_and(|own| node.first_page >= own.first_page)
    }

    /// It may have to wait for a disk or a server.
    pub(crate) fn read(&self, page: PageId) -> Result<Page> {
        match (self.own_levels_with(page), &self.source) {
            (Some(own), _) => own.read(page),
            (None, Source::Stored(storage)) => storage.read(page),
            (None, Source::Scene(scene, order)) => Ok(order.page(self.packing, scene, page as usize)),
        }
    }

    /// The chunk of a streamed scene that has to be decoded, or even downloaded, before a node's pages can be read.
    pub(crate) fn missing_chunk(&self, node: &Node) -> Option<usize> {
        self.own_levels_with(node.pages().next()?)?.missing_chunk(node.first_page)
    }

    pub(crate) fn read_chunk(&self, chunk: usize, progress: &Progress) -> Result<()> {
        self.own.iter().try_for_each(|own| own.chunk(chunk, progress).map(drop))
    }

    pub(crate) fn has_own_levels(&self) -> bool {
        self.own.is_some()
    }

    /// Those pages of these nodes that may reach some pixels, as nodes of one page each.
    pub(crate) fn pages_in_view(&self, nodes: &[NodeId], visibility: &Visibility) -> Result<Vec<Node>> {
        let mut pages = Vec::new();
        for node in nodes.iter().map(|&id| self.node(id)).filter(|node| visibility.may_see(&node.bounds)) {
            for first_page in node.pages() {
                let own = self.own_levels_with(first_page).map(|own| own.describe(first_page)).transpose()?;
                let (bounds, len): (Bounds, _) = own.unwrap_or((node.bounds, node.len));
                pages.extend((len > 0 && visibility.may_see(&bounds)).then_some(Node {
                    bounds,
                    len,
                    first_page,
                    ..*node
                }));
            }
        }
        Ok(pages)
    }

    /// Calls `visit` with each page of full detail that may reach some pixels.
    pub(crate) fn visit_finest(&self, visibility: &Visibility, mut visit: impl FnMut(&Page)) -> Result<()> {
        let pages = self.pages_in_view(&self.finest, visibility)?;
        pages.iter().try_for_each(|page| self.read(page.first_page).map(|page| visit(&page)))
    }

    /// Adds the splats of a page to a scene, with their file indices.
    pub(crate) fn unpack(page: &Page, origin: glam::DVec3, scene: &mut Scene) {
        for at in 0..page.len {
            let splat = page.splat(at);
            scene.push_checked(crate::Splat { position: splat.position + origin, ..splat }, page.sh(at));
        }
    }
}
