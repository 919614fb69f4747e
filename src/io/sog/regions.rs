//! Where each region of a streamed SOG lies, and which splats it has at each level.

use std::collections::BTreeMap;

use glam::DVec3;
use serde::Deserialize;

use super::StreamedSog;
use crate::io::{Progress, json};

/// Consecutive splats of one chunk.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Run {
    pub file: usize,
    pub offset: u32,
    pub count: u32,
}

#[derive(Debug)]
pub(crate) struct Region {
    /// The corners of a box around one standard deviation of its splats, at every level.
    pub corners: [DVec3; 2],
    /// Finest first, for each level of the scene. `None` where the region is empty.
    pub runs: Vec<Option<Run>>,
}

/// The regions, from one level up.
#[derive(Debug)]
pub(crate) struct Regions {
    pub list: Vec<Region>,
    /// The level of each region's first run.
    pub finest_level: u32,
    /// The number of splats in each level, without the environment. There are at least two.
    pub level_lens: Vec<u32>,
    /// For each chunk, the file index of its first splat when its level is loaded, and its length.
    pub chunks: BTreeMap<usize, [u32; 2]>,
    pub sh_degree: u32,
}

#[derive(Deserialize)]
struct Index {
    tree: Node,
}

#[derive(Deserialize)]
struct Node {
    bound: Bound,
    #[serde(default)]
    children: Vec<Node>,
    #[serde(default)]
    lods: BTreeMap<u32, Run>,
}

#[derive(Deserialize)]
struct Bound {
    min: DVec3,
    max: DVec3,
}

impl Node {
    fn collect_regions(&self, levels: &[u32], regions: &mut Vec<Region>) {
        let runs = Vec::from_iter(levels.iter().map(|level| self.lods.get(level).copied().filter(|run| run.count > 0)));
        if runs.iter().any(Option::is_some) {
            regions.push(Region { corners: [self.bound.min, self.bound.max], runs });
        }
        self.children.iter().for_each(|child| child.collect_regions(levels, regions));
    }
}

impl StreamedSog {
    /// `None` unless there is a coarser level than `level`, and the regions share out each chunk exactly. The scene can
    /// then still be read a level at a time, which also reports any damage.
    pub(crate) fn regions(&self, level: Option<u32>, progress: &Progress) -> Option<Regions> {
        let levels = Vec::from_iter(self.levels.keys().copied().filter(|&own| level.is_none_or(|level| own >= level)));
        let &finest_level =
            levels.first().filter(|&&finest| levels.len() > 1 && level.is_none_or(|it| it == finest))?;
        let (mut list, mut level_lens, mut chunks, mut sh_degree) = (Vec::new(), Vec::new(), BTreeMap::new(), 0);
        json::parse::<Index>(&self.json, "regions").ok()?.tree.collect_regions(&levels, &mut list);
        for (at, level) in levels.iter().enumerate() {
            let mut runs: Vec<Run> = list.iter().filter_map(|region| region.runs[at]).collect();
            runs.sort_by_key(|run| (run.file, run.offset));
            let (files, mut level_len) = (Vec::from_iter(runs.chunk_by(|a, b| a.file == b.file)), 0u32);
            for (number, runs) in files.iter().enumerate() {
                let len =
                    runs.iter().try_fold(0, |end, run| run.count.checked_add(end).filter(|_| run.offset == end))?;
                // A server is asked about one chunk only. The others are checked as they arrive.
                if !self.is_remote() || at + number == 0 {
                    let (_, degree) = self.describe_chunk(runs[0].file, progress).ok().filter(|it| it.0 == len)?;
                    sh_degree = degree.max(sh_degree);
                }
                chunks.insert(runs[0].file, [level_len, len]).is_none().then_some(())?;
                level_len = level_len.checked_add(len)?;
            }
            level_lens.push(Some(level_len).filter(|_| files.len() == self.levels[level].len())?);
        }
        // Half of the range leaves space for the environment.
        let total: u64 = level_lens.iter().copied().map(u64::from).sum();
        (total <= u64::from(u32::MAX / 2) && level_lens.iter().rev().is_sorted()).then_some(Regions {
            list,
            finest_level,
            level_lens,
            chunks,
            sh_degree,
        })
    }
}
