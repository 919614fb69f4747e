//! GPU timestamps around each stage.

use crate::Gpu;
use crate::gpu::Job;
use crate::render::pipeline::Stage;

const MAX_STAGES: u32 = 12;

#[derive(Debug)]
pub(crate) struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// Without this each stage needs a pass of its own, which costs time.
    inside_passes: bool,
}

impl Timer {
    /// The size of what [`Timer::record`] copies out: a start and an end for each stage, as `u64` ticks.
    pub(crate) const BYTES: u64 = 2 * 8 * MAX_STAGES as u64;

    /// `None` on an adapter without timestamps.
    pub(crate) fn new(gpu: &Gpu) -> Option<Self> {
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

    /// Records the stages and copies their times to `output`. Returns how many passes that took.
    pub(crate) fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        stages: &[Stage],
        end_pass: &Job,
        output: wgpu::BufferSlice<'_>,
    ) -> u32 {
        let jobs = (0..).step_by(2).zip(stages.iter().map(|stage| &stage.1));
        if self.inside_passes {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for (start, job) in jobs {
                pass.write_timestamp(&self.queries, start);
                job.record(&mut pass);
                pass.write_timestamp(&self.queries, start + 1);
            }
            end_pass.record(&mut pass);
        } else {
            for (start, job) in jobs {
                let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                    query_set: &self.queries,
                    beginning_of_pass_write_index: Some(start),
                    end_of_pass_write_index: Some(start + 1),
                });
                let mut pass =
                    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
                job.record(&mut pass);
                end_pass.record(&mut pass);
            }
        }
        encoder.resolve_query_set(&self.queries, 0..2 * stages.len() as u32, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, output.buffer(), output.offset(), Self::BYTES);
        if self.inside_passes { 1 } else { stages.len() as u32 }
    }

    /// Each stage's duration in milliseconds, from what [`Timer::record`] copied out, if all were taken.
    pub(crate) fn durations(gpu: &Gpu, ticks: &[u64]) -> Option<Vec<f64>> {
        let times: Vec<_> =
            ticks.as_chunks().0.iter().map(|&span| gpu.milliseconds_between(span)).collect::<Option<_>>()?;
        times.iter().any(|&time| time > 0.0).then_some(times)
    }
}

#[test]
fn timestamps_that_were_not_taken_give_no_times() {
    let gpu = Gpu::shared();
    assert_eq!(Timer::durations(&gpu, &[5, 5, 5, 9]).map(|times| times[0] == 0.0 && times[1] > 0.0), Some(true));
    for ticks in [[0, 0, 0, 0], [5, 7, 0, 9], [5, 7, 7, 0], [5, 7, 7, u64::MAX], [5, 5, 5, 5]] {
        assert_eq!(Timer::durations(&gpu, &ticks), None, "{ticks:?}");
    }
}
