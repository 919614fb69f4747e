//! An open scene's levels of detail, which are built in the background.

use std::sync::Arc;

use super::background::Running;
use crate::detail::LevelSource;
use crate::{IndexSet, Levels};

#[derive(Default)]
pub(super) struct SceneLevels {
    /// `None` for a mesh or a preview.
    pub source: Option<LevelSource>,
    pub built: Option<Arc<Levels>>,
    pub building: Option<Running>,
    /// The splats that the latest build leaves out, whether it has finished or was cancelled.
    pub without: Option<Arc<IndexSet>>,
}

impl SceneLevels {
    /// Lets a build that was cancelled, or failed, start again. A budget has no picture without it.
    pub(super) fn retry(&mut self) {
        self.without.take_if(|_| self.built.is_none() && self.building.is_none());
    }

    /// The source, if a build has to start so that merged splats have no trace of these.
    pub(super) fn is_due(&self, hidden: &Arc<IndexSet>) -> Option<&LevelSource> {
        let is_current = self.without.as_ref().is_some_and(|without| Arc::ptr_eq(without, hidden) || without == hidden);
        self.source.as_ref().filter(|source| !is_current && !matches!(source, LevelSource::Ready(_)))
    }
}
