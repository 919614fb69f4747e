//! The reference renderer, in plain f64 on the CPU. It is slow and simple, and the GPU is tested against it.

mod flat_gaussian;
mod gaussian;
mod order;
mod primitive;
#[cfg(test)]
mod tests;
mod triangle;

use std::cell::LazyCell;

use glam::DVec3;
use rayon::prelude::*;

use self::flat_gaussian::FlatGaussian;
use self::gaussian::{RayGaussian, ScreenGaussian};
pub(crate) use self::order::MIN_TRANSMITTANCE;
use self::order::{Blended, Hit};
use self::primitive::{Primitive, Ray, RayBounds};
use self::triangle::CameraTriangle;
use crate::error::require;
use crate::options::{Primitive as Kind, Resolved};
use crate::{Camera, Options, Order, Picture, Result, Scene, TileMask, View};

const TILE: u32 = TileMask::TILE;

/// Draws the picture that [`Renderer::render`](crate::Renderer::render) draws.
///
/// [`View::Tested`] measures the GPU's own method, so it is refused.
pub fn render(scene: &Scene, camera: &Camera, options: &Options) -> Result<Picture> {
    let options = &options.resolve(camera, scene.properties())?;
    require!(options.view != View::Tested, "the tested view counts the GPU's work, so the CPU cannot draw it");
    options.hidden.iter().try_for_each(|hidden| hidden.check(scene.file_rows()))?;
    Ok(match options.primitive {
        Kind::ScreenGaussian => draw::<ScreenGaussian>(scene, camera, options),
        Kind::RayGaussian => draw::<RayGaussian>(scene, camera, options),
        Kind::FlatGaussian => draw::<FlatGaussian>(scene, camera, options),
        Kind::Triangle => draw::<CameraTriangle>(scene, camera, options),
    })
}

/// A pixel's hits, in global order.
fn hits_along(ray: Ray, scene: &Scene, camera: &Camera, options: &Resolved) -> Vec<Hit> {
    fn of<P: Primitive>(ray: Ray, scene: &Scene, camera: &Camera, options: &Resolved) -> Vec<Hit> {
        let Some(bounds) = RayBounds::around(&[ray]) else { return Vec::new() };
        let primitives = in_global_order(scene, camera, options, |primitive: &P| primitive.may_hit(&bounds));
        primitives.iter().filter_map(|primitive| primitive.hit(&ray, options)).collect()
    }
    match options.primitive {
        Kind::ScreenGaussian => of::<ScreenGaussian>(ray, scene, camera, options),
        Kind::RayGaussian => of::<RayGaussian>(ray, scene, camera, options),
        Kind::FlatGaussian => of::<FlatGaussian>(ray, scene, camera, options),
        Kind::Triangle => of::<CameraTriangle>(ray, scene, camera, options),
    }
}

/// The file index and the weight of each hit that a pixel blends.
#[cfg(test)]
pub(crate) fn weights(scene: &Scene, camera: &Camera, options: &Options, pixel: [u32; 2]) -> Vec<(u32, f64)> {
    let options = &options.resolve(camera, scene.properties()).unwrap();
    let hits = Ray::through(camera, pixel).map_or(Vec::new(), |ray| hits_along(ray, scene, camera, options));
    Blended::new(&hits, options.order).hits.iter().map(|(hit, weight)| (hit.file_index, *weight)).collect()
}

/// The point of the scene at which a pixel has accumulated half of its opacity, or `None` where it is nearly empty.
pub(crate) fn surface_point(scene: &Scene, camera: &Camera, options: &Options, pixel: [u32; 2]) -> Option<DVec3> {
    const MIN_ALPHA: f64 = 0.1;
    let options = &options.resolve(camera, scene.properties()).ok()?;
    let ray = Ray::through(camera, pixel)?;
    let hits = hits_along(ray, scene, camera, options);
    let blended = Blended::new(&hits, Order::Exact);
    let (alpha, mut accumulated) = (blended.alpha(), 0.0);
    let (middle, _) = blended.hits.into_iter().find(|(_, weight)| {
        accumulated += weight;
        accumulated >= 0.5 * alpha
    })?;
    camera.point_at(ray.position, middle.depth).filter(|_| alpha >= MIN_ALPHA)
}

fn in_global_order<P: Primitive>(
    scene: &Scene,
    camera: &Camera,
    options: &Resolved,
    keep: impl Fn(&P) -> bool + Sync + Send,
) -> Vec<P> {
    let file_index = |index: usize| match scene.triangles().get(index) {
        Some(triangle) => triangle.file_index,
        None => scene.splats()[index].file_index(),
    };
    let is_shown = |&index: &usize| options.hidden.as_ref().is_none_or(|hidden| !hidden.contains(file_index(index)));
    let center = |index: usize| match scene.triangles().get(index) {
        Some(triangle) => triangle.centroid(),
        None => scene.splats()[index].position,
    };
    let sort_from = options.sort_from.unwrap_or(camera.into());
    let keyed = |index| {
        let primitive = P::new(scene, index, camera, options).filter(&keep)?;
        Some((sort_from.key(options.sort_key, center(index)), primitive))
    };
    let mut primitives: Vec<_> = (0..scene.len()).into_par_iter().filter(is_shown).filter_map(keyed).collect();
    // A stable sort, so ties stay in file order.
    primitives.par_sort_by(|a, b| a.0.total_cmp(&b.0));
    primitives.into_iter().map(|(_, primitive)| primitive).collect()
}

#[derive(Clone, Copy)]
struct Shaded {
    color: DVec3,
    alpha: f64,
    /// A view of one channel has it in all three.
    value: DVec3,
}

fn draw<P: Primitive>(scene: &Scene, camera: &Camera, options: &Resolved) -> Picture {
    let (&Camera { width, height, .. }, view) = (camera, options.view);
    let primitives = in_global_order(scene, camera, options, |_: &P| true);
    let steps = |len: u32| (0..len).step_by(TILE as usize);
    let corners = steps(height).flat_map(|y| steps(width).map(move |x| [x, y]));
    let corners: Vec<_> = corners.filter(|&at| options.mask.as_ref().is_none_or(|mask| mask.draws(at))).collect();
    let tiles: Vec<_> = corners.into_par_iter().map(|corner| draw_tile(&primitives, camera, options, corner)).collect();

    let mut pixels = vec![shade(&[], 0, options); width as usize * height as usize];
    for ([x, y], shaded) in tiles.into_iter().flatten() {
        pixels[y as usize * width as usize + x as usize] = shaded;
    }
    let channels = if view == View::Color { 0 } else { view.channels() };
    Picture {
        width,
        height,
        color: pixels.iter().map(|pixel| pixel.color.as_vec3().into()).collect(),
        alpha: pixels.iter().map(|pixel| pixel.alpha as f32).collect(),
        view,
        drawn_splats: scene.len() as u64,
        values: pixels.iter().flat_map(|pixel| pixel.value.to_array().into_iter().take(channels)).collect(),
    }
}

/// Each pixel that has a ray, in the tile whose top left pixel is `corner`.
fn draw_tile(
    primitives: &[impl Primitive],
    camera: &Camera,
    options: &Resolved,
    corner: [u32; 2],
) -> Vec<([u32; 2], Shaded)> {
    let end = [(corner[0] + TILE).min(camera.width), (corner[1] + TILE).min(camera.height)];
    let pixels = (corner[1]..end[1]).flat_map(|y| (corner[0]..end[0]).map(move |x| [x, y]));
    let (pixels, rays): (Vec<_>, Vec<_>) = pixels.filter_map(|at| Some((at, Ray::through(camera, at)?))).unzip();
    let Some(bounds) = RayBounds::around(&rays) else { return Vec::new() };

    let mut hits: Vec<Vec<Hit>> = vec![Vec::new(); rays.len()];
    let mut tile_count = 0;
    for primitive in primitives.iter().filter(|primitive| primitive.may_hit(&bounds)) {
        let mut hits_tile = false;
        for (ray, hits) in rays.iter().zip(&mut hits) {
            let hit = primitive.hit(ray, options);
            hits_tile |= hit.is_some();
            hits.extend(hit);
        }
        tile_count += u32::from(hits_tile);
    }
    pixels.into_iter().zip(hits).map(|(pixel, hits)| (pixel, shade(&hits, tile_count, options))).collect()
}

/// A pixel from its hits in global order, and the number of primitives that hit its tile.
fn shade(hits: &[Hit], tile_count: u32, options: &Resolved) -> Shaded {
    let blended = Blended::new(hits, options.order);
    let (color, alpha) = (blended.color(options), blended.alpha());
    let depth = |hit: &Hit| DVec3::splat(hit.depth);
    let exact = LazyCell::new(|| Blended::new(hits, Order::Exact).color(options));
    let error = |order| (Blended::new(hits, order).color(options) - *exact).abs().max_element();
    let value = match options.view {
        View::Color | View::Tested | View::Level => DVec3::ZERO,
        View::Tiles => DVec3::splat(tile_count.into()),
        View::Overdraw => DVec3::splat(blended.hits.len() as f64),
        View::OrderError => DVec3::splat(error(options.order)),
        View::QueueNeeded => {
            let enough = View::TRIED_QUEUES.into_iter().rfind(|&size| error(Order::Queue(size)) <= 1.0 / 255.0);
            DVec3::splat(enough.unwrap_or(2 * Order::MAX_QUEUE).into())
        }
        View::Alpha => DVec3::splat(alpha),
        View::Depth => blended.mean(depth),
        View::MedianDepth => DVec3::splat(blended.median_depth()),
        View::Normal => blended.sum(|hit| hit.normal),
        View::Distortion => blended.spread(depth),
        View::ColorDistortion => blended.spread(|hit| hit.color),
        View::DepthMoment => blended.sum(|hit| depth(hit) * depth(hit)),
        View::ColorMoment => blended.sum(|hit| hit.color * hit.color),
        View::LastSplat => DVec3::splat(blended.hits.last().map_or(-1.0, |(hit, _)| hit.file_index.into())),
    };
    Shaded { color, alpha, value }
}
