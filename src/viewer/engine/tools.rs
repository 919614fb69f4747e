//! What the editing tools do to the selection and to the transform.

use std::sync::{Arc, Weak};

use glam::DVec3;

use super::Engine;
use super::tool_memory::{Proposal, ToolMemory};
use crate::analysis::visible_in;
use crate::document::Edit;
use crate::selection::{Area, Combine, Shown, Volume};
use crate::viewer::messages::Message;
use crate::viewer::notices::{Severity, Topic};
use crate::viewer::tools::{Tool, ToolCommand, Tools};
use crate::{IndexSet, Result, Scene};

impl Engine {
    pub(super) fn apply_to_tools(&mut self, command: ToolCommand) {
        let done = match command {
            ToolCommand::Set(tools) => self.set_tools(tools),
            ToolCommand::SelectArea(area, combine) => self.select_area(area, combine),
            ToolCommand::SelectAll => self.select_with(|shown, _| shown.select(|_, _| true), false),
            ToolCommand::Invert => self.select_with(|shown, selected| shown.inverse_of(selected), false),
            ToolCommand::PickPoint(position) => {
                self.tool_memory.pending += usize::from(self.state.scene.is_some());
                self.pick(Some(position), Message::PointPicked);
                Ok(())
            }
        };
        done.unwrap_or_else(|error| self.note(error));
    }

    fn note(&mut self, text: impl std::fmt::Display) {
        self.state.notices.end(Topic::Tool);
        self.state.notices.add_about(Topic::Tool, Severity::Note, text);
    }

    fn set_tools(&mut self, mut tools: Tools) -> Result<()> {
        let Some(open) = &self.state.scene else { return Ok(()) };
        if tools.tool != self.state.tools.tool {
            // Measuring and levelling need no splats in memory.
            tools.tool.filter(|tool| tool.points() == 0).map(|_| Shown::check(open.scene())).transpose()?;
            let (center, axes) = (open.navigation.pivot(), open.axes());
            let (local, radius) = (axes.transpose() * center, 0.25 * open.navigation.span_at_pivot());
            tools.volume = match tools.tool {
                Some(Tool::Box) => Some(Volume::Box { axes, min: local - radius, max: local + radius }),
                Some(Tool::Sphere) => Some(Volume::Sphere { center, radius }),
                _ => None,
            };
            (tools.bins, tools.points) = Default::default();
            self.tool_memory.start_from(open.document.selected());
            // The inspector's selection is outlined and not tinted.
            self.state.requests.inspected.take_if(|_| tools.tool.is_some());
            self.state.notices.end(Topic::Tool);
        }
        self.state.tools = tools;
        Ok(())
    }

    /// `choose` gets the present selection. If this `continues`, it is one step with the selection before.
    fn select_with(&mut self, choose: impl FnOnce(&Shown, &IndexSet) -> IndexSet, continues: bool) -> Result<()> {
        let Some(document) = self.state.scene.as_mut().map(|open| &mut open.document) else { return Ok(()) };
        let selected = choose(&Shown::new(document.scene(), document.hidden())?, document.selected());
        document.apply_or_continue(Edit::Select(selected.into()), continues)
    }

    fn select_area(&mut self, area: Area, combine: Combine) -> Result<()> {
        let Some((open, layout)) = self.state.scene.as_ref().zip(self.state.layout()) else { return Ok(()) };
        let (scene, hidden) = (Arc::clone(open.scene()), Arc::clone(open.document.hidden()));
        if !self.state.tools.only_visible {
            let inside = Shown::new(&scene, &hidden)?.in_area(&layout.camera, &area, |_| true);
            return self.combine_with_selection(inside, combine);
        }
        let Some(graphics) = &self.graphics else { return Ok(()) };
        let Some((shot, _)) = graphics.shot(&self.state, &layout.camera, true) else { return Ok(()) };
        let send = self.tasks.sender();
        self.tool_memory.pending += 1;
        graphics.quick_worker().run(move |renderer| {
            let visible = Shown::new(&scene, &hidden).and_then(|shown| visible_in(renderer, &shot, &shown, &area));
            send(Message::AreaSelected(Arc::downgrade(&scene), combine, visible));
        });
        Ok(())
    }

    pub(super) fn finish_area(&mut self, scene: &Weak<Scene>, combine: Combine, inside: Result<IndexSet>) {
        self.tool_memory.pending -= 1;
        let Some(open) = self.state.scene.as_ref().filter(|open| open.is(scene)) else { return };
        // More may have been hidden meanwhile.
        let inside = inside.map(|inside| inside.difference(open.document.hidden()));
        let done = inside.and_then(|inside| self.combine_with_selection(inside, combine));
        self.state.notices.report(done);
    }

    fn combine_with_selection(&mut self, new: IndexSet, combine: Combine) -> Result<()> {
        self.state.notices.end(Topic::Tool);
        if new.is_empty() {
            self.note("No splat has its centre there.");
        }
        self.select_with(|_, selected| combine.apply(selected, new), false)
    }

    /// Keeps the selection up to date with a tool's handles, range or slider.
    pub(super) fn update_tools(&mut self) {
        let (Some(open), tools, memory) = (&self.state.scene, &mut self.state.tools, &mut self.tool_memory) else {
            return;
        };
        if !open.is(&memory.scene) || memory.hidden != *open.document.hidden() {
            // Once splats are hidden, a tool must not go on to select the next lot by itself.
            tools.tool.take_if(|tool| !open.is(&memory.scene) || !(tool.draws() || *tool == Tool::Histogram));
            (tools.volume, tools.bins, tools.points) = Default::default();
            let (scene, hidden) = (Arc::downgrade(open.scene()), Arc::clone(open.document.hidden()));
            *memory = ToolMemory { scene, hidden, pending: memory.pending, ..ToolMemory::default() };
        }
        // Nor may it take back what something else has done to the selection, such as inverting it.
        if memory.selected != *open.document.selected() {
            tools.tool.take_if(|tool| memory.applied.is_some() && *tool != Tool::Histogram);
            tools.bins = None;
            memory.start_from(open.document.selected());
        }
        let Some(wanted) = self.proposal().map(|proposal| (proposal, self.state.tools.combine)) else { return };
        if self.tool_memory.applied.as_ref() == Some(&wanted) {
            return;
        }
        // It has a step to continue only once it has changed something.
        let (before, continues) =
            (Arc::clone(&self.tool_memory.before), self.tool_memory.before != self.tool_memory.selected);
        let choose = |shown: &Shown, _: &IndexSet| {
            let proposed = match &wanted.0 {
                Proposal::Inside(volume) => shown.select(|_, splat| volume.contains(splat.position)),
                Proposal::Bins(histogram, bins) => shown.in_bins(histogram, bins.clone()),
                Proposal::Floaters(floaters) => IndexSet::clone(floaters),
                Proposal::AllBut(importance, kept) => shown.least_important(importance, *kept),
            };
            wanted.1.apply(&before, proposed)
        };
        let done = self.select_with(choose, continues);
        self.state.notices.report(done);
        let selected = self.state.scene.as_ref().map(|open| Arc::clone(open.document.selected()));
        (self.tool_memory.applied, self.tool_memory.selected) = (Some(wanted), selected.unwrap_or_default());
    }

    fn proposal(&self) -> Option<Proposal> {
        let (tools, results) = (&self.state.tools, &self.state.results.editing);
        Some(match tools.tool? {
            Tool::Box | Tool::Sphere => Proposal::Inside(tools.volume?),
            Tool::Histogram => {
                let histogram = results.histogram.shared().filter(|it| it.attribute == tools.attribute)?;
                Proposal::Bins(histogram, tools.bins.clone()?)
            }
            Tool::Floaters => Proposal::Floaters(results.floaters.shared()?),
            Tool::Prune => {
                let importance = results.importance.shared()?;
                let kept = (importance.shown as f64 * tools.kept_percent / 100.0) as usize;
                Proposal::AllBut(importance, kept)
            }
            _ => return None,
        })
    }

    pub(super) fn use_point(&mut self, scene: &Weak<Scene>, point: Option<DVec3>) {
        self.tool_memory.pending -= 1;
        let (open, tools) = (self.state.scene.as_ref().filter(|open| open.is(scene)), &mut self.state.tools);
        let Some((open, tool)) = open.zip(tools.tool.filter(|tool| tool.points() > 0)) else { return };
        let Some(point) = point else { return self.note("There is no surface there. Click on something solid.") };
        if tools.points.len() == tool.points() {
            tools.points.clear();
        }
        tools.points.push(point);
        let (transform, camera) = (open.document.transform(), open.navigation.camera().clone());
        let (edit, done) = match (tool, &tools.points[..]) {
            (Tool::Origin, _) => (Edit::SetTransform(transform.with_origin(point)), "The origin is now at that point."),
            (Tool::Level, &[a, b, c]) => match transform.levelled([a, b, c], camera.position) {
                Some(level) => (Edit::Level(level), "The scene is level, and the ground is at height 0."),
                None => {
                    tools.points.clear();
                    return self.note("Those points are nearly in a line. Pick three that make a wide triangle.");
                }
            },
            _ => return,
        };
        (tools.tool, tools.points, self.state.settings.ground_grid) = (None, Vec::new(), true);
        self.edit(edit);
        // A new up turns the camera with it, away from the ground that was just picked.
        self.state.scene.iter_mut().for_each(|open| open.navigation.go_exactly_to(&camera));
        self.note(done);
    }
}
