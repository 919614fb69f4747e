//! Chooses the nodes of a picture. From the root down, it keeps refining the node that removes the most error from
//! the picture for each splat that it adds, until the budget is spent.

use std::collections::BinaryHeap;

use glam::Vec2;

use super::levels::Levels;
use super::occlusion::Occlusion;
use super::tree::{Node, NodeId, SAMPLES, Sample};
use super::viewpoint::{Projected, Viewpoint};
use crate::options::Resolved;
use crate::page::{Bounds, Visibility};
use crate::{Camera, Result};

/// A node that was refined in the last frame stays so until another gains this many times as much.
const HYSTERESIS: f32 = 1.5;

/// Nodes that together stand for the whole scene, each part of it once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cut {
    pub in_view: Vec<NodeId>,
    pub out_of_view: Vec<NodeId>,
    /// The nodes above them, in ascending order.
    refined: Vec<NodeId>,
    /// Of the nodes in view: their splats, those that they stand in for, and whether these are the same.
    pub splats: u64,
    finest_splats: f64,
    is_full_detail: bool,
}

impl Cut {
    /// Its share of the splats that are in view at full detail, unless it has all of them.
    pub(crate) fn reduced_to(&self) -> Option<f32> {
        (!self.is_full_detail).then(|| (self.splats as f64 / self.finest_splats.max(1.0)).min(0.99) as f32)
    }

    pub(crate) fn draws_the_same_as(&self, other: &Self) -> bool {
        (&self.refined, self.splats, self.is_full_detail) == (&other.refined, other.splats, other.is_full_detail)
    }
}

pub(crate) struct Selection<'a> {
    pub levels: &'a Levels,
    pub camera: &'a Camera,
    pub options: &'a Resolved,
    /// The most splats in view.
    pub budget: u64,
    /// In a flight, the cut of the last frame. Its choices are then favoured, so that detail does not flicker.
    pub previous: Option<&'a Cut>,
    /// The splats to spend on what is out of view, so that the camera can turn.
    pub spare: u64,
}

/// A node that the walk has reached.
#[derive(Clone, Copy)]
struct Visit {
    id: NodeId,
    is_in_view: bool,
    is_refined: bool,
    /// A region's coarsest own level has the same splats as its leaves, so it is never drawn itself.
    repeats_leaves: bool,
    /// The index of its region's visit in `Walk::regions`, if it was merged from that region's coarsest level.
    region: Option<u32>,
}

/// A streamed scene's region, which is drawn either from merged nodes or at one of its own finer levels.
struct Region {
    /// The splats in view among its merged nodes.
    splats: u64,
    uses_own_level: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The bits of a float that is not negative, which sort as it does.
    gain: u32,
    /// Its index among the visits, which unlike the node's number is the same in every build of the tree.
    visit: u32,
    children_in_view: [bool; 2],
    /// The region whose merged nodes it replaces.
    replaces: Option<u32>,
}

struct Walk<'a> {
    selection: &'a Selection<'a>,
    budget: u64,
    visibility: Visibility,
    /// Whether every node that may reach the picture is in view. A tight budget is better spent without those that could
    /// do so only with the faint rim of their largest splat.
    is_exact: bool,
    viewpoint: &'a Viewpoint<'a>,
    occlusion: Option<&'a Occlusion>,
    visits: Vec<Visit>,
    regions: Vec<Region>,
    candidates: BinaryHeap<Candidate>,
    candidates_in_view: usize,
    splats: u64,
    /// The splats that may still be added out of view.
    spare: u64,
}

impl<'a> Selection<'a> {
    /// For one picture, which does not depend on any before it.
    pub(crate) fn new(levels: &'a Levels, camera: &'a Camera, options: &'a Resolved, budget: u64) -> Self {
        Self { levels, camera, options, budget, previous: None, spare: 0 }
    }

    /// A node is refined only if `admit` accepts its children. It is asked in order of importance.
    pub(crate) fn run(&self, admit: &mut dyn FnMut(&[&Node]) -> bool) -> Result<Cut> {
        /// The splats of the coarse cut that says what is hidden.
        const OCCLUDERS: u64 = 16_384;
        let (levels, viewpoint) = (self.levels, &Viewpoint::new(self.camera, self.levels.extent.center));
        let mut is_merged = |nodes: &[&Node]| !levels.is_own(nodes[0]);
        let coarse = Walk::new(self, viewpoint, None, OCCLUDERS.min(self.budget)).run(&mut is_merged);
        let pages = coarse.in_view.iter().flat_map(|&id| levels.node(id).pages()).map(|page| levels.read(page));
        let occlusion = Occlusion::new(viewpoint, &pages.collect::<Result<Vec<_>>>()?, self.options.hidden.as_deref());
        let is_exact = self.budget >= levels.len || coarse.finest_splats < self.budget as f64;
        Ok(Walk { is_exact, spare: self.spare, ..Walk::new(self, viewpoint, Some(&occlusion), self.budget) }.run(admit))
    }
}

impl<'a> Walk<'a> {
    fn new(
        selection: &'a Selection<'a>,
        viewpoint: &'a Viewpoint<'a>,
        occlusion: Option<&'a Occlusion>,
        budget: u64,
    ) -> Self {
        let Selection { levels, camera, options, .. } = *selection;
        Self {
            selection,
            budget,
            visibility: Visibility::of_picture(camera, options, levels.extent.center),
            is_exact: false,
            viewpoint,
            occlusion,
            visits: Vec::new(),
            regions: Vec::new(),
            candidates: BinaryHeap::new(),
            candidates_in_view: 0,
            splats: 0,
            spare: 0,
        }
    }

    fn run(mut self, admit: &mut dyn FnMut(&[&Node]) -> bool) -> Cut {
        if let Some(root) = self.selection.levels.root {
            self.visit(root, self.is_in_view(self.selection.levels.node(root)), None);
        }
        while self.candidates_in_view > 0
            && let Some(candidate) = self.candidates.pop()
        {
            self.refine(candidate, admit);
        }
        self.into_cut()
    }

    fn is_in_view(&self, node: &Node) -> bool {
        let largest_scale = node.bounds.largest_scale * if self.is_exact { 1.0 } else { 0.25 };
        self.visibility.may_see(&Bounds { largest_scale, ..node.bounds })
    }

    fn visit(&mut self, id: NodeId, is_in_view: bool, mut region: Option<u32>) {
        let levels = self.selection.levels;
        let node = levels.node(id);
        if is_in_view && levels.linked(node.own_levels).is_some() {
            region = Some(self.regions.len() as u32);
            self.regions.push(Region { splats: 0, uses_own_level: false });
            self.offer(
                Visit { id: node.own_levels, is_in_view, is_refined: false, repeats_leaves: true, region: None },
                region,
            );
        }
        let splats = if is_in_view { node.len.into() } else { 0 };
        self.splats += splats;
        region.into_iter().for_each(|region| self.regions[region as usize].splats += splats);
        self.offer(Visit { id, is_in_view, is_refined: false, repeats_leaves: false, region }, None);
    }

    fn offer(&mut self, visit: Visit, replaces: Option<u32>) {
        let Selection { levels, previous, .. } = *self.selection;
        let node = levels.node(visit.id);
        self.visits.push(visit);
        if node.children().next().is_none() || !(visit.is_in_view || self.spare > 0) {
            return;
        }
        let (mut children_in_view, mut added) = ([false; 2], -(node.len as f32));
        for (is_in_view, child) in children_in_view.iter_mut().zip(node.children().map(|id| levels.node(id))) {
            *is_in_view = visit.is_in_view && self.is_in_view(child);
            added += if *is_in_view || !visit.is_in_view { child.len as f32 } else { 0.0 };
        }
        let was_refined = previous.is_some_and(|cut| cut.refined.binary_search(&visit.id).is_ok());
        let gain = self.error_in_picture(node) / added.max(1.0) * if was_refined { HYSTERESIS } else { 1.0 };
        let (gain, number) = (gain.max(0.0).abs().to_bits(), self.visits.len() as u32 - 1);
        self.candidates.push(Candidate { gain, visit: number, children_in_view, replaces });
        self.candidates_in_view += usize::from(visit.is_in_view);
    }

    /// In pixels of squared error.
    fn error_in_picture(&self, node: &Node) -> f32 {
        /// The least weights of a sample that seems to be hidden, and of one that is outside the picture.
        const HIDDEN: f32 = 0.01;
        const OUTSIDE: f32 = 0.001;
        let weight = |&Sample { center, size }| {
            let Projected { distance, pixels_per_unit, pixel, .. } = self.viewpoint.project(center);
            let spacing = node.spacing * pixels_per_unit;
            let share_in_view = pixel.map_or(0.0, |pixel| {
                let nearest = pixel.clamp(Vec2::ZERO, self.viewpoint.size);
                // A sample stands for the splats around it.
                let inside = (1.0 - pixel.distance(nearest) / (3.0 * spacing + 2.0 * size * pixels_per_unit)).max(0.0);
                inside * self.occlusion.map_or(1.0, |it| it.transmittance(nearest, distance).max(HIDDEN))
            });
            // Errors that are finer than a pixel average out.
            let sharpness = spacing * spacing / (spacing * spacing + 0.5);
            share_in_view.max(OUTSIDE + 0.01 * (size / distance).min(1.0))
                * sharpness
                * pixels_per_unit
                * pixels_per_unit
        };
        node.error * node.samples.iter().map(weight).sum::<f32>() / SAMPLES as f32
    }

    fn refine(&mut self, candidate: Candidate, admit: &mut dyn FnMut(&[&Node]) -> bool) {
        let (levels, visit) = (self.selection.levels, self.visits[candidate.visit as usize]);
        self.candidates_in_view -= usize::from(visit.is_in_view);
        if self.is_replaced(visit) {
            return;
        }
        let node = levels.node(visit.id);
        let children = || node.children().zip(candidate.children_in_view);
        let added: u64 = children().filter(|it| it.1).map(|(id, _)| u64::from(levels.node(id).len)).sum();
        let own = if visit.is_in_view { node.len.into() } else { 0 };
        let removed = candidate.replaces.map_or(own, |region| self.regions[region as usize].splats);
        let fits = if visit.is_in_view { self.splats - removed + added <= self.budget } else { self.spare > 0 };
        let nodes = [0, 1].map(|at| levels.linked(node.children[at]).unwrap_or(node));
        if !fits || !admit(&nodes[..children().count()]) {
            return;
        }
        self.splats -= removed;
        self.spare = self.spare.saturating_sub(u64::from(node.len) - own);
        self.visits[candidate.visit as usize].is_refined = true;
        visit.region.into_iter().for_each(|region| self.regions[region as usize].splats -= own);
        candidate.replaces.into_iter().for_each(|region| self.regions[region as usize].uses_own_level = true);
        children().for_each(|(id, is_in_view)| self.visit(id, is_in_view, visit.region));
    }

    fn is_replaced(&self, visit: Visit) -> bool {
        visit.region.is_some_and(|region| self.regions[region as usize].uses_own_level)
    }

    fn into_cut(self) -> Cut {
        let mut cut = Cut { splats: self.splats, is_full_detail: self.is_exact, ..Cut::default() };
        for &visit in self.visits.iter().filter(|visit| visit.is_refined || !visit.repeats_leaves) {
            let node = self.selection.levels.node(visit.id);
            if visit.is_refined || self.is_replaced(visit) {
                cut.refined.push(visit.id);
            } else if visit.is_in_view {
                cut.in_view.push(visit.id);
                cut.finest_splats += f64::from(node.finest_len);
                cut.is_full_detail &= node.level == 0;
            } else {
                cut.out_of_view.push(visit.id);
            }
        }
        cut.refined.sort_unstable();
        cut
    }
}
