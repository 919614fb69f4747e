//! The levels of a scene, as the regions of a streamed SOG.

use super::levels::Levels;
use super::tree::Node;
use crate::io::{Progress, RegionTree};
use crate::page::Page;
use crate::{Result, Scene, Splat};

/// A reader chooses a level for each region. One this large can be halved six times and still fill a page.
const MAX_REGION_LEN: f32 = 16_384.0;
const MAX_COARSER_LEVELS: u32 = 6;
/// Levels are added until the coarsest is a quick first picture. Three are needed for ours to count as worth using.
const MIN_COARSER_LEVELS: u32 = 3;
const FIRST_PICTURE_LEN: u64 = 100_000;

/// The scene must have a splat.
pub(crate) fn regions_of(scene: &Scene, progress: &Progress) -> Result<RegionTree> {
    let levels = Levels::build(scene, progress)?;
    let is_enough = |coarser: &u32| levels.len >> coarser <= FIRST_PICTURE_LEN;
    let coarser = (MIN_COARSER_LEVELS..MAX_COARSER_LEVELS).find(is_enough).unwrap_or(MAX_COARSER_LEVELS);
    levels.region_tree(levels.node(levels.root.unwrap_or_default()), coarser)
}

impl Levels {
    fn region_tree(&self, node: &Node, coarser: u32) -> Result<RegionTree> {
        if node.finest_len > MAX_REGION_LEN {
            let children = node.children().map(|child| self.region_tree(self.node(child), coarser));
            return Ok(match <[_; 2]>::try_from(children.collect::<Result<Vec<_>>>()?) {
                Ok(both) => RegionTree::Branch(both.into()),
                Err(mut only) => only.remove(0),
            });
        }
        let mut finest = Vec::new();
        self.visit_level(node, 0, &mut |page| finest.extend((0..page.len).map(|at| page.ordinal(at))))?;
        let merged = |level: u32| {
            let mut scene = Scene::new(self.packing.sh_degree)?;
            self.visit_level(node, level, &mut |page| {
                for (at, splat) in (0..page.len).map(|at| (at, within_full_opacity(page.splat(at)))) {
                    scene.push_checked(Splat { position: splat.position + self.extent.center, ..splat }, page.sh(at));
                }
            })?;
            Ok(scene)
        };
        Ok(RegionTree::Region(finest, (1..=coarser).map(merged).collect::<Result<_>>()?))
    }

    /// Visits the pages that show all of `node` at this level, or at its own if that is finer.
    fn visit_level(&self, node: &Node, level: u32, visit: &mut dyn FnMut(&Page)) -> Result<()> {
        if node.level > level {
            return node.children().try_for_each(|child| self.visit_level(self.node(child), level, visit));
        }
        node.pages().try_for_each(|page| self.read(page).map(|page| visit(&page)))
    }
}

/// A merged splat may have a peak above 1, and so a flat top. A file cannot hold that, so it is widened to cover as much.
fn within_full_opacity(splat: Splat) -> Splat {
    let (growth, thinnest) = ((1.0 + splat.opacity.max(1.0).ln()).sqrt(), splat.scale.min_position());
    let mut scale = splat.scale * growth;
    scale[thinnest] = splat.scale[thinnest];
    Splat { scale, opacity: splat.opacity.min(1.0), ..splat }
}
