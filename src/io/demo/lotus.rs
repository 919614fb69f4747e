//! Lotus flowers, whose petals cut through one another, and their floating leaves.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::canvas::{Canvas, Paint, around, rgb, smoothstep};

/// Each whorl's petals, their length, and their angle above the water at the root, in radians.
const WHORLS: [(u32, f32, f32); 4] = [(10, 1.0, -0.08), (10, 0.9, 0.2), (8, 0.77, 0.5), (6, 0.6, 0.78)];

pub(super) fn paint(canvas: &mut Canvas) {
    flower(canvas, Vec3::ZERO, 0.92, 0.015, rgb(0xf0488c));
    canvas.point_light(Vec3::Y * 0.52, 0.17, rgb(0xffe0a0), 0.35);
    for (x, z, size, tip) in [
        (-1.5, 1.15, 0.36, 0xb070f0),
        (1.62, 1.2, 0.3, 0xffc860),
        (-2.3, -1.9, 0.34, 0xf0488c),
        (2.5, -0.85, 0.32, 0xff80a0),
    ] {
        flower(canvas, Vec3::new(x, 0.03, z), size, 0.014, rgb(tip));
    }
    for (x, z, radius) in [
        (-1.22, 1.5, 0.3),
        (-1.95, 1.2, 0.36),
        (-1.62, 0.5, 0.27),
        (-1.65, 1.85, 0.17),
        (1.95, 0.92, 0.33),
        (1.45, 1.62, 0.25),
        (2.05, 1.5, 0.16),
        (2.85, -0.5, 0.36),
        (2.05, -0.9, 0.26),
        (3.05, 0.25, 0.22),
        (-2.65, -1.45, 0.38),
        (-1.8, -1.75, 0.28),
        (-2.7, -0.35, 0.25),
        (0.45, -2.0, 0.3),
        (-0.2, -2.3, 0.2),
        (0.9, 2.9, 0.3),
    ] {
        leaf(canvas, Vec3::new(x, 0.0, z), radius);
    }
}

fn flower(canvas: &mut Canvas, position: Vec3, size: f32, spacing: f32, tip: Vec3) {
    let root = position + Vec3::Y * (0.05 + 0.04 * size);
    for (whorl, (petals, length, rise)) in WHORLS.into_iter().enumerate() {
        for petal in 0..petals {
            let turns = (petal as f32 + 0.5 * whorl as f32 + canvas.uniform(-0.08, 0.08)) / petals as f32;
            let (length, rise) = (size * length * canvas.uniform(0.94, 1.04), rise + canvas.uniform(-0.04, 0.04));
            let shape = |u: f32, v: f32| {
                let (lateral, lift) = (2.0 * u - 1.0, Vec2::from_angle(rise + 0.42 * v));
                let half_width = 0.25 * length * (PI * v.powf(1.25)).sin().max(0.0).powf(0.8);
                let spine = lift * length * v + lift.perp() * 0.5 * half_width * lateral * lateral;
                root + around(turns) * (0.06 * size + spine.x)
                    + Vec3::Y * spine.y
                    + around(turns + 0.25) * half_width * lateral
            };
            let paint = |u: f32, v: f32| {
                let edge = (2.0 * u - 1.0).powi(4);
                let veins = 1.0 - 0.035 * (u * TAU * 5.0).cos();
                let color = rgb(0xffd890)
                    .lerp(rgb(0xffeef0), smoothstep(0.1, 0.45, v))
                    .lerp(tip, smoothstep(0.3, 1.05, v + 0.3 * edge));
                let shade = 0.72 + 0.07 * whorl as f32 + 0.12 * v;
                Paint { emission: 0.45, specular: rgb(0x20181c), opacity: 0.8, ..Paint::matte(color * veins * shade) }
            };
            canvas.surface(spacing, shape, paint);
        }
    }
    let pearl = Paint { emission: 0.75, specular: rgb(0x304070), ..Paint::matte(rgb(0xffd860)) };
    canvas.ball(0.01, root + Vec3::Y * 0.4 * size, Vec3::splat(0.13 * size), |_, _| pearl);
}

/// A round leaf with a notch, ribs and a raised rim.
fn leaf(canvas: &mut Canvas, position: Vec3, radius: f32) {
    let (notch, green) = (canvas.uniform(0.0, 1.0), rgb(0x1c7c58).lerp(rgb(0x4c9c48), canvas.uniform(0.0, 1.0)));
    canvas.surface(
        0.017,
        |u, v| {
            let rim = v.powi(6) * (0.014 + 0.008 * (u * TAU * 5.0).sin());
            position + around(notch + 0.94 * u) * radius * v + Vec3::Y * (0.04 + rim)
        },
        |u, v| {
            let ribs = smoothstep(0.75, 1.0, (u * TAU * 11.0).cos()) * (1.0 - 0.6 * v);
            let color = (green * (0.7 + 0.3 * v)).lerp(rgb(0xa8d880), (0.4 * ribs).max(0.6 * smoothstep(0.88, 1.0, v)));
            Paint { specular: rgb(0x283038), mirror_every: 0, ..Paint::matte(color * 0.85) }
        },
    );
}
