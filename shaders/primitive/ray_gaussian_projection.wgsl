// Projects a Gaussian to the record of ray_gaussian.wgsl.

// uses primitive/gaussian
// uses primitive/ray_gaussian

// A Gaussian's cone of hits, and what was learnt on the way to it.
struct Cone {
    splat: Splat,
    bounds: Rect,
    nearest: f32,
    // False for a splat that is too faint, or that the camera is inside.
    has_hits: bool,
}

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
// `reach` is the squared radius of the hits, in standard deviations.
fn spread_of(seen: Seen, reach: f32, gradients: mat2x2f) -> Rect {
    var ranges: mat2x2f;
    for (var i = 0; i < 2; i++) {
        let sizes = mat2x3f(seen.x, seen.y) * gradients[i];
        let across = dot(sizes, sizes) + frame.filter_variance * dot(gradients[i], gradients[i]);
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

fn cone_of(gaussian: Gaussian) -> Cone {
    let center = to_camera(gaussian.position);
    let aim = aim_at(center);
    let seen = see(gaussian, aim);
    let c = covariance(seen);
    let peak = peak_of(seen, c);

    // The covariance's larger eigenvalue, and its axis.
    let half_gap = 0.5 * (dot(c.x, c.x) - dot(c.y, c.y));
    let skew = dot(c.x, c.y);
    let split = length(vec2f(half_gap, skew));
    let larger = max(0.5 * (dot(c.x, c.x) + dot(c.y, c.y)) + frame.filter_variance + split, 1e-15);
    let long = normalize(select(vec2f(skew, split - half_gap), vec2f(split + half_gap + 1e-18, skew), half_gap >= 0.0));

    let rows = aim.rows * (1.0 / aim.depth);
    var splat: Splat;
    splat.u = rows * vec3f(long * (SQRT_HALF_LOG2_E * inverseSqrt(larger)), 0.0);
    splat.v = rows * vec3f(vec2f(-long.y, long.x) * (SQRT_HALF_LOG2_E * sqrt(larger / c.det)), 0.0);
    splat.w = rows * vec3f(-peak.slope, 1.0);
    splat.thickness = peak.variance / (SQRT_HALF_LOG2_E * SQRT_HALF_LOG2_E);
    splat.log2_opacity = log2_opacity(gaussian, c);

    let reach = max(reach_squared(splat), 0.0) / (SQRT_HALF_LOG2_E * SQRT_HALF_LOG2_E);
    let deep = sqrt(reach) * length(seen.z);
    var bounds: Rect;
    if PERSPECTIVE {
        let spread = spread_of(seen, reach, mat2x2f(1.0, 0.0, 0.0, 1.0));
        let direction = center.xy / center.z;
        bounds = pixel_bounds(Rect(direction + spread.low / frame.focal, direction + spread.high / frame.focal));
    } else {
        let axis = aim.rows[2];
        let pixel = 1.0 / frame.mean_focal;
        let spread = spread_of(seen, reach, transpose(mat2x3f(aim.rows[0], aim.rows[1])) * gradients_at(axis) * pixel);
        let angle = cone_angle(sqrt(reach * larger) * pixel, deep);
        bounds = padded_cone_bounds(axis, angle, Rect(spread.low * pixel, spread.high * pixel));
    }
    let is_outside = (splat.log2_opacity - frame.log2_threshold) * splat.thickness < 1.0;
    // A hit's peak lies within the ellipsoid.
    return Cone(splat, bounds, aim.depth * max(1.0 - deep - DEPTH_MARGIN, 0.0), reach > 0.0 && is_outside);
}

// Whether a Gaussian within this sphere (centre, largest standard deviation) could reach the band.
fn sphere_may_reach(sphere: vec4f) -> bool {
    let center = to_camera(sphere.xyz);
    let depth = select(length(center), center.z, PERSPECTIVE);
    let pixel = 1.0 / select(frame.mean_focal, min(frame.focal.x, frame.focal.y), PERSPECTIVE);
    let size = sphere.w / depth;
    let radius = greatest_reach() * sqrt(size * size + frame.filter_variance * pixel * pixel);
    if !(depth >= frame.near) || radius >= 0.9 {
        return depth >= frame.near;
    }
    if PERSPECTIVE {
        let direction = center.xy / center.z;
        let reach = radius * (1.0 + abs(direction)) / (1.0 - radius);
        return is_in_band(pixel_bounds(Rect(direction - reach, direction + reach)));
    }
    return is_in_band(padded_cone_bounds(center / depth, radius / (1.0 - radius), everywhere()));
}

fn is_visible(index: u32) -> bool {
    // Most splats fail the first test, which reads half as much.
    if !sphere_may_reach(load_sphere(index)) {
        return false;
    }
    let cone = cone_of(load_gaussian(index));
    return cone.has_hits && has_tiles(cone.bounds) && (!PLAIN_LENS || reaches(cone.splat, plain_area(band_rect())));
}

fn project(index: u32) -> Projected {
    let gaussian = load_gaussian(index);
    var cone = cone_of(gaussian);
    cone.splat.color = pack_color(color_towards(index, normalize(gaussian.position - frame.eye)), 0u);
    cone.splat.tiles = pack_bounds(cone.bounds);
    let depth = SplatDepth(global_key(to_camera(gaussian.position)), cone.nearest);
    let record = pack_record(cone.splat, depth);
    return Projected(record[0], record[1], depth.global_key, depth.nearest);
}
