//! Waits for the device and allocates on it, with its errors as the library's.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::PoisonError;
use std::sync::atomic::Ordering;

use super::Gpu;
use super::faults::{failure, shortage};
use crate::{Error, Result};

impl Gpu {
    /// Reports the first error that the device raised since the last call. Its loss is reported every time.
    pub fn check(&self) -> Result<()> {
        self.check_loss()?;
        self.faults.first.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }

    pub(super) fn check_loss(&self) -> Result<()> {
        let Some(cause) = self.faults.loss.get() else { return Ok(()) };
        let blames_subgroups = self.faults.lost_to_subgroups.load(Ordering::Relaxed);
        let advice = if blames_subgroups { "; its subgroup operations failed, which --portable avoids" } else { "" };
        Err(Error::DeviceLost(format!("{cause}{advice}")))
    }

    /// Takes the device for lost, on finding that it left work undone without a word.
    pub(crate) fn report_dropped_work(&self) -> Error {
        Error::DeviceLost(self.faults.loss.get_or_init(|| "its driver ended some work early".into()).clone())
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
        self.check().and(polled.map(drop).map_err(failure))
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.faults.loss.get().is_some()
    }

    /// Runs `work`, of the kind in which wgpu or egui panics if it is the first to find the device lost.
    pub(crate) fn unless_lost<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        catch_unwind(AssertUnwindSafe(work)).map_err(|panic| match self.faults.loss.get() {
            Some(cause) => Error::DeviceLost(cause.clone()),
            None => resume_unwind(panic),
        })
    }

    /// Runs `make`, which creates buffers or textures for `purpose`. A shortage is reported to this caller alone.
    pub(crate) fn allocate<T>(&self, purpose: impl Display + Copy, make: impl Fn() -> T) -> Result<T> {
        self.try_to_allocate(purpose, &make).or_else(|error| match error {
            // What was dropped stays allocated until the work that uses it is done.
            Error::OutOfMemory(_) => self.finish().and_then(|()| self.try_to_allocate(purpose, &make)),
            other => Err(other),
        })
    }

    fn try_to_allocate<T>(&self, purpose: impl Display + Copy, make: impl Fn() -> T) -> Result<T> {
        // Using what could not be made is a further error, which must not outlive the first.
        let misuse = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let memory = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let made = make();
        let is_short = pollster::block_on(memory.pop()).is_some() || self.is_past_working_set();
        #[cfg(test)]
        let is_short = is_short || self.memory.is_some_and(|memory| self.allocated_bytes() > memory);
        let misuse = pollster::block_on(misuse.pop());
        self.check()?;
        if is_short { Err(shortage(purpose)) } else { misuse.map_or(Ok(made), |error| Err(failure(error))) }
    }
}
