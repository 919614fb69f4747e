//! Whether subgroup operations can be trusted. Drivers that offer them have both refused and miscompiled them.

use std::sync::atomic::Ordering;

use super::{Gpu, Kernel, Readback, Shader};

/// The threads that vote together, and that scan together.
const VOTERS: u32 = 32;
const SCANNERS: u32 = 256;

impl Gpu {
    pub(crate) fn has_subgroups(&self) -> bool {
        self.device.features().contains(wgpu::Features::SUBGROUP) && self.subgroup_error().is_none()
    }

    /// Whether the threads that vote always lie in one subgroup. Metal promises no width, which also keeps votes away
    /// from its compiler's bugs after divergent code.
    pub(crate) fn has_wide_subgroups(&self) -> bool {
        self.has_subgroups() && self.adapter.get_info().subgroup_min_size >= VOTERS
    }

    /// Why the subgroup tier was disabled, if it was.
    pub(crate) fn subgroup_error(&self) -> Option<&str> {
        self.errors.subgroup.get().map(String::as_str)
    }

    /// Runs `compile`, unless the subgroup tier is disabled. A failure disables the tier.
    pub(super) fn try_subgroups<T>(&self, compile: impl FnOnce() -> T) -> Option<T> {
        if self.subgroup_error().is_some() {
            return None;
        }
        let was_lost = self.is_lost();
        let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal];
        let scopes = scopes.map(|filter| self.device.push_error_scope(filter));
        let compiled = compile();
        let raised: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        // On Vulkan, wgpu reports a pipeline that the driver rejects as a lost device.
        let loss = self.check_loss().err().filter(|_| !was_lost);
        self.errors.lost_to_subgroups.fetch_or(loss.is_some(), Ordering::Relaxed);
        let Some(cause) = raised.first().map(ToString::to_string).or(loss.map(|loss| loss.to_string())) else {
            return Some(compiled);
        };
        self.errors.subgroup.get_or_init(|| format!("a shader did not compile: {}", super::errors::one_line(cause)));
        None
    }

    /// Disables the subgroup tier unless it scans and votes correctly.
    pub(super) fn test_subgroups(&self) {
        let value = |thread: u32| thread * thread % 11;
        let sum_before = |thread| (0..thread).map(value).sum();
        let mask = (0..VOTERS).filter(|&thread| value(thread) % 3 == 0).map(|thread| 1 << thread).sum();
        let transposed =
            |bit: u32| -> u32 { (0..VOTERS).map(|at| ((value(at) % 3) << (at % 5) >> bit & 1) << at).sum() };
        if self.has_subgroups() {
            let shader = Shader::new("parallel/test_scan").with("parallel/scan_subgroup");
            self.expect_answers(&shader, (0..SCANNERS).map(|at| (value(at), [sum_before(at), sum_before(SCANNERS)])));
        }
        if self.has_wide_subgroups() {
            let shader = Shader::new("parallel/test_vote").with("parallel/vote_subgroup");
            self.expect_answers(&shader, (0..VOTERS).map(|at| (value(at), [mask, 1 + transposed(at)])));
        }
    }

    /// `cases` has each thread's input and its right answer.
    fn expect_answers(&self, shader: &Shader, cases: impl Iterator<Item = (u32, [u32; 2])>) {
        let kernel = Kernel::new(self, shader, "main");
        if self.subgroup_error().is_some() {
            return;
        }
        let (inputs, expected): (Vec<_>, Vec<_>) = cases.map(|(input, answer)| ([input, 0], answer)).unzip();
        let buffer = self.storage("answers", size_of_val(&inputs[..]) as u64);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&inputs));
        let job = kernel.job(&Kernel::bind([("answers", &buffer)]), [1, 1]);
        let answers = Readback::fetch::<[u32; 2]>(self, buffer.size(), |encoder, readback| {
            job.record(&mut encoder.begin_compute_pass(&Default::default()));
            encoder.copy_buffer_to_buffer(&buffer, 0, readback, 0, None);
        });
        let error = match answers {
            Ok(answers) if answers == expected => return,
            Ok(_) => format!("{} gave wrong answers", shader.name()),
            Err(error) => format!("{} did not run: {error}", shader.name()),
        };
        self.errors.subgroup.get_or_init(|| error);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::GpuOptions;
    use crate::parallel::Tier;

    fn scan() -> Shader {
        Shader::new("parallel/test_scan").with("parallel/scan_subgroup")
    }

    #[test]
    fn a_wrong_result_disables_the_subgroup_tier() {
        let gpu = Gpu::new(&GpuOptions::default()).unwrap();
        assert_eq!(gpu.subgroup_error(), None);
        gpu.expect_answers(&scan(), (0..SCANNERS).map(|at| (1, [at, SCANNERS + u32::from(at == 200)])));
        assert!(gpu.subgroup_error().is_some() && Tier::best(&gpu) == Tier::Workgroup);
    }

    #[test]
    fn a_shader_that_the_device_refuses_runs_without_subgroups() {
        let gpu = Gpu::new(&GpuOptions { portable: true, ..GpuOptions::default() }).unwrap();
        let (kernel, buffer) = (Kernel::new(&gpu, &scan(), "main"), gpu.storage("answers", 8 * u64::from(SCANNERS)));
        assert!(gpu.subgroup_error().unwrap().starts_with("a shader did not compile"));
        gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&[[2u32, 0]; SCANNERS as usize]));
        let answers = Readback::fetch::<[u32; 2]>(&gpu, buffer.size(), |encoder, readback| {
            let job = kernel.job(&Kernel::bind([("answers", &buffer)]), [1, 1]);
            job.record(&mut encoder.begin_compute_pass(&Default::default()));
            encoder.copy_buffer_to_buffer(&buffer, 0, readback, 0, None);
        });
        assert_eq!(answers.unwrap()[100], [200, 512]);
    }
}
