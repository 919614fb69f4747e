// Projects a 2D Gaussian to the record of flat_gaussian.wgsl.

// uses primitive/ellipsoid
// uses primitive/flat_gaussian

// Relative to its depth, a splat is at least this large and its plane this far from the camera, so that nothing
// overflows. Either is a hundredth of a pixel at a focal length of 100,000.
const MIN_SIZE = 1e-7;

struct Footprint {
    splat: Splat,
    bounds: Rect,
    nearest: f32,
}

fn load_flat(index: u32) -> Gaussian {
    var gaussian = load_gaussian(index);
    gaussian.axes[2] = vec3f();
    gaussian.normal = normalize(cross(unit(gaussian.axes[0]), unit(gaussian.axes[1])));
    return gaussian;
}

// The square of a long vector would overflow.
fn unit(vector: vec3f) -> vec3f {
    let size = abs(vector);
    return normalize(vector / max(size.x, max(size.y, size.z)));
}

// The gradients of u, v and w by a pixel's ray, by Cramer's rule.
fn plane_gradients(gaussian: Gaussian, center: vec3f, depth: f32) -> mat3x3f {
    let unit_axes = mat2x3f(unit(gaussian.axes[0]), unit(gaussian.axes[1]));
    let sizes = vec2f(dot(unit_axes[0], gaussian.axes[0]), dot(unit_axes[1], gaussian.axes[1])) / depth;
    let axes = frame.camera_from_world * unit_axes;
    let ray = select(center / depth, vec3f(0.0, 0.0, 1.0), ORTHOGRAPHIC);
    let normal = cross(axes[0], axes[1]);
    let facing = dot(normal, ray);
    let det = select(facing, MIN_SIZE, abs(facing) < MIN_SIZE);
    let scales = SQRT_HALF_LOG2_E / clamp(sizes, vec2f(MIN_SIZE), vec2f(1.0 / MIN_SIZE));
    return mat3x3f(cross(axes[1], ray) * scales.x, cross(ray, axes[0]) * scales.y, normal) * (1.0 / det);
}

fn disc_bounds(center: vec2f, radius: f32) -> Rect {
    let width = f32(frame.image_size.x);
    if WRAPS && (center.x < radius || center.x > width - radius) {
        return Rect(vec2f(0.0, center.y - radius), vec2f(width, center.y + radius));
    }
    return Rect(center - radius, center + radius);
}

fn footprint_of(gaussian: Gaussian) -> Footprint {
    let center = to_camera(gaussian.position);
    let jacobian = jacobian_at(center);
    var rows = plane_gradients(gaussian, center, jacobian.depth);
    if PLAIN_PINHOLE {
        let focal = frame.focal * select(1.0, center.z, ORTHOGRAPHIC);
        rows = mat3x3f(vec3f(rows[0].xy / focal, 0.0), vec3f(rows[1].xy / focal, 0.0), vec3f(rows[2].xy / focal, 1.0));
    }
    let tilt = vec2f(rows[0].y, rows[1].y);
    let rotation = unit_or(tilt, vec2f(0.0, 1.0));

    var splat: Splat;
    splat.center = pixel_of(center);
    splat.u = (rotation.y * rows[0] - rotation.x * rows[1]) * vec3f(1.0, 0.0, 1.0);
    splat.v = rotation.x * rows[0] + rotation.y * rows[1];
    splat.w = rows[2];
    splat.center_depth = jacobian.depth;
    splat.log2_opacity = log2(max(gaussian.opacity, 1e-30));

    let projected = project_axes(gaussian, jacobian);
    let cutoff_sq = max(cutoff_squared(splat), 0.0) / (SQRT_HALF_LOG2_E * SQRT_HALF_LOG2_E);
    var bounds = ellipsoid_bounds(center, jacobian, projected, cutoff_sq, 0.0,
        dot(projected.x, projected.x) + dot(projected.y, projected.y));
    let disc = disc_bounds(splat.center, disc_radius(splat));
    if is_in_band(disc) {
        bounds = Rect(min(bounds.low, disc.low), max(bounds.high, disc.high));
    }
    return Footprint(splat, bounds, max(nearest_depth(jacobian, projected, cutoff_sq), frame.near));
}

// A lens that bends rays may stretch the disc farther than a sphere's bounds allow for.
fn disc_may_hit_band(position: vec3f) -> bool {
    let center = to_camera(position);
    let radius = max_hit_sigmas() * sqrt(frame.filter_variance);
    return !PLAIN_PINHOLE && select(length(center), center.z, PERSPECTIVE) >= frame.near
        && is_in_band(disc_bounds(pixel_of(center), radius));
}

fn is_visible(index: u32) -> bool {
    // Most splats fail the first test, which reads half as much.
    let sphere = load_sphere(index);
    if !(sphere_may_hit(sphere) || disc_may_hit_band(sphere.xyz)) {
        return false;
    }
    let footprint = footprint_of(load_flat(index));
    let has_hits = cutoff_squared(footprint.splat) > 0.0 && has_tiles(footprint.bounds);
    return has_hits && (!PLAIN_PINHOLE || may_hit(footprint.splat, pinhole_ray_bounds(band_rect())));
}

fn project(index: u32) -> Projected {
    let gaussian = load_flat(index);
    var footprint = footprint_of(gaussian);
    footprint.splat.color = pack_color(color_of(index, gaussian));
    footprint.splat.tiles = pack_bounds(footprint.bounds);
    let record = pack_record(footprint.splat, SplatDepth(footprint.nearest));
    return Projected(record[0], record[1], global_key(gaussian.position), footprint.nearest, record);
}
