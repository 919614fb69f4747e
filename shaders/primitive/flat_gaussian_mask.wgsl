// What order/batch_by_mask.wgsl needs of a 2D Gaussian under a plain pinhole.

// uses primitive/flat_gaussian

fn test_each_pixel(splat: Splat, rect: Rect) -> u32 {
    var mask = 0u;
    for (var untested = 0xffffffffu; untested != 0u; untested &= untested - 1u) {
        let pixel = firstTrailingBit(untested);
        let sample_point = sample_point_of(rect.low + vec2f(vec2u(pixel % 8u, pixel / 8u)));
        mask |= u32(shade(splat, sample_point).a >= frame.log2_threshold) << pixel;
    }
    return mask;
}

// Each row of pixels cuts a chord from the disc, and one from the cone: where u² + v² − cutoff·w² ≤ 0, a quadratic in x.
fn hit_mask(splat: Splat, rays: RayBounds) -> u32 {
    let rect = rays.pixels;
    let cutoff = splat.log2_opacity - frame.log2_threshold;
    let first = rect.low - splat.center;
    let across = vec3f(splat.u.x, splat.v.x, divisor_of(splat).x);
    let widening = cutoff * across.z * across.z;
    let w_range = dot(splat.w.xy, first + vec2f(3.5, 1.5)) + 1.0 + vec2f(-1.0, 1.0) * dot(abs(splat.w.xy), vec2f(3.5, 1.5));
    // The rows may be unbounded in the cone, or the near distance may cut them.
    if widening >= 0.99 * dot(across.xy, across.xy) || w_range.y > max_w(splat) {
        return test_each_pixel(splat, rect);
    }
    let scale = 0.125 / (dot(across.xy, across.xy) - widening);
    let center = 0.125 * (0.5 - first.x);
    var mask = 0u;
    for (var row = 0u; row < 4u; row++) {
        let y = first.y + f32(row);
        // At the centre's x.
        let v = splat.v.y * y;
        let w = fma(divisor_of(splat).y, y, 1.0);
        let skew = across.y * w - across.z * v;
        let discriminant = across.x * across.x * (cutoff * w * w - v * v) + cutoff * skew * skew;
        let middle = (cutoff * across.z * w - across.y * v) * scale;
        // The cone's other half is behind the camera.
        let is_ahead = fma(8.0 * across.z, middle, w) > 0.0;
        mask |= row_mask(row, center + middle, select(0.0, sqrt(max(discriminant, 0.0)) * scale, is_ahead));
        mask |= row_mask(row, center, 0.125 * sqrt(max(cutoff / disc_scale() - y * y, 0.0)));
    }
    return mask;
}
