//! A thread with a renderer of its own, for GPU work that takes more than a frame.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;

use crate::io::Progress;
use crate::viewer::background::{Background, Wake};
use crate::{Error, Gpu, Renderer, Result};

/// How long an idle worker keeps its buffers and scenes.
const KEEP_ALIVE: Duration = Duration::from_secs(5);

type Work = Box<dyn FnOnce(&mut Renderer) + Send>;

pub(in crate::viewer) struct Worker {
    thread: Background<Work>,
    wake: Wake,
}

impl Worker {
    pub(super) fn new(gpu: &Gpu, wake: &Wake) -> Self {
        let gpu = gpu.clone();
        Self { thread: Background::spawn(move |queue| serve(&gpu, &queue)), wake: Arc::clone(wake) }
    }

    /// Queues work that is done even if the window closes first.
    pub(in crate::viewer) fn run(&self, work: impl FnOnce(&mut Renderer) + Send + 'static) {
        self.thread.send(Box::new(work));
    }

    /// Queues work that is needed only for as long as its [`Pending`] is kept.
    pub(super) fn start<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Renderer, &Progress) -> Result<T> + Send + 'static,
    ) -> Pending<T> {
        let ((sender, result), progress) = (mpsc::channel(), Arc::new(Progress::default()));
        let (shared, wake) = (Arc::clone(&progress), Arc::clone(&self.wake));
        self.run(move |renderer| {
            if sender.send(shared.advance(0.0).and_then(|()| work(renderer, &shared))).is_ok() {
                wake();
            }
        });
        Pending { result, progress }
    }
}

fn serve(gpu: &Gpu, queue: &Receiver<Work>) {
    for first in queue {
        let mut renderer = Renderer::new(gpu);
        first(&mut renderer);
        std::iter::from_fn(|| queue.recv_timeout(KEEP_ALIVE).ok()).for_each(|work| work(&mut renderer));
    }
}

/// A result that is still being computed. Dropping this cancels the work.
pub(super) struct Pending<T> {
    result: Receiver<Result<T>>,
    progress: Arc<Progress>,
}

impl<T> Pending<T> {
    /// The fraction of the work that is done, from 0 to 1.
    pub(super) fn fraction(&self) -> f32 {
        self.progress.fraction()
    }

    pub(super) fn take(&self) -> Option<Result<T>> {
        match self.result.try_recv() {
            Ok(result) => Some(result),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(Error::Gpu("the measurement ended without a result".into()))),
        }
    }
}

impl<T> Drop for Pending<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
