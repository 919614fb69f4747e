// A triangle. Rays intersect it in camera space, so it needs no clipping and no lens bends it.

// uses common/ray_sample_point

// Colours and opacities have ten bits each. This scale holds bytes exactly.
const CHANNEL_STEPS = 1020.0;
const HAS_TIGHT_COVERAGE = false;

struct Splat {
    corners: mat3x3f,
    // Each corner's red, green and blue, and then the three opacities.
    colors: vec4u,
    tiles: u32,
}

struct SplatDepth {
    nearest: f32,
}

fn pack_record(splat: Splat, depth: SplatDepth) -> array<Packed, 2> {
    let c = splat.corners;
    return array(
        Packed(vec4u(bitcast<vec3u>(c[0]), splat.colors.x), vec4u(bitcast<vec3u>(c[1]), splat.colors.y)),
        Packed(
            vec4u(bitcast<vec3u>(c[2]), splat.colors.z),
            vec4u(splat.colors.w, splat.tiles, 0u, bitcast<u32>(depth.nearest)),
        ),
    );
}

fn unpack_splat(first: Packed, second: Packed) -> Splat {
    return Splat(
        mat3x3f(bitcast<vec3f>(first.low.xyz), bitcast<vec3f>(first.high.xyz), bitcast<vec3f>(second.low.xyz)),
        vec4u(first.low.w, first.high.w, second.low.w, second.high.x),
        second.high.y,
    );
}

fn unpack_depth(first: Packed, second: Packed) -> SplatDepth {
    return SplatDepth(bitcast<f32>(second.high.w));
}

fn nearest_of(splat: Splat, depth: SplatDepth) -> f32 {
    return depth.nearest;
}

fn tiles_of(splat: Splat) -> u32 {
    return splat.tiles;
}

fn unpack_channels(packed: u32) -> vec3f {
    return vec3f((vec3u(packed) >> vec3u(0u, 10u, 20u)) & vec3u(0x3ffu)) / CHANNEL_STEPS;
}

// The corners, on the rays that pass through them.
fn corner_rays(splat: Splat) -> mat3x3f {
    let c = splat.corners;
    if ORTHOGRAPHIC {
        return mat3x3f(vec3f(c[0].xy, 1.0), vec3f(c[1].xy, 1.0), vec3f(c[2].xy, 1.0));
    }
    return c;
}

// A corner as seen along the ray, which is then the origin. Triangles that share it round it alike.
fn project_along(ray: vec3f, corner: vec3f) -> vec2f {
    if ORTHOGRAPHIC {
        return corner.xy - ray.xy;
    }
    if PERSPECTIVE {
        return fma(-ray.xy, corner.zz, corner.xy);
    }
    let a = perpendicular(ray);
    let b = cross(ray, a);
    return fma(vec2f(a.x, b.x), corner.xx, fma(vec2f(a.y, b.y), corner.yy, vec2f(a.z, b.z) * corner.z));
}

// The side of an edge on which the origin lies, and exactly the other for the edge reversed: comparing the products
// leaves nothing to fuse. An origin on the edge counts as moved by (ε, ε²), so that one triangle there holds it.
fn side(a: vec2f, b: vec2f) -> i32 {
    let more = vec3f(a.x * b.y, a.y, b.x);
    let less = vec3f(a.y * b.x, b.y, a.x);
    let signs = vec3i(more > less) - vec3i(more < less);
    return select(select(signs.z, signs.y, signs.y != 0), signs.x, signs.x != 0);
}

// The barycentric weights of the point at which the ray's line meets the triangle, or zero if it misses.
fn weights_along(splat: Splat, ray: vec3f) -> vec3f {
    let a = project_along(ray, splat.corners[0]);
    let b = project_along(ray, splat.corners[1]);
    let c = project_along(ray, splat.corners[2]);
    let sides = side(b, c) + side(c, a) + side(a, b);
    let signed = fma(vec3f(b.x, c.x, a.x), vec3f(c.y, a.y, b.y), -vec3f(b.y, c.y, a.y) * vec3f(c.x, a.x, b.x));
    let areas = max(signed * f32(sides), vec3f(1e-37));
    return select(vec3f(), areas / (areas.x + areas.y + areas.z), abs(sides) == 3);
}

fn depth_from(splat: Splat, weights: vec3f, ray: vec3f) -> f32 {
    let c = splat.corners;
    // From the first corner, so that a triangle that faces a pinhole has exactly one depth.
    let point = fma(c[2] - c[0], weights.zzz, fma(c[1] - c[0], weights.yyy, c[0]));
    return select(fma(point.x, ray.x, fma(point.y, ray.y, point.z * ray.z)), point.z, PERSPECTIVE);
}

fn shade(splat: Splat, ray: vec3f) -> vec4f {
    let weights = weights_along(splat, ray);
    let colors = mat3x3f(unpack_channels(splat.colors.x), unpack_channels(splat.colors.y), unpack_channels(splat.colors.z));
    let opacity = dot(unpack_channels(splat.colors.w), weights);
    let inside = 3.0 * min(weights.x, min(weights.y, weights.z));
    let strength = log2(max(opacity, 1e-30)) + (1.0 - frame.hardness) * log2(max(inside, 1e-37));
    return vec4f(colors * weights, select(-FAR, strength, opacity > 0.0 && depth_from(splat, weights, ray) >= frame.near));
}

fn depth_at(splat: Splat, depth: SplatDepth, ray: vec3f) -> f32 {
    return depth_from(splat, weights_along(splat, ray), ray);
}

// The normal that points away from the camera.
fn far_normal(splat: Splat) -> vec3f {
    let c = splat.corners;
    let normal = cross(c[1] - c[0], c[2] - c[0]);
    return select(normal, -normal, select(dot(normal, c[0]), normal.z, ORTHOGRAPHIC) < 0.0);
}

// range_over(), widened by what rounding can do to a gradient that is made of vectors of these lengths.
fn rough_range_over(rays: RayBounds, gradient: vec3f, a: vec3f, b: vec3f) -> vec2f {
    let size = length(rays.center) + length(rays.across) + length(rays.down);
    return range_over(rays, gradient) + vec2f(-1.0, 1.0) * (2e-6 * size * length(a) * length(b));
}

// Whether all corners are beyond the plane through the camera, `a` and `b`.
fn is_beyond(splat: Splat, a: vec3f, b: vec3f) -> bool {
    let c = corner_rays(splat);
    let error = 1e-6 * length(a) * length(b) * vec3f(length(c[0]), length(c[1]), length(c[2]));
    return all(cross(a, b) * c > error);
}

fn is_beside(splat: Splat, rays: RayBounds) -> bool {
    return is_beyond(splat, rays.down, rays.center + rays.across) || is_beyond(splat, rays.center - rays.across, rays.down)
        || is_beyond(splat, rays.center + rays.down, rays.across) || is_beyond(splat, rays.across, rays.center - rays.down);
}

// Which way round the camera sees the corners: 1 or −1, or 0 where the triangle is too nearly edge on to tell.
fn winding(splat: Splat) -> f32 {
    let c = corner_rays(splat);
    let volume = dot(c[0], cross(c[1] - c[0], c[2] - c[0]));
    return select(0.0, sign(volume), abs(volume) > 1e-6 * length(c[0]) * length(c[1] - c[0]) * length(c[2] - c[0]));
}

// False if a plane through the camera and an edge, of the triangle or of the ray bounds, separates the two.
fn may_hit(splat: Splat, rays: RayBounds) -> bool {
    let c = corner_rays(splat);
    let orientation = winding(splat);
    var outside = vec2<bool>();
    for (var i = 0u; i < 3u; i++) {
        let edge = c[(i + 1u) % 3u] - c[i];
        let range = rough_range_over(rays, cross(c[i], edge), c[i], edge);
        outside |= vec2f(-range.y, range.x) > vec2f();
    }
    return !select(all(outside), select(outside.y, outside.x, orientation > 0.0), orientation != 0.0) && !is_beside(splat, rays);
}

fn coverage_of(splat: Splat, first: vec2u) -> u32 {
    return coverage_by_tiles(splat, first);
}

fn y_bounds_in(splat: Splat, strip: vec2f) -> vec2f {
    let c = corner_rays(splat);
    var y_bounds = vec2f(-FAR, FAR);
    for (var i = 0u; i < 3u; i++) {
        let edge = c[(i + 1u) % 3u] - c[i];
        let error = 2e-6 * (1.0 + frame.max_radius) * length(c[i]) * length(edge);
        y_bounds = clip_y_bounds(y_bounds, ray_strip(strip), -winding(splat) * cross(c[i], edge), error);
    }
    return pixel_y_bounds(y_bounds);
}

fn depth_range(splat: Splat, depth: SplatDepth, rays: RayBounds) -> vec2f {
    if ORTHOGRAPHIC || all(rays.center == vec3f()) {
        return vec2f(depth.nearest, FAR);
    }
    let c = splat.corners;
    let normal = far_normal(splat);
    let error = 2e-6 * length(c[1] - c[0]) * length(c[2] - c[0]) * max(length(c[0]), max(length(c[1]), length(c[2])));
    let height = dot(normal, c[0]) + vec2f(-error, error);
    let n_dot_ray = rough_range_over(rays, normal, c[1] - c[0], c[2] - c[0]);
    let min_depth = select(0.0, height.x / n_dot_ray.y, n_dot_ray.y > 0.0);
    return vec2f(max(depth.nearest, min_depth), select(FAR, max_ray_length(rays) * height.y / n_dot_ray.x, n_dot_ray.x > 0.0));
}

alias BatchSplat = array<Packed, 2>;

fn to_batch_splat(splat: Splat, rays: RayBounds) -> BatchSplat {
    return pack_record(splat, SplatDepth());
}

fn empty_batch_splat() -> BatchSplat {
    return BatchSplat();
}

fn shade_batch_splat(batched: BatchSplat, offset: vec2f, ray: vec3f) -> vec4f {
    return shade(unpack_splat(batched[0], batched[1]), ray);
}
