use std::f32::consts::FRAC_PI_4;
use std::f64::consts::PI;

use glam::{DMat3, DVec3, Quat, Vec3};

use super::{CENTER, assert_bounds_cull_no_hit, assert_near, camera, every_lens, random_point, values};
use crate::reference::flat_gaussian::FlatGaussian;
use crate::reference::gaussian::RayGaussian;
use crate::reference::{render, surface_point};
use crate::{Camera, Footprint, Lens, Options, Order, Scene, SortKey, Splat, View};

fn scene(splats: &[Splat]) -> Scene {
    let mut scene = Scene::new(0).unwrap();
    splats.iter().for_each(|&splat| scene.push(splat, &[]));
    scene
}

fn ball(position: [f64; 3], deviation: f32) -> Splat {
    Splat::new(position.into(), Vec3::splat(deviation), Quat::IDENTITY, 0.8, Vec3::X)
}

fn by_ray(filter: f32) -> Options {
    Options { footprint: Some(Footprint::Ray), filter: Some(filter), ..Options::default() }
}

fn cloud() -> Scene {
    let random = &mut fastrand::Rng::with_seed(1);
    let splats = [(); 200].map(|()| {
        let (position, rotation) =
            (random_point(random, 2.0), Quat::from_scaled_axis(random_point(random, 3.0).as_vec3()));
        let (scale, color) = (random_point(random, 0.8).abs().as_vec3(), random_point(random, 1.0).abs().as_vec3());
        Splat::new(position, scale * scale, rotation, 0.5, color)
    });
    scene(&splats)
}

#[test]
fn a_round_splat_on_the_screen() {
    // At z = 9 a standard deviation of 2 is 1 px, so C = 1.3·I.
    let scene = scene(&[ball([0.0, 0.0, 9.0], 2.0)]);
    let options = Options { background: Some([0.0, 0.0, 1.0]), ..Options::default() };
    let color = |options| Vec3::from(render(&scene, &camera(), &options).unwrap().color[CENTER + 2]);
    let alpha = 0.8 * (-0.5f32 * 4.0 / 1.3).exp();
    assert!(color(options.clone()).abs_diff_eq(Vec3::new(alpha, 0.0, 1.0 - alpha), 1e-6));
    assert!(color(Options { transparent: true, ..options.clone() }).abs_diff_eq(Vec3::X * alpha, 1e-6));
    assert!((color(Options { antialiased: Some(true), ..options }).x - alpha / 1.3).abs() < 1e-6);
}

#[test]
fn screen_footprint_depth_is_clamped_at_its_peak_and_behind_the_splat() {
    let options = Options { filter: Some(0.0), ..Options::default() };
    let depth = |splat| values(&scene(&[splat]), &camera(), &options, View::Depth)[CENTER + 2];
    // With d = (4/9, 0, 1), M = 81/400 and A·M − B² = 1/100. The peak itself is at 0.43.
    let needle = Splat { scale: Vec3::new(2.0, 2.0, 20.0), ..ball([0.0, 0.0, 9.0], 1.0) };
    // It lies in the plane z = 4 + 2x, which the ray meets at 36.
    let steep = Quat::from_rotation_y(-f32::atan(2.0));
    let disc = Splat::new(DVec3::Z * 4.0, Vec3::new(2.0, 2.0, 0.0), steep, 0.9, Vec3::ONE);
    assert_near(&[depth(needle), depth(disc)], &[81.0 / 80.0, 4.0 + 16.0 / 5f64.sqrt()]);
}

#[test]
fn a_round_splat_along_a_pinholes_ray() {
    // Σ′ = diag(5, 5, 4) and d = (4/9, 0, 1), so dᵀΣ′⁻¹d = 469/1620, dᵀΣ′⁻¹μ = 9/4 and μᵀΣ′⁻¹μ = 81/4.
    let scene = scene(&[ball([0.0, 0.0, 9.0], 2.0)]);
    let depth = 2.25 * 1620.0 / 469.0;
    let alpha = 0.8 * f64::exp(-0.5 * (20.25 - 2.25 * depth));
    let at = |options: &Options, view| values(&scene, &camera(), options, view)[CENTER + 2];
    assert_near(&[at(&by_ray(0.25), View::Depth), at(&by_ray(0.25), View::Alpha)], &[depth, alpha]);
    assert_near(&[at(&Options { antialiased: Some(true), ..by_ray(0.25) }, View::Alpha)], &[alpha * 4.0 / 5.0]);
}

#[test]
fn a_splat_behind_an_equirect_lies_on_both_sides_of_the_seam() {
    // The outermost rays are 20° from it. The filter adds h·(9 · 2π/9)² across the line of sight.
    let (scene, camera) = (scene(&[ball([0.0, 0.0, -9.0], 2.0)]), camera().with_lens(Lens::Equirect));
    let (across, (sin, cos)) = (4.0 + 0.25 * (2.0 * PI).powi(2), 20f64.to_radians().sin_cos());
    let depth = (9.0 * cos / 4.0) / (sin * sin / across + cos * cos / 4.0);
    let alpha = 0.8 * f64::exp(-0.5 * (20.25 - depth * 9.0 * cos / 4.0));
    for (view, expected) in [(View::Alpha, alpha), (View::Depth, depth)] {
        let values = values(&scene, &camera, &by_ray(0.25), view);
        assert_near(&[values[CENTER - 4], values[CENTER], values[CENTER + 4]], &[expected, 0.0, expected]);
    }
}

#[test]
fn a_point_is_as_wide_as_the_filter_even_far_away() {
    let point = Splat::new(DVec3::Z * 1e4, Vec3::ZERO, Quat::from_scaled_axis(Vec3::ONE), 0.8, Vec3::ONE);
    assert_near(&[values(&scene(&[point]), &camera(), &by_ray(1.0), View::Alpha)[CENTER + 1]], &[0.8 * f64::exp(-0.5)]);
}

#[test]
fn a_splat_that_contains_the_camera_is_dropped_by_the_ray_footprint() {
    // √(2·ln(0.8·255)) = 3.2613
    let alpha = |z| values(&scene(&[ball([0.0, 0.0, z], 1.0)]), &camera(), &by_ray(0.0), View::Alpha)[CENTER];
    assert_near(&[alpha(3.26), alpha(3.27)], &[0.0, 0.8]);
}

#[test]
fn the_sort_key_orders_but_does_not_drop() {
    // The second has the lesser z and the greater distance.
    let scene = scene(&[ball([0.0, 0.0, 4.0], 1.0), ball([2.0, 0.0, 3.9], 1.0)]);
    let last = |key, near| {
        values(
            &scene,
            &camera(),
            &Options { sort_key: Some(key), near: Some(near), ..Options::default() },
            View::LastSplat,
        )[CENTER]
    };
    assert_eq!([last(SortKey::Z, 1.0), last(SortKey::Distance, 1.0), last(SortKey::Distance, 3.95)], [0.0, 1.0, 0.0]);
}

#[test]
fn rotating_the_camera_changes_a_rays_colour_in_global_order_but_not_in_exact() {
    let scene = scene(&[ball([-1.0, 0.0, 4.0], 1.0), Splat { color: Vec3::Z, ..ball([1.0, 0.0, 4.2], 1.0) }]);
    // This rotation brings the z axis to the pixel two to the right, and gives the blue splat the lesser z.
    let rotated = Camera { world_from_camera: DMat3::from_rotation_y(-f64::atan(2.0 / 4.5)), ..camera() };
    let change = |order| {
        let color = |camera, at: usize| render(&scene, camera, &Options { order, ..by_ray(0.0) }).unwrap().color[at];
        Vec3::from(color(&camera(), CENTER)).distance(color(&rotated, CENTER + 2).into())
    };
    // Swapping two hits of one alpha moves alpha² from red to blue.
    let swap = 2f64.sqrt() * (0.8 * f64::exp(-0.5)).powi(2);
    assert_near(&[change(Order::Exact).into(), change(Order::Global).into()], &[0.0, swap]);
}

#[test]
fn the_surface_is_where_the_ray_meets_a_tilted_disc() {
    // The disc lies in the plane z = 4 + x.
    let disc = Splat::new(DVec3::Z * 4.0, Vec3::new(2.0, 0.3, 0.0), Quat::from_rotation_y(-FRAC_PI_4), 0.9, Vec3::ONE);
    let (scene, options) = (scene(&[disc]), Options { filter: Some(0.0), ..Options::default() });
    for camera in every_lens(45) {
        let point = surface_point(&scene, &camera, &options, [23, 22]).unwrap();
        assert_near(&[point.z - point.x], &[4.0]);
        assert_near(&camera.project(point).unwrap().to_array(), &[23.5, 22.5]);
        assert_eq!(surface_point(&scene, &camera, &options, [0, 0]), None);
    }
}

#[test]
fn bounding_cones_cull_no_hit() {
    assert_bounds_cull_no_hit::<RayGaussian>(&cloud());
    assert_bounds_cull_no_hit::<FlatGaussian>(&cloud());
}

#[test]
fn a_2d_gaussian_is_hit_in_its_plane_unless_the_filter_is_wider() {
    let at = |size: f32, view| {
        // It lies in the plane z = 4 + x, which the ray (2/9, 0, 1) meets at z = 36/7, and so 8√2/7 along its axis.
        let scale = Vec3::new(size, size, 0.0);
        let mut scene = scene(&[Splat::new(DVec3::Z * 4.0, scale, Quat::from_rotation_y(-FRAC_PI_4), 0.9, Vec3::ONE)]);
        scene.flat = true;
        values(&scene, &camera(), &Options { filter: Some(0.5), ..Options::default() }, view)[CENTER + 1]
    };
    assert_near(&[at(2.0, View::Alpha), at(2.0, View::Depth)], &[0.9 * f64::exp(-16.0 / 49.0), 36.0 / 7.0]);
    assert_near(&[at(0.1, View::Alpha), at(0.1, View::Depth)], &[0.9 * f64::exp(-1.0), 4.0]);
}

#[test]
fn the_median_depth_is_where_half_of_the_light_is_gone_and_normals_face_the_camera() {
    let wall = |z: f64| Splat::new(DVec3::Z * z, Vec3::new(1e4, 1e4, 0.0), Quat::IDENTITY, 0.25, Vec3::ONE);
    // The light that reaches each is 1, 0.75, 0.56 and 0.42.
    let scene = scene(&[1.0, 2.0, 3.0, 4.0].map(wall));
    assert_near(&[values(&scene, &camera(), &Options::default(), View::MedianDepth)[CENTER]], &[3.0]);
    let normals = values(&scene, &camera(), &Options::default(), View::Normal);
    assert_near(&normals[3 * CENTER..][..3], &[0.0, 0.0, 0.75f64.powi(4) - 1.0]);
}
