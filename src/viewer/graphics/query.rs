//! A value that a worker computes, and computes again whenever its inputs change.

use std::sync::Arc;

use super::worker::Pending;
use crate::Error;
use crate::viewer::measurements::Measured;

pub(super) struct Query<Inputs, T> {
    inputs: Option<Inputs>,
    /// See [`Query::update_once`].
    request: u64,
    pending: Option<Pending<T>>,
    pub result: Measured<T>,
}

impl<Inputs, T> Default for Query<Inputs, T> {
    fn default() -> Self {
        Self { inputs: None, request: 0, pending: None, result: Measured::default() }
    }
}

impl<Inputs: PartialEq + Clone, T> Query<Inputs, T> {
    /// A query whose value is known already.
    pub(super) fn finished(inputs: Inputs, value: T) -> Self {
        Self {
            inputs: Some(inputs),
            request: 0,
            pending: None,
            result: Measured { value: Some(Arc::new(value).into()), progress: None },
        }
    }

    /// The value, unless it is out of date.
    pub(super) fn get(&self) -> Option<&Arc<T>> {
        self.result.value.as_deref().filter(|_| self.result.progress.is_none())
    }

    /// Calls `start` for new inputs; it may defer the work. Returns whether the value has just become invalid.
    pub(super) fn update(&mut self, inputs: Option<Inputs>, start: impl FnOnce(Inputs) -> Option<Pending<T>>) -> bool {
        let had_value = self.get().is_some();
        match inputs {
            None => *self = Self::default(),
            Some(inputs) if self.inputs.as_ref() == Some(&inputs) => {}
            Some(inputs) => {
                self.pending = start(inputs.clone());
                (self.inputs, self.result.progress) = (self.pending.is_some().then_some(inputs), Some(0.0));
            }
        }
        had_value && self.get().is_none()
    }

    /// For work that is too slow to follow its inputs: only another `request` starts it again. Returns whether the
    /// inputs have changed since it began.
    pub(super) fn update_once(
        &mut self,
        request: u64,
        inputs: Option<Inputs>,
        start: impl FnOnce(Inputs) -> Option<Pending<T>>,
    ) -> bool {
        if std::mem::replace(&mut self.request, request) != request {
            self.inputs = None;
        }
        if self.inputs.is_some() {
            return self.inputs != inputs;
        }
        self.update(inputs, start);
        self.request = request;
        false
    }

    pub(super) fn is_busy(&self) -> bool {
        self.result.progress.is_some()
    }

    pub(super) fn polled(&mut self, errors: &mut Vec<Error>) -> Measured<T> {
        self.poll(errors);
        self.result.clone()
    }

    /// Returns whether the work has just ended.
    pub(super) fn poll(&mut self, errors: &mut Vec<Error>) -> bool {
        let Some(pending) = &self.pending else { return false };
        let Some(result) = pending.take() else {
            self.result.progress = Some(pending.fraction());
            return false;
        };
        let value = result.map_err(|error| errors.push(error)).ok();
        (self.pending, self.result) =
            (None, Measured { value: value.map(|value| Arc::new(value).into()), progress: None });
        true
    }
}
