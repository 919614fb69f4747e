//! Builds the tree: splits space until the splats of a cell fill one page, and merges pages in pairs on the way back.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::Vec3;

use super::merge::{Group, Halved};
use super::storage::{Storage, lock};
use super::tree::{NO_NODE, Node, NodeId};
use crate::io::Progress;
use crate::page::{PAGE_LEN, Packing, Page};
use crate::scene::SceneProperties;
use crate::{IndexSet, Result, Scene};

/// A splat's position, and whatever its owner finds it by.
pub(super) type Item = (Vec3, u32);

pub(super) struct Builder<'a> {
    pub storage: &'a Storage,
    pub properties: SceneProperties,
    /// They stay in the leaves, where the GPU hides them, and are left out of the merges.
    pub hidden: Option<&'a IndexSet>,
    nodes: Mutex<Vec<Node>>,
    progress: &'a Progress,
    /// The part of the progress that the build covers.
    span: Range<f32>,
    splats_done: AtomicUsize,
    splats: usize,
}

/// A tree whose root has not been given its number yet.
pub(super) struct Subtree {
    pub root: Node,
    /// The summed error and the mean spacing of the parents of its leaves, if it has any.
    pub first_merges: Option<(f32, f32)>,
    group: Group,
}

/// What the leaves of a subtree are.
pub(super) struct Leaves<'a> {
    pub level: u32,
    /// The splats of full detail that each of theirs stands in for.
    pub finest_per_splat: f32,
    pub page_of: &'a (dyn Fn(&[Item]) -> Page + Sync),
}

impl<'a> Builder<'a> {
    pub(super) fn new(storage: &'a Storage, scene: &Scene, progress: &'a Progress, span: Range<f32>) -> Self {
        let (nodes, splats_done, hidden) = Default::default();
        Self {
            storage,
            properties: scene.properties(),
            hidden,
            nodes,
            progress,
            span,
            splats_done,
            splats: scene.total_len(),
        }
    }

    pub(super) fn tree_of(&self, scene: &Scene) -> Result<Subtree> {
        let (packing, origin) = (Packing::of(scene), scene.extent().center);
        let mut items = Vec::from_iter(scene.splats().iter().map(|it| (it.position - origin).as_vec3()).zip(0..));
        let page_of = &|items: &[Item]| Page::of(packing, scene, origin, items.iter().map(|item| item.1));
        self.subtree(&mut items, &Leaves { level: 0, finest_per_splat: 1.0, page_of })
    }

    pub(super) fn subtree(&self, items: &mut [Item], leaves: &Leaves<'_>) -> Result<Subtree> {
        if items.len() <= PAGE_LEN {
            return self.leaf((leaves.page_of)(items), leaves);
        }
        // Only the last page is then less than full.
        let middle = items.len().div_ceil(PAGE_LEN).div_ceil(2) * PAGE_LEN;
        let (low, high) = split(items, middle, |item| item.0);
        let (low, high) = rayon::join(|| self.subtree(low, leaves), || self.subtree(high, leaves));
        self.parent(&[low?, high?])
    }

    fn leaf(&self, page: Page, leaves: &Leaves<'_>) -> Result<Subtree> {
        let done = self.splats_done.fetch_add(page.len, Ordering::Relaxed) + page.len;
        let done = done as f32 / self.splats.max(1) as f32;
        self.progress.advance(self.span.start + done.min(1.0) * (self.span.end - self.span.start))?;
        let (group, bounds, len) = (Group::of(&page, self.hidden), page.bounds(), page.len as u32);
        let root = Node::leaf(bounds, len, self.storage.add(page)?, leaves.level);
        Ok(Subtree {
            root: Node { finest_len: len as f32 * leaves.finest_per_splat, ..root },
            first_merges: None,
            group,
        })
    }

    /// Of one child or two.
    fn parent(&self, children: &[Subtree]) -> Result<Subtree> {
        let mut group = Group::joined(&Vec::from_iter(children.iter().map(|child| &child.group)));
        let Halved { page, error, spacing, samples } = group.halve(&self.properties);
        let roots = || children.iter().map(|child| child.root);
        let own_bounds = if page.len == 0 { children[0].root.bounds } else { page.bounds() };
        let bounds = roots().fold(own_bounds, |bounds, root| bounds.union(root.bounds));
        let level = 1 + roots().map(|root| root.level).fold(0, u32::max);
        let root = Node {
            finest_len: roots().map(|root| root.finest_len).sum(),
            children: [0, 1].map(|at| children.get(at).map_or(NO_NODE, |child| self.add(child.root))),
            error,
            spacing,
            samples,
            ..Node::leaf(bounds, page.len as u32, self.storage.add(page)?, level)
        };
        let below = children.iter().filter_map(|child| child.first_merges);
        let first_merges = below.reduce(|a, b| (a.0 + b.0, a.1.midpoint(b.1))).or(Some((error, spacing)));
        Ok(Subtree { root, first_merges, group })
    }

    pub(super) fn add(&self, node: Node) -> NodeId {
        let mut nodes = lock(&self.nodes);
        nodes.push(node);
        nodes.len() as NodeId - 1
    }

    /// One tree over these, of which there is at least one.
    pub(super) fn join(&self, mut subtrees: Vec<Subtree>) -> Result<Subtree> {
        let middle = subtrees.len() / 2;
        if middle == 0 {
            return Ok(subtrees.remove(0));
        }
        split(&mut subtrees, middle, |subtree| subtree.root.bounds.center);
        let high = subtrees.split_off(middle);
        let (low, high) = rayon::join(|| self.join(subtrees), || self.join(high));
        self.parent(&[low?, high?])
    }

    /// The nodes, of which the last is the root. That has at most one splat, so that any budget can be met.
    pub(super) fn finish(self, mut tree: Subtree) -> Result<Vec<Node>> {
        while tree.root.len > 1 {
            tree = self.parent(&[tree])?;
        }
        self.add(tree.root);
        Ok(std::mem::take(&mut lock(&self.nodes)))
    }
}

/// Puts the first `middle` items before the others, along the axis on which they spread most, outliers aside.
fn split<T>(items: &mut [T], middle: usize, position: impl Fn(&T) -> Vec3) -> (&mut [T], &mut [T]) {
    let spread = |axis: usize| {
        let mut sample = Vec::from_iter(items.iter().step_by(items.len().div_ceil(64)).map(|it| position(it)[axis]));
        sample.sort_unstable_by(f32::total_cmp);
        let cut = sample.len() / 8;
        sample[sample.len() - 1 - cut] - sample[cut]
    };
    let axis = Vec3::from([0, 1, 2].map(spread)).max_position();
    items.select_nth_unstable_by(middle, |a, b| position(a)[axis].total_cmp(&position(b)[axis]));
    items.split_at_mut(middle)
}
