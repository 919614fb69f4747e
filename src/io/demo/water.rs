//! The pond's surface, the fish below it and the lanterns on it.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::canvas::{Canvas, Paint, around, rgb, smoothstep};

const RADIUS: f32 = 5.0;

pub(super) fn paint(canvas: &mut Canvas) {
    canvas.surface(
        0.13,
        |u, v| around(u) * RADIUS * v,
        |_, v| Paint { specular: rgb(0x182c38), ..Paint::light(rgb(0x12506a), 0.13 * smoothstep(1.0, 0.3, v)) },
    );
    for ring in 0..7 {
        ripple(canvas, Vec3::ZERO, 1.0 + 0.17 * ring as f32 + 0.02 * (ring * ring) as f32, 0.2 - 0.025 * ring as f32);
    }
    for (radius, heading, color) in
        [(1.5, 0.15, 0xff6a20), (1.3, 0.31, 0xff4028), (1.5, 0.55, 0xffb030), (1.6, 0.88, 0xff6a20)]
    {
        koi(canvas, radius, heading, rgb(color));
    }
    for (x, z) in [(2.15, 0.1), (-1.75, -0.75), (1.5, -1.7), (-2.7, 0.75), (3.3, -1.6), (-0.75, 3.1)] {
        lantern(canvas, Vec3::new(x, 0.0, z));
    }
}

fn ripple(canvas: &mut Canvas, center: Vec3, radius: f32, opacity: f32) {
    let count = (TAU * radius / 0.04).ceil();
    for step in 0..count as u32 {
        let turns = step as f32 / count;
        let shimmer = 0.6 + 0.4 * (3.0 * TAU * turns + 9.0 * radius).sin();
        let paint = Paint { specular: rgb(0x404040), ..Paint::light(rgb(0x9cb4dc), opacity * shimmer) };
        let position = center + around(turns) * radius + Vec3::Y * 0.004;
        canvas.flat(position, around(turns) * 0.007, around(turns + 0.25) * 0.03, paint);
    }
}

/// A fish that circles the pond's centre.
fn koi(canvas: &mut Canvas, radius: f32, heading: f32, color: Vec3) {
    const LENGTH: f32 = 0.56;
    // `back` runs from the nose at 0 to the root of the tail at 1.
    let at = |back: f32, lateral: f32| {
        let sway = 0.035 * (5.0 * back).sin() * back;
        around(heading + back * LENGTH / (TAU * radius)) * (radius + sway + lateral) - Vec3::Y * 0.09
    };
    let girth = |back: f32| 0.062 * (PI * back.powf(0.6)).sin().max(0.0).powf(0.7) + 0.012 * back;
    canvas.surface(
        0.012,
        |u, v| {
            let Vec2 { x, y } = Vec2::from_angle(u * PI) * girth(v);
            at(v, x) + Vec3::Y * 0.7 * y
        },
        |u, v| {
            let patches = (14.0 * v + 40.0 * heading).sin() + 0.8 * (6.0 * u + 7.0 * v).sin();
            Paint::light(color.lerp(rgb(0xfff4e8), smoothstep(0.2, 0.5, patches)) * (0.7 + 0.4 * (u * PI).sin()), 0.9)
        },
    );
    for (root, angle, spread, length) in [(0.96, 0.0, 1.3, 0.16), (0.24, 1.0, 0.7, 0.15), (0.24, -1.0, 0.7, 0.15)] {
        let shape = |u: f32, v: f32| {
            let fork = 1.0 - 0.25 * spread * (u * PI).sin();
            let reach = Vec2::from_angle(angle + spread * (u - 0.5)) * length * fork * v;
            at(root + reach.x / LENGTH, reach.y) - Vec3::Y * 0.01
        };
        canvas.surface(0.012, shape, |_, v| Paint::light(color.lerp(rgb(0xfff4e8), v), 0.6 - 0.4 * v));
    }
}

fn lantern(canvas: &mut Canvas, position: Vec3) {
    let center = position + Vec3::Y * 0.19;
    canvas.ball(0.016, center, Vec3::new(0.14, 0.15, 0.14), |u, v| {
        let ribs = 1.0 - 0.22 * smoothstep(0.5, 1.0, (u * TAU * 10.0).cos());
        let paper = rgb(0xf05a28).lerp(rgb(0xffe9a0), smoothstep(0.42, 0.02, (v - 0.5).abs())) * ribs;
        let color = if v > 0.87 { rgb(0x50241c) } else { paper };
        Paint { mirror_every: 3, ..Paint::light(color, 0.9) }
    });
    canvas.ball(0.025, position + Vec3::Y * 0.035, Vec3::new(0.13, 0.025, 0.13), |_, _| Paint::matte(rgb(0x50241c)));
    canvas.point_light(center, 0.24, rgb(0xffa050), 0.28);
    ripple(canvas, position, 0.26, 0.2);
    ripple(canvas, position, 0.38, 0.1);
}
