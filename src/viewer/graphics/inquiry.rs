//! Work for a worker that is done again whenever what it depends on changes.

use std::sync::Arc;

use super::worker::{Pending, Worker};
use crate::viewer::studies::Answer;
use crate::{Error, Gpu, Result};

/// One kind of question: how it was last put, and the answer on its way.
pub(super) struct Inquiry<Q, A> {
    pub asked: Option<Q>,
    pending: Option<Pending<A>>,
}

impl<Q, A> Default for Inquiry<Q, A> {
    fn default() -> Self {
        Self { asked: None, pending: None }
    }
}

impl<Q: PartialEq + Clone, A> Inquiry<Q, A> {
    /// Calls `ask` for a question that is new, which may put it off. Returns whether `answer` changed.
    pub(super) fn pursue(
        &mut self,
        question: Option<Q>,
        answer: &mut Answer<A>,
        ask: impl FnOnce(Q) -> Option<Pending<A>>,
    ) -> bool {
        let Some(question) = question else {
            *self = Self::default();
            return answer.value.take().is_some() | answer.progress.take().is_some();
        };
        if self.asked.as_ref() == Some(&question) {
            return false;
        }
        self.pending = ask(question.clone());
        self.asked = self.pending.is_some().then_some(question);
        answer.progress.replace(0.0).is_none()
    }

    /// Returns whether the work has ended.
    pub(super) fn collect(&mut self, answer: &mut Answer<A>, errors: &mut Vec<Error>) -> bool {
        let Some(pending) = &self.pending else { return false };
        let Some(result) = pending.take() else {
            answer.progress = Some(pending.fraction());
            return false;
        };
        self.pending = None;
        let value = result.map_err(|error| errors.push(error)).ok();
        *answer = Answer { value, progress: None, serial: answer.serial + 1 };
        true
    }
}

/// The GPU's copy of something that the state holds.
pub(super) struct Resident<Source, T> {
    upload: Inquiry<Source, Arc<T>>,
    copy: Answer<Arc<T>>,
}

impl<Source, T> Default for Resident<Source, T> {
    fn default() -> Self {
        Self { upload: Inquiry::default(), copy: Answer::default() }
    }
}

impl<Source: PartialEq + Clone + Send + 'static, T: Send + Sync + 'static> Resident<Source, T> {
    pub(super) fn get(&self) -> Option<&Arc<T>> {
        self.copy.fresh()
    }

    pub(super) fn adopt(&mut self, source: Source, copy: T) {
        self.upload = Inquiry { asked: Some(source), pending: None };
        self.copy = Answer { value: Some(Arc::new(copy)), ..Answer::default() };
    }

    /// Has `worker` upload a source that is new. Returns whether the copy that was here has gone out of use.
    pub(super) fn follow(
        &mut self,
        source: Option<Source>,
        worker: &mut Worker,
        upload: fn(&Gpu, Source) -> Result<T>,
    ) -> bool {
        let ask = |source| Some(worker.ask(move |gpu, _, _| upload(gpu, source).map(Arc::new)));
        self.upload.pursue(source, &mut self.copy, ask)
    }

    /// Returns whether the upload has ended.
    pub(super) fn collect(&mut self, errors: &mut Vec<Error>) -> bool {
        self.upload.collect(&mut self.copy, errors)
    }
}
