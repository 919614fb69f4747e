//! A thread with a renderer of its own, for GPU work that takes more than a frame.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::io::Progress;
use crate::viewer::Wake;
use crate::{Error, Gpu, Renderer, Result};

/// How long an idle worker keeps its buffers and scenes, for the next question.
const LINGER: Duration = Duration::from_secs(5);

type Work = Box<dyn FnOnce(&Gpu, &mut Renderer) + Send>;

/// Does its work in turn. It has no thread and no GPU memory until it is first used.
pub(in crate::viewer) struct Worker {
    gpu: Gpu,
    wake: Wake,
    running: Option<(Sender<Work>, JoinHandle<()>)>,
}

impl Worker {
    pub(super) fn new(gpu: &Gpu, wake: &Wake) -> Self {
        Self { gpu: gpu.clone(), wake: Arc::clone(wake), running: None }
    }

    /// Queues work that is done even if the window closes first.
    pub(in crate::viewer) fn run(&mut self, work: impl FnOnce(&Gpu, &mut Renderer) + Send + 'static) {
        self.running.take_if(|(_, thread)| thread.is_finished());
        let (queue, _) = self.running.get_or_insert_with(|| {
            let ((queue, queued), gpu) = (mpsc::channel(), self.gpu.clone());
            (queue, std::thread::spawn(move || serve(&gpu, &queued)))
        });
        queue.send(Box::new(work)).ok();
    }

    /// Queues work that is wanted only for as long as its [`Pending`] is kept.
    pub(super) fn ask<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Gpu, &mut Renderer, &Progress) -> Result<T> + Send + 'static,
    ) -> Pending<T> {
        let ((sender, result), progress) = (mpsc::channel(), Arc::new(Progress::default()));
        let (shared, wake) = (Arc::clone(&progress), Arc::clone(&self.wake));
        self.run(move |gpu, renderer| {
            if sender.send(shared.advance(0.0).and_then(|()| work(gpu, renderer, &shared))).is_ok() {
                wake();
            }
        });
        Pending { result, progress }
    }
}

impl Drop for Worker {
    /// A file may be half written, and a driver may crash if the process exits while it is at work.
    fn drop(&mut self) {
        if let Some((queue, thread)) = self.running.take() {
            drop(queue);
            thread.join().ok();
        }
    }
}

fn serve(gpu: &Gpu, queued: &Receiver<Work>) {
    let mut renderer = Renderer::new(gpu);
    while let Ok(work) = queued.recv_timeout(LINGER).or_else(|_| {
        renderer.release_scenes();
        queued.recv()
    }) {
        work(gpu, &mut renderer);
    }
}

/// A result that is on its way. Dropping this cancels the work.
pub(super) struct Pending<T> {
    result: Receiver<Result<T>>,
    progress: Arc<Progress>,
}

impl<T> Pending<T> {
    /// The share of the work that is done, from 0 to 1.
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
