//! Builds the scene's levels of detail, and again whenever other splats are hidden.

use std::sync::Arc;

use super::Engine;
use crate::io::Progress;
use crate::viewer::background::Running;
use crate::viewer::messages::Message;
use crate::{Levels, Result};

impl Engine {
    pub(super) fn update_levels(&mut self) {
        let Some(open) = &mut self.state.scene else { return };
        let (scene, hidden) = (Arc::clone(open.scene()), Arc::clone(open.document.hidden()));
        let Some(source) = open.levels.is_due(&hidden).cloned() else { return };
        let progress = Arc::<Progress>::default();
        (open.levels.building, open.levels.without) = (Some(Running(Arc::clone(&progress))), Some(Arc::clone(&hidden)));
        self.tasks.spawn(move || {
            let levels = source.levels(&scene, Some(&*hidden).filter(|hidden| !hidden.is_empty()), &progress);
            Message::LevelsBuilt(progress, levels)
        });
    }

    pub(super) fn finish_levels(&mut self, progress: &Arc<Progress>, levels: Result<Arc<Levels>>) {
        let Some(open) = &mut self.state.scene else { return };
        if open.levels.building.take_if(|build| Arc::ptr_eq(&build.0, progress)).is_some() {
            open.levels.built = self.state.notices.report(levels).or(open.levels.built.take());
        }
    }
}
