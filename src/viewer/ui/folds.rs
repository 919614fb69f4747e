//! Which parts of the panel are folded away, as that is saved.

use std::collections::BTreeMap;

use egui::{Context, Id};

use super::Interface;
use crate::viewer::preferences::Folds;

/// Lends out [`Folds::sections`]. It lives in egui's memory, where each section can reach it.
pub(super) fn sections<R>(context: &Context, with: impl FnOnce(&mut BTreeMap<String, bool>) -> R) -> R {
    context.data_mut(|data| with(data.get_temp_mut_or_default(Id::unique("sections"))))
}

impl Interface {
    pub(in crate::viewer) fn folded(context: &Context, folds: &Folds) -> Self {
        sections(context, |sections| sections.clone_from(&folds.sections));
        let mut interface = Self::default();
        interface.panel.hidden = folds.hidden;
        interface
    }

    pub(in crate::viewer) fn folds(&self, context: &Context) -> Folds {
        Folds { hidden: self.panel.hidden, sections: sections(context, |sections| sections.clone()) }
    }
}
