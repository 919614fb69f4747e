//! Dispatches that are bound once and recorded many times.

/// A sequence of compute dispatches, with their buffers bound. It can be recorded any number of times.
#[derive(Clone, Debug, Default)]
#[must_use = "a job does nothing until it is recorded"]
pub struct Job {
    dispatches: Vec<Dispatch>,
}

#[derive(Clone, Debug)]
struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
    workgroups: [u32; 2],
}

impl Job {
    pub(super) fn dispatch(pipeline: wgpu::ComputePipeline, bind_group: wgpu::BindGroup, workgroups: [u32; 2]) -> Self {
        Self { dispatches: vec![Dispatch { pipeline, bind_group, workgroups }] }
    }

    pub(crate) fn set_workgroups(&mut self, workgroups: [u32; 2]) {
        self.set_each_workgroups(std::iter::repeat(workgroups));
    }

    pub(crate) fn set_each_workgroups(&mut self, workgroups: impl Iterator<Item = [u32; 2]>) {
        self.dispatches.iter_mut().zip(workgroups).for_each(|(dispatch, workgroups)| dispatch.workgroups = workgroups);
    }

    /// Records the job. This replaces the pass's pipeline and its bind group 0.
    pub fn record(&self, pass: &mut wgpu::ComputePass<'_>) {
        for Dispatch { pipeline, bind_group, workgroups: [x, y] } in &self.dispatches {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bind_group, &[]);
            pass.dispatch_workgroups(*x, *y, 1);
        }
    }
}

/// Joins jobs into one that runs them in order.
impl FromIterator<Job> for Job {
    fn from_iter<I: IntoIterator<Item = Job>>(jobs: I) -> Self {
        Self { dispatches: jobs.into_iter().flat_map(|job| job.dispatches).collect() }
    }
}
