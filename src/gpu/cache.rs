//! A device's compiled pipelines, which all of its users share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::Shader;

#[derive(Debug)]
pub(super) struct Compiled {
    pub(super) pipeline: wgpu::ComputePipeline,
    /// The name and binding number of each resource that the entry point uses. All are in group 0.
    pub(super) resources: Vec<(String, u32)>,
}

/// A shader and its entry point.
type Key = (Shader, &'static str);

#[derive(Debug, Default)]
pub(super) struct PipelineCache(Mutex<HashMap<Key, Arc<OnceLock<Arc<Compiled>>>>>);

impl PipelineCache {
    /// Waits if another thread is compiling the same pipeline, and holds up no other.
    pub(super) fn get_or_compile(&self, key: Key, compile: impl FnOnce() -> Compiled) -> Arc<Compiled> {
        let entry = Arc::clone(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default());
        Arc::clone(entry.get_or_init(|| compile().into()))
    }
}
