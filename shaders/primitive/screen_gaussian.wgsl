// A Gaussian whose footprint is an ellipse on the screen of a plain pinhole or an orthographic lens. A sample point is
// a pixel's centre.

// uses primitive/ellipse

// It is 32 bytes, one memory transaction.
struct Splat {
    center: vec2f,
    // See whiten(). The expanded quadratic form would cancel badly on needles.
    footprint: vec3f,
    log2_opacity: f32,
    color: vec2u,
}

// See peak_depth(). At an offset v from the centre, Z = 1 − slope·v and T = scale·|whiten(thickness, v)|².
struct SplatDepth {
    thickness: vec3f,
    scale: f32,
    center_depth: f32,
    slope: vec2f,
    // Only a depth record has these. Otherwise they are FAR, and meaningless.
    max_depth: f32,
    nearest: f32,
}

alias SamplePoint = vec2f;
alias RayBounds = Rect;

const HAS_TIGHT_COVERAGE = true;
// A record's thickness is its footprint, with a scale of 16 bits in steps of this. Rounding to those moves a depth about
// as far as rounding it to an f32 does.
const SCALE_STEP = 0x1p-26f;

// The colour leaves the last 16 bits for that scale.
fn pack_splat(splat: Splat) -> Packed {
    return Packed(
        vec4u(bitcast<vec3u>(vec3f(splat.center, splat.log2_opacity)), splat.color.x),
        vec4u(bitcast<vec4u>(vec4f(splat.footprint, 0.0)).xyz, splat.color.y),
    );
}

fn unpack_splat(first: Packed, second: Packed) -> Splat {
    let low = bitcast<vec4f>(first.low);
    return Splat(low.xy, bitcast<vec4f>(first.high).xyz, low.z, vec2u(first.low.w, first.high.w));
}

// A depth record has `nearest` in place of the opacity, and `max_depth` in place of the ordinal.
fn unpack_depth(first: Packed, second: Packed) -> SplatDepth {
    let splat = unpack_splat(first, second);
    let low = bitcast<vec4f>(second.low);
    // As in nearest_integers(), this is quicker than a conversion.
    let scale = fma(bitcast<f32>((splat.color.y >> 16u) | bitcast<u32>(0x1p23f)), SCALE_STEP, -0x1p23f * SCALE_STEP);
    return SplatDepth(splat.footprint, scale, abs(low.x), low.yz, select(FAR, low.w, low.x < 0.0), splat.log2_opacity);
}

// How far Z gets from 1 at a hit.
fn spread_of(splat: Splat, slope: vec2f) -> f32 {
    let whitened = whitened_gradient(splat, slope);
    return sqrt(cutoff_squared(splat) * dot(whitened, whitened));
}

fn nearest_of(splat: Splat, depth: SplatDepth) -> f32 {
    let z = 1.0 + spread_of(splat, depth.slope) + DEPTH_MARGIN;
    let of_footprint = peak_depth(depth, z, fma(depth.scale, cutoff_squared(splat), 2e-30));
    return select(depth.nearest, of_footprint, depth.max_depth == FAR);
}

fn sample_point_of(pixel: vec2f) -> SamplePoint {
    return pixel;
}

fn has_ray(sample_point: SamplePoint) -> bool {
    return true;
}

fn bound_rays(rect: Rect) -> RayBounds {
    return rect;
}

// A triangular map. With a footprint's factors it makes the ellipse a circle.
fn whiten(factors: vec3f, offset: vec2f) -> vec2f {
    return vec2f(factors.x * offset.x, fma(factors.z, offset.y, factors.y * offset.x));
}

// `whitened` is the whitened offset from the centre.
fn shade_whitened(splat: Splat, whitened: vec2f) -> vec4f {
    return vec4f(unpack_color(splat.color),
        fma(-whitened.y, whitened.y, fma(-whitened.x, whitened.x, splat.log2_opacity)));
}

fn shade(splat: Splat, sample_point: SamplePoint) -> vec4f {
    return shade_whitened(splat, whiten(splat.footprint, sample_point - splat.center));
}

// The centre is replaced by the whitened offset of the block's first pixel. Blending is quicker with the colour in one half.
alias BatchSplat = Packed;

fn to_batch_splat(splat: Splat, rays: RayBounds) -> BatchSplat {
    let start = whiten(splat.footprint, rays.low - splat.center);
    return Packed(vec4u(bitcast<vec2u>(start), splat.color), bitcast<vec4u>(vec4f(splat.footprint, splat.log2_opacity)));
}

fn empty_batch_splat() -> BatchSplat {
    return Packed(vec4u(), bitcast<vec4u>(vec4f(0.0, 0.0, 0.0, -FAR)));
}

fn shade_batch_splat(batched: BatchSplat, offset: vec2f, sample_point: SamplePoint) -> vec4f {
    let high = bitcast<vec4f>(batched.high);
    let splat = Splat(bitcast<vec2f>(batched.low.xy), high.xyz, high.w, batched.low.zw);
    let across = fma(splat.footprint.xy, offset.xx, splat.center);
    return shade_whitened(splat, vec2f(across.x, fma(splat.footprint.z, offset.y, across.y)));
}

fn columns_of(splat: Splat) -> vec2u {
    return tiles_within(x_range(ellipse_of(splat)), 0u);
}

fn rows_in(splat: Splat, columns: vec2u) -> vec2u {
    return tiles_within(y_range(ellipse_of(splat), strip_of(columns, TILE)), 1u);
}

fn coverage_of(splat: Splat, first: vec2u) -> u32 {
    let columns = clamp(blocks_within(x_range(ellipse_of(splat)), 0u, QUADRANT), first.xx, first.xx + 8u);
    var coverage = 0u;
    for (var column = columns.x; column < columns.y; column++) {
        let strip = strip_of(vec2u(column, column + 1u), QUADRANT);
        coverage |= coverage_of_rows(first, column, blocks_within(y_range(ellipse_of(splat), strip), 1u, QUADRANT));
    }
    return coverage;
}

// The squared radius of the whitened footprint. It is negative for a splat too faint to hit anything.
fn cutoff_squared(splat: Splat) -> f32 {
    return splat.log2_opacity - frame.log2_threshold + CUTOFF_MARGIN;
}

fn may_hit(splat: Splat, rect: Rect) -> bool {
    let f = splat.footprint;
    let low = rect.low - PIXEL_MARGIN - splat.center;
    let high = rect.high + PIXEL_MARGIN - splat.center;
    // The rectangle's nearest point lies on one of the two edges that face the centre.
    let facing = clamp(vec2f(), low, high);
    let on_side = whiten(f, vec2f(facing.x, clamp(-f.y * facing.x / f.z, low.y, high.y)));
    let on_end = whiten(f, vec2f(clamp(-f.y * f.z * facing.y / dot(f.xy, f.xy), low.x, high.x), facing.y));
    return min(dot(on_side, on_side), dot(on_end, on_end)) <= cutoff_squared(splat);
}

// Each row of pixels cuts a chord from the ellipse.
fn hit_mask(splat: Splat, rect: Rect) -> u32 {
    let f = splat.footprint;
    let first = rect.low - splat.center;
    let scale = 0.125 / dot(f.xy, f.xy);
    let slope = -f.y * f.z * scale;
    let narrowing = f.x * f.z * scale;
    let widest_squared = 0.125 * scale * (splat.log2_opacity - frame.log2_threshold);
    var mask = 0u;
    for (var row = 0u; row < 4u; row++) {
        let y = first.y + f32(row);
        let radius = sqrt(max(fma(-narrowing * y, narrowing * y, widest_squared), 0.0));
        mask |= row_mask(row, fma(slope, y, 0.125 * (0.5 - first.x)), radius);
    }
    return mask;
}

fn ellipse_of(splat: Splat) -> Ellipse {
    let f = splat.footprint;
    let radius = sqrt(max(cutoff_squared(splat), 1e-12));
    return Ellipse(splat.center, radius / f.x, radius / f.z, -f.y / f.z, -radius * inverseSqrt(dot(f.xy, f.xy)) * f.y / f.x);
}

// The density peaks at center_depth·Z / (Z² + T). On rays that pass far from the splat, that swings back through the
// camera, so it is clamped at its maximum. It then never rises with Z or with T.
fn peak_depth(depth: SplatDepth, z: f32, t: f32) -> f32 {
    if ORTHOGRAPHIC {
        // Along parallel rays the peaks lie in a plane. Where that passes behind the camera, they are held at it.
        return min(max(depth.center_depth * (2.0 - z), frame.near), depth.max_depth);
    }
    let clamped = max(z, sqrt(t));
    return min(depth.center_depth * clamped / fma(clamped, clamped, t), depth.max_depth);
}

// Explicit fma() leaves the compiler nothing to regroup.
fn depth_at(splat: Splat, depth: SplatDepth, sample_point: SamplePoint) -> f32 {
    let offset = sample_point - splat.center;
    let z = fma(-depth.slope.y, offset.y, fma(-depth.slope.x, offset.x, 1.0));
    let thick = whiten(depth.thickness, offset);
    return peak_depth(depth, z, fma(depth.scale, fma(thick.x, thick.x, thick.y * thick.y), 1e-30));
}

// The linear function offset ↦ `gradient`·offset, as a function of the whitened offset.
fn whitened_gradient(splat: Splat, gradient: vec2f) -> vec2f {
    let f = splat.footprint;
    let y = gradient.y / f.z;
    return vec2f((gradient.x - y * f.y) / f.x, y);
}

fn depth_range(splat: Splat, depth: SplatDepth, rect: Rect) -> vec2f {
    let middle = 0.5 * (rect.low + rect.high) - splat.center;
    let extent = 0.5 * (rect.high - rect.low);
    let cutoff_sq = cutoff_squared(splat);

    // Each term is bounded over the rectangle and over the footprint, and the tighter bound is kept.
    let over_rect = 1.0 - dot(depth.slope, middle) + vec2f(-1.0, 1.0) * dot(abs(depth.slope), extent);
    let spread = spread_of(splat, depth.slope);
    let margin = DEPTH_MARGIN * (1.0 + 0.1 * dot(abs(depth.slope), abs(middle) + extent));
    let z = vec2f(max(over_rect.x, 1.0 - spread) - margin, min(over_rect.y, 1.0 + spread) + margin);

    let corner = abs(whiten(depth.thickness, middle)) + whiten(abs(depth.thickness), extent);
    let a = whitened_gradient(splat, vec2f(depth.thickness.x, 0.0));
    let b = whitened_gradient(splat, depth.thickness.yz);
    let max_thickness = depth.scale * min(dot(corner, corner), cutoff_sq * (max(dot(a, a), dot(b, b)) + abs(dot(a, b))));

    var farthest = select(depth.max_depth, min(depth.center_depth / z.x, depth.max_depth), z.x > 0.0);
    if ORTHOGRAPHIC {
        farthest = peak_depth(depth, z.x, 0.0);
    }
    return vec2f(peak_depth(depth, z.y, fma(max_thickness, 1.0 + CUTOFF_MARGIN, 2e-30)), farthest);
}
