//! Runs work on other threads, and brings back the message that each ends with.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use super::background::Wake;
use super::messages::Message;

pub(super) struct Tasks {
    sender: Sender<Message>,
    messages: Receiver<Message>,
    pub wake: Wake,
    /// The threads that are joined on drop.
    writers: Vec<JoinHandle<()>>,
}

impl Tasks {
    pub(super) fn new(wake: Wake) -> Self {
        let (sender, messages) = mpsc::channel();
        Self { sender, messages, wake, writers: Vec::new() }
    }

    /// Sends a message to the window's thread from any other, unless the window has closed.
    pub(super) fn sender(&self) -> impl Fn(Message) + Send + use<> {
        let (sender, wake) = (self.sender.clone(), self.wake.clone());
        move |message| sender.send(message).into_iter().for_each(|()| wake())
    }

    pub(super) fn spawn(&self, task: impl FnOnce() -> Message + Send + 'static) -> JoinHandle<()> {
        let send = self.sender();
        std::thread::spawn(move || send(task()))
    }

    /// Spawns a task that must finish before the program ends.
    pub(super) fn spawn_writer(&mut self, task: impl FnOnce() -> Message + Send + 'static) {
        self.writers.retain(|thread| !thread.is_finished());
        self.writers.push(self.spawn(task));
    }

    pub(super) fn next_message(&self) -> Option<Message> {
        self.messages.try_recv().ok()
    }
}

impl Drop for Tasks {
    fn drop(&mut self) {
        self.writers.drain(..).for_each(|thread| drop(thread.join()));
    }
}
