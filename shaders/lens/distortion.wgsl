// Between a lens's ideal plane and its pixels: the distortion polynomial, given DISTORTED, and the focal lengths.
// camera/distortion.rs has the same in f64.

// uses common/frame

const NEWTON_STEPS = 32u;

struct Distorted {
    point: vec2f,
    jacobian: mat2x2f,
}

fn distort(point: vec2f) -> Distorted {
    let k = frame.radial;
    let r2 = dot(point, point);
    let tangential = frame.tangential.yx;
    let gain = 1.0 + r2 * (k.x + r2 * (k.y + r2 * (k.z + r2 * k.w))) + 2.0 * dot(tangential, point);
    let gradient = 2.0 * ((k.x + r2 * (2.0 * k.y + r2 * (3.0 * k.z + r2 * 4.0 * k.w))) * point + tangential);
    let shift = tangential + frame.thin_prism;
    let along_x = vec2f(gain, 0.0) + gradient.x * point + 2.0 * point.x * shift;
    let along_y = vec2f(0.0, gain) + gradient.y * point + 2.0 * point.y * shift;
    return Distorted(gain * point + r2 * shift, mat2x2f(along_x, along_y));
}

// The ideal point of a pixel and 1, or zero past a fold. Newton's method halves a step that does not help.
fn ideal_point(pixel: vec2f) -> vec3f {
    let goal = (pixel - frame.principal_point) / frame.focal;
    if !DISTORTED {
        return vec3f(goal, 1.0);
    }
    var point = vec2f();
    var stride = goal;
    var error = length(goal);
    for (var i = 0u; i < NEWTON_STEPS && error > 2e-7 * length(goal); i++) {
        let trial = point + stride;
        let moved = distort(trial);
        let j = moved.jacobian;
        let miss = goal - moved.point;
        if length(trial) < frame.radius_limit && determinant(j) > 0.0 && j[0].x > 0.0 && length(miss) < error {
            point = trial;
            error = length(miss);
            stride = mat2x2f(j[1].y, -j[0].y, -j[1].x, j[0].x) * miss / determinant(j);
        } else {
            stride *= 0.5;
        }
    }
    return select(vec3f(), vec3f(point, 1.0), error <= 1e-5 * length(goal));
}

// The product of two intervals.
fn times(a: vec2f, b: vec2f) -> vec2f {
    let ends = a.xxyy * b.xyxy;
    return vec2f(min(min(ends.x, ends.y), min(ends.z, ends.w)), max(max(ends.x, ends.y), max(ends.z, ends.w)));
}

// Pixels that hold all of a rectangle of the ideal plane, by interval arithmetic.
fn pixel_bounds(ideal: Rect) -> Rect {
    var low = max(ideal.low, vec2f(-frame.widest_radius));
    var high = min(ideal.high, vec2f(frame.widest_radius));
    if any(low > high) {
        return nowhere();
    }
    if DISTORTED {
        let u = vec2f(low.x, high.x);
        let v = vec2f(low.y, high.y);
        let inner = clamp(vec2f(), low, high);
        let outer = max(abs(low), abs(high));
        let r2 = vec2f(dot(inner, inner), min(dot(outer, outer), frame.widest_radius * frame.widest_radius));
        if r2.x > r2.y {
            return nowhere();
        }
        let k = frame.radial;
        let radial = 1.0 + times(r2, k.x + times(r2, k.y + times(r2, k.z + times(r2, k.ww))));
        let gain = radial + 2.0 * (times(u, frame.tangential.yy) + times(v, frame.tangential.xx));
        let shift = frame.tangential.yx + frame.thin_prism;
        let x = times(gain, u) + times(r2, shift.xx);
        let y = times(gain, v) + times(r2, shift.yy);
        low = vec2f(x.x, y.x);
        high = vec2f(x.y, y.y);
    }
    return Rect(low * frame.focal + frame.principal_point, high * frame.focal + frame.principal_point);
}
