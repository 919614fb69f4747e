//! The legend and the labels, for a picture that leaves the window.

use egui::{Align2, Ui, Vec2};

use super::comparison::Labels;
use super::{legend, theme, widgets};
use crate::Heatmap;
use crate::viewer::state::State;

pub(in crate::viewer) struct Caption {
    heatmap: Option<Heatmap>,
    labels: Option<Labels>,
}

impl Caption {
    pub(in crate::viewer) fn of(state: &State) -> Self {
        Self { heatmap: legend::heatmap_shown(state), labels: Labels::of(state) }
    }

    /// `ui` covers the picture.
    pub(in crate::viewer) fn show(&self, ui: &mut Ui) {
        if let Some(labels) = &self.labels {
            labels.show(ui, ui.content_rect());
        }
        if let Some(heatmap) = self.heatmap {
            widgets::floating(ui, "legend", Align2::RIGHT_BOTTOM, Vec2::splat(-theme::GAP), |ui| {
                theme::card().show(ui, |ui| legend::key(ui, heatmap, None));
            });
        }
    }
}
