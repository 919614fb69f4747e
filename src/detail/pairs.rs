//! Finds for each Gaussian the neighbour that it merges with most cheaply.
//!
//! The cost is Runnalls' bound on the Kullback–Leibler divergence of a mixture, plus terms for the squared
//! differences in colour and position. The loops run over arrays of one quantity each, so that the compiler
//! vectorises them.

use glam::Vec3;

/// A Gaussian in units of the local spacing, so that f32 holds its determinant.
#[derive(Clone, Copy, Default)]
pub(super) struct Candidate {
    pub mean: Vec3,
    pub diagonal: Vec3,
    pub off_diagonal: Vec3,
    pub color: Vec3,
    pub weight: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub cost: f32,
    pub members: [u16; 2],
}

pub(super) const MAX_CANDIDATES: usize = 2 * crate::page::PAGE_LEN;
/// How many of the following candidates each is tried with.
const WINDOW: usize = 16;
type Column = [f32; MAX_CANDIDATES + WINDOW];

/// One pair for each of `candidates`, which are in an order that keeps neighbours close. There are at least two.
pub(super) fn cheapest_pairs(candidates: &[Candidate]) -> Vec<Pair> {
    let mut columns = [[0.0; MAX_CANDIDATES + WINDOW]; 14];
    for (at, it) in candidates.iter().enumerate() {
        let own_term = it.weight * log2(determinant(it.diagonal.into(), it.off_diagonal.into()));
        let vectors = [it.mean, it.diagonal, it.off_diagonal, it.color].map(<[f32; 3]>::from);
        let values = vectors.into_iter().flatten().chain([it.weight, own_term]);
        columns.iter_mut().zip(values).for_each(|(column, value)| column[at] = value);
    }
    let first_pair = |at: usize| Pair { cost: f32::MAX, members: [at.max(1) as u16 - 1, at.max(1) as u16] };
    let mut pairs = Vec::from_iter((0..candidates.len()).map(first_pair));
    for first in 0..candidates.len().min(MAX_CANDIDATES) {
        let costs: [f32; WINDOW] = costs_from(&columns, first);
        for (second, cost) in (first + 1..candidates.len()).zip(costs) {
            for at in [first, second] {
                // A NaN, from splats too far apart for f32, never wins.
                if cost < pairs[at].cost {
                    pairs[at] = Pair { cost, members: [first as u16, second as u16] };
                }
            }
        }
    }
    pairs
}

#[inline(always)]
fn costs_from(columns: &[Column; 14], first: usize) -> [f32; WINDOW] {
    let [x, y, z, xx, yy, zz, xy, yz, zx, red, green, blue, weight, own_term] = columns;
    let mut costs = [0.0; WINDOW];
    for (step, cost) in costs.iter_mut().enumerate() {
        let second = first + 1 + step;
        let total = weight[first] + weight[second];
        let share = weight[second] / total;
        let (spread, offset) = (share * (1.0 - share), |column: &Column| column[second] - column[first]);
        let moment = |column: &Column, a: &Column, b: &Column| {
            column[first] + share * offset(column) + spread * offset(a) * offset(b)
        };
        let diagonal = [moment(xx, x, x), moment(yy, y, y), moment(zz, z, z)];
        let merged = determinant(diagonal, [moment(xy, x, y), moment(yz, y, z), moment(zx, z, x)]);
        let color = offset(red).powi(2) + offset(green).powi(2) + offset(blue).powi(2);
        let distance = offset(x).powi(2) + offset(y).powi(2) + offset(z).powi(2);
        let divergence = (total * log2(merged) - own_term[first] - own_term[second]).abs();
        // A change of shape or place shows most between different colours.
        *cost = divergence * (1.0 + 3.0 * color) + total * spread * (6.0 * color + distance * (0.1 + 0.4 * color));
    }
    costs
}

#[inline(always)]
fn determinant([xx, yy, zz]: [f32; 3], [xy, yz, zx]: [f32; 3]) -> f32 {
    xx * (yy * zz - yz * yz) - xy * (xy * zz - 2.0 * yz * zx) - yy * zx * zx
}

/// Within 1e-4, without a call. It is above 127 for a value that is negative or not finite.
#[inline(always)]
fn log2(value: f32) -> f32 {
    const POLYNOMIAL: [f32; 5] = [0.043_004_96, -0.187_488_6, 0.409_470_3, -0.706_486_45, 1.441_492_4];
    let bits = value.to_bits();
    let fraction = f32::from_bits(bits & 0x7f_ffff | 0x3f80_0000) - 1.0;
    ((bits >> 23) as i32 - 127) as f32 + POLYNOMIAL.iter().fold(0.0, |sum, term| (sum + term) * fraction)
}

#[test]
fn the_logarithm_is_close() {
    for value in (1..10_000).map(|step| (step as f32 * 1e-3).powi(5)) {
        assert!((log2(value) - value.log2()).abs() < 1e-4, "{value}");
    }
}
