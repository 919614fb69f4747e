//! Covers surfaces with lit splats, and mirrors them in the water at y = 0.

use std::f32::consts::{PI, TAU};

use glam::{Mat3, Quat, Vec2, Vec3};

use crate::scene::spherical_harmonics;
use crate::{Result, Scene, Splat};

const SEED: u64 = 0x10705;
/// The unit vector towards the moon.
pub(super) const MOON: Vec3 = Vec3::new(-0.48, 0.8, 0.36);
const MOONLIGHT: Vec3 = Vec3::new(0.5, 0.47, 0.42);
const SKYLIGHT: Vec3 = Vec3::new(0.5, 0.53, 0.62);
/// A standard deviation, as a fraction of the distance between neighbours. Less leaves holes.
const OVERLAP: f32 = 0.68;

/// A colour from its hexadecimal notation.
pub(super) fn rgb(hex: u32) -> Vec3 {
    let [_, r, g, b] = hex.to_be_bytes();
    Vec3::new(r.into(), g.into(), b.into()) / 255.0
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
pub(super) fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The horizontal unit vector at this fraction of a full circle.
pub(super) fn around(turns: f32) -> Vec3 {
    let (sin, cos) = (turns * TAU).sin_cos();
    Vec3::new(cos, 0.0, sin)
}

/// What a splat looks like.
#[derive(Clone, Copy)]
pub(super) struct Paint {
    pub(super) color: Vec3,
    pub(super) opacity: f32,
    /// From 0, lit by the moon alone, to 1, fully emissive.
    pub(super) emission: f32,
    /// The colour of the highlight, which is seen only from the moon's mirror direction.
    pub(super) specular: Vec3,
    /// One splat in this many is mirrored in the water, and enlarged to match. At 0, none is.
    pub(super) mirror_every: u32,
}

impl Paint {
    pub(super) fn matte(color: Vec3) -> Self {
        Self { color, opacity: 0.95, emission: 0.0, specular: Vec3::ZERO, mirror_every: 5 }
    }

    pub(super) fn light(color: Vec3, opacity: f32) -> Self {
        Self { color, opacity, emission: 1.0, specular: Vec3::ZERO, mirror_every: 0 }
    }
}

pub(super) struct Canvas {
    scene: Scene,
    random: fastrand::Rng,
    painted: u32,
}

impl Canvas {
    pub(super) fn new() -> Result<Self> {
        Ok(Self { scene: Scene::new(3)?, random: fastrand::Rng::with_seed(SEED), painted: 0 })
    }

    pub(super) fn finish(self) -> Scene {
        self.scene
    }

    pub(super) fn uniform(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.random.f32()
    }

    /// A random point in the unit ball.
    pub(super) fn random_in_ball(&mut self) -> Vec3 {
        loop {
            let point = Vec3::from([(); 3].map(|()| self.uniform(-1.0, 1.0)));
            if point.length() < 1.0 {
                return point;
            }
        }
    }

    /// Covers a surface over the unit square with splats about `spacing` apart, in rows of constant v.
    pub(super) fn surface(
        &mut self,
        spacing: f32,
        shape: impl Fn(f32, f32) -> Vec3,
        paint: impl Fn(f32, f32) -> Paint,
    ) {
        let steps = |curve: &dyn Fn(f32) -> Vec3| {
            let length: f32 = (0..16).map(|i| curve(i as f32 / 16.0).distance(curve((i + 1) as f32 / 16.0))).sum();
            (length / spacing).ceil().max(1.0)
        };
        let rows = steps(&|v| shape(0.5, v)).max(steps(&|v| shape(0.0, v)));
        for row in 0..rows as u32 {
            let v = (row as f32 + 0.5) / rows;
            let columns = steps(&|u| shape(u, v)).max(3.0);
            for column in 0..columns as u32 {
                let u = (column as f32 + 0.5) / columns;
                let across = shape(u + 0.499 / columns, v) - shape(u - 0.499 / columns, v);
                let along = shape(u, v + 0.499 / rows) - shape(u, v - 0.499 / rows);
                self.flat(shape(u, v), across * OVERLAP, along * OVERLAP, paint(u, v));
            }
        }
    }

    /// A tube along `path`, which must lie nearly in a plane. Both functions take 0 to 1.
    pub(super) fn tube(
        &mut self,
        spacing: f32,
        path: impl Fn(f32) -> Vec3,
        radius: impl Fn(f32) -> f32,
        paint: impl Fn(f32, f32) -> Paint,
    ) {
        // The normal of the plane in which the path bends is never along the path.
        let bend = (path(0.3) - path(0.0)).cross(path(0.6) - path(0.3));
        let side = bend.try_normalize().unwrap_or_else(|| (path(1.0) - path(0.0)).normalize().any_orthonormal_vector());
        let shape = |u: f32, v: f32| {
            let ahead = (path(v + 0.001) - path(v - 0.001)).normalize();
            let Vec2 { x, y } = Vec2::from_angle(u * TAU) * radius(v);
            path(v) + side * x + ahead.cross(side) * y
        };
        self.surface(spacing, shape, paint);
    }

    pub(super) fn ball(&mut self, spacing: f32, center: Vec3, radii: Vec3, paint: impl Fn(f32, f32) -> Paint) {
        self.surface(spacing, |u, v| center + radii * (around(-u) * (v * PI).sin() - Vec3::Y * (v * PI).cos()), paint);
    }

    /// One flat splat, whose standard deviations are `across` and the part of `along` perpendicular to it.
    pub(super) fn flat(&mut self, center: Vec3, across: Vec3, along: Vec3, paint: Paint) {
        let Some(normal) = across.cross(along).try_normalize() else { return };
        let x_axis = across.normalize();
        let y_axis = normal.cross(x_axis);
        let size = Vec2::new(across.length(), along.dot(y_axis));
        let rotation = Quat::from_mat3(&Mat3::from_cols(x_axis, y_axis, normal));
        let lit = SKYLIGHT + MOONLIGHT * (0.5 + 0.5 * normal.dot(MOON)).powi(2) * 1.3;
        let color = paint.color * lit.lerp(Vec3::ONE, paint.emission);
        let scale = size.extend(0.02 * size.min_element().min(0.02));
        let splat = Splat::new(center.as_dvec3(), scale, rotation, paint.opacity, color);
        // The line of sight along which the moon is mirrored towards the eye.
        self.scene.push(splat, highlight(MOON.reflect(normal), paint.specular).as_flattened());

        self.painted += 1;
        if self.painted.is_multiple_of(paint.mirror_every) {
            self.mirror(splat, (paint.mirror_every as f32).sqrt());
        }
    }

    /// One round emissive splat.
    pub(super) fn point_light(&mut self, center: Vec3, size: f32, color: Vec3, opacity: f32) {
        let splat = Splat::new(center.as_dvec3(), Vec3::splat(size), Quat::IDENTITY, opacity, color);
        self.scene.push(splat, &[]);
        self.mirror(splat, 1.0);
    }

    /// A reflection is a second object below the surface, as it is in captured scenes.
    fn mirror(&mut self, mut splat: Splat, enlarge: f32) {
        let height = splat.position.y as f32;
        if height < 0.07 {
            return;
        }
        let [x, y, z, w] = splat.rotation;
        let ripple = 0.012 * (height * 42.0).sin() * height.min(1.0);
        splat.position = (splat.position.as_vec3() * Vec3::new(1.0, -1.0, 1.0) + Vec3::new(ripple, 0.0, ripple)).into();
        splat.rotation = [-x, y, -z, w];
        splat.scale *= enlarge;
        splat.opacity *= 0.3 * smoothstep(4.0, 0.0, height);
        self.scene.push(splat, &[]);
    }
}

/// The SH coefficients of a lobe that adds about `color` when the line of sight is `axis`.
fn highlight(axis: Vec3, color: Vec3) -> [[f32; 3]; 15] {
    // Each degree's fraction of the peak, times the 4π/(2l + 1) of the addition theorem.
    let by_degree = [(0.38, 3.0), (0.38, 5.0), (0.24, 7.0)].map(|(fraction, terms)| fraction * 4.0 * PI / terms);
    let basis = spherical_harmonics::basis(axis.as_dvec3());
    std::array::from_fn(|term| (color * by_degree[(term + 1).isqrt() - 1] * basis[term] as f32).to_array())
}
