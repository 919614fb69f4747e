// The equidistant fisheye lens: a ray's angle from the axis is its ideal point's distance from the centre.

// uses lens/distortion

const PERSPECTIVE = false;
const WRAPS = false;

fn ray_of(pixel: vec2f) -> vec3f {
    let ideal = ideal_point(pixel);
    let angle = max(length(ideal.xy), 1e-10);
    return select(vec3f(), vec3f(ideal.xy * sinc(angle), cos(angle)), ideal.z != 0.0 && angle < PI);
}

fn pixel_of(point: vec3f) -> vec2f {
    let off_axis = length(point.xy);
    let pixel = pixel_of_ideal(atan2(off_axis, point.z) * select(vec2f(1.0, 0.0), point.xy / off_axis, off_axis > 0.0));
    // A point straight behind is the whole rim.
    return select(vec2f(NO_PIXEL), pixel, off_axis > 0.0 || point.z > 0.0);
}

// How much the lens stretches angles along a circle around its axis. Away from the axis it stretches none.
fn stretch_at(angle: f32) -> f32 {
    return select(angle / max(sin(angle), 1e-6), 1.0 + angle * angle / 6.0, angle < 0.05);
}

fn gradients_at(axis: vec3f) -> mat2x3f {
    let off_axis = length(axis.xy);
    let outward = select(vec2f(1.0, 0.0), axis.xy / off_axis, off_axis > 1e-10);
    let away = vec3f(outward * axis.z, -off_axis);
    let around = vec3f(-outward.y, outward.x, 0.0) * stretch_at(atan2(off_axis, axis.z));
    return mat2x3f(outward.x * away - outward.y * around, outward.y * away + outward.x * around);
}

fn cone_bounds(axis: vec3f, angle: f32, spread: Rect) -> Rect {
    let off_axis = max(length(axis.xy), 1e-10);
    let center_angle = atan2(off_axis, axis.z);
    if center_angle - angle > frame.max_radius {
        return nowhere();
    }
    let outer = min(center_angle + angle, PI);
    let radius = angle * stretch_at(outer);
    // The image of a great circle has a second derivative of at most ⅔ of the stretch squared.
    let bend = radius * radius / 3.0 + ANGLE_MARGIN;
    let center = axis.xy * (center_angle / off_axis);
    let low = center + max(spread.low - bend, vec2f(-radius));
    let high = center + min(spread.high + bend, vec2f(radius));
    return pixel_bounds(Rect(max(low, vec2f(-outer)), min(high, vec2f(outer))));
}
