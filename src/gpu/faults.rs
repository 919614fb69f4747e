//! Collects the device's errors, on which wgpu would panic.

use std::fmt::Display;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::Error;

#[derive(Debug, Default)]
pub(super) struct Faults {
    /// The first error since the last check.
    pub(super) first: Mutex<Option<Error>>,
    /// Why the device is gone for good.
    pub(super) loss: OnceLock<String>,
    /// Whether it was lost while a shader with subgroup operations compiled.
    pub(super) lost_to_subgroups: AtomicBool,
    /// Why the subgroup tier was given up.
    pub(super) subgroup: OnceLock<String>,
}

impl Faults {
    pub(super) fn of(device: &wgpu::Device) -> Arc<Self> {
        let faults = Arc::new(Self::default());
        let (for_errors, for_loss) = (Arc::clone(&faults), Arc::clone(&faults));
        device.on_uncaptured_error(Arc::new(move |error| {
            for_errors.first.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(|| match error {
                wgpu::Error::OutOfMemory { .. } => shortage("this work"),
                other => failure(other),
            });
        }));
        device.set_device_lost_callback(move |reason, message| {
            for_loss.loss.get_or_init(|| if message.is_empty() { format!("{reason:?}") } else { message });
        });
        faults
    }
}

pub(super) fn shortage(purpose: impl Display) -> Error {
    Error::OutOfMemory(format!("the GPU has too little free memory for {purpose}"))
}

pub(super) fn failure(cause: impl ToString) -> Error {
    Error::Gpu(format!("the GPU failed: {}", one_line(cause)))
}

pub(super) fn one_line(text: impl ToString) -> String {
    text.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}
