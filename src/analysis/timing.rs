//! What the benchmarks share: clocks, warming up and medians.

use std::time::{Duration, Instant};

use crate::gpu::{Job, Readback};
use crate::{Error, Gpu, Result};

/// An idle GPU lowers its clocks, and takes about this long to raise them.
const WARM_UP: Duration = Duration::from_millis(300);

/// Repeats `work` until the GPU is at full speed.
pub(super) fn warm_up(mut work: impl FnMut() -> Result<()>) -> Result<()> {
    let start = Instant::now();
    while start.elapsed() < WARM_UP {
        work()?;
    }
    Ok(())
}

/// What `work` gives, and its time on the wall clock in milliseconds.
pub(crate) fn timed<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<(T, f64), E> {
    let start = Instant::now();
    Ok((work()?, 1e3 * start.elapsed().as_secs_f64()))
}

/// There must be at least one value.
pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// The mean distance of the values from their median.
pub(crate) fn deviation(values: &[f64]) -> f64 {
    let middle = median(values.to_vec());
    values.iter().map(|value| (value - middle).abs()).sum::<f64>() / values.len() as f64
}

pub(crate) fn has_timestamps(gpu: &Gpu) -> bool {
    gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY)
}

/// Times jobs by the GPU's own clock, or by the wall clock if it has none.
pub(super) struct Stopwatch {
    gpu: Gpu,
    queries: Option<wgpu::QuerySet>,
    ticks: wgpu::Buffer,
}

impl Stopwatch {
    pub(super) fn new(gpu: &Gpu) -> Self {
        const BYTES: u64 = size_of::<[u64; 2]>() as u64;
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        Self {
            gpu: gpu.clone(),
            queries: has_timestamps(gpu).then(|| gpu.device().create_query_set(&descriptor)),
            ticks: gpu.buffer("ticks", BYTES, wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC),
        }
    }

    /// Runs `job` once all earlier work is done, and returns its time in milliseconds.
    pub(super) fn time(&self, job: &Job) -> Result<f64> {
        let (gpu, mut encoder) = (&self.gpu, self.gpu.encoder());
        let timestamp_writes = self.queries.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        });
        job.record(&mut encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes }));
        let commands = encoder.finish();
        gpu.finish()?;
        let ((), wall_ms) = timed(|| {
            gpu.queue().submit([commands]);
            gpu.finish()
        })?;
        let Some(queries) = &self.queries else { return Ok(wall_ms) };
        // In a later submission, since Metal's timestamps are often not there yet in their own.
        let ticks = Readback::fetch(gpu, self.ticks.size(), |encoder, readback| {
            encoder.resolve_query_set(queries, 0..2, &self.ticks, 0);
            encoder.copy_buffer_to_buffer(&self.ticks, 0, readback, 0, None);
        })?;
        gpu.milliseconds_between(ticks[0])
            .ok_or_else(|| Error::Gpu(format!("the clock of {} gave no time", gpu.name())))
    }
}
