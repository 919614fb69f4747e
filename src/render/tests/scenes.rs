//! Scenes that are hard to draw, in front of a camera at the origin that looks along +z.

use fastrand::Rng;
use glam::{DVec3, Quat, Vec3};

use crate::page::as_stored;
use crate::{Camera, Distortion, Lens, Scene, Splat, Triangle};

pub(in crate::render) fn camera(size: [u32; 2]) -> Camera {
    Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::NEG_Y, 60.0, size).unwrap()
}

pub(super) fn scene_of(splats: impl IntoIterator<Item = Splat>) -> Scene {
    let mut scene = Scene::new(0).unwrap();
    splats.into_iter().for_each(|splat| scene.push(splat, &[]));
    assert_eq!(scene.dropped(), 0);
    scene
}

fn unit(random: &mut Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32())
}

fn signed(random: &mut Rng) -> Vec3 {
    2.0 * unit(random) - 1.0
}

/// Blobs, discs and needles that cross one another, some beside the view and some behind the camera.
pub(super) fn jumble(len: usize, sh_degree: u32) -> Scene {
    let random = &mut Rng::with_seed(len as u64);
    let mut scene = Scene::new(sh_degree).unwrap();
    for index in 0..len {
        let position = signed(random) * Vec3::new(3.0, 2.0, 1.0) + Vec3::Z * if index % 20 == 7 { -3.0 } else { 3.0 };
        let shape = [Vec3::ONE, Vec3::new(2.0, 2.0, 0.0), Vec3::new(4.0, 0.01, 0.01)][index % 3];
        let scale = shape * (0.02 + 0.25 * unit(random));
        let rotation = Quat::from_vec4(signed(random).extend(random.f32()));
        let opacity = if index % 16 == 0 { 1.0 } else { random.f32().powi(2) };
        let sh: Vec<f32> = (0..scene.sh_len()).map(|_| 0.4 * (random.f32() - 0.5)).collect();
        scene.push(Splat::new(position.as_dvec3(), scale, rotation, opacity, unit(random)), &sh);
    }
    scene
}

/// Faint discs that all cover the view. The nearer a disc's centre, the farther it is where the camera sees it.
pub(super) fn reversed_layers(len: u32) -> Scene {
    scene_of((0..len).map(|index| {
        let fraction = index as f32 / len as f32;
        let (center, on_axis) = (Vec3::new(10.0, 0.0, 4.0 + fraction), Vec3::Z * (8.0 - fraction));
        let rotation = Quat::from_rotation_arc(Vec3::X, (center - on_axis).normalize());
        // Stripes along the depth, so that a layer out of order changes the colour.
        let color = Vec3::new(fraction, 1.0 - fraction, (index / 40 % 2) as f32);
        Splat::new(center.as_dvec3(), Vec3::new(100.0, 100.0, 0.0), rotation, 0.002, color)
    }))
}

/// Faint, wide discs that cross at all angles before the camera, so that a disc's nearest point says little of where
/// a pixel meets it.
pub(super) fn crossing_discs(len: u32) -> Scene {
    let random = &mut Rng::with_seed(8);
    scene_of((0..len).map(|_| {
        let position = signed(random) * Vec3::new(0.2, 0.2, 0.5) + Vec3::Z * 4.0;
        let rotation = Quat::from_rotation_arc(Vec3::Z, (signed(random) + 1.5 * Vec3::Z).normalize());
        as_stored(Splat::new(position.as_dvec3(), Vec3::new(0.5, 0.5, 0.0), rotation, 0.01, unit(random)))
    }))
}

/// Discs that cross within a hundredth of a unit, in a few bundles one behind the other.
pub(super) fn bundles(len: u32) -> Scene {
    let random = &mut Rng::with_seed(9);
    scene_of((0..len).map(|index| {
        let position = Vec3::Z * (4.0 + 0.1 * (index % 3) as f32 + 0.01 * random.f32());
        let rotation = Quat::from_rotation_arc(Vec3::Z, (0.003 * signed(random) + Vec3::Z).normalize());
        as_stored(Splat::new(position.as_dvec3(), Vec3::new(2.0, 2.0, 0.0), rotation, 0.04, unit(random)))
    }))
}

/// Discs of different sizes in one plane that faces the camera, so that every hit has the same depth.
pub(super) fn coplanar(len: u32) -> Scene {
    let random = &mut Rng::with_seed(3);
    scene_of((0..len).map(|_| {
        let (position, scale) = (signed(random).with_z(4.0), (0.5 + unit(random)).with_z(0.0));
        Splat::new(position.as_dvec3(), scale, Quat::IDENTITY, 0.02 + 0.1 * random.f32(), unit(random))
    }))
}

/// Parallel discs in shuffled order, whose depths differ only in their last bits.
pub(super) fn nearly_coplanar(len: u32) -> Scene {
    let random = &mut Rng::with_seed(4);
    let mut steps: Vec<u32> = (0..len).collect();
    random.shuffle(&mut steps);
    scene_of(steps.into_iter().map(|step| {
        let position = DVec3::Z * (3.0 + f64::from(step) * 2e-6);
        Splat::new(position, Vec3::new(3.0, 3.0, 0.0), Quat::IDENTITY, 0.1, unit(random))
    }))
}

/// Needles that point past the camera, so that at many pixels the peak of their density swings back towards it.
pub(super) fn passing_needles(len: u32) -> Scene {
    let random = &mut Rng::with_seed(5);
    scene_of((0..len).map(|_| {
        let position = signed(random) * 0.1 + Vec3::Z * 0.2;
        let rotation = Quat::from_rotation_arc(Vec3::Z, (0.3 * signed(random) + Vec3::Z).normalize());
        Splat::new(position.as_dvec3(), Vec3::new(0.02, 0.002, 1.0), rotation, 0.3, unit(random))
    }))
}

/// A camera for each kind of lens. The fisheyes see behind themselves, and one distortion folds within the image.
pub(super) fn every_lens() -> [Camera; 5] {
    let pinhole = Camera { principal_point: [41.0, 22.5].into(), ..camera([75, 53]).with_fov(80.0).unwrap() };
    let fisheye = pinhole.with_lens(Lens::Fisheye).with_fov(290.0).unwrap();
    let barrel = Distortion {
        radial: [-0.2, 0.02, -0.001, 0.0],
        tangential: [0.01, -0.02],
        thin_prism: [0.01, 0.005],
        ..Distortion::default()
    };
    let mild = Distortion {
        radial: [0.02, -0.002, 0.0, 1e-5],
        tangential: [0.003, 0.002],
        thin_prism: [0.0; 2],
        ..Distortion::default()
    };
    [
        Camera { distortion: barrel, ..pinhole.clone() },
        Camera { distortion: mild, ..fisheye.clone() },
        camera([110, 55]).with_lens(Lens::Equirect),
        fisheye,
        pinhole,
    ]
}

/// Its plane cuts through the scenes here.
pub(super) fn orthographic() -> Camera {
    let [.., pinhole] = every_lens();
    Camera { focal: [13.0, 11.0].into(), ..pinhole.with_lens(Lens::Orthographic) }
}

/// Splats on all sides of the camera, over both poles and the seam, and long ones that reach past it.
///
/// Their shapes are ones that the GPU stores exactly. Many are seen edge on, where depth is sensitive to rotation.
pub(super) fn surroundings(len: usize) -> Scene {
    let random = &mut Rng::with_seed(6);
    let special = [Vec3::Y, Vec3::NEG_Y, Vec3::NEG_Z, Vec3::Z, Vec3::X];
    let splats = jumble(len, 0)
        .splats()
        .iter()
        .enumerate()
        .map(|(index, &splat)| {
            let direction = special.get(index).copied().unwrap_or_else(|| signed(random).normalize());
            let scale = splat.scale * if index % 31 == 8 { 6.0 } else { 0.7 };
            as_stored(Splat { position: (direction * (1.5 + random.f32())).as_dvec3(), scale, ..splat })
        })
        .collect::<Vec<_>>();
    scene_of(splats)
}

/// The same splats as 2D Gaussians.
pub(super) fn flattened(scene: &Scene) -> Scene {
    let mut flat = scene_of(scene.splats().iter().map(|&it| as_stored(Splat { scale: it.scale.with_z(0.0), ..it })));
    (flat.flat, flat.filter) = (true, Scene::FLAT_FILTER);
    flat
}

/// Translucent triangles that cross one another on all sides of the camera. Some cross the near distance.
pub(super) fn shards(len: u32) -> Scene {
    let random = &mut Rng::with_seed(7);
    Scene::mesh((0..len).map(|index| {
        let (center, size) = (2.0 * signed(random).normalize(), if index % 16 == 0 { 4.0 } else { 0.9 });
        let positions = [(); 3].map(|()| (center + size * signed(random)).as_dvec3());
        let colors = [(); 3].map(|()| [(); 4].map(|()| f32::from(random.u8(..160)) / 255.0));
        Triangle::new(positions, colors, index / 2)
    }))
}
