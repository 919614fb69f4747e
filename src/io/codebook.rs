//! Chooses the 256 numbers that stand in best for many.

const LEN: usize = 256;
/// Half of them divide the range evenly, and half the values.
const BINS: usize = 2048;
const MAX_SAMPLE: usize = 1 << 20;

/// Finite and ascending.
pub(super) struct Codebook(pub(super) [f32; LEN]);

/// Sums over bins, from which the error of giving them one entry follows.
#[derive(Clone, Copy, Default)]
struct Moments {
    weight: f64,
    first: f64,
    second: f64,
}

impl Codebook {
    /// `importance` weighs an error at a value. There must be a value, and all must be finite.
    pub(super) fn fit(values: &[f32], importance: impl Fn(f64) -> f64) -> Self {
        let ends = [f32::min, f32::max].map(|end| values.iter().copied().fold(values[0], end));
        // An odd step, and no multiple of 3 or 5, so that the sample has every channel and coefficient.
        let step = (values.len().div_ceil(MAX_SAMPLE)..).find(|step| [2, 3, 5].iter().all(|it| step % it != 0));
        let mut sample = Vec::from_iter(values.iter().copied().step_by(step.unwrap_or(1)).chain(ends));
        sample.sort_unstable_by(f32::total_cmp);

        let width = (f64::from(ends[1]) - f64::from(ends[0])) / (BINS / 2) as f64;
        let (mut sums, mut rest) = (vec![Moments::default()], &sample[..]);
        while let Some(&first) = rest.first() {
            let last = (f64::from(first) + width).min(rest[rest.len().min(sample.len().div_ceil(BINS / 2)) - 1].into());
            let bin;
            (bin, rest) = rest.split_at(rest.partition_point(|&value| f64::from(value) <= last));
            let mean = bin.iter().copied().map(f64::from).sum::<f64>() / bin.len() as f64;
            // The root keeps entries for rare values, whose errors would be large enough to see.
            let (weight, before) = ((bin.len() as f64).sqrt() * importance(mean), sums[sums.len() - 1]);
            sums.push(Moments {
                weight: before.weight + weight,
                first: before.first + weight * mean,
                second: before.second + weight * mean * mean,
            });
        }
        let mut entries = least_squares_means(&sums);
        entries.iter_mut().for_each(|entry| *entry = entry.max(ends[0]).min(ends[1]));
        entries.sort_by(f32::total_cmp);
        Self(std::array::from_fn(|at| entries[at.min(entries.len() - 1)]))
    }

    /// The index of the nearest entry.
    pub(super) fn code(&self, value: f32) -> u8 {
        let above = self.0.partition_point(|&entry| entry < value).clamp(1, LEN - 1);
        (above - usize::from(value - self.0[above - 1] <= self.0[above] - value)) as u8
    }
}

/// Cuts the bins into runs with the least squared error, by dynamic programming. `sums` are running totals from zero.
fn least_squares_means(sums: &[Moments]) -> Vec<f32> {
    let bins = sums.len() - 1;
    let between = |start: usize, end: usize| {
        let (weight, first) = (sums[end].weight - sums[start].weight, sums[end].first - sums[start].first);
        let mean = first / weight.max(f64::MIN_POSITIVE);
        (mean, sums[end].second - sums[start].second - first * mean)
    };
    // For the first `end` bins in so many runs: the least error, and where the last run starts.
    let mut errors = Vec::from_iter((0..=bins).map(|end| between(0, end).1));
    let mut starts = vec![vec![0; bins + 1]];
    for run in 1..LEN.min(bins) {
        let (mut new_errors, mut new_starts) = (errors.clone(), vec![0; bins + 1]);
        let mut latest = bins - 1;
        for end in (run + 1..=bins).rev() {
            // The last run starts no earlier with more runs, and no later with fewer bins.
            latest = latest.min(end - 1);
            let candidates = starts[run - 1][end].clamp(run, latest)..=latest;
            let costs = candidates.map(|start| (errors[start] + between(start, end).1, start));
            (new_errors[end], latest) = costs.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            new_starts[end] = latest;
        }
        errors = new_errors;
        starts.push(new_starts);
    }
    let mut end = bins;
    let mean_of_last_run = |starts: &Vec<usize>| {
        let run_end = end;
        end = starts[end];
        between(end, run_end).0 as f32
    };
    starts.iter().rev().map(mean_of_last_run).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn errors(values: &[f32]) -> Vec<f32> {
        let codebook = Codebook::fit(values, |_| 1.0);
        assert!(codebook.0.is_sorted());
        values.iter().map(|&value| (codebook.0[usize::from(codebook.code(value))] - value).abs()).collect()
    }

    #[test]
    fn few_values_are_kept_exactly() {
        for values in [&[7.5][..], &[1.0, -20.0, 1.0, 3.0], &Vec::from_iter((0..256u16).map(f32::from))] {
            assert!(errors(values).iter().all(|&error| error == 0.0));
        }
    }

    #[test]
    fn a_stray_costs_one_entry_and_not_the_precision_of_the_rest() {
        let mut random = fastrand::Rng::with_seed(1);
        let values = Vec::from_iter(std::iter::repeat_with(|| random.f32()).take(50_000).chain([1e4]));
        assert!(errors(&values).into_iter().fold(0.0, f32::max) < 1.5 / 510.0);
    }
}
