// Projects a Gaussian through a pinhole lens, to the records of screen_gaussian.wgsl.

// uses common/scene
// uses primitive/screen_gaussian

// Scales the footprint so that its squared distance is an exponent of 2, not twice one of e.
const SQRT_HALF_LOG2_E = 0.8493218003;
// The Jacobian is taken no farther beyond the image than this share of its size.
const JACOBIAN_MARGIN = 0.15;
// A wider axis looks no different, and its fourth power would overflow.
const WIDEST_PIXELS = 1e7;

// A Gaussian in camera space.
struct Seen {
    z: f32,
    // x/z and y/z
    direction: vec2f,
    // Column i holds coordinate i of each of the three axes, divided by z.
    spread: mat3x3f,
    opacity: f32,
}

// The screen covariance C = Gram(x, y) + filter·I, in terms that do not cancel for flat splats or needles.
struct Covariance {
    x: vec3f,
    y: vec3f,
    normal: vec3f,
    det: f32,
}

fn to_camera(position: vec3f) -> vec3f {
    return frame.camera_from_world * (position - frame.eye);
}

fn see(gaussian: Gaussian) -> Seen {
    let center = to_camera(gaussian.position);
    var axes = frame.camera_from_world * gaussian.axes;
    let widest = WIDEST_PIXELS / max(frame.focal.x, frame.focal.y);
    for (var i = 0; i < 3; i++) {
        let size = abs(axes[i]);
        axes[i] *= 1.0 / max(center.z, max(size.x, max(size.y, size.z)) / widest);
    }
    return Seen(center.z, center.xy / center.z, transpose(axes), gaussian.opacity);
}

fn jacobian_direction(direction: vec2f) -> vec2f {
    let size = vec2f(frame.image_size);
    let low = (-JACOBIAN_MARGIN * size - frame.principal_point) / frame.focal;
    return clamp(direction, low, low + (1.0 + 2.0 * JACOBIAN_MARGIN) * size / frame.focal);
}

fn covariance(seen: Seen, direction: vec2f) -> Covariance {
    let h = frame.filter_variance;
    let x = frame.focal.x * (seen.spread[0] - direction.x * seen.spread[2]);
    let y = frame.focal.y * (seen.spread[1] - direction.y * seen.spread[2]);
    let normal = cross(x, y);
    return Covariance(x, y, normal, max(dot(normal, normal) + h * (dot(x, x) + dot(y, y) + h), 1e-30));
}

// The factors for which |whiten(factors, v)|² = vᵀC⁻¹v.
fn whitening(c: Covariance) -> vec3f {
    let xx = max(dot(c.x, c.x) + frame.filter_variance, 1e-15);
    let y_given_x = sqrt(xx / c.det);
    return vec3f(inverseSqrt(xx), -y_given_x * dot(c.x, c.y) / xx, y_given_x);
}

// Whether a Gaussian within this sphere (centre, largest standard deviation) could reach `rect`.
fn sphere_may_reach(sphere: vec4f, rect: Rect) -> bool {
    let center = to_camera(sphere.xyz);
    let direction = center.xy / center.z;
    let slant = jacobian_direction(direction);
    let size = frame.focal * sphere.w / center.z;
    let variance = size * size * (1.0 + slant * slant) + frame.filter_variance;
    // The 1.1 covers rounding, and rotations that are not quite orthonormal.
    let reach = 1.1 * sqrt(max(REACH_MARGIN - frame.log2_threshold, 0.0) * variance) / SQRT_HALF_LOG2_E;
    let pixel = frame.focal * direction + frame.principal_point;
    return center.z >= frame.near && all(abs(pixel - clamp(pixel, rect.low, rect.high)) <= reach);
}

// The splat's record, but for its colour and columns.
fn project_footprint(seen: Seen) -> Splat {
    let c = covariance(seen, jacobian_direction(seen.direction));
    let opacity = seen.opacity * select(1.0, sqrt(dot(c.normal, c.normal) / c.det), frame.antialiased != 0u);
    let center = frame.focal * seen.direction + frame.principal_point;
    return Splat(center, log2(max(opacity, 1e-30)), 0u, SQRT_HALF_LOG2_E * whitening(c), 0u);
}

fn with_color_and_columns(footprint: Splat, color: vec3f) -> Splat {
    const LARGEST_HALF_FLOAT = 65504.0;
    let halves = min(color, vec3f(LARGEST_HALF_FLOAT));
    // An empty range becomes column 0, where it finds no rows or harmless ones.
    let columns = tiles_within(x_range(footprint), 0u);
    var splat = footprint;
    splat.red_and_green = pack2x16float(halves.rg);
    splat.blue_and_columns = pack2x16float(vec2f(halves.b, 0.0)) | (columns.x << 16u) | ((max(columns.y, 1u) - 1u) << 24u);
    return splat;
}

fn project_depth(seen: Seen, splat: Splat) -> SplatDepth {
    let h = frame.filter_variance;
    // Depth is exact only with the true Jacobian, not the footprint's clamped one.
    let c = covariance(seen, seen.direction);
    // Dividing by √det early keeps the squares in range.
    let norm = inverseSqrt(c.det);
    let z = seen.spread[2] * norm;
    let z_cross_x = cross(z, c.x);
    let z_cross_y = cross(z, c.y);
    let volume = dot(c.normal, z);
    // The variance of relative depth along a fixed ray.
    let variance = volume * volume + h * (dot(z_cross_x, z_cross_x) + dot(z_cross_y, z_cross_y) + h * dot(z, z));
    let slope = norm * vec2f(dot(c.normal, z_cross_y) + h * dot(c.x, z), h * dot(c.y, z) - dot(c.normal, z_cross_x));

    var depth = SplatDepth(sqrt(variance) * whitening(c), seen.z, slope, seen.z, 0.0);
    depth.nearest = depth_range(splat, depth, band_rect()).x;
    return depth;
}
