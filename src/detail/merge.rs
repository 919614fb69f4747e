//! Halves a group of splats, by merging the pairs that change it least.

use glam::{DVec3, UVec3, Vec3};
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::gaussian::Gaussian;
use super::pairs::{Candidate, Pair, cheapest_pairs};
use super::tree::{SAMPLES, Sample};
use crate::IndexSet;
use crate::page::{Packing, Page, interleave};
use crate::scene::SceneProperties;

/// Fainter splats are left out of the coarser levels.
const MIN_OPACITY: f32 = 1e-3;

/// The splats of one node, or of two that are being merged.
pub(super) struct Group {
    members: Vec<Member>,
    packing: Packing,
    /// The higher coefficients of spherical harmonics, in rows.
    sh: Vec<f32>,
}

#[derive(Clone, Copy)]
struct Member {
    gaussian: Gaussian,
    sh_row: u32,
    /// The cost of the merges that have made it, in this halving.
    error: f32,
}

/// What halving a group has made.
pub(super) struct Halved {
    pub page: Page,
    pub error: f32,
    pub spacing: f32,
    pub samples: [Sample; SAMPLES],
}

impl Group {
    pub(super) fn of(page: &Page, hidden: Option<&IndexSet>) -> Self {
        let (sh_len, splats) = (page.packing.sh_len(), (0..page.len).map(|at| (at, page.splat(at))));
        let mut group = Self { members: Vec::new(), packing: page.packing, sh: vec![0.0; page.len * sh_len] };
        for (at, splat) in splats {
            if splat.opacity >= MIN_OPACITY && hidden.is_none_or(|hidden| !hidden.contains(splat.file_index)) {
                group.members.push(Member { gaussian: Gaussian::of(&splat), sh_row: at as u32, error: 0.0 });
                page.sh(at).convert_to_f32_slice(&mut group.sh[at * sh_len..][..sh_len]);
            }
        }
        group
    }

    pub(super) fn len(&self) -> usize {
        self.members.len()
    }

    fn sh_of(&self, member: &Member) -> &[f32] {
        &self.sh[member.sh_row as usize * self.packing.sh_len()..][..self.packing.sh_len()]
    }

    pub(super) fn joined(groups: &[&Self]) -> Self {
        let mut joined = Self { members: Vec::new(), packing: groups[0].packing, sh: Vec::new() };
        for (group, member) in groups.iter().flat_map(|group| group.members.iter().map(move |it| (group, it))) {
            joined.members.push(Member { sh_row: joined.len() as u32, error: 0.0, ..*member });
            joined.sh.extend(group.sh_of(member));
        }
        joined
    }

    pub(super) fn halve(&mut self, scene: &SceneProperties) -> Halved {
        let target = self.len().div_ceil(2);
        let (center, spacing) = self.center_and_spacing();
        // A level is typically drawn when its splats are three pixels apart, which gives the filter's width in the scene.
        let pixel = 0.3 * spacing;
        let filter_width = if scene.antialiased { 0.0 } else { f64::from(scene.filter.min(1.0)).sqrt() * pixel };
        let batch = self.len().div_ceil(8);
        for round in 0.. {
            if self.len() <= target {
                break;
            }
            self.sort_along_curve(center, spacing, round);
            self.merge_cheapest(batch.min(self.len() - target), center, spacing, filter_width);
        }

        let mut page = Page { max_opacity: Gaussian::MAX_OPACITY, ..Page::new(self.packing) };
        let mut sh = vec![f16::ZERO; self.packing.sh_len()];
        for member in &self.members {
            sh.convert_from_f32_slice(self.sh_of(member));
            page.push(&member.gaussian.to_splat(filter_width, scene.flat), &sh);
        }
        let error_of = |member: &Member| f64::from(member.error);
        // A large error counts for less than the costs say, since pixels saturate.
        let error = self.members.iter().map(error_of).sum::<f64>().powf(0.8) * spacing * spacing;
        let sample = |&Member { gaussian, .. }: &Member| Sample {
            center: gaussian.mean.as_vec3(),
            size: gaussian.covariance.diagonal.max_element().sqrt() as f32,
        };
        let samples = Sample::spread_over(&self.members, error_of, sample).unwrap_or_default();
        Halved { page, error: error.min(1e30) as f32, spacing: spacing as f32, samples }
    }

    /// The median, and the spacing that half of the splats would have on the largest face of their box. Quartiles keep
    /// outliers from changing them.
    fn center_and_spacing(&self) -> (DVec3, f64) {
        let sample = || self.members.iter().step_by(self.len().div_ceil(32).max(1)).map(|member| &member.gaussian);
        let quartiles = |value: &dyn Fn(&Gaussian) -> f64| {
            let mut values = Vec::from_iter(sample().map(value));
            values.sort_unstable_by(f64::total_cmp);
            [1, 2, 3].map(|quarter| values.get(values.len() * quarter / 4).copied().unwrap_or_default())
        };
        let axes = [0, 1, 2].map(|axis| quartiles(&|gaussian| gaussian.mean[axis]));
        let size = DVec3::from(axes.map(|[low, _, high]| 2.0 * (high - low)));
        let area = (size * DVec3::new(size.y, size.z, size.x)).max_element();
        let [_, variance, _] = quartiles(&|gaussian| gaussian.covariance.diagonal.max_element());
        let spacing = (2.0 * area / self.len().max(1) as f64).max(0.01 * variance).sqrt();
        (axes.map(|[_, median, _]| median).into(), spacing.max(1e-12))
    }

    /// Each round shifts the curve, so that splats on both sides of one of its seams get to meet.
    fn sort_along_curve(&mut self, center: DVec3, spacing: f64, round: u32) {
        const CELLS_PER_SPACING: f64 = 8.0;
        let shift = 32768.0 + (f64::from(round) * DVec3::new(0.8192, 0.6710, 0.5497)).fract() * 256.0;
        let code = |member: &Member| {
            let cell = (member.gaussian.mean - center) * (CELLS_PER_SPACING / spacing) + shift;
            interleave(cell.as_uvec3().min(UVec3::splat(0xffff)))
        };
        let mut keys = Vec::from_iter(self.members.iter().zip(0..).map(|(member, at)| code(member) << 16 | at));
        keys.sort_unstable();
        self.members = keys.into_iter().map(|key| self.members[key as u16 as usize]).collect();
    }

    /// Merges at least one pair, and at most `count`.
    fn merge_cheapest(&mut self, count: usize, center: DVec3, spacing: f64, filter_width: f64) {
        let (per_length, per_area) = (spacing.recip(), spacing.powi(-2));
        let weight = |member: &Member| member.gaussian.coverage.with_filter(filter_width);
        let candidate = |member: &Member| {
            let Gaussian { mean, covariance, color, .. } = member.gaussian;
            let diagonal = covariance.diagonal * per_area;
            // Detail below a pixel is not seen. The second term keeps a thin splat's determinant within f32's precision.
            let blur = 0.05 + 1e-3 * diagonal.element_sum();
            Candidate {
                mean: ((mean - center) * per_length).as_vec3(),
                diagonal: (diagonal + blur).as_vec3(),
                off_diagonal: (covariance.off_diagonal * per_area).as_vec3(),
                color: color.clamp(Vec3::ZERO, Vec3::splat(1.5)),
                weight: (weight(member) * per_area) as f32,
            }
        };
        let mut pairs = cheapest_pairs(&Vec::from_iter(self.members.iter().map(candidate)));
        pairs.sort_unstable_by_key(|pair| (pair.cost.to_bits(), pair.members));
        // Dearer pairs wait for a later round, which may find them better partners.
        pairs.truncate(4 * count + 16);

        let (mut is_merged, mut is_gone) = (vec![false; self.len()], vec![false; self.len()]);
        let is_free = |pair: &&Pair| {
            let is_free = pair.members.iter().all(|&at| !is_merged[usize::from(at)]);
            pair.members.iter().for_each(|&at| is_merged[usize::from(at)] |= is_free);
            is_free
        };
        let sh_len = self.packing.sh_len();
        for pair in pairs.iter().filter(is_free).take(count) {
            let [kept, gone] = pair.members.map(usize::from);
            let (first, second) = (self.members[kept], self.members[gone]);
            let share = weight(&second) / (weight(&first) + weight(&second));
            let error = (first.error + second.error + pair.cost).min(f32::MAX);
            self.members[kept] = Member { gaussian: first.gaussian.merged(&second.gaussian, share), error, ..first };
            let rows = [first, second].map(|member| member.sh_row as usize * sh_len).map(|start| start..start + sh_len);
            if let Ok([own, other]) = self.sh.get_disjoint_mut(rows) {
                own.iter_mut().zip(other).for_each(|(own, other)| *own += share as f32 * (*other - *own));
            }
            is_gone[gone] = true;
        }
        let mut is_gone = is_gone.into_iter();
        self.members.retain(|_| is_gone.next() == Some(false));
    }
}
