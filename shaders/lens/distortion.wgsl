// Between a lens's ideal plane and its pixels: the distortion, given DISTORTED, and the focal lengths.
// camera/distortion.rs has the same in f64.

// uses common/frame

const NEWTON_STEPS = 32u;
// So far outside any picture that nothing reaches in from there.
const NO_PIXEL = 1e9;

// Values of Frame.distortion_model.
const POLYNOMIAL = 0u;
const RATIONAL = 1u;
const FOV = 2u;
const DIVISION = 3u;
const EUCM = 4u;
const RAD_TAN_THIN_PRISM = 5u;

struct Distorted {
    point: vec2f,
    jacobian: mat2x2f,
}

// The factor G on a point at the squared radius r2, and its derivative by r2.
fn radial_gain(r2: f32) -> vec2f {
    let k = frame.radial;
    let terms = frame.model_terms;
    switch frame.distortion_model {
        case RATIONAL: {
            let numer = series(k, r2);
            let denom = series(vec4f(terms.xyz, 0.0), r2);
            let gain = numer.x / max(denom.x, 1e-6);
            return vec2f(gain, (numer.y - gain * denom.y) / max(denom.x, 1e-6));
        }
        case FOV: {
            // The terms are t = 2·tan(ω/2) and t/ω. A GPU's arctangent is not accurate relative to a small angle.
            let x2 = r2 * terms.x * terms.x;
            let near_axis = series(vec4f(-1.0 / 3.0, 0.2, -1.0 / 7.0, 1.0 / 9.0), x2);
            let ratio = atan(sqrt(x2)) * inverseSqrt(x2);
            let beyond = vec2f(ratio, (1.0 / (1.0 + x2) - ratio) / (2.0 * x2));
            return terms.y * select(beyond, near_axis, x2 < 0.09) * vec2f(1.0, terms.x * terms.x);
        }
        case DIVISION: {
            let root = sqrt(max(1.0 - 4.0 * terms.x * r2, 1e-12));
            let gain = 2.0 / (1.0 + root);
            return vec2f(gain, gain * gain * terms.x / root);
        }
        case EUCM: {
            let angle = sqrt(r2);
            let sine_ratio = sinc(angle);
            let cosine = cos(angle);
            let root = sqrt(terms.y * r2 * sine_ratio * sine_ratio + cosine * cosine);
            let denom = max(mix(cosine, root, terms.x), 1e-6);
            let gain = sine_ratio / denom;
            return vec2f(gain, (mix(1.0, cosine / root, terms.x) / (denom * denom) - gain) / (2.0 * max(r2, 1e-12)));
        }
        case RAD_TAN_THIN_PRISM: {
            let further = vec2f(terms.x + r2 * terms.y, 5.0 * terms.x + r2 * 6.0 * terms.y);
            return series(k, r2) + r2 * r2 * r2 * r2 * vec2f(r2, 1.0) * further;
        }
        default: {
            return series(k, r2);
        }
    }
}

// 1 + k1·x + … + k4·x⁴, and its derivative.
fn series(k: vec4f, x: f32) -> vec2f {
    return vec2f(1.0 + x * (k.x + x * (k.y + x * (k.z + x * k.w))), k.x + x * (2.0 * k.y + x * (3.0 * k.z + x * 4.0 * k.w)));
}

// A GPU's sine is not accurate relative to a small angle.
fn sinc(angle: f32) -> f32 {
    return select(sin(angle) / angle, 1.0 - angle * angle / 6.0 * (1.0 - angle * angle / 20.0), angle < 0.2);
}

// Applies a radial gain with its derivative, the tangential terms `skew`, and the thin prism's of r² and of r⁴.
fn displace(point: vec2f, radial: vec2f, skew: vec2f, prism: mat2x2f) -> Distorted {
    let r2 = dot(point, point);
    let gain = radial.x + 2.0 * dot(skew, point);
    let gradient = 2.0 * (radial.y * point + skew);
    let shift = skew + prism * vec2f(1.0, r2);
    let growth = 2.0 * (shift + r2 * prism[1]);
    let along_x = vec2f(gain, 0.0) + gradient.x * point + point.x * growth;
    let along_y = vec2f(0.0, gain) + gradient.y * point + point.y * growth;
    return Distorted(gain * point + r2 * shift, mat2x2f(along_x, along_y));
}

fn distort(point: vec2f) -> Distorted {
    let radial = radial_gain(dot(point, point));
    if frame.distortion_model != RAD_TAN_THIN_PRISM {
        return displace(point, radial, frame.tangential.yx, mat2x2f(frame.thin_prism, vec2f()));
    }
    let first = displace(point, radial, vec2f(), mat2x2f());
    let second = displace(first.point, vec2f(1.0, 0.0), frame.tangential.yx, mat2x2f(frame.thin_prism, frame.model_terms.zw));
    return Distorted(second.point, second.jacobian * first.jacobian);
}

fn is_unfolded(point: vec2f, jacobian: mat2x2f) -> bool {
    return length(point) < frame.radius_limit && determinant(jacobian) > 0.0 && jacobian[0].x > 0.0;
}

fn pixel_of_ideal(point: vec2f) -> vec2f {
    if !DISTORTED {
        return point * frame.focal + frame.principal_point;
    }
    let moved = distort(point);
    let is_near = length(point) < 2.0 * frame.max_radius + 1.0;
    return select(vec2f(NO_PIXEL), moved.point * frame.focal + frame.principal_point, is_near && is_unfolded(point, moved.jacobian));
}

// The ideal point of a pixel and 1, or zero past a fold. Newton's method halves a step that does not help.
fn ideal_point(pixel: vec2f) -> vec3f {
    let distorted = (pixel - frame.principal_point) / frame.focal;
    if !DISTORTED {
        return vec3f(distorted, 1.0);
    }
    var point = vec2f();
    var stride = distorted;
    var error = length(distorted);
    for (var i = 0u; i < NEWTON_STEPS && error > 2e-7 * length(distorted); i++) {
        let trial = point + stride;
        let moved = distort(trial);
        let j = moved.jacobian;
        let residual = distorted - moved.point;
        if is_unfolded(trial, j) && length(residual) < error {
            point = trial;
            error = length(residual);
            stride = mat2x2f(j[1].y, -j[0].y, -j[1].x, j[0].x) * residual / determinant(j);
        } else {
            stride *= 0.5;
        }
    }
    return select(vec3f(), vec3f(point, 1.0), error <= 1e-5 * length(distorted));
}

// The product of two intervals.
fn times(a: vec2f, b: vec2f) -> vec2f {
    let ends = a.xxyy * b.xyxy;
    return vec2f(min(min(ends.x, ends.y), min(ends.z, ends.w)), max(max(ends.x, ends.y), max(ends.z, ends.w)));
}

fn squared_radii(rect: Rect) -> vec2f {
    let inner = clamp(vec2f(), rect.low, rect.high);
    let outer = max(abs(rect.low), abs(rect.high));
    return vec2f(dot(inner, inner), dot(outer, outer));
}

// Bounds a rectangle after the radial gain. Within the picture, the distorted radius grows with the ideal one.
fn radial_bounds(rect: Rect, r2: vec2f) -> Rect {
    let radii = sqrt(r2) * vec2f(0.9999 * radial_gain(r2.x).x, 1.0001 * radial_gain(r2.y).x);
    // A unit direction's component on one axis is largest where the other coordinate is smallest.
    let min_abs = max(abs(clamp(vec2f(), rect.low, rect.high)), vec2f(1e-15)).yx;
    let max_abs = max(max(abs(rect.low), abs(rect.high)), vec2f(1e-15)).yx;
    let beside_low = select(max_abs, min_abs, rect.low < vec2f());
    let beside_high = select(max_abs, min_abs, rect.high > vec2f());
    let low = rect.low * inverseSqrt(rect.low * rect.low + beside_low * beside_low);
    let high = rect.high * inverseSqrt(rect.high * rect.high + beside_high * beside_high);
    return Rect(min(low * radii.x, low * radii.y), max(high * radii.x, high * radii.y));
}

// Bounds displace() of a rectangle, given intervals of its squared radius and of the gain.
fn displaced_bounds(rect: Rect, r2: vec2f, radial: vec2f, quartic_prism: vec2f) -> Rect {
    let u = vec2f(rect.low.x, rect.high.x);
    let v = vec2f(rect.low.y, rect.high.y);
    let gain = radial + 2.0 * (times(u, frame.tangential.yy) + times(v, frame.tangential.xx));
    let shift = frame.tangential.yx + frame.thin_prism;
    let x = times(gain, u) + times(r2, shift.x + times(r2, quartic_prism.xx));
    let y = times(gain, v) + times(r2, shift.y + times(r2, quartic_prism.yy));
    return Rect(vec2f(x.x, y.x), vec2f(x.y, y.y));
}

fn distorted_bounds(rect: Rect, r2: vec2f) -> Rect {
    if frame.distortion_model == POLYNOMIAL {
        let k = frame.radial;
        return displaced_bounds(rect, r2, 1.0 + times(r2, k.x + times(r2, k.y + times(r2, k.z + times(r2, k.ww)))), vec2f());
    }
    let moved = radial_bounds(rect, r2);
    if frame.distortion_model == RAD_TAN_THIN_PRISM {
        return displaced_bounds(moved, squared_radii(moved), vec2f(1.0), frame.model_terms.zw);
    }
    let rest = displaced_bounds(rect, r2, vec2f(), vec2f());
    return Rect(moved.low + rest.low, moved.high + rest.high);
}

// The pixel bounds of a rectangle of the ideal plane, by interval arithmetic.
fn pixel_bounds(ideal: Rect) -> Rect {
    var rect = Rect(max(ideal.low, vec2f(-frame.max_radius)), min(ideal.high, vec2f(frame.max_radius)));
    if any(rect.low > rect.high) {
        return nowhere();
    }
    if DISTORTED {
        let r2 = min(squared_radii(rect), vec2f(FAR, frame.max_radius * frame.max_radius));
        if r2.x > r2.y {
            return nowhere();
        }
        rect = distorted_bounds(rect, r2);
    }
    return Rect(rect.low * frame.focal + frame.principal_point, rect.high * frame.focal + frame.principal_point);
}
