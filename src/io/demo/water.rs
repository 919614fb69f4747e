//! The pond's surface, which fades into the night.

use glam::Vec3;

use super::canvas::{Canvas, Paint, around, ramp, rgb};

pub(super) fn paint(canvas: &mut Canvas) {
    canvas.surface(0.04, |u, v| around(u) * 4.0 * v, |_, v| Paint::light(rgb(0x14607a), 0.4 * ramp(1.0, 0.5, v)));
    canvas.ball(0.01, Vec3::Y * 0.4, Vec3::splat(0.3), |_, _| Paint::matte(rgb(0xffa0c0)));
    canvas.spark(Vec3::ONE, 0.02, rgb(0xffe0a0), 0.9);
}
