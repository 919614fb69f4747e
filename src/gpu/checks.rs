//! Waits for the device and allocates on it, and converts its errors to the library's.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::PoisonError;
use std::sync::atomic::Ordering;

use super::Gpu;
use super::errors::{gpu_error, out_of_memory_error};
use crate::{Error, Result};

impl Gpu {
    /// Reports the first error that the device raised since the last call. Its loss is reported every time.
    pub fn check(&self) -> Result<()> {
        self.check_loss()?;
        self.errors.first.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }

    pub(super) fn check_loss(&self) -> Result<()> {
        let Some(cause) = self.errors.loss.get() else { return Ok(()) };
        let lost_to_subgroups = self.errors.lost_to_subgroups.load(Ordering::Relaxed);
        let advice = if lost_to_subgroups { "; its subgroup operations failed, which --portable avoids" } else { "" };
        Err(Error::DeviceLost(format!("{cause}{advice}")))
    }

    /// Marks the device as lost, because it silently dropped work.
    pub(crate) fn report_dropped_work(&self) -> Error {
        Error::DeviceLost(self.errors.loss.get_or_init(|| "its driver ended some work early".into()).clone())
    }

    /// Blocks until all submitted work is done.
    pub(crate) fn finish(&self) -> Result<()> {
        self.maintain(wgpu::PollType::wait_indefinitely())
    }

    /// Runs the callbacks of finished work, without blocking.
    pub(crate) fn poll(&self) -> Result<()> {
        self.maintain(wgpu::PollType::Poll)
    }

    fn maintain(&self, how: wgpu::PollType) -> Result<()> {
        let polled = self.unless_lost(|| self.device.poll(how))?;
        self.check().and(polled.map(drop).map_err(gpu_error))
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.errors.loss.get().is_some()
    }

    /// Runs `work`, of the kind in which wgpu or egui panics if it is the first to find the device lost.
    pub(crate) fn unless_lost<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        catch_unwind(AssertUnwindSafe(work)).map_err(|panic| match self.errors.loss.get() {
            Some(cause) => Error::DeviceLost(cause.clone()),
            None => resume_unwind(panic),
        })
    }

    /// Runs `make`, which creates buffers or textures for `purpose`. Only this caller gets an out-of-memory error.
    pub(crate) fn allocate<T>(&self, purpose: impl Display + Copy, make: impl Fn() -> T) -> Result<T> {
        self.try_to_allocate(purpose, &make).or_else(|error| match error {
            // What was dropped stays allocated until the work that uses it is done.
            Error::OutOfMemory(_) => self.finish().and_then(|()| self.try_to_allocate(purpose, &make)),
            other => Err(other),
        })
    }

    fn try_to_allocate<T>(&self, purpose: impl Display + Copy, make: impl Fn() -> T) -> Result<T> {
        // Using what could not be made is a further error, which must not outlive the first.
        let validation = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let memory = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let made = make();
        let is_out_of_memory = pollster::block_on(memory.pop()).is_some() || self.is_past_working_set();
        #[cfg(test)]
        let is_out_of_memory = is_out_of_memory || self.memory.is_some_and(|memory| self.allocated_bytes() > memory);
        let validation = pollster::block_on(validation.pop());
        self.check()?;
        if is_out_of_memory {
            Err(out_of_memory_error(purpose))
        } else {
            validation.map_or(Ok(made), |error| Err(gpu_error(error)))
        }
    }
}
