// Bounds the rays that hit an ellipsoid, under any lens. `cutoff_sq` is its squared radius in standard deviations, and
// `dilation` a variance in px² that is added across the line of sight.

// uses common/rays
// uses primitive/gaussian

// Under other lenses than a pinhole, the splat is projected through a virtual pinhole that faces it.
fn jacobian_at(center: vec3f) -> Jacobian {
    if PERSPECTIVE {
        return pinhole_jacobian(center, center.xy / center.z);
    }
    let ahead = normalize(center);
    let across = perpendicular(ahead);
    return Jacobian(mat3x3f(frame.mean_focal * across, frame.mean_focal * cross(ahead, across), ahead), length(center));
}

// The range of x/z or y/z over an ellipsoid, from its centre's. The arguments are its squared half-sizes across and
// in depth, and their covariance, all relative to its depth. One that crosses z = 0 is unbounded on one side or both.
fn slope_range(across: f32, cross_term: f32, along: f32) -> vec2f {
    let clearance = 1.0 - along;
    let middle = -cross_term / clearance;
    let squared = across / clearance + middle * middle;
    if abs(clearance) < 1e-3 || squared < 0.0 {
        return vec2f(-FAR, FAR);
    }
    let margin = 1e-3 * sqrt(squared);
    if clearance > 0.0 {
        return middle + vec2f(-1.0, 1.0) * (sqrt(squared) + margin);
    }
    return select(vec2f(-FAR, middle - sqrt(squared) + margin), vec2f(middle + sqrt(squared) - margin, FAR), cross_term < 0.0);
}

// The range of the hits' slopes from the centre, in pixels, along each of two gradients in the Jacobian's own pixels.
fn spread_of(projected: ProjectedAxes, cutoff_sq: f32, dilation: f32, gradients: mat2x2f) -> Rect {
    var ranges: mat2x2f;
    for (var i = 0; i < 2; i++) {
        let sizes = mat2x3f(projected.x, projected.y) * gradients[i];
        let across = dot(sizes, sizes) + dilation * dot(gradients[i], gradients[i]);
        ranges[i] = slope_range(cutoff_sq * across, cutoff_sq * dot(sizes, projected.z), cutoff_sq * dot(projected.z, projected.z));
    }
    return Rect(transpose(ranges)[0], transpose(ranges)[1]);
}

// The angle from its centre within which an ellipsoid lies, given its half-sizes relative to its distance.
fn cone_angle(across: f32, along: f32) -> f32 {
    let radius = length(vec2f(across, along));
    let as_cylinder = select(PI, atan(across / (1.0 - along)), along < 1.0);
    return min(as_cylinder, select(PI, atan(radius * inverseSqrt(1.0 - radius * radius)), radius < 1.0));
}

// `max_variance` is at least the larger variance across the line of sight, in px².
fn ellipsoid_bounds(
    center: vec3f, jacobian: Jacobian, projected: ProjectedAxes, cutoff_sq: f32, dilation: f32, max_variance: f32,
) -> Rect {
    if ORTHOGRAPHIC {
        let extent = sqrt(cutoff_sq * (vec2f(dot(projected.x, projected.x), dot(projected.y, projected.y)) + dilation));
        return Rect(pixel_of(center) - 1.001 * extent, pixel_of(center) + 1.001 * extent);
    }
    if PERSPECTIVE {
        let spread = spread_of(projected, cutoff_sq, dilation, mat2x2f(1.0, 0.0, 0.0, 1.0));
        let direction = center.xy / center.z;
        return pixel_bounds(Rect(direction + spread.low / frame.focal, direction + spread.high / frame.focal));
    }
    let axis = jacobian.rows[2];
    let pixel = 1.0 / frame.mean_focal;
    let gradients = transpose(mat2x3f(jacobian.rows[0], jacobian.rows[1])) * gradients_at(axis) * pixel;
    let spread = spread_of(projected, cutoff_sq, dilation, gradients);
    let angle = cone_angle(sqrt(cutoff_sq * max_variance) * pixel, sqrt(cutoff_sq) * length(projected.z));
    return padded_cone_bounds(axis, angle, Rect(spread.low * pixel, spread.high * pixel));
}

fn nearest_depth(jacobian: Jacobian, projected: ProjectedAxes, cutoff_sq: f32) -> f32 {
    return jacobian.depth * max(1.0 - sqrt(cutoff_sq) * length(projected.z) - DEPTH_MARGIN, 0.0);
}

// Whether a Gaussian within this sphere (centre, largest standard deviation) could reach the band.
fn sphere_may_hit(sphere: vec4f) -> bool {
    let center = to_camera(sphere.xyz);
    if ORTHOGRAPHIC {
        let extent = max_hit_sigmas() * (frame.focal * sphere.w + sqrt(frame.filter_variance));
        return center.z >= frame.near && is_in_band(Rect(pixel_of(center) - extent, pixel_of(center) + extent));
    }
    let depth = select(length(center), center.z, PERSPECTIVE);
    let pixel = 1.0 / select(frame.mean_focal, min(frame.focal.x, frame.focal.y), PERSPECTIVE);
    let size = sphere.w / depth;
    let radius = max_hit_sigmas() * sqrt(size * size + frame.filter_variance * pixel * pixel);
    if depth < frame.near || radius >= 0.9 {
        return depth >= frame.near;
    }
    if PERSPECTIVE {
        let direction = center.xy / center.z;
        let extent = radius * (1.0 + abs(direction)) / (1.0 - radius);
        return is_in_band(pixel_bounds(Rect(direction - extent, direction + extent)));
    }
    return is_in_band(padded_cone_bounds(center / depth, radius / (1.0 - radius), everywhere()));
}
