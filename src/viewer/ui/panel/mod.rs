//! The side panel and its tabs.

mod cameras;
mod compare;
mod edit;
mod figures;
mod histogram;
mod lens;
mod path;
mod profile;
mod render;
mod scene;
mod sweep;

use egui::{Frame, Margin, Panel, ScrollArea, Ui};

use super::output::Output;
use super::{theme, widgets};
use crate::viewer::layout::PANEL_WIDTH;
use crate::viewer::preferences::Tab;
use crate::viewer::state::State;

/// The part of the panel's margin that the scroll bar takes, clear of the controls.
const SCROLL_GUTTER: Margin = Margin { right: 9, ..Margin::ZERO };

pub(super) fn show(ui: &mut Ui, state: &State, out: &mut Output) {
    if out.panel.hidden {
        return;
    }
    let panel = Panel::left("panel").exact_size(PANEL_WIDTH).resizable(false);
    panel.frame(theme::bar(Margin::symmetric(10, 8) - SCROLL_GUTTER)).show(ui, |ui| {
        if state.scene.is_none() {
            ui.disable();
        }
        Frame::NONE.inner_margin(SCROLL_GUTTER).show(ui, |ui| {
            tabs(ui, out);
            if out.panel.tab() == Tab::Render {
                render::blending(ui, out);
                ui.add(egui::Separator::default().spacing(0.0));
            }
        });
        let (tab, scroll) = (out.panel.tab(), ScrollArea::vertical().auto_shrink(false).content_margin(SCROLL_GUTTER));
        // What hiding saves is at the top, so each step of it brings that into view.
        let hidden = state.scene.as_ref().filter(|_| tab == Tab::Profile).map(|open| open.document.hidden().len());
        scroll.id_salt((tab.name(), hidden)).show(ui, |ui| match (tab, &state.scene) {
            (_, None) => {}
            (Tab::Render, Some(open)) => render::show(ui, open, state, out),
            (Tab::Edit, Some(open)) => edit::show(ui, open, state, out),
            (Tab::Compare, Some(_)) => compare::show(ui, state, out),
            (Tab::Profile, Some(open)) => profile::show(ui, open, state, out),
            (Tab::Cameras, Some(open)) => cameras::show(ui, open, state, out),
            (Tab::Path, Some(open)) => path::show(ui, open, state, out),
            (Tab::Scene, Some(open)) => scene::show(ui, open, state, out),
        });
    });
}

fn tabs(ui: &mut Ui, out: &mut Output) {
    let meaning = |tab| match tab {
        Tab::Render => "The order of blending, heatmaps, and how the picture is drawn",
        Tab::Edit => "Select and remove splats, level and scale the scene, and see what that costs",
        Tab::Compare => {
            "Set this picture against another order, a second scene or a photo, and find the queue size that is enough"
        }
        Tab::Profile => "Find what makes a frame slow, and what hiding it would save",
        Tab::Cameras => "The dataset's cameras, and the lens",
        Tab::Path => "Make a fly-through, export it as a video, and measure its popping",
        Tab::Scene => "Which way is up, saving, and what the file holds",
    };
    if let Some(tab) = widgets::change_of(ui, "Tab", out.panel.tab(), &Tab::ALL.map(|it| (it, it.name(), meaning(it))))
    {
        out.tools.tool = None;
        out.panel.show(tab);
    }
    ui.add_space(2.0);
}

/// Names the view that is measured, which is not that on the screen while the camera is frozen.
fn measured_view(state: &State) -> &'static str {
    if state.scene.as_ref().is_some_and(|open| open.frozen().is_some()) { "Frozen camera" } else { "In this view" }
}
