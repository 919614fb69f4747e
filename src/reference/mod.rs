//! The definition of a picture, as plain f64 code on the CPU. It is slow and obvious, and it judges the GPU.

mod color;
mod gaussian;
mod order;

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use self::gaussian::Gaussian;
use self::order::{Blended, Hit};
use crate::{Camera, Error, Options, Order, Picture, Result, Scene, View};

const TILE: u32 = 16;

/// Draws the picture that [`Renderer::render`](crate::Renderer::render) draws.
///
/// [`View::Tested`] measures the GPU's own method, so it is refused.
pub fn render(scene: &Scene, camera: &Camera, options: &Options) -> Result<Picture> {
    camera.validate()?;
    options.validate()?;
    if options.view == View::Tested {
        return Err(Error::Invalid("the tested view counts the GPU's work, so the CPU cannot draw it".into()));
    }
    let Camera { width, height, .. } = *camera;
    let gaussians = in_global_order(scene, camera, options, |_| true);
    let corners: Vec<_> = steps(height).flat_map(|y| steps(width).map(move |x| [x, y])).collect();
    let tiles: Vec<_> = corners.into_par_iter().map(|corner| draw_tile(&gaussians, camera, options, corner)).collect();

    let len = width as usize * height as usize;
    let (mut color, mut values) = (vec![[0.0; 3]; len], vec![0.0; len]);
    for ([x, y], pixel_color, value) in tiles.into_iter().flatten() {
        let index = y as usize * width as usize + x as usize;
        (color[index], values[index]) = (pixel_color.as_vec3().into(), value as f32);
    }
    values.truncate(if options.view == View::Color { 0 } else { len });
    Ok(Picture { width, height, color, view: options.view, values })
}

/// The depth at which a pixel has gathered half of its opacity, or `None` where it is nearly empty.
#[cfg(any(feature = "viewer", test))]
pub(crate) fn surface_depth(scene: &Scene, camera: &Camera, options: &Options, pixel: [u32; 2]) -> Option<f64> {
    const LEAST_ALPHA: f64 = 0.1;
    let center = pixel_center(pixel);
    let gaussians = in_global_order(scene, camera, options, |gaussian| gaussian.may_reach(center, center));
    let hits: Vec<_> = gaussians.iter().filter_map(|gaussian| gaussian.hit(camera, options, center)).collect();
    let blended = Blended::new(&hits, Order::Exact);
    let alpha = 1.0 - blended.transmittance;
    let mut gathered = 0.0;
    let middle = blended.hits.into_iter().find(|(_, weight)| {
        gathered += weight;
        gathered >= 0.5 * alpha
    });
    middle.map(|(hit, _)| hit.depth).filter(|&depth| alpha >= LEAST_ALPHA && depth > 0.0)
}

fn steps(len: u32) -> impl Iterator<Item = u32> {
    (0..len).step_by(TILE as usize)
}

fn pixel_center([x, y]: [u32; 2]) -> DVec2 {
    DVec2::new(x.into(), y.into()) + 0.5
}

fn in_global_order(
    scene: &Scene,
    camera: &Camera,
    options: &Options,
    keep: impl Fn(&Gaussian) -> bool + Sync + Send,
) -> Vec<Gaussian> {
    let seen =
        (0..scene.splats().len()).into_par_iter().filter_map(|index| Gaussian::new(scene, index, camera, options));
    let mut gaussians: Vec<_> = seen.filter(keep).collect();
    // A stable sort, so ties stay in file order.
    gaussians.par_sort_by(|a, b| a.key().total_cmp(&b.key()));
    gaussians
}

/// The position, colour and value of each pixel of the tile whose top left pixel is `corner`.
fn draw_tile(
    gaussians: &[Gaussian],
    camera: &Camera,
    options: &Options,
    corner: [u32; 2],
) -> Vec<([u32; 2], DVec3, f64)> {
    let end = [(corner[0] + TILE).min(camera.width), (corner[1] + TILE).min(camera.height)];
    let pixels: Vec<_> = (corner[1]..end[1]).flat_map(|y| (corner[0]..end[0]).map(move |x| [x, y])).collect();
    let mut hits: Vec<Vec<Hit>> = vec![Vec::new(); pixels.len()];
    let mut listed = 0;
    for gaussian in gaussians.iter().filter(|gaussian| gaussian.may_reach(pixel_center(corner), pixel_center(end))) {
        let mut hits_tile = false;
        for (&pixel, hits) in pixels.iter().zip(&mut hits) {
            let hit = gaussian.hit(camera, options, pixel_center(pixel));
            hits_tile |= hit.is_some();
            hits.extend(hit);
        }
        listed += u32::from(hits_tile);
    }

    let background = options.background.map(f64::from).into();
    let shade = |(pixel, hits): ([u32; 2], Vec<Hit>)| {
        let blended = Blended::new(&hits, options.order);
        let color = blended.color(background);
        let value = match options.view {
            View::Color | View::Tested => 0.0,
            View::Tiles => listed.into(),
            View::Overdraw => blended.hits.len() as f64,
            View::OrderError => (color - Blended::new(&hits, Order::Exact).color(background)).abs().max_element(),
        };
        (pixel, color, value)
    };
    pixels.into_iter().zip(hits).map(shade).collect()
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;
    use crate::Splat;

    /// fx = fy = 4.5, and the ray of pixel (4, 4) is the z axis.
    fn camera() -> Camera {
        Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::NEG_Y, 90.0, [9, 9]).unwrap()
    }

    fn scene(splats: &[Splat]) -> Scene {
        let mut scene = Scene::new(0).unwrap();
        splats.iter().for_each(|&splat| scene.push(splat, &[]));
        scene
    }

    #[test]
    fn a_round_splat_matches_a_sum_on_paper() {
        // At z = 9 a standard deviation of 2 is 1 px, so C = 1.3·I.
        let scene = scene(&[Splat::new(DVec3::Z * 9.0, Vec3::splat(2.0), Quat::IDENTITY, 0.8, Vec3::X)]);
        let options = Options { background: [0.0, 0.0, 1.0], ..Options::default() };
        let plain = render(&scene, &camera(), &options).unwrap().color[4 * 9 + 6];
        let antialiased = render(&scene, &camera(), &Options { antialiased: Some(true), ..options }).unwrap();
        let alpha = 0.8 * (-0.5f32 * 4.0 / 1.3).exp();
        assert!(Vec3::from(plain).abs_diff_eq(Vec3::new(alpha, 0.0, 1.0 - alpha), 1e-6));
        assert!((antialiased.color[4 * 9 + 6][0] - alpha / 1.3).abs() < 1e-6);
    }

    #[test]
    fn the_surface_is_where_the_ray_meets_a_tilted_disc() {
        // The disc lies in the plane z = 4 + x, which the ray (1/4.5, 0, 1) meets at z = 4 / (1 − 1/4.5).
        let tilt = Quat::from_rotation_y(-std::f32::consts::FRAC_PI_4);
        let scene = scene(&[Splat::new(DVec3::Z * 4.0, Vec3::new(2.0, 0.3, 0.0), tilt, 0.9, Vec3::ONE)]);
        let options = Options { filter: Some(0.0), ..Options::default() };
        let depth = surface_depth(&scene, &camera(), &options, [5, 4]).unwrap();
        assert!((depth - 4.0 / (1.0 - 1.0 / 4.5)).abs() < 1e-5, "{depth}");
        assert_eq!(surface_depth(&scene, &camera(), &options, [4, 0]), None);
    }
}
