// A Gaussian whose footprint is an ellipse on the screen of a plain pinhole. A sight is a pixel's centre.

// uses common/records

// It is 32 bytes, one memory transaction.
struct Splat {
    center: vec2f,
    // See whiten(). The expanded quadratic form would cancel badly on needles.
    footprint: vec3f,
    log2_opacity: f32,
    color_and_columns: vec2u,
}

// See peak_depth(). At an offset v from the centre, Z = 1 − slope·v and T = |whiten(thickness, v)|².
struct SplatDepth {
    thickness: vec3f,
    center_depth: f32,
    slope: vec2f,
    far_side: f32,
    nearest: f32,
}

alias Sight = vec2f;
alias Area = Rect;

const HOLLOW_FOOTPRINTS = false;

fn pack_splat(splat: Splat) -> Packed {
    return Packed(
        vec4u(bitcast<vec2u>(splat.center), splat.color_and_columns),
        bitcast<vec4u>(vec4f(splat.footprint, splat.log2_opacity)),
    );
}

fn unpack_splat(first: Packed, second: Packed) -> Splat {
    let high = bitcast<vec4f>(first.high);
    return Splat(bitcast<vec2f>(first.low.xy), high.xyz, high.w, first.low.zw);
}

fn pack_depth(depth: SplatDepth) -> Packed {
    return Packed(
        bitcast<vec4u>(vec4f(depth.thickness, depth.center_depth)),
        bitcast<vec4u>(vec4f(depth.slope, depth.far_side, depth.nearest)),
    );
}

fn unpack_depth(second: Packed) -> SplatDepth {
    let low = bitcast<vec4f>(second.low);
    let high = bitcast<vec4f>(second.high);
    return SplatDepth(low.xyz, low.w, high.xy, high.z, high.w);
}

// The record has no room for it, and it is needed only where depths are equal.
fn global_key_of(splat: Splat, depth: SplatDepth) -> u32 {
    return global_key(depth.center_depth * vec3f((splat.center - frame.principal_point) / frame.focal, 1.0));
}

fn sight_of(pixel: vec2f) -> Sight {
    return pixel;
}

fn has_ray(sight: Sight) -> bool {
    return true;
}

fn survey(rect: Rect) -> Area {
    return rect;
}

// A triangular map. With a footprint's factors it makes the ellipse a circle.
fn whiten(factors: vec3f, offset: vec2f) -> vec2f {
    return vec2f(factors.x * offset.x, fma(factors.z, offset.y, factors.y * offset.x));
}

// `white` is the whitened offset from the centre.
fn shade_white(splat: Splat, white: vec2f) -> vec4f {
    return vec4f(unpack_color(splat.color_and_columns), fma(-white.y, white.y, fma(-white.x, white.x, splat.log2_opacity)));
}

fn shade(splat: Splat, sight: Sight) -> vec4f {
    return shade_white(splat, whiten(splat.footprint, sight - splat.center));
}

// The centre gives way to the whitened offset of the area's first pixel.
alias Staged = Packed;

fn stage(splat: Splat, area: Area) -> Staged {
    var staged = splat;
    staged.center = whiten(splat.footprint, area.low - splat.center);
    return pack_splat(staged);
}

fn stage_nothing() -> Staged {
    return pack_splat(Splat(vec2f(), vec3f(), -FAR, vec2u()));
}

fn shade_staged(staged: Staged, offset: vec2f, sight: Sight) -> vec4f {
    let splat = unpack_splat(staged, Packed());
    let across = fma(splat.footprint.xy, offset.xx, splat.center);
    return shade_white(splat, vec2f(across.x, fma(splat.footprint.z, offset.y, across.y)));
}

fn columns_of(splat: Splat) -> vec2u {
    return unpack_tiles(splat.color_and_columns.y >> 16u);
}

fn rows_in(splat: Splat, column: u32) -> vec2u {
    let strip = tile_rect(vec2u(column, 0u));
    return tiles_within(y_range(splat, vec2f(strip.low.x, strip.high.x)), 1u);
}

// The squared radius of the whitened footprint. It is negative for a splat too faint to hit anything.
fn reach_squared(splat: Splat) -> f32 {
    return splat.log2_opacity - frame.log2_threshold + REACH_MARGIN;
}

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

fn reaches_tile(splat: Splat, tile: vec2u) -> bool {
    return reaches(splat, tile_rect(tile));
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

// The density peaks at center_depth·Z / (Z² + T). On rays that pass far from the splat, that swings back through the
// camera, so it is held at its greatest value. It then never rises with Z or with T.
fn peak_depth(depth: SplatDepth, z: f32, t: f32) -> f32 {
    let held = max(z, sqrt(t));
    return min(depth.center_depth * held / fma(held, held, t), depth.far_side);
}

// Explicit fma() leaves the compiler nothing to regroup.
fn depth_at(splat: Splat, depth: SplatDepth, sight: Sight) -> f32 {
    let offset = sight - splat.center;
    let z = fma(-depth.slope.y, offset.y, fma(-depth.slope.x, offset.x, 1.0));
    let thick = whiten(depth.thickness, offset);
    return peak_depth(depth, z, fma(thick.x, thick.x, fma(thick.y, thick.y, 1e-30)));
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

    let farthest = select(depth.far_side, min(depth.center_depth / z.x, depth.far_side), z.x > 0.0);
    return vec2f(peak_depth(depth, z.y, fma(thickest, 1.0 + REACH_MARGIN, 2e-30)), farthest);
}
