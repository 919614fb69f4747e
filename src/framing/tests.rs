use fastrand::Rng;
use glam::{DMat3, DVec3, Quat, Vec3};

use super::{ViewSet, find_up, first_view};
use crate::{Camera, Lens, Scene, Splat};

/// A scene under construction, with +Y up.
struct Builder(Scene, Rng);

impl Builder {
    fn new() -> Self {
        Self(Scene::new(0).unwrap(), Rng::with_seed(1))
    }

    /// Adds `count` splats of one size, each at `position_of` of a random point within ±1.
    fn with(mut self, count: usize, size: f32, position_of: impl Fn(DVec3) -> DVec3) -> Self {
        for _ in 0..count {
            let position = position_of(DVec3::from([(); 3].map(|()| 2.0 * self.1.f64() - 1.0)));
            self.0.push(Splat::new(position, Vec3::splat(size), Quat::IDENTITY, 0.8, Vec3::new(0.5, 0.6, 0.9)), &[]);
        }
        self
    }

    fn rotated(mut self, rotation: DMat3) -> Scene {
        self.0.rotate(rotation);
        self.0
    }
}

/// A dense body from y = 0 to 1, with a thin neck up to 2.
fn figure() -> Builder {
    let body = Builder::new().with(5000, 0.01, |at| at.normalize() * 0.5 + DVec3::Y * 0.5);
    body.with(500, 0.01, |at| at * DVec3::new(0.02, 0.5, 0.02) + DVec3::Y * 1.5)
}

fn on_ground() -> Builder {
    figure().with(3000, 0.02, |at| at * DVec3::new(1.0, 0.005, 1.0))
}

/// Walls within ±4, ±1.5 and ±3, with their smaller splats on the inside, and a table on the floor.
fn room() -> Builder {
    let wall = |at: DVec3| at / at.abs().max_element() * DVec3::new(4.0, 1.5, 3.0);
    let walls = Builder::new().with(12_000, 0.03, wall).with(6000, 0.1, |at| 1.03 * wall(at));
    walls.with(800, 0.02, |at| at * DVec3::new(0.8, 0.3, 0.5) - DVec3::Y * 1.1)
}

fn view_of(scene: &Scene, up: DVec3, size: [u32; 2]) -> Camera {
    first_view(scene, up, Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::Y, 60.0, size).unwrap()).unwrap()
}

/// The fraction of the picture's width or height that the first `count` splats span. All must be in the picture.
fn fill(scene: &Scene, count: usize, camera: &Camera) -> f64 {
    let project = camera.projector();
    let pixels = scene.splats()[..count].iter().map(|splat| project(splat.position).unwrap() / camera.size());
    let [low, high] = pixels.map(|at| [at; 2]).reduce(|[low, high], [at, _]| [low.min(at), high.max(at)]).unwrap();
    assert!(low.min_element() > 0.0 && high.max_element() < 1.0, "{low} to {high}");
    (high - low).max_element()
}

#[test]
fn an_object_fills_the_view_despite_outliers_or_sky() {
    let outliers = figure().with(20, 0.05, |at| 6.0 * at);
    let sky = figure().with(20_000, 5.0, |at| 300.0 * at.normalize());
    let dome = figure().with(20_000, 5.0, |at| 300.0 * at.with_y(at.y.abs()).normalize());
    for (case, Builder(scene, _)) in [figure(), outliers, sky, dome].iter().enumerate() {
        for size in [[160, 90], [30, 160]] {
            let camera = view_of(scene, DVec3::Y, size);
            assert!(fill(scene, 5500, &camera) > 0.75 && camera.up().y > 0.9, "{case}, {size:?}");
        }
    }
}

#[test]
fn a_wide_lens_also_frames_the_object() {
    let (scene, pinhole) = (figure().0, view_of(&figure().0, DVec3::Y, [160, 90]));
    for lens in [pinhole.with_lens(Lens::Fisheye).with_fov(200.0).unwrap(), pinhole.with_lens(Lens::Equirect)] {
        assert!(fill(&scene, 5500, &first_view(&scene, DVec3::Y, lens).unwrap()) > 0.25);
    }
}

#[test]
fn a_room_is_seen_from_inside_and_a_hollow_object_from_outside() {
    let eye = view_of(&room().0, DVec3::Y, [160, 90]).position;
    assert!(eye.abs().cmplt(DVec3::new(3.9, 1.45, 2.9)).all() && eye.length() > 1.5, "{eye}");
    let hollow = Builder::new().with(6000, 0.01, DVec3::normalize).with(3000, 0.05, |at| 0.95 * at.normalize()).0;
    assert!(fill(&hollow, 9000, &view_of(&hollow, DVec3::Y, [160, 90])) > 0.75);
}

#[test]
fn up_is_found_from_the_ground_or_floor_in_common_orientations() {
    let quarter = std::f64::consts::FRAC_PI_2;
    let rotations = [0.0, quarter, 2.0 * quarter, 2.0 * quarter - 0.5].map(DMat3::from_rotation_x);
    for rotation in rotations.into_iter().chain([DMat3::from_rotation_z(quarter)]) {
        for (scene, by) in [(on_ground().rotated(rotation), "ground"), (room().rotated(rotation), "floor")] {
            let (up, reason) = find_up(&scene, DVec3::NEG_Y).unwrap_or_else(|| panic!("{by}, {rotation}"));
            assert!(up.dot(rotation.y_axis) > 0.999 && reason.ends_with(by), "{by}, {rotation}: {up} from {reason}");
        }
    }
}

#[test]
fn up_is_found_from_the_sky_when_there_is_no_ground() {
    let scene = figure().with(1000, 10.0, |at| 300.0 * at.with_y(at.y.abs()).normalize()).0;
    assert_eq!(find_up(&scene, DVec3::NEG_Y), Some((DVec3::Y, "the scene's sky")));
}

#[test]
fn surfaces_that_only_resemble_ground_keep_the_conventional_up() {
    let slab = |at: DVec3| at * DVec3::new(1.0, 0.005, 1.0);
    let top =
        Builder::new().with(4000, 0.01, |at| slab(at) + DVec3::Y).with(2000, 0.03, |at| slab(at) + DVec3::Y * 0.98);
    let table = top.with(1000, 0.01, |at| at * DVec3::new(0.1, 0.5, 0.1) + DVec3::Y * 0.5);
    let wall = Builder::new().with(5000, 0.01, |at| at * DVec3::new(0.005, 1.0, 1.0));
    let relief = wall.with(1000, 0.01, |at| at * DVec3::new(0.1, 0.3, 0.3) + DVec3::X * 0.1);
    for (case, Builder(scene, _)) in [figure(), table, relief, Builder::new()].iter().enumerate() {
        assert_eq!(find_up(scene, DVec3::Y), None, "{case}");
    }
}

#[test]
fn damage_is_measured_between_the_cameras_that_pruning_uses() {
    let looking = |eye, target| Camera::look_at(eye, target, DVec3::Y, 60.0, [64, 48]).unwrap();
    let on_orbit = |degrees: f64| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        looking(DVec3::new(3.0 * cos, 1.0, 3.0 * sin), DVec3::ZERO)
    };
    let on_rail = |x: f64| looking(DVec3::X * x, DVec3::new(x, 0.0, 1.0));
    let cases = [
        (Vec::from([0.0, 100.0, 170.0].map(on_orbit)), Vec::from([40.0, 128.0, 142.0].map(on_orbit))),
        (Vec::from([0.0, 0.0, 5.0].map(on_rail)), Vec::from([2.0, 2.0, 3.0].map(on_rail))),
        (vec![on_rail(1.0)], vec![on_rail(1.0)]),
    ];
    let scene = figure().0;
    for (dataset, expected) in cases {
        assert_eq!(ViewSet::PRUNING.cameras(&dataset, &scene, DVec3::Y).unwrap(), dataset);
        let views = ViewSet::MEASURING.cameras(&dataset, &scene, DVec3::Y).unwrap();
        assert_eq!(views.len(), expected.len());
        for (view, expected) in views.iter().zip(&expected) {
            assert!(view.position.abs_diff_eq(expected.position, 1e-9), "{view:?}");
            assert!(view.world_from_camera.abs_diff_eq(expected.world_from_camera, 1e-9), "{view:?}");
        }
    }
}

#[test]
fn made_up_views_measure_from_elsewhere_than_they_prune() {
    let scene = figure().0;
    let [pruning, measuring] =
        [ViewSet::PRUNING, ViewSet::MEASURING].map(|set| set.cameras(&[], &scene, DVec3::Y).unwrap());
    let angles = measuring.iter().flat_map(|a| pruning.iter().map(|b| a.forward().angle_between(b.forward())));
    let least = angles.fold(f64::MAX, f64::min).to_degrees();
    assert!(least > 5.0, "{least}");
}
