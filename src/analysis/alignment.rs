//! Brings two files of one scene into one frame, and says how else they differ.
//!
//! Formats and converters disagree on which axis points where, and few files say. So each axis-aligned rotation
//! is tried, and judged by how near it brings splats to others of their colour.

use glam::{DMat3, DQuat, DVec3, Vec3A};
use rayon::prelude::*;

use crate::scene::SceneProperties;
use crate::{Extent, Options, Scene};

/// Sample sizes for the nearest-neighbour search: targets from the first scene, probes from the second.
const TARGETS: usize = 1 << 14;
const PROBES: usize = 128;
/// Fewer splats could match some rotation by chance.
const MIN_SPLATS: usize = 32;
/// Distances are in radii of the subject. A colour channel's whole range counts as this much.
const COLOR_WEIGHT: f32 = 0.25;
/// An outlier's distance is clamped to this. A difference below `ROUNDING` is ignored.
const MAX_DISTANCE: f32 = 0.5;
const ROUNDING: f32 = 0.001;
/// One fit is clearly better than another if its distance is under this fraction of the other's.
const CLEARLY_BETTER: f32 = 0.7;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Alignment {
    /// Takes the second scene into the frame of the first.
    rotation: DMat3,
    /// The distance between the subjects, and the second's size over the first's, where they are not the same.
    shift: Option<f64>,
    scale: Option<f64>,
    properties: [SceneProperties; 2],
}

#[derive(Clone, Copy)]
struct Point {
    position: Vec3A,
    color: Vec3A,
}

/// A rotation, and the mean distance after it.
type Fit = (DMat3, f32);

impl Alignment {
    /// Rotates `second` into the frame of `first`.
    pub(crate) fn apply(first: &Scene, second: &mut Scene) -> Self {
        let alignment = Self::between(first, second);
        if alignment.rotates() {
            second.rotate(alignment.rotation);
        }
        alignment
    }

    pub(crate) fn between(first: &Scene, second: &Scene) -> Self {
        let properties = [first.properties(), second.properties()];
        let mut alignment = Self { rotation: DMat3::IDENTITY, shift: None, scale: None, properties };
        if first.len().min(second.len()) == 0 {
            return alignment;
        }
        let (own, others) = (first.extent(), second.extent());
        let targets: Vec<_> = first.sample(TARGETS).map(|index| Point::of(first, index, |at| own.within(at))).collect();
        // Where both files keep one order, each probe's match is then among the targets.
        let stride = second.sample(TARGETS).count().div_ceil(PROBES);
        let distance = |moved: &(dyn Fn(DVec3) -> DVec3 + Sync)| {
            let probes = second.sample(TARGETS).step_by(stride).map(|index| Point::of(second, index, moved));
            mean(probes.map(|probe| probe.distance_to(&targets)))
        };
        let best = |distance: &(dyn Fn(DMat3) -> f32 + Sync)| -> Fit {
            let rotations =
                if first.len().min(second.len()) < MIN_SPLATS { vec![DMat3::IDENTITY] } else { axis_rotations() };
            let fits: Vec<Fit> = rotations.into_par_iter().map(|rotation| (rotation, distance(rotation))).collect();
            let best = fits.iter().copied().fold(fits[0], |best, fit| if fit.1 < best.1 { fit } else { best });
            if is_clearly_better(best, fits[0]) { best } else { fits[0] }
        };
        let unshifted = best(&|rotation| distance(&|at| own.within(rotation * at)));
        let centered = best(&|rotation| distance(&|at| rotation * others.within(at)));

        let is_moved = is_clearly_better(centered, unshifted);
        let (rotation, left) = if is_moved { centered } else { unshifted };
        let is_same_scene = left <= 2.0 * spacing(&targets) + ROUNDING;
        if is_same_scene {
            alignment.rotation = rotation;
        }
        // A pruned or coarser copy has a different bounding sphere, so that alone proves little.
        let threshold = match (is_same_scene, is_moved) {
            (true, true) => f64::from(ROUNDING),
            (true, false) => f64::INFINITY,
            (false, _) => 0.1,
        };
        let (shift, scale) = ((alignment.rotation * others.center).distance(own.center), others.radius / own.radius);
        alignment.shift = (shift > threshold * own.radius).then_some(shift);
        alignment.scale = (scale.ln().abs() > threshold).then_some(scale);
        alignment
    }

    pub(crate) fn rotates(&self) -> bool {
        self.rotation != DMat3::IDENTITY
    }

    /// Combines this with the rotation that `earlier` already applied to the second scene.
    pub(crate) fn after(self, earlier: &Self) -> Self {
        Self { rotation: self.rotation * earlier.rotation, ..self }
    }

    pub(crate) fn rotation_rows(&self) -> Option<[[i32; 3]; 3]> {
        self.rotates().then(|| self.rotation.transpose().to_cols_array_2d().map(|row| row.map(|entry| entry as i32)))
    }

    pub(crate) fn describe_rotation(&self) -> Option<String> {
        let (axis, angle) = DQuat::from_mat3(&self.rotation).to_axis_angle();
        let (degrees, axis) = (angle.to_degrees().round(), (axis / axis.abs().max_element()).round().as_ivec3());
        let axis = match axis.abs().max_position() {
            along if axis.length_squared() == 1 && (axis[along] > 0 || degrees == 180.0) => "XYZ"[along..=along].into(),
            _ => format!("{},{},{}", axis.x, axis.y, axis.z),
        };
        self.rotates().then(|| format!("the second scene, by {degrees}° about {axis}, to match the first"))
    }

    /// What sets the pictures apart besides the splats themselves, unless `options` make it the same for both.
    pub(crate) fn differences(&self, options: &Options) -> Vec<String> {
        let [first, second] = self.properties;
        let which = if first.antialiased { "first" } else { "second" };
        let differences = [
            self.shift.map(|shift| format!("the scenes lie {} apart", three_digits(shift))),
            self.scale.map(|scale| format!("the second scene is {} times the size of the first", three_digits(scale))),
            (first.flat != second.flat).then(|| "only one scene is of 2D Gaussians".into()),
            (options.background_for(first) != options.background_for(second))
                .then(|| format!("the backgrounds are {:?} and {:?}", first.background, second.background)),
            (options.antialiased.is_none() && first.antialiased != second.antialiased)
                .then(|| format!("only the {which} scene is antialiased")),
            (options.filter.is_none() && first.filter != second.filter)
                .then(|| format!("the filters are {} and {} px²", first.filter, second.filter)),
            (options.sort_key.is_none() && first.sort_key != second.sort_key)
                .then(|| format!("the scenes are sorted by {} and by {}", first.sort_key, second.sort_key)),
        ];
        differences.into_iter().flatten().collect()
    }
}

impl Extent {
    /// A point relative to this sphere.
    fn within(self, point: DVec3) -> DVec3 {
        (point - self.center) / self.radius
    }
}

impl Point {
    fn of(scene: &Scene, index: usize, moved: impl Fn(DVec3) -> DVec3) -> Self {
        let color = match scene.triangles().get(index) {
            Some(triangle) => Vec3A::from_slice(&triangle.colors[0]),
            None => scene.splats()[index].color.into(),
        };
        let color = COLOR_WEIGHT * color.clamp(Vec3A::ZERO, Vec3A::ONE);
        Self { position: moved(scene.bounding_sphere(index).0).as_vec3().into(), color }
    }

    fn distance_to(self, others: &[Self]) -> f32 {
        let squared = |it: &Self| it.position.distance_squared(self.position) + it.color.distance_squared(self.color);
        others.iter().map(squared).fold(MAX_DISTANCE * MAX_DISTANCE, f32::min).sqrt()
    }
}

fn is_clearly_better(fit: Fit, other: Fit) -> bool {
    fit.1 + ROUNDING < CLEARLY_BETTER * other.1
}

/// The mean nearest-neighbour distance: the best fit that another sample of the scene can reach.
fn spacing(points: &[Point]) -> f32 {
    let nearest = |at: usize| points[at].distance_to(&points[..at]).min(points[at].distance_to(&points[at + 1..]));
    mean((0..points.len()).step_by(points.len().div_ceil(PROBES)).map(nearest)).min(MAX_DISTANCE / 4.0)
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The 24 rotations that take axes to axes, the identity first.
fn axis_rotations() -> Vec<DMat3> {
    let axes = || DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let pairs = axes().flat_map(|x| axes().map(move |y| (x, y))).filter(|(x, y)| x.dot(*y) == 0.0);
    pairs.map(|(x, y)| DMat3::from_cols(x, y, x.cross(y))).collect()
}

fn three_digits(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use glam::DAffine3;

    use super::*;
    use crate::scene::Transform;
    use crate::{Difference, io, reference};

    /// Every `step`th splat of the demo, moved, and in reverse order if the step is above 1.
    fn copy(demo: &Scene, step: usize, moved: DAffine3) -> Scene {
        let (mut scene, transform) = (Scene::new(demo.sh_degree()).unwrap(), Transform::new(moved, demo.sh_degree()));
        let mut indices: Vec<_> = (0..demo.len()).step_by(step).collect();
        if step > 1 {
            indices.reverse();
        }
        for index in indices {
            let mut sh: Vec<f32> = demo.sh(index).iter().map(|value| value.to_f32()).collect();
            scene.push(transform.apply(demo.splats()[index], &mut sh), &sh);
        }
        scene
    }

    #[test]
    fn a_rotation_is_found_and_undone_whatever_the_order_of_the_splats() {
        let demo = io::load(io::DEMO.as_ref(), &Default::default()).unwrap();
        for (step, rotation) in
            [(1, 2), (3, 0), (3, 7), (10, 21)].map(|(step, rotation)| (step, axis_rotations()[rotation]))
        {
            let mut second = copy(&demo.scene, step, DAffine3::from_mat3(rotation));
            let alignment = Alignment::apply(&demo.scene, &mut second);
            assert_eq!(
                (alignment.rotation, alignment.differences(&Options::default())),
                (rotation.transpose(), vec![])
            );
            if step == 1 {
                let draw =
                    |scene| reference::render(scene, &demo.cameras[1].with_width(32), &Options::default()).unwrap();
                assert!(Difference::between(&draw(&demo.scene), &draw(&second)).unwrap().max_error <= 1);
            }
        }
    }

    #[test]
    fn other_differences_are_named_unless_an_option_removes_them() {
        let demo = io::load(io::DEMO.as_ref(), &Default::default()).unwrap().scene;
        let (flip, center) = (DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0)), demo.extent().center);
        let moved = DAffine3::from_mat3_translation(2.0 * flip, 5.0 * DVec3::X - flip * center);
        let mut second = copy(&demo, 1, moved);
        second.antialiased = true;
        let alignment = Alignment::between(&demo, &second);
        assert_eq!(alignment.describe_rotation().unwrap(), "the second scene, by 180° about X, to match the first");
        let expected = [
            "the scenes lie 5 apart",
            "the second scene is 2 times the size of the first",
            "only the second scene is antialiased",
        ];
        assert_eq!(alignment.differences(&Options::default()), expected);
        assert_eq!(alignment.differences(&Options { antialiased: Some(true), ..Options::default() }), expected[..2]);
    }
}
