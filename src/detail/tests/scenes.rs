//! Scenes to build levels from, and what the tests ask of those.

use std::path::{Path, PathBuf};

use glam::{DVec3, Quat, Vec3};

use crate::detail::{Cut, Levels, Limits, Opened, Opening, Selection};
use crate::io::Progress;
use crate::{Camera, Options, Result, Scene, Splat};

/// An opaque square of `side`² small discs, two units wide, that faces the origin from z. Its colour changes smoothly.
pub(crate) fn wall(side: u32, z: f64) -> impl Iterator<Item = Splat> {
    let mut random = fastrand::Rng::with_seed(side.into());
    (0..side * side).map(move |index| {
        let [x, y] =
            [index % side, index / side].map(|at| 2.0 * (f64::from(at) + random.f64()) / f64::from(side) - 1.0);
        let color = 0.5 + 0.4 * DVec3::new(5.0 * x, 7.0 * y, 3.0 * (x + y)).map(f64::sin).as_vec3();
        Splat::new(DVec3::new(x, y, z), Vec3::new(2.0, 2.0, 0.1) / side as f32, Quat::IDENTITY, 0.8, color)
    })
}

pub(crate) fn scene_of(splats: impl IntoIterator<Item = Splat>) -> Scene {
    let mut scene = Scene::new(1).unwrap();
    splats.into_iter().for_each(|splat| scene.push(splat, &[0.05, 0.0, -0.05]));
    scene
}

pub(crate) fn levels_of(scene: &Scene) -> Levels {
    Levels::build(scene, &Progress::default()).unwrap()
}

pub(crate) fn looking(eye: [f64; 3], target: [f64; 3]) -> Camera {
    Camera::look_at(eye.into(), target.into(), DVec3::NEG_Y, 60.0, [96, 96]).unwrap()
}

pub(crate) fn cut(levels: &Levels, camera: &Camera, budget: u64, previous: Option<&Cut>) -> Cut {
    let options = &Options::default().resolve(camera, levels.properties).unwrap();
    Selection { levels, camera, options, budget, previous, spare: previous.map_or(0, |_| budget / 2) }
        .run(&mut |_| true)
        .unwrap()
}

/// The splats of these nodes.
pub(crate) fn unpacked(levels: &Levels, nodes: &[u32]) -> Scene {
    let mut scene = Scene::new(levels.packing.sh_degree).unwrap();
    for page in nodes.iter().flat_map(|&id| levels.node(id).pages()) {
        Levels::unpack(&levels.read(page).unwrap(), levels.extent.center, &mut scene);
    }
    scene
}

/// Writes the splats as the trainers do, without their higher harmonics.
pub(crate) fn write_ply(path: &Path, splats: impl Iterator<Item = Splat>) -> PathBuf {
    let row = |Splat { position, scale, rotation: [x, y, z, w], opacity, color, .. }: Splat| {
        let (dc, logit) = ((color - 0.5) / 0.282_094_8, (opacity / (1.0 - opacity)).ln());
        [&position.as_vec3().to_array()[..], &dc.to_array(), &[logit], &scale.map(f32::ln).to_array(), &[w, x, y, z]]
            .concat()
    };
    let body = Vec::from_iter(splats.flat_map(row).flat_map(f32::to_le_bytes));
    let names = "x y z f_dc_0 f_dc_1 f_dc_2 opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3".split(' ');
    let properties: String = names.map(|name| format!("property float {name}\n")).collect();
    let header =
        format!("ply\nformat binary_little_endian 1.0\nelement vertex {}\n{properties}end_header\n", body.len() / 56);
    std::fs::write(path, [header.into_bytes(), body].concat()).unwrap();
    path.into()
}

/// They hold 3,640 splats of degree 0, and keep levels in `cache` below this folder.
pub(crate) fn small_limits(folder: &Path) -> Limits {
    Limits { host_memory: 1 << 20, cache_folder: folder.join("cache"), ..Limits::default() }
}

pub(crate) fn open(path: &Path, limits: &Limits) -> Result<Opened> {
    let (options, progress) = (&Default::default(), &Progress::default());
    Opening { options, limits, wants_levels: true, on_preview: None, progress }.open(path)
}
