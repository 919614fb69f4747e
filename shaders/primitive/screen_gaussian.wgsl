// A Gaussian whose footprint is an ellipse on the screen. The stages and the orders know a primitive only through
// its two records and the functions below. Pixels are given by their centres.

// uses common/frame
// uses common/records

// What every order needs. It is 32 bytes, one memory transaction.
struct Splat {
    center: vec2f,
    log2_opacity: f32,
    // Blue as a half float, then a byte each for the first and last tile column.
    blue_and_columns: u32,
    // See whiten(). The expanded quadratic form would cancel badly on needles.
    footprint: vec3f,
    red_and_green: u32,
}

// What the per-pixel orders also need. At an offset v from the centre, the density peaks at the depth
// center_depth·Z / (Z² + |whiten(thickness, v)|²), where Z = 1 − slope·v.
struct SplatDepth {
    thickness: vec3f,
    center_depth: f32,
    slope: vec2f,
    // The key of the global order, which breaks ties.
    global_key: f32,
    // No hit in the band is nearer than this.
    nearest: f32,
}

// Culling errs this far on the side of keeping a splat, to cover its own rounding.
const REACH_MARGIN = 1e-3;
const PIXEL_MARGIN = 1e-2;
const DEPTH_MARGIN = 1e-5;

fn pack_splat(splat: Splat) -> Packed {
    return Packed(
        vec4u(bitcast<vec2u>(splat.center), splat.red_and_green, splat.blue_and_columns),
        bitcast<vec4u>(vec4f(splat.footprint, splat.log2_opacity)),
    );
}

fn unpack_splat(packed: Packed) -> Splat {
    let high = bitcast<vec4f>(packed.high);
    return Splat(bitcast<vec2f>(packed.low.xy), high.w, packed.low.w, high.xyz, packed.low.z);
}

fn pack_depth(depth: SplatDepth) -> Packed {
    return Packed(
        bitcast<vec4u>(vec4f(depth.thickness, depth.center_depth)),
        bitcast<vec4u>(vec4f(depth.slope, depth.global_key, depth.nearest)),
    );
}

fn unpack_depth(packed: Packed) -> SplatDepth {
    let low = bitcast<vec4f>(packed.low);
    let high = bitcast<vec4f>(packed.high);
    return SplatDepth(low.xyz, low.w, high.xy, high.z, high.w);
}

// A triangular map. With a footprint's factors it makes the ellipse a circle.
fn whiten(factors: vec3f, offset: vec2f) -> vec2f {
    return vec2f(factors.x * offset.x, fma(factors.z, offset.y, factors.y * offset.x));
}

// The base-2 logarithm of alpha before the cap. It is a hit from frame.log2_threshold up.
fn log2_alpha(splat: Splat, pixel: vec2f) -> f32 {
    let white = whiten(splat.footprint, pixel - splat.center);
    return fma(-white.y, white.y, fma(-white.x, white.x, splat.log2_opacity));
}

fn color_of(splat: Splat) -> vec3f {
    return vec3f(unpack2x16float(splat.red_and_green), unpack2x16float(splat.blue_and_columns).x);
}

// A splat made ready for the pixels near `origin`: its centre gives way to the whitened offset of that pixel.
alias Staged = Packed;

fn stage(splat: Splat, origin: vec2f) -> Staged {
    var staged = splat;
    staged.center = whiten(splat.footprint, origin - splat.center);
    return pack_splat(staged);
}

fn stage_nothing() -> Staged {
    return pack_splat(Splat(vec2f(), -FAR, 0u, vec3f(), 0u));
}

// The colour, and log2_alpha(), at an offset from the origin that the splat was staged for.
fn shade_staged(staged: Staged, offset: vec2f) -> vec4f {
    let splat = unpack_splat(staged);
    let across = fma(splat.footprint.xy, offset.xx, splat.center);
    let down = fma(splat.footprint.z, offset.y, across.y);
    return vec4f(color_of(splat), fma(-down, down, fma(-across.x, across.x, splat.log2_opacity)));
}

// The first tile column, and one past the last.
fn columns_of(splat: Splat) -> vec2u {
    return vec2u(extractBits(splat.blue_and_columns, 16u, 8u), (splat.blue_and_columns >> 24u) + 1u);
}

// The squared radius of the whitened footprint. It is negative for a splat too faint to hit anything.
fn reach_squared(splat: Splat) -> f32 {
    return splat.log2_opacity - frame.log2_threshold + REACH_MARGIN;
}

// Whether the footprint overlaps `rect`.
fn reaches(splat: Splat, rect: Rect) -> bool {
    let f = splat.footprint;
    let low = rect.low - PIXEL_MARGIN - splat.center;
    let high = rect.high + PIXEL_MARGIN - splat.center;
    // The rectangle's nearest point lies on one of the two edges that face the centre.
    let facing = clamp(vec2f(), low, high);
    let on_side = whiten(f, vec2f(facing.x, clamp(-f.y * facing.x / f.z, low.y, high.y)));
    let on_end = whiten(f, vec2f(clamp(-f.y * f.z * facing.y / dot(f.xy, f.xy), low.x, high.x), facing.y));
    return min(dot(on_side, on_side), dot(on_end, on_end)) <= reach_squared(splat);
}

// The least and greatest x of the footprint.
fn x_range(splat: Splat) -> vec2f {
    return splat.center.x + vec2f(-1.0, 1.0) * (sqrt(reach_squared(splat)) / splat.footprint.x + PIXEL_MARGIN);
}

// The least and greatest y of the footprint, where x is within `strip`.
fn y_range(splat: Splat, strip: vec2f) -> vec2f {
    let f = splat.footprint;
    let sides = vec2f(-1.0, 1.0);
    let within = strip + sides * PIXEL_MARGIN - splat.center.x;
    // The x of the top and of the bottom of the whole ellipse, moved into the strip.
    let top_x = sqrt(reach_squared(splat) / dot(f.xy, f.xy)) * f.y / f.x;
    let x = clamp(-sides * top_x, within.xx, within.yy);
    let half_chord = sqrt(max(reach_squared(splat) - (f.x * x) * (f.x * x), vec2f()));
    return splat.center.y + (sides * half_chord - f.y * x) / f.z + sides * PIXEL_MARGIN;
}

// The depth of a hit, before it is floored at zero. Explicit fma() leaves the compiler nothing to regroup.
fn depth_at(splat: Splat, depth: SplatDepth, pixel: vec2f) -> f32 {
    let offset = pixel - splat.center;
    let z = fma(-depth.slope.y, offset.y, fma(-depth.slope.x, offset.x, 1.0));
    let thick = whiten(depth.thickness, offset);
    return depth.center_depth * z / fma(z, z, fma(thick.x, thick.x, fma(thick.y, thick.y, 1e-30)));
}

// The linear function offset ↦ `gradient`·offset, as a function of the whitened offset.
fn whitened_gradient(splat: Splat, gradient: vec2f) -> vec2f {
    let f = splat.footprint;
    let y = gradient.y / f.z;
    return vec2f((gradient.x - y * f.y) / f.x, y);
}

// Bounds on the depth of the hits within `rect`: the least, which is never negative, and the greatest.
fn depth_range(splat: Splat, depth: SplatDepth, rect: Rect) -> vec2f {
    let middle = 0.5 * (rect.low + rect.high) - splat.center;
    let extent = 0.5 * (rect.high - rect.low);
    let reach = reach_squared(splat);

    // Each term is bounded over the rectangle and over the footprint, and the tighter bound is kept.
    let over_rect = 1.0 - dot(depth.slope, middle) + vec2f(-1.0, 1.0) * dot(abs(depth.slope), extent);
    let slope = whitened_gradient(splat, depth.slope);
    let spread = sqrt(reach * dot(slope, slope));
    let margin = DEPTH_MARGIN * (1.0 + 0.1 * dot(abs(depth.slope), abs(middle) + extent));
    let z = vec2f(max(over_rect.x, 1.0 - spread) - margin, min(over_rect.y, 1.0 + spread) + margin);

    let corner = abs(whiten(depth.thickness, middle)) + whiten(abs(depth.thickness), extent);
    let a = whitened_gradient(splat, vec2f(depth.thickness.x, 0.0));
    let b = whitened_gradient(splat, depth.thickness.yz);
    let thickest = min(dot(corner, corner), reach * (max(dot(a, a), dot(b, b)) + abs(dot(a, b))));

    // Z / (Z² + t) rises and then falls, so it is least at an end of the range.
    let ends = depth.center_depth * z / (z * z + thickest * (1.0 + REACH_MARGIN));
    return select(vec2f(0.0, FAR), vec2f(max(min(ends.x, ends.y), 0.0), depth.center_depth / z.x), z.x > 0.0);
}
