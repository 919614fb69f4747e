//! GPU timestamps around each stage.

use super::pipeline::Stage;
use crate::Gpu;

const MAX_STAGES: u32 = 12;

#[derive(Debug)]
pub(super) struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// Without this each stage needs a pass of its own, which costs time.
    inside_passes: bool,
}

impl Timer {
    /// The size of what [`Timer::record`] copies out: a start and an end for each stage, as `u64` ticks.
    pub(super) const BYTES: u64 = 2 * 8 * MAX_STAGES as u64;

    /// `None` on an adapter without timestamps.
    pub(super) fn new(gpu: &Gpu) -> Option<Self> {
        let features = gpu.device().features();
        features.contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let descriptor =
                wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * MAX_STAGES };
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            Self {
                queries: gpu.device().create_query_set(&descriptor),
                resolved: gpu.buffer("timestamps", Self::BYTES, usage),
                inside_passes: features.contains(wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES),
            }
        })
    }

    /// Records the stages and copies their times to `output`.
    pub(super) fn record(&self, encoder: &mut wgpu::CommandEncoder, stages: &[Stage], output: wgpu::BufferSlice<'_>) {
        let jobs = (0..).step_by(2).zip(stages.iter().map(|stage| &stage.1));
        if self.inside_passes {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for (start, job) in jobs {
                pass.write_timestamp(&self.queries, start);
                job.record(&mut pass);
                pass.write_timestamp(&self.queries, start + 1);
            }
        } else {
            for (start, job) in jobs {
                let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                    query_set: &self.queries,
                    beginning_of_pass_write_index: Some(start),
                    end_of_pass_write_index: Some(start + 1),
                });
                job.record(
                    &mut encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes }),
                );
            }
        }
        encoder.resolve_query_set(&self.queries, 0..2 * stages.len() as u32, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, output.buffer(), output.offset(), Self::BYTES);
    }

    /// Each stage's duration in milliseconds, from what [`Timer::record`] copied out.
    pub(super) fn durations(gpu: &Gpu, ticks: &[u64]) -> impl Iterator<Item = f64> {
        let tick_ms = f64::from(gpu.queue().get_timestamp_period()) / 1e6;
        ticks.chunks_exact(2).map(move |span| span[1].saturating_sub(span[0]) as f64 * tick_ms)
    }
}
