//! Draws small pictures of every primitive in every order, and compares them with the CPU renderer's.

use fastrand::Rng;
use glam::{DVec3, Quat, Vec3};

use crate::{
    Camera, Difference, Gpu, GpuScene, Lens, Options, Order, Renderer, Result, Scene, Splat, Triangle, reference,
};

const SIZE: [u32; 2] = [96, 64];
const COUNT: u32 = 300;
const ORDERS: [Order; 3] = [Order::Global, Order::Queue(4), Order::Exact];

/// One picture of the self-test.
pub(crate) struct SelfTest {
    pub(crate) primitive: &'static str,
    pub(crate) order: Order,
    pub(crate) outcome: Result<Difference>,
}

impl SelfTest {
    /// Rounding alone stays well above this, and another order well below.
    pub(crate) const MIN_PSNR: f64 = 50.0;

    /// The pictures are drawn lazily.
    pub(crate) fn run(gpu: &Gpu) -> Result<impl ExactSizeIterator<Item = Self>> {
        let (subjects, mut renderer) = (subjects()?, Renderer::new(gpu));
        Ok((0..subjects.len() * ORDERS.len()).map(move |number| {
            let ((primitive, scene, camera), order) = (&subjects[number / ORDERS.len()], ORDERS[number % ORDERS.len()]);
            let options = Options { order, ..Options::default() };
            let drawn = GpuScene::upload(gpu, scene).and_then(|scene| renderer.render(&scene, camera, &options));
            let outcome =
                drawn.and_then(|drawn| Difference::between(&drawn, &reference::render(scene, camera, &options)?));
            Self { primitive, order, outcome }
        }))
    }

    pub(crate) fn passed(&self) -> bool {
        self.outcome.as_ref().is_ok_and(|difference| difference.psnr.is_none_or(|psnr| psnr >= Self::MIN_PSNR))
    }
}

/// Scenes whose shapes cut through each other, so that the orders differ.
fn subjects() -> Result<[(&'static str, Scene, Camera); 4]> {
    let mut random = Rng::with_seed(1);
    let mut signed = || 2.0 * Vec3::from_array([(); 3].map(|()| random.f32())) - 1.0;
    let (mut solid, mut flat, mut triangles) = (Scene::new(0)?, Scene::new(0)?, Vec::new());
    (flat.flat, flat.filter) = (true, Scene::FLAT_FILTER);
    for index in 0..COUNT {
        let (center, color) = (signed() * Vec3::new(2.0, 1.4, 0.4) + 3.0 * Vec3::Z, 0.5 + 0.5 * signed());
        let rotation = Quat::from_rotation_arc(Vec3::Z, (signed() + 1.5 * Vec3::Z).normalize());
        for (scene, thickness) in [(&mut solid, 0.02), (&mut flat, 0.0)] {
            scene.push(Splat::new(center.as_dvec3(), Vec3::new(0.35, 0.2, thickness), rotation, 0.4, color), &[]);
        }
        let corners = [(); 3].map(|()| (center + 0.8 * signed()).as_dvec3());
        triangles.push(Triangle::new(corners, [color.extend(0.4).into(); 3], index));
    }
    let pinhole = Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::NEG_Y, 60.0, SIZE)?;
    Ok([
        ("3D Gaussians", solid.clone(), pinhole.clone()),
        ("3D Gaussians, fisheye", solid, pinhole.with_lens(Lens::Fisheye)),
        ("2D Gaussians", flat, pinhole.clone()),
        ("triangles", Scene::mesh(triangles), pinhole),
    ])
}

#[test]
fn a_picture_in_another_order_fails() {
    for (primitive, scene, camera) in subjects().unwrap() {
        let pictures =
            ORDERS.map(|order| reference::render(&scene, &camera, &Options { order, ..Options::default() }).unwrap());
        for (index, order) in ORDERS.into_iter().enumerate() {
            let outcome = Difference::between(&pictures[index], &pictures[(index + 1) % ORDERS.len()]);
            assert!(!SelfTest { primitive, order, outcome }.passed(), "{primitive} in {order}");
        }
    }
}
