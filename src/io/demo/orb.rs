//! Three intersecting glass discs, on which the blending orders differ most.
//!
//! A disc is dozens of broad, faint splats deep. Near a crossing, their centres say little about
//! which disc a pixel sees first: the global order smears the line, a queue narrows the smear, and
//! only the exact order draws it sharp.

use std::f32::consts::TAU;

use glam::{EulerRot, Mat3, Vec2, Vec3};

use super::canvas::{Canvas, Paint, rgb, smoothstep};

const CENTER: Vec3 = Vec3::new(0.0, 1.52, 0.0);
const RADIUS: f32 = 0.66;
/// The distance between splats, in standard deviations. This puts about fifty on each pixel.
const SPACING: f32 = 0.6;

pub(super) fn paint(canvas: &mut Canvas) {
    let axes = Mat3::from_euler(EulerRot::YXZ, 0.75, 0.12, 0.3);
    for (x, y, inner, outer) in [
        (axes.x_axis, axes.y_axis, 0xffa07a, 0xf0386b),
        (axes.y_axis, axes.z_axis, 0x8ff0e8, 0x1f7ae0),
        (axes.z_axis, axes.x_axis, 0xfff3b0, 0xffb020),
    ] {
        let on_disc = |point: Vec2| x * point.x + y * point.y;
        glass(canvas, on_disc, rgb(inner), rgb(outer));
        let gold = Paint { specular: rgb(0x181410), emission: 0.85, ..Paint::matte(rgb(0xffd88c)) };
        canvas.tube(0.009, |v| CENTER + on_disc(Vec2::from_angle(v * TAU) * RADIUS), |_| 0.006, |_, _| gold);
    }
}

/// Rings of splats that narrow towards the rim, so that the edge stays crisp.
fn glass(canvas: &mut Canvas, on_disc: impl Fn(Vec2) -> Vec3, inner: Vec3, outer: Vec3) {
    let mut radius = 0.04;
    while radius < RADIUS - 0.01 {
        let radial = (0.42 * (RADIUS - radius)).clamp(0.008, 0.15);
        let tangential = (0.55 * (radial * RADIUS).sqrt()).min(0.15);
        let count = (TAU * radius / (SPACING * tangential)).ceil();
        let color = inner.lerp(outer, smoothstep(0.0, RADIUS, radius));
        let paint = Paint { specular: rgb(0x303038), mirror_every: 1, ..Paint::light(color, 0.1) };
        let phase = canvas.uniform(0.0, 1.0);
        for step in 0..count as u32 {
            let outward = Vec2::from_angle(TAU * (step as f32 + phase) / count);
            let center = CENTER + on_disc(outward * radius);
            canvas.flat(center, on_disc(outward * radial), on_disc(outward.perp() * tangential), paint);
        }
        radius += SPACING * radial;
    }
}
