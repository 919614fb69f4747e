//! What went into one pixel, or one tile.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use crate::options::Resolved;
use crate::reference::MIN_TRANSMITTANCE;
use crate::render::pipeline::bands::TILE;
use crate::render::pipeline::variant::Output;
use crate::render::{GpuScene, Renderer};
use crate::scene::srgb_from_linear;
use crate::{Camera, IndexSet, Options, Order, Result};

/// A splat or a triangle that a pixel's ray hits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Its file index.
    pub index: u32,
    /// Its colour, seen from the camera.
    pub color: [f32; 3],
    /// Where along the ray it is hit.
    pub depth: f32,
    /// Its opacity at the pixel, after the cap.
    pub alpha: f32,
    /// The fraction of its light that the blended hits before it let through.
    pub transmittance: f32,
    /// Its share of the pixel's colour: transmittance × alpha if it is blended, and otherwise 0.
    pub weight: f32,
    /// False if it came after the pixel was opaque.
    pub blended: bool,
}

impl Hit {
    /// Where each of `hits` is among the same hits in another order.
    pub(crate) fn positions(hits: &[Self], reordered: &[Self]) -> Vec<usize> {
        // The triangles of one polygon share an index.
        let key = |hit: &Self| (hit.index, hit.depth.to_bits());
        let positions: HashMap<_, _> = reordered.iter().map(key).zip(0..).collect();
        hits.iter().map(|hit| positions.get(&key(hit)).copied()).collect::<Option<_>>().unwrap_or_default()
    }

    /// Of the pairs that come the other way round in `reordered`, the one whose swap changes the colour most.
    pub(crate) fn largest_swap(hits: &[Self], reordered: &[Self]) -> Option<[u32; 2]> {
        let placed = Vec::from_iter(hits.iter().zip(Self::positions(hits, reordered)));
        let effect =
            |near: &Self, far: &Self| near.weight * far.alpha * Vec3::from(near.color).distance(far.color.into());
        let swaps =
            placed.iter().enumerate().filter(|(_, (near, _))| near.blended).flat_map(|(at, &(near, moved_to))| {
                // One that is blended in neither order explains nothing.
                let overtakes = move |&&(far, other): &&(&Self, usize)| {
                    other < moved_to && (far.blended || reordered[other].blended)
                };
                let overtakers = placed[at + 1..].iter().filter(overtakes);
                overtakers.map(move |&(far, _)| (effect(near, far), [near.index, far.index]))
            });
        swaps.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, pair)| pair)
    }
}

/// The hits and the colour of one pixel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PixelReport {
    /// The hits' colours by their weights, over the background.
    pub color: [f32; 3],
    /// The sum of the weights.
    pub alpha: f32,
    /// Every hit, in the order of blending.
    pub hits: Vec<Hit>,
    in_global_order: Vec<Hit>,
    background: [f32; 3],
    is_linear: bool,
}

/// One tile's list.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TileReport {
    /// The file indices in the list, in its order.
    pub splats: Vec<u32>,
    /// How far down the list the rasterizer went before the whole tile was opaque.
    pub used: usize,
    /// How many splats a pixel of the tile tested, on average.
    pub mean_tested: f64,
}

/// As `shaders/stage/inspect.wgsl` writes it.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Sample {
    color: [f32; 3],
    alpha: f32,
    depth: f32,
    file_index: u32,
}

impl PixelReport {
    /// The same pixel, blended in another order.
    #[must_use]
    pub fn in_order(&self, order: Order) -> Self {
        Self::new(self.in_global_order.clone(), order, self.background, self.is_linear)
    }

    fn new(in_global_order: Vec<Hit>, order: Order, background: [f32; 3], is_linear: bool) -> Self {
        let mut hits = order.arrange(&in_global_order, |hit| hit.depth.into());
        let (mut color, mut transmittance, mut is_active) = (DVec3::ZERO, 1.0, true);
        for hit in &mut hits {
            is_active &= transmittance * (1.0 - f64::from(hit.alpha)) > MIN_TRANSMITTANCE;
            let weight = if is_active { transmittance * f64::from(hit.alpha) } else { 0.0 };
            *hit = Hit { transmittance: transmittance as f32, weight: weight as f32, blended: is_active, ..*hit };
            color += weight * Vec3::from(hit.color).as_dvec3();
            transmittance -= weight;
        }
        let color = if is_linear { color.map(srgb_from_linear) } else { color }.as_vec3()
            + transmittance as f32 * Vec3::from(background);
        Self { color: color.into(), alpha: (1.0 - transmittance) as f32, hits, in_global_order, background, is_linear }
    }
}

impl Renderer {
    /// All hits of the pixel `[x, y]`, as the rasterizer computes them. Blocks until done.
    pub fn inspect_pixel(
        &mut self,
        scene: &GpuScene,
        camera: &Camera,
        options: &Options,
        pixel: [u32; 2],
    ) -> Result<PixelReport> {
        let options = scene.resolve(camera, options)?;
        let samples = self.sample(scene, camera, options.with_order(Order::Global), pixel)?;
        let hit = |Sample { color, alpha, depth, file_index: index }| {
            (alpha > 0.0).then_some(Hit { index, color, depth, alpha, transmittance: 1.0, weight: 0.0, blended: false })
        };
        Ok(PixelReport::new(
            samples.into_iter().filter_map(hit).collect(),
            options.order,
            options.background,
            options.linear,
        ))
    }

    /// The list of the 16×16 tile at `[column, row]`, and how much of it is used. Blocks until done.
    pub fn inspect_tile(
        &mut self,
        scene: &GpuScene,
        camera: &Camera,
        options: &Options,
        tile: [u32; 2],
    ) -> Result<TileReport> {
        let [x, y] = tile.map(|at| at.saturating_mul(TILE));
        let samples = self.sample(scene, camera, scene.resolve(camera, options)?, [x, y])?;
        let splats: Vec<u32> = samples.iter().map(|sample| sample.file_index).collect();
        let region = [x, y, TILE.min(camera.width - x), TILE.min(camera.height - y)];
        let costs = self.rank_region(scene, camera, options, region)?;
        let tested: IndexSet = costs.iter().map(|it| it.index).collect();
        let mean_tested = costs.iter().map(|it| it.cost).sum::<u64>() as f64 / f64::from(region[2] * region[3]);
        let used = splats.iter().rposition(|&index| tested.contains(index)).map_or(0, |last| last + 1);
        Ok(TileReport { splats, used, mean_tested })
    }

    /// The list of a pixel's tile, evaluated at that pixel.
    fn sample(
        &mut self,
        scene: &GpuScene,
        camera: &Camera,
        mut options: Resolved,
        [x, y]: [u32; 2],
    ) -> Result<Vec<Sample>> {
        // The queues share the global order's lists, and so its shaders.
        if options.order != Order::Exact {
            options.given.order = Order::Global;
        }
        let samples = self.probe(scene, camera, &options, Output::Samples, [x, y, 1, 1])?;
        Ok(if options.given.mask.is_none_or(|mask| mask.draws([x, y])) { samples } else { Vec::new() })
    }
}
