//! Brings results to the host without making anyone wait.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::Gpu;
use super::errors::gpu_error;
use crate::Result;

/// How long to poll before sleeping. Waking up takes a good part of a fast GPU's frame.
const SPIN: Duration = Duration::from_millis(3);

const END_MARK: [u8; 16] = *b"the copy is done";

/// A buffer to copy results into. It can be used again once they have been taken.
#[derive(Debug)]
pub(crate) struct Readback {
    buffer: wgpu::Buffer,
    mapped: Arc<OnceLock<Mapped>>,
}

type Mapped = Result<(), wgpu::BufferAsyncError>;

/// A submission that fails drops its callbacks without calling them. This answers even then, so no one waits forever.
struct Reply(Arc<OnceLock<Mapped>>);

impl Reply {
    fn send(&self, result: Mapped) {
        self.0.get_or_init(|| result);
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        self.send(Err(wgpu::BufferAsyncError));
    }
}

impl Readback {
    pub(crate) fn new(gpu: &Gpu, bytes: u64) -> Self {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        Self { buffer: gpu.buffer("readback", bytes, usage), mapped: Arc::default() }
    }

    pub(crate) fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    /// Asks for the contents as they will be after `encoder`'s commands.
    pub(crate) fn request(&mut self, encoder: &wgpu::CommandEncoder) {
        self.mapped = Arc::default();
        let reply = Reply(Arc::clone(&self.mapped));
        encoder.map_buffer_on_submit(&self.buffer, wgpu::MapMode::Read, .., move |result| {
            reply.send(result);
        });
    }

    /// Whether the contents had arrived when the device was last polled.
    pub(crate) fn has_arrived(&self) -> bool {
        self.mapped.get().is_some()
    }

    /// Takes the requested contents. Blocks unless they have arrived.
    pub(crate) fn take<T: bytemuck::Pod>(&mut self, gpu: &Gpu) -> Result<Vec<T>> {
        self.read(gpu, bytemuck::pod_collect_to_vec)
    }

    fn read<T>(&mut self, gpu: &Gpu, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let start = Instant::now();
        while !self.has_arrived() && start.elapsed() < SPIN {
            gpu.poll()?;
        }
        if !self.has_arrived() {
            gpu.finish()?;
        }
        // Another thread's poll may still be running the callback.
        if let Err(error) = self.mapped.wait() {
            return gpu.finish().and(Err(gpu_error(error)));
        }
        let contents = read(&self.buffer.get_mapped_range(..).map_err(gpu_error)?);
        self.buffer.unmap();
        Ok(contents)
    }

    /// Submits what `copy` records, which fills a buffer of size `bytes`.
    pub(crate) fn start(
        gpu: &Gpu,
        bytes: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Fetch> {
        Self::start_in(None, gpu, bytes, copy)
    }

    /// The same, in a buffer that has been read, if that has the size.
    pub(crate) fn start_in(
        spare: Option<Self>,
        gpu: &Gpu,
        bytes: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Fetch> {
        let mark_bytes = if gpu.may_drop_work() { END_MARK.len() as u64 } else { 0 };
        let mut readback = match spare.filter(|spare| spare.buffer.size() == bytes + mark_bytes) {
            Some(spare) => spare,
            None => gpu.allocate("reading a result", || Self::new(gpu, bytes + mark_bytes))?,
        };
        let mut encoder = gpu.encoder();
        copy(&mut encoder, &readback.buffer);
        if gpu.may_drop_work() {
            let mark = gpu.storage("end mark", mark_bytes);
            gpu.queue.write_buffer(&mark, 0, &END_MARK);
            encoder.copy_buffer_to_buffer(&mark, 0, &readback.buffer, bytes, None);
        }
        readback.request(&encoder);
        gpu.queue.submit([encoder.finish()]);
        Ok(Fetch { gpu: gpu.clone(), readback })
    }

    /// Reads back what `copy` puts in a buffer of this size, and waits for it.
    pub(crate) fn fetch<T: bytemuck::Pod>(
        gpu: &Gpu,
        bytes: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<T>> {
        Self::start(gpu, bytes, copy)?.wait()
    }
}

/// One result on its way to the host.
pub(crate) struct Fetch {
    gpu: Gpu,
    readback: Readback,
}

impl Fetch {
    pub(crate) fn wait<T: bytemuck::Pod>(self) -> Result<Vec<T>> {
        Ok(self.read(bytemuck::pod_collect_to_vec)?.0)
    }

    /// Waits, and also returns the buffer for another result.
    pub(crate) fn read<T>(mut self, read: impl FnOnce(&[u8]) -> T) -> Result<(T, Readback)> {
        self.gpu.check()?;
        let mark = if self.gpu.may_drop_work() { &END_MARK[..] } else { &[] };
        let contents = self.readback.read(&self.gpu, |bytes| bytes.strip_suffix(mark).map(read))?;
        let contents = contents.ok_or_else(|| self.gpu.report_dropped_work())?;
        if !mark.is_empty() {
            // The next copy has to write its own mark.
            let buffer = &self.readback.buffer;
            self.gpu.queue.write_buffer(buffer, buffer.size() - mark.len() as u64, &[0; END_MARK.len()]);
        }
        Ok((contents, self.readback))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Error, GpuOptions};

    #[test]
    fn a_copy_that_never_ran_is_an_error() {
        let gpu = Gpu::new(&GpuOptions { shader_checks: true, ..GpuOptions::default() }).unwrap();
        assert_eq!(Readback::fetch::<u32>(&gpu, 8, |_, _| {}).unwrap(), [0, 0]);
        let (mut readback, encoder) = (Readback::new(&gpu, 24), gpu.encoder());
        readback.request(&encoder);
        gpu.queue.submit([encoder.finish()]);
        assert!(matches!(Fetch { gpu, readback }.wait::<u32>(), Err(Error::DeviceLost(_))));
    }
}
