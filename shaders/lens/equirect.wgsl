// The equirectangular lens: longitude across and latitude down, over the whole sphere.

// uses common/frame

const PERSPECTIVE = false;
const FULL_ANGLES = vec2f(2.0 * PI, PI);

fn ray_of(pixel: vec2f) -> vec3f {
    let angles = (pixel / vec2f(frame.image_size) - 0.5) * FULL_ANGLES;
    return vec3f(cos(angles.y) * sin(angles.x), sin(angles.y), cos(angles.y) * cos(angles.x));
}

fn cone_bounds(axis: vec3f, angle: f32) -> Rect {
    let level = max(length(axis.xz), 1e-10);
    let center = vec2f(atan2(axis.x, axis.z), atan2(axis.y, level));
    // asin(x) ≤ x·(1 + 0.571·x²)
    let sine = angle / level;
    var reach = vec2f(sine * (1.0 + 0.571 * sine * sine), angle);
    // A cone over a pole or the seam is offered to every column.
    if !(sine < 1.0 && abs(center.x) + reach.x < PI) {
        reach.x = FULL_ANGLES.x;
    }
    let size = vec2f(frame.image_size);
    return Rect(((center - reach) / FULL_ANGLES + 0.5) * size, ((center + reach) / FULL_ANGLES + 0.5) * size);
}

fn pixel_bounds(ideal: Rect) -> Rect {
    return everywhere();
}
