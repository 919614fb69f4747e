//! What the engine remembers of the editing tool in use.

use std::ops::Range;
use std::sync::{Arc, Weak};

use by_address::ByAddress;

use crate::selection::{Combine, Histogram, Importance, Volume};
use crate::{IndexSet, Scene};

#[derive(Default)]
pub(super) struct ToolMemory {
    /// The scene and the hidden splats that it works on.
    pub scene: Weak<Scene>,
    pub hidden: Arc<IndexSet>,
    /// The selection before it was taken up, which it adds to or subtracts from.
    pub before: Arc<IndexSet>,
    /// The selection as it last saw or left it.
    pub selected: Arc<IndexSet>,
    /// What the selection was last made from.
    pub applied: Option<(Proposal, Combine)>,
    /// How many of its selections and points are being worked out.
    pub pending: usize,
}

impl ToolMemory {
    pub(super) fn start_from(&mut self, selected: &Arc<IndexSet>) {
        (self.before, self.selected, self.applied) = (Arc::clone(selected), Arc::clone(selected), None);
    }
}

/// What a tool selects for as long as it is in use.
#[derive(PartialEq)]
pub(super) enum Proposal {
    Inside(Volume),
    Bins(ByAddress<Arc<Histogram>>, Range<usize>),
    Floaters(ByAddress<Arc<IndexSet>>),
    AllBut(ByAddress<Arc<Importance>>, usize),
}
