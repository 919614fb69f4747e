//! The legend and the labels, for a saved picture.

use egui::{Align2, Ui, Vec2};

use super::comparison::Labels;
use super::legend::Legend;
use super::{theme, widgets};
use crate::render::ResolveSettings;
use crate::viewer::state::State;

pub(in crate::viewer) struct Caption {
    labels: Option<Labels>,
}

impl Caption {
    /// `names` are those of the pictures that are compared, if any.
    pub(in crate::viewer) fn of(state: &State, names: Option<[String; 2]>) -> Self {
        Self { labels: names.map(|names| Labels::of(state, names)) }
    }

    /// `ui` covers the picture.
    pub(in crate::viewer) fn show(&self, ui: &mut Ui, look: ResolveSettings) {
        if let Some(labels) = &self.labels {
            labels.show(ui, ui.content_rect(), look.mix);
        }
        if let Some(legend) = Legend::of(look, self.labels.is_some()) {
            widgets::floating(ui, "legend", Align2::RIGHT_BOTTOM, Vec2::splat(-theme::GAP), |ui| {
                theme::card().show(ui, |ui| legend.show(ui, None));
            });
        }
    }
}
