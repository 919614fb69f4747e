//! The legend, the labels and the PSNR, for a saved picture.

use egui::{Align2, Label, Ui, Vec2};

use super::comparison::Labels;
use super::legend::Legend;
use super::{format, theme, widgets};
use crate::Difference;
use crate::render::ResolveSettings;
use crate::viewer::state::State;

pub(in crate::viewer) struct Caption {
    labels: Option<Labels>,
    /// Of the colours of the two pictures, at the saved size.
    pub difference: Option<Difference>,
}

impl Caption {
    /// `names` are those of the pictures that are compared, if any.
    pub(in crate::viewer) fn of(state: &State, names: Option<[String; 2]>) -> Self {
        Self { labels: names.map(|names| Labels::of(state, names)), difference: None }
    }

    /// `ui` covers the picture.
    pub(in crate::viewer) fn show(&self, ui: &mut Ui, look: ResolveSettings) {
        if let Some(labels) = &self.labels {
            labels.show(ui, ui.content_rect(), ui.content_rect().top(), look.mix);
        }
        let legend = Legend::of(look, self.labels.is_some());
        if legend.is_none() && self.difference.is_none() {
            return;
        }
        widgets::floating(ui, "legend", Align2::RIGHT_BOTTOM, Vec2::splat(-theme::GAP), |ui| {
            theme::card().show(ui, |ui| {
                if let Some(difference) = self.difference {
                    ui.add(Label::new(format!("PSNR: {}", format::psnr(difference))).extend());
                }
                legend.into_iter().for_each(|legend| legend.show(ui, None));
            });
        });
    }
}
