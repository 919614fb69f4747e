//! Collects the device's errors, on which wgpu would panic.

use std::fmt::Display;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::Error;

#[derive(Debug, Default)]
pub(super) struct DeviceErrors {
    /// The first error since the last check.
    pub(super) first: Mutex<Option<Error>>,
    /// Why the device was lost.
    pub(super) loss: OnceLock<String>,
    /// Whether it was lost while a shader with subgroup operations compiled.
    pub(super) lost_to_subgroups: AtomicBool,
    /// Why the subgroup tier was disabled.
    pub(super) subgroup: OnceLock<String>,
}

impl DeviceErrors {
    pub(super) fn of(device: &wgpu::Device) -> Arc<Self> {
        let errors = Arc::new(Self::default());
        let (for_errors, for_loss) = (Arc::clone(&errors), Arc::clone(&errors));
        device.on_uncaptured_error(Arc::new(move |error| {
            for_errors.first.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(|| match error {
                wgpu::Error::OutOfMemory { .. } => out_of_memory_error("this work"),
                other => gpu_error(other),
            });
        }));
        device.set_device_lost_callback(move |reason, message| {
            for_loss.loss.get_or_init(|| if message.is_empty() { format!("{reason:?}") } else { message });
        });
        errors
    }
}

pub(super) fn out_of_memory_error(purpose: impl Display) -> Error {
    Error::OutOfMemory(format!("the GPU has too little free memory for {purpose}"))
}

pub(super) fn gpu_error(cause: impl ToString) -> Error {
    Error::Gpu(format!("the GPU failed: {}", one_line(cause)))
}

pub(super) fn one_line(text: impl ToString) -> String {
    text.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}
