// The equirectangular lens: longitude across and latitude down, over the whole sphere.

// uses common/frame

const PERSPECTIVE = false;
const WRAPS = true;
const FULL_ANGLES = vec2f(2.0 * PI, PI);

fn ray_of(pixel: vec2f) -> vec3f {
    let angles = (pixel / vec2f(frame.image_size) - 0.5) * FULL_ANGLES;
    return vec3f(cos(angles.y) * sin(angles.x), sin(angles.y), cos(angles.y) * cos(angles.x));
}

fn pixel_of(point: vec3f) -> vec2f {
    let level = length(point.xz);
    let angles = vec2f(select(0.0, atan2(point.x, point.z), level > 0.0), atan2(point.y, level));
    return (angles / FULL_ANGLES + 0.5) * vec2f(frame.image_size);
}

fn gradients_at(axis: vec3f) -> mat2x3f {
    let level = max(length(axis.xz), 1e-10);
    let outward = axis.xz / level;
    return mat2x3f(vec3f(outward.y, 0.0, -outward.x) / level, vec3f(-outward.x * axis.y, level, -outward.y * axis.y));
}

fn cone_bounds(axis: vec3f, angle: f32, spread: Rect) -> Rect {
    let level = max(length(axis.xz), 1e-10);
    let center = vec2f(atan2(axis.x, axis.z), atan2(axis.y, level));
    // asin(x) ≤ x·(1 + 0.571·x²)
    let sine = angle / level;
    let reach = vec2f(select(FAR, sine * (1.0 + 0.571 * sine * sine), sine < 1.0), angle);
    // Along a great circle the second derivatives are at most 1/cos² and 1/cos of the latitude.
    let stretch = 1.0 / max(level - angle, 1e-6);
    let bend = 0.5 * angle * angle * vec2f(stretch * stretch, stretch) + ANGLE_MARGIN;
    var low = center + max(spread.low - bend, -reach);
    var high = center + min(spread.high + bend, reach);
    // A cone over a pole or the seam covers every column.
    if sine >= 1.0 || low.x <= -PI || high.x >= PI {
        low.x = -FULL_ANGLES.x;
        high.x = FULL_ANGLES.x;
    }
    let size = vec2f(frame.image_size);
    return Rect((low / FULL_ANGLES + 0.5) * size, (high / FULL_ANGLES + 0.5) * size);
}

fn pixel_bounds(ideal: Rect) -> Rect {
    return everywhere();
}
