// Projects a Gaussian to the record of ray_gaussian.wgsl.

// uses primitive/ellipsoid
// uses primitive/ray_gaussian

// A Gaussian's cone of hits, with its screen and depth bounds.
struct Cone {
    splat: Splat,
    bounds: Rect,
    nearest: f32,
    // False for a splat that is too faint, or that the camera is inside.
    has_hits: bool,
}

fn cone_of(gaussian: Gaussian) -> Cone {
    let center = to_camera(gaussian.position);
    let jacobian = jacobian_at(center);
    let projected = project_axes(gaussian, jacobian);
    let c = covariance(projected);
    let peak = peak_of(projected, c);

    // The covariance's larger eigenvalue, and its axis.
    let half_gap = 0.5 * (dot(c.x, c.x) - dot(c.y, c.y));
    let skew = dot(c.x, c.y);
    let split = length(vec2f(half_gap, skew));
    let larger = max(0.5 * (dot(c.x, c.x) + dot(c.y, c.y)) + frame.filter_variance + split, 1e-15);
    let long = normalize(select(vec2f(skew, split - half_gap), vec2f(split + half_gap + 1e-18, skew), half_gap >= 0.0));

    let rows = jacobian.rows * (1.0 / jacobian.depth);
    var splat: Splat;
    splat.u = rows * vec3f(long * (SQRT_HALF_LOG2_E * inverseSqrt(larger)), 0.0);
    splat.v = rows * vec3f(vec2f(-long.y, long.x) * (SQRT_HALF_LOG2_E * sqrt(larger / c.det)), 0.0);
    splat.w = rows * vec3f(-peak.slope, 1.0);
    splat.thickness = peak.variance / (SQRT_HALF_LOG2_E * SQRT_HALF_LOG2_E);
    splat.log2_opacity = log2_opacity(gaussian, c);

    let cutoff_sq = max(cutoff_squared(splat), 0.0) / (SQRT_HALF_LOG2_E * SQRT_HALF_LOG2_E);
    let is_outside = (splat.log2_opacity - frame.log2_threshold) * splat.thickness < 1.0;
    let bounds = ellipsoid_bounds(center, jacobian, projected, cutoff_sq, frame.filter_variance, larger);
    // A hit's peak lies within the ellipsoid.
    return Cone(splat, bounds, nearest_depth(jacobian, projected, cutoff_sq), cutoff_sq > 0.0 && is_outside);
}

fn is_visible(index: u32) -> bool {
    // Most splats fail the first test, which reads half as much.
    if !sphere_may_hit(load_sphere(index)) {
        return false;
    }
    let cone = cone_of(load_gaussian(index));
    return cone.has_hits && has_tiles(cone.bounds) && (!PLAIN_PINHOLE || may_hit(cone.splat, pinhole_ray_bounds(band_rect())));
}

fn project(index: u32) -> Projected {
    let gaussian = load_gaussian(index);
    var cone = cone_of(gaussian);
    cone.splat.color = pack_color(color_of(index, gaussian));
    cone.splat.tiles = pack_bounds(cone.bounds);
    let record = pack_record(cone.splat, SplatDepth(cone.nearest));
    return Projected(record[0], record[1], global_key(gaussian.position), cone.nearest, record);
}
