//! What stands around the pond: a bridge, a cherry tree, reeds and fireflies.

use std::f32::consts::PI;

use glam::Vec3;

use super::canvas::{Canvas, Paint, around, rgb, smoothstep};

const WEST_BANK: Vec3 = Vec3::new(-3.3, 0.0, -3.2);
const EAST_BANK: Vec3 = Vec3::new(3.3, 0.0, -3.4);

pub(super) fn paint(canvas: &mut Canvas) {
    bridge(canvas);
    for bank in [WEST_BANK, EAST_BANK] {
        islet(canvas, bank);
    }
    branch(canvas, WEST_BANK + Vec3::new(-0.35, 0.2, 0.1), Vec3::new(0.15, 0.72, 0.1), 0.1, 3);
    for clump in
        [EAST_BANK + Vec3::new(0.5, 0.0, 0.9), EAST_BANK + Vec3::new(1.2, 0.0, 0.2), Vec3::new(-3.7, 0.0, -0.9)]
    {
        for _ in 0..16 {
            reed(canvas, clump);
        }
    }
    for _ in 0..70 {
        let position = canvas.random_in_ball() * Vec3::new(4.5, 0.9, 3.2) + Vec3::new(0.0, 1.1, -1.0);
        canvas.point_light(position, 0.007, rgb(0xfffac8), 1.0);
        canvas.point_light(position, 0.028, rgb(0xffe070), 0.25);
    }
}

fn bridge(canvas: &mut Canvas) {
    const POSTS: u32 = 13;
    let deck = |along: f32, lateral: f32| {
        WEST_BANK.lerp(EAST_BANK, 0.08 + 0.84 * along) + Vec3::new(0.0, 0.16 + 0.5 * (PI * along).sin(), 0.32 * lateral)
    };
    canvas.surface(
        0.045,
        |u, v| deck(v, 2.0 * u - 1.0),
        |_, v| Paint::matte(rgb(0x7c5444) * (0.85 + 0.15 * (v * 230.0).sin())),
    );
    let lacquer = Paint { specular: rgb(0x403020), ..Paint::matte(rgb(0xd8402c)) };
    for lateral in [-1.0, 1.0] {
        for (height, radius) in [(-0.02, 0.045), (0.17, 0.012), (0.32, 0.022)] {
            canvas.tube(0.032, |v| deck(v, lateral) + Vec3::Y * height, |_| radius, |_, _| lacquer);
        }
        for post in 0..POSTS {
            let foot = deck(post as f32 / (POSTS - 1) as f32, lateral);
            let bottom = if post % 4 == 2 && post != POSTS / 2 { 0.0 } else { foot.y };
            canvas.tube(0.028, |v| foot.with_y(bottom).lerp(foot + Vec3::Y * 0.38, v), |_| 0.022, |_, _| lacquer);
            canvas.point_light(foot + Vec3::Y * 0.41, 0.015, rgb(0xffd080), 1.0);
        }
    }
}

fn islet(canvas: &mut Canvas, position: Vec3) {
    let mound =
        |u: f32, v: f32| position + around(u) * v * (1.0 + 0.1 * (6.0 * PI * u).sin()) + Vec3::Y * 0.3 * (1.0 - v * v);
    canvas.surface(0.05, mound, |u, v| {
        let point = mound(u, v);
        let mottle = (11.0 * point.x).sin() * (13.0 * point.z + 5.0 * point.x).sin();
        Paint::matte(rgb(0x38704c).lerp(rgb(0x1c3c38), smoothstep(0.3, 1.1, v + 0.15 * mottle)))
    });
    for stone in 0..8 {
        let (turns, size) = (stone as f32 / 8.0 + canvas.uniform(0.0, 0.08), canvas.uniform(0.1, 0.2));
        let paint = Paint::matte(rgb(0x6c6c84) * canvas.uniform(0.7, 1.0));
        canvas.ball(0.04, mound(turns, 0.97) + Vec3::Y * 0.03, Vec3::new(1.2, 0.65, 1.0) * size, |_, _| paint);
    }
}

/// A bough that forks `forks` more times, and ends in blossom.
fn branch(canvas: &mut Canvas, root: Vec3, reach: Vec3, radius: f32, forks: u32) {
    let bow = canvas.random_in_ball() * 0.12;
    let path = |v: f32| root + reach * v + bow * (PI * v).sin();
    canvas.tube(0.034, path, |v| radius * (1.0 - 0.4 * v), |_, _| Paint::matte(rgb(0x483038)));
    let tip = root + reach;
    if forks < 2 {
        blossom(canvas, tip);
    }
    if forks > 0 {
        let phase = canvas.uniform(0.0, 1.0);
        for fork in 0..3 {
            let outward = around(phase + fork as f32 / 3.0) + 0.4 * canvas.random_in_ball();
            let direction = (reach.normalize() + 0.85 * outward + 0.1 * Vec3::Y).normalize();
            branch(canvas, tip, direction * reach.length() * 0.8, 0.58 * radius, forks - 1);
        }
    }
}

fn blossom(canvas: &mut Canvas, center: Vec3) {
    for _ in 0..320 {
        let offset = canvas.random_in_ball();
        let color = rgb(0xb8508c).lerp(rgb(0xffdce6), smoothstep(-0.9, 0.8, offset.y + canvas.uniform(-0.4, 0.4)));
        let (across, along) = canvas.random_in_ball().normalize_or(Vec3::Y).any_orthonormal_pair();
        let paint = Paint { emission: 0.7, ..Paint::matte(color) };
        canvas.flat(center + offset * Vec3::new(0.32, 0.17, 0.32), across * 0.016, along * 0.012, paint);
    }
}

fn reed(canvas: &mut Canvas, clump: Vec3) {
    let offset = canvas.random_in_ball().with_y(0.0);
    let (height, lean) = (canvas.uniform(0.7, 1.5), 0.35 * offset + 0.15 * canvas.random_in_ball().with_y(0.0));
    let path = |v: f32| clump + 0.35 * offset + Vec3::Y * height * v + lean * v * v;
    let stalk = |_, v: f32| Paint::matte(rgb(0x1c5844).lerp(rgb(0x8cb860), v));
    canvas.tube(0.035, path, |v| 0.011 - 0.008 * v, stalk);
    if height > 1.1 {
        let head = |v: f32| 0.024 * (PI * v).sin().max(0.0).powf(0.3);
        canvas.tube(0.018, |v| path(0.78 + 0.14 * v), head, |_, _| Paint::matte(rgb(0x74442c)));
    }
}
