// A cone of rays, u² + v² ≤ w², where u, v and w are linear functions of the ray.

// uses common/rays

// Written out so that every use rounds alike, and pixels in one column of a pinhole share the first two terms.
fn apply(gradient: vec3f, ray: vec3f) -> f32 {
    return fma(gradient.y, ray.y, fma(gradient.x, ray.x, gradient.z * ray.z));
}

// Never a NaN, which Metal's fast math need not carry into a comparison.
fn unit_or(vector: vec2f, otherwise: vec2f) -> vec2f {
    let squared = dot(vector, vector);
    return select(otherwise, vector * inverseSqrt(max(squared, 1e-30)), squared > 1e-30);
}

// The range of y over the rays of the cone whose x is within `strip`. `rows` gives u, v and w.
//
// It clips by the cone's tangent planes where it crosses the strip's edges. Any tangent plane is safe,
// so rounding can only cost tightness.
fn cone_y_bounds(rows: mat3x3f, strip: vec2f) -> vec2f {
    var y_bounds = vec2f(-FAR, FAR);
    for (var i = 0u; i < 2u; i++) {
        // The edge is a line in the plane where the cone is the unit circle.
        var line = cross(vec3f(strip[i], 0.0, 1.0) * rows, transpose(rows)[1]);
        line /= max(max(abs(line.x), abs(line.y)), max(1e-9 * abs(line.z), 1e-36));
        let half_chord = sqrt(max(dot(line.xy, line.xy) - line.z * line.z, 0.0));
        for (var end = -1.0; end < 2.0; end += 2.0) {
            let touch = unit_or(end * half_chord * vec2f(-line.y, line.x) - line.z * line.xy, vec2f());
            y_bounds = clip_y_bounds(y_bounds, strip, rows * vec3f(touch, -1.0), 0.0);
        }
    }
    return y_bounds;
}
