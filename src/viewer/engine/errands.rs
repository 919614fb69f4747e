//! Brings what other threads have done back to the engine.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use super::Engine;
use crate::viewer::Wake;

type Sequel = Box<dyn FnOnce(&mut Engine) + Send>;

pub(in crate::viewer) struct Errands {
    courier: Courier,
    arrived: Receiver<Sequel>,
}

/// Another thread's way to the engine.
#[derive(Clone)]
pub(super) struct Courier {
    sender: Sender<Sequel>,
    wake: Wake,
}

impl Courier {
    /// Has `sequel` run on the window's thread, unless the window has closed.
    pub(super) fn send(&self, sequel: impl FnOnce(&mut Engine) + Send + 'static) {
        if self.sender.send(Box::new(sequel)).is_ok() {
            (self.wake)();
        }
    }
}

impl Errands {
    pub(super) fn new(wake: Wake) -> Self {
        let (sender, arrived) = mpsc::channel();
        Self { courier: Courier { sender, wake }, arrived }
    }

    pub(super) fn wake(&self) -> &Wake {
        &self.courier.wake
    }

    pub(super) fn courier(&self) -> Courier {
        self.courier.clone()
    }

    /// Runs `work` on a thread of its own, and `then` with its result on the window's.
    pub(in crate::viewer) fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Engine, T) + Send + 'static,
    ) -> JoinHandle<()> {
        let courier = self.courier();
        std::thread::spawn(move || {
            let result = work();
            courier.send(|engine| then(engine, result));
        })
    }

    pub(super) fn take(&self) -> Option<Sequel> {
        self.arrived.try_recv().ok()
    }
}
