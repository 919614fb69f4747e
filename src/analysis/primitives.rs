//! Times scan, compaction and sort on random input, beside the baselines.

use rayon::prelude::*;

use super::baseline::Baselines;
use super::timing::{Stopwatch, median, warm_up};
use crate::error::require;
use crate::gpu::{Job, Readback};
use crate::parallel::{Length, Pairs, Primitives, Tier, Word};
use crate::{Error, Gpu, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Task {
    Copy,
    LogStepScan,
    Scan(Tier),
    /// Of flags, half of which are set.
    Compact(Tier),
    /// Of 32-bit keys with 32-bit values.
    Sort(Tier),
}

impl Task {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Copy => "copy",
            Self::LogStepScan => "log-step scan",
            Self::Scan(_) => "scan",
            Self::Compact(_) => "compaction",
            Self::Sort(_) => "sort",
        }
    }

    /// `None` for a baseline.
    pub(crate) fn tier_name(self) -> Option<&'static str> {
        let (Self::Scan(tier) | Self::Compact(tier) | Self::Sort(tier)) = self else { return None };
        Some(tier.name())
    }
}

pub(crate) struct PrimitiveTime {
    pub(crate) task: Task,
    pub(crate) elements: u32,
    /// The median.
    pub(crate) ms: f64,
    /// A scan's bandwidth over the copy's, counting one read and one write of each element for both.
    pub(crate) copy_ratio: Option<f64>,
}

impl PrimitiveTime {
    pub(crate) const SIZES: [u32; 6] = [1 << 16, 1 << 18, 1 << 20, 1 << 22, 1 << 24, 1 << 26];

    /// Times every task `rounds` times at each size up to `max_len` that fits a binding. Calls `tick` with the sizes
    /// done and their total.
    pub(crate) fn run(gpu: &Gpu, max_len: u32, rounds: u32, mut tick: impl FnMut(u64, u64)) -> Result<Vec<Self>> {
        let fits = |&len: &u32| len <= max_len && 4 * u64::from(len) <= gpu.max_binding();
        let sizes: Vec<u32> = Self::SIZES.into_iter().filter(fits).collect();
        require!(rounds > 0 && !sizes.is_empty(), "a benchmark needs a round, and {} elements", Self::SIZES[0]);
        let mut tiers = vec![Tier::best(gpu), Tier::Workgroup];
        tiers.dedup();
        let tiers: Vec<_> = tiers.into_iter().map(|tier| (tier, Primitives::supported(gpu, tier))).collect();
        let (baselines, stopwatch, mut times) = (Baselines::new(gpu), Stopwatch::new(gpu), Vec::new());

        for (done, &elements) in (0..).zip(&sizes) {
            tick(done, sizes.len() as u64);
            let workload = Workload::new(gpu, elements)?;
            let jobs = workload.jobs(&baselines, &tiers)?;
            // All checks come first, since the GPU idles during them.
            jobs.iter().try_for_each(|(task, job)| workload.check(*task, job))?;
            let round = || -> Result<Vec<f64>> {
                let time = |(_, job): &(Task, Job)| {
                    workload.restore();
                    stopwatch.time(job)
                };
                jobs.iter().map(time).collect()
            };
            warm_up(|| round().map(drop))?;
            let samples = (0..rounds).map(|_| round()).collect::<Result<Vec<_>>>()?;
            let median_of = |job: usize| median(samples.iter().map(|round| round[job]).collect());
            times.extend(jobs.iter().enumerate().map(|(job, &(task, _))| {
                let (ms, is_scan) = (median_of(job), matches!(task, Task::Scan(_) | Task::LogStepScan));
                Self { task, elements, ms, copy_ratio: is_scan.then(|| median_of(0) / ms) }
            }));
        }
        Ok(times)
    }
}

/// The input of one size, and the buffers that the tasks work in.
struct Workload {
    gpu: Gpu,
    input: Vec<u32>,
    /// The input's indices, in the order of a stable sort.
    order: Vec<u32>,
    /// What `keys` and `values` are restored from: the input and its indices.
    originals: [wgpu::Buffer; 2],
    /// The input's lowest bits.
    flags: wgpu::Buffer,
    keys: wgpu::Buffer,
    values: wgpu::Buffer,
    spare_keys: wgpu::Buffer,
    spare_values: wgpu::Buffer,
    total: wgpu::Buffer,
}

impl Workload {
    fn new(gpu: &Gpu, len: u32) -> Result<Self> {
        let [original_keys, original_values, flags, keys, values, spare_keys, spare_values] =
            [(); 7].map(|()| gpu.storage("benchmark", 4 * u64::from(len)));
        gpu.check()?;
        let mut random = fastrand::Rng::with_seed(len.into());
        let input: Vec<u32> = (0..len).map(|_| random.u32(..)).collect();
        let write = |buffer, words: &[u32]| gpu.queue().write_buffer(buffer, 0, bytemuck::cast_slice(words));
        write(&original_keys, &input);
        write(&original_values, &Vec::from_iter(0..len));
        write(&flags, &Vec::from_iter(input.iter().map(|word| word & 1)));

        let mut pairs: Vec<(u32, u32)> = input.iter().copied().zip(0..len).collect();
        pairs.par_sort_unstable();
        let order = pairs.into_iter().map(|(_, index)| index).collect();
        let (originals, total) = ([original_keys, original_values], gpu.storage("total", 4));
        Ok(Self { gpu: gpu.clone(), input, order, originals, flags, keys, values, spare_keys, spare_values, total })
    }

    /// The copy comes first.
    fn jobs(&self, baselines: &Baselines, tiers: &[(Tier, Primitives)]) -> Result<Vec<(Task, Job)>> {
        let Self { flags, keys, values, spare_keys, spare_values, .. } = self;
        let (len, total) = (self.input.len() as u32, Word::new(&self.total, 0));
        let (pairs, scratch) = (Pairs::new(keys, values), Pairs::new(spare_keys, spare_values));
        let mut jobs = vec![
            (Task::Copy, baselines.copy(keys, spare_keys)),
            (Task::LogStepScan, baselines.log_step_scan(keys, spare_keys)),
        ];
        for &(tier, ref primitives) in tiers {
            jobs.extend([
                (Task::Scan(tier), primitives.scan(keys, len, total)?),
                (Task::Compact(tier), primitives.compact_flags(flags, len, spare_values, total)?),
                (Task::Sort(tier), primitives.sort(pairs, scratch, Length::Fixed(len))?),
            ]);
        }
        Ok(jobs)
    }

    fn restore(&self) {
        let mut encoder = self.gpu.encoder();
        for (original, buffer) in self.originals.iter().zip([&self.keys, &self.values]) {
            encoder.copy_buffer_to_buffer(original, 0, buffer, 0, None);
        }
        self.gpu.queue().submit([encoder.finish()]);
    }

    /// Runs `job`, and fails unless it gives what the CPU does for `task`.
    fn check(&self, task: Task, job: &Job) -> Result<()> {
        self.restore();
        let mut encoder = self.gpu.encoder();
        // An earlier job's result must not pass for this one's.
        for buffer in [&self.spare_keys, &self.spare_values, &self.total] {
            encoder.clear_buffer(buffer, 0, None);
        }
        job.record(&mut encoder.begin_compute_pass(&Default::default()));
        self.gpu.queue().submit([encoder.finish()]);

        for (buffer, expected) in self.expected(task) {
            let bytes = 4 * expected.len() as u64;
            let got: Vec<u32> = Readback::fetch(&self.gpu, bytes, |encoder, to| {
                encoder.copy_buffer_to_buffer(buffer, 0, to, 0, bytes)
            })?;
            if got != expected {
                let (name, tier, len) = (task.name(), task.tier_name().unwrap_or("baseline"), self.input.len());
                return Err(Error::Gpu(format!(
                    "the {tier} {name} of {len} elements is wrong on {}; try another driver or adapter",
                    self.gpu.name()
                )));
            }
        }
        Ok(())
    }

    /// What each of the task's outputs must begin with.
    fn expected(&self, task: Task) -> Vec<(&wgpu::Buffer, Vec<u32>)> {
        let input = &self.input;
        match task {
            Task::Copy => vec![(&self.spare_keys, input.clone())],
            Task::LogStepScan | Task::Scan(_) => {
                let mut sum = 0;
                let sums = input.iter().map(|word| {
                    let next = word.wrapping_add(sum);
                    std::mem::replace(&mut sum, next)
                });
                let mut outputs = vec![(&self.keys, sums.collect())];
                outputs.extend((task != Task::LogStepScan).then(|| (&self.total, vec![sum])));
                outputs
            }
            Task::Compact(_) => {
                let kept: Vec<u32> = (0..input.len() as u32).filter(|&index| input[index as usize] & 1 == 1).collect();
                vec![(&self.total, vec![kept.len() as u32]), (&self.spare_values, kept)]
            }
            Task::Sort(_) => {
                let keys = self.order.par_iter().map(|&index| input[index as usize]).collect();
                vec![(&self.keys, keys), (&self.values, self.order.clone())]
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::GpuOptions;

    #[test]
    fn a_job_that_does_nothing_fails_the_check_that_the_real_one_passes() {
        let gpu = Gpu::new(&GpuOptions { shader_checks: true, ..GpuOptions::default() }).unwrap();
        let tiers = [(Tier::Workgroup, Primitives::supported(&gpu, Tier::Workgroup))];
        // Both baselines need more than one row of workgroups for this.
        let workload = Workload::new(&gpu, (1 << 20) + 4).unwrap();
        for (task, job) in workload.jobs(&Baselines::new(&gpu), &tiers).unwrap() {
            workload.check(task, &job).unwrap();
            let error = workload.check(task, &Job::default()).unwrap_err().to_string();
            assert!(error.contains(&format!("{} of 1048580 elements is wrong", task.name())), "{error}");
        }
    }

    #[test]
    fn sizes_beyond_a_binding_are_left_out() {
        let gpu = Gpu::shared().with_buffer_limit(4 << 17);
        let times = PrimitiveTime::run(&gpu, u32::MAX, 1, |_, _| {}).unwrap();
        assert_eq!(times.iter().map(|time| time.elements).max(), Some(1 << 16));
    }
}
