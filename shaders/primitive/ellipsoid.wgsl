// Bounds the rays that meet an ellipsoid, under any lens. `reach` is its squared radius in standard deviations, and
// `widening` a variance in px² that is added across the line of sight.

// uses common/rays
// uses primitive/gaussian

// Under other lenses than a pinhole, the splat is seen through a pinhole that is aimed at it.
fn aim_at(center: vec3f) -> Aim {
    if PERSPECTIVE {
        return pinhole_aim(center, center.xy / center.z);
    }
    let ahead = normalize(center);
    let across = perpendicular(ahead);
    return Aim(mat3x3f(frame.mean_focal * across, frame.mean_focal * cross(ahead, across), ahead), length(center));
}

// The range of x/z or y/z over an ellipsoid, from its centre's. The arguments are its squared half-sizes across and
// in depth, and their covariance, all relative to its depth. One that crosses z = 0 is unbounded on one side or both.
fn slope_range(across: f32, both: f32, deep: f32) -> vec2f {
    let clearance = 1.0 - deep;
    let middle = -both / clearance;
    let squared = across / clearance + middle * middle;
    if abs(clearance) < 1e-3 || squared < 0.0 {
        return vec2f(-FAR, FAR);
    }
    let margin = 1e-3 * sqrt(squared);
    if clearance > 0.0 {
        return middle + vec2f(-1.0, 1.0) * (sqrt(squared) + margin);
    }
    return select(vec2f(-FAR, middle - sqrt(squared) + margin), vec2f(middle + sqrt(squared) - margin, FAR), both < 0.0);
}

// The range of the hits' slopes from the centre, in pixels, along each of two gradients in the aim's own pixels.
fn spread_of(seen: Seen, reach: f32, widening: f32, gradients: mat2x2f) -> Rect {
    var ranges: mat2x2f;
    for (var i = 0; i < 2; i++) {
        let sizes = mat2x3f(seen.x, seen.y) * gradients[i];
        let across = dot(sizes, sizes) + widening * dot(gradients[i], gradients[i]);
        ranges[i] = slope_range(reach * across, reach * dot(sizes, seen.z), reach * dot(seen.z, seen.z));
    }
    return Rect(transpose(ranges)[0], transpose(ranges)[1]);
}

// The angle from its centre within which an ellipsoid lies, given its half-sizes relative to its distance.
fn cone_angle(across: f32, deep: f32) -> f32 {
    let radius = length(vec2f(across, deep));
    let as_cylinder = select(PI, atan(across / (1.0 - deep)), deep < 1.0);
    return min(as_cylinder, select(PI, atan(radius * inverseSqrt(1.0 - radius * radius)), radius < 1.0));
}

// `widest` is at least the larger variance across the line of sight, in px².
fn ellipsoid_bounds(center: vec3f, aim: Aim, seen: Seen, reach: f32, widening: f32, widest: f32) -> Rect {
    if PERSPECTIVE {
        let spread = spread_of(seen, reach, widening, mat2x2f(1.0, 0.0, 0.0, 1.0));
        let direction = center.xy / center.z;
        return pixel_bounds(Rect(direction + spread.low / frame.focal, direction + spread.high / frame.focal));
    }
    let axis = aim.rows[2];
    let pixel = 1.0 / frame.mean_focal;
    let gradients = transpose(mat2x3f(aim.rows[0], aim.rows[1])) * gradients_at(axis) * pixel;
    let spread = spread_of(seen, reach, widening, gradients);
    let angle = cone_angle(sqrt(reach * widest) * pixel, sqrt(reach) * length(seen.z));
    return padded_cone_bounds(axis, angle, Rect(spread.low * pixel, spread.high * pixel));
}

fn nearest_depth(aim: Aim, seen: Seen, reach: f32) -> f32 {
    return aim.depth * max(1.0 - sqrt(reach) * length(seen.z) - DEPTH_MARGIN, 0.0);
}

// Whether a Gaussian within this sphere (centre, largest standard deviation) could reach the band.
fn sphere_may_reach(sphere: vec4f) -> bool {
    let center = to_camera(sphere.xyz);
    let depth = select(length(center), center.z, PERSPECTIVE);
    let pixel = 1.0 / select(frame.mean_focal, min(frame.focal.x, frame.focal.y), PERSPECTIVE);
    let size = sphere.w / depth;
    let radius = greatest_reach() * sqrt(size * size + frame.filter_variance * pixel * pixel);
    if depth < frame.near || radius >= 0.9 {
        return depth >= frame.near;
    }
    if PERSPECTIVE {
        let direction = center.xy / center.z;
        let reach = radius * (1.0 + abs(direction)) / (1.0 - radius);
        return is_in_band(pixel_bounds(Rect(direction - reach, direction + reach)));
    }
    return is_in_band(padded_cone_bounds(center / depth, radius / (1.0 - radius), everywhere()));
}
