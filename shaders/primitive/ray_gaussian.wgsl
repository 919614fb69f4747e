// A Gaussian that is evaluated where its density peaks along each ray.
//
// Three linear functions of the ray give u, v and w. With s = u² + v² and D = w² + thickness·s, alpha is
// opacity·2^(−s/D), the depth is w/D, and there is no hit unless w > 0. So the hits form a cone, s ≤ (slope·w)².

// uses common/ray_sample_point
// uses primitive/cone

const HAS_TIGHT_COVERAGE = false;

struct Splat {
    // u and v follow the long and the short axis of the footprint.
    u: vec3f,
    v: vec3f,
    w: vec3f,
    thickness: f32,
    log2_opacity: f32,
    color: vec2u,
    tiles: u32,
}

struct SplatDepth {
    nearest: f32,
}

fn pack_record(splat: Splat, depth: SplatDepth) -> array<Packed, 2> {
    return array(
        // Metal cannot cast a field that it has packed into 12 bytes, so each is widened first.
        Packed(bitcast<vec4u>(vec4f(splat.u, splat.thickness)), bitcast<vec4u>(vec4f(splat.v, splat.log2_opacity))),
        Packed(
            vec4u(bitcast<vec4u>(vec4f(splat.w, 0.0)).xyz, splat.color.x),
            vec4u(splat.color.y, splat.tiles, 0u, bitcast<u32>(depth.nearest)),
        ),
    );
}

fn unpack_splat(first: Packed, second: Packed) -> Splat {
    let u = bitcast<vec4f>(first.low);
    let v = bitcast<vec4f>(first.high);
    return Splat(u.xyz, v.xyz, bitcast<vec3f>(second.low.xyz), u.w, v.w, vec2u(second.low.w, second.high.x), second.high.y);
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

// s, w and 1/D.
fn terms(splat: Splat, ray: vec3f) -> vec3f {
    let u = apply(splat.u, ray);
    let v = apply(splat.v, ray);
    let w = apply(splat.w, ray);
    let s = fma(u, u, v * v);
    return vec3f(s, w, 1.0 / fma(splat.thickness, s, w * w));
}

fn shade(splat: Splat, ray: vec3f) -> vec4f {
    let t = terms(splat, ray);
    return vec4f(unpack_color(splat.color), select(-FAR, fma(-t.x, t.z, splat.log2_opacity), t.y > 0.0));
}

fn depth_at(splat: Splat, depth: SplatDepth, ray: vec3f) -> f32 {
    let t = terms(splat, ray);
    return t.y * t.z;
}

// The maximum s/D of a hit.
fn cutoff_squared(splat: Splat) -> f32 {
    return splat.log2_opacity - frame.log2_threshold + CUTOFF_MARGIN;
}

// w²/D at the edge of the cone, where it is smallest.
fn edge_ratio(splat: Splat) -> f32 {
    return max(1.0 - cutoff_squared(splat) * splat.thickness, 1e-6);
}

fn cone_slope(splat: Splat) -> f32 {
    return sqrt(cutoff_squared(splat) / edge_ratio(splat));
}

// Looks for a tangent plane of the cone that has all the rays outside: across either axis, or facing the rays.
fn may_hit(splat: Splat, rays: RayBounds) -> bool {
    let rows = mat3x3f(splat.u, splat.v, splat.w * cone_slope(splat));
    let center = rays.center * rows;
    let across = rays.across * rows;
    let down = rays.down * rows;
    let facing = center.xy * inverseSqrt(max(dot(center.xy, center.xy), 1e-30));
    let side = select(vec2f(-1.0), vec2f(1.0), center.xy > vec2f());
    let at_center = vec3f(side * center.xy, dot(facing, center.xy)) - center.z;
    let along = abs(vec3f(side * across.xy, dot(facing, across.xy)) - across.z);
    let along_down = abs(vec3f(side * down.xy, dot(facing, down.xy)) - down.z);
    return all(at_center <= along + along_down);
}

fn coverage_of(splat: Splat, first: vec2u) -> u32 {
    return coverage_by_tiles(splat, first);
}

fn y_bounds_in(splat: Splat, strip: vec2f) -> vec2f {
    return pixel_y_bounds(cone_y_bounds(mat3x3f(splat.u, splat.v, splat.w * cone_slope(splat)), ray_strip(strip)));
}

fn depth_range(splat: Splat, depth: SplatDepth, rays: RayBounds) -> vec2f {
    if all(rays.center == vec3f()) {
        return vec2f(depth.nearest, FAR);
    }
    let margin = DEPTH_MARGIN * dot(abs(splat.w), abs(rays.center));
    let w = range_over(rays, splat.w) + vec2f(-margin, margin);
    var min_depth = max(depth.nearest, edge_ratio(splat) / w.y);
    if w.x <= 0.0 {
        return vec2f(min_depth, FAR);
    }
    let u = abs(range_over(rays, splat.u));
    let v = abs(range_over(rays, splat.v));
    let corner = vec2f(max(u.x, u.y), max(v.x, v.y));
    // w / (w² + t) rises and then falls, so its minimum is at an end of the range.
    let ends = w / (w * w + splat.thickness * dot(corner, corner) * (1.0 + CUTOFF_MARGIN));
    return vec2f(max(min_depth, min(ends.x, ends.y)), max_ray_length(rays) / w.x);
}

// Rotating (u, v) and scaling all three functions changes no alpha. So u loses its y term, which saves a load and lets
// pixels in one column of a pinhole share it, and w stays below 1, so that a free clamp replaces the test of its sign.
struct BatchSplat {
    u_and_color: vec4u,
    v_and_opacity: vec4f,
    w_and_thickness: vec4f,
}

fn to_batch_splat(splat: Splat, rays: RayBounds) -> BatchSplat {
    let longest_ray = select(1.0, 1.0 + frame.max_radius, PERSPECTIVE);
    let scale = inverseSqrt(dot(splat.w, splat.w)) / (1.1 * longest_ray);
    let tilt = vec2f(splat.u.y, splat.v.y) * scale;
    let rotation = unit_or(tilt, vec2f(0.0, 1.0)) * scale;
    return BatchSplat(
        vec4u(bitcast<vec2u>(rotation.y * splat.u.xz - rotation.x * splat.v.xz), splat.color),
        vec4f(rotation.x * splat.u + rotation.y * splat.v, splat.log2_opacity),
        vec4f(scale * splat.w, splat.thickness),
    );
}

fn empty_batch_splat() -> BatchSplat {
    return BatchSplat(vec4u(), vec4f(0.0, 0.0, 0.0, -FAR), vec4f());
}

fn shade_batch_splat(batched: BatchSplat, offset: vec2f, ray: vec3f) -> vec4f {
    let u_terms = bitcast<vec2f>(batched.u_and_color.xy);
    let u = fma(u_terms.x, ray.x, u_terms.y * ray.z);
    let v = apply(batched.v_and_opacity.xyz, ray);
    // With w at 0, s/D is 1/thickness, which is no hit for a splat that the camera is outside of.
    let w = saturate(apply(batched.w_and_thickness.xyz, ray));
    let s = fma(v, v, fma(u, u, 1e-30));
    let log2_alpha = fma(-s, 1.0 / fma(batched.w_and_thickness.w, s, w * w), batched.v_and_opacity.w);
    return vec4f(unpack_color(batched.u_and_color.zw), log2_alpha);
}
