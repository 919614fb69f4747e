//! The dusk and the far hills. Both continue below the horizon, as their own reflection.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use super::canvas::{Canvas, Paint, around, rgb, smoothstep};

const RADIUS: f32 = 48.0;
/// Where the sun went down, in turns.
const SUNSET: f32 = 0.79;

pub(super) fn paint(canvas: &mut Canvas) {
    dome(canvas);
    let elevation = |v: f32| 2.0 * v - 1.0;
    for (distance, height, phase, color) in [(36.0, 2.0, 1.0, 0x6a5488), (28.0, 1.0, 4.0, 0x3a3c6c)] {
        let wave = |u: f32, count: f32| (u * TAU * count + phase * count).sin();
        let ridge = |u: f32| height * (0.6 + 0.28 * wave(u, 7.0) + 0.17 * wave(u, 17.0) + 0.06 * wave(u, 41.0));
        canvas.surface(
            distance / 150.0,
            |u, v| around(u) * distance + Vec3::Y * ridge(u) * elevation(v),
            |_, v| match elevation(v) {
                above @ 0.0.. => Paint::light(rgb(color).lerp(rgb(0xc08898), 0.3 * (1.0 - above)), 0.9),
                _ => Paint::light(rgb(color) * 0.85, 0.35),
            },
        );
    }
    for _ in 0..500 {
        let direction = around(canvas.uniform(0.0, 1.0)).with_y(canvas.uniform(0.45, 1.2).powi(3) * 1.5).normalize();
        let (size, opacity) = (canvas.uniform(0.015, 0.04), canvas.uniform(0.3, 0.9));
        canvas.point_light(direction * 0.85 * RADIUS, size, rgb(0xfff4e0), opacity);
    }
}

/// Each row of splats lies on a shell of its own. On one shell they would cross, and show as facets in exact order.
fn dome(canvas: &mut Canvas) {
    const ROWS: i32 = 28;
    let step = 0.5 * PI / ROWS as f32;
    for row in -ROWS..ROWS {
        let elevation = (row as f32 + 0.5) / ROWS as f32;
        let radius = RADIUS * (1.0 + 0.4 * (elevation - 0.01).abs());
        let (sin, cos) = (0.5 * PI * elevation).sin_cos();
        let (count, size) = ((TAU * cos / step).ceil(), 0.7 * step * radius);
        for turns in (0..count as u32).map(|column| column as f32 / count) {
            let (outward, upward) = (around(turns) * cos + Vec3::Y * sin, Vec3::Y * cos - around(turns) * sin);
            let paint = Paint::light(dusk(turns, elevation), 0.6 - 0.45 * smoothstep(0.15, 0.7, elevation.abs()));
            canvas.flat(outward * radius, around(turns + 0.25) * size, upward * size, paint);
        }
    }
}

/// The sky's colour, at an elevation from -1 at the nadir to 1 at the zenith.
fn dusk(turns: f32, elevation: f32) -> Vec3 {
    let sunward = smoothstep(-0.4, 1.0, around(turns).dot(around(SUNSET)));
    let height = elevation.abs();
    let color = (rgb(0xb883a8).lerp(rgb(0xffb47e), sunward))
        .lerp(rgb(0x6c5c9c).lerp(rgb(0xb86e94), sunward), smoothstep(0.0, 0.09, height))
        .lerp(rgb(0x2c3c78), smoothstep(0.04, 0.22, height))
        .lerp(rgb(0x101c40), smoothstep(0.15, 0.6, height));
    color.lerp(color * 0.45 + rgb(0x031820), smoothstep(0.02, -0.2, elevation))
}
