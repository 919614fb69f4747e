//! A thread that handles requests in order.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use crate::io::Progress;

/// Tells the window's thread that a background thread has a result.
pub(super) type Wake = Arc<dyn Fn() + Send + Sync>;

/// The progress of work on another thread. Dropping this cancels the work.
pub(super) struct Running(pub Arc<Progress>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// Dropping it waits for the requests that were sent: a file may be half written, and a driver may crash if the
/// process exits while it is busy.
pub(super) struct Background<T>(Option<(Sender<T>, JoinHandle<()>)>);

impl<T: Send + 'static> Background<T> {
    pub(super) fn spawn(serve: impl FnOnce(Receiver<T>) + Send + 'static) -> Self {
        let (sender, requests) = mpsc::channel();
        Self(Some((sender, std::thread::spawn(move || serve(requests)))))
    }

    pub(super) fn send(&self, request: T) {
        if let Some((sender, _)) = &self.0 {
            sender.send(request).ok();
        }
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            thread.join().ok();
        }
    }
}
