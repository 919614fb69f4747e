// The equidistant fisheye lens: a ray's angle from the axis is its ideal point's distance from the centre.

// uses lens/distortion

const PERSPECTIVE = false;

fn ray_of(pixel: vec2f) -> vec3f {
    let ideal = ideal_point(pixel);
    let angle = max(length(ideal.xy), 1e-10);
    // A GPU's sine is not accurate relative to a small angle.
    let ratio = select(sin(angle) / angle, 1.0 - angle * angle / 6.0 * (1.0 - angle * angle / 20.0), angle < 0.2);
    return select(vec3f(), vec3f(ideal.xy * ratio, cos(angle)), ideal.z != 0.0 && angle < PI);
}

fn cone_bounds(axis: vec3f, angle: f32) -> Rect {
    let off_axis = max(length(axis.xy), 1e-10);
    let center_angle = atan2(off_axis, axis.z);
    if center_angle - angle > frame.widest_radius {
        return nowhere();
    }
    // The lens stretches angles most at the cone's outer edge, and there along the circle around the axis.
    let outer = min(center_angle + angle, PI);
    let radius = angle * max(outer, 0.1) / max(sin(max(outer, 0.1)), 1e-6);
    let center = axis.xy * (center_angle / off_axis);
    return pixel_bounds(Rect(max(center - radius, vec2f(-outer)), min(center + radius, vec2f(outer))));
}
