// A 2D Gaussian. Rays intersect its plane, and the filter is a screen-space disc that sets its minimum size.
//
// Three linear functions of a pixel give u, v and w. The ray meets the plane at the depth center_depth/w, and at a
// squared distance of (u² + v²)/w² from the centre. Under a plain pinhole they are functions of (x, y, 1), the pixel's
// offset from the centre's, which takes fewer terms and cancels less. Under the others they are functions of its ray.
//
// Under an orthographic lens the depth is center_depth·(2 − w), and the squared distance is u² + v².

// uses primitive/cone
// uses primitive/flat_gaussian_outline

const HAS_TIGHT_COVERAGE = PLAIN_PINHOLE;

struct Splat {
    // In pixels.
    center: vec2f,
    // The plane's axes are rotated so that u has no y term.
    u: vec3f,
    v: vec3f,
    w: vec3f,
    center_depth: f32,
    log2_opacity: f32,
    color: vec2u,
    tiles: u32,
}

struct SplatDepth {
    nearest: f32,
}

struct SamplePoint {
    pixel: vec2f,
    ray: vec3f,
}

// Under a plain pinhole, coverage needs only the first half, and blending only the first three quarters.
fn pack_record(splat: Splat, depth: SplatDepth) -> array<Packed, 2> {
    return array(
        Packed(
            bitcast<vec4u>(vec4f(splat.center, splat.w.xy)),
            bitcast<vec4u>(vec4f(splat.u.x, splat.v.xy, splat.log2_opacity)),
        ),
        Packed(
            vec4u(splat.color, bitcast<vec2u>(vec2f(splat.center_depth, depth.nearest))),
            vec4u(bitcast<vec3u>(vec3f(splat.u.z, splat.v.z, splat.w.z)), splat.tiles),
        ),
    );
}

fn unpack_splat(first: Packed, second: Packed) -> Splat {
    let a = bitcast<vec4f>(first.high);
    let b = bitcast<vec4f>(first.low);
    let z = select(bitcast<vec3f>(second.high.xyz), vec3f(0.0, 0.0, 1.0), PLAIN_PINHOLE);
    let depth = bitcast<f32>(second.low.z);
    return Splat(b.xy, vec3f(a.x, 0.0, z.x), vec3f(a.yz, z.y), vec3f(b.zw, z.z), depth, a.w, second.low.xy, second.high.w);
}

fn unpack_depth(first: Packed, second: Packed) -> SplatDepth {
    return SplatDepth(bitcast<f32>(second.low.w));
}

fn nearest_of(splat: Splat, depth: SplatDepth) -> f32 {
    return depth.nearest;
}

fn coverage_of(splat: Splat, first: vec2u) -> u32 {
    if PLAIN_PINHOLE {
        return coverage_by_outline(outline_of(splat), first);
    }
    return coverage_by_tiles(splat, first);
}

fn y_bounds_in(splat: Splat, strip: vec2f) -> vec2f {
    return outline_y_range(outline_of(splat), strip);
}

fn tiles_of(splat: Splat) -> u32 {
    return splat.tiles;
}

fn sample_point_of(pixel: vec2f) -> SamplePoint {
    return SamplePoint(pixel, ray_of(pixel));
}

fn has_ray(sample_point: SamplePoint) -> bool {
    return PLAIN_PINHOLE || any(sample_point.ray != vec3f());
}

// Across a seam, it takes the shorter way.
fn offset_from_center(splat: Splat, pixel: vec2f) -> vec2f {
    let offset = pixel - splat.center;
    let width = f32(frame.image_size.x);
    return select(offset, vec2f(offset.x - width * round(offset.x / width), offset.y), WRAPS);
}

// Turns a squared offset in pixels into an exponent of 2. Without a filter, the disc is a point.
fn disc_scale() -> f32 {
    const HALF_LOG2_E = 0.7213475204;
    return HALF_LOG2_E / max(frame.filter_variance, 1e-18);
}

// The function that u and v are divided by.
fn divisor_of(splat: Splat) -> vec3f {
    return select(splat.w, vec3f(0.0, 0.0, 1.0), ORTHOGRAPHIC);
}

fn plane_depth(splat: Splat, w: f32) -> f32 {
    return select(splat.center_depth / w, splat.center_depth * (2.0 - w), ORTHOGRAPHIC);
}

// The w of the near distance. A larger one is nearer.
fn max_w(splat: Splat) -> f32 {
    return select(splat.center_depth * (1.0 / frame.near), 2.0 - frame.near / splat.center_depth, ORTHOGRAPHIC);
}

// The exponents of 2 by which alpha has fallen in the plane and in the disc, and w.
fn terms(splat: Splat, sample_point: SamplePoint) -> vec3f {
    let offset = offset_from_center(splat, sample_point.pixel);
    var u = splat.u.x * offset.x;
    var v = fma(splat.v.y, offset.y, splat.v.x * offset.x);
    var w = fma(splat.w.y, offset.y, fma(splat.w.x, offset.x, 1.0));
    if !PLAIN_PINHOLE {
        u = fma(splat.u.x, sample_point.ray.x, splat.u.z * sample_point.ray.z);
        v = apply(splat.v, sample_point.ray);
        w = apply(splat.w, sample_point.ray);
    }
    let divisor = select(w, 1.0, ORTHOGRAPHIC);
    let is_ahead = (divisor > 0.0) & (w <= max_w(splat));
    let in_plane = select(FAR, fma(v, v, u * u) * (1.0 / (divisor * divisor)), is_ahead);
    return vec3f(in_plane, fma(offset.y, offset.y, offset.x * offset.x) * disc_scale(), w);
}

fn shade(splat: Splat, sample_point: SamplePoint) -> vec4f {
    let t = terms(splat, sample_point);
    return vec4f(unpack_color(splat.color), splat.log2_opacity - min(t.x, t.y));
}

fn depth_at(splat: Splat, depth: SplatDepth, sample_point: SamplePoint) -> f32 {
    let t = terms(splat, sample_point);
    // Rounding moves the depth of a splat that is seen edge on, but must not take it past its bound.
    return select(splat.center_depth, max(plane_depth(splat, t.z), depth.nearest), t.x < t.y);
}

// The maximum exponent of a hit.
fn cutoff_squared(splat: Splat) -> f32 {
    return splat.log2_opacity - frame.log2_threshold + CUTOFF_MARGIN;
}

fn cone_of(splat: Splat) -> mat3x3f {
    return mat3x3f(splat.u, splat.v, divisor_of(splat) * sqrt(cutoff_squared(splat)));
}

fn disc_radius(splat: Splat) -> f32 {
    return sqrt(cutoff_squared(splat) / disc_scale()) + PIXEL_MARGIN;
}

fn disc_may_hit(splat: Splat, rect: Rect) -> bool {
    let gap = max(abs(offset_from_center(splat, 0.5 * (rect.low + rect.high))) - 0.5 * (rect.high - rect.low), vec2f());
    return length(gap) <= disc_radius(splat);
}

// Ray bounds in the coordinates that u, v and w are functions of.
fn local_ray_bounds(splat: Splat, rays: RayBounds) -> RayBounds {
    if !PLAIN_PINHOLE {
        return rays;
    }
    let rect = rays.pixels;
    let extent = 0.5 * (rect.high - rect.low) + PIXEL_MARGIN;
    let middle = vec3f(0.5 * (rect.low + rect.high) - splat.center, 1.0);
    return RayBounds(middle, 0u, vec3f(extent.x, 0.0, 0.0), vec3f(0.0, extent.y, 0.0), rect);
}

// The point nearest the origin of the side `fixed` ± `along`.
fn nearest_on(fixed: vec2f, along: vec2f) -> vec2f {
    return fixed + along * clamp(-dot(fixed, along) / max(dot(along, along), 1e-30), -1.0, 1.0);
}

// The direction from the origin to the nearest point of a line.
fn foot_of(line: vec3f) -> vec2f {
    return -sign(line.z) * line.xy / max(max(abs(line.x), abs(line.y)), 1e-30);
}

// Whether any ray is on the cone's side of its tangent plane in this direction. `rays` has columns in u, v and w.
fn crosses_tangent(rays: mat3x3f, direction: vec2f) -> bool {
    let beyond = vec3f(unit_or(direction, vec2f()), -1.0) * rays;
    return beyond.z <= abs(beyond.x) + abs(beyond.y);
}

// Tries the cone's tangent plane that faces the nearest point of the bounds. Any such plane is safe, so rounding can
// only cost tightness.
fn cone_may_hit(rows: mat3x3f, rays: RayBounds) -> bool {
    let center = rays.center * rows;
    let across = rays.across * rows;
    let down = rays.down * rows;
    // That point lies on one of the two sides that face the cone's axis.
    let det = across.x * down.y - across.y * down.x;
    let toward_axis = vec2f(down.x * center.y - down.y * center.x, across.y * center.x - across.x * center.y);
    let steps = clamp(toward_axis * select(1.0 / det, 0.0, abs(det) < 1e-30), vec2f(-1.0), vec2f(1.0));
    let first = nearest_on(center.xy + steps.x * across.xy, down.xy);
    let second = nearest_on(center.xy + steps.y * down.xy, across.xy);
    let nearest = select(second, first, dot(first, first) < dot(second, second));
    let columns = mat3x3f(across, down, center);
    var overlaps = crosses_tangent(columns, nearest);
    // Without a plain pinhole's tight bounds, it pays to try the planes that face the sides of the bounds too.
    for (var side = -1.0; side < 2.0 && !PLAIN_PINHOLE; side += 2.0) {
        let upright = cross(center + side * across, down);
        let level = cross(center + side * down, across);
        overlaps &= crosses_tangent(columns, foot_of(upright)) & crosses_tangent(columns, foot_of(level));
    }
    return overlaps;
}

fn may_hit(splat: Splat, rays: RayBounds) -> bool {
    return disc_may_hit(splat, rays.pixels) | cone_may_hit(cone_of(splat), local_ray_bounds(splat, rays));
}

fn depth_range(splat: Splat, depth: SplatDepth, rays: RayBounds) -> vec2f {
    let local = local_ray_bounds(splat, rays);
    let margin = DEPTH_MARGIN * (1.0 + 0.1 * dot(abs(splat.w), abs(local.center) + abs(local.across) + abs(local.down)));
    let w = range_over(local, splat.w) + vec2f(-margin, margin);
    let is_bounded = any(rays.center != vec3f());
    let has_end = vec2(is_bounded) & ((w > vec2f()) | vec2(ORTHOGRAPHIC));
    let min_depth = select(depth.nearest, max(plane_depth(splat, w.y), depth.nearest), has_end.y);
    let max_depth = select(FAR, max(max_ray_length(rays) * plane_depth(splat, w.x), min_depth), has_end.x);
    let with_disc = vec2f(min(min_depth, splat.center_depth), max(max_depth, splat.center_depth));
    return select(vec2f(min_depth, max_depth), with_disc, disc_may_hit(splat, rays.pixels));
}

// Less workgroup memory lets more workgroups run at once.
const BATCH_SPLAT_QUADS = select(4u, 3u, PLAIN_PINHOLE);
alias BatchSplat = array<vec4u, BATCH_SPLAT_QUADS>;

fn pack_batch_splat(splat: Splat) -> BatchSplat {
    let record = pack_record(splat, SplatDepth());
    var batched: BatchSplat;
    batched[BATCH_SPLAT_QUADS - 1u] = record[1].high;
    batched[0] = record[0].low;
    batched[1] = record[0].high;
    batched[2] = record[1].low;
    return batched;
}

// Under a plain pinhole, offsets are scaled so that their square is the disc's exponent, and u, v and w so that u is the
// x offset. That frees u's gradient to hold w at the centre. The centre is replaced by the offset of the block's first
// pixel, and the depth by the largest w that is not too near.
fn to_batch_splat(splat: Splat, rays: RayBounds) -> BatchSplat {
    var batched = splat;
    if PLAIN_PINHOLE && !ORTHOGRAPHIC {
        batched.center = (rays.pixels.low - splat.center) * sqrt(disc_scale());
        let scale = 1.0 / max(abs(splat.u.x), 1e-9);
        batched.u.x = scale * sqrt(disc_scale());
        batched.v *= scale;
        batched.w *= scale;
        batched.center_depth *= batched.u.x / frame.near;
    }
    return pack_batch_splat(batched);
}

fn empty_batch_splat() -> BatchSplat {
    var splat: Splat;
    splat.log2_opacity = -FAR;
    return pack_batch_splat(splat);
}

fn shade_batch_splat(batched: BatchSplat, offset: vec2f, sample_point: SamplePoint) -> vec4f {
    let splat = unpack_splat(Packed(batched[0], batched[1]), Packed(batched[2], batched[BATCH_SPLAT_QUADS - 1u]));
    if !PLAIN_PINHOLE || ORTHOGRAPHIC {
        return shade(splat, sample_point);
    }
    let at = splat.center + offset * sqrt(disc_scale());
    let x_squared = fma(at.x, at.x, 1e-30);
    let v = fma(splat.v.y, at.y, splat.v.x * at.x);
    let w = fma(splat.w.y, at.y, fma(splat.w.x, at.x, splat.u.x));
    let in_plane = fma(-fma(v, v, x_squared), 1.0 / fma(w, w, 1e-37), splat.log2_opacity);
    let in_disc = fma(-at.y, at.y, splat.log2_opacity - x_squared);
    // A negative float's bits are larger than any positive one's.
    let is_ahead = bitcast<u32>(w) <= bitcast<u32>(splat.center_depth);
    return vec4f(unpack_color(splat.color), select(in_disc, max(in_plane, in_disc), is_ahead));
}
