//! Clusters the splats' view-dependent colours by weighted k-means, so that many share one entry of a palette.
//!
//! Searching 65,536 entries for each splat would take minutes. So the splats are first cut into groups, each group gets
//! its share of the entries, and at the end a splat searches those of its nearest few groups.

use rayon::prelude::*;

use crate::Result;

const MAX_LEN: usize = 1 << 16;
const ENTRIES_PER_GROUP: usize = 256;
const SAMPLE_PER_GROUP: usize = 256;
const SEARCHED_GROUPS: usize = 6;
const ITERATIONS: usize = 6;
/// Centres are compared this many at a time, in vector registers.
const LANES: usize = 16;

pub(super) fn palette_len(splats: usize) -> usize {
    1 << splats.clamp(1, MAX_LEN).ilog2()
}

/// Vectors of one length, each with a weight above zero.
#[derive(Clone, Copy)]
pub(super) struct Points<'a> {
    pub(super) values: &'a [f32],
    pub(super) weights: &'a [f32],
}

pub(super) struct Palette {
    /// In the order of their first use, which makes the labels compress better.
    pub(super) entries: Vec<f32>,
    pub(super) labels: Vec<u16>,
}

impl<'a> Points<'a> {
    fn dimensions(self) -> usize {
        self.values.len() / self.weights.len()
    }

    fn get(self, index: usize) -> &'a [f32] {
        &self.values[index * self.dimensions()..][..self.dimensions()]
    }

    /// The weighted mean of the members that have each label. A label without any keeps its old centre.
    fn means(self, members: impl Iterator<Item = (usize, usize)>, centers: &mut [f32]) {
        let dimensions = self.dimensions();
        let (mut sums, mut weights) = (vec![0.0; centers.len()], vec![0.0; centers.len() / dimensions]);
        for (index, label) in members {
            let weight = f64::from(self.weights[index]);
            weights[label] += weight;
            let sum = sums[label * dimensions..].iter_mut();
            sum.zip(self.get(index)).for_each(|(sum, &value)| *sum += weight * f64::from(value));
        }
        for (at, center) in centers.iter_mut().enumerate().filter(|(at, _)| weights[at / dimensions] > 0.0) {
            *center = (sums[at] / weights[at / dimensions]) as f32;
        }
    }

    /// Each member's weight, times its squared distance from their mean.
    fn errors(self, members: &[usize]) -> Vec<f64> {
        let mut mean = vec![0.0; self.dimensions()];
        self.means(members.iter().map(|&index| (index, 0)), &mut mean);
        let squared = |index| self.get(index).iter().zip(&mean).map(|(a, b)| f64::from(a - b).powi(2)).sum::<f64>();
        members.iter().map(|&index| f64::from(self.weights[index]) * squared(index)).collect()
    }

    /// Up to `count` centres for the members. They start on members that are drawn by their errors.
    fn k_means(self, members: &[usize], count: usize) -> Vec<f32> {
        let mut random = fastrand::Rng::with_seed(members.len() as u64);
        let draw = |(error, &index): (f64, &usize)| (-random.f64().ln() / (error + f64::MIN_POSITIVE.sqrt()), index);
        let mut seeds = Vec::from_iter(self.errors(members).into_iter().zip(members).map(draw));
        seeds.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut seen = std::collections::HashSet::new();
        let is_new = |point: &&'a [f32]| seen.insert(bytemuck::cast_slice::<f32, u32>(point));
        let seeds = seeds.iter().map(|&(_, index)| self.get(index)).filter(is_new).take(count);
        let mut centers = Vec::from_iter(seeds.flatten().copied());
        for _ in 0..ITERATIONS {
            let search = Search::new(&centers, self.dimensions());
            let labels: Vec<_> = members.par_iter().map(|&index| (index, search.nearest(self.get(index)).1)).collect();
            self.means(labels.into_iter(), &mut centers);
        }
        centers
    }
}

impl Palette {
    /// There must be a point. `report` takes the fraction that is done, and fails if the work is cancelled.
    pub(super) fn fit(points: Points, report: &(dyn Fn(f32) -> Result<()> + Sync)) -> Result<Self> {
        let (count, dimensions) = (points.weights.len(), points.dimensions());
        let len = palette_len(count);
        let groups = len.div_ceil(ENTRIES_PER_GROUP);
        let sample = Vec::from_iter((0..count).step_by(count.div_ceil(groups * SAMPLE_PER_GROUP)));
        let group_search = Search::new(&points.k_means(&sample, groups), dimensions);
        let near_groups: Vec<_> =
            (0..count).into_par_iter().map(|at| group_search.nearest_few(points.get(at))).collect();
        let mut members = vec![Vec::new(); groups];
        near_groups.iter().enumerate().for_each(|(index, near)| members[usize::from(near[0])].push(index));
        report(0.2)?;

        let shares = shares(points, &members, len);
        let fit_group = |(members, share): (&Vec<usize>, usize)| report(0.2).map(|()| points.k_means(members, share));
        let centers = members.par_iter().zip(shares).map(fit_group).collect::<Result<Vec<_>>>()?;
        report(0.6)?;

        let searches = Vec::from_iter(centers.iter().map(|centers| Search::new(centers, dimensions)));
        let firsts =
            Vec::from_iter((0..groups).map(|group| centers[..group].iter().map(Vec::len).sum::<usize>() / dimensions));
        let label_of = |index: usize| {
            let found =
                near_groups[index].map(usize::from).map(|group| (searches[group].nearest(points.get(index)), group));
            let ((_, within), group) = found.into_iter().min_by(|a, b| a.0.0.total_cmp(&b.0.0)).unwrap_or_default();
            (index, firsts[group] + within)
        };
        // Group by group, which keeps the centres in the cache.
        let label_group =
            |members: &Vec<usize>| report(0.6).map(|()| members.par_iter().map(|&it| label_of(it)).collect());
        let mut labels = members.par_iter().map(label_group).collect::<Result<Vec<Vec<_>>>>()?.concat();
        labels.par_sort_unstable();
        let mut centers = centers.concat();
        points.means(labels.iter().copied(), &mut centers);

        let (mut entries, mut renamed) = (Vec::new(), vec![None; len]);
        let rename = |(_, label): (usize, usize)| {
            *renamed[label].get_or_insert_with(|| {
                entries.extend(&centers[label * dimensions..][..dimensions]);
                (entries.len() / dimensions - 1) as u16
            })
        };
        let labels = labels.into_iter().map(rename).collect();
        Ok(Self { entries, labels })
    }
}

/// How many of `len` entries each group gets: at least one, no more than it has members, and otherwise by its error.
fn shares(points: Points, members: &[Vec<usize>], len: usize) -> Vec<usize> {
    let errors: Vec<f64> = members.par_iter().map(|members| points.errors(members).iter().sum()).collect();
    let at =
        |rate: f64| errors.iter().zip(members).map(move |(error, all)| ((rate * error) as usize).max(1).min(all.len()));
    let mut logs = [-300.0, 300.0f64];
    for _ in 0..60 {
        let middle = logs[0].midpoint(logs[1]);
        logs[usize::from(at(middle.exp()).sum::<usize>() > len)] = middle;
    }
    at(logs[0].exp()).collect()
}

/// Centres, laid out for finding the nearest.
struct Search {
    /// For each block of centres, a row for each dimension and then one of half their squared lengths.
    rows: Vec<[f32; LANES]>,
    dimensions: usize,
}

impl Search {
    fn new(centers: &[f32], dimensions: usize) -> Self {
        let mut rows = Vec::new();
        for block in centers.chunks(LANES * dimensions) {
            let center = |lane: usize| block.get(lane * dimensions..(lane + 1) * dimensions);
            rows.extend((0..dimensions).map(|at| std::array::from_fn(|lane| center(lane).map_or(0.0, |it| it[at]))));
            let half_square = |center: &[f32]| 0.5 * center.iter().map(|value| value * value).sum::<f32>();
            rows.push(std::array::from_fn(|lane| center(lane).map_or(f32::INFINITY, half_square)));
        }
        Self { rows, dimensions }
    }

    /// Gives `visit` each centre's index, and half its squared distance less a term that is the same for all.
    fn for_each(&self, point: &[f32], mut visit: impl FnMut(usize, f32)) {
        for (number, block) in self.rows.chunks_exact(self.dimensions + 1).enumerate() {
            let mut sums = block[self.dimensions];
            for (row, value) in block.iter().zip(point) {
                sums.iter_mut().zip(row).for_each(|(sum, center)| *sum -= center * value);
            }
            sums.into_iter().enumerate().for_each(|(lane, distance)| visit(number * LANES + lane, distance));
        }
    }

    fn nearest(&self, point: &[f32]) -> (f32, usize) {
        let mut best = (f32::INFINITY, 0);
        self.for_each(point, |index, distance| best = if distance < best.0 { (distance, index) } else { best });
        best
    }

    /// Nearest first. With too few centres, the rest are index 0.
    fn nearest_few(&self, point: &[f32]) -> [u16; SEARCHED_GROUPS] {
        let mut best = [(f32::INFINITY, 0); SEARCHED_GROUPS];
        self.for_each(point, |index, distance| {
            if distance < best[SEARCHED_GROUPS - 1].0 {
                best[SEARCHED_GROUPS - 1] = (distance, index as u16);
                best.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
        });
        best.map(|(_, index)| index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn errors(values: &[f32], weights: &[f32]) -> Vec<f32> {
        let Palette { entries, labels } = Palette::fit(Points { values, weights }, &|_| Ok(())).unwrap();
        assert!(entries.len() <= 9 * palette_len(weights.len()));
        let error = |(point, label): (&[f32], u16)| -> f32 {
            point.iter().zip(&entries[9 * usize::from(label)..]).map(|(a, b)| (a - b).abs()).sum()
        };
        values.chunks(9).zip(labels).map(error).collect()
    }

    #[test]
    fn points_that_repeat_are_found_again() {
        let mut random = fastrand::Rng::with_seed(1);
        let distinct = Vec::from_iter(std::iter::repeat_with(|| random.f32()).take(9 * 100));
        for values in [distinct.repeat(15), vec![0.0; 9 * 700], distinct[..9].to_vec()] {
            assert!(errors(&values, &vec![1.0; values.len() / 9]).iter().all(|&error| error < 1e-5));
        }
    }

    #[test]
    fn heavy_points_get_the_smaller_errors() {
        let mut random = fastrand::Rng::with_seed(2);
        let values = Vec::from_iter(std::iter::repeat_with(|| random.f32()).take(9 * 2000));
        let errors = errors(&values, &[1.0, 30.0].repeat(1000));
        let [light, heavy] = [0, 1].map(|first| errors.iter().skip(first).step_by(2).sum::<f32>());
        assert!(heavy < 0.3 * light, "{heavy} and {light}");
    }
}
